// The loop: wait, take each message that has arrived, then start what is due and publish what is
// new.
#include "serve/lsp/server.h"

#include <string.h>

static const double CLIENT_CHECK_SECONDS = 1;
static const double FLUSH_SECONDS = 1;

typedef struct {
    const char *name;
    LspRequestHandler *request; // exactly one of the two is set
    LspNotificationHandler *notification;
} Method;

static const Method methods[] = {
    {"initialize", .request = handle_initialize},
    {"initialized", .notification = handle_initialized},
    {"shutdown", .request = handle_shutdown},
    {"textDocument/didOpen", .notification = handle_open},
    {"textDocument/didChange", .notification = handle_change},
    {"textDocument/didSave", .notification = handle_save},
    {"textDocument/didClose", .notification = handle_close},
    {"textDocument/codeAction", .request = handle_code_action},
    {"textDocument/hover", .request = handle_hover},
    {"window/workDoneProgress/cancel", .notification = handle_progress_cancel},
    {"workspace/didChangeConfiguration", .notification = handle_configuration},
    {"workspace/didChangeWatchedFiles", .notification = handle_watched_files},
    {"workspace/didChangeWorkspaceFolders", .notification = handle_folders},
    {"workspace/executeCommand", .request = handle_command},
};

// It has no handler when the name is unknown.
static Method find_method(const char *name) {
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(methods[i].name, name) == 0)
            return methods[i];
    return (Method){0};
}

// Every request is answered at once, so $/cancelRequest always comes too late, and is not known.
static void take_request(void *context, const char *name, Json *id, Json *params) {
    LspServer *server = context;
    LspRequestHandler *handle = find_method(name).request;
    bool is_initialize = strcmp(name, "initialize") == 0;
    Json *result = NULL;
    const char *problem = NULL;
    if (server->phase == PHASE_NEW && !is_initialize)
        rpc_refuse(&server->peer, id, RPC_NOT_INITIALIZED, "`initialize` must come first");
    else if (server->phase == PHASE_SHUT_DOWN)
        rpc_refuse(&server->peer, id, RPC_INVALID_REQUEST, "only `exit` may follow `shutdown`");
    else if (server->phase != PHASE_NEW && is_initialize)
        rpc_refuse(&server->peer, id, RPC_INVALID_REQUEST, "`initialize` may be sent only once");
    else if (!handle)
        rpc_refuse(&server->peer, id, RPC_METHOD_NOT_FOUND,
                   format(server->turn, "darn does not answer `%s`", name));
    else if ((problem = handle(server, params, &result)))
        rpc_refuse(&server->peer, id, RPC_INVALID_PARAMS, problem);
    else
        rpc_answer(&server->peer, id, result);
}

static void take_notification(void *context, const char *name, Json *params) {
    LspServer *server = context;
    LspNotificationHandler *handle = find_method(name).notification;
    server->must_exit = strcmp(name, "exit") == 0;
    if (!handle || server->phase != PHASE_SERVING)
        return;
    const char *problem = handle(server, params);
    if (problem)
        window_log_message(server, MESSAGE_ERROR, "%s was ignored: %s", name, problem);
}

static void take_response(void *context, Str topic, uint64_t number, Json *message) {
    LspServer *server = context;
    if (server->phase != PHASE_SERVING)
        return;
    if (str_is(topic, "settings"))
        lifecycle_take_settings(server, json_get(message, "result"));
    else if (str_is(topic, "progress") && !json_get(message, "error"))
        progress_created(server, number);
    else if (str_is(topic, "edit") && !json_get_flag(message, "result.applied"))
        window_show_message(server, MESSAGE_WARNING, "The editor did not apply darn's fix.");
}

// Once the client has left, its channel is always ready, and must not be watched.
static void wait_for_messages(LspServer *server, bool with_client, double deadline) {
    Array(Channel *) channels = {0};
    if (with_client)
        array_push(server->turn, &channels, server->peer.channel);
    array_each (project, &server->projects)
        if ((*project)->process)
            array_push(server->turn, &channels, (*project)->process->channel);
    array_each (process, &server->dismissed)
        array_push(server->turn, &channels, (*process)->channel);
    channel_wait(channels.items, channels.count, with_client ? server->options->stop : NULL,
                 deadline);
}

static bool is_over(const LspServer *server) {
    return server->must_exit || channel_has_ended(server->peer.channel) ||
           stop_is_due(server->options->stop) ||
           (server->client.process && !channel_peer_is_alive(server->client.process));
}

static void serve(LspServer *server) {
    const RpcHandlers handlers = {server, take_request, take_notification, take_response};
    RpcFrameReader reader = {0};
    while (!is_over(server)) {
        double due = tasks_advance(server);
        publish_changes(server);
        arena_reset(server->turn);
        if (server->client.process)
            due = MIN(due, clock_now() + CLIENT_CHECK_SECONDS);
        wait_for_messages(server, true, due);
        for (RpcFrame frame;
             !server->must_exit && frame_receive(&reader, server->peer.channel, &frame);) {
            rpc_receive(&server->peer, server->turn, &handlers, frame);
            arena_reset(server->turn);
        }
    }
}

static void close_server(LspServer *server) {
    projects_sweep(server, true);
    for (double due; due = tasks_advance(server), server->dismissed.count > 0;)
        wait_for_messages(server, false, due);
    if (server->peer.channel)
        channel_flush(server->peer.channel, clock_now() + FLUSH_SECONDS);
    channel_close(server->peer.channel);
    line_file_close(&server->log);
    array_each (document, &server->documents)
        arena_free(document->arena);
    json_release(server->published);
    json_release(server->client.initial_settings);
    json_release(server->client.current_settings);
    arena_free(server->turn);
}

Error *lsp_serve(Arena *arena, const LspOptions *options, bool *is_orderly) {
    LspServer server = {arena, arena_new(), options, .started = clock_now()};
    if (channel_peer_is_alive(options->client_process))
        server.client.process = options->client_process;
    Error *error = log_open(&server);
    if (!error)
        error = channel_open_standard(arena, &server.peer.channel);
    if (!error)
        serve(&server);
    *is_orderly = server.phase == PHASE_SHUT_DOWN;
    close_server(&server);
    return error;
}
