// A constraint in ISLa's core: its shorthands are gone, and each variable has a slot.
#pragma once

#include "inputs/grammar.h"

// Exact up to 37 digits; see integer_is_huge.
typedef __int128 Integer;

enum { MOST_NUMERIC = 3 }; // quantifiers over integers, one inside another

// The letters are those of Function.sorts.
typedef enum {
    SORT_BOOLEAN = 'b',
    SORT_INTEGER = 'i',
    SORT_STRING = 's',
    SORT_REGEX = 'r',
} Sort;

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
} Operation;
// clang-format on

typedef struct Binder Binder;

typedef struct {
    size_t slot;      // 0 is the whole tree
    const Rule *rule; // NULL for one that ranges over integers
    Binder *binder;   // NULL for the whole tree
} Variable;

// A part of a match expression.
typedef struct {
    Str text;
    const Rule *rule;         // in place of text
    const Variable *variable; // that it binds, or NULL
    size_t optional;          // how many parts from here may be left out together
} Part;

typedef Array(Part) Parts;

// The `index`th kid of `parent` that is of the variable's rule, counted from 1.
typedef struct {
    const Variable *variable, *parent;
    size_t index;
} Child;

// What a quantifier binds. A tree that does not match, or lacks one of the children, is passed
// over.
struct Binder {
    const Variable *variable, *within;
    bool has_pattern;
    Parts pattern;
    Array(Child) children;
    Array(Binder *) descendants; // from paths with `..`, until they get quantifiers of their own
    size_t numeric_depth;
};

typedef struct Clause Clause;
typedef Array(const Clause *) Clauses;

struct Clause {
    Operation operation;
    Sort sort;
    Clauses kids;
    Integer number;
    Str text;
    const Variable *variable;
    const Binder *binder;
    const Rule *rule; // that `count` or `level` names
    size_t size;      // in clauses, counting a shared one each time
    size_t depth;
    bool has_variable, has_tree; // below it: any variable, and one that ranges over trees
};

typedef struct {
    const char *name;
    Operation operation;
    Sort result;
    // One for each argument: a Sort, `t` for a tree, or `a` for any one sort. A final `+` lets the
    // last repeat.
    const char *sorts;
    int precedence; // as an infix operator, or 0
} Function;

enum { PRECEDENCE_COMPARISON = 6 };

// Ended by a NULL name.
extern const Function isla_functions[];

Clause *clause_new(Arena *arena, Operation operation, Sort sort, Clauses kids);
#define CLAUSES(arena, ...)                                                                        \
    ((Clauses){arena_copy(arena, (const Clause *[]){__VA_ARGS__},                                  \
                          sizeof((const Clause *[]){__VA_ARGS__})),                                \
               COUNT_OF(((const Clause *[]){__VA_ARGS__})),                                        \
               COUNT_OF(((const Clause *[]){__VA_ARGS__}))})

// Checks the arguments, and gives the call in core form. Returns NULL, or else what is wrong.
const char *clause_apply(Arena *arena, const Grammar *grammar, const Function *function,
                         Clauses arguments, const Clause **call);
const Clause *clause_quantify(Arena *arena, Operation quantifier, const Binder *binder,
                              const Clause *body);
// `body` for all that the binder binds. As in ISLa, the quantifier moves inwards past `and`, `or`,
// `not` and `forall`, so a part that does not use it must hold even when there is nothing to bind.
const Clause *clause_close(Arena *arena, const Binder *binder, const Clause *body);

MUST_CHECK Error *isla_parse(Arena *arena, const char *name, Str text, const Grammar *grammar,
                             const Clause **clause, size_t *slots);
