#include "serve/lsp/replay.h"
#include "cli/commands.h"
#include "os/file.h"
#include "report/printable.h"
#include "report/record.h"

enum { TIME_DECIMALS = 3 };

typedef struct {
    Job *job;
    Json *runs;
    size_t count, tests_run, suggestions, errors;
    double seconds;
    const Error *first_error;
} ReplayTotals;

static void add_outcome(Page *page, const FixResult *result, const Error *error, Json *record) {
    Arena *arena = page->text.arena;
    const char *status = json_get_text(record, "status");
    if (error) {
        page_add(page, INK_RED, "%s\n", printable(arena, str_of(error->message)));
        return;
    }
    if (result->failures.count && result->status != FIX_INCOMPLETE)
        page_add(page, INK_RED, "%zu failing\n", result->failures.count);
    else
        page_add(page, result->status == FIX_PASSING ? INK_GREEN : INK_FAINT, "%s\n", status);
    array_each (fix, &result->patches)
        page_add(page, INK_PLAIN, "%33s%zu. %s  %s:%u\n", "",
                 (size_t)(fix - result->patches.items) + 1, page_name(page, fix->summary),
                 page_name(page, fix->path), fix->line);
}

static void print_run(const ReplayTotals *totals, size_t line, const FixResult *result,
                      const Error *error, Json *record) {
    Page page = {{.arena = arena_new()}, totals->job->console->result_colour};
    if (totals->count == 1)
        page_add(&page, INK_BOLD, "%5s %15s %9s  %s\n", "line", "tests run", "time", "result");
    page_add(&page, INK_PLAIN, "%5zu %15s %7.3f s  ", line,
             format(page.text.arena, "%zu of %zu", result->stats.tests_run,
                    result->selection.total_tests),
             result->stats.seconds);
    add_outcome(&page, result, error, record);
    console_result(totals->job->console, buffer_str(&page.text));
    arena_free(page.text.arena);
}

static void on_run(void *context, size_t line, const FixResult *result, const Error *error,
                   Json *record) {
    ReplayTotals *totals = context;
    totals->count++;
    totals->tests_run += result->stats.tests_run;
    totals->suggestions += result->patches.count;
    totals->seconds += result->stats.seconds;
    totals->errors += error != NULL;
    if (!totals->first_error)
        totals->first_error = error_copy(totals->job->arena, error);
    json_put(record, "line", json_count(line));
    if (totals->runs) {
        json_append(totals->runs, record);
        return;
    }
    print_run(totals, line, result, error, record);
    json_release(record);
}

static void print_totals(const ReplayTotals *totals, bool cut_short) {
    Job *job = totals->job;
    if (totals->runs) {
        Json *record = record_with("selection", json_flag(!job->options->all_tests));
        json_put(record, "tests_run", json_count(totals->tests_run));
        json_put(record, "suggestions", json_count(totals->suggestions));
        json_put(record, "seconds", json_decimal(totals->seconds, TIME_DECIMALS));
        json_put(record, "cut_short", json_flag(cut_short));
        json_put(record, "runs", json_share(totals->runs));
        job_print_record(job, record, NULL);
        return;
    }
    Page *page = &job->page;
    page_line(page, INK_BOLD, cut_short ? "stopped" : "total", "%s, %s run, %s, %.1f s",
              page_count(page, totals->count, "run"), page_count(page, totals->tests_run, "test"),
              page_count(page, totals->suggestions, "suggestion"), totals->seconds);
}

// Runs may fail as they did in the editor, but when all do, the project is at fault.
static const Error *conclude(const ReplayTotals *totals, const Error *error) {
    if (!error && totals->count > 0 && totals->errors == totals->count)
        error = totals->first_error;
    if (error && error->kind != ERROR_STOPPED)
        return error;
    print_totals(totals, error != NULL);
    totals->job->status = error ? STATUS_NO : STATUS_YES;
    return NULL;
}

const Error *command_replay(Job *job) {
    const CliOptions *options = job->options;
    if (options->operands.count != 1)
        return error_new(job->arena, ERROR_INPUT, "record one with `darn lsp --log FILE`",
                         "`darn replay` takes one FILE, an event log");
    if (options->budget > 0)
        stop_set_deadline(job->stop, job->started + options->budget);
    ReplayTotals totals = {job, options->json ? json_list() : NULL};
    const char *folder = options->names_folder ? options->flags.folder : NULL;
    ReplayOptions replay = {
        .log = path_join(job->arena, folder ? folder : "", options->operands.items[0]),
        .folder = folder,
        .live = {.flags = &options->flags,
                 .seed = options->seed,
                 .jobs = options->jobs,
                 .top = options->top,
                 .runs_all_tests = options->all_tests},
        .stop = job->stop,
        .context = &totals,
        .on_run = on_run};
    const Error *error = conclude(&totals, replay_log(job->arena, &replay));
    json_release(totals.runs);
    return error;
}
