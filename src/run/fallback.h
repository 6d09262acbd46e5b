// When a test runner's worker cannot start, the project's own command runs the tests.
#pragma once

#include "run/runner.h"

struct TestScript;

// Sets the fallback of a target whose runner has a plain command; see run/runners/general/detect.c.
void fallback_add(Arena *arena, Target *target);

// Whether a script's tests are for a harness that has no worker, and any framework was only
// guessed. The general path then takes the project at once.
bool fallback_takes_script(Arena *arena, const struct TestScript *script);

// Tells the user that the fallback runs, and the gist of the message that says why.
const char *fallback_note(Arena *arena, Str why);
// The error for tests that ran in neither way. It is the first, and has the second's cause too
// where that is another.
Error *fallback_error(Arena *arena, Error *first, const Error *second);
