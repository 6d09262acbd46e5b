// Ways to make a tree from parts of another, which mutation and shrinking share.
#pragma once

#include "inputs/grammar.h"

// The kids for another alternative of a tree's rule: the tree's own where one fits, else NULL.
const Tree **kids_reused(Arena *arena, const Tree *tree, size_t alternative);
// A tree of a rule that derives numbers with this value, or NULL when no usual spelling is one.
const Tree *tree_of_number(const Grammar *grammar, Arena *arena, const Rule *rule, double value);
// The value of a tree whose rule derives numbers.
double tree_number(Arena *arena, const Tree *tree);
