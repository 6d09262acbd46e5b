// Regular expressions, as trees, for showing what an automaton accepts.
#pragma once

#include "explain/predicate/automaton.h"

typedef enum { REGEX_EMPTY, REGEX_SET, REGEX_CONCAT, REGEX_UNION, REGEX_STAR } RegexTreeKind;

typedef struct RegexTree RegexTree;

struct RegexTree {
    RegexTreeKind kind;
    const RegexTree *first, *second;
    bool has[256]; // the bytes of a set
    size_t size;   // in nodes
};

// Of whole texts. NULL when the automaton accepts none.
const RegexTree *regex_tree_of(Arena *arena, const Automaton *automaton);
// As PCRE with the s flag reads it, with the anchors that it needs.
const char *regex_tree_text(Arena *arena, const RegexTree *pattern);
bool regex_tree_is_anything(const RegexTree *pattern);
