// The steps by which `darn check` judges a patch.
#pragma once

#include "engine/assess/assess.h"

// tamper.c
// The session has just run the patched project, and `unedited` is a fork of it from before. Adds
// the result's flags, and a failure for each test that is gone although the code would fail it.
// `flipped` gets the tests that fail on the old code. The session's baseline is another afterwards.
MUST_CHECK Error *tamper_check(Arena *arena, const Config *config, Session *session,
                               const Session *unedited, FileChanges changes, CheckResult *result,
                               Strings *flipped);

// The changed files as they are afterwards, to be laid over the unedited project.
Sources changes_applied(Arena *arena, FileChanges changes, bool takes_code, bool takes_tests);

// trace.c
// Sets the trace's `notes` and `unrun`, from runs of the patched project's tests; its other fields
// are set before. The session's baseline is another afterwards. What cannot be found out is no
// error, and gets no note.
MUST_CHECK Error *check_trace_patch(Arena *arena, Session *session, const Changeset *changeset,
                                    PatchTrace *trace);

// verdicts.c
// The start of the result for `patch`, from the baseline that the session took last.
CheckResult verdicts_list(Arena *arena, const Session *session, const char *patch);
// Corrects the result of verdicts_list for a patch. A test that is set aside only with the patch
// fails, and one that is set aside without it cannot vouch for it. `unedited` has no probes if it
// did not run.
void verdicts_compare(Arena *arena, const Session *session, const Session *unedited,
                      CheckResult *result);
