#include "text/quote.h"

#include <ctype.h>
#include <string.h>

static const char escaped_bytes[] = "\a\b\t\n\v\f\r\"\\";
static const char escape_letters[] = "abtnvfr\"\\";

static bool needs_escape(char byte) {
    return (uint8_t)byte < ' ' || (uint8_t)byte > '~' || byte == '"' || byte == '\\';
}

void quote_write(Buffer *out, Str path) {
    // patch(1) takes spaces at the end of a bare name for padding.
    bool plain = !str_ends_with(path, STR(" "));
    for (size_t at = 0; at < path.size; at++)
        plain = plain && !needs_escape(path.data[at]);
    if (plain) {
        buffer_add(out, path);
        return;
    }
    buffer_add_byte(out, '"');
    for (size_t at = 0; at < path.size; at++) {
        char byte = path.data[at];
        const char *named = memchr(escaped_bytes, byte, sizeof escaped_bytes - 1);
        if (named)
            buffer_format(out, "\\%c", escape_letters[named - escaped_bytes]);
        else if (needs_escape(byte))
            buffer_format(out, "\\%03o", (uint8_t)byte);
        else
            buffer_add_byte(out, byte);
    }
    buffer_add_byte(out, '"');
}

// Reads what follows a backslash. Returns its size, or 0 when it is no escape.
static size_t read_escape(Str text, char *byte) {
    const char *named =
        text.size ? memchr(escape_letters, text.data[0], sizeof escape_letters - 1) : NULL;
    if (named) {
        *byte = escaped_bytes[named - escape_letters];
        return 1;
    }
    int value = 0;
    for (size_t at = 0; at < 3; at++) {
        if (at >= text.size || text.data[at] < '0' || text.data[at] > '7')
            return 0;
        value = value * 8 + (text.data[at] - '0');
    }
    *byte = (char)value;
    return value <= UINT8_MAX ? 3 : 0;
}

bool quote_read(Arena *arena, Str *rest, Str *path) {
    if (!str_starts_with(*rest, STR("\"")))
        return false;
    Buffer out = {.arena = arena};
    for (size_t at = 1; at < rest->size;) {
        char byte = rest->data[at++];
        if (byte == '"') {
            *path = buffer_str(&out);
            *rest = str_from(*rest, at);
            return true;
        }
        if (byte == '\\') {
            size_t size = read_escape(str_from(*rest, at), &byte);
            if (size == 0)
                return false;
            at += size;
        }
        buffer_add_byte(&out, byte);
    }
    return false;
}

const char *quote_for_uri(Arena *arena, const char *path) {
    Buffer uri = {.arena = arena};
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
        if ((*byte < 0x80 && isalnum(*byte)) || strchr("/-._~", *byte))
            buffer_add_byte(&uri, (char)*byte);
        else
            buffer_format(&uri, "%%%02X", *byte);
    return buffer_str(&uri).data;
}
