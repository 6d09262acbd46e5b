// Comparing the calls that the tests make to one function in two versions.
#pragma once

#include "explain/explain.h"
#include "oracle/calls.h"

typedef struct {
    size_t compared; // calls that began alike in both versions
    size_t reached;  // those of them that ran a changed statement of the function
    size_t unpaired; // calls that ran such a statement in the new version, and have no old one
    ExplainWitnesses differences; // the shortest first; each input is a call's arguments
    Inputs differing_inputs;      // of those that are exact
} CallPairs;

// `again` is a second run of the old version, which shows what varies by itself; it may be empty.
// `function` is the index, and `nodes` are the function in the two versions.
CallPairs calls_compare(Arena *arena, size_t function, const Node *const nodes[2], Calls old,
                        Calls again, Calls new);
