// One tree on trial against a constraint: the bindings of its variables, and what they give.
#pragma once

#include "explain/isla/regular.h"
#include "explain/isla/syntax.h"
#include "os/stop.h"

typedef Array(Integer) Integers;

// The values that are worth trying for a quantifier over integers. Atoms add those at which their
// answer changes.
typedef struct {
    Integers values;
    Integer present;
} Candidates;

// What outlasts a trial.
typedef struct {
    Regulars regulars;
    Map constants; // by the address of a clause that has no variable: its regular expression
    Arena *atom;   // for the values of one atom
} Memory;

typedef struct {
    const Grammar *grammar;
    Arena *arena;
    Memory *memory;
    const Stop *stop;
    bool is_graded;  // distances are wanted, and not only whether they are 0
    bool is_against; // the whole constraint is wanted to be false
    bool is_stopped;
    size_t steps;
    Places places;
    Indexes *by_rule; // the places of each rule, in order
    size_t *slots;    // the place of each variable
    Candidates *numeric[MOST_NUMERIC];
} Trial;

typedef struct {
    bool is_undefined; // as after str.to.int of a word
    Integer number;
    Str text;
    const Regular *regular;
    double slopes[MOST_NUMERIC]; // how fast the number grows with each integer variable
} Meaning;

// The value of a clause that is no condition. It lives until the next atom is judged.
Meaning trial_value(Trial *trial, const Clause *clause);
// 0 when an atom is as wanted; else at least 1, and more the more must change.
double trial_atom(Trial *trial, const Clause *atom, bool wanted);
// Makes `value` and its neighbours candidates of an integer variable.
void trial_suggest(Trial *trial, size_t depth, Integer value);

// The places of a rule at or below a place.
Indexes trial_places(const Trial *trial, const Rule *rule, size_t within);

// Calls `visit` with each binding of the binder's variables in force, until it returns false.
typedef bool Visit(Trial *trial, void *context);
void trial_each(Trial *trial, const Binder *binder, Visit *visit, void *context);

// 0 when a condition is as wanted.
double trial_distance(Trial *trial, const Clause *clause, bool wanted);
// A text in which a condition that is not as wanted is likely to be nearer to that.
Str trial_advise(Trial *trial, Random *random, const Clause *clause, bool wanted);
// Likewise for an atom. False when it has no idea.
bool trial_aim(Trial *trial, Random *random, const Clause *atom, bool wanted, Str *text);

static inline bool clause_needs_all(const Clause *clause, bool wanted) {
    return (clause->operation == IS_AND || clause->operation == IS_FORALL) == wanted;
}
