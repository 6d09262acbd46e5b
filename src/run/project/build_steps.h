// The commands with which each build system configures, builds and tests a project.
#pragma once

#include "run/project/configured_build.h"
#include "run/project/makefile.h"

// What a folder of the project offers to build with. A text's `data` is NULL without its file.
typedef struct {
    Arena *arena;
    const Config *config;
    const char *folder; // relative to the root; "" for the root
    Str cmake, meson;
    Makefile makefile;
    const char *configure; // the name of its script, which may have yet to be generated; or NULL
    ConfiguredBuild configured;
    Strings notes; // on the build folders that are left out
} BuildFiles;

// `chosen` is NULL, or the build folder that the user's test command names.
BuildFiles build_files_read(Arena *arena, const Config *config, const char *folder,
                            const char *chosen);
// The target with which make runs the tests, or NULL when none is to be seen.
const char *build_files_test_target(const BuildFiles *files);

// Each sets the steps of `recipe`. With a NULL `place`, the build gets a folder of darn's own.
void steps_of_cmake(const BuildFiles *files, const char *place, Recipe *recipe);
void steps_of_meson(const BuildFiles *files, const char *place, Recipe *recipe);
void steps_of_make(const BuildFiles *files, Recipe *recipe);
// Has make run the tests in the folder of `files`. A NULL `target` is the Makefile's first.
void steps_test_with_make(const BuildFiles *files, const char *target, Recipe *recipe);

// The arguments that run `script` in the shell, with `zero` as its $0 unless that is NULL.
Strings steps_in_shell(Arena *arena, const char *script, const char *zero);
