// Evaluating a constraint on one tree, and editing the tree to meet it.
#pragma once

#include "explain/isla/regular.h"
#include "explain/isla/syntax.h"
#include "os/stop.h"

typedef Array(IslaInteger) IslaIntegers;

// The values that are worth trying for a quantifier over integers. Atoms add those at which their
// answer changes.
typedef struct {
    IslaIntegers values;
    IslaInteger present;
} IslaCandidates;

// What is kept from one tree to the next. The constraint owns its arenas.
typedef struct {
    Regulars regulars;
    Map constants; // by the address of a clause that has no variable: its regular expression
    Arena *atom;   // for the values of one atom
} IslaCache;

typedef struct {
    const Grammar *grammar;
    Arena *arena;
    IslaCache *cache;
    const Stop *stop;
    bool is_graded;   // distances are wanted, and not only whether they are 0
    bool wants_false; // the whole constraint is wanted to be false
    bool is_stopped;
    size_t steps;
    GrammarPlaces places;
    Indexes *by_rule; // the places of each rule, in order
    size_t *slots;    // the place of each variable
    IslaCandidates *numeric[MOST_NUMERIC];
} IslaEvaluator;

typedef struct {
    bool is_undefined; // as after str.to.int of a word
    IslaInteger number;
    Str text;
    const Regular *regular;
    double slopes[MOST_NUMERIC]; // how fast the number grows with each integer variable
} IslaValue;

// The value of a clause that is no condition. It lives until the next atom is evaluated.
IslaValue isla_value(IslaEvaluator *eval, const IslaClause *clause);
// 0 when an atom is as wanted; else at least 1, and more the more must change.
double isla_atom_distance(IslaEvaluator *eval, const IslaClause *atom, bool wanted);
// Makes `value` and its neighbours candidates of an integer variable.
void isla_suggest(IslaEvaluator *eval, size_t depth, IslaInteger value);

// The places of a rule at or below a place.
Indexes isla_places(const IslaEvaluator *eval, const GrammarRule *rule, size_t within);

// Calls `visit` with each binding of the binder's variables in force, until it returns false.
typedef bool IslaVisit(IslaEvaluator *eval, void *context);
void isla_each_binding(IslaEvaluator *eval, const IslaBinder *binder, IslaVisit *visit,
                       void *context);

// 0 when a condition is as wanted.
double isla_distance(IslaEvaluator *eval, const IslaClause *clause, bool wanted);
// A text in which a condition that is not as wanted is likely to be nearer to that.
Str isla_mutate(IslaEvaluator *eval, Random *random, const IslaClause *clause, bool wanted);
// Sets `*text` to an input that is meant to make an atom as wanted. False when it finds none.
bool isla_invert(IslaEvaluator *eval, Random *random, const IslaClause *atom, bool wanted,
                 Str *text);

static inline bool clause_needs_all(const IslaClause *clause, bool wanted) {
    return (clause->operation == IS_AND || clause->operation == IS_FORALL) == wanted;
}
