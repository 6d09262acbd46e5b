// Making inputs and changing their parts, whether they are trees or fields. A function that returns
// a view gives NULL where the result would not be a valid input. The view of a tree need not be
// the one that its text parses to.
#pragma once

#include "difftest/comparison.h"
#include "explain/predicate/view.h"

typedef struct {
    Arena *arena;
    Random *random;
    Values constants;          // worth trying in any part
    const Comparator *subject; // for formulas that need it
    Error *error;              // the subject's first
} Rewriter;

static inline bool rewriter_chance(Rewriter *rewriter, size_t one_in) {
    return random_below(rewriter->random, one_in) == 0;
}

const View *rewrite_generate(Rewriter *rewriter, const InputModel *model);
// Changes one random part, at times to a constant or to the value of another.
const View *rewrite_mutate(Rewriter *rewriter, const View *view);
// Puts one of the constants into a random part that can take it.
const View *rewrite_with_constant(Rewriter *rewriter, const View *view);
// Changes something in this part.
const View *rewrite_within(Rewriter *rewriter, const View *view, const ViewPart *part);
// Tries to give `within` one more part of a kind.
const View *rewrite_adding(Rewriter *rewriter, const View *view, const ViewPart *within,
                           const PartKind *kind);

const View *rewrite_number(Rewriter *rewriter, const View *view, const ViewPart *part,
                           double number);
const View *rewrite_text(Rewriter *rewriter, const View *view, const ViewPart *part, Str text);
// Puts `text` into the part's own at a random place.
const View *rewrite_inserting(Rewriter *rewriter, const View *view, const ViewPart *part, Str text);
// Drops or repeats items of a list, or characters of text.
const View *rewrite_length(Rewriter *rewriter, const View *view, const ViewPart *part,
                           double length);
const View *rewrite_null(Rewriter *rewriter, const View *view, const ViewPart *part);
// Gives a field one of the values that it was seen to have, of which part_type says `type`.
const View *rewrite_as_type(Rewriter *rewriter, const View *view, const ViewPart *part, Str type);
// Of an argument or a member that is optional.
const View *rewrite_leaving_out(Rewriter *rewriter, const View *view, const ViewPart *part);
