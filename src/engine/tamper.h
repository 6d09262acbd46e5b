// Patches that pass by changing the tests rather than the code.
#pragma once

#include "engine/engine.h"
#include "oracle/session.h"
#include "project/changeset.h"

// The session has just run the patched project, and `unedited` is a copy of it from before. Adds
// the result's flags, and a failure for each test that is gone although the code would fail it.
// `flipped` gets the tests that fail on the old code. The session's baseline is another afterwards.
MUST_CHECK Error *tamper_check(Arena *arena, const Config *config, Session *session,
                               const Session *unedited, FileChanges changes, CheckResult *result,
                               Strings *flipped);

// The changed files as they are afterwards, to be laid over the unedited project.
Sources changes_applied(Arena *arena, FileChanges changes, bool takes_code, bool takes_tests);
