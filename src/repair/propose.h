// Asking every source of candidates for edits. propose.c has their table.
#pragma once

#include "repair/clues.h"
#include "repair/edit.h"

// The priced edits for the marked nodes in `region`. They live in `arena`.
Edits propose_edits(Arena *arena, Nodes region, const Clues *clues);

// The name of each operator in turn, then NULL.
const char *propose_operator_name(size_t index);
