// Building new code. Each function returns NULL when the result would be ill-typed, when the
// language lacks the construct, or when it is given a NULL, so calls nest without checks.
#pragma once

#include "lang/unit.h"

// Where new nodes live, and the file that they are for.
typedef struct {
    Arena *arena;
    const Unit *unit;
} Maker;

// Derived nodes.
const Node *make_with_op(Maker maker, const Node *node, Op op);
const Node *make_with_kid(Maker maker, const Node *node, size_t index, const Node *kid);
const Node *make_swapped(Maker maker, const Node *node, size_t first, size_t second);
// `root` with each of `targets`, which are originals within it, replaced.
const Node *make_substituted(Maker maker, const Node *root, Nodes targets, Nodes replacements);

// Expressions.
const Node *make_leaf(Maker maker, NodeKind kind, Str text);
const Node *make_name(Maker maker, const Symbol *symbol);
const Node *make_integer(Maker maker, int64_t integer);
const Node *make_character(Maker maker, char character);
const Node *make_boolean(Maker maker, bool truth);
const Node *make_null(Maker maker);
const Node *make_unary(Maker maker, Op op, const Node *operand);
const Node *make_binary(Maker maker, const Node *left, Op op, const Node *right);
const Node *make_paren(Maker maker, const Node *inside);
const Node *make_conditional(Maker maker, const Node *condition, const Node *then,
                             const Node *otherwise);
const Node *make_assign(Maker maker, const Node *place, Op op, const Node *value);
const Node *make_call(Maker maker, const Node *callee, Nodes arguments);
const Node *make_cast(Maker maker, const Type *type, const Node *operand);
const Node *make_length(Maker maker, const Node *sequence);
const Node *make_null_test(Maker maker, const Node *value, bool is_null);
// The opposite of a condition, as a person would write it.
const Node *make_negation(Maker maker, const Node *condition);
// `value` plus a small number, folded into a constant that `value` already is or ends in.
const Node *make_offset(Maker maker, const Node *value, int64_t offset);
// Applies a wrapper's pattern; `second` is NULL when it has no "$1".
const Node *make_wrapped(Maker maker, const char *pattern, const Node *first, const Node *second);
// Any node, from a pattern.
const Node *make_pattern(Maker maker, NodeKind kind, const char *pattern, size_t count,
                         const Node *const *kids);

// Statements.
const Node *make_effect(Maker maker, const Node *expression);
const Node *make_return(Maker maker, const Node *value);
// A break, a continue, or a return with no value.
const Node *make_jump(Maker maker, NodeKind kind);
const Node *make_empty(Maker maker);
const Node *make_if(Maker maker, const Node *condition, const Node *then);

// These two are for switched builds, and need not be in the file's style.
const Node *make_while(Maker maker, const Node *condition, const Node *body);
// The `if` that `first` is, with the `if` that `second` is as its last else.
const Node *make_else_if(Maker maker, const Node *first, const Node *second);
