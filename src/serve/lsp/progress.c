// Work-done progress: a token for each task, which may be used once the client has agreed to it.
#include "report/printable.h"
#include "serve/lsp/server.h"

#include <inttypes.h>

static const char *token_of(const LspServer *server, uint64_t number) {
    return format(server->turn, "darn/%" PRIu64, number);
}

static void send(LspServer *server, uint64_t number, const char *kind, const char *message) {
    Json *value = json_with("kind", json_text(kind));
    if (str_is(str_of(kind), "begin")) {
        json_put(value, "title", json_text("darn"));
        json_put(value, "cancellable", json_flag(true));
    }
    if (message)
        json_put(value, "message", json_text(printable(server->turn, str_of(message))));
    Json *params = JSON_MAP({"token", json_text(token_of(server, number))}, {"value", value});
    rpc_notify(&server->peer, "$/progress", params);
}

void progress_begin(LspServer *server, LspProject *project) {
    if (server->client.has_progress)
        project->task.progress =
            rpc_ask(&server->peer, "progress", "window/workDoneProgress/create",
                    json_with("token", json_text(token_of(server, server->peer.serial + 1))));
}

// A client holds a token until its end, so one whose task is over by now still gets that.
void progress_created(LspServer *server, uint64_t number) {
    if (number == 0 || number > server->peer.serial)
        return;
    array_each (project, &server->projects) {
        LspTask *task = &(*project)->task;
        if (task->progress != number)
            continue;
        if (!task->shows_progress)
            send(server, number, "begin", task->kind == TASK_EXPLAIN ? "explaining" : "testing");
        task->shows_progress = true;
        return;
    }
    send(server, number, "begin", NULL);
    send(server, number, "end", NULL);
}

void progress_report(LspServer *server, const LspProject *project, const char *activity) {
    if (project->task.shows_progress)
        send(server, project->task.progress, "report", activity);
}

void progress_end(LspServer *server, LspProject *project) {
    if (project->task.shows_progress)
        send(server, project->task.progress, "end",
             project->task.is_stale ? NULL : status_line(server, project));
}

const char *handle_progress_cancel(LspServer *server, Json *params) {
    array_each (project, &server->projects)
        if ((*project)->task.progress &&
            json_is(params, "token", token_of(server, (*project)->task.progress)))
            task_stop(server, *project);
    return NULL;
}
