#include "lang/c/mask.h"

#include <ctype.h>
#include <string.h>

static void blank(char *text, Span span) {
    memset(text + span.start, ' ', span.end - span.start);
}

// Bytes that are not ASCII, which need not be UTF-8, become letters.
static void keep(char *text, Str bytes, Span span) {
    for (uint32_t at = span.start; at < span.end; at++)
        text[at] = (char)((unsigned char)bytes.data[at] > '~' ? 'x' : bytes.data[at]);
}

// The end of the comment or the literal that starts at `at`, or `at` when none does.
static uint32_t skip_opaque(Str bytes, uint32_t at) {
    Str rest = str_from(bytes, at);
    if (str_starts_with(rest, STR("/*"))) {
        size_t end = str_find(str_from(rest, 2), STR("*/"));
        return end == STR_NOT_FOUND ? (uint32_t)bytes.size : at + (uint32_t)end + 4;
    }
    bool is_comment = str_starts_with(rest, STR("//"));
    if (!is_comment && rest.data[0] != '"' && rest.data[0] != '\'')
        return at;
    for (uint32_t i = 1; i < rest.size; i++) {
        if (rest.data[i] == '\n')
            return at + i;
        if (rest.data[i] == '\\')
            i++;
        else if (!is_comment && rest.data[i] == rest.data[0])
            return at + i + 1;
    }
    return (uint32_t)bytes.size;
}

static uint32_t directive_end(Str bytes, uint32_t at) {
    while (at < bytes.size && bytes.data[at] != '\n') {
        Str rest = str_from(bytes, at);
        uint32_t next = skip_opaque(bytes, at);
        if (str_starts_with(rest, STR("\\\n")) || str_starts_with(rest, STR("\\\r\n")))
            next = at + (uint32_t)str_find(rest, STR("\n")) + 1;
        at = MAX(next, at + 1);
    }
    return at;
}

static void find_directives(Arena *arena, Str bytes, Span within, Spans *directives) {
    for (uint32_t at = within.start; at < within.end;) {
        uint32_t next = skip_opaque(bytes, at);
        if (bytes.data[at] == '#') {
            next = directive_end(bytes, at);
            array_push(arena, directives, (Span){at, next});
        }
        at = MAX(next, at + 1);
    }
}

// Without the typedefs, (name)(x) reads as a call and (name)-x as a difference, but (xxx*) can only
// start a cast.
static void mark_cast(char *text, Span cast) {
    uint32_t end = cast.start + 1;
    while (end < cast.end && (isalnum((unsigned char)text[end]) || text[end] == '_'))
        end++;
    if (text[cast.start] != '(' || text[end] != ')' || end - cast.start < sizeof "x*")
        return;
    memset(text + cast.start + 1, 'x', end - cast.start - 1);
    text[end - 1] = '*';
}

Str mask_source(Arena *arena, Str bytes, const Facts *facts, Spans *directives) {
    static const char loop[] = "for(;;)";
    char *text = arena_alloc(arena, bytes.size + 1, 1);
    blank(text, (Span){0, (uint32_t)bytes.size});
    array_each (global, &facts->globals) {
        Str rest = str_trim(str_from(bytes, global->end));
        if (str_starts_with(rest, STR(";"))) {
            keep(text, bytes, (Span){global->start, (uint32_t)(rest.data - bytes.data) + 1});
            find_directives(arena, bytes, *global, directives);
        }
    }
    array_each (function, &facts->functions) {
        blank(text, function->span);
        keep(text, bytes, function->body);
        find_directives(arena, bytes, function->body, directives);
    }
    array_each (span, directives)
        blank(text, *span);
    array_each (span, &facts->skipped)
        blank(text, *span);
    array_each (span, &facts->casts)
        mark_cast(text, *span);
    array_each (span, &facts->loop_macros) {
        if (span->end - span->start >= sizeof loop - 1) {
            blank(text, *span);
            memcpy(text + span->start, loop, sizeof loop - 1);
        }
    }
    return (Str){text, bytes.size};
}
