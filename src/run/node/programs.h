// What the programs that scripts call are for, as far as their names tell.
#pragma once

#include "run/node/framework.h"
#include "text/words.h"

// The runner that a word calls, or NULL.
const NodeFramework *program_framework(Word word);
// The runner that a command starts with a configuration of its own, as `react-scripts test` does,
// or NULL. `*size` gets how many of its words come before the runner's arguments.
const NodeFramework *program_wrapped_framework(Arena *arena, const char *folder, Words command,
                                               size_t *size);
// Whether a script file sets Jest up and runs it, as that of an ejected React app does.
bool program_runs_jest(Arena *arena, const char *path);

// Whether it compiles the sources, so that the tests which follow most likely run its output.
bool program_compiles(Words command);
// With `is_in_build`, a command that is not known is taken to build.
ScriptEffect program_effect(Words command, bool is_in_build);
bool program_may_be_test(Arena *arena, Words command);

// Whether the name of a script or a file suggests a build, or other work such as linting.
bool name_means_build(Str name);
bool name_means_other_work(Str name);
