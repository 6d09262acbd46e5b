// Whether an atom holds, and how far it is from the other answer.
#include "explain/isla/evaluate.h"
#include "explain/isla/value.h"

#include <math.h>

static const double far = 1e6;

// Finds where a difference, were it linear, would be 0.
static void suggest_roots(IslaEvaluator *eval, IslaInteger difference, const IslaValue *a,
                          const IslaValue *b) {
    for (size_t depth = 0; depth < MOST_NUMERIC; depth++) {
        double slope = a->slopes[depth] - b->slopes[depth];
        double step = slope != 0 ? (double)difference / slope : INFINITY;
        if (fabs(step) < 1e36)
            isla_suggest(eval, depth, eval->numeric[depth]->present - (IslaInteger)step);
    }
}

static double integer_gap(IslaEvaluator *eval, IslaOperation operation, IslaValue a, IslaValue b,
                          bool wanted) {
    IslaInteger difference = a.number - b.number;
    suggest_roots(eval, difference, &a, &b);
    if (operation == IS_EQUAL)
        return wanted ? fabs((double)difference) : difference == 0;
    bool is_strict = operation == IS_LESS || operation == IS_GREATER;
    IslaInteger excess = (operation <= IS_AT_MOST ? difference : -difference) + is_strict;
    return (double)MAX(0, wanted ? excess : 1 - excess);
}

static size_t missing_from(Str text, Str part) {
    size_t found = part.size;
    while (found && !str_contains(text, str_slice(part, 0, found)))
        found = found > 16 ? found / 2 : found - 1;
    return part.size - found;
}

// How much is lacking for a relation between strings to hold.
static double string_lack(IslaEvaluator *eval, IslaOperation operation, IslaValue a, IslaValue b) {
    switch (operation) {
    case IS_EQUAL:
        if (eval->numeric[0] && integer_read(a.text, &a.number) && integer_read(b.text, &b.number))
            suggest_roots(eval, a.number - b.number, &a, &b);
        return (double)str_differing_size(a.text, b.text);
    case IS_PREFIX: return (double)(a.text.size - str_common_prefix(a.text, b.text));
    case IS_SUFFIX: return (double)(a.text.size - str_common_suffix(a.text, b.text));
    case IS_CONTAINS: return (double)missing_from(a.text, b.text);
    case IS_TEXT_LESS: return string_order(a.text, b.text) >= 0;
    case IS_TEXT_AT_MOST: return string_order(a.text, b.text) > 0;
    default: return string_code(a.text) < '0' || string_code(a.text) > '9';
    }
}

static double regular_gap(IslaEvaluator *eval, Str text, const Regular *regular, bool wanted) {
    Regulars *regulars = &eval->cache->regulars;
    if (regular_matches(regulars, regular, text) == wanted)
        return 0;
    return eval->is_graded && wanted ? 1 + (double)regular_distance(regulars, regular, text) : 1;
}

static size_t place_of(const IslaEvaluator *eval, const IslaClause *atom, size_t argument) {
    return eval->slots[atom->kids.items[argument]->variable->slot];
}

// Whether every place of a rule that is above `a` is above `b` too.
static bool is_enclosed_alike(const GrammarPlace *places, const GrammarRule *rule, size_t a,
                              size_t b) {
    while (a) {
        a = places[a].parent;
        if (places[a].tree->rule == rule)
            return a < b && b < places[a].end;
    }
    return true;
}

static bool level_holds(const GrammarPlace *places, const IslaClause *atom, size_t a, size_t b) {
    bool is_outer = is_enclosed_alike(places, atom->rule, a, b);
    bool is_inner = is_enclosed_alike(places, atom->rule, b, a);
    Str relation = atom->kids.items[0]->text;
    if (str_is(relation, "EQ"))
        return is_outer && is_inner;
    bool is_strict = relation.data[1] == 'T';
    return relation.data[0] == 'G' ? is_outer && !(is_strict && is_inner)
                                   : is_inner && !(is_strict && is_outer);
}

static bool structure_holds(const IslaEvaluator *eval, const IslaClause *atom) {
    const GrammarPlace *places = eval->places.items;
    size_t a = place_of(eval, atom, atom->kids.count - 2);
    size_t b = place_of(eval, atom, atom->kids.count - 1);
    switch (atom->operation) {
    case IS_BEFORE: return places[a].end <= b;
    case IS_AFTER: return places[b].end <= a;
    case IS_CONSECUTIVE:
        return places[a].end <= b &&
               places[a].offset + places[a].tree->text.size == places[b].offset;
    case IS_SAME_POSITION: return a == b;
    case IS_DIFFERENT_POSITION: return a != b;
    case IS_DIRECT_CHILD: return a && places[a].parent == b;
    case IS_INSIDE: return b <= a && a < places[b].end;
    default: return level_holds(places, atom, a, b);
    }
}

// What `count` counts, or the position that `nth` asks about.
static IslaValue counted(const IslaEvaluator *eval, const IslaClause *atom) {
    if (atom->operation == IS_COUNT)
        return (IslaValue){.number = isla_places(eval, atom->rule, place_of(eval, atom, 0)).count};
    size_t place = place_of(eval, atom, 1);
    Indexes alike =
        isla_places(eval, eval->places.items[place].tree->rule, place_of(eval, atom, 2));
    for (size_t i = 0; i < alike.count; i++)
        if (alike.items[i] == place)
            return (IslaValue){.number = i + 1};
    return (IslaValue){.is_undefined = true};
}

double isla_atom_distance(IslaEvaluator *eval, const IslaClause *atom, bool wanted) {
    IslaOperation operation = atom->operation;
    if (operation == IS_TRUE || operation == IS_FALSE)
        return (operation == IS_TRUE) == wanted ? 0 : far;
    bool is_counting = operation == IS_COUNT || operation == IS_NTH;
    if (operation >= IS_BEFORE && !is_counting)
        return structure_holds(eval, atom) != wanted;
    arena_reset(eval->cache->atom);
    const IslaClause *last = operation == IS_NTH ? atom->kids.items[0] : array_last(&atom->kids);
    IslaValue a = is_counting ? counted(eval, atom) : isla_value(eval, atom->kids.items[0]);
    IslaValue b = isla_value(eval, last);
    // As in ISLa, neither such an atom nor its negation holds.
    bool are_both_huge =
        last->sort == SORT_INTEGER && integer_is_huge(a.number) && a.number == b.number;
    if (a.is_undefined || b.is_undefined || are_both_huge)
        return eval->wants_false ? 0 : far;
    if (last->sort == SORT_INTEGER)
        return integer_gap(eval, is_counting ? IS_EQUAL : operation, a, b, wanted);
    if (operation == IS_IN_RE)
        return regular_gap(eval, a.text, b.regular, wanted);
    double lack = string_lack(eval, operation, a, b);
    return wanted ? lack : lack == 0;
}
