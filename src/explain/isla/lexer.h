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
} IslaLexemeKind;

typedef struct {
    IslaLexemeKind kind;
    Str text;  // as it is written
    Str value; // of a string
    const IslaFunction *function;
    bool follows_blank;
} IslaLexeme;

typedef Array(IslaLexeme) IslaLexemes;

// A constraint's file, for messages.
typedef struct {
    Arena *arena;
    const char *name;
    Str text;
} IslaSource;

// An error at the line and column of `at`, which is a part of the source's text.
PRINTF_LIKE(4)
Error *isla_error(const IslaSource *source, Str at, const char *hint, const char *pattern, ...);
// The last two lexemes are LEXEME_END, so that one may always look one ahead.
MUST_CHECK Error *isla_lex(const IslaSource *source, IslaLexemes *lexemes);
