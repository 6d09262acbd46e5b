// Connectives and quantifiers. Where all parts are needed their distances add up, and where one is
// enough the least counts.
#include "explain/isla/evaluate.h"

#include <math.h>

enum { MOST_CANDIDATES = 600, STEPS_BETWEEN_CHECKS = 4096 };

// An atom's distance lies between 1/2 and 1. No edit helps an atom that looks at no tree, and a
// missing tree is worse than most that are there.
static const double hopeless = 8;
static const double missing = 4;

// The first of the indexes that is at least `least`.
static size_t lower_bound(Indexes indexes, size_t least) {
    size_t low = 0;
    for (size_t high = indexes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (indexes.items[middle] < least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Indexes isla_places(const IslaEvaluator *eval, const GrammarRule *rule, size_t within) {
    Indexes all = eval->by_rule[rule->index];
    size_t first = lower_bound(all, within);
    size_t count = lower_bound(all, eval->places.items[within].end) - first;
    return (Indexes){count ? all.items + first : NULL, count, count};
}

void isla_suggest(IslaEvaluator *eval, size_t depth, IslaInteger value) {
    IslaIntegers *values = &eval->numeric[depth]->values;
    for (IslaInteger near = MAX(value - 1, 0); near <= value + 1; near++) {
        bool is_known = values->count >= MOST_CANDIDATES;
        for (size_t i = 0; i < values->count && !is_known; i++)
            is_known = values->items[i] == near;
        if (!is_known)
            array_push(eval->arena, values, near);
    }
}

static bool take_step(IslaEvaluator *eval) {
    if (++eval->steps % STEPS_BETWEEN_CHECKS == 0 && eval->stop && stop_is_due(eval->stop))
        eval->is_stopped = true;
    return !eval->is_stopped;
}

// A walk over a binder's bindings. Each step returns whether to go on.
typedef struct {
    IslaEvaluator *eval;
    const IslaBinder *binder;
    IslaVisit *visit;
    void *context;
} Walk;

static bool bind_child(const IslaEvaluator *eval, const IslaChild *child) {
    const GrammarPlace *places = eval->places.items;
    size_t parent = eval->slots[child->parent->slot];
    size_t seen = 0;
    for (size_t at = parent + 1; at < places[parent].end; at = places[at].end)
        if (places[at].tree->rule == child->variable->rule && ++seen == child->index) {
            eval->slots[child->variable->slot] = at;
            return true;
        }
    return false;
}

static bool visit_children(const Walk *walk) {
    array_each (child, &walk->binder->children)
        if (!bind_child(walk->eval, child))
            return true;
    return walk->visit(walk->eval, walk->context);
}

// A match expression is a cut through the tree: its nonterminals are places that follow one
// another, and its text is what lies between them. The places before `next` are used up.
static bool match_from(const Walk *walk, size_t index, size_t offset, size_t next) {
    IslaEvaluator *eval = walk->eval;
    const GrammarPlace *places = eval->places.items;
    size_t root = eval->slots[walk->binder->variable->slot];
    Str rest = str_from(places[root].tree->text, offset - places[root].offset);
    if (!take_step(eval))
        return false;
    if (index == walk->binder->pattern.count)
        return rest.size || visit_children(walk);
    const IslaMatchPart *part = &walk->binder->pattern.items[index];
    if (part->optional && !match_from(walk, index + part->optional, offset, next))
        return false;
    if (!part->rule)
        return !str_starts_with(rest, part->text) ||
               match_from(walk, index + 1, offset + part->text.size, next);
    Indexes alike = isla_places(eval, part->rule, root);
    for (size_t i = lower_bound(alike, next); i < alike.count; i++) {
        const GrammarPlace *place = &places[alike.items[i]];
        if (place->offset > offset)
            break;
        if (part->variable)
            eval->slots[part->variable->slot] = alike.items[i];
        if (place->offset == offset &&
            !match_from(walk, index + 1, offset + place->tree->text.size, place->end))
            return false;
    }
    return true;
}

static void each_integer(const Walk *walk) {
    IslaEvaluator *eval = walk->eval;
    size_t depth = walk->binder->numeric_depth;
    IslaCandidates candidates = {0};
    IslaCandidates *outer = eval->numeric[depth];
    eval->numeric[depth] = &candidates;
    isla_suggest(eval, depth, 1);
    for (size_t i = 0; i < candidates.values.count && take_step(eval); i++) {
        candidates.present = candidates.values.items[i];
        if (!walk->visit(eval, walk->context))
            break;
    }
    eval->numeric[depth] = outer;
}

void isla_each_binding(IslaEvaluator *eval, const IslaBinder *binder, IslaVisit *visit,
                       void *context) {
    Walk walk = {eval, binder, visit, context};
    if (!binder->within) {
        each_integer(&walk);
        return;
    }
    Indexes alike = isla_places(eval, binder->variable->rule, eval->slots[binder->within->slot]);
    array_each (at, &alike) {
        eval->slots[binder->variable->slot] = *at;
        bool goes_on = binder->has_pattern
                           ? match_from(&walk, 0, eval->places.items[*at].offset, *at)
                           : take_step(eval) && visit_children(&walk);
        if (!goes_on)
            return;
    }
}

typedef struct {
    const IslaClause *part;
    bool wanted, needs_all;
    double distance;
} Total;

static bool add_part(IslaEvaluator *eval, void *context) {
    Total *total = context;
    double distance = isla_distance(eval, total->part, total->wanted);
    total->distance =
        total->needs_all ? total->distance + distance : fmin(total->distance, distance);
    return total->needs_all ? eval->is_graded || total->distance == 0 : total->distance > 0;
}

double isla_distance(IslaEvaluator *eval, const IslaClause *clause, bool wanted) {
    bool needs_all = clause_needs_all(clause, wanted);
    Total total = {NULL, wanted, needs_all, needs_all ? 0 : INFINITY};
    switch (clause->operation) {
    case IS_NOT: return isla_distance(eval, clause->kids.items[0], !wanted);
    case IS_AND:
    case IS_OR:
        array_each (kid, &clause->kids) {
            total.part = *kid;
            if (!add_part(eval, &total))
                break;
        }
        return total.distance;
    case IS_FORALL:
    case IS_EXISTS:
        total.part = clause->kids.items[0];
        isla_each_binding(eval, clause->binder, add_part, &total);
        return isinf(total.distance) ? missing + (double)clause->size / 3 : total.distance;
    default: break;
    }
    double gap = isla_atom_distance(eval, clause, wanted);
    if (gap == 0)
        return 0;
    return clause->has_tree ? 1 - 1 / (2 + log(gap)) : hopeless;
}
