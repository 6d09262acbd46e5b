// The first run of each test command, which turns its tests into probes.
#include "os/file.h"
#include "run/project/invocation.h"
#include "run/results/reports.h"
#include "run/runners/general/general.h"
#include "text/regex.h"

#include <string.h>

enum { NOT_RUNNABLE = 126, NOT_FOUND = 127, SHOWN_OUTPUT = 2000, SHOWN_NAME = 100 };

// The summaries of runners that give no report, when tests have run.
static const char ran_tests[] =
    "\\b[1-9]\\d* (tests? |specs? )?pass(ed|ing)\\b|\\bpass +[1-9]|^Ran [1-9]\\d* tests? in ";
static const char cannot_load[] = "Cannot find (module|package) |^ModuleNotFoundError: |"
                                  "No module named |unittest\\.loader\\._FailedTest";

static bool has_real_test(const CommandRun *run) {
    array_each (result, &run->results.tests)
        if (!result->is_error && result->kind != RESULT_SKIP)
            return true;
    return false;
}

// A failure is a failing test, unless it shows that no test could run.
static Error *check_that_tests_ran(Arena *arena, const TestListing *listing,
                                   const CommandRun *run) {
    const TestCommand *command = listing->command;
    const Outcome *outcome = &run->outcome;
    if (has_real_test(run) || outcome->ending == ENDING_TIMEOUT)
        return NULL;
    bool is_missing = outcome->code == NOT_FOUND || outcome->code == NOT_RUNNABLE;
    bool lacks_module = !outcome_succeeded(&run->outcome) &&
                        regex_captures(arena, cannot_load, outcome->output).size;
    if (!is_missing && !lacks_module &&
        (!command->must_show_tests ||
         (!run->results.is_known && regex_captures(arena, ran_tests, outcome->output).size)))
        return NULL;
    Str said = str_trim(outcome->output);
    const char *hint =
        !command->package && is_missing
            ? "give the command that runs the tests with --test-command, or as `tests.command` in "
              "darn.yml"
        : is_missing || lacks_module
            ? "install what is missing, as with `npm install` or `pip install`"
        : outcome_succeeded(&run->outcome)
            ? "add a failing test, or check the runner's configuration"
            : "correct this, so that the tests run by hand";
    return error_new(arena, ERROR_PROJECT, hint, "`%s` runs no tests:\n%.*s", command->name,
                     STR_ARG(str_head(said, SHOWN_OUTPUT)));
}

static Error *run_first(const GeneralRun *general, TestListing *listing, CommandRun *run) {
    listing->format = REPORT_UNKNOWN;
    TRY(command_run(general, listing, NULL, run));
    listing->format = verdict_read(general->arena, general->target, listing, run);
    // A version that darn does not know may refuse its flags.
    if (listing->adds_flags && listing->format == REPORT_NONE &&
        !outcome_succeeded(&run->outcome) && run->outcome.ending == ENDING_EXIT) {
        listing->adds_flags = false;
        return run_first(general, listing, run);
    }
    listing->seconds = run->outcome.seconds;
    return check_that_tests_ran(general->arena, listing, run);
}

// The exit status decides, so a report that fails under status 0 is not the verdict.
static void check_report(const GeneralRun *general, TestListing *listing, CommandRun *run) {
    const char *name = listing->command->name;
    array_each (result, &run->results.tests) {
        if (result->kind != RESULT_FAIL || !outcome_succeeded(&run->outcome) ||
            listing->command->is_piped || listing->format == REPORT_NONE)
            continue;
        listing->format = REPORT_NONE;
        if (!result->is_cut)
            reports_note(general->arena, general->plain,
                         format(general->arena,
                                "`%s` reports that \"%.*s\" fails, but exits with status 0, so it "
                                "passes. If that is a failure, have it exit with another status.",
                                name, STR_ARG(str_head(result->name, SHOWN_NAME))));
    }
    if (listing->format != REPORT_NONE && run->results.tests.count == 0)
        listing->format = REPORT_NONE;
    if (listing->format != REPORT_NONE && run->results.defect.size)
        reports_note(general->arena, general->plain,
                     format(general->arena,
                            "`%s` ends early, so any later tests are not listed. A patch must pass "
                            "them too.",
                            name));
}

static void list_whole(Arena *arena, TestListing *listing, CommandRun *run) {
    Transcript transcript = transcript_read(arena, run->outcome.output);
    listing->whole = NEW(arena, Invocation);
    *listing->whole = (Invocation){INVOCATION_WHOLE,
                                   listing->command->name,
                                   .skip_status = -1,
                                   .passes = transcript.passes,
                                   .failures = transcript.failures,
                                   .skips = transcript.skipped.count,
                                   .has_rest = true};
    Str name = str_of(listing->command->name);
    run->results = (TestReport){0};
    array_push(
        arena, &run->results.tests,
        (TestResult){name, name, outcome_succeeded(&run->outcome) ? RESULT_PASS : RESULT_FAIL});
}

static void list_tests(Arena *arena, TestListing *listing, const CommandRun *run) {
    Map counts = {0};
    array_each (result, &run->results.tests) {
        size_t ordinal = map_count(arena, &counts, result->name);
        Str key = ordinal ? str_of(format(arena, "%.*s #%zu", STR_ARG(result->name), ordinal + 1))
                          : str_copy(arena, result->name);
        array_push(arena, &listing->tests,
                   (ListedTest){*result, key, .ordinal = ordinal,
                                .has_timed_out = verdict_is_timeout(listing, run, result)});
        if (result->kind != RESULT_SKIP)
            map_add(arena, &listing->titles, result->title);
        listing->test_count += !result->is_error && result->kind != RESULT_SKIP;
        listing->has_failure |= result->kind == RESULT_FAIL;
    }
    Map same_named = {0};
    for (size_t i = listing->tests.count; i-- > 0;) {
        ListedTest *test = &listing->tests.items[i];
        test->same_named = test->ordinal + 1 + map_count(arena, &same_named, test->first.name);
        map_put(arena, &listing->by_key, test->key, test);
    }
}

// Relative to the root; NULL when it is not known.
static const char *file_of(Arena *arena, const Target *target, const TestListing *listing,
                           const ListedTest *test) {
    const char *package = listing->command->package;
    const char *file = str_terminated(arena, test->first.file);
    const char *inner =
        package ? path_beneath(target->config->root, path_join(arena, package, file)) : NULL;
    return !*file ? NULL : inner ? inner : file;
}

bool discover_wants(Arena *arena, const Target *target, const TestListing *listing,
                    const ListedTest *test) {
    if (reports_want(target->config, test->key.data))
        return true;
    const char *file = file_of(arena, target, listing, test);
    return file && reports_want(target->config, file);
}

// Only a test that should pass shows when a warm process runs a file wrongly.
static bool may_stay_warm(const GeneralRun *general, const TestListing *listing) {
    array_each (test, &listing->tests)
        if (test->first.kind == RESULT_PASS && test->subset && test->subset->script.count &&
            discover_wants(general->arena, general->target, listing, test))
            return true;
    return false;
}

// By what starts, and not by the clock, so that the search goes the same way on any machine.
static uint32_t start_effort(const GeneralHost *host, const TestSubset *subset) {
    enum { WARM = 4, SCRIPT = 24, SCRIPTS = 48, HARNESS = 160 };
    if (host->is_warm && subset)
        return WARM;
    if (subset)
        return strcmp(subset->arguments.items[0], "node") == 0 ? SCRIPT : HARNESS;
    return host->listing->command->calls_harness ? HARNESS + SCRIPTS : SCRIPTS;
}

// The time of a run that holds a hang says nothing of how far its other tests may go.
static double seconds_of(const TestListing *listing, const ListedTest *test) {
    if (test->has_timed_out)
        return listing->seconds;
    array_each (other, &listing->tests)
        if (other->has_timed_out && (!test->subset || test->subset == other->subset))
            return 0;
    return test->subset ? test->subset->seconds : listing->seconds;
}

static void add_reports(const GeneralRun *general, const TestListing *listing,
                        const CommandRun *run, Map *names, Reports *reports) {
    Arena *arena = general->arena;
    bool is_warm = may_stay_warm(general, listing);
    for (size_t i = 0; i < listing->tests.count; i++) {
        const ListedTest *test = &listing->tests.items[i];
        if (!discover_wants(arena, general->target, listing, test))
            continue;
        const char *name = reports_unique_name(arena, names, test->key.data, " (run ", ")");
        const TestSubset *subset = test->subset;
        bool has_script = subset ? is_warm && subset->script.count : listing->script.count;
        Probe probe = {name, test->key, has_script ? &listing->warm : &listing->cold,
                       .file = file_of(arena, general->target, listing, test),
                       .title = str_terminated(arena, test->first.title)};
        probe.start_effort = start_effort(probe.host, subset);
        Report report = {probe, {.output = test->first.message}};
        if (test->first.kind == RESULT_FAIL || listing->format == REPORT_NONE)
            report.outcome = verdict_on(arena, listing, test, run, false);
        else if (test->first.kind == RESULT_PASS)
            report.outcome.output = STR("");
        report.outcome.seconds = seconds_of(listing, test);
        reports_add(arena, general->plain, report, test->first.kind == RESULT_SKIP, reports);
    }
}

static void note_no_report(const GeneralRun *general, const TestListing *listing) {
    if (!general->target->config->test_command && listing->format == REPORT_NONE)
        reports_note(general->arena, general->plain,
                     format(general->arena,
                            "`%s` counts as one test, judged by its exit status. With a "
                            "report in TAP or JUnit XML, darn would see each of its tests.",
                            listing->command->name));
}

static Error *discover_command(const GeneralRun *general, TestCommand *command, Map *names,
                               Reports *reports) {
    Arena *arena = general->arena;
    TestListing *listing = NEW(arena, TestListing);
    *listing = (TestListing){command, command->calls_harness && *command->harness->flags,
                             .cold = {listing}, .warm = {listing, true}};
    CommandRun run;
    TRY(run_first(general, listing, &run));
    note_no_report(general, listing);
    check_report(general, listing, &run);
    command->lacks_report = listing->format == REPORT_NONE;
    if (command->lacks_report)
        list_whole(arena, listing, &run);
    list_tests(arena, listing, &run);
    if (!command->lacks_report)
        TRY(subsets_find(general, listing));
    else
        TRY(warm_try_whole(general, listing, &run.outcome));
    add_reports(general, listing, &run, names, reports);
    return NULL;
}

Error *general_discover(const GeneralRun *general, Reports *reports) {
    Map names = {0};
    TestCommands commands = general_plan(general->target)->commands;
    array_each (command, &commands)
        TRY(discover_command(general, command, &names, reports));
    return NULL;
}
