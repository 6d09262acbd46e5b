// Random trees. Each tree has its own fuel, which each recursion uses up, and its own probability
// for the recursion of each rule. So one has long numbers and no nesting, and the next the reverse.
#include "inputs/grammar.h"

#include <assert.h>

enum {
    MOST_NODES = 2000, // after these, all that is open gets its shortest tree
    REMEMBERED = 64,
    REPEAT_ONE_IN = 10,
};

typedef struct {
    Arena *arena;
    Random *random;
    uint64_t bias_seed;
    size_t fuel, nodes;
    const GrammarTree *latest[REMEMBERED]; // by a hash of the rule
} TreeGenerator;

static bool recurses(const GrammarRule *rule, const GrammarAlternative *alternative) {
    array_each (term, alternative)
        if (term->rule && rule_reaches(term->rule, rule))
            return true;
    return false;
}

static size_t choose_alternative(TreeGenerator *generator, const GrammarRule *rule) {
    static const size_t percents[] = {25, 40, 50, 50, 60, 75};
    size_t count = rule->alternatives.count;
    if (!rule->is_recursive)
        return random_below(generator->random, count);
    Random bias = {generator->bias_seed + rule->index};
    size_t percent = percents[random_below(&bias, COUNT_OF(percents))];
    bool wants_more = generator->fuel && random_below(generator->random, 100) < percent;
    size_t chosen = 0;
    size_t fitting = 0;
    for (size_t i = 0; i < count; i++)
        if (recurses(rule, &rule->alternatives.items[i]) == wants_more &&
            random_below(generator->random, ++fitting) == 0)
            chosen = i;
    if (fitting && !wants_more)
        return chosen;
    if (!generator->fuel)
        return rule->shortest->alternative;
    generator->fuel -= count > 1;
    return fitting ? chosen : random_below(generator->random, count);
}

static const GrammarTree *expand(TreeGenerator *generator, const GrammarRule *rule);

// Fills the kids that are NULL. It starts anywhere, so that the first does not get all the fuel.
static const GrammarTree *expand_kids(TreeGenerator *generator, const GrammarRule *rule,
                                      size_t alternative, const GrammarTree **kids) {
    const GrammarAlternative *terms = &rule->alternatives.items[alternative];
    size_t first = terms->count > 1 ? random_below(generator->random, terms->count) : 0;
    for (size_t i = 0; i < terms->count; i++) {
        size_t at = (first + i) % terms->count;
        if (terms->items[at].rule && !kids[at])
            kids[at] = expand(generator, terms->items[at].rule);
    }
    return tree_make(generator->arena, rule, alternative, kids);
}

static const GrammarTree **new_kids(Arena *arena, const GrammarRule *rule, size_t alternative) {
    return NEW_ARRAY(arena, const GrammarTree *, rule->alternatives.items[alternative].count);
}

static const GrammarTree *expand(TreeGenerator *generator, const GrammarRule *rule) {
    if (++generator->nodes > MOST_NODES)
        return rule->shortest;
    // Equal parts matter to programs, and chance alone seldom makes them.
    const GrammarTree **latest = &generator->latest[rule->index % REMEMBERED];
    if (*latest && (*latest)->rule == rule && (*latest)->nodes > 1 &&
        random_below(generator->random, REPEAT_ONE_IN) == 0) {
        generator->nodes += (*latest)->nodes;
        return *latest;
    }
    size_t alternative = choose_alternative(generator, rule);
    *latest =
        expand_kids(generator, rule, alternative, new_kids(generator->arena, rule, alternative));
    return *latest;
}

static TreeGenerator generator_new(Arena *arena, Random *random) {
    uint64_t bias_seed = random_next(random);
    return (TreeGenerator){arena, random, bias_seed, .fuel = (size_t)4 << random_below(random, 5)};
}

const GrammarTree *grammar_generate(const Grammar *grammar, Arena *arena, Random *random,
                                    const GrammarRule *rule) {
    assert(grammar->rules.items[rule->index] == rule);
    TreeGenerator generator = generator_new(arena, random);
    return expand(&generator, rule);
}

// How a rule is entered from one that is a step nearer to the top.
typedef struct {
    const GrammarRule *parent;
    size_t alternative, term;
    size_t depth;
    size_t ties; // the ways that are as short
} Descent;

// Breadth first, choosing evenly among the shortest ways.
static Descent *find_descents(const Grammar *grammar, Arena *arena, Random *random,
                              const GrammarRule *top) {
    Descent *descents = NEW_ARRAY(arena, Descent, grammar->rules.count);
    const GrammarRule **queue = NEW_ARRAY(arena, const GrammarRule *, grammar->rules.count);
    size_t count = 0;
    queue[count++] = top;
    for (size_t next = 0; next < count; next++) {
        const GrammarRule *rule = queue[next];
        size_t depth = descents[rule->index].depth + 1;
        for (size_t i = 0; i < rule->alternatives.count; i++)
            for (size_t j = 0; j < rule->alternatives.items[i].count; j++) {
                const GrammarRule *kid = rule->alternatives.items[i].items[j].rule;
                if (!kid || kid == top)
                    continue;
                Descent *descent = &descents[kid->index];
                if (!descent->parent)
                    queue[count++] = kid;
                else if (descent->depth < depth)
                    continue;
                if (random_below(random, ++descent->ties) == 0)
                    *descent = (Descent){rule, i, j, depth, descent->ties};
            }
    }
    return descents;
}

const GrammarTree *grammar_generate_around(const Grammar *grammar, Arena *arena, Random *random,
                                           const GrammarRule *rule, const GrammarTree *inner) {
    const Descent *descents = find_descents(grammar, arena, random, rule);
    TreeGenerator generator = generator_new(arena, random);
    while (inner->rule != rule) {
        const Descent *descent = &descents[inner->rule->index];
        assert(descent->parent);
        const GrammarTree **kids = new_kids(arena, descent->parent, descent->alternative);
        kids[descent->term] = inner;
        inner = expand_kids(&generator, descent->parent, descent->alternative, kids);
    }
    return inner;
}
