// The shape that some values have in common.
#pragma once

#include "inputs/clues.h"

typedef struct {
    const char *name;
    const Shape *implied; // by a signature; may be NULL
    const Type *type;     // where types are static; otherwise NULL
    Values samples;
    Values defaults; // further values that it is known to take
    Strs members;    // that are known to be read from it
} ShapeEvidence;

// A shape that all the samples fit. With `clues`, which may be NULL, so do the values and the
// members that the code suggests, and `seen` is filled throughout.
Shape *shape_infer(Arena *arena, const InputClues *clues, ShapeEvidence evidence);

// Makes lengths of those of `fields` that were the length of another in every sample. `symbols` are
// their declarations, where types are static, and `function` is NULL unless they are its
// parameters. `columns` holds, for each field, its value in each sample.
void shape_tie_lengths(Arena *arena, Fields fields, Symbols symbols, const Node *function,
                       const Values *columns);
// Sets each such length among `values`, which are those of `fields`, and in all that they hold.
void shape_set_lengths(Arena *arena, Fields fields, Values values);

// Sets `*copy` to a copy that shares nothing with its call, so that another call can be given it.
// False when it holds what only its own call has.
bool value_detach(Arena *arena, const Value *value, Value *copy);
