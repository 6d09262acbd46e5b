#include "repair/ledger.h"

#include "lang/evaluate.h"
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
    Record sample;
    bool has_sample;
    bool has_passed;
    bool is_erratic; // equal values have led to different ends
} History;

struct Ledger {
    Arena *arena;
    const Site *site;
    Strs atoms;
    History *histories; // by probe
};

Ledger *ledger_new(const Site *site, size_t probes) {
    Arena *arena = arena_new();
    Ledger *ledger = NEW(arena, Ledger);
    *ledger = (Ledger){arena, site, .histories = NEW_ARRAY(arena, History, probes)};
    array_each (atom, &site->atoms)
        array_push(arena, &ledger->atoms,
                   site->node->unit->language->encode(arena, site, *atom, true));
    return ledger;
}

void ledger_free(Ledger *ledger) {
    if (ledger)
        arena_free(ledger->arena);
}

size_t ledger_size(const Ledger *ledger) {
    return ledger ? arena_size(ledger->arena) : 0;
}

Strs ledger_atoms(const Ledger *ledger) {
    return ledger->atoms;
}

// A false guard inserts nothing, whichever statement it guards.
static WireValue edge_for(const Ledger *ledger, WireValue value, uint32_t choice) {
    if (ledger->site->type != &type_boolean)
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

bool ledger_ask(const Ledger *ledger, const Question *question, Answer *answer) {
    const History *history = &ledger->histories[question->probe];
    const State *state = history->is_erratic ? NULL : history->root;
    answer->behaviour = question->probe;
    while (state && state->atoms) {
        WireValue value;
        if (!formula_evaluate(ledger->site, question->formula, state->atoms, &value))
            return false;
        value = edge_for(ledger, value, question->choice);
        answer->behaviour = fold(answer->behaviour, value);
        state = follow(state, value);
    }
    if (state)
        answer->judgement = state->judgement;
    return state != NULL;
}

// `row` is NULL at the end of a run.
static State *new_state(Ledger *ledger, const WireValue *row, size_t width, Judgement judgement) {
    State *state = NEW(ledger->arena, State);
    state->judgement = judgement;
    if (row)
        state->atoms = arena_copy(ledger->arena, row + 1, (width - 1) * sizeof(WireValue));
    return state;
}

static void add_run(Ledger *ledger, History *history, uint32_t choice, const Record *record,
                    Judgement judgement) {
    const WireValue *row = record->rows ? record->values : NULL;
    if (!history->root)
        history->root = new_state(ledger, row, record->width, judgement);
    State *state = history->root;
    for (size_t index = 1; row && state->atoms; index++) {
        // An atom that differs between equal runs, such as a time, decides nothing.
        for (size_t i = 1; i < record->width; i++)
            if (!same_value(state->atoms[i - 1], row[i]))
                state->atoms[i - 1] = (WireValue){0};
        WireValue given = edge_for(ledger, row[0], choice);
        row = index < record->rows ? row + record->width : NULL;
        State *next = follow(state, given);
        if (!next) {
            next = new_state(ledger, row, record->width, judgement);
            next->given = given;
            next->sibling = state->first_next;
            state->first_next = next;
        }
        state = next;
    }
    history->is_erratic |= row || state->atoms || state->judgement.verdict != judgement.verdict;
}

// The first rows, and the last, which are the nearest to the failure.
static Record sample_of(Arena *arena, const Record *record) {
    size_t rows = MIN(record->rows, SAMPLE_ROWS);
    WireValue *values = NEW_ARRAY(arena, WireValue, rows * record->width);
    for (size_t i = 0; i < rows; i++) {
        size_t from = i % 2 ? i / 2 : record->rows - 1 - i / 2;
        memcpy(&values[i * record->width], &record->values[from * record->width],
               record->width * sizeof *values);
    }
    return (Record){values, rows, record->width};
}

uint64_t ledger_enter(Ledger *ledger, const Question *question, const Record *record,
                      Judgement judgement) {
    History *history = &ledger->histories[question->probe];
    uint64_t behaviour = question->probe;
    bool is_complete = !record->truncated && judgement.verdict != VERDICT_BROKEN;
    for (size_t i = 0; i < record->rows; i++) {
        WireValue result = record->values[i * record->width];
        is_complete &= result.kind != WIRE_UNKNOWN &&
                       (result.kind != WIRE_OBJECT || ledger->site->type == &type_boolean);
        behaviour = fold(behaviour, edge_for(ledger, result, question->choice));
    }
    history->has_passed |= judgement.verdict == VERDICT_PASS;
    if (!history->has_sample && (record->rows || is_complete)) {
        history->sample = sample_of(ledger->arena, record);
        history->has_sample = true;
    }
    if (is_complete && ledger_size(ledger) < LEDGER_BYTES)
        add_run(ledger, history, question->choice, record, judgement);
    return is_complete ? behaviour : behaviour ^ question->formula->hash;
}

Record ledger_sample(const Ledger *ledger, size_t probe) {
    return ledger->histories[probe].sample;
}

bool ledger_has_passed(const Ledger *ledger, size_t probe) {
    return ledger->histories[probe].has_passed;
}

static const State *follow_truth(const Ledger *ledger, const State *state, bool truth,
                                 uint32_t choice) {
    return follow(state, edge_for(ledger, (WireValue){WIRE_BOOLEAN, .bits = truth}, choice));
}

static bool passes(const State *state) {
    return state && !state->atoms && state->judgement.verdict == VERDICT_PASS;
}

static bool is_hopeless(const Ledger *ledger, const State *state, uint32_t choice) {
    if (!state || !state->atoms)
        return state && !passes(state);
    return is_hopeless(ledger, follow_truth(ledger, state, false, choice), choice) &&
           is_hopeless(ledger, follow_truth(ledger, state, true, choice), choice);
}

bool ledger_is_hopeless(const Ledger *ledger, size_t probe, uint32_t choice) {
    return is_hopeless(ledger, ledger->histories[probe].root, choice);
}

static bool find_demands(const Ledger *ledger, Arena *arena, const State *state, uint32_t choice,
                         bool preferred, Demands *demands) {
    if (!state || !state->atoms)
        return passes(state);
    const State *next[] = {follow_truth(ledger, state, preferred, choice),
                           follow_truth(ledger, state, !preferred, choice)};
    if (passes(next[0]) && passes(next[1]))
        return true;
    for (size_t i = 0; i < COUNT_OF(next); i++) {
        if (find_demands(ledger, arena, next[i], choice, preferred, demands)) {
            array_push(arena, demands, (Demand){state->atoms, preferred == (i == 0)});
            return true;
        }
    }
    return false;
}

bool ledger_demands(const Ledger *ledger, Arena *arena, size_t probe, uint32_t choice,
                    bool preferred, Demands *demands) {
    return find_demands(ledger, arena, ledger->histories[probe].root, choice, preferred, demands);
}
