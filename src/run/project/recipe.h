// How a project is built and tested, as detected or as the user gave it.
#pragma once

#include "project/config.h"

typedef enum {
    SYSTEM_COMMANDS, // the user's own, or make's
    SYSTEM_CMAKE,
    SYSTEM_MESON,
} BuildSystem;

typedef struct Recipe {
    BuildSystem system;
    const char *title;
    // Each is a command's arguments, or empty.
    Strings configure; // once
    Strings build;
    Strings list;         // prints the tests as JSON
    Strings test;         // runs all tests, where they cannot be listed
    Strings test_options; // the user's, for `meson test`
    const char *folder;   // in which CMake or Meson builds
    const char *test_name;
    const char *test_target; // of the Makefile, or NULL
    Strings notes;           // what it leaves out
    bool takes_options;      // a step gets those of `tests.configure`
    bool may_skip_build;     // `build` is a guess, and `test` may build all that it needs by itself
    // To try when the first configure step fails or, without one, the first build. May be NULL.
    const struct Recipe *fallback;
} Recipe;

// False when the project has no build system that darn knows, and no commands are configured.
bool recipe_detect(Arena *arena, const Config *config, Recipe *recipe);
// The build of a `command` subject, which runs no tests; false when it has none. `program` is the
// path, relative to the root, at which the command expects what is built, or NULL.
bool recipe_for_command(Arena *arena, const Config *config, const char *program, Recipe *recipe);

// Moves `rest` past the next pair of parentheses, and returns what they hold.
Str recipe_take_call(Str *rest);
