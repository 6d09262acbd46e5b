#include "explain/isla/lexer.h"

#include "inputs/grammar/literal.h"
#include "text/source.h"

#include <ctype.h>
#include <string.h>

enum { MOST_DIGITS = 37, MOST_LEXEMES = 200 * 1000 };

Error *isla_error(const IslaSource *source, Str at, const char *hint, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *cause = format_list(source->arena, pattern, arguments);
    va_end(arguments);
    uint32_t offset = (uint32_t)(at.data - source->text.data);
    return error_new(source->arena, ERROR_INPUT, hint, "%s:%u:%u: %s", source->name,
                     text_line_number(source->text, offset),
                     offset - text_line_at(source->text, offset).start + 1, cause);
}

static int byte_at(Str text, size_t at) {
    return at < text.size ? (uint8_t)text.data[at] : 0;
}

// `x<5)or(y>` is no nonterminal.
static size_t nonterminal_at(Str rest) {
    size_t size = nonterminal_size(rest);
    for (size_t i = 0; i < size; i++)
        if (strchr("()\"=", rest.data[i]))
            return 0;
    return size;
}

// A name may hold dots, but those before a nonterminal belong to a path.
static size_t name_at(Str rest) {
    if (!isalpha(byte_at(rest, 0)) && byte_at(rest, 0) != '_')
        return 0;
    size_t size = 1;
    while (isalnum(byte_at(rest, size)) || (byte_at(rest, size) && strchr("_-.^", rest.data[size])))
        size++;
    bool starts_path = nonterminal_at(str_from(rest, size));
    while (starts_path && rest.data[size - 1] == '.')
        size--;
    return size;
}

static const IslaFunction *function_at(Str rest, size_t name) {
    const IslaFunction *longest = NULL;
    if (byte_at(rest, name) == '.')
        return NULL;
    for (const IslaFunction *function = isla_functions; function->name; function++) {
        size_t size = strlen(function->name);
        bool is_word = isalnum((uint8_t)function->name[size - 1]);
        if (str_starts_with(rest, str_of(function->name)) &&
            (is_word ? size == name : size >= name) && (!longest || size > strlen(longest->name)))
            longest = function;
    }
    return longest;
}

static Error *read_number(const IslaSource *source, Str rest, size_t *size) {
    *size = 1;
    while (isdigit(byte_at(rest, *size)))
        ++*size;
    if (byte_at(rest, *size) == '.' && isdigit(byte_at(rest, *size + 1)))
        return isla_error(source, rest, "compare the whole part, and the digits after the point",
                          "darn does not support real numbers in ISLa");
    if (*size > MOST_DIGITS)
        return isla_error(source, rest, "compare it as a string",
                          "darn does not support numbers of more than %d digits", MOST_DIGITS);
    return NULL;
}

static Error *read_string(const IslaSource *source, Str rest, IslaLexeme *lexeme, size_t *size) {
    Str after = rest;
    const char *fault = literal_read(source->arena, &after, &lexeme->value);
    *size = rest.size - after.size;
    return fault ? isla_error(source, rest, "write a quote within a string as \\\"", "%s", fault)
                 : NULL;
}

static Error *read_lexeme(const IslaSource *source, Str rest, IslaLexeme *lexeme, size_t *size) {
    int first = byte_at(rest, 0);
    if (first == '"') {
        lexeme->kind = LEXEME_STRING;
        return read_string(source, rest, lexeme, size);
    }
    if (isdigit(first) || (first == '-' && isdigit(byte_at(rest, 1)))) {
        lexeme->kind = LEXEME_NUMBER;
        return read_number(source, rest, size);
    }
    lexeme->kind = LEXEME_NONTERMINAL;
    *size = nonterminal_at(rest);
    if (*size)
        return NULL;
    *size = name_at(rest);
    lexeme->function = function_at(rest, *size);
    lexeme->kind = lexeme->function ? LEXEME_FUNCTION : *size ? LEXEME_NAME : LEXEME_MARK;
    if (lexeme->function)
        *size = strlen(lexeme->function->name);
    else if (first && strchr("()[],:;.", first))
        *size = str_starts_with(rest, STR("..")) ? 2 : 1;
    if (*size)
        return NULL;
    if (str_starts_with(rest, STR("!=")))
        return isla_error(source, rest, "write `not a = b`", "ISLa has no `!=`");
    return isla_error(source, rest, "docs/grammars.md lists what a constraint may hold",
                      "ISLa has no `%c`", first);
}

Error *isla_lex(const IslaSource *source, IslaLexemes *lexemes) {
    *lexemes = (IslaLexemes){0};
    Str rest = source->text;
    for (Str next = blanks_skip(rest); next.size; next = blanks_skip(rest)) {
        IslaLexeme lexeme = {.follows_blank = next.size < rest.size};
        if (lexemes->count == MOST_LEXEMES)
            return isla_error(source, next, "write a shorter constraint",
                              "darn takes at most %d words and marks in a constraint",
                              MOST_LEXEMES);
        size_t size;
        TRY(read_lexeme(source, next, &lexeme, &size));
        lexeme.text = str_slice(next, 0, size);
        array_push(source->arena, lexemes, lexeme);
        rest = str_from(next, size);
    }
    for (int i = 0; i < 2; i++)
        array_push(source->arena, lexemes, (IslaLexeme){LEXEME_END, {rest.data, 0}});
    return NULL;
}
