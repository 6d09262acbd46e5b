// One C function as the subject. A generated driver is compiled together with the function's file,
// so it may be static, and the linker starts the driver in place of any main of the file's own.
#pragma once

#include "run/runner.h"

typedef struct CFunction CFunction;

// Finds the configured function. It is an ERROR_INPUT when there is none, or when JSON cannot
// stand for one of its parameters or for its result.
MUST_CHECK Error *c_function_find(Arena *arena, const Target *target, const CFunction **function);

// Turns a JSON array of arguments into what the driver reads.
MUST_CHECK Error *c_function_translate(Arena *arena, const CFunction *function, Probe *probe);

// Writes the driver into `folder`, and appends the compiler's arguments for it and the file.
MUST_CHECK Error *c_function_add_sources(Arena *arena, const Target *target,
                                         const CFunction *function, const Build *build,
                                         const char *folder, Strings *arguments);
