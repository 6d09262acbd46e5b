// Reading a Makefile as text, before any box is there in which make could be asked.
#pragma once

#include "base/str.h"

typedef struct {
    Str text; // with that of the files that it includes; `data` is NULL when there is none
    bool lacks_include; // a file that it includes is not there, as before `configure` has run
} Makefile;

// The first of `names`, which has spaces between them, that `folder` holds.
Makefile makefile_read(Arena *arena, const char *folder, const char *names);

// The target that runs the tests, or NULL.
const char *makefile_test_target(Str makefile);
// Whether the target `test` may run tests that `check` does not.
bool makefile_has_separate_test(Str makefile);
