// From a tree-sitter tree to the neutral form, driven by one table for each grammar.
#pragma once

#include "lang/newer_syntax.h"
#include "lang/unit.h"

typedef enum {
    LOWER_KIDS,    // a node with the lowered named children as its kids
    LOWER_LEAF,    // a node with no kids
    LOWER_FLATTEN, // no node: its children join its parent, in its role
    LOWER_SKIP,    // nothing, as for a comment or a type
} LowerMode;

typedef struct {
    const char *types; // tree-sitter's names, with spaces between
    NodeKind kind;
    LowerMode how;
    uint8_t precedence; // 0 for what the operator or the kind implies
    uint32_t flags;
} LowerRule;

typedef struct {
    const char *fields; // tree-sitter's names, with spaces between
    NodeRole role;
} LowerField;

// Both lists end in a zeroed entry. A type with no rule becomes a NODE_PART with kids. A node that
// lacks the kids or the operator that its kind promises becomes a NODE_EXPRESSION, and a statement
// with a syntax error of its own is frozen.
typedef struct {
    const TSLanguage *grammar;
    const LowerRule *rules;
    const LowerField *fields;
    // Sees each node once its kids are lowered, and may change it and them.
    void (*adjust)(void *context, Node *node, TSNode syntax);
} LowerTable;

// Parses `text`, which has the offsets of the unit's source but may have parts blanked out. The
// root is a NODE_BLOCK that spans the whole file. Sets `unit->unparsed`.
Node *lower(Arena *arena, Unit *unit, const LowerTable *table, Str text, void *context);

// An original node with no kids, for what a language adds by itself.
Node *lower_node(Arena *arena, const Unit *unit, NodeKind kind, Span span);
// An original node with one kid.
Node *lower_around(Arena *arena, NodeKind kind, Span span, const Node *kid);
// Adds flags to the kids from number `first` on.
void lower_flag_kids(const Node *node, size_t first, uint32_t flags);

// A kid of a node that is still being built, and so may change.
static inline Node *lower_kid(const Node *node, size_t index) {
    return (Node *)node->kids[index];
}
