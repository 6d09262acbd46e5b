// The steps of a test script that call no runner. One that may be a test counts as one, and is
// judged by its exit status.
#pragma once

#include "run/node/framework.h"

// Whether its output goes to a program such as tap-spec, which only shows it in another way.
bool step_is_formatted(const ScriptStep *step);

// Adds a note that names the steps that are no tests, if there are any.
void steps_note(Arena *arena, const TestScript *script, Strings *notes);

// Runs the steps that come before the first runner, or else those that follow it, and appends the
// reports of those that `run` asks for. The former run even when it does not, as tests may need
// what they make.
MUST_CHECK Error *steps_run(Arena *arena, const Target *target, Box *box, const PlainRun *run,
                            bool are_early, Reports *reports);
