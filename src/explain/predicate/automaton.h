// Small finite automata over bytes, for conditions that only a regular expression can state.
#pragma once

#include "base/str.h"

typedef enum {
    CLASS_DIGIT,
    CLASS_UPPER,
    CLASS_LOWER,
    CLASS_SPACE,
    CLASS_LETTER,
    CLASS_PUNCTUATION,
    CLASS_NON_ASCII,
} ByteClass;

enum { CLASS_COUNT = CLASS_NON_ASCII + 1 };

bool byte_class_has(ByteClass class, char byte);

enum { MAX_STATES = 5, MAX_SYMBOLS = 12 };

// It starts in state 0. Symbol 0 stands for all bytes that nothing sets apart.
typedef struct {
    uint8_t states, symbols;
    uint8_t accepting; // a bit for each state
    uint8_t symbol_of[256];
    uint8_t next[MAX_STATES][MAX_SYMBOLS];
} Automaton;

bool automaton_accepts(const Automaton *automaton, Str text);
// In the units of an expression's cost.
double automaton_cost(const Automaton *automaton);

typedef struct {
    Str text;
    bool is_accepted;
} AutomatonExample;

typedef Array(AutomatonExample) AutomatonExamples;

// The one with the fewest moves that gets all `examples` right. It can tell the first few of
// `bytes` apart, and digits, letters and spaces. False when a search of bounded length finds none.
bool automaton_learn(Arena *arena, AutomatonExamples examples, Str bytes, Automaton *automaton);
