// What some probes need of a project's build, judged by the programs that each was seen to run.
#pragma once

#include "run/project/project.h"

// Has the witness log the programs that the command runs, as those of this test.
void wanted_watch(Arena *arena, const Box *box, const Invocation *test, Command *command);

// The outputs of the compiler that these probes can do without, relative to the tree: the other
// tests and the examples, and the objects of theirs alone. None when in doubt.
Strings wanted_spares(Arena *arena, const Target *target, const Box *box, Probes probes);
// The `files_run_by` of a Runner.
Strings wanted_files(Arena *arena, const Target *target, Box *box, Probes probes);
