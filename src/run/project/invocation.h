// The commands that make up a project's tests, and what counts as passing one.
#pragma once

#include "run/project/recipe.h"
#include "run/results/transcript.h"
#include "run/runner.h"

// Whose rules give the verdict.
typedef enum {
    INVOCATION_WHOLE,    // the project's own command for all tests: its exit status
    INVOCATION_PROGRAM,  // a test program that this starts: its status, and its framework's report
    INVOCATION_AUTOMAKE, // a test program that automake's test driver starts
    INVOCATION_CTEST,
    INVOCATION_MESON,
} InvocationKind;

// In place of the exit status of a test that was not run. The output says why.
enum { STATUS_NOT_RUN = -2 };

// Its paths are those of the box in which it was found.
typedef struct Invocation {
    InvocationKind kind;
    const char *name;
    Strings arguments, environment;
    const char *folder;   // relative to the project, or absolute
    const char *left_out; // why its runner does not run it, or NULL
    double seconds;       // the runner's own time limit; 0 for none
    int skip_status;      // negative for none
    bool should_fail, is_tap;
    int expected_status;    // Meson's
    bool refuses_status;    // Meson did not take the status with which the witness ended the test
    Strings required_files; // CTest's
    Strings pass_patterns, fail_patterns, skip_patterns; // CTest's
    Strings depends; // CTest's: the names of the tests that run before it, fixtures among them
    Array(const struct Invocation *) follows; // those tests
    Strings needs, sets_up;                   // the names of fixtures
    bool cleans_up;                           // after a fixture

    // From the first run. A candidate that reports fewer results has cut the tests short.
    size_t passes, failures, skips;
    bool has_rest;                 // a probe stands for what its named tests do not account for
    bool leaks;                    // LeakSanitizer said so
    TranscriptFramework framework; // that is told which test to run
    Strs listed; // its tests in order, from a framework that names each only once it has ended
    Array(struct Invocation) programs; // that the whole command starts
    bool was_watched;                  // see wanted_watch
    bool is_slow_part; // it is one of those, and its outcome is taken from that command's run
} Invocation;

typedef Array(Invocation) Invocations;

typedef struct {
    Str text;      // Meson's testlog.json, which says how it starts the tests
    Strings given; // the changes to the environment with which Meson wrote that
} MesonLog;

// Appends the tests in what the recipe's `list` printed, and gives each a name of its own.
MUST_CHECK Error *invocations_from_listing(Arena *arena, const Recipe *recipe, const char *tree,
                                           Str json, const MesonLog *log, Invocations *invocations);
// Appends the test programs in the witness's log.
void invocations_from_witness(Arena *arena, const char *tree, Str log, Invocations *invocations);

// As transcript_read, with what `listed` adds.
Transcript invocation_transcript(const Invocation *invocation, Arena *arena, Str output);
bool invocation_is_skipped(const Invocation *invocation, Arena *arena, const Outcome *outcome);
// Why a command that has ended by itself failed by its runner's rules, or NULL when it passed.
const char *invocation_complaint(const Invocation *invocation, Arena *arena,
                                 const Transcript *transcript, const Outcome *outcome);
// Turns what the command did into the outcome of one test: that named by `selection`, or all that
// it ran.
void invocation_judge(const Invocation *invocation, Arena *arena, Str selection, Outcome *outcome);
