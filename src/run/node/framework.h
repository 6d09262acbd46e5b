// What a package's test script does, and the test frameworks for which darn has a worker. A new one
// is a NodeFramework in a file of its own, and its entry in `frameworks`.
#pragma once

#include "run/runner.h"

#define NPM_EXTENSIONS ".js .cjs .mjs .jsx .ts .cts .mts .tsx .vue .svelte"

typedef struct NodeFramework NodeFramework;

// One call of a test runner. A project has several when it is a workspace, or when its test script
// chains them. The pieces of shell text are the user's own words, as they were typed.
typedef struct {
    const NodeFramework *framework;
    const char *folder;     // absolute; where it runs
    const char *package;    // the runner's real folder; NULL for node:test
    const char *preamble;   // empty, or commands that each end in "&&"
    const char *node_flags; // each follows a space
    const char *arguments;  // each follows a space
    const char *launcher;   // NULL, or a command that runs the rest, as in " dotenv -e ci.env --"
    const char *wrapper;    // NULL, or the command that starts the runner, as in " craco test"
} NodeInvocation;

typedef Array(NodeInvocation) NodeInvocations;

typedef enum { STEP_TEST, STEP_BUILD, STEP_LEFT_OUT } ScriptStepKind;

// What a step does to files that tests may need.
typedef enum { EFFECT_NONE, EFFECT_REMOVES, EFFECT_COPIES, EFFECT_BUILDS } ScriptEffect;

// A command of the test script that calls no runner.
typedef struct {
    ScriptStepKind kind;
    const char *folder, *preamble; // as in a NodeInvocation
    const char *command;           // as it was typed
    const char *tail;              // its redirections, and what `|` or `||` joins to it
    ScriptEffect effect;
    bool compiles;       // it calls a compiler, whose output Mocha or node:test would run
    bool is_early;       // it comes before the script's first runner
    bool is_piped;       // its output goes into another command
    bool is_unsure;      // it would be a test, but its script calls no runner
    bool precedes_tests; // a runner, or a step that is a test, comes after it
    bool is_needed;      // it compiles, and what comes after it does not
    bool is_implied;     // it is of a build script that the test script does not call
    bool may_fail;       // the build goes on without it; the first build may set this
} ScriptStep;

typedef Array(ScriptStep) ScriptSteps;

// The state of a Target.
typedef struct TestScript {
    NodeInvocations invocations;
    ScriptSteps steps;
} TestScript;

static inline const NodeInvocations *invocations_of(const Target *target) {
    return &((const TestScript *)target->state)->invocations;
}

// Paths are as commands in the box see them.
typedef struct {
    const char *package;
    long major_version;
    const char *runtime; // the folder of our scripts
    const char *cache;   // outlasts the run
    bool serves;
    bool is_wrapped; // the arguments follow a wrapper, not `node`
} NodeSetup;

struct NodeFramework {

    const char *title;
    const char *package;     // on npm; NULL for node:test
    const char *programs;    // the names by which a script calls it
    const char *config_file; // a glob
    // Flags that watch, measure coverage, bail, report or write snapshots. A final `*` stands for
    // any ending.
    const char *dropped_flags, *dropped_options; // an option takes a value
    // Whether a worker can serve only some of an invocation's files.
    bool has_environments;
    // Whether it loads all files into one process, where each may prepare something for the others.
    bool shares_process;
    // Whether a compiler before it in a script makes what it runs. Otherwise it compiles the
    // sources itself.
    bool runs_built_code;
    double seconds_per_file; // see Runner
    // The script of ours that Node must preload when a wrapper starts the runner, or NULL.
    const char *preload;
    // What stands between node's flags and the user's arguments.
    void (*add_arguments)(Arena *arena, const NodeSetup *setup, Strings *arguments);
};

extern const NodeFramework framework_vitest, framework_jest, framework_mocha, framework_node_test;

// In the order in which a project's dependencies are asked; a NULL ends it.
extern const NodeFramework *const frameworks[];

// What the project's test script, or the test command, is seen to do.
TestScript node_find_tests(Arena *arena, const Config *config);
