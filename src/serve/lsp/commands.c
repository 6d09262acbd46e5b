// The commands. Each is answered at once, and says in a message how its work has ended.
#include "os/file.h"
#include "report/page.h"
#include "serve/lsp/server.h"
#include "serve/lsp/uri.h"

#include <string.h>

typedef struct {
    const char *name;
    Wish wish; // WISH_COUNT to stop
    bool is_for_all;
} EditorCommand;

static const EditorCommand commands[] = {
    {"darn.fix", WISH_FIX, false},
    {"darn.fixAll", WISH_FIX_ALL, true},
    {"darn.refreshMap", WISH_REFRESH, false},
    {"darn.refreshMapAll", WISH_REFRESH_ALL, true},
    {"darn.explain", WISH_EXPLAIN, false},
    {"darn.stop", WISH_COUNT, true},
};

Json *commands_names(const Client *client) {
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

static Project *project_of(Server *server, const char *uri) {
    const Document *document = documents_named(server, uri);
    const char *path = document ? document->path : uri_resolve(server->turn, uri);
    const char *root = document ? document->root : path ? project_root_of(server, path) : NULL;
    return root ? project_at(server, root, uri, path) : NULL;
}

static void wish_for_all(Server *server, Wish wish) {
    if (server->projects.count == 0)
        array_each (folder, &server->folders)
            project_at(server, *folder, uri_from_path(server->turn, *folder), *folder);
    array_each (project, &server->projects)
        task_wish(server, *project, wish, CAUSE_COMMAND);
    if (server->projects.count == 0)
        rpc_show(server, MESSAGE_WARNING, "darn has no project here: open a file of one first.");
}

const char *handle_command(Server *server, Json *params, Json **result) {
    if (json_is(params, "command", APPLY_FIX_COMMAND))
        return handle_apply_fix(server, params, result);
    const EditorCommand *command = commands;
    while (command < commands + COUNT_OF(commands) && !json_is(params, "command", command->name))
        command++;
    if (command == commands + COUNT_OF(commands))
        return "`command` must be one of those that the server listed at its start";
    Project *project = command->is_for_all ? NULL : project_of(server, uri_argument(params));
    if (project) {
        task_wish(server, project, command->wish, CAUSE_COMMAND);
    } else if (command->wish != WISH_COUNT) {
        wish_for_all(server, command->wish);
    } else {
        array_each (each, &server->projects)
            task_stop(server, *each);
    }
    return NULL;
}

void commands_report(Server *server, const Project *project, Wish wish, Json *run) {
    Page page = {{.arena = server->turn}};
    const char *name = path_name(project->root);
    uint64_t tests = (uint64_t)json_get_integer(run, "stats.tests_run", 0);
    if (json_get(run, "error"))
        rpc_show(server, MESSAGE_WARNING, "%s: %s", name,
                 status_error(server, json_get(run, "error")));
    else if (wish == WISH_EXPLAIN)
        rpc_show(server, MESSAGE_INFO, "%s: %s", name, json_get_text(run, "explanation"));
    else if (json_is(run, "status", "refreshed"))
        rpc_show(server, MESSAGE_INFO, "%s: the map is up to date; %s ran", name,
                 page_count(&page, tests, status_noun(project)));
    else if (json_is(run, "status", "incomplete"))
        rpc_show(server, MESSAGE_WARNING, "%s: %s", name, json_get_text(run, "why"));
    else
        rpc_show(server, MESSAGE_INFO, "%s: %s", name, status_line(server, project));
}
