// How a test framework is made to report each test, and to run only one.
#pragma once

#include "run/project/invocation.h"

// Adds to the invocation what makes the framework report each test. False when nothing is needed.
bool framework_ask_for_report(Arena *arena, TranscriptFramework framework, Invocation *invocation);

// Gives a worker's command the room that each trial's selection fills; see FILTER_VARIABLE.
void framework_add_filter(Arena *arena, TranscriptFramework framework, Command *worker);
// The selection for a trial of the probe with this input.
Str framework_selection(Arena *arena, TranscriptFramework framework, Str input);
// Whether it reports each test only when it is asked to.
bool framework_is_asked(TranscriptFramework framework);
// Finds out whether the program uses greatest, before it has run any test. If so, sets its
// `framework` and `listed`, and has it report each test.
MUST_CHECK Error *framework_recognise(Arena *arena, Box *box, Invocation *invocation);
