// What each of the user's tests and cases did, as `darn check` reports it.
#pragma once

#include "engine/engine.h"
#include "oracle/session.h"

// The start of the result for `patch`, from the baseline that the session took last.
CheckResult verdicts_list(Arena *arena, const Session *session, const char *patch);
// Corrects that result for a patch. A test that is set aside only with the patch fails, and one
// that is set aside without it cannot vouch for it. `unedited` has no probes if it did not run.
void verdicts_compare(Arena *arena, const Session *session, const Session *unedited,
                      CheckResult *result);
