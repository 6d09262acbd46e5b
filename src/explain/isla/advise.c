// Follows a condition down to one atom that is not as wanted, or to a tree that is missing, and
// edits the input there.
#include "explain/isla/trial.h"

#include <math.h>

typedef struct {
    Random *random;
    const Clause *body;
    bool wanted;
    bool takes_nearest;
    size_t visited, chosen, ties;
    double least;
    Str text;
} Pick;

// Considers one more part. Of those that are not as wanted, any may win, or else a nearest.
static void consider(Pick *pick, double distance) {
    size_t index = pick->visited++;
    if (distance == 0 || (pick->takes_nearest && distance > pick->least))
        return;
    if (pick->takes_nearest && distance < pick->least)
        pick->ties = 0;
    pick->least = distance;
    if (random_below(pick->random, ++pick->ties) == 0)
        pick->chosen = index;
}

static Pick pick_for(Random *random, const Clause *clause, bool wanted) {
    return (Pick){random, clause->kids.items[0], wanted,
                  !clause_needs_all(clause, wanted) && random_below(random, 4), .least = INFINITY};
}

static Str unchanged(const Trial *trial) {
    return trial->places.items[0].tree->text;
}

// Somewhere below a place, or a little above it, which may take it away.
static Str mutate_near(Trial *trial, Random *random, size_t at, bool goes_up) {
    const Place *places = trial->places.items;
    if (goes_up) {
        do
            at = places[at].parent;
        while (at && random_below(random, 2));
    } else if (random_below(random, 3)) {
        at += random_below(random, places[at].end - at);
    }
    return tree_mutate_at(trial->grammar, trial->arena, random, trial->places, at)->text;
}

static const Tree *fresh_match(Trial *trial, Random *random, const Binder *binder) {
    const Rule *rule = binder->variable->rule;
    if (!binder->has_pattern)
        return grammar_generate(trial->grammar, trial->arena, random, rule);
    Buffer text = {.arena = trial->arena};
    for (size_t i = 0; i < binder->pattern.count; i++) {
        const Part *part = &binder->pattern.items[i];
        if (part->optional && random_below(random, 2))
            i += part->optional - 1;
        else if (part->rule)
            buffer_add(&text,
                       grammar_generate(trial->grammar, text.arena, random, part->rule)->text);
        else
            buffer_add(&text, part->text);
    }
    return grammar_parse_as(trial->grammar, trial->arena, rule, buffer_str(&text)).tree;
}

static Str insert(Trial *trial, Random *random, size_t within, const Tree *inner) {
    const Tree *tree =
        inner ? tree_insert(trial->grammar, trial->arena, random, trial->places, within, inner)
              : NULL;
    return tree ? tree->text : mutate_near(trial, random, within, true);
}

static bool rate_binding(Trial *trial, void *context) {
    Pick *pick = context;
    consider(pick, trial_distance(trial, pick->body, pick->wanted));
    return true;
}

// Integer candidates come from judging the earlier ones, so the walk must be the same again.
static bool advise_chosen(Trial *trial, void *context) {
    Pick *pick = context;
    if (pick->visited++ < pick->chosen) {
        trial_distance(trial, pick->body, pick->wanted);
        return true;
    }
    pick->text = trial_advise(trial, pick->random, pick->body, pick->wanted);
    return false;
}

static Str advise_quantifier(Trial *trial, Random *random, const Clause *clause, bool wanted) {
    const Binder *binder = clause->binder;
    bool needs_all = clause_needs_all(clause, wanted);
    Pick pick = pick_for(random, clause, wanted);
    trial_each(trial, binder, rate_binding, &pick);
    if (binder->within && !needs_all && (!pick.ties || random_below(random, 5) == 0))
        return insert(trial, random, trial->slots[binder->within->slot],
                      fresh_match(trial, random, binder));
    pick.visited = 0;
    pick.text = unchanged(trial);
    trial_each(trial, binder, advise_chosen, &pick);
    bool is_stuck = str_equal(pick.text, unchanged(trial));
    if (binder->within && pick.ties && (is_stuck || (needs_all && random_below(random, 6) == 0)))
        return mutate_near(trial, random, trial->slots[binder->variable->slot], true);
    return pick.text;
}

static Str advise_count(Trial *trial, Random *random, const Clause *atom) {
    size_t within = trial->slots[atom->kids.items[0]->variable->slot];
    Indexes present = trial_places(trial, atom->rule, within);
    Integer goal = trial_value(trial, atom->kids.items[2]).number;
    if (goal > (Integer)present.count ||
        (goal == (Integer)present.count && random_below(random, 2)))
        return insert(trial, random, within,
                      grammar_generate(trial->grammar, trial->arena, random, atom->rule));
    return mutate_near(trial, random,
                       present.count ? present.items[random_below(random, present.count)] : within,
                       true);
}

static Str advise_atom(Trial *trial, Random *random, const Clause *atom, bool wanted) {
    Str text = unchanged(trial);
    if (!atom->has_tree)
        return text;
    if (atom->operation == IS_COUNT && (!atom->kids.items[2]->has_tree || random_below(random, 2)))
        return advise_count(trial, random, atom);
    if (random_below(random, 5) && trial_aim(trial, random, atom, wanted, &text))
        return text;
    const Clause *part = atom;
    while (part->kids.count) {
        const Clause *kid = part->kids.items[random_below(random, part->kids.count)];
        if (kid->binder)
            return text;
        part = kid->has_tree ? kid : part;
    }
    return mutate_near(trial, random, trial->slots[part->variable->slot],
                       atom->operation >= IS_BEFORE);
}

Str trial_advise(Trial *trial, Random *random, const Clause *clause, bool wanted) {
    switch (clause->operation) {
    case IS_NOT: return trial_advise(trial, random, clause->kids.items[0], !wanted);
    case IS_FORALL:
    case IS_EXISTS: return advise_quantifier(trial, random, clause, wanted);
    case IS_AND:
    case IS_OR: break;
    default: return advise_atom(trial, random, clause, wanted);
    }
    Pick pick = pick_for(random, clause, wanted);
    array_each (kid, &clause->kids)
        consider(&pick, trial_distance(trial, *kid, wanted));
    return trial_advise(trial, random, clause->kids.items[pick.chosen], wanted);
}
