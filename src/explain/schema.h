// The kinds of parts that inputs have: a grammar's rules, or else fields and what lies in them.
#pragma once

#include "inputs/domain.h"

typedef enum { HOLDS_NONE, HOLDS_ONE, HOLDS_MANY } Holds;

typedef struct Kind Kind;
typedef Array(const Kind *) Kinds;

struct Kind {
    const char *name; // as in "<digit>", "xs", "xs[]" or "point.x"
    size_t index;
    const Rule *rule; // NULL for a field that the grammar has no rule for
    uint8_t *holds;   // for each kind, the most parts of it below one of this kind, as Holds
    bool is_number;   // its parts may be numbers
    bool is_real;     // those numbers may have a fraction
    bool is_boolean;  // they are 0 and 1, for false and true
    bool is_text;     // its parts may be text that is worth looking into

    // From a grammar:
    bool is_chain;     // it repeats by recursion at one end, as <digits> does
    bool is_character; // each alternative is one byte
    bool is_whole;     // each of its parts is an input in its own right
    Kinds followers;   // those that come next in some alternative

    // From fields:
    const Shape *shape;
    const Kind *parent;
    const Kind *item; // of a list
    Kinds members;
    const char *member; // its own name in its parent; NULL for an item
};

typedef struct {
    Kinds kinds;
    const Kind *root;
    const Grammar *grammar;
    const Domain *domain; // NULL unless the parts are fields
} Schema;

// Of the domain's fields, if it has any; then `grammar` may be NULL. Both must outlive it.
const Schema *schema_new(Arena *arena, const Domain *domain, const Grammar *grammar);
// NULL when there is none.
const Kind *schema_find(const Schema *schema, Str name);

static inline bool kind_is_recursive(const Kind *kind) {
    return kind->holds[kind->index] != HOLDS_NONE;
}
