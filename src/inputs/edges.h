// Inputs at the edges: the limits of types, every order of magnitude, long and foreign texts, and
// what the code's own strings and regular expressions suggest. They keep to what is declared, but
// not to the examples' habits, so they suit a search for differences and not an exercise's vetting.
#pragma once

#include "inputs/domain.h"

// It remembers what was tried, so that each edge has its turn, and what proved costly.
typedef struct Edges Edges;

typedef enum {
    EDGE_CALLER, // only what a real caller could send is varied
    EDGE_STATE,  // the fields of objects and the globals too
    EDGE_FAR,    // what a caller could send, far larger, smaller or longer, or in another script
} EdgeKind;

// It lives in `arena`, and belongs to one thread. The domain must outlive it.
Edges *edges_open(Arena *arena, const Domain *domain, uint64_t seed);

// `from`, with one part or a few varied. It is `from` itself when no way was found.
Input edges_vary(Edges *edges, Arena *arena, Input from, EdgeKind kind);
// `from`, varied so that a value that the code computed as `seen` may become `wanted`: a number, a
// length, or the digits in a text.
Input edges_steer(Edges *edges, Arena *arena, Input from, double seen, double wanted);

// Whether it is the first input in which something that the change reads is there at all, or has
// that kind or truth. An option often matters only together with another odd part.
bool edges_note_form(Edges *edges, Input input);

// For an input whose run was costly: its huge numbers and lengths are not tried again, nor after a
// hang its merely large ones. Says whether any is huge; if so, a hang is no evidence, as the run
// may only have been long.
bool edges_note_costly(Edges *edges, Input input, bool has_hung);
// Whether an input, however it was made, has a number or a length that has proved too costly.
bool edges_rule_out(Edges *edges, Input input);

// How far these inputs reach, as in "value from -1e+300 to 1e+300, and name up to 70,000
// characters". NULL when they have no numbers, texts or lists.
const char *edges_range(Arena *arena, const Domain *domain, Inputs tried);
