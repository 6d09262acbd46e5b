#include "inputs/grammar.h"

enum { MOST_TRIES = 40 };

typedef struct {
    const Grammar *grammar;
    Arena *arena;
    Random *random;
    Places places;
    size_t at;
    const Tree *tree; // at that place
} Spot;

// Each gives another tree for the spot, or NULL when it does not apply.
typedef const Tree *Mutation(const Spot *spot);

static const Tree *regrow(const Spot *spot) {
    return grammar_generate(spot->grammar, spot->arena, spot->random, spot->tree->rule);
}

static const Tree *cut_back(const Spot *spot) {
    return spot->tree->rule->shortest;
}

static const Tree *fill(const Spot *spot, size_t alternative, const Tree **kids) {
    const Alternative *terms = &spot->tree->rule->alternatives.items[alternative];
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i].rule && !kids[i])
            kids[i] =
                grammar_generate(spot->grammar, spot->arena, spot->random, terms->items[i].rule);
    return tree_make(spot->arena, spot->tree->rule, alternative, kids);
}

static const Tree *switch_alternative(const Spot *spot) {
    size_t count = spot->tree->rule->alternatives.count;
    if (count < 2)
        return NULL;
    size_t other = (spot->tree->alternative + 1 + random_below(spot->random, count - 1)) % count;
    return fill(spot, other, tree_reuse_kids(spot->arena, spot->tree, other));
}

// One of the places from `from` to `to` whose rule is `rule` and whose text is not the spot's.
static const Tree *pick_other(const Spot *spot, const Rule *rule, size_t from, size_t to) {
    const Tree *chosen = NULL;
    size_t seen = 0;
    for (size_t i = from; i < to; i++) {
        const Tree *tree = spot->places.items[i].tree;
        if (tree->rule == rule && !str_equal(tree->text, spot->tree->text) &&
            random_below(spot->random, ++seen) == 0)
            chosen = tree;
    }
    return chosen;
}

static const Tree *copy_another(const Spot *spot) {
    return pick_other(spot, spot->tree->rule, 0, spot->places.count);
}

static const Tree *hoist(const Spot *spot) {
    return pick_other(spot, spot->tree->rule, spot->at, spot->places.items[spot->at].end);
}

// Puts the tree inside a new one of its rule: one more item in a list, or one more level.
static const Tree *wrap(const Spot *spot) {
    const Rule *rule = spot->tree->rule;
    if (!rule->is_recursive)
        return NULL;
    size_t alternative = 0;
    size_t term = 0;
    size_t seen = 0;
    for (size_t i = 0; i < rule->alternatives.count; i++)
        for (size_t j = 0; j < rule->alternatives.items[i].count; j++) {
            const Rule *kid = rule->alternatives.items[i].items[j].rule;
            if (kid && rule_reaches(kid, rule) && random_below(spot->random, ++seen) == 0) {
                alternative = i;
                term = j;
            }
        }
    const Alternative *terms = &rule->alternatives.items[alternative];
    const Tree **kids = NEW_ARRAY(spot->arena, const Tree *, terms->count);
    kids[term] = grammar_generate_around(spot->grammar, spot->arena, spot->random,
                                         terms->items[term].rule, spot->tree);
    return fill(spot, alternative, kids);
}

static const Tree *nudge_number(const Spot *spot) {
    if (!spot->tree->rule->is_number)
        return NULL;
    double value = tree_number(spot->arena, spot->tree);
    const Tree *other = spot->places.items[places_pick(spot->places, spot->random)].tree;
    double near = other->rule->is_number ? tree_number(spot->arena, other) : 0;
    double choices[] = {value + 1, value - 1, value + 1, value - 1, -value,
                        value * 2, near,      near + 1,  near - 1};
    return tree_of_number(spot->grammar, spot->arena, spot->tree->rule,
                          choices[random_below(spot->random, COUNT_OF(choices))]);
}

const Tree *tree_mutate_at(const Grammar *grammar, Arena *arena, Random *random, Places places,
                           size_t at) {
    static Mutation *const mutations[] = {
        regrow, cut_back, switch_alternative, switch_alternative, copy_another,
        hoist,  wrap,     nudge_number,       nudge_number,
    };
    Spot spot = {grammar, arena, random, places, at, places.items[at].tree};
    const Tree *with = NULL;
    while (!with)
        with = mutations[random_below(random, COUNT_OF(mutations))](&spot);
    return tree_replace(arena, places, at, with);
}

static bool can_hold(const Rule *rule, const Tree *tree) {
    return rule && (rule == tree->rule || rule_reaches(rule, tree->rule));
}

// A tree for the spot that holds both its present one and `inner`, or NULL.
static const Tree *join(const Spot *spot, const Tree *inner) {
    const Rule *rule = spot->tree->rule;
    size_t alternative = 0;
    size_t old = 0;
    size_t new = 0;
    size_t seen = 0;
    for (size_t i = 0; i < rule->alternatives.count; i++) {
        const Alternative *terms = &rule->alternatives.items[i];
        for (size_t j = 0; j < terms->count; j++)
            for (size_t k = 0; can_hold(terms->items[j].rule, spot->tree) && k < terms->count; k++)
                if (k != j && can_hold(terms->items[k].rule, inner) &&
                    random_below(spot->random, ++seen) == 0) {
                    alternative = i;
                    old = j;
                    new = k;
                }
    }
    if (!seen)
        return NULL;
    const Alternative *terms = &rule->alternatives.items[alternative];
    const Tree **kids = NEW_ARRAY(spot->arena, const Tree *, terms->count);
    kids[old] = grammar_generate_around(spot->grammar, spot->arena, spot->random,
                                        terms->items[old].rule, spot->tree);
    kids[new] = grammar_generate_around(spot->grammar, spot->arena, spot->random,
                                        terms->items[new].rule, inner);
    return fill(spot, alternative, kids);
}

const Tree *tree_insert(const Grammar *grammar, Arena *arena, Random *random, Places places,
                        size_t within, const Tree *inner) {
    Spot spot = {grammar, arena, random, places};
    size_t seen = 0;
    for (size_t i = within; i < places.items[within].end; i++) {
        const Rule *rule = places.items[i].tree->rule;
        size_t weight = !can_hold(rule, inner) ? 0 : rule->is_recursive ? 4 : 1;
        seen += weight;
        if (weight && random_below(random, seen) < weight)
            spot.at = i;
    }
    if (!seen)
        return NULL;
    spot.tree = places.items[spot.at].tree;
    const Tree *with = random_below(random, 8) ? join(&spot, inner) : NULL;
    if (!with)
        with = grammar_generate_around(grammar, arena, random, spot.tree->rule, inner);
    return tree_replace(arena, places, spot.at, with);
}

// The rule whose hash is least wins, and then one of its places.
size_t places_pick(Places places, Random *random) {
    uint64_t salt = random_next(random);
    uint64_t least = UINT64_MAX;
    size_t chosen = 0;
    size_t seen = 0;
    for (size_t i = 0; i < places.count; i++) {
        uint64_t hash = random_next(&(Random){salt + places.items[i].tree->rule->index});
        if (hash < least) {
            least = hash;
            seen = 0;
        }
        if (hash == least && random_below(random, ++seen) == 0)
            chosen = i;
    }
    return chosen;
}

const Tree *tree_mutate(const Grammar *grammar, Arena *arena, Random *random, const Tree *tree) {
    Places places = tree_places(arena, tree);
    for (size_t tries = 0; tries < MOST_TRIES; tries++) {
        size_t at = places_pick(places, random);
        // A rule that only names a sequence is left to its parts, to keep the change small.
        if (places.items[at].tree->rule->alternatives.count == 1 &&
            !places.items[at].tree->rule->is_number && tries < MOST_TRIES / 2)
            continue;
        const Tree *mutant = tree_mutate_at(grammar, arena, random, places, at);
        if (!str_equal(mutant->text, tree->text))
            return mutant;
    }
    return tree;
}
