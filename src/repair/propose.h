// Running every operator over a part of the code.
#pragma once

#include "repair/clues.h"
#include "repair/edit.h"

// The edits of the marked nodes in `region`, of the functions around them, of the declarations
// that they use and of their copies in the same file, then those made at all like sites.
Edits propose_edits(Arena *arena, Nodes region, const Clues *clues);

// The name of each operator in turn, then NULL.
const char *propose_operator_name(size_t index);
// The kind of mistake that an edit mends, as in "a wrong variable". It quotes no code.
const char *propose_mistake(const Edit *edit);
