// Writes the event log: one JSON object a line, each with "schema", "event", "session" and "time".
// docs/editors.md lists the events, and replay.c reads them.
#include "os/file.h"
#include "os/line_file.h"
#include "project/variables.h"
#include "serve/lsp/replay.h"
#include "serve/lsp/server.h"
#include "text/secret.h"

#include <time.h>

enum { TIME_DECIMALS = 3 };

static const char *const cause_names[] = {[CAUSE_OPEN] = "open",
                                          [CAUSE_TIMER] = "timer",
                                          [CAUSE_IDLE] = "idle",
                                          [CAUSE_SAVE] = "save",
                                          [CAUSE_COMMAND] = "command"};

// `darn lsp --log stats.py` must not add to a source file.
static Error *check_file(Arena *arena, const char *path) {
    LineFile file = {0};
    Str first = {0};
    const char *resolved;
    if (path_resolve(arena, path, &resolved) || !file_facts(resolved).is_regular)
        return NULL;
    TRY(line_file_open(arena, path, false, &file));
    Error *error = line_file_read(arena, &file, 0, &first);
    line_file_close(&file);
    if (error || first.size == 0 || str_starts_with(first, STR("{\"schema\":")))
        return error;
    return error_new(arena, ERROR_INPUT, "name another file, or remove this one",
                     "--log would add to %s, which is no event log", path);
}

// Several servers may append to one file, and the session tells their events apart.
Error *log_open(LspServer *server) {
    if (!server->options->log)
        return NULL;
    TRY(check_file(server->arena, server->options->log));
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    char date[32];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime(&now.tv_sec));
    server->log_session = format(server->arena, "%s.%09ldZ", date, now.tv_nsec);
    return line_file_open_log(server->arena, server->options->log, &server->log);
}

static Json *event_new(const LspServer *server, const char *name) {
    return JSON_MAP({"schema", json_count(EVENT_LOG_SCHEMA)}, {"event", json_text(name)},
                    {"session", json_text(server->log_session)},
                    {"time", json_decimal(clock_now() - server->started, TIME_DECIMALS)});
}

// A log with a gap would replay wrongly, so the first failure ends it.
static void append(LspServer *server, Json *event) {
    const Error *error =
        line_file_append(server->turn, &server->log, json_finish(server->turn, event));
    if (!error)
        return;
    line_file_close(&server->log);
    window_show_message(server, MESSAGE_WARNING, "darn's event log ends here: %s; %s.",
                        error->message, error->hint);
}

void log_connected(LspServer *server, Json *client) {
    if (!server->log.path)
        return;
    Json *event = event_new(server, "connected");
    json_put(event, "darn", json_text(DARN_VERSION));
    json_put(event, "editor", json_text(json_get_text(client, "name")));
    json_put(event, "columns", json_text(columns_names[server->client.columns]));
    append(server, event);
}

void log_text(LspServer *server, const char *event, const char *path, Str text) {
    if (!server->log.path)
        return;
    // The project's settings are loaded only by its loop process.
    const char *root = project_root_of(server, path);
    if (root)
        secret_learn(variables_of_project(server->turn, &(Config){root}));
    Json *json = event_new(server, event);
    json_put(json, "file", json_text(path));
    json_put(json, "text", text.data ? json_verbatim(secret_blank(server->turn, text)) : NULL);
    append(server, json);
}

void log_change(LspServer *server, const char *path, Splice splice) {
    if (!server->log.path)
        return;
    Json *event = event_new(server, "change");
    json_put(event, "file", json_text(path));
    json_put(event, "start", json_count(splice.span.start));
    json_put(event, "end", json_count(splice.span.end));
    json_put(event, "text", json_verbatim(secret_blank(server->turn, splice.text)));
    append(server, event);
}

void log_task(LspServer *server, const LspProject *project, Json *run) {
    LspTaskKind kind = project->task.kind;
    if (!server->log.path || kind == TASK_EXPLAIN)
        return;
    Json *event =
        event_new(server, kind == TASK_REFRESH || kind == TASK_REFRESH_ALL ? "map_update" : "run");
    json_put(event, "project", json_text(project->root));
    json_put(event, "goal", json_text(task_goal_name(kind)));
    json_put(event, "trigger", json_text(cause_names[project->task.cause]));
    json_put(event, "result", run ? json_share(run) : json_with("status", json_text("cancelled")));
    append(server, event);
}

void log_accepted(LspServer *server, const LspProject *project, const LspSuggestion *suggestion) {
    if (!server->log.path)
        return;
    Json *event = event_new(server, "fix_accepted");
    json_put(event, "file",
             json_text(path_join(server->turn, project->root, suggestion->files.items[0].path)));
    json_put(event, "summary", json_text(suggestion->summary));
    json_put(event, "rank", json_count((size_t)(suggestion - project->withdrawn.items) + 1));
    append(server, event);
}
