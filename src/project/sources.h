// Finding the files of a project that hold its own code.
#pragma once

#include "project/config.h"

// Whether a path, relative to the root, is named as tests and their helpers usually are.
bool sources_is_test(const char *path);
// Whether it is named as the files are that a runner loads by itself, before the tests.
bool sources_is_set_up(const char *path);

// Whether a file says how the project is built or tested, or holds cases or data for tests.
bool sources_is_setting(const Config *config, const char *path);

// Whether a file of code is the project's own by its path: no test, and neither vendored nor
// generated, unless `sources` names it. It need not exist.
bool sources_looks_own(const Config *config, const char *path);

// Every file with one of `extensions`, as in ".js .ts", that is
// not a test, a link or vendored, and that sources_keep_own keeps. Paths are relative to the root,
// and sorted. A file that `sources` or the FILEs name is taken whatever it looks like, unless it is
// a test that only a pattern or a folder names.
Strings sources_find(Arena *arena, const Config *config, const char *extensions);
// The files that sources_find would take by their names alone, so with the generated files that the
// program needs to build.
Strings sources_find_with_generated(Arena *arena, const char *root, const char *extensions);
// Every file with one of `extensions` but those of installed packages: tests and vendored code too.
Strings sources_find_all(Arena *arena, const char *root, const char *extensions);

// The paths without those that a tool has made, that git ignores or that serve the tests, such as
// fuzz harnesses. A file that the user names is kept, and so are those of a pattern or a folder in
// `sources` or the FILEs that has no others.
Strings sources_keep_own(Arena *arena, const Config *config, Strings paths);
// Names the first files but tests that sources_find leaves out, as in "lib/a.js (git ignores it)".
// NULL when there are none.
const char *sources_left_out(Arena *arena, const Config *config, const char *extensions);
