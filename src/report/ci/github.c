#include "report/ci.h"

#include "base/utf8.h"
#include "report/printable.h"
#include "text/diff.h"

#include <string.h>

// GitHub shows no more of each level from one step.
enum { MOST_OF_A_LEVEL = 10, LONGEST_MESSAGE = 4000 };

static void add_escaped(Buffer *out, const char *text, const char *reserved) {
    for (; *text; text++)
        if (strchr(reserved, *text))
            buffer_format(out, "%%%02X", *text);
        else
            buffer_add_byte(out, *text);
}

static void add_command(Buffer *out, CiLevel level, const char *title, const char *path,
                        uint32_t line, Str message) {
    static const char *const names[] = {
        [LEVEL_NOTE] = "notice", [LEVEL_WARNING] = "warning", [LEVEL_ERROR] = "error"};
    buffer_format(out, "::%s title=darn%%3A %s", names[level], title);
    if (path) {
        buffer_add_string(out, ",file=");
        add_escaped(out, printable(out->arena, str_of(path)), "%:,");
    }
    if (path && line)
        buffer_format(out, ",line=%u", line);
    buffer_add_string(out, "::");
    Str text = str_of(printable_lines(out->arena, message));
    text.size = utf8_round_down(text, LONGEST_MESSAGE);
    add_escaped(out, str_terminated(out->arena, text), "%\n");
    buffer_add_byte(out, '\n');
}

static void add_lines(Buffer *out, char sign, Str text) {
    Strs lines = text_lines(out->arena, text);
    array_each (line, &lines) {
        buffer_format(out, "\n%c", sign);
        buffer_add(out, text_without_newline(*line));
    }
}

static Str message_of(const Digest *digest, const DigestItem *item) {
    Buffer message = {.arena = digest->arena};
    buffer_add(&message, digest_message(digest, item));
    for (size_t i = 0; item->patch && i < item->patch->files.count; i++) {
        const ChangedFile *file = &item->patch->files.items[i];
        Splices splices = diff_splices(digest->arena, file->before, file->after);
        array_each (splice, &splices) {
            buffer_format(&message, "\n\n%s:%u", file->path,
                          text_line_number(file->before, splice->span.start));
            add_lines(&message, '-', span_text(file->before, splice->span));
            add_lines(&message, '+', splice->text);
        }
    }
    return buffer_str(&message);
}

Str github_write(const Digest *digest) {
    Buffer out = {.arena = digest->arena};
    size_t counts[LEVEL_ERROR + 1] = {[LEVEL_ERROR] = digest->error_text != NULL};
    if (digest->error_text)
        add_command(&out, LEVEL_ERROR, "It could not finish", NULL, 0, str_of(digest->error_text));
    array_each (item, &digest->items) {
        const CiRule *rule = &rule_table[item->rule];
        if (item->rule != RULE_NONE && !item->is_alternative &&
            counts[rule->level]++ < MOST_OF_A_LEVEL)
            add_command(&out, rule->level, rule->title,
                        item->path ? digest_path(digest, item->path) : NULL, item->line,
                        message_of(digest, item));
    }
    return buffer_str(&out);
}

// A command is "::" after any white space at the start of a line, or "##[" anywhere. White space
// includes Unicode's, so no byte beyond ASCII counts as the start of other text.
Str github_defuse(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    bool is_at_start = true;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = (uint8_t)text.data[at];
        if ((is_at_start && str_starts_with(str_from(text, at), STR("::"))) ||
            (byte == '[' && str_ends_with(str_slice(text, 0, at), STR("##"))))
            buffer_format(&out, "\\u%04x", byte);
        else
            buffer_add_byte(&out, (char)byte);
        is_at_start = byte == '\n' || byte == '\r' || (is_at_start && (byte <= ' ' || byte > '~'));
    }
    return buffer_str(&out);
}
