// Source that a grammar lacks. Its parser gets a copy in which such code is written another way, at
// the same offsets; the nodes keep the text of the source.
#pragma once

#include "text/source.h"

#include <tree_sitter/api.h>

typedef struct {
    Arena *arena;
    char *text;
    uint32_t size;
    TSParser *parser;   // for the file's grammar; `hide` alone needs it
    Array(Span) hidden; // in order
} Draft;

typedef struct {
    // Writes syntax that is known to be missing as syntax of the same shape that is not.
    void (*respell)(Draft *draft);
    // Puts one expression in place of each statement or header that still does not parse, and adds
    // that to `hidden`. The code around it can then be read.
    void (*hide)(Draft *draft);
} NewerSyntax;

extern const NewerSyntax newer_python, newer_javascript;

Draft draft_of(Arena *arena, Str text);
Str draft_text(const Draft *draft);
// Whether some other text parses with no error.
bool draft_accepts(const Draft *draft, const char *text);
// Fills the span with spaces, line ends included, after `start`, which has to fit.
void draft_overwrite(Draft *draft, Span span, const char *start);
