// What libclang knows about a file, by place in its source. tree-sitter gives the shape of the code
// as it is written; these facts give its meaning after the preprocessor.
#pragma once

#include "lang/c/types.h"
#include "lang/language.h"

// An expression that covers exactly one span.
typedef struct {
    const Type *type;
    Value value; // when it is a literal, an enumerator, a sizeof or a constant macro
    bool is_cast;
    bool is_scattered; // a macro whose expansion is more than this one expression
} ExpressionFact;

typedef struct {
    Span span, body;
    const Symbol *symbol;
} FunctionFact;

typedef Array(Span) Spans;

typedef struct {
    Map expressions;      // of ExpressionFact, by Span
    Map macro_uses;       // of Span, by its start
    Map statements;       // the offsets at which one starts
    Map declarations;     // likewise, for those that declare
    Map sequences;        // likewise, for macros that are several statements in a row
    Map symbols_by_place; // by the offset of the declared name
    Symbols symbols;
    Array(FunctionFact) functions;
    Spans globals;     // declarations of variables, without the semicolon
    Spans loop_macros; // uses of macros that expand to the head of a loop
    Spans casts;
    Spans skipped;         // by #if
    Symbols number_macros; // defined in this file as one number, whose span is `declaration`
} Facts;

MUST_CHECK Error *facts_gather(Arena *arena, const ParseRequest *request, Facts *facts);
