#include "serve/lsp/uri.h"

#include "os/file.h"
#include "text/quote.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

static const char *after(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

// A raw "#" or "?" is taken as part of the name: some editors do not escape them, and none sends a
// fragment or a query for a file.
const char *uri_to_path(Arena *arena, const char *uri) {
    const char *rest = uri ? after(uri, "file:") : NULL;
    if (rest && after(rest, "//"))
        rest = after(rest, "//localhost/") ? after(rest, "//localhost") : after(rest, "//");
    if (!rest || *rest != '/')
        return NULL;
    Buffer path = {.arena = arena};
    for (; *rest; rest++) {
        char byte = *rest;
        if (byte == '%' && isxdigit((unsigned char)rest[1]) && isxdigit((unsigned char)rest[2])) {
            byte = (char)strtol((char[]){rest[1], rest[2], '\0'}, NULL, 16);
            rest += 2;
        }
        if (byte == '\0')
            return NULL;
        buffer_add_byte(&path, byte);
    }
    return buffer_str(&path).data;
}

const char *uri_from_path(Arena *arena, const char *path) {
    return format(arena, "file://%s", quote_for_uri(arena, path));
}

const char *uri_resolve(Arena *arena, const char *uri) {
    const char *path = uri_to_path(arena, uri);
    return path && strlen(path) < PATH_MAX ? path_resolve_start(arena, path) : NULL;
}
