// The test programs of a build, where its build system does not say enough about them.
#pragma once

#include "run/project/compiler_calls.h"
#include "run/project/invocation.h"

// The programs that a build's log shows it to link, and that are named as tests or lie among them.
// Each starts in the folder in which it was linked. Paths and names are relative to `tree`.
Invocations test_programs_linked(Arena *arena, const char *tree, Compiles compiles);
// Whether the call links a program of the project, perhaps a static one, which lies at `path`.
bool test_programs_is_link(const Compile *compile, const char *path);
// The path, relative to `tree`, of the program that the call links, if the witness can see it run
// and it is named as a test, an example or a benchmark, or lies among them. Otherwise NULL.
const char *test_programs_accessory(Arena *arena, const char *tree, const Compile *compile);

// After CMake's first build: has CTest find tests that only a sub-folder enables, and adds to the
// recipe's build the targets of test programs that the default target leaves out.
MUST_CHECK Error *test_programs_add_targets(Arena *arena, Box *box, Recipe *recipe);
