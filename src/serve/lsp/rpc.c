// The messages that the server sends.
#include "report/printable.h"
#include "serve/lsp/server.h"

#include <inttypes.h>

static Json *envelope(void) {
    return json_with("jsonrpc", json_text("2.0"));
}

void rpc_answer(Server *server, Json *id, Json *result) {
    Json *message = envelope();
    json_put(message, "id", field_share(id));
    json_put(message, "result", result);
    frame_send(server->channel, message);
}

void rpc_refuse(Server *server, Json *id, RpcCode code, const char *message) {
    Json *error = json_with("code", json_whole(code));
    json_put(error, "message", json_text(message));
    Json *answer = envelope();
    json_put(answer, "id", field_share(id));
    json_put(answer, "error", error);
    frame_send(server->channel, answer);
}

static Json *call(const char *method, Json *params) {
    Json *message = envelope();
    json_put(message, "method", json_text(method));
    json_put(message, "params", params);
    return message;
}

void rpc_notify(Server *server, const char *method, Json *params) {
    frame_send(server->channel, call(method, params));
}

uint64_t rpc_ask(Server *server, const char *topic, const char *method, Json *params) {
    Json *message = call(method, params);
    json_put(message, "id",
             json_text(format(server->turn, "%s/%" PRIu64, topic, ++server->serial)));
    frame_send(server->channel, message);
    return server->serial;
}

static void say(Server *server, const char *method, MessageType type, const char *text) {
    Json *params = json_with("type", json_count(type));
    json_put(params, "message", json_text(printable_lines(server->turn, str_of(text))));
    rpc_notify(server, method, params);
}

void rpc_show(Server *server, MessageType type, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    say(server, "window/showMessage", type, format_list(server->turn, pattern, arguments));
    va_end(arguments);
}

void rpc_log(Server *server, MessageType type, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    say(server, "window/logMessage", type, format_list(server->turn, pattern, arguments));
    va_end(arguments);
}
