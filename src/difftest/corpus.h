// The inputs on which the variants of a subject are run: its examples, and generated ones.
#pragma once

#include "difftest/comparison.h"
#include "difftest/variant.h"
#include "inputs/edges.h"
#include "inputs/invariants.h"

typedef struct {
    Arena *arena; // that holds it all
    Domain domain;
    const Invariants *invariants; // that generated inputs keep; may be NULL
    Inputs inputs;                // the examples, then generated ones that take different paths
    Inputs held_out;              // half as many again, which are not chosen by their paths
    Inputs edges;                 // see corpus_add_edges
    Random random;
    Map seen;
} Corpus;

// What is known of a subject's inputs. The examples are the configured ones, then `captured`, then
// the inputs of the cases. `units` hold the subject's source, and may be empty.
MUST_CHECK Error *corpus_domain(Arena *arena, const Config *config, Units units, Inputs captured,
                                Cases cases, Domain *domain);

// Fills the corpus anew from its `domain`, with up to `count` generated `inputs`. Where `unedited`
// is warm, twice as many are made and run on it, and those whose paths are rarest are kept.
MUST_CHECK Error *corpus_fill(Corpus *corpus, Arena *arena, Variant *unedited, size_t count);
// Appends to `inputs` up to `count` that the corpus has not made before.
void corpus_generate(Corpus *corpus, size_t count, Inputs *inputs);
// After corpus_fill: sets `edges` to up to `count` inputs that a real caller could send, though
// they need not keep the examples' habits. None is costly for `unedited`, on which they have run.
MUST_CHECK Error *corpus_add_edges(Corpus *corpus, Variant *unedited, size_t count);
// The corpus's `inputs`, and then those that are held out.
Inputs corpus_all(const Corpus *corpus);

// Whether a program prints answers to these inputs and never returns 0. As with cases, its exit
// status then means nothing.
MUST_CHECK Error *corpus_takes_any_status(Variant *variant, Inputs inputs, bool *takes_any);

// Sets `*found` to the shortest of `inputs` on which the two sides differ, made as simple as it can
// be while they end as they did. One that a real caller could send goes first. Its text's data is
// NULL when they agree on all.
MUST_CHECK Error *corpus_distinguish(const Corpus *corpus, Comparator comparator, Inputs inputs,
                                     Input *found);

// A comparator for inputs that come from `edges`. It tells those of costly runs, and a hang on a
// huge input is invalid. It lives in `arena`.
Comparator corpus_guard(Arena *arena, Edges *edges, Comparator comparator);
