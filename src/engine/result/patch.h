// What a search has found, in the terms of a result.
#pragma once

#include "engine/engine.h"
#include "repair/search/findings.h"

// Whether a probe is a test that passed in the baseline, though it is marked as expected to fail.
bool probe_passed_unexpectedly(const Session *session, size_t probe);
// What failed in the baseline and does not pass in `judgements`: each test and case, then each
// relation, then the reference. With `counts_unexpected`, a test that passed unexpectedly always
// counts. The names belong to the session.
Strings failing_names(Arena *arena, const Session *session, const Judgement *judgements,
                      bool counts_unexpected);

// A patch that is not yet confirmed or assessed. It lives in `arena`, but for its paths, which are
// the program's. Its tests are named as by failing_names.
Patch patch_of(Arena *arena, const Session *session, const Program *program, const Finding *finding,
               bool counts_unexpected);
// Also sets the diff and the first place. The patch keeps `files`.
void patch_set_files(Arena *arena, Patch *patch, ChangedFiles files);
// The patched files, to be laid over the project.
Sources patch_sources(Arena *arena, const Patch *patch);
// One for each line that the version changes, in order.
PatchHints patch_hints(Arena *arena, const Version *version);
