// Source that a grammar lacks. Its parser gets a copy in which such code is written another way, at
// the same offsets; the nodes keep the text of the source.
#pragma once

#include "lang/syntax_tree.h"

typedef struct {
    Arena *arena;
    char *text;
    uint32_t size;
    const TSLanguage *grammar;
    Array(Span) hidden; // in order
} SyntaxDraft;

typedef struct NewerSyntax {
    // Writes syntax that is known to be missing as syntax of the same shape that is not.
    void (*respell)(SyntaxDraft *draft);
    // Puts one expression in place of each statement or header that still does not parse, and adds
    // that to `hidden`. The code around it can then be read.
    void (*hide)(SyntaxDraft *draft);
} NewerSyntax;

// The draft starts as a copy of `text`.
SyntaxDraft syntax_draft_of(Arena *arena, const TSLanguage *grammar, Str text);
Str syntax_draft_text(const SyntaxDraft *draft);
// Whether some other text parses with no error.
bool syntax_draft_accepts(const SyntaxDraft *draft, const char *text);
// Fills the span with spaces, line ends included, after `start`, which has to fit.
void syntax_draft_overwrite(SyntaxDraft *draft, Span span, const char *start);
