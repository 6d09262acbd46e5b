// What code does with each name, as a part of reading its clues. Only inputs/clues.c uses this.
#pragma once

#include "inputs/clues.h"

typedef struct {
    Str target, source; // names; the first is given the second, or a copy of it
} NameAlias;

typedef struct {
    Arena *arena;
    InputClues *clues;
    Map visited;     // of nodes
    Map literals;    // those that were added
    Map definitions; // of Nodes, by name
    Array(NameAlias) aliases;
} ClueReader;

// Notes the functions and the values that a file defines. This comes first.
void uses_find_definitions(ClueReader *reader, const Unit *unit);
// What the file defines under the name of a node, or NULL.
const Nodes *uses_definitions(ClueReader *reader, const Node *node);
// Notes what is done with the name of one node.
void uses_read(ClueReader *reader, const Node *node, DomainInterest interest);
// What a node assigns to a name that the change reads, or NULL.
const Node *uses_feeding_change(ClueReader *reader, const Node *node);
// Notes that what is done with a copy is done with the original. This comes last.
void uses_merge_aliases(ClueReader *reader);
