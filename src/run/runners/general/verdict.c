// From what a command printed and its exit status to the verdict on each of its tests.
#include "os/file.h"
#include "run/project/invocation.h"
#include "run/results/reports.h"
#include "run/runners/general/general.h"

#include <string.h>

enum { MESSAGE_BYTES = 16 << 10 };

static Str why_it_ended(Arena *arena, const CommandRun *run) {
    Str end = str_tail(run->outcome.output, MESSAGE_BYTES);
    Str why = run->results.defect.size
                  ? run->results.defect
                  : str_of(format(arena, "exited with status %d", run->outcome.code));
    Str rest = end;
    for (Str line; str_next(&rest, '\n', &line);)
        if (line.size && line.data[0] != ' ' && !str_contains(line, STR("ok ")) &&
            reports_exception_line(line).size)
            why = line;
    return str_of(format(arena, "%.*s\n%.*s", STR_ARG(why), STR_ARG(end)));
}

static bool is_file(Arena *arena, const Target *target, const TestCommand *command, Str name) {
    const char *folder = command->package ? command->package : target->config->root;
    const char *path = str_terminated(arena, name);
    return *path_extension(path) && file_exists(path_join(arena, folder, path));
}

// uvu says why a test failed only after its suite, under the title in quotes.
static Str later_message(Arena *arena, Str output, const TestResult *result) {
    Str rest = str_from(output, MIN(result->end, output.size));
    size_t at = str_find(rest, str_of(format(arena, "\"%.*s\"\n", STR_ARG(result->title))));
    if (at == STR_NOT_FOUND)
        return result->message;
    rest = str_from(rest, at + result->title.size + strlen("\"\"\n"));
    return str_trim(str_head(rest, MESSAGE_BYTES));
}

static void complete(Arena *arena, const Target *target, const TestCommand *command, Str output,
                     TestResult *result) {
    const Str separator = STR(" \u203a "); // AVA's, after the file
    for (size_t at; (at = str_find(result->title, separator)) != STR_NOT_FOUND;)
        result->title = str_from(result->title, at + separator.size);
    for (size_t at; (at = str_find(result->title, STR(" > "))) != STR_NOT_FOUND &&
                    is_file(arena, target, command, str_before(result->name, " > "));)
        result->title = str_from(result->title, at + strlen(" > "));
    if (result->kind != RESULT_FAIL)
        return;
    const Harness *harness = command->harness;
    if (harness && harness->preload && !result->is_cut)
        result->message = later_message(arena, output, result);
    result->is_error |= result->failures == 0 && is_file(arena, target, command, result->name);
    result->is_error |= harness && harness->errors &&
                        (str_contains_any(result->title, harness->errors) ||
                         str_is(str_before(result->message, "\n"), harness->errors));
}

ReportFormat verdict_read(Arena *arena, const Target *target, const TestListing *listing,
                          CommandRun *run) {
    const TestCommand *command = listing->command;
    Str output = run->outcome.output;
    TestReport *results = &run->results;
    ReportFormat format = listing->format;
    *results = (TestReport){0};
    if (format == REPORT_UNKNOWN || format == REPORT_TAP)
        *results =
            tap_results(arena, output, command->harness && command->harness->nests_assertions);
    format = results->is_known ? REPORT_TAP : format;
    if (format == REPORT_UNKNOWN || format == REPORT_JUNIT)
        *results = junit_results(arena, output);
    if (format == REPORT_UNKNOWN)
        format = results->is_known ? REPORT_JUNIT : REPORT_NONE;
    bool has_failure = false;
    bool has_cut = false;
    array_each (result, &results->tests) {
        complete(arena, target, command, output, result);
        has_failure |= result->kind == RESULT_FAIL;
        has_cut |= result->is_cut;
    }
    bool is_whole = results->defect.size == 0 && run->outcome.ending == ENDING_EXIT;
    if (has_cut || (is_whole && (has_failure || outcome_succeeded(&run->outcome))))
        return format;
    Str name = str_of(command->name);
    array_push(arena, &results->tests,
               (TestResult){name, name, RESULT_FAIL, why_it_ended(arena, run), .is_error = true,
                            .is_cut = !is_whole, .end = output.size});
    return format;
}

// A run of one file may leave the file out of a test's name.
static bool is_short_for(Str name, Str whole) {
    Str before = str_slice(whole, 0, whole.size - MIN(name.size, whole.size));
    return str_ends_with(whole, name) && (before.size == 0 || str_ends_with(before, STR(" > ")) ||
                                          str_ends_with(before, STR(" \u203a ")));
}

const TestResult *verdict_find(const ListedTest *test, const CommandRun *run) {
    Str name = run->subset ? STR("") : test->first.name;
    array_each (result, &run->results.tests)
        if (result->name.size > name.size && is_short_for(result->name, test->first.name))
            name = result->name;
    const TestResult *in_place = NULL;
    const TestResult *worst = NULL;
    size_t count = 0;
    array_each (result, &run->results.tests) {
        if (!str_equal(result->name, name))
            continue;
        in_place = count++ == test->ordinal ? result : in_place;
        worst =
            !worst || (result->kind == RESULT_FAIL && worst->kind != RESULT_FAIL) ? result : worst;
    }
    return !run->subset || count == test->same_named ? in_place : worst;
}

bool verdict_is_timeout(const TestListing *listing, const CommandRun *run,
                        const TestResult *result) {
    const Harness *harness = listing->command->harness;
    return (run->outcome.ending == ENDING_TIMEOUT && result->is_cut) ||
           (result->kind == RESULT_FAIL && harness && harness->timeout &&
            (str_contains(result->title, str_of(harness->timeout)) ||
             str_contains(result->message, str_of(harness->timeout))));
}

// Tests may share a title, so in a run of the whole it takes the same name and place.
static bool is_listed(const TestListing *listing, const CommandRun *run, const TestResult *result) {
    if (run->subset)
        return map_get(&listing->titles, result->title);
    array_each (test, &listing->tests)
        if (test->first.kind != RESULT_SKIP && str_equal(test->first.name, result->name) &&
            verdict_find(test, run) == result)
            return true;
    return false;
}

// The first failure that no listed test stands for, or NULL.
static const TestResult *unlisted_failure(const TestListing *listing, const CommandRun *run) {
    array_each (result, &run->results.tests)
        if (result->kind == RESULT_FAIL && !is_listed(listing, run, result))
            return result;
    return NULL;
}

// An error has no result once it is fixed, and a title may hold a value that changes. The tests
// that are left must then be as many, and all be well.
static bool may_be_absent(const TestListing *listing, const ListedTest *test,
                          const CommandRun *run) {
    size_t count = 0;
    array_each (result, &run->results.tests)
        count += !result->is_error && result->kind != RESULT_SKIP;
    if (count == 0 || run->results.defect.size || unlisted_failure(listing, run))
        return false;
    if (run->subset)
        return (test->first.is_error || test->first.is_cut) && outcome_succeeded(&run->outcome);
    return count >= listing->test_count && (!test->first.is_error || run->outcome.code == 0 ||
                                            !str_is(test->first.name, listing->command->name));
}

// A file whose assertions lie in no subtest is one test to its harness, and many when it runs
// alone.
static bool is_whole_file(const ListedTest *test, const CommandRun *run) {
    return run->subset && str_equal(run->subset->file, test->first.name);
}

static Outcome with_verdict(const CommandRun *run, Str why_it_failed) {
    Outcome outcome = run->outcome;
    outcome.ending = ENDING_EXIT;
    outcome.code = why_it_failed.data != NULL;
    outcome.output = why_it_failed.data ? why_it_failed : STR("");
    return outcome;
}

static Outcome failure_of(const TestListing *listing, const ListedTest *test, const CommandRun *run,
                          const TestResult *own) {
    Outcome outcome = with_verdict(run, own->message.size ? own->message : STR("failed"));
    if (verdict_is_timeout(listing, run, own) ||
        (run->outcome.ending == ENDING_TIMEOUT && test->has_timed_out)) {
        outcome.ending = ENDING_TIMEOUT;
        outcome.is_past_own_limit = run->outcome.ending != ENDING_TIMEOUT;
    } else if (!own->is_cut && !test->first.is_cut && own->failures < test->first.failures) {
        outcome.distance = (float)own->failures / (float)test->first.failures;
    }
    return outcome;
}

// Some test must fail when the command does. A failure that was not listed is given to the tests
// that a patch is to fix, or else to the last test.
static bool takes_unlisted_failures(const TestListing *listing, const ListedTest *test,
                                    bool is_final) {
    if (!is_final)
        return test->first.is_cut;
    const ListedTest *last = &array_last(&listing->tests);
    while (last->first.kind == RESULT_SKIP && last > listing->tests.items)
        last--;
    return listing->has_failure ? test->first.kind == RESULT_FAIL : test == last;
}

Outcome verdict_on(Arena *arena, const TestListing *listing, const ListedTest *test,
                   const CommandRun *run, bool is_final) {
    Outcome outcome = run->outcome;
    if (listing->format == REPORT_NONE)
        invocation_judge(listing->whole, arena, STR(""), &outcome);
    if (listing->format == REPORT_NONE || outcome.is_broken)
        return outcome;
    const TestResult *own = verdict_find(test, run);
    if (own && own->kind == RESULT_FAIL)
        return failure_of(listing, test, run, own);
    if (own && own->kind == RESULT_SKIP)
        return with_verdict(run, STR("was skipped"));
    bool takes_rest = !own || takes_unlisted_failures(listing, test, is_final);
    const TestResult *other = takes_rest ? unlisted_failure(listing, run) : NULL;
    if (own && !other)
        return with_verdict(run, (Str){0});
    if (!own && outcome.ending != ENDING_EXIT)
        return outcome;
    if (!own && is_whole_file(test, run))
        return with_verdict(run, outcome_succeeded(&outcome) ? (Str){0} : why_it_ended(arena, run));
    if (!own && may_be_absent(listing, test, run))
        return with_verdict(run, (Str){0});
    return with_verdict(run, other ? str_of(format(arena, "%.*s fails: %.*s", STR_ARG(other->name),
                                                   STR_ARG(other->message)))
                                   : STR("did not run"));
}
