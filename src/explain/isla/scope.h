// The variables of a constraint that is being read: named ones, free nonterminals, paths, and those
// of match expressions.
#pragma once

#include "explain/isla/lexer.h"

typedef struct {
    Str name; // "x", or "<x>" where the quantifier gave none
    const IslaVariable *variable;
} IslaName;

// Start one with scope_new.
typedef struct {
    const IslaSource *source;
    const Grammar *grammar;
    Array(IslaName) named; // the innermost last
    const IslaVariable *whole;
    IslaBinder free; // its descendants are the free nonterminals
    size_t slots;
} IslaScope;

IslaScope scope_new(const IslaSource *source, const Grammar *grammar);

// `at` is where the name stands in the source.
MUST_CHECK Error *scope_rule(const IslaScope *scope, Str at, Str name, const GrammarRule **rule);
// A binder with a new variable. `rule` and `within` are NULL for one over integers.
IslaBinder *scope_binder(IslaScope *scope, const GrammarRule *rule, const IslaVariable *within);
void scope_name(IslaScope *scope, Str name, const IslaVariable *variable);
// Reads a binder's match expression, and names its variables.
MUST_CHECK Error *scope_pattern(IslaScope *scope, const IslaLexeme *string, IslaBinder *binder);

// What a name or a nonterminal stands for, alone or at the start of a path.
MUST_CHECK Error *scope_find(IslaScope *scope, const IslaLexeme *lexeme, bool starts_path,
                             const IslaVariable **variable);
// Moves `*variable` one step along a path: to its `index`th kid of a rule, or with an `index` of 0
// to all that are below it.
MUST_CHECK Error *scope_step(IslaScope *scope, const IslaLexeme *nonterminal, size_t index,
                             const IslaVariable **variable);
// `body`, quantified over the paths with `..` that start at the binder.
const IslaClause *scope_close(const IslaScope *scope, const IslaBinder *binder,
                              const IslaClause *body);
