// A grammar as the parser reads it. A slot is a position in an alternative: before a nonterminal,
// before one byte of text, or at the end. Those of an alternative are consecutive.
#pragma once

#include "inputs/grammar.h"

enum { END_OF_TEXT = 256 };

// A set of bytes, and perhaps END_OF_TEXT.
typedef struct {
    uint64_t words[5];
} SlotLookahead;

typedef struct {
    const GrammarRule *rule;
    size_t alternative;
    const GrammarRule *wants; // the nonterminal that comes next, or NULL
    bool is_end;
    const GrammarTree *constant; // at the end of an alternative with no nonterminal: its one tree
    SlotLookahead next;          // what can come next in a text of the start rule, or of any other
} GrammarSlot;

typedef struct GrammarSlots {
    Array(GrammarSlot) all;
    Indexes *firsts;       // by rule: the first slot of each alternative that is not empty
    SlotLookahead *starts; // by rule: the bytes that can start it
} GrammarSlots;

// `rules` are all of a grammar, in their order of use.
const GrammarSlots *slots_make(Arena *arena, const GrammarRule **rules, size_t count);

static inline bool lookahead_has(const SlotLookahead *set, unsigned symbol) {
    return set->words[symbol / 64] >> symbol % 64 & 1;
}
