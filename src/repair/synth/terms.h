// The expressions with which synthesis fills a hole, cheapest first.
#pragma once

#include "repair/edit.h"
#include "repair/validate/equivalence_tree.h"

typedef struct {
    const Node *code;
    RankPrice price;
    size_t serial;
} Filling;

typedef Array(Filling) Fillings;

// What terms are made from.
typedef struct {
    Maker maker;
    const Edit *hole;
    const Site *site;
    SiteRecord
        sample;   // of a failing probe; it shows which values are numbers, and suggests constants
    Str expected; // that probe's output, if it is a case
    bool is_deep;
} TermSource;

// Single tests: comparisons, truth, null.
Fillings terms_conditions(const TermSource *source);
// Constants, and one operation on the hole's own expression or on two values.
Fillings terms_values(const TermSource *source);
// One more operation on each of `simple` that extends the hole's own expression.
Fillings terms_extended(const TermSource *source, Fillings simple);
// The cheapest few conjunctions and disjunctions of `tests` that give exactly the angelic values.
// There are too many pairs to try, so they are solved for.
Fillings terms_pairs(Maker maker, const Site *site, Fillings tests, AngelicValues angelic);
