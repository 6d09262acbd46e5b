#include "inputs/grammar/literal.h"

#include "inputs/grammar.h"
#include "text/encoding.h"

#include <ctype.h>
#include <string.h>

enum { RAW_BYTE = 0xDC00 };

static const char letters[] = "btnr\"\\";
static const char meanings[] = "\b\t\n\r\"\\";

static bool read_hex(Str text, size_t digits, uint32_t *code) {
    char copy[5] = {0};
    for (size_t i = 0; i < digits; i++) {
        if (i >= text.size || !isxdigit((uint8_t)text.data[i]))
            return false;
        copy[i] = text.data[i];
    }
    *code = (uint32_t)strtoul(copy, NULL, 16);
    return true;
}

// Appends what the escape after a backslash means, and returns its size. As in ISLa, a backslash
// before anything else stands for itself.
static size_t read_escape(Str text, Buffer *out) {
    const char *letter = memchr(letters, text.data[0], sizeof letters - 1);
    if (letter) {
        buffer_add_byte(out, meanings[letter - letters]);
        return 1;
    }
    size_t digits = text.data[0] == 'x' ? 2 : text.data[0] == 'u' ? 4 : 0;
    uint32_t code;
    if (!digits || !read_hex(str_from(text, 1), digits, &code)) {
        buffer_add_byte(out, '\\');
        return 0;
    }
    if ((code & ~0xFFU) == RAW_BYTE)
        buffer_add_byte(out, (char)code);
    else
        utf8_encode(out, code);
    return 1 + digits;
}

const char *literal_read(Arena *arena, Str *rest, Str *text) {
    Buffer out = {.arena = arena};
    for (size_t at = 1; at < rest->size && rest->data[at] != '\n'; at++) {
        char byte = rest->data[at];
        if (byte == '"') {
            *rest = str_from(*rest, at + 1);
            *text = buffer_str(&out);
            return NULL;
        }
        if (byte == '\\' && at + 1 < rest->size)
            at += read_escape(str_from(*rest, at + 1), &out);
        else
            buffer_add_byte(&out, byte);
    }
    return "a string has no closing quote on its line";
}

void grammar_quote(Buffer *out, Str text) {
    buffer_add_byte(out, '"');
    while (text.size) {
        uint32_t code;
        size_t size = utf8_decode(text, &code);
        const char *meaning = memchr(meanings, text.data[0], sizeof meanings - 1);
        if (meaning)
            buffer_format(out, "\\%c", letters[meaning - meanings]);
        else if (!size)
            buffer_format(out, "\\u%04x", RAW_BYTE | (uint8_t)text.data[0]);
        else if (code < ' ' || (code >= 0x7F && code <= 0xA0))
            buffer_format(out, "\\x%02x", code);
        else
            buffer_add_bytes(out, text.data, size);
        text = str_from(text, MAX(size, 1));
    }
    buffer_add_byte(out, '"');
}

size_t nonterminal_size(Str text) {
    if (!str_starts_with(text, STR("<")))
        return 0;
    for (size_t at = 1; at < text.size; at++) {
        if (text.data[at] == '>')
            return at > 1 ? at + 1 : 0;
        if (text.data[at] == '<' || (uint8_t)text.data[at] <= ' ')
            break;
    }
    return 0;
}

Str blanks_skip(Str text) {
    size_t at = 0;
    for (bool in_comment = false; at < text.size; at++) {
        char byte = text.data[at];
        in_comment = byte == '#' || (in_comment && byte != '\n');
        if (!in_comment && !isspace((uint8_t)byte))
            break;
    }
    return str_from(text, at);
}
