// What libclang knows about a file, by place in its source. tree-sitter gives the shape of the code
// as it is written; these facts give its meaning after the preprocessor.
#pragma once

#include "lang/c/translation.h"
#include "lang/c/types.h"

// An expression that covers exactly one span.
typedef struct {
    const Type *type;
    WireValue value; // when it is a literal, an enumerator, a sizeof or a constant macro
    bool is_cast;
    bool is_scattered;    // a macro whose expansion is more than this one expression
    bool is_null_pointer; // a number that is converted to a pointer with no cast
    bool varies;          // see Symbol.varies
} CExpressionFact;

typedef struct {
    uint32_t end;     // before any semicolon
    bool is_in_block; // rather than a branch or a body
    bool is_label;
} CStatementFact;

typedef struct {
    Span span, body;
    const Symbol *symbol;
} CFunctionFact;

typedef Array(Span) Spans;

typedef struct {
    Map expressions; // of CExpressionFact, by Span
    Spans expression_spans;
    Map starts; // the offsets at which a function, a global, a statement or an expression starts
    Map macro_uses;       // of Span, by its start
    Map statements;       // of CStatementFact, by its start
    Map declarations;     // the starts of those that declare
    Map sequences;        // the starts of macros that are several statements in a row
    Map symbols_by_place; // by the offset of the declared name
    Symbols symbols;
    Array(CFunctionFact) functions;
    Spans globals;     // declarations of variables, without the semicolon
    Spans loop_macros; // uses of macros that expand to the head of a loop
    Spans casts;
    Spans skipped;         // by #if
    Symbols number_macros; // defined in this file as one number, whose span is `declaration`
    bool has_repeats;      // a function is compiled again, since the file is included again
    Indexes errors;        // the offsets of libclang's errors in this file
    size_t error_count;    // with those in the files that it includes
} CFacts;

// `inclusion` counts from 0, and says which copy of each function is meant.
CFacts facts_gather(Arena *arena, const Translation *translation, size_t inclusion);
bool facts_have_code_in(const CFacts *facts, Span range);
