// An example as a person would first see it: numbers, words and strings, brackets that pair up, and
// the marks and spaces between them.
#pragma once

#include "base/str.h"

typedef enum {
    TOKEN_NUMBER,
    TOKEN_WORD,
    TOKEN_FLAG,      // a word that starts with "-"
    TOKEN_STRING,    // with its quotes
    TOKEN_GROUP,     // with its brackets
    TOKEN_DELIMITER, // all that lies between two of the others
} ExampleTokenKind;

typedef struct ExampleToken ExampleToken;
typedef Array(ExampleToken) ExampleTokens;

struct ExampleToken {
    ExampleTokenKind kind;
    Str text;
    ExampleTokens inside; // of a group
};

#define OPENERS "([{<"
#define CLOSERS ")]}>"

ExampleTokens tokens_of(Arena *arena, Str text);
