// Follows a condition down to one atom that is not as wanted, or to a tree that is missing, and
// edits the input there.
#include "explain/isla/evaluate.h"

#include <math.h>

typedef struct {
    Random *random;
    const IslaClause *body;
    bool wanted;
    bool takes_nearest;
    size_t visited, chosen, ties;
    double least;
    Str text;
} Picker;

// Considers one more part. Of those that are not as wanted, any may win, or else a nearest.
static void consider(Picker *picker, double distance) {
    size_t index = picker->visited++;
    if (distance == 0 || (picker->takes_nearest && distance > picker->least))
        return;
    if (picker->takes_nearest && distance < picker->least)
        picker->ties = 0;
    picker->least = distance;
    if (random_below(picker->random, ++picker->ties) == 0)
        picker->chosen = index;
}

static Picker picker_for(Random *random, const IslaClause *clause, bool wanted) {
    return (Picker){random, clause->kids.items[0], wanted,
                    !clause_needs_all(clause, wanted) && random_below(random, 4),
                    .least = INFINITY};
}

static Str unchanged(const IslaEvaluator *eval) {
    return eval->places.items[0].tree->text;
}

// Somewhere below a place, or a little above it, which may take it away.
static Str mutate_near(IslaEvaluator *eval, Random *random, size_t at, bool goes_up) {
    const GrammarPlace *places = eval->places.items;
    if (goes_up) {
        do
            at = places[at].parent;
        while (at && random_below(random, 2));
    } else if (random_below(random, 3)) {
        at += random_below(random, places[at].end - at);
    }
    return tree_mutate_at(eval->grammar, eval->arena, random, eval->places, at)->text;
}

static const GrammarTree *fresh_match(IslaEvaluator *eval, Random *random,
                                      const IslaBinder *binder) {
    const GrammarRule *rule = binder->variable->rule;
    if (!binder->has_pattern)
        return grammar_generate(eval->grammar, eval->arena, random, rule);
    Buffer text = {.arena = eval->arena};
    for (size_t i = 0; i < binder->pattern.count; i++) {
        const IslaMatchPart *part = &binder->pattern.items[i];
        if (part->optional && random_below(random, 2))
            i += part->optional - 1;
        else if (part->rule)
            buffer_add(&text,
                       grammar_generate(eval->grammar, text.arena, random, part->rule)->text);
        else
            buffer_add(&text, part->text);
    }
    return grammar_parse_as(eval->grammar, eval->arena, rule, buffer_str(&text)).tree;
}

static Str insert(IslaEvaluator *eval, Random *random, size_t within, const GrammarTree *inner) {
    const GrammarTree *tree =
        inner ? tree_insert(eval->grammar, eval->arena, random, eval->places, within, inner) : NULL;
    return tree ? tree->text : mutate_near(eval, random, within, true);
}

static bool rate_binding(IslaEvaluator *eval, void *context) {
    Picker *picker = context;
    consider(picker, isla_distance(eval, picker->body, picker->wanted));
    return true;
}

// Integer candidates come from evaluating the earlier ones, so the walk must be the same again.
static bool mutate_chosen(IslaEvaluator *eval, void *context) {
    Picker *picker = context;
    if (picker->visited++ < picker->chosen) {
        isla_distance(eval, picker->body, picker->wanted);
        return true;
    }
    picker->text = isla_mutate(eval, picker->random, picker->body, picker->wanted);
    return false;
}

static Str mutate_quantifier(IslaEvaluator *eval, Random *random, const IslaClause *clause,
                             bool wanted) {
    const IslaBinder *binder = clause->binder;
    bool needs_all = clause_needs_all(clause, wanted);
    Picker picker = picker_for(random, clause, wanted);
    isla_each_binding(eval, binder, rate_binding, &picker);
    if (binder->within && !needs_all && (!picker.ties || random_below(random, 5) == 0))
        return insert(eval, random, eval->slots[binder->within->slot],
                      fresh_match(eval, random, binder));
    picker.visited = 0;
    picker.text = unchanged(eval);
    isla_each_binding(eval, binder, mutate_chosen, &picker);
    bool is_stuck = str_equal(picker.text, unchanged(eval));
    if (binder->within && picker.ties && (is_stuck || (needs_all && random_below(random, 6) == 0)))
        return mutate_near(eval, random, eval->slots[binder->variable->slot], true);
    return picker.text;
}

static Str mutate_count(IslaEvaluator *eval, Random *random, const IslaClause *atom) {
    size_t within = eval->slots[atom->kids.items[0]->variable->slot];
    Indexes present = isla_places(eval, atom->rule, within);
    IslaInteger goal = isla_value(eval, atom->kids.items[2]).number;
    if (goal > (IslaInteger)present.count ||
        (goal == (IslaInteger)present.count && random_below(random, 2)))
        return insert(eval, random, within,
                      grammar_generate(eval->grammar, eval->arena, random, atom->rule));
    return mutate_near(eval, random,
                       present.count ? present.items[random_below(random, present.count)] : within,
                       true);
}

static Str mutate_atom(IslaEvaluator *eval, Random *random, const IslaClause *atom, bool wanted) {
    Str text = unchanged(eval);
    if (!atom->has_tree)
        return text;
    if (atom->operation == IS_COUNT && (!atom->kids.items[2]->has_tree || random_below(random, 2)))
        return mutate_count(eval, random, atom);
    if (random_below(random, 5) && isla_invert(eval, random, atom, wanted, &text))
        return text;
    const IslaClause *part = atom;
    while (part->kids.count) {
        const IslaClause *kid = part->kids.items[random_below(random, part->kids.count)];
        if (kid->binder)
            return text;
        part = kid->has_tree ? kid : part;
    }
    return mutate_near(eval, random, eval->slots[part->variable->slot],
                       atom->operation >= IS_BEFORE);
}

Str isla_mutate(IslaEvaluator *eval, Random *random, const IslaClause *clause, bool wanted) {
    switch (clause->operation) {
    case IS_NOT: return isla_mutate(eval, random, clause->kids.items[0], !wanted);
    case IS_FORALL:
    case IS_EXISTS: return mutate_quantifier(eval, random, clause, wanted);
    case IS_AND:
    case IS_OR: break;
    default: return mutate_atom(eval, random, clause, wanted);
    }
    Picker picker = picker_for(random, clause, wanted);
    array_each (kid, &clause->kids)
        consider(&picker, isla_distance(eval, *kid, wanted));
    return isla_mutate(eval, random, clause->kids.items[picker.chosen], wanted);
}
