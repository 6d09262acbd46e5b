// The kinds of parts that inputs have: a grammar's rules, or else fields and what lies in them.
#pragma once

#include "inputs/domain.h"

typedef enum { PARTS_NONE, PARTS_ONE, PARTS_MANY } PartCount;

typedef struct PartKind PartKind;
typedef Array(const PartKind *) PartKinds;

struct PartKind {
    const char *name; // as in "<digit>", "xs", "xs[]" or "point.x"
    size_t index;
    const GrammarRule *rule; // NULL for a field that the grammar has no rule for
    uint8_t *holds;  // for each kind, the most parts of it below one of this kind, as PartCount
    bool is_number;  // its parts may be numbers
    bool is_real;    // those numbers may have a fraction
    bool is_boolean; // they are 0 and 1, for false and true
    bool is_text;    // its parts may be text that is worth looking into

    // From a grammar:
    bool is_chain;       // it repeats by recursion at one end, as <digits> does
    bool is_character;   // each alternative is one byte
    bool is_whole;       // each of its parts is an input in its own right
    PartKinds followers; // those that come next in some alternative

    // From fields:
    const Shape *shape;
    const PartKind *parent;
    const PartKind *item; // of a list
    PartKinds members;
    const char *member;    // its own name in its parent; NULL for an item
    double remoteness;     // adds to the cost of naming it: 0 when the changed code reads it
    bool has_types;        // its parts are of several types, or are told apart only by their names
    const char *null_word; // as the subject's language writes null; NULL for "null"
};

typedef struct {
    PartKinds kinds;
    const PartKind *root;
    const Grammar *grammar;
    const Domain *domain; // NULL unless the parts are fields
} InputModel;

// Of the domain's fields, if it has any; then `grammar` may be NULL. Both must outlive it.
const InputModel *input_model_new(Arena *arena, const Domain *domain, const Grammar *grammar);
// NULL when there is none.
const PartKind *input_model_find(const InputModel *model, Str name);

static inline bool kind_is_recursive(const PartKind *kind) {
    return kind->holds[kind->index] != PARTS_NONE;
}
