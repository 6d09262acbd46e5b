#include "repair/validate/equivalence_tree.h"

#include "lang/formula.h"
#include "lang/language.h"
#include "repair/tuning.h"

#include <string.h>

enum { CHOICE_SHIFT = 8 };

typedef struct State {
    WireValue given;  // by the evaluation before, which leads here
    WireValue *atoms; // NULL at a leaf
    Judgement judgement;
    struct State *first_next, *sibling;
} State;

typedef struct {
    State *root;
    SiteRecord sample;
    bool has_sample;
    bool has_passed;
    bool is_nondeterministic; // equal values have led to different ends
} History;

struct EquivalenceTree {
    Arena *arena;
    const Site *site;
    Strs atoms;
    History *histories; // by probe
};

EquivalenceTree *equivalence_new(const Site *site, size_t probes) {
    Arena *arena = arena_new();
    EquivalenceTree *tree = NEW(arena, EquivalenceTree);
    *tree = (EquivalenceTree){arena, site, .histories = NEW_ARRAY(arena, History, probes)};
    array_each (atom, &site->atoms)
        array_push(arena, &tree->atoms,
                   site->node->unit->language->encode(arena, site, *atom, true));
    return tree;
}

void equivalence_free(EquivalenceTree *tree) {
    if (tree)
        arena_free(tree->arena);
}

size_t equivalence_size(const EquivalenceTree *tree) {
    return tree ? arena_size(tree->arena) : 0;
}

Strs equivalence_atoms(const EquivalenceTree *tree) {
    return tree->atoms;
}

// A false guard inserts nothing, whichever statement it guards.
static WireValue edge_for(const EquivalenceTree *tree, WireValue value, uint32_t choice) {
    if (tree->site->type != &type_boolean)
        return value;
    return wire_truth(value)
               ? (WireValue){WIRE_BOOLEAN | (uint64_t)choice << CHOICE_SHIFT, .bits = 1}
               : (WireValue){WIRE_BOOLEAN};
}

static bool same_value(WireValue a, WireValue b) {
    return a.kind == b.kind && a.bits == b.bits;
}

static State *follow(const State *state, WireValue given) {
    State *next = state->first_next;
    while (next && !same_value(next->given, given))
        next = next->sibling;
    return next;
}

static uint64_t fold(uint64_t behaviour, WireValue given) {
    return str_hash(KEY_OF(given), behaviour);
}

bool equivalence_ask(const EquivalenceTree *tree, const EquivalenceQuery *query,
                     EquivalenceAnswer *answer) {
    const History *history = &tree->histories[query->probe];
    const State *state = history->is_nondeterministic ? NULL : history->root;
    answer->behaviour = query->probe;
    while (state && state->atoms) {
        WireValue value;
        if (!formula_evaluate(tree->site, query->formula, state->atoms, &value))
            return false;
        value = edge_for(tree, value, query->choice);
        answer->behaviour = fold(answer->behaviour, value);
        state = follow(state, value);
    }
    if (state)
        answer->judgement = state->judgement;
    return state != NULL;
}

// `row` is NULL at the end of a run.
static State *new_state(EquivalenceTree *tree, const WireValue *row, size_t width,
                        Judgement judgement) {
    State *state = NEW(tree->arena, State);
    state->judgement = judgement;
    if (row)
        state->atoms = arena_copy(tree->arena, row + 1, (width - 1) * sizeof(WireValue));
    return state;
}

static void add_run(EquivalenceTree *tree, History *history, uint32_t choice,
                    const SiteRecord *record, Judgement judgement) {
    const WireValue *row = record->rows ? record->values : NULL;
    if (!history->root)
        history->root = new_state(tree, row, record->width, judgement);
    State *state = history->root;
    for (size_t index = 1; row && state->atoms; index++) {
        // An atom that differs between equal runs, such as a time, decides nothing.
        for (size_t i = 1; i < record->width; i++)
            if (!same_value(state->atoms[i - 1], row[i]))
                state->atoms[i - 1] = (WireValue){0};
        WireValue given = edge_for(tree, row[0], choice);
        row = index < record->rows ? row + record->width : NULL;
        State *next = follow(state, given);
        if (!next) {
            next = new_state(tree, row, record->width, judgement);
            next->given = given;
            next->sibling = state->first_next;
            state->first_next = next;
        }
        state = next;
    }
    history->is_nondeterministic |=
        row || state->atoms || state->judgement.verdict != judgement.verdict;
}

// The first rows, and the last, which are the nearest to the failure.
static SiteRecord sample_of(Arena *arena, const SiteRecord *record) {
    size_t rows = MIN(record->rows, SAMPLE_ROWS);
    WireValue *values = NEW_ARRAY(arena, WireValue, rows * record->width);
    for (size_t i = 0; i < rows; i++) {
        size_t from = i % 2 ? i / 2 : record->rows - 1 - i / 2;
        memcpy(&values[i * record->width], &record->values[from * record->width],
               record->width * sizeof *values);
    }
    return (SiteRecord){values, rows, record->width};
}

uint64_t equivalence_enter(EquivalenceTree *tree, const EquivalenceQuery *query,
                           const SiteRecord *record, Judgement judgement) {
    History *history = &tree->histories[query->probe];
    uint64_t behaviour = query->probe;
    bool is_complete = !record->truncated && judgement.verdict != VERDICT_BROKEN;
    for (size_t i = 0; i < record->rows; i++) {
        WireValue result = record->values[i * record->width];
        is_complete &= result.kind != WIRE_UNKNOWN &&
                       (result.kind != WIRE_OBJECT || tree->site->type == &type_boolean);
        behaviour = fold(behaviour, edge_for(tree, result, query->choice));
    }
    history->has_passed |= judgement.verdict == VERDICT_PASS;
    if (!history->has_sample && (record->rows || is_complete)) {
        history->sample = sample_of(tree->arena, record);
        history->has_sample = true;
    }
    if (is_complete && equivalence_size(tree) < TREE_BYTES)
        add_run(tree, history, query->choice, record, judgement);
    return is_complete ? behaviour : behaviour ^ query->formula->hash;
}

SiteRecord equivalence_sample(const EquivalenceTree *tree, size_t probe) {
    return tree->histories[probe].sample;
}

bool equivalence_has_passed(const EquivalenceTree *tree, size_t probe) {
    return tree->histories[probe].has_passed;
}

static const State *follow_truth(const EquivalenceTree *tree, const State *state, bool truth,
                                 uint32_t choice) {
    return follow(state, edge_for(tree, (WireValue){WIRE_BOOLEAN, .bits = truth}, choice));
}

static bool passes(const State *state) {
    return state && !state->atoms && state->judgement.verdict == VERDICT_PASS;
}

static bool is_hopeless(const EquivalenceTree *tree, const State *state, uint32_t choice) {
    if (!state || !state->atoms)
        return state && !passes(state);
    return is_hopeless(tree, follow_truth(tree, state, false, choice), choice) &&
           is_hopeless(tree, follow_truth(tree, state, true, choice), choice);
}

bool equivalence_is_hopeless(const EquivalenceTree *tree, size_t probe, uint32_t choice) {
    return is_hopeless(tree, tree->histories[probe].root, choice);
}

static bool find_angelic_values(const EquivalenceTree *tree, Arena *arena, const State *state,
                                uint32_t choice, bool preferred, AngelicValues *angelic) {
    if (!state || !state->atoms)
        return passes(state);
    const State *next[] = {follow_truth(tree, state, preferred, choice),
                           follow_truth(tree, state, !preferred, choice)};
    if (passes(next[0]) && passes(next[1]))
        return true;
    for (size_t i = 0; i < COUNT_OF(next); i++) {
        if (find_angelic_values(tree, arena, next[i], choice, preferred, angelic)) {
            array_push(arena, angelic, (AngelicValue){state->atoms, preferred == (i == 0)});
            return true;
        }
    }
    return false;
}

bool equivalence_angelic_values(const EquivalenceTree *tree, Arena *arena, size_t probe,
                                uint32_t choice, bool preferred, AngelicValues *angelic) {
    return find_angelic_values(tree, arena, tree->histories[probe].root, choice, preferred,
                               angelic);
}
