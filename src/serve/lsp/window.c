// Messages for the user, in the editor's window or in its log.
#include "report/printable.h"
#include "serve/lsp/server.h"

static void say(LspServer *server, const char *method, LspMessageType type, const char *text) {
    Json *params = JSON_MAP({"type", json_count(type)},
                            {"message", json_text(printable_lines(server->turn, str_of(text)))});
    rpc_notify(&server->peer, method, params);
}

void window_show_message(LspServer *server, LspMessageType type, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    say(server, "window/showMessage", type, format_list(server->turn, pattern, arguments));
    va_end(arguments);
}

void window_log_message(LspServer *server, LspMessageType type, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    say(server, "window/logMessage", type, format_list(server->turn, pattern, arguments));
    va_end(arguments);
}
