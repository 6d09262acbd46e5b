// tree-sitter knows no preprocessor, and errs on much real C. It is therefore shown only what
// libclang found to be function bodies and global variables, with all else turned to spaces.
#include "lang/c/c.h"
#include "lang/lexical.h"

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

// As the quote of 1'000 is, and that of u8'a' is not.
static bool is_in_number(Str bytes, uint32_t at) {
    uint32_t start = at;
    while (start > 0 && lexical_is_name_byte(bytes.data[start - 1]))
        start--;
    return start < at && (isdigit((unsigned char)bytes.data[start]) ||
                          (start > 0 && bytes.data[start - 1] == '\''));
}

// The end of the comment or the literal that starts at `at`, or `at` when none does.
static uint32_t skip_opaque(Str bytes, uint32_t at) {
    Str rest = str_from(bytes, at);
    if (str_starts_with(rest, STR("/*"))) {
        size_t end = str_find(str_from(rest, 2), STR("*/"));
        return end == STR_NOT_FOUND ? (uint32_t)bytes.size : at + (uint32_t)end + 4;
    }
    bool is_comment = str_starts_with(rest, STR("//"));
    if (!is_comment && rest.data[0] != '"' && (rest.data[0] != '\'' || is_in_number(bytes, at)))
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
        if (str_starts_with_any(rest, "\\\n|\\\r\n"))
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
    while (end < cast.end && lexical_is_name_byte(text[end]))
        end++;
    if (text[cast.start] != '(' || text[end] != ')' || end - cast.start < sizeof "x*")
        return;
    memset(text + cast.start + 1, 'x', end - cast.start - 1);
    text[end - 1] = '*';
}

static int by_start(const void *a, const void *b) {
    return ORDER(((const Span *)a)->start, ((const Span *)b)->start);
}

Str mask_source(Arena *arena, Str bytes, const CFacts *facts, Spans *directives) {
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
    array_sort(directives, by_start);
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

static uint32_t skip_blanks(Str text, uint32_t at) {
    while (at < text.size && isspace((unsigned char)text.data[at]))
        at++;
    return at;
}

static uint32_t word_end(Str text, uint32_t at) {
    return at + (uint32_t)lexical_first_word(str_from(text, at)).size;
}

// The end of the brackets that open at `at`, or `at` when none do.
static uint32_t brackets_end(Str text, uint32_t at) {
    size_t depth = 0;
    for (uint32_t end = at; end < text.size && text.data[at] == '('; end++) {
        depth += text.data[end] == '(';
        if (text.data[end] == ')' && --depth == 0)
            return end + 1;
    }
    return at;
}

// Whether a type and more follow, as in `int x` or `T *x`.
static bool starts_declaration(Str text, uint32_t at) {
    at = skip_blanks(text, at);
    uint32_t end = word_end(text, at);
    char next = text.data[skip_blanks(text, end)];
    return end > at && (lexical_is_name_byte(next) || next == '*');
}

// That of a macro may start at one of its arguments.
static const CStatementFact *first_statement(const CFacts *facts, Span use) {
    const CStatementFact *statement = NULL;
    for (uint32_t at = use.start; !statement && at < use.end; at++)
        statement = map_get(&facts->statements, KEY_OF(at));
    return statement;
}

// A macro's arguments may be types or statements. It may need no semicolon, or be nothing.
static void simplify_macro(char *text, Str masked, const CFacts *facts, Span use) {
    const CStatementFact *statement = first_statement(facts, use);
    char next = text[skip_blanks(masked, use.end)];
    bool is_whole = statement && (statement->end <= use.end || statement->is_label);
    bool is_specifier = !is_whole &&
                        (!statement || map_get(&facts->declarations, KEY_OF(use.start))) &&
                        starts_declaration(masked, use.end);
    if (is_specifier || (!facts_have_code_in(facts, use) && !strchr(";*),", next))) {
        blank(text, use);
        return;
    }
    // The head of a statement stays, unless it is an expression or a type.
    if (statement && !is_whole && !map_get(&facts->expressions, KEY_OF(use)) &&
        !map_get(&facts->declarations, KEY_OF(use.start)))
        return;
    memset(text + use.start, 'x', use.end - use.start);
    if (is_whole && (lexical_is_name_byte(next) || strchr("{}", next)) && use.end - use.start > 1)
        text[use.end - 1] = ';';
}

// Returns the end of what it has looked at.
static uint32_t simplify_word(char *text, Str masked, const CFacts *facts, uint32_t at) {
    uint32_t end = word_end(masked, at);
    uint32_t next = skip_blanks(masked, end);
    Str word = str_slice(masked, at, end);
    const Span *use = map_get(&facts->macro_uses, KEY_OF(at));
    if (str_is_one_of(word, "typeof typeof_unqual __typeof__ __typeof _BitInt")) {
        end = brackets_end(masked, next);
        memset(text + at, 'x', end - at);
    } else if (str_is_one_of(word, "auto register static extern") &&
               lexical_is_name_byte(text[next]) &&
               strchr("=;,[", text[skip_blanks(masked, word_end(masked, next))])) {
        // The type is inferred, or an implicit int.
        memset(text + at, 'x', word.size);
    } else if (str_is(word, "goto") && text[next] == '*' && strchr(text + next, ';')) {
        end = (uint32_t)(strchr(text + next, ';') - text);
        memset(text + next, 'x', end - next);
        text[next] = ' ';
    } else if (str_is(word, "__attribute__")) {
        end = brackets_end(masked, next);
        blank(text, (Span){at, end});
    } else if (str_is(word, "case")) {
        Str label = {text + next, strcspn(text + next, ":")};
        if (str_contains(label, STR("...")))
            blank(text, (Span){next + (uint32_t)str_find(label, STR("...")),
                               next + (uint32_t)label.size});
    } else if (use && !str_is_one_of(word, "bool true false NULL")) {
        simplify_macro(text, masked, facts, *use);
        end = use->end;
    }
    return end;
}

Str mask_simplify(Arena *arena, Str masked, const CFacts *facts, Spans places) {
    char *text = (char *)str_copy(arena, masked).data;
    Str simpler = {text, masked.size};
    for (uint32_t at = 0; at < masked.size;) {
        uint32_t next = skip_opaque(simpler, at);
        const Span *use = map_get(&facts->macro_uses, KEY_OF(at));
        bool is_meant = false;
        array_each (place, &places)
            is_meant |= at <= place->end && place->start <= (use ? use->end : at);
        if (lexical_is_name_byte(text[at]))
            next = is_meant ? simplify_word(text, simpler, facts, at) : word_end(simpler, at);
        at = MAX(next, at + 1);
    }
    return simpler;
}
