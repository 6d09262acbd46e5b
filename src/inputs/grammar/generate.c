// Random trees. Each tree has its own fuel, which recursion burns, and its own liking for the
// recursion of each rule. So one has long numbers and no nesting, and the next the reverse.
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
    uint64_t taste;
    size_t fuel, nodes;
    const Tree *latest[REMEMBERED]; // by a hash of the rule
} Grower;

static bool recurses(const Rule *rule, const Alternative *alternative) {
    array_each (term, alternative)
        if (term->rule && rule_reaches(term->rule, rule))
            return true;
    return false;
}

static size_t choose_alternative(Grower *grower, const Rule *rule) {
    static const size_t percents[] = {25, 40, 50, 50, 60, 75};
    size_t count = rule->alternatives.count;
    if (!rule->is_recursive)
        return random_below(grower->random, count);
    Random liking = {grower->taste + rule->index};
    size_t percent = percents[random_below(&liking, COUNT_OF(percents))];
    bool wants_more = grower->fuel && random_below(grower->random, 100) < percent;
    size_t chosen = 0;
    size_t fitting = 0;
    for (size_t i = 0; i < count; i++)
        if (recurses(rule, &rule->alternatives.items[i]) == wants_more &&
            random_below(grower->random, ++fitting) == 0)
            chosen = i;
    if (fitting && !wants_more)
        return chosen;
    if (!grower->fuel)
        return rule->shortest->alternative;
    grower->fuel -= count > 1;
    return fitting ? chosen : random_below(grower->random, count);
}

static const Tree *grow(Grower *grower, const Rule *rule);

// Fills the kids that are NULL. It starts anywhere, so that the first does not get all the fuel.
static const Tree *grow_kids(Grower *grower, const Rule *rule, size_t alternative,
                             const Tree **kids) {
    const Alternative *terms = &rule->alternatives.items[alternative];
    size_t first = terms->count > 1 ? random_below(grower->random, terms->count) : 0;
    for (size_t i = 0; i < terms->count; i++) {
        size_t at = (first + i) % terms->count;
        if (terms->items[at].rule && !kids[at])
            kids[at] = grow(grower, terms->items[at].rule);
    }
    return tree_make(grower->arena, rule, alternative, kids);
}

static const Tree **new_kids(Arena *arena, const Rule *rule, size_t alternative) {
    return NEW_ARRAY(arena, const Tree *, rule->alternatives.items[alternative].count);
}

static const Tree *grow(Grower *grower, const Rule *rule) {
    if (++grower->nodes > MOST_NODES)
        return rule->shortest;
    // Equal parts matter to programs, and chance alone seldom makes them.
    const Tree **latest = &grower->latest[rule->index % REMEMBERED];
    if (*latest && (*latest)->rule == rule && (*latest)->nodes > 1 &&
        random_below(grower->random, REPEAT_ONE_IN) == 0) {
        grower->nodes += (*latest)->nodes;
        return *latest;
    }
    size_t alternative = choose_alternative(grower, rule);
    *latest = grow_kids(grower, rule, alternative, new_kids(grower->arena, rule, alternative));
    return *latest;
}

static Grower grower_new(Arena *arena, Random *random) {
    uint64_t taste = random_next(random);
    return (Grower){arena, random, taste, .fuel = (size_t)4 << random_below(random, 5)};
}

const Tree *grammar_generate(const Grammar *grammar, Arena *arena, Random *random,
                             const Rule *rule) {
    assert(grammar->rules.items[rule->index] == rule);
    Grower grower = grower_new(arena, random);
    return grow(&grower, rule);
}

// How a rule is entered from one that is a step nearer to the top.
typedef struct {
    const Rule *parent;
    size_t alternative, term;
    size_t depth;
    size_t rivals; // the ways that are as short
} Entrance;

// Breadth first, choosing evenly among the shortest ways.
static Entrance *find_entrances(const Grammar *grammar, Arena *arena, Random *random,
                                const Rule *top) {
    Entrance *entrances = NEW_ARRAY(arena, Entrance, grammar->rules.count);
    const Rule **queue = NEW_ARRAY(arena, const Rule *, grammar->rules.count);
    size_t count = 0;
    queue[count++] = top;
    for (size_t next = 0; next < count; next++) {
        const Rule *rule = queue[next];
        size_t depth = entrances[rule->index].depth + 1;
        for (size_t i = 0; i < rule->alternatives.count; i++)
            for (size_t j = 0; j < rule->alternatives.items[i].count; j++) {
                const Rule *kid = rule->alternatives.items[i].items[j].rule;
                if (!kid || kid == top)
                    continue;
                Entrance *entrance = &entrances[kid->index];
                if (!entrance->parent)
                    queue[count++] = kid;
                else if (entrance->depth < depth)
                    continue;
                if (random_below(random, ++entrance->rivals) == 0)
                    *entrance = (Entrance){rule, i, j, depth, entrance->rivals};
            }
    }
    return entrances;
}

const Tree *grammar_generate_around(const Grammar *grammar, Arena *arena, Random *random,
                                    const Rule *rule, const Tree *inner) {
    const Entrance *entrances = find_entrances(grammar, arena, random, rule);
    Grower grower = grower_new(arena, random);
    while (inner->rule != rule) {
        const Entrance *entrance = &entrances[inner->rule->index];
        assert(entrance->parent);
        const Tree **kids = new_kids(arena, entrance->parent, entrance->alternative);
        kids[entrance->term] = inner;
        inner = grow_kids(&grower, entrance->parent, entrance->alternative, kids);
    }
    return inner;
}
