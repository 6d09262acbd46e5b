// Random changes to derivation trees.
#include "inputs/grammar.h"

enum { MOST_TRIES = 40 };

typedef struct {
    const Grammar *grammar;
    Arena *arena;
    Random *random;
    GrammarPlaces places;
    size_t at;
    const GrammarTree *tree; // at that place
} MutationSite;

// Each gives another tree for the site, or NULL when it does not apply.
typedef const GrammarTree *Mutation(const MutationSite *site);

static const GrammarTree *regenerate(const MutationSite *site) {
    return grammar_generate(site->grammar, site->arena, site->random, site->tree->rule);
}

static const GrammarTree *shortest(const MutationSite *site) {
    return site->tree->rule->shortest;
}

static const GrammarTree *fill(const MutationSite *site, size_t alternative,
                               const GrammarTree **kids) {
    const GrammarAlternative *terms = &site->tree->rule->alternatives.items[alternative];
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i].rule && !kids[i])
            kids[i] =
                grammar_generate(site->grammar, site->arena, site->random, terms->items[i].rule);
    return tree_make(site->arena, site->tree->rule, alternative, kids);
}

static const GrammarTree *switch_alternative(const MutationSite *site) {
    size_t count = site->tree->rule->alternatives.count;
    if (count < 2)
        return NULL;
    size_t other = (site->tree->alternative + 1 + random_below(site->random, count - 1)) % count;
    return fill(site, other, tree_reuse_kids(site->arena, site->tree, other));
}

// One of the places from `from` to `to` whose rule is `rule` and whose text is not the site's.
static const GrammarTree *pick_other(const MutationSite *site, const GrammarRule *rule, size_t from,
                                     size_t to) {
    const GrammarTree *chosen = NULL;
    size_t seen = 0;
    for (size_t i = from; i < to; i++) {
        const GrammarTree *tree = site->places.items[i].tree;
        if (tree->rule == rule && !str_equal(tree->text, site->tree->text) &&
            random_below(site->random, ++seen) == 0)
            chosen = tree;
    }
    return chosen;
}

static const GrammarTree *copy_another(const MutationSite *site) {
    return pick_other(site, site->tree->rule, 0, site->places.count);
}

static const GrammarTree *hoist(const MutationSite *site) {
    return pick_other(site, site->tree->rule, site->at, site->places.items[site->at].end);
}

// Puts the tree inside a new one of its rule: one more item in a list, or one more level.
static const GrammarTree *wrap(const MutationSite *site) {
    const GrammarRule *rule = site->tree->rule;
    if (!rule->is_recursive)
        return NULL;
    size_t alternative = 0;
    size_t term = 0;
    size_t seen = 0;
    for (size_t i = 0; i < rule->alternatives.count; i++)
        for (size_t j = 0; j < rule->alternatives.items[i].count; j++) {
            const GrammarRule *kid = rule->alternatives.items[i].items[j].rule;
            if (kid && rule_reaches(kid, rule) && random_below(site->random, ++seen) == 0) {
                alternative = i;
                term = j;
            }
        }
    const GrammarAlternative *terms = &rule->alternatives.items[alternative];
    const GrammarTree **kids = NEW_ARRAY(site->arena, const GrammarTree *, terms->count);
    kids[term] = grammar_generate_around(site->grammar, site->arena, site->random,
                                         terms->items[term].rule, site->tree);
    return fill(site, alternative, kids);
}

static const GrammarTree *nudge_number(const MutationSite *site) {
    if (!site->tree->rule->is_number)
        return NULL;
    double value = tree_number(site->arena, site->tree);
    const GrammarTree *other = site->places.items[places_pick(site->places, site->random)].tree;
    double near = other->rule->is_number ? tree_number(site->arena, other) : 0;
    double choices[] = {value + 1, value - 1, value + 1, value - 1, -value,
                        value * 2, near,      near + 1,  near - 1};
    return tree_of_number(site->grammar, site->arena, site->tree->rule,
                          choices[random_below(site->random, COUNT_OF(choices))]);
}

const GrammarTree *tree_mutate_at(const Grammar *grammar, Arena *arena, Random *random,
                                  GrammarPlaces places, size_t at) {
    static Mutation *const mutations[] = {
        regenerate, shortest, switch_alternative, switch_alternative, copy_another,
        hoist,      wrap,     nudge_number,       nudge_number,
    };
    MutationSite site = {grammar, arena, random, places, at, places.items[at].tree};
    const GrammarTree *with = NULL;
    while (!with)
        with = mutations[random_below(random, COUNT_OF(mutations))](&site);
    return tree_replace(arena, places, at, with);
}

static bool can_hold(const GrammarRule *rule, const GrammarTree *tree) {
    return rule && (rule == tree->rule || rule_reaches(rule, tree->rule));
}

// A tree for the site that holds both its present one and `inner`, or NULL.
static const GrammarTree *join(const MutationSite *site, const GrammarTree *inner) {
    const GrammarRule *rule = site->tree->rule;
    size_t alternative = 0;
    size_t old = 0;
    size_t new = 0;
    size_t seen = 0;
    for (size_t i = 0; i < rule->alternatives.count; i++) {
        const GrammarAlternative *terms = &rule->alternatives.items[i];
        for (size_t j = 0; j < terms->count; j++)
            for (size_t k = 0; can_hold(terms->items[j].rule, site->tree) && k < terms->count; k++)
                if (k != j && can_hold(terms->items[k].rule, inner) &&
                    random_below(site->random, ++seen) == 0) {
                    alternative = i;
                    old = j;
                    new = k;
                }
    }
    if (!seen)
        return NULL;
    const GrammarAlternative *terms = &rule->alternatives.items[alternative];
    const GrammarTree **kids = NEW_ARRAY(site->arena, const GrammarTree *, terms->count);
    kids[old] = grammar_generate_around(site->grammar, site->arena, site->random,
                                        terms->items[old].rule, site->tree);
    kids[new] = grammar_generate_around(site->grammar, site->arena, site->random,
                                        terms->items[new].rule, inner);
    return fill(site, alternative, kids);
}

const GrammarTree *tree_insert(const Grammar *grammar, Arena *arena, Random *random,
                               GrammarPlaces places, size_t within, const GrammarTree *inner) {
    MutationSite site = {grammar, arena, random, places};
    size_t seen = 0;
    for (size_t i = within; i < places.items[within].end; i++) {
        const GrammarRule *rule = places.items[i].tree->rule;
        size_t weight = !can_hold(rule, inner) ? 0 : rule->is_recursive ? 4 : 1;
        seen += weight;
        if (weight && random_below(random, seen) < weight)
            site.at = i;
    }
    if (!seen)
        return NULL;
    site.tree = places.items[site.at].tree;
    const GrammarTree *with = random_below(random, 8) ? join(&site, inner) : NULL;
    if (!with)
        with = grammar_generate_around(grammar, arena, random, site.tree->rule, inner);
    return tree_replace(arena, places, site.at, with);
}

// The rule whose hash is least wins, and then one of its places.
size_t places_pick(GrammarPlaces places, Random *random) {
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

const GrammarTree *tree_mutate(const Grammar *grammar, Arena *arena, Random *random,
                               const GrammarTree *tree) {
    GrammarPlaces places = tree_places(arena, tree);
    for (size_t tries = 0; tries < MOST_TRIES; tries++) {
        size_t at = places_pick(places, random);
        // A rule that only names a sequence is left to its parts, to keep the change small.
        if (places.items[at].tree->rule->alternatives.count == 1 &&
            !places.items[at].tree->rule->is_number && tries < MOST_TRIES / 2)
            continue;
        const GrammarTree *mutant = tree_mutate_at(grammar, arena, random, places, at);
        if (!str_equal(mutant->text, tree->text))
            return mutant;
    }
    return tree;
}
