// Messages for the user, in the editor's window or in its log.
#include "report/printable.h"
#include "serve/lsp/server.h"

static void say(Server *server, const char *method, MessageType type, const char *text) {
    Json *params = JSON_MAP({"type", json_count(type)},
                            {"message", json_text(printable_lines(server->turn, str_of(text)))});
    rpc_notify(&server->peer, method, params);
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
