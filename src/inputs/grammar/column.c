#include "inputs/grammar/column.h"

#include <ctype.h>
#include <string.h>

enum { FEW_LITERALS = 12, MOST_LITERALS = 200 };

void choice_add(Sketch *sketch, Choice *choice, Str text) {
    if (choice->seen.count < MOST_LITERALS && map_add(sketch->arena, &choice->seen, text))
        sketch_or(sketch, &choice->body, sketch_quote(sketch, text));
}

const char *choice_term(Sketch *sketch, const Choice *choice, const char *stem) {
    if (choice->seen.count == 1)
        return choice->body;
    Line *line = sketch_line(sketch, stem);
    line->body = choice->body;
    return line->name;
}

bool text_has_any(Str text, const char *marks) {
    for (; *marks; marks++)
        if (memchr(text.data, *marks, text.size))
            return true;
    return false;
}

static bool is_identifier(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (!isalpha((uint8_t)text.data[i]) &&
            !(i && (isdigit((uint8_t)text.data[i]) || text.data[i] == '_')))
            return false;
    return text.size > 0;
}

// Whether the common rules take a word or a string, so that it need not be listed.
static bool is_ordinary(const Token *token) {
    if (token->kind != TOKEN_STRING)
        return is_identifier(token->text);
    for (size_t i = 1; i + 1 < token->text.size; i++)
        if (!isprint((uint8_t)token->text.data[i]) || strchr("\\'\"", token->text.data[i]))
            return false;
    return true;
}

void column_add_numbers(Sketch *sketch, const char **body, Tokens column, bool may_be_negative) {
    bool is_seen = false;
    bool has_point = false;
    bool is_padded = false;
    array_each (token, &column) {
        if (token->kind != TOKEN_NUMBER)
            continue;
        bool is_negative = token->text.data[0] == '-';
        Str digits = str_from(token->text, is_negative);
        is_seen = true;
        may_be_negative |= is_negative;
        has_point |= text_has_any(digits, ".");
        is_padded |=
            digits.data[0] == '0' && (digits.size > 1 ? digits.data[1] != '.' : is_negative);
    }
    if (!is_seen)
        return;
    if (may_be_negative && !is_padded) {
        sketch_or(sketch, body,
                  has_point ? sketch_format(sketch, "@decimal")
                            : sketch_format(sketch, "@integer"));
        return;
    }
    const char *number =
        is_padded ? sketch_format(sketch, "@digits") : sketch_format(sketch, "@natural");
    if (has_point)
        number = sketch_format(sketch, "%s @fraction", number);
    sketch_or(sketch, body, number);
    if (may_be_negative)
        sketch_or(sketch, body, format(sketch->arena, "\"-\" %s", number));
}

void column_add_texts(Sketch *sketch, const char **body, Tokens column, const char *quote,
                      Values constants) {
    Choice known = {0};
    array_each (token, &column)
        if ((*quote ? token->kind == TOKEN_STRING && token->text.data[0] == *quote
                    : token->kind == TOKEN_WORD) &&
            (known.seen.count < FEW_LITERALS || !is_ordinary(token)))
            choice_add(sketch, &known, token->text);
    if (!known.body)
        return;
    size_t most = known.seen.count + FEW_LITERALS;
    array_each (constant, &constants)
        if (constant->kind == VALUE_TEXT && is_identifier(constant->text) &&
            known.seen.count < most)
            choice_add(
                sketch, &known,
                str_of(format(sketch->arena, "%s%.*s%s", quote, STR_ARG(constant->text), quote)));
    const char *mark = sketch_quote(sketch, str_of(quote));
    const char *term = choice_term(sketch, &known, *quote ? "known-string" : "known-word");
    // A word is often a keyword, and a subject rejects most others.
    for (int weight = *quote ? 1 : 2; weight--;)
        sketch_or(sketch, body, term);
    sketch_or(sketch, body,
              *quote ? sketch_format(sketch, "%s @phrase %s", mark, mark)
                     : sketch_format(sketch, "@identifier"));
}
