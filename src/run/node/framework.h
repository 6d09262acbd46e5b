// What Mocha, Jest, Vitest and node:test share. Each is one Framework, and a Runner whose functions
// are those below.
#pragma once

#include "run/runner.h"

typedef struct Framework Framework;

// One call of a test runner. A project has several when it is a workspace, or when its test script
// chains them. The three pieces of shell text are the user's own words, as they were typed.
typedef struct {
    const Framework *framework;
    const char *folder;     // absolute; where it runs
    const char *package;    // the runner's real folder; NULL for node:test
    const char *preamble;   // empty, or commands that each end in "&&"
    const char *node_flags; // each follows a space
    const char *arguments;  // likewise
} Invocation;

typedef Array(Invocation) Invocations;

typedef enum { STEP_TEST, STEP_IN_PREAMBLE, STEP_LEFT_OUT } ScriptStepKind;

// A command of the test script that calls no runner.
typedef struct {
    ScriptStepKind kind;
    const char *folder, *preamble; // as in an Invocation
    const char *command;           // as it was typed
    bool compiles;
    bool is_early; // it comes before the script's first runner
} ScriptStep;

// The state of a Target.
typedef struct {
    Invocations invocations;
    Array(ScriptStep) steps;
} TestScript;

static inline const Invocations *invocations_of(const Target *target) {
    return &((const TestScript *)target->state)->invocations;
}

// Paths are as commands in the box see them.
typedef struct {
    const char *package;
    long major_version;
    const char *runtime; // the folder of our scripts
    const char *cache;   // outlasts the run
    bool serves;
} Setup;

struct Framework {
    const Runner *runner;
    const char *title;
    const char *package;     // on npm; NULL for node:test
    const char *programs;    // the names by which a script calls it
    const char *config_file; // a glob
    // Flags that watch, measure coverage, bail, report or write snapshots. A final `*` stands for
    // any ending.
    const char *dropped_flags, *dropped_options; // the latter take a value
    // Whether a worker can serve only some of an invocation's files.
    bool has_environments;
    // What stands between node's flags and the user's arguments.
    void (*add_arguments)(Arena *arena, const Setup *setup, Strings *arguments);
};

extern const Framework framework_vitest, framework_jest, framework_mocha, framework_node_test;

// In the order in which a project's dependencies are asked; a NULL ends it.
extern const Framework *const frameworks[];

MUST_CHECK Error *node_detect(Arena *arena, Target *target);
MUST_CHECK Error *node_run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                                 const PlainRun *run, Reports *reports);
MUST_CHECK Error *node_object(Arena *arena, const Target *target, Box *box, const Build *build,
                              const char **objection);
MUST_CHECK Error *node_stand_by(Arena *arena, const Target *target, Box *box, Service **service);
Command node_worker(Arena *arena, const Target *target, Box *box, const Build *build);

// A failing test often stops at its first assertion, or at the first of a property's hundred
// inputs, so its repair may need far more steps than it took. These cost about a millisecond.
// The clock matters only for waits, as steps stop loops.
#define NODE_TEST_RUNNER(file_seconds)                                                             \
    {                                                                                              \
        .runs_tests = true, .flavours = 1, .least_steps = 25000, .least_seconds = 0.5,             \
        .detect = node_detect, .run_plain = node_run_plain, .object = node_object,                 \
        .worker = node_worker, .keeps_worker = true, .stand_by = node_stand_by,                    \
        .seconds_per_file = (file_seconds),                                                        \
    }
