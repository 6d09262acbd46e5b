// Regular expressions, as trees, for showing what an automaton accepts.
#pragma once

#include "explain/automaton.h"

typedef enum { PATTERN_EMPTY, PATTERN_SET, PATTERN_THEN, PATTERN_EITHER, PATTERN_STAR } PatternKind;

typedef struct Pattern Pattern;

struct Pattern {
    PatternKind kind;
    const Pattern *first, *second;
    bool has[256]; // the bytes of a set
    size_t size;   // in nodes
};

// Of whole texts. NULL when the automaton accepts none.
const Pattern *pattern_of(Arena *arena, const Automaton *automaton);
// As PCRE with the s flag reads it, with the anchors that it needs.
const char *pattern_text(Arena *arena, const Pattern *pattern);
bool pattern_is_anything(const Pattern *pattern);
