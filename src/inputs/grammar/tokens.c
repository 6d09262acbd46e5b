#include "inputs/grammar/tokens.h"

#include <ctype.h>
#include <string.h>

// Beyond these, a bracket or a quote is an ordinary mark.
enum { DEEPEST = 12, LONGEST_GROUP = 4096 };

// 0 outside the text, also when `at` has wrapped around below 0.
static int byte_at(Str text, size_t at) {
    return at < text.size ? (uint8_t)text.data[at] : 0;
}

static bool starts_word(int byte) {
    return isalpha(byte) || byte == '_' || byte >= 0x80;
}

static bool is_in_word(int byte) {
    return starts_word(byte) || isdigit(byte);
}

static size_t digits_end(Str text, size_t at) {
    while (isdigit(byte_at(text, at)))
        at++;
    return at;
}

static bool has_fraction(Str text, size_t at) {
    return byte_at(text, at) == '.' && isdigit(byte_at(text, at + 1));
}

// The points of a version or an address are marks.
static size_t number_end(Str text, size_t at) {
    size_t end = digits_end(text, at);
    if (!has_fraction(text, end) || byte_at(text, at - 1) == '.')
        return end;
    size_t longer = digits_end(text, end + 1);
    return has_fraction(text, longer) ? end : longer;
}

static size_t word_end(Str text, size_t at, bool is_flag) {
    while (is_in_word(byte_at(text, at)) || (is_flag && byte_at(text, at) == '-'))
        at++;
    return at;
}

// 0 when it does not end on its line.
static size_t string_end(Str text, size_t start) {
    for (size_t at = start + 1; at < MIN(text.size, start + LONGEST_GROUP); at++) {
        if (text.data[at] == text.data[start])
            return at + 1;
        if (text.data[at] == '\n')
            break;
        at += text.data[at] == '\\';
    }
    return 0;
}

// 0 when it is not closed. `a < b` is no group, whereas `<b>` is.
static size_t group_end(Str text, size_t start) {
    char opener = text.data[start];
    char closer = CLOSERS[strchr(OPENERS, opener) - OPENERS];
    int next = byte_at(text, start + 1);
    if (opener == '<' && !starts_word(next) && next != '/')
        return 0;
    size_t depth = 0;
    for (size_t at = start; at < MIN(text.size, start + LONGEST_GROUP); at++) {
        size_t after_string = text.data[at] == '"' ? string_end(text, at) : 0;
        if (after_string)
            at = after_string - 1;
        depth += text.data[at] == opener;
        if (text.data[at] == closer && --depth == 0)
            return at + 1;
    }
    return 0;
}

// The kind and the end of the token that starts at `at`. The end is 0 for a delimiter.
static size_t token_end(Str text, size_t at, bool follows_operand, size_t depth,
                        ExampleTokenKind *kind) {
    int byte = byte_at(text, at);
    int next = byte_at(text, at + 1);
    bool starts_argument = at == 0 || isspace(byte_at(text, at - 1));
    *kind = TOKEN_NUMBER;
    if (isdigit(byte) || (byte == '-' && isdigit(next) && !follows_operand))
        return number_end(text, at + (byte == '-'));
    *kind = TOKEN_WORD;
    if (starts_word(byte))
        return word_end(text, at, false);
    *kind = TOKEN_FLAG;
    if (byte == '-' && starts_argument && isalpha(next == '-' ? byte_at(text, at + 2) : next))
        return word_end(text, at, true);
    *kind = TOKEN_STRING;
    if (byte == '"' || (byte == '\'' && !follows_operand))
        return string_end(text, at);
    *kind = TOKEN_GROUP;
    return byte && strchr(OPENERS, byte) && depth < DEEPEST ? group_end(text, at) : 0;
}

static ExampleTokens split(Arena *arena, Str text, size_t depth) {
    ExampleTokens tokens = {0};
    for (size_t at = 0; at < text.size;) {
        bool follows_delimiter = tokens.count && array_last(&tokens).kind == TOKEN_DELIMITER;
        ExampleToken token = {0};
        size_t end = token_end(text, at, tokens.count && !follows_delimiter, depth, &token.kind);
        if (!end) {
            token.kind = TOKEN_DELIMITER;
            end = at + 1;
        }
        token.text = str_slice(text, at, end);
        if (token.kind == TOKEN_GROUP)
            token.inside = split(arena, str_slice(text, at + 1, end - 1), depth + 1);
        if (token.kind == TOKEN_DELIMITER && follows_delimiter)
            array_last(&tokens).text.size++;
        else
            array_push(arena, &tokens, token);
        at = end;
    }
    return tokens;
}

ExampleTokens tokens_of(Arena *arena, Str text) {
    return split(arena, text, 0);
}
