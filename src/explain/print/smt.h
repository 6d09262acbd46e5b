// Regular expressions in SMT-LIB, in the forms that the ISLa checker reads rightly. A function
// gives NULL where there is no such form. `rule` derives the texts that the expression is matched
// against.
#pragma once

#include "explain/print/regex_tree.h"
#include "inputs/grammar.h"

typedef struct {
    Arena *arena;
    const Grammar *grammar;
    const GrammarRule *rule;
} Smt;

// Whether a text can have a byte from `low` to `high`.
bool smt_can_hold(Smt smt, unsigned char low, unsigned char high);

// In quotes.
const char *smt_string(Arena *arena, Str text);
const char *smt_word(Arena *arena, Str text);
const char *smt_anything(Smt smt);
const char *smt_class(Smt smt, ByteClass class);
const char *smt_pattern(Smt smt, const RegexTree *pattern);

// Among decimal numerals, those whose value is 0.
const char *smt_zero(Smt smt);
// Those without an exponent whose value is `number`, which is not 0.
const char *smt_numeral(Arena *arena, double number);
// Those with its sign and its whole part, and a greater fraction.
const char *smt_numeral_beyond(Arena *arena, double number);
