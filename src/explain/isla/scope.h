// The variables of a constraint that is being read: named ones, free nonterminals, paths, and those
// of match expressions.
#pragma once

#include "explain/isla/lexer.h"

typedef struct {
    Str name; // "x", or "<x>" where the quantifier gave none
    const Variable *variable;
} Named;

// Start one with scope_new.
typedef struct {
    const Script *script;
    const Grammar *grammar;
    Array(Named) named; // the innermost last
    const Variable *whole;
    Binder free; // its descendants are the free nonterminals
    size_t slots;
} Scope;

Scope scope_new(const Script *script, const Grammar *grammar);

// `at` is where the name stands in the script.
MUST_CHECK Error *scope_rule(const Scope *scope, Str at, Str name, const Rule **rule);
// A binder with a new variable. `rule` and `within` are NULL for one over integers.
Binder *scope_binder(Scope *scope, const Rule *rule, const Variable *within);
void scope_name(Scope *scope, Str name, const Variable *variable);
// Reads a binder's match expression, and names its variables.
MUST_CHECK Error *scope_pattern(Scope *scope, const Lexeme *string, Binder *binder);

// What a name or a nonterminal stands for, alone or at the start of a path.
MUST_CHECK Error *scope_find(Scope *scope, const Lexeme *lexeme, bool starts_path,
                             const Variable **variable);
// Moves `*variable` one step along a path: to its `index`th kid of a rule, or with an `index` of 0
// to all that are below it.
MUST_CHECK Error *scope_step(Scope *scope, const Lexeme *nonterminal, size_t index,
                             const Variable **variable);
// `body`, quantified over the paths with `..` that start at the binder.
const Clause *scope_close(const Scope *scope, const Binder *binder, const Clause *body);
