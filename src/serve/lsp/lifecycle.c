// The start and the end of a connection, and the workspace's settings and folders.
#include "os/file.h"
#include "serve/lsp/root.h"
#include "serve/lsp/server.h"
#include "serve/lsp/uri.h"

#include <math.h>
#include <string.h>

enum { SYNC_INCREMENTAL = 2 };
// How long the first run waits for a client that was asked for its settings.
static const double SETTINGS_SECONDS = 2;

static LspColumns choose_columns(Json *capabilities) {
    Jsons offered = json_get_items(capabilities, "general.positionEncodings");
    array_each (name, &offered)
        for (LspColumns columns = 0; columns < COLUMNS_COUNT; columns++)
            if (json_is(*name, "", columns_names[columns]))
                return columns;
    return COLUMNS_UTF16;
}

// A client in another container names a process that cannot be seen from here.
static LspClient read_client(Json *params, int64_t known_process) {
    Json *can = json_get(params, "capabilities");
    int64_t process = json_get_integer(params, "processId", 0);
    return (LspClient){
        .columns = choose_columns(can),
        .process = channel_peer_is_alive(process) ? process : known_process,
        .has_configuration = json_get_flag(can, "workspace.configuration"),
        .has_progress = json_get_flag(can, "window.workDoneProgress"),
        .has_status = json_get_flag(can, "experimental.darnStatus"),
        .has_markdown =
            json_is(json_get_first(can, "textDocument.hover.contentFormat"), "", "markdown"),
        .has_versioned_edits = json_get_flag(can, "workspace.workspaceEdit.documentChanges"),
        .has_action_literals = json_is_map(can, "textDocument.codeAction.codeActionLiteralSupport"),
        .applies_edits = json_get_flag(can, "workspace.applyEdit"),
        .has_related_information =
            json_get_flag(can, "textDocument.publishDiagnostics.relatedInformation"),
        .registers_watchers =
            json_get_flag(can, "workspace.didChangeWatchedFiles.dynamicRegistration"),
        .registers_configuration =
            json_get_flag(can, "workspace.didChangeConfiguration.dynamicRegistration"),
        .initial_settings =
            json_share(preferences_section(json_get(params, "initializationOptions"))),
    };
}

static void add_folder(LspServer *server, const char *uri) {
    const char *path = uri_resolve(server->arena, uri);
    if (!path || !file_is_folder(path))
        return;
    array_push(server->arena, &server->folders, path);
    if (root_config(server->turn, path))
        project_at(server, path, uri, path);
}

static void read_folders(LspServer *server, Json *params) {
    if (server->options->root) {
        add_folder(server, uri_from_path(server->turn, server->options->root));
        return;
    }
    Jsons folders = json_get_items(params, "workspaceFolders");
    array_each (folder, &folders)
        add_folder(server, json_get_text(*folder, "uri"));
    const char *old_root = json_get_text(params, "rootPath");
    if (server->folders.count == 0)
        add_folder(server, json_get_text(params, "rootUri"));
    if (server->folders.count == 0 && old_root)
        add_folder(server, uri_from_path(server->turn, old_root));
    if (server->folders.count == 0 && server->options->folder)
        add_folder(server, uri_from_path(server->turn, server->options->folder));
}

static Json *capabilities(const LspServer *server) {
    Json *sync = JSON_MAP({"openClose", json_flag(true)}, {"change", json_count(SYNC_INCREMENTAL)},
                          {"save", json_with("includeText", json_flag(true))});
    Json *folders =
        JSON_MAP({"supported", json_flag(true)}, {"changeNotifications", json_flag(true)});
    Json *json = json_with("positionEncoding", json_text(columns_names[server->client.columns]));
    json_put(json, "textDocumentSync", sync);
    json_put(json, "codeActionProvider",
             server->client.has_action_literals
                 ? json_with("codeActionKinds", json_list_of(json_text("quickfix")))
                 : json_flag(true));
    json_put(json, "hoverProvider", json_flag(true));
    json_put(json, "executeCommandProvider",
             json_with("commands", commands_names(&server->client)));
    json_put(json, "workspace", json_with("workspaceFolders", folders));
    return json;
}

static void apply_settings(LspServer *server) {
    Buffer complaints = {.arena = server->turn};
    LspPreferences before = server->preferences;
    server->preferences = preferences_read(server->client.initial_settings,
                                           server->client.current_settings, &complaints);
    if (complaints.size)
        window_show_message(server, MESSAGE_WARNING, "%s", buffer_str(&complaints).data);
    array_each (project, &server->projects) {
        if (server->preferences.trigger != before.trigger)
            (*project)->idle_at = INFINITY;
        if (server->preferences.refresh_seconds != before.refresh_seconds && (*project)->process)
            (*project)->refresh_at = clock_now() + server->preferences.refresh_seconds;
    }
}

const char *handle_initialize(LspServer *server, Json *params, Json **result) {
    if (!json_is_map(params, ""))
        return "`params` must be an object";
    server->phase = PHASE_SERVING;
    server->client = read_client(params, server->client.process);
    apply_settings(server);
    log_connected(server, json_get(params, "clientInfo"));
    read_folders(server, params);
    Json *about = JSON_MAP({"name", json_text("darn")}, {"version", json_text(DARN_VERSION)});
    *result = json_with("capabilities", capabilities(server));
    json_put(*result, "serverInfo", about);
    return NULL;
}

static void register_for(LspServer *server, const char *method, Json *options) {
    Json *registration = JSON_MAP({"id", json_text(method)}, {"method", json_text(method)},
                                  {"registerOptions", options});
    rpc_ask(&server->peer, "registration", "client/registerCapability",
            json_with("registrations", json_list_of(registration)));
}

static void ask_for_settings(LspServer *server) {
    if (!server->client.has_configuration)
        return;
    rpc_ask(&server->peer, "settings", "workspace/configuration",
            json_with("items", json_list_of(json_with("section", json_text("darn")))));
    server->settings_due = clock_now() + SETTINGS_SECONDS;
}

const char *handle_initialized(LspServer *server, Json *params) {
    (void)params;
    ask_for_settings(server);
    if (server->client.registers_configuration)
        register_for(server, "workspace/didChangeConfiguration",
                     json_with("section", json_text("darn")));
    if (server->client.registers_watchers) {
        Json *watcher = json_with("globPattern", json_text(root_watch_pattern(server->turn)));
        register_for(server, "workspace/didChangeWatchedFiles",
                     json_with("watchers", json_list_of(watcher)));
    }
    return NULL;
}

static void take_section(LspServer *server, Json *section) {
    json_release(server->client.current_settings);
    server->client.current_settings = json_share(section);
    apply_settings(server);
}

void lifecycle_take_settings(LspServer *server, Json *result) {
    server->settings_due = 0;
    if (json_is_map(json_get_first(result, ""), ""))
        take_section(server, json_get_first(result, ""));
}

const char *handle_configuration(LspServer *server, Json *params) {
    Json *section = preferences_section(json_get(params, "settings"));
    if (section)
        take_section(server, section);
    else
        ask_for_settings(server);
    return NULL;
}

static void remove_folder(LspServer *server, const char *uri) {
    const char *path = uri_resolve(server->turn, uri);
    if (!path)
        return;
    size_t kept = 0;
    array_each (folder, &server->folders)
        if (strcmp(*folder, path) != 0)
            server->folders.items[kept++] = *folder;
    server->folders.count = kept;
    server->has_had_folders = true;
}

const char *handle_folders(LspServer *server, Json *params) {
    if (server->options->root)
        return NULL;
    Jsons removed = json_get_items(params, "event.removed");
    array_each (folder, &removed)
        remove_folder(server, json_get_text(*folder, "uri"));
    Jsons added = json_get_items(params, "event.added");
    array_each (folder, &added)
        add_folder(server, json_get_text(*folder, "uri"));
    documents_reassign(server);
    array_each (project, &server->projects) {
        bool is_inside = false;
        array_each (folder, &server->folders)
            is_inside |= path_beneath(*folder, (*project)->root) != NULL;
        if (!is_inside && !project_has_documents(server, *project)) {
            held_replace(&(*project)->held_problem, NULL);
            project_deactivate(server, *project);
        }
    }
    return NULL;
}

const char *handle_shutdown(LspServer *server, Json *params, Json **result) {
    (void)params;
    (void)result;
    projects_sweep(server, true);
    server->phase = PHASE_SHUT_DOWN;
    return NULL;
}
