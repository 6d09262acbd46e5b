// The commands of workspace/executeCommand. Each is answered at once, and says in a message how its
// work has ended.
#include "os/file.h"
#include "report/page.h"
#include "serve/lsp/server.h"
#include "serve/lsp/uri.h"

#include <string.h>

typedef struct {
    const char *name;
    LspTaskKind kind; // TASK_KIND_COUNT to stop
    bool is_for_all;
} EditorCommand;

static const EditorCommand commands[] = {
    {"darn.fix", TASK_FIX, false},
    {"darn.fixAll", TASK_FIX_ALL, true},
    {"darn.refreshMap", TASK_REFRESH, false},
    {"darn.refreshMapAll", TASK_REFRESH_ALL, true},
    {"darn.explain", TASK_EXPLAIN, false},
    {"darn.stop", TASK_KIND_COUNT, true},
};

Json *commands_names(const LspClient *client) {
    Json *names = json_list();
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        json_append(names, json_text(commands[i].name));
    if (!client->has_action_literals && client->applies_edits)
        json_append(names, json_text(APPLY_FIX_COMMAND));
    return names;
}

// The first argument may name a file: as a URI, or as an object that holds one.
static const char *uri_argument(Json *params) {
    Json *first = json_get_first(params, "arguments");
    static const char *const places[] = {"", "uri", "textDocument.uri"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (json_get_text(first, places[i]))
            return json_get_text(first, places[i]);
    return NULL;
}

static LspProject *project_of(LspServer *server, const char *uri) {
    const LspDocument *document = documents_named(server, uri);
    const char *path = document ? document->path : uri_resolve(server->turn, uri);
    const char *root = document ? document->root : path ? project_root_of(server, path) : NULL;
    return root ? project_at(server, root, uri, path) : NULL;
}

static void request_for_all(LspServer *server, LspTaskKind kind) {
    if (server->projects.count == 0)
        array_each (folder, &server->folders)
            project_at(server, *folder, uri_from_path(server->turn, *folder), *folder);
    array_each (project, &server->projects)
        task_request(server, *project, kind, CAUSE_COMMAND);
    if (server->projects.count == 0)
        window_show_message(server, MESSAGE_WARNING,
                            "darn has no project here: open a file of one first.");
}

const char *handle_command(LspServer *server, Json *params, Json **result) {
    if (json_is(params, "command", APPLY_FIX_COMMAND))
        return handle_apply_fix(server, params, result);
    const EditorCommand *command = commands;
    while (command < commands + COUNT_OF(commands) && !json_is(params, "command", command->name))
        command++;
    if (command == commands + COUNT_OF(commands))
        return "`command` must be one of those that the server listed at its start";
    LspProject *project = command->is_for_all ? NULL : project_of(server, uri_argument(params));
    if (project) {
        task_request(server, project, command->kind, CAUSE_COMMAND);
    } else if (command->kind != TASK_KIND_COUNT) {
        request_for_all(server, command->kind);
    } else {
        array_each (each, &server->projects)
            task_stop(server, *each);
    }
    return NULL;
}

void commands_report(LspServer *server, const LspProject *project, LspTaskKind kind, Json *run) {
    Page page = {{.arena = server->turn}};
    const char *name = path_name(project->root);
    uint64_t tests = (uint64_t)json_get_integer(run, "stats.tests_run", 0);
    if (json_get(run, "error"))
        window_show_message(server, MESSAGE_WARNING, "%s: %s", name,
                            status_error(server, json_get(run, "error")));
    else if (kind == TASK_EXPLAIN)
        window_show_message(server, MESSAGE_INFO, "%s: %s", name,
                            json_get_text(run, "explanation"));
    else if (json_is(run, "status", "refreshed"))
        window_show_message(server, MESSAGE_INFO, "%s: the map is up to date; %s ran", name,
                            page_count(&page, tests, status_noun(project)));
    else if (json_is(run, "status", "incomplete"))
        window_show_message(server, MESSAGE_WARNING, "%s: %s", name, json_get_text(run, "why"));
    else
        window_show_message(server, MESSAGE_INFO, "%s: %s", name, status_line(server, project));
}
