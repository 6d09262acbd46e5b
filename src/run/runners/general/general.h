// The general path: JavaScript and Python tests that run by the project's own commands. The exit
// status is the verdict on a whole command, and its report, if it has one, gives that on each test.
// This is what the files of runner_general share.
#pragma once

#include "run/results/test_report.h"
#include "run/runner.h"
#include "run/runners/general/harness.h"

// A command that runs tests, such as one step of a package's test script.
typedef struct {
    const char *name;
    const char *text;       // the user's own shell text; NULL when `words` are the very arguments
    Strings words;          // those of the text, unexpanded; empty when it is more than one command
    size_t program_words;   // how many of them name the program, as `python -m pytest` does
    const char *package;    // the absolute folder in which npm would run it, or NULL for the root
    const char *preamble;   // empty, or shell commands that each end in "&&"
    const Target *python;   // whose environment it gets, or NULL
    const Harness *harness; // may be NULL
    bool calls_harness;     // otherwise it is a script that loads the harness
    bool is_piped;          // into a program that fails when its report does
    bool must_show_tests;   // a failure with no sign that tests ran means that it cannot run
    bool lacks_report;      // as its last listing found
} TestCommand;

typedef Array(TestCommand) TestCommands;

// A command for some of the tests: those of one file, or one alone.
typedef struct {
    Strings arguments;
    Str file;
    Strings script; // the file that Node starts and its arguments, when that can stay warm
    double seconds;
} TestSubset;

typedef enum { REPORT_UNKNOWN, REPORT_NONE, REPORT_TAP, REPORT_JUNIT } ReportFormat;

typedef struct {
    TestResult first;           // its result when it was listed
    Str key;                    // its probe's input
    size_t same_named, ordinal; // the tests with its name, and its place among them
    bool has_timed_out;         // when it was listed
    const TestSubset *subset;   // NULL when only the whole command runs it
} ListedTest;

typedef struct TestListing TestListing;

// What Probe.host points to. Each has a worker.
typedef struct {
    const TestListing *listing;
    bool is_warm;
} GeneralHost;

// What the first run of a command has found. It lasts as long as the probes do.
struct TestListing {
    TestCommand *command;
    bool adds_flags; // the harness's
    ReportFormat format;
    struct Invocation *whole; // judges a run with no report
    Array(ListedTest) tests;
    Map by_key, titles;
    size_t test_count; // without the errors
    bool has_failure;
    double seconds;
    // What Node starts for the whole command and its arguments, when that can stay warm; and the
    // packages that are then loaded anew.
    Strings script;
    const char *reloaded;
    GeneralHost cold, warm;
};

// One run of a command or a subset.
typedef struct {
    Outcome outcome;
    // A failure that the report does not account for is one more result, named after the command.
    TestReport results;
    const TestSubset *subset; // NULL for the whole command
} CommandRun;

// What all commands of one plain run have in common.
typedef struct {
    Arena *arena;
    const Target *target;
    Box *box;
    const Build *build;
    const PlainRun *plain;
} GeneralRun;

enum { GENERAL_MEMORY_GIGABYTES = 4 }; // of a worker

// script.c
typedef struct {
    TestCommands commands;
    Strings notes;
    const Target *builder; // whose runner makes what the tests load, or NULL
} ScriptPlan;

// How a package's tests run. It has no commands when there are none, or with `is_sure` when none
// belongs to a harness.
ScriptPlan script_plan(Arena *arena, const Config *config, bool is_sure);
// The plan that runs the tests of runner_node's target without its worker. It has no commands for
// any other target.
ScriptPlan script_plan_without_worker(Arena *arena, const Target *target);

// command.c
// A command of the user's text. `package` may be NULL.
TestCommand command_from_text(Arena *arena, const char *text, const char *package);
// The arguments that run the subset, or with NULL the whole, once the preamble has run.
Strings command_arguments(Arena *arena, const Target *target, const TestListing *listing,
                          const TestSubset *subset);
// Runs the preamble in the command's folder, and then the arguments that the caller appends.
Command command_prepare(Arena *arena, const Target *target, Box *box, const Build *build,
                        const TestCommand *command, bool preloads);
// Runs the subset, or with NULL the whole, and leaves its results unread.
MUST_CHECK Error *command_run(const GeneralRun *general, const TestListing *listing,
                              const TestSubset *subset, CommandRun *run);

// verdict.c
// Sets the results from the outcome, and gives the format in which they were found.
ReportFormat verdict_read(Arena *arena, const Target *target, const TestListing *listing,
                          CommandRun *run);
// The test's result in the run, or NULL.
const TestResult *verdict_find(const ListedTest *test, const CommandRun *run);
// Whether a failure is that of a test that ran out of time, by darn's limit or by the harness's.
bool verdict_is_timeout(const TestListing *listing, const CommandRun *run,
                        const TestResult *result);
// The outcome of one test. With `is_final`, no other run will be made of the other tests.
Outcome verdict_on(Arena *arena, const TestListing *listing, const ListedTest *test,
                   const CommandRun *run, bool is_final);

// test_files.c
// Sets the file of each test that shows it, relative to where the command runs. Gives the files
// that each failing one may be in, as Strs by its key; where none fails, perhaps those of another.
Map test_files_locate(Arena *arena, const Target *target, TestListing *listing);

// subset.c
// Gives each test the quickest command that is seen to run it.
MUST_CHECK Error *subsets_find(const GeneralRun *general, TestListing *listing);

// warm.c
// The worker that runs a script for each trial in one process.
Command warm_command(Arena *arena, const Target *target, Box *box, const Build *build,
                     const TestListing *listing);
// Leaves the script of the next trial on the shelf.
MUST_CHECK Error *warm_stage(Arena *arena, Box *box, Strings script);
// Sets the script of a command with no report, if that is seen to do in a warm process as it did.
MUST_CHECK Error *warm_try_whole(const GeneralRun *general, TestListing *listing,
                                 const Outcome *first);

// progress.c
// What a trial had done when it had printed so many bytes; see runtime/node/progress.cjs.
typedef struct {
    size_t offset, rows;
    Str marks;
} Progress;

typedef Array(Progress) ProgressList;

// Takes the runtime's lines out of the output.
ProgressList progress_take(Arena *arena, Outcome *outcome);
// Leaves in the outcome what ran before the report began, and between two offsets of the output.
// The second may be SIZE_MAX.
void progress_narrow(Arena *arena, ProgressList progress, Str output, size_t start, size_t end,
                     Outcome *outcome);

// discover.c
// Whether --test chooses the test.
bool discover_wants(Arena *arena, const Target *target, const TestListing *listing,
                    const ListedTest *test);
// The first plain run, which finds the tests.
MUST_CHECK Error *general_discover(const GeneralRun *general, Reports *reports);

// detect.c
const ScriptPlan *general_plan(const Target *target);
MUST_CHECK Error *general_detect(Arena *arena, Target *target);
