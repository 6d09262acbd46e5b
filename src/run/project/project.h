// A project's own build and test commands, on which the runners for C projects, for commands and
// for the general path rest. The state of their Target starts with a ProjectState.
//
// Two tools of runtime/c/tools/ watch these commands. The shim stands in for the compiler, logs its
// calls and adds flags. The witness is preloaded into every process, and logs the test programs.
#pragma once

#include "run/project/compiled_files.h"
#include "run/project/compiler_calls.h"
#include "run/project/invocation.h"
#include "store/store.h"

#define PROJECT_SCRIPT_EXTENSIONS ".py .js .cjs .mjs .jsx .ts .cts .mts .tsx"

// The flavours of a switched build.
enum {
    PROJECT_UNOPTIMISED,
    PROJECT_REGENERATING, // each trial makes anew what the build made with the project's programs
    PROJECT_OPTIMISED,    // as the project has it
    PROJECT_FLAVOURS,
};

// Written during the first build and the first run, on one thread, and only read after them.
typedef struct {
    Arena *arena; // the job's
    Recipe recipe;
    bool has_c, has_scripts;
    bool packs_all; // every build is kept as an archive, so that it is quick to restore

    const char *tree;         // the project as the first box sees it
    const char *origin;       // of that box; see sandbox/relocate.h
    const char *stamp;        // a file older than all that any build wrote
    const char *sources;      // a file that lists the user's C files, which no archive holds
    const char *generated;    // a folder of the headers that it wrote
    const char *base_archive; // an archive of what the first build wrote; NULL until then
    Str witnessed;            // the test programs that the first build was seen to start
    Compiles compiles;        // its calls of the compiler
    CompiledFiles compiled;
    // Its entry in the store, whose kind is NULL without one; and when it was last made from
    // nothing, as FileFacts gives times.
    StoreKey key;
    int64_t made;
    bool is_sanitized;           // by the build's own flags
    bool tests_compile;          // the test command builds things too
    bool tests_compile_sources;  // among them, editable files
    bool tests_generate;         // it runs a program of the project before it has built them all
    bool keeps_programs;         // it removes its programs, which then run from KEPT_FOLDER
    Invocations linked_tests;    // see test_programs_linked
    Invocations programs;        // the test programs, as they were last found
    Invocations failed_programs; // those that failed in the unedited project

    _Atomic bool is_serial; // any build may set it; see parallel_make.h
} ProjectState;

// What one build made.
typedef struct {
    const char *archive; // of a switched build, or with `packs_all`
    Map linked;          // what its compiler wrote or has left out, relative to the tree
    Strings skipped;     // what it has left out, relative to the tree; see wanted.h
    Str witnessed;
    Outcome *tested;    // of the test command, if the build has run all of that; until it is taken
    const char *origin; // of the box that made it; see sandbox/relocate.h
} ProjectProducts;

// The files that may be edited; sets `has_c` and `has_scripts`. With `is_c`, any C makes it a C
// project.
Strings project_find_sources(Arena *arena, const Config *config, bool is_c, ProjectState *project);
// `editable` without any script that `command` runs and that checks things, such as checks/run.py.
// That is a test, though it is not named as one.
Strings project_without_checks(Arena *arena, const Config *config, const char *command,
                               Strings editable);
Compilations project_compilations_of(Arena *arena, const Target *target, const char *path);

// Sets `compiled` and `is_sanitized` from the shim's log of the first build, which ran in `box`.
void project_learn_flags(ProjectState *project, const char *root, Box *box, Str log);

// The `build`, `restore` and `object` of a Runner.
Error *project_build(Arena *arena, const Target *target, Box *box, Build *build);
Error *project_restore(Arena *arena, const Target *target, Box *box, const Build *build);
Error *project_check_patch(Arena *arena, const Target *target, Box *box, const Build *build,
                           const char **objection);

// Builds, in this box, what the build has left out and these probes need. With no probes, all of
// it.
MUST_CHECK Error *project_complete(Arena *arena, const Target *target, Box *box, const Build *build,
                                   Probes probes);
// Sets `*outcome` when the build has just run the whole test command in earnest. Only once.
bool project_take_tested(const Build *build, Outcome *outcome);
// Whether that run has started any program of the project.
bool project_ran_program(Arena *arena, const Box *box);

// Whether the build's compiler wrote the file at an absolute `path`, in the tree of any box.
bool project_has_linked(Arena *arena, const Box *box, const Build *build, const char *path);

// Begins a worker's command for PROJECT_REGENERATING; the test's own arguments are to follow.
void project_regenerate(Arena *arena, const Recipe *recipe, Box *box, const Invocation *invocation,
                        Command *command);

// A command in the project's build environment: the shim is on PATH, and the witness watches.
Command project_command(Arena *arena, const Target *target, Box *box, const Build *build,
                        Strings arguments, double test_seconds);
// Adds the part of project_command's environment that switched scripts need.
void project_add_script_runtimes(Arena *arena, const Target *target, Command *command);
// Has Python search a folder of the runtime first, and Node load one of its modules.
void project_preload_scripts(Arena *arena, const Target *target, const char *python_folder,
                             const char *node_module, Command *command);
// Adds the part of project_command's environment that routes the compiler through the shim.
void project_add_compiler(Arena *arena, const Target *target, Box *box, const Build *build,
                          Command *command);

// The command for a plain run of a test, and that run. Its outcome is not yet judged.
Command project_test_command(Arena *arena, const Target *target, Box *box, const Build *build,
                             const Invocation *invocation, const PlainRun *run);
MUST_CHECK Error *project_run_test(Arena *arena, Box *box, const Invocation *invocation,
                                   const Command *command, const PlainRun *run, Outcome *outcome);

// Sets a variable in the command's environment.
void project_set(Arena *arena, Command *command, const char *name, const char *value);
// What a tool has written to a log; empty when it has not.
Str project_read_log(Arena *arena, const char *path);
// Runs a helper such as tar. Any failure is an ERROR_PROJECT.
MUST_CHECK Error *project_run_tool(Arena *arena, Box *box, Strings arguments, Str *output);
