#include "text/paste.h"

#include "text/source.h"

#include <string.h>

#define CODE_START "\x1b["

// Lines that prose does not start with, of which each kind of section has one.
static bool is_mark(Str line) {
    return str_starts_with_any(line, "@@ -|+++ |GIT binary patch|Binary files |rename to |copy to |"
                                     "new mode 1|new file mode |deleted file mode ");
}

// Moves the control sequence that starts `rest`, as ECMA-48 has it. False when there is none.
static bool take_code(Str *rest, Str *code) {
    if (!str_starts_with(*rest, STR(CODE_START)))
        return false;
    size_t end = strlen(CODE_START);
    while (end < rest->size && rest->data[end] >= ' ' && rest->data[end] < '@')
        end++;
    if (end == rest->size || rest->data[end] < '@' || rest->data[end] > '~')
        return false;
    *code = str_slice(*rest, strlen(CODE_START), end + 1);
    *rest = str_from(*rest, end + 1);
    return true;
}

// A diff program ends one colour before it starts another, though it may invert words within one.
static Str without_codes(Arena *arena, Str line, bool *nests_colours) {
    *nests_colours = false;
    if (!str_contains(line, STR(CODE_START)))
        return line;
    Buffer out = {.arena = arena};
    size_t coloured_from = SIZE_MAX;
    for (Str code; line.size;) {
        if (!take_code(&line, &code)) {
            buffer_add_byte(&out, line.data[0]);
            line = str_from(line, 1);
        } else if (str_is_one_of(code, "m 0m 00m 0;0m 39m 39;00m 39;49;00m")) {
            coloured_from = SIZE_MAX;
        } else if (!str_is_one_of(code, "7m 27m K")) {
            *nests_colours |= coloured_from < out.size;
            coloured_from = out.size;
        }
    }
    return buffer_str(&out);
}

// In a diff with no colours, codes are part of the text that it changes.
static bool is_coloured(Arena *arena, Strs lines) {
    array_each (line, &lines) {
        Str rest = str_from(*line, paste_margin_of_line(*line).size);
        bool nests_colours;
        if (str_starts_with(rest, STR("@@ -")))
            return false;
        if (str_starts_with(rest, STR(CODE_START)) &&
            is_mark(without_codes(arena, rest, &nests_colours)))
            return true;
    }
    return false;
}

size_t paste_remove_colours(Arena *arena, Strs lines) {
    if (!is_coloured(arena, lines))
        return lines.count;
    for (size_t i = 0; i < lines.count; i++) {
        bool nests_colours;
        Str line = lines.items[i] = without_codes(arena, lines.items[i], &nests_colours);
        if (nests_colours &&
            str_starts_with(str_from(line, paste_margin_of_line(line).size), STR("+")))
            return i;
    }
    return lines.count;
}

static bool is_padded(Strs lines) {
    for (size_t i = 1; i < lines.count; i++) {
        Str line = text_without_newline(lines.items[i]);
        if (str_starts_with(str_from(line, paste_margin_of_line(line).size), STR("@@ -")))
            return str_ends_with(line, STR(" ")) &&
                   str_ends_with(text_without_newline(lines.items[i - 1]), STR(" "));
    }
    return false;
}

void paste_remove_padding(Arena *arena, Strs lines) {
    if (!is_padded(lines))
        return;
    array_each (line, &lines) {
        Str text = text_without_newline(*line);
        Str end = str_from(*line, text.size);
        while (str_ends_with(text, STR(" ")))
            text.size--;
        Buffer out = {.arena = arena};
        buffer_add(&out, text);
        buffer_add(&out, end);
        *line = buffer_str(&out);
    }
}

Str paste_margin_of_line(Str line) {
    size_t end = 0;
    while (end < line.size && line.data[end] && strchr(" \t>|", line.data[end]))
        end++;
    return str_slice(line, 0, end);
}

Str paste_margin(Strs lines) {
    Str shortest = {.size = SIZE_MAX};
    array_each (line, &lines) {
        Str margin = paste_margin_of_line(*line);
        if (margin.size < shortest.size && is_mark(str_from(*line, margin.size)))
            shortest = margin;
    }
    return shortest.data ? shortest : STR("");
}

bool paste_remove_margin(Str *line, Str margin) {
    size_t shared = str_common_prefix(*line, margin);
    *line = str_from(*line, shared);
    return shared == margin.size || text_without_newline(*line).size == 0;
}
