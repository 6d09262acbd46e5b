// A constraint in ISLa's core: its shorthands are gone, and each variable has a slot.
#pragma once

#include "inputs/grammar.h"

// Exact up to 37 digits; see integer_is_huge.
typedef __int128 IslaInteger;

enum { MOST_NUMERIC = 3 }; // quantifiers over integers, one inside another

// The letters are those of IslaFunction.sorts.
typedef enum {
    SORT_BOOLEAN = 'b',
    SORT_INTEGER = 'i',
    SORT_STRING = 's',
    SORT_REGEX = 'r',
} IslaSort;

// clang-format off
typedef enum {
    IS_TRUE, IS_FALSE, IS_NOT, IS_AND, IS_OR, IS_XOR, IS_IMPLIES, IS_IFF, IS_FORALL, IS_EXISTS,
    IS_NUMBER, IS_STRING, IS_VARIABLE, IS_ITE,
    IS_EQUAL, IS_DISTINCT, IS_LESS, IS_AT_MOST, IS_GREATER, IS_AT_LEAST,
    IS_ADD, IS_SUBTRACT, IS_MULTIPLY, IS_DIV, IS_MOD, IS_ABS,
    IS_LENGTH, IS_TO_INT, IS_TO_CODE, IS_INDEX_OF,
    IS_CONCAT, IS_AT, IS_SUBSTRING, IS_REPLACE, IS_REPLACE_ALL, IS_FROM_INT, IS_FROM_CODE,
    IS_PREFIX, IS_SUFFIX, IS_CONTAINS, IS_TEXT_LESS, IS_TEXT_AT_MOST, IS_DIGIT, IS_IN_RE,
    IS_TO_RE, IS_RE_NONE, IS_RE_ALL, IS_RE_ANY, IS_RE_RANGE, IS_RE_CONCAT, IS_RE_UNION, IS_RE_INTER,
    IS_RE_DIFF, IS_RE_COMP, IS_RE_STAR, IS_RE_PLUS, IS_RE_OPT, IS_RE_LOOP,
    IS_BEFORE, IS_AFTER, IS_CONSECUTIVE, IS_SAME_POSITION, IS_DIFFERENT_POSITION, IS_DIRECT_CHILD,
    IS_INSIDE, IS_NTH, IS_LEVEL, IS_COUNT,
} IslaOperation;
// clang-format on

typedef struct IslaBinder IslaBinder;

typedef struct {
    size_t slot;             // 0 is the whole tree
    const GrammarRule *rule; // NULL for one that ranges over integers
    IslaBinder *binder;      // NULL for the whole tree
} IslaVariable;

// A part of a match expression.
typedef struct {
    Str text;
    const GrammarRule *rule;      // in place of text
    const IslaVariable *variable; // that it binds, or NULL
    size_t optional;              // how many parts from here may be left out together
} IslaMatchPart;

typedef Array(IslaMatchPart) IslaMatchParts;

// The `index`th kid of `parent` that is of the variable's rule, counted from 1.
typedef struct {
    const IslaVariable *variable, *parent;
    size_t index;
} IslaChild;

// What a quantifier binds. A tree that does not match, or lacks one of the children, is passed
// over.
struct IslaBinder {
    const IslaVariable *variable, *within;
    bool has_pattern;
    IslaMatchParts pattern;
    Array(IslaChild) children;
    Array(IslaBinder *)
        descendants; // from paths with `..`, until they get quantifiers of their own
    size_t numeric_depth;
};

typedef struct IslaClause IslaClause;
typedef Array(const IslaClause *) IslaClauses;

struct IslaClause {
    IslaOperation operation;
    IslaSort sort;
    IslaClauses kids;
    IslaInteger number;
    Str text;
    const IslaVariable *variable;
    const IslaBinder *binder;
    const GrammarRule *rule; // that `count` or `level` names
    size_t size;             // in clauses, counting a shared one each time
    size_t depth;
    bool has_variable, has_tree; // below it: any variable, and one that ranges over trees
};

typedef struct {
    const char *name;
    IslaOperation operation;
    IslaSort result;
    // One for each argument: a IslaSort, `t` for a tree, or `a` for any one sort. A final `+` lets
    // the last repeat.
    const char *sorts;
    int precedence; // as an infix operator, or 0
} IslaFunction;

enum { PRECEDENCE_COMPARISON = 6 };

// Ended by a NULL name.
extern const IslaFunction isla_functions[];

IslaClause *clause_new(Arena *arena, IslaOperation operation, IslaSort sort, IslaClauses kids);
#define CLAUSES(arena, ...)                                                                        \
    ((IslaClauses){arena_copy(arena, (const IslaClause *[]){__VA_ARGS__},                          \
                              sizeof((const IslaClause *[]){__VA_ARGS__})),                        \
                   COUNT_OF(((const IslaClause *[]){__VA_ARGS__})),                                \
                   COUNT_OF(((const IslaClause *[]){__VA_ARGS__}))})

// Checks the arguments, and gives the call in core form. Returns NULL, or else what is wrong.
const char *clause_apply(Arena *arena, const Grammar *grammar, const IslaFunction *function,
                         IslaClauses arguments, const IslaClause **call);
const IslaClause *clause_quantify(Arena *arena, IslaOperation quantifier, const IslaBinder *binder,
                                  const IslaClause *body);
// `body` for all that the binder binds. As in ISLa, the quantifier moves inwards past `and`, `or`,
// `not` and `forall`, so a part that does not use it must hold even when there is nothing to bind.
const IslaClause *clause_close(Arena *arena, const IslaBinder *binder, const IslaClause *body);

MUST_CHECK Error *isla_parse(Arena *arena, const char *name, Str text, const Grammar *grammar,
                             const IslaClause **clause, size_t *slots);
