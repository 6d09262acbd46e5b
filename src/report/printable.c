#include "report/printable.h"

#include "text/encoding.h"
#include "text/secret.h"

// Appends the first character of `text`, and returns the rest.
static Str add_character(Buffer *out, Str text) {
    uint32_t code;
    size_t size = utf8_decode(text, &code);
    if (size && (code == '\t' || !utf8_is_control(code)))
        buffer_add(out, str_slice(text, 0, size));
    else if (size > 1)
        buffer_format(out, "\\u%04x", code);
    else if (size && (code == '\n' || code == '\r'))
        buffer_add_string(out, code == '\n' ? "\\n" : "\\r");
    else
        buffer_format(out, "\\x%02x", (uint8_t)text.data[0]);
    return str_from(text, MAX(size, 1));
}

const char *printable(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    text = secret_mask(arena, text);
    while (text.size)
        text = add_character(&out, text);
    return buffer_str(&out).data;
}

const char *printable_lines(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    for (text = encoding_with_lf(arena, secret_mask(arena, text)); text.size;)
        if (str_skip(&text, "\n"))
            buffer_add_byte(&out, '\n');
        else
            text = add_character(&out, text);
    return buffer_str(&out).data;
}

size_t printable_width(const char *text) {
    return utf8_length(str_of(text));
}

const char *printable_within(Arena *arena, Str text, size_t most) {
    Buffer out = {.arena = arena};
    size_t cut = 0;
    text = secret_mask(arena, text);
    for (size_t width = 0; text.size;) {
        size_t start = out.size;
        text = add_character(&out, text);
        width += printable_width(buffer_str(&out).data + start);
        if (width + 3 <= most)
            cut = out.size;
        if (width > most) {
            out.size = cut;
            buffer_add_string(&out, "...");
            break;
        }
    }
    return buffer_str(&out).data;
}
