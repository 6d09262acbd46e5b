// Making inputs and changing their parts, whether they are trees or fields. A function that returns
// a view gives NULL where the result would not be a valid input. The view of a tree need not be
// the one that its text parses to.
#pragma once

#include "difftest/comparison.h"
#include "explain/view.h"

typedef struct {
    Arena *arena;
    Random *random;
    Values constants;        // worth trying in any part
    const Contrast *subject; // for formulas that need it
    Error *error;            // the subject's first
} Writer;

static inline bool writer_chance(Writer *writer, size_t one_in) {
    return random_below(writer->random, one_in) == 0;
}

const View *rewrite_generate(Writer *writer, const Schema *schema);
// Changes one random part, at times to a constant or to the value of another.
const View *rewrite_mutate(Writer *writer, const View *view);
// Puts one of the constants into a random part that can take it.
const View *rewrite_with_constant(Writer *writer, const View *view);
// Changes something in this part.
const View *rewrite_within(Writer *writer, const View *view, const Part *part);
// Tries to give `within` one more part of a kind.
const View *rewrite_adding(Writer *writer, const View *view, const Part *within, const Kind *kind);

const View *rewrite_number(Writer *writer, const View *view, const Part *part, double number);
const View *rewrite_text(Writer *writer, const View *view, const Part *part, Str text);
// Puts `text` into the part's own at a random place.
const View *rewrite_inserting(Writer *writer, const View *view, const Part *part, Str text);
// Drops or repeats items of a list, or characters of text.
const View *rewrite_length(Writer *writer, const View *view, const Part *part, double length);
const View *rewrite_null(Writer *writer, const View *view, const Part *part);
