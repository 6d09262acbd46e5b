#include "serve/lsp/aside.h"

#include "os/file.h"
#include "report/explanation.h"
#include "report/json.h"
#include "serve/lsp/offer.h"

static const double EXPLAIN_SECONDS = 10, POLL_SECONDS = 0.1, GRACE_SECONDS = 0.25;

typedef struct {
    const LoopProcessOptions *options;
    Sources unsaved;    // with paths relative to the root for a patch, and else absolute
    const Patch *patch; // NULL for the uncommitted change
} Aside;

static Json *describe(Arena *arena, const Request *request, const Aside *aside) {
    ChangesWhen when = {0};
    if (engine_changes_when(arena, request, aside->unsaved, aside->patch, &when))
        when = (ChangesWhen){0};
    Json *json = json_with("changes_when", json_text(when.english));
    json_put(json, "example", json_text(when.example));
    return json;
}

static Json *explain_change(Arena *arena, const Request *request, const Aside *aside) {
    ExplainOptions options = {QUESTION_DEFAULTS, .seconds = EXPLAIN_SECONDS};
    array_each (file, &aside->unsaved)
        array_push(arena, &options.change.unsaved,
                   (Source){path_beneath(request->config->root, file->path), file->bytes});
    ExplainResult result;
    const Error *error = engine_explain(arena, request, &options, &result);
    if (error)
        return offer_write_run(NULL, error, COLUMNS_UTF16);
    Page page = {{.arena = arena}};
    render_explain(&page, &result);
    return json_with("explanation", json_bytes(str_trim(buffer_str(&page.text))));
}

static int work(Arena *arena, void *context, Str *output) {
    const Aside *aside = context;
    size_t jobs = live_jobs(aside->options->jobs);
    Config config;
    Request request = {&config, aside->options->seed, jobs, clock_now()};
    child_lower_priority();
    Error *error = stop_open(arena, &request.stop);
    if (!error) {
        stop_on_signals(request.stop);
        error = config_load(arena, &aside->options->flags, &config);
    }
    *output = json_finish(arena, error          ? offer_write_run(NULL, error, COLUMNS_UTF16)
                                 : aside->patch ? describe(arena, &request, aside)
                                                : explain_change(arena, &request, aside));
    return EXIT_SUCCESS;
}

// NULL when it was stopped. The next run waits for this, so the process gets little time to end.
static Json *perform(Aside aside, const Stop *stop) {
    Arena *arena = arena_new();
    Child *child = NULL;
    Json *answer = NULL;
    const Error *error = child_open(arena, work, &aside, &child);
    while (!error && !child_state(child).ended && !stop_is_due(stop))
        child_wait_any(&child, 1, POLL_SECONDS);
    if (!error && stop_is_due(stop)) {
        child_ask_to_end(child);
        child_wait_any(&child, 1, GRACE_SECONDS);
    } else if (!error && json_parse(child_state(child).output, &answer)) {
        error = error_new(arena, ERROR_PROJECT,
                          "if `darn explain` crashes too, report it as a bug in darn",
                          "darn crashed while it explained the change");
    }
    if (error)
        answer = offer_write_run(NULL, error, COLUMNS_UTF16);
    child_close(child);
    arena_free(arena);
    return answer;
}

Json *aside_describe(const LoopProcessOptions *options, const Stop *stop, const Live *live,
                     const Patch *fix) {
    return perform((Aside){options, live_unsaved(live), fix}, stop);
}

Json *aside_explain(const LoopProcessOptions *options, const Stop *stop, Json *unsaved) {
    Arena *arena = arena_new();
    Aside aside = {options};
    Jsons files = json_get_items(unsaved, "");
    array_each (file, &files)
        array_push(arena, &aside.unsaved,
                   (Source){json_get_text(*file, "path"), json_get_bytes(*file, "text")});
    Json *run = perform(aside, stop);
    arena_free(arena);
    return run ? run : json_with("status", json_text("cancelled"));
}
