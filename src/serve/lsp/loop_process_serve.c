// The side of a session that runs in its own process.
#include "os/file.h"
#include "report/json.h"
#include "report/render.h"
#include "serve/lsp/loop_process.h"
#include "serve/lsp/offer.h"

#include <math.h>

static const double EXPLAIN_SECONDS = 10, POLL_SECONDS = 0.1, GRACE_SECONDS = 0.25;

typedef struct {
    const LoopProcessOptions *options;
    Sources unsaved;    // with paths relative to the root for a patch, and else absolute
    const Patch *patch; // NULL for the uncommitted change
} ExplainTask;

static Json *describe(Arena *arena, const Request *request, const ExplainTask *task) {
    ChangesWhen when = {0};
    if (engine_changes_when(arena, request, task->unsaved, task->patch, &when))
        when = (ChangesWhen){0};
    return JSON_MAP({"changes_when", json_text(when.english)},
                    {"example", json_text(when.example)});
}

static Json *explain_change(Arena *arena, const Request *request, const ExplainTask *task) {
    ExplainOptions options = {QUESTION_DEFAULTS, .seconds = EXPLAIN_SECONDS};
    array_each (file, &task->unsaved)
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

static int run_explanation(Arena *arena, void *context, Str *output) {
    const ExplainTask *task = context;
    size_t jobs = live_jobs(task->options->jobs);
    Config config;
    Request request = {&config, task->options->seed, jobs, clock_now()};
    child_lower_priority();
    Error *error = stop_open(arena, &request.stop);
    if (!error) {
        stop_on_signals(request.stop);
        error = config_load(arena, &task->options->flags, &config);
    }
    *output = json_finish(arena, error         ? offer_write_run(NULL, error, COLUMNS_UTF16)
                                 : task->patch ? describe(arena, &request, task)
                                               : explain_change(arena, &request, task));
    return EXIT_SUCCESS;
}

// An explanation takes seconds, and the warm workers must outlast whatever becomes of it, so it
// gets a process of its own, at low priority. The next run waits for that, so it has little time to
// end. NULL when it was stopped.
static Json *explain_in_child(ExplainTask task, const Stop *stop) {
    Arena *arena = arena_new();
    Child *child = NULL;
    Json *answer = NULL;
    const Error *error = child_open(arena, run_explanation, &task, &child);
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

// The "run" of a task that explains the uncommitted change. `unsaved` lists {"path", "text"}.
static Json *explain_uncommitted(const LoopProcessOptions *options, const Stop *stop,
                                 Json *unsaved) {
    Arena *arena = arena_new();
    ExplainTask task = {options};
    Jsons files = json_get_items(unsaved, "");
    array_each (file, &files)
        array_push(arena, &task.unsaved,
                   (Source){json_get_text(*file, "path"), json_get_bytes(*file, "text")});
    Json *run = explain_in_child(task, stop);
    arena_free(arena);
    return run ? run : json_with("status", json_text("cancelled"));
}

typedef struct {
    Channel *channel;
    LoopProcessOptions options;
    Live *live;
    bool has_told_run;  // in this task
    Json *descriptions; // of the fixes on offer, in their order, as far as they are known
} Host;

static void tell(const Host *host, const char *key, Json *value) {
    frame_send(host->channel, json_with(key, value));
    channel_flush(host->channel, INFINITY);
}

static void on_progress(void *host, const char *activity, const Stats *stats) {
    (void)stats;
    tell(host, "activity", json_text(activity));
}

static void on_failures(void *context, const Failures *failures) {
    const Host *host = context;
    tell(host, "failures", offer_write_failures(failures, host->options.columns));
}

static void on_patches(void *context, const Patches *fixes, const Stats *stats) {
    (void)stats;
    const Host *host = context;
    tell(host, "suggestions", offer_write_fixes(fixes, host->options.columns));
}

static Json *with_descriptions(const Host *host, Json *suggestions) {
    Jsons fixes = json_get_items(suggestions, "");
    Jsons known = json_get_items(host->descriptions, "");
    for (size_t i = 0; i < MIN(fixes.count, known.count); i++) {
        json_put(fixes.items[i], "changes_when",
                 json_share(json_get(known.items[i], "changes_when")));
        json_put(fixes.items[i], "example", json_share(json_get(known.items[i], "example")));
    }
    return suggestions;
}

// Fixes that were only moved keep their descriptions.
static void tell_run(Host *host, const FixResult *result, const Error *error) {
    if (error || (result->status != FIX_UNCHANGED && result->status != FIX_REFRESHED)) {
        json_release(host->descriptions);
        host->descriptions = json_list();
    }
    Json *run = offer_write_run(result, error, host->options.columns);
    with_descriptions(host, json_get(run, "suggestions"));
    tell(host, "run", run);
    host->has_told_run = true;
}

static void on_result(void *host, const FixResult *result) {
    tell_run(host, result, NULL);
}

// Where no inputs can be made for one fix, there are none for its alternatives either.
static void describe_fixes(const Host *host, const Stop *stop, const Patches *fixes) {
    for (Jsons known; (known = json_get_items(host->descriptions, "")).count < fixes->count;) {
        if (stop_is_due(stop) || (known.count && !json_get(array_last(&known), "example")))
            return;
        Json *description = explain_in_child(
            (ExplainTask){&host->options, live_unsaved(host->live), &fixes->items[known.count]},
            stop);
        if (!description)
            return;
        json_append(host->descriptions, description);
        tell(host, "suggestions",
             with_descriptions(host, offer_write_fixes(fixes, host->options.columns)));
    }
}

static void take_files(Live *live, Json *task) {
    Jsons files = json_get_items(task, "files");
    array_each (file, &files) {
        const char *path = json_get_text(*file, "path");
        Str text = json_get_bytes(*file, "text");
        if (text.data) {
            live_set_buffer(live, path, text);
        } else {
            live_drop_buffer(live, path);
            live_note_file(live, path);
        }
    }
}

// A search has its result before the map is updated, while for a refresh that is the work itself.
static void run_loop(Host *host, Arena *arena, LiveGoal goal, Stop *stop) {
    bool searches = goal == LIVE_FIX_CHANGED || goal == LIVE_FIX_ALL;
    Listener listener = {.context = host,
                         .on_progress = on_progress,
                         .on_failures = on_failures,
                         .on_patches = on_patches,
                         .on_result = searches ? on_result : NULL};
    FixResult result = {0};
    host->has_told_run = false;
    const Error *error = live_run(host->live, arena, &(LiveRequest){goal, stop, listener}, &result);
    if (!host->has_told_run)
        tell_run(host, &result, error);
    live_prepare(host->live);
    if (searches && !error)
        describe_fixes(host, stop, &result.patches);
}

static void perform(Host *host, Json *task) {
    Arena *arena = arena_new();
    Stop *stop = NULL;
    LiveGoal goal;
    take_files(host->live, task);
    const Error *error = stop_open(arena, &stop);
    if (error) {
        tell_run(host, NULL, error);
    } else {
        stop_on_signals(stop);
        tell(host, "started", json_flag(true));
        if (offer_goal_of(json_get_text(task, "goal"), &goal))
            run_loop(host, arena, goal, stop);
        else
            tell(host, "run", explain_uncommitted(&host->options, stop, json_get(task, "unsaved")));
    }
    stop_close(stop);
    arena_free(arena);
    tell(host, "done", json_flag(true));
}

int loop_process_serve(Channel *channel, LoopProcessOptions options) {
    Live *live = live_open(&(LiveOptions){&options.flags, options.seed, options.jobs});
    Host host = {channel, options, live, .descriptions = json_list()};
    FrameReader reader = {.limit = INT32_MAX};
    while (!channel_has_ended(channel)) {
        channel_wait(&channel, 1, NULL, INFINITY);
        for (Frame frame; frame_receive(&reader, channel, &frame);) {
            Json *task = NULL;
            if (frame.is_whole && !json_parse(frame.content, &task))
                perform(&host, task);
            json_release(task);
        }
    }
    json_release(host.descriptions);
    live_close(live);
    return EXIT_SUCCESS;
}
