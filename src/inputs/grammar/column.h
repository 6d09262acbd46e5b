// Alternatives for a column: the tokens that stand in one position in the examples.
#pragma once

#include "base/value.h"
#include "inputs/grammar/sketch.h"
#include "inputs/grammar/tokens.h"

// The distinct texts that a rule lists. A zeroed one has none.
typedef struct {
    const char *body;
    Map seen;
} Choice;

void choice_add(Sketch *sketch, Choice *choice, Str text);
// Its one text, or else a new rule.
const char *choice_term(Sketch *sketch, const Choice *choice, const char *stem);

// Each adds to `*body` only if the column has such a token.
void column_add_numbers(Sketch *sketch, const char **body, Tokens column, bool may_be_negative);
// Strings in this quote, or with "" words: those that were seen, those among `constants`, and any
// other.
void column_add_texts(Sketch *sketch, const char **body, Tokens column, const char *quote,
                      Values constants);

bool text_has_any(Str text, const char *marks);
