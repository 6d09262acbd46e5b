// The tokens of ISLa.
#pragma once

#include "explain/isla/syntax.h"

typedef enum {
    LEXEME_END,
    LEXEME_NAME,
    LEXEME_FUNCTION,
    LEXEME_NONTERMINAL,
    LEXEME_NUMBER,
    LEXEME_STRING,
    LEXEME_MARK, // one of ( ) [ ] , : ; . ..
} LexemeKind;

typedef struct {
    LexemeKind kind;
    Str text;  // as it is written
    Str value; // of a string
    const Function *function;
    bool follows_blank;
} Lexeme;

typedef Array(Lexeme) Lexemes;

// A constraint's file, for messages.
typedef struct {
    Arena *arena;
    const char *name;
    Str text;
} Script;

// An error at the line and column of `at`, which is a part of the script's text.
PRINTF_LIKE(4)
Error *script_error(const Script *script, Str at, const char *hint, const char *pattern, ...);
// The last two lexemes are LEXEME_END, so that one may always look one ahead.
MUST_CHECK Error *script_split(const Script *script, Lexemes *lexemes);
