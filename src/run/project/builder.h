// What the files that implement project_build share: one build in one box, and its steps.
#pragma once

#include "run/project/archive.h"
#include "run/project/project.h"

typedef struct {
    Arena *arena;
    const Target *target;
    ProjectState *project;
    Box *box;
    Build *build;
    ProjectProducts *products;
    const char *compile_log, *witness_log;
    const char *reads; // the file that lists what the build reads, when it may be cached
    bool omits_tests;  // the test command is no step of this build
    // Unless it is NULL, make may run in parallel. When that is why the build has failed, or may
    // be, this is set, and the box holds nothing of use.
    bool *has_raced;
} Builder;

// Test programs that a step starts end at once, so the test command fails only by its compiler.
typedef enum { STEP_CONFIGURES, STEP_BUILDS, STEP_TESTS } StepKind;

// Runs a command, unless it is empty or the build has failed, and sets `succeeded` and `log`.
MUST_CHECK Error *builder_run_step(const Builder *builder, Strings arguments, StepKind kind);
// Adds one of the runtime's libraries to those that a step's command preloads.
void builder_preload(const Builder *builder, const char *name, Command *command);
// Runs the steps that follow the configuration.
MUST_CHECK Error *builder_make(const Builder *builder);
// Sets what the project's state says of its test command, from the log of the first build.
void builder_learn_steps(const Builder *builder, Str log);
// Whether the test command is stopped before it runs any of the project's programs.
bool builder_stops_tests(const Builder *builder);

MUST_CHECK Error *builder_touch(const Builder *builder, Strings paths);
// Has the next step make anew all that depends on these files, whatever the Makefile omits.
MUST_CHECK Error *builder_touch_dependents(const Builder *builder, Strings changed);

// Discards all that the build has done, so that it can begin again.
MUST_CHECK Error *builder_start_afresh(const Builder *builder);

// Packs all that builds have written. The base archive is unpacked over other versions of the
// sources, so it holds none of them.
MUST_CHECK Error *builder_pack(const Builder *builder, const char *archive, bool holds_sources);

// first_build.c
// Makes the project's first build, or takes it from the store, and learns from it.
MUST_CHECK Error *builder_make_first(Builder *builder);
