// The state of the projects in a word and in a line, and the notification `darn/status`.
#include "os/file.h"
#include "report/page.h"
#include "serve/lsp/server.h"

// Of several projects, the last of these that applies stands for all.
typedef enum {
    STATE_IDLE,
    STATE_PASSING,
    STATE_WAITING,
    STATE_ERROR,
    STATE_FAILING,
    STATE_FIXES,
    STATE_RUNNING
} StatusState;

static const char *const state_names[] = {
    [STATE_IDLE] = "idle",      [STATE_PASSING] = "passing", [STATE_WAITING] = "waiting",
    [STATE_ERROR] = "error",    [STATE_FAILING] = "failing", [STATE_FIXES] = "fixes",
    [STATE_RUNNING] = "running"};

static Json *error_of(const LspProject *project) {
    return project->held_problem.json ? project->held_problem.json
                                      : json_get(project->held_run.json, "error");
}

// What is known of it, whether or not a task runs.
static StatusState state_of(const LspProject *project) {
    Json *run = project->held_run.json;
    if (project->suggestions.count)
        return STATE_FIXES;
    if (error_of(project))
        return STATE_ERROR;
    if (json_is(run, "status", "incomplete") && !project->is_outdated)
        return STATE_WAITING;
    if (project->failures.count)
        return STATE_FAILING;
    return run && !project->is_outdated ? STATE_PASSING : STATE_IDLE;
}

const char *status_error(const LspServer *server, Json *error) {
    const char *hint = json_get_text(error, "hint");
    return format(server->turn, "%s%s%s", json_get_text(error, "message"), hint ? "\nhint: " : "",
                  hint ? hint : "");
}

const char *status_noun(const LspProject *project) {
    const char *noun = json_get_text(project->held_run.json, "noun");
    return noun ? noun : "test";
}

const char *status_line(const LspServer *server, const LspProject *project) {
    Arena *arena = server->turn;
    Page page = {{.arena = arena}};
    Json *run = project->held_run.json;
    size_t fixes = project->suggestions.count;
    const char *failing = page_count(&page, project->failures.count, status_noun(project));
    switch (state_of(project)) {
    case STATE_FIXES:
        return format(arena, "%s failing, %zu %s", failing, fixes, fixes == 1 ? "fix" : "fixes");
    case STATE_FAILING:
        return format(arena, "%s failing%s", failing,
                      json_is(run, "status", "unfixed") && !project->is_outdated ? ", no fix found"
                                                                                 : "");
    case STATE_ERROR: return status_error(server, error_of(project));
    case STATE_WAITING: return "waiting for the code to parse and build";
    case STATE_PASSING:
        if (json_get_first(run, "set_aside"))
            return format(arena, "nothing fails, but %zu set aside: %s %s",
                          json_get_items(run, "set_aside").count,
                          json_get_text(json_get_first(run, "set_aside"), "name"),
                          json_get_text(json_get_first(run, "set_aside"), "reason"));
        return format(arena, "%s passing",
                      page_count(&page, (uint64_t)json_get_integer(run, "total_tests", 0),
                                 status_noun(project)));
    default: return run ? "changed since the last run" : "not run yet";
    }
}

void status_publish(LspServer *server) {
    StatusState state = STATE_IDLE;
    size_t failing = 0;
    size_t fixes = 0;
    size_t confirmed = 0;
    Buffer message = {.arena = server->turn};
    array_each (entry, &server->projects) {
        const LspProject *project = *entry;
        state = MAX(state, project->task.cause ? STATE_RUNNING : state_of(project));
        failing += project->failures.count;
        fixes += project->suggestions.count;
        array_each (suggestion, &project->suggestions)
            confirmed += suggestion->is_confirmed;
        buffer_format(&message, "%s%s: %s", message.size ? "\n" : "", path_name(project->root),
                      status_line(server, project));
    }
    size_t numbers[] = {state, failing, fixes, confirmed};
    uint64_t hash = str_hash(buffer_str(&message), str_hash(KEY_OF(numbers), 0));
    if (hash == server->status_hash)
        return;
    server->status_hash = hash;
    Json *params = json_with("state", json_text(state_names[state]));
    json_put(params, "failing", json_count(failing));
    json_put(params, "fixes", json_count(fixes));
    json_put(params, "confirmed", json_count(confirmed));
    json_put(params, "message", json_bytes(buffer_str(&message)));
    rpc_notify(&server->peer, "darn/status", params);
}
