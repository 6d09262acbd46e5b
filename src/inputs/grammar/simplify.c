// Every step makes the text simpler in a well-founded order, so shrinking ends, even when each
// result is parsed anew.
#include "base/map.h"
#include "inputs/grammar.h"

#include <math.h>

enum {
    MOST_PLACES = 4000,   // of a larger tree, only some are tried
    MOST_BYTES = 8 << 20, // of the results together
    FEW_ALTERNATIVES = 12,
};

typedef struct {
    size_t at;
    const GrammarTree *with;
    size_t saved; // bytes
    size_t order;
} Replacement;

typedef struct {
    const Grammar *grammar;
    Arena *arena;
    GrammarPlaces places;
    Array(Replacement) steps;
} Simplifier;

static void offer(Simplifier *simplifier, size_t at, const GrammarTree *with) {
    Str old = simplifier->places.items[at].tree->text;
    if (with && text_is_simpler(with->text, old))
        array_push(simplifier->arena, &simplifier->steps,
                   (Replacement){at, with, old.size - with->text.size, simplifier->steps.count});
}

// The nearest trees of the same rule below a place, and some that are farther down.
static void offer_descendants(Simplifier *simplifier, size_t at) {
    const GrammarPlace *places = simplifier->places.items;
    const GrammarRule *rule = places[at].tree->rule;
    size_t covered = at;
    size_t seen = 0;
    for (size_t i = at + 1; rule->is_recursive && i < places[at].end; i++) {
        if (places[i].tree->rule != rule)
            continue;
        seen++;
        if (i >= covered || (seen & (seen - 1)) == 0)
            offer(simplifier, at, places[i].tree);
        covered = MAX(covered, places[i].end);
    }
}

static void offer_alternatives(Simplifier *simplifier, size_t at) {
    const GrammarTree *tree = simplifier->places.items[at].tree;
    size_t count = tree->rule->alternatives.count;
    for (size_t i = 0; i < count; i++)
        if (i != tree->alternative && (count <= FEW_ALTERNATIVES || tree->nodes > 1 || i < 2))
            offer(simplifier, at,
                  tree_make(simplifier->arena, tree->rule, i,
                            tree_reuse_kids(simplifier->arena, tree, i)));
}

static void offer_numbers(Simplifier *simplifier, size_t at) {
    const GrammarPlace *place = &simplifier->places.items[at];
    const GrammarRule *rule = place->tree->rule;
    if (!rule->is_number || (at && simplifier->places.items[place->parent].tree->rule->is_number))
        return;
    double value = tree_number(simplifier->arena, place->tree);
    double sign = value < 0 ? -1 : 1;
    double smaller[] = {1, sign, fabs(value), trunc(value), trunc(value / 2), value - sign};
    for (size_t i = 0; i < COUNT_OF(smaller); i++)
        offer(simplifier, at,
              tree_of_number(simplifier->grammar, simplifier->arena, rule, smaller[i]));
}

static int largest_first(const void *left, const void *right) {
    const Replacement *a = left;
    const Replacement *b = right;
    return a->saved != b->saved ? ORDER(b->saved, a->saved) : ORDER(a->order, b->order);
}

GrammarTrees tree_simplify(const Grammar *grammar, Arena *arena, const GrammarTree *tree) {
    enum { TOP = 100 };
    Simplifier simplifier = {
        .grammar = grammar, .arena = arena, .places = tree_places(arena, tree)};
    size_t count = simplifier.places.count;
    size_t stride = count <= MOST_PLACES ? 1 : count / TOP;
    for (size_t at = 0; at < count; at += at < TOP ? 1 : stride) {
        offer(&simplifier, at, simplifier.places.items[at].tree->rule->shortest);
        offer_descendants(&simplifier, at);
        offer_alternatives(&simplifier, at);
        offer_numbers(&simplifier, at);
    }
    array_sort(&simplifier.steps, largest_first);
    GrammarTrees simpler = {0};
    Map seen = {0};
    size_t bytes = 0;
    for (size_t i = 0; i < simplifier.steps.count && bytes < MOST_BYTES; i++) {
        const Replacement *step = &simplifier.steps.items[i];
        const GrammarTree *result = tree_replace(arena, simplifier.places, step->at, step->with);
        bytes += result->text.size + simplifier.places.items[step->at].depth * sizeof(GrammarTree);
        if (map_add(arena, &seen, result->text))
            array_push(arena, &simpler, result);
    }
    return simpler;
}
