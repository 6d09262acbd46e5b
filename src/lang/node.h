// The neutral form: one tree for every language. A node is one of three sorts:
//
//   original  parsed from a file; it alone has a parent, a role and a span
//   derived   an original with another operator or other kids, printed in the original's layout
//   made      new, printed from a pattern
//
// Nodes never change once built, so edits share the subtrees that they keep.
#pragma once

#include "lang/type.h"

typedef struct Unit Unit;

typedef enum {
    // Expressions. The comments give their kids.
    NODE_NAME,
    NODE_NUMBER, // also a character in C
    NODE_STRING,
    NODE_BOOLEAN,
    NODE_NULL,
    NODE_PAREN,       // inside
    NODE_UNARY,       // operand
    NODE_BINARY,      // left, right
    NODE_CONDITIONAL, // condition, then, else, in this order in every language
    NODE_ASSIGN,      // place, value; `op` is OP_NONE, or OP_ADD for +=
    NODE_UPDATE,      // place
    NODE_CALL,        // callee, arguments
    NODE_INDEX,       // object, index
    NODE_FIELD,       // object, a NODE_WORD
    NODE_CAST,        // operand
    NODE_LIST,        // items
    NODE_SLICE,       // the bounds that are written
    NODE_EXPRESSION,  // any other

    // Statements, whose kids are found by role.
    NODE_EFFECT, // an expression as a statement
    NODE_DECLARATION,
    NODE_IF,
    NODE_WHILE,
    NODE_LOOP, // any other loop
    NODE_RETURN,
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_STATEMENT, // any other

    // Structure.
    NODE_BLOCK, // statements in a row, perhaps after other kids, as in a `case`
    NODE_SWITCH_BODY,
    NODE_FUNCTION,
    NODE_VARIABLE, // one name that is declared, with its ROLE_VALUE if it has one
    NODE_WORD,     // the name of a field
    NODE_PART,     // any other
} NodeKind;

typedef enum {
    ROLE_NONE,
    ROLE_CONDITION,
    ROLE_THEN,
    ROLE_ELSE,
    ROLE_BODY,
    ROLE_START,  // of a for loop
    ROLE_UPDATE, // of a for loop
    ROLE_VALUE,
    ROLE_NAME, // what is declared or bound
    ROLE_SIZE, // of a declared array
} NodeRole;

typedef enum {
    OP_NONE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_FLOOR_DIVIDE,
    OP_REMAINDER,
    OP_POWER,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_SHIFT_UNSIGNED,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL, // the usual one: === in JavaScript
    OP_NOT_EQUAL,
    OP_LOOSE_EQUAL,
    OP_LOOSE_NOT_EQUAL,
    OP_IS,
    OP_IS_NOT,
    OP_IN,
    OP_NOT_IN,
    OP_AND,
    OP_OR,
    OP_COALESCE,
    OP_NOT, // from here on, with one operand
    OP_NEGATE,
    OP_PLUS,
    OP_COMPLEMENT,
    OP_DEREFERENCE,
    OP_ADDRESS,
    OP_AWAIT,
    OP_INCREMENT,
    OP_DECREMENT,
    OP_COUNT,
} Op;

// Binary operators lie between PRECEDENCE_CONDITIONAL and PRECEDENCE_UNARY.
enum {
    PRECEDENCE_COMMA = 1,
    PRECEDENCE_ASSIGN,
    PRECEDENCE_CONDITIONAL,
    PRECEDENCE_UNARY = 20,
    PRECEDENCE_POSTFIX = 24,
};

typedef enum {
    // What the language says of any expression.
    NODE_IS_PURE = 1 << 0,    // evaluating it changes nothing
    NODE_IS_FORMULA = 1 << 1, // pure, and the runtime can evaluate it with no rebuild

    // Where an original stands. These hold for all beneath it too.
    NODE_IS_FIXED = 1 << 2,  // no switch can stand here: a constant context, a macro's argument
    NODE_IS_FROZEN = 1 << 3, // never edited: test code, or code that is not understood

    // These hold for the node alone.
    NODE_IS_PLACE = 1 << 4,   // assigned to, or its address is taken
    NODE_IS_TRUTH = 1 << 5,   // only its truth matters
    NODE_IS_NO_SITE = 1 << 6, // it cannot be wrapped, though its kids may
    NODE_IS_SCOPING = 1 << 7, // a statement that declares names for the rest of its block

    // These hold for all above it too.
    NODE_HAS_UNIQUE = 1 << 8, // cannot be copied: a label, a static, a directive
    NODE_HAS_JUMP = 1 << 9,   // return, break, continue or the like

    // Bits 16 and up are a language's own.
} NodeFlag;

typedef Array(const Node *) Nodes;

struct Node {
    NodeKind kind;
    Op op;
    NodeRole role;
    uint32_t flags;
    uint8_t precedence;
    Span span;
    Span op_span;

    // An original's source, a made leaf's text, or the pattern of a made node with kids. In a
    // pattern, "$0" is the first kid, "@0" is the same where it must bind tightly, "\n" starts a
    // line at the node's own indentation, and "\t" is one more level.
    Str text;

    const Unit *unit;
    const Node *parent;
    const Node *origin; // the node itself when it is an original; NULL when it is made
    const Node **kids;
    uint32_t count;
    uint32_t size; // the nodes in its subtree
    uint64_t hash; // equal for equal code, whatever the layout and the parentheses

    const Type *type;     // never NULL
    const Symbol *symbol; // of a name, a field, a variable or a function; may be NULL
    WireValue value;      // of a literal or a constant; otherwise WIRE_UNKNOWN
};

static inline bool node_has(const Node *node, uint32_t flags) {
    return (node->flags & flags) != 0;
}

static inline bool node_is_expression(const Node *node) {
    return node->kind <= NODE_EXPRESSION;
}

static inline bool node_is_statement(const Node *node) {
    return node->kind >= NODE_EFFECT && node->kind <= NODE_STATEMENT;
}

static inline bool node_is_loop(const Node *node) {
    return node->kind == NODE_WHILE || node->kind == NODE_LOOP;
}

static inline bool node_is_literal(const Node *node) {
    return node->kind >= NODE_NUMBER && node->kind <= NODE_NULL;
}

static inline bool op_is_ordering(Op op) {
    return op >= OP_LESS && op <= OP_GREATER_EQUAL;
}

static inline bool op_is_comparison(Op op) {
    return op >= OP_LESS && op <= OP_NOT_IN;
}

static inline bool op_is_logical(Op op) {
    return op == OP_AND || op == OP_OR;
}

// Fills in `hash` and `size`, and takes the flags that rise from the kids.
void node_summarise(Node *node);

// The node without the parentheses around it.
const Node *node_bare(const Node *node);
// A variable, or a field, an element or the target of one.
bool node_is_path(const Node *node);
// Whether a node equal to `part` is in the tree.
bool node_mentions(const Node *tree, const Node *part);
// Whether a NODE_NAME with that text is in the tree.
bool node_names(const Node *tree, Str name);
// Whether the test holds for any node of the tree.
bool node_holds(const Node *tree, bool (*test)(const Node *node));
// The name by which a call calls, without its object.
Str node_callee_name(const Node *call);
// The value of a whole-number literal or constant.
bool node_integer(const Node *node, int64_t *integer);
// Appends the tree's nodes, each before its kids.
void node_collect(Arena *arena, const Node *tree, Nodes *nodes);

// The rest is for originals.

// The first kid with that role, or NULL.
const Node *node_kid(const Node *node, NodeRole role);
size_t node_index(const Node *node);
// The next or the previous statement of its block, or NULL.
const Node *node_next(const Node *statement);
const Node *node_previous(const Node *statement);
// The nearest node of that kind, from `node` up to its function, or NULL.
const Node *node_enclosing(const Node *node, NodeKind kind);
// The nearest loop of its function in whose body it is, or NULL.
const Node *node_loop(const Node *node);
// The nearest statement that has a mark (see node_is_marked), from `node` up; or NULL.
const Node *node_statement(const Node *node);
// The outermost parentheses around it, or itself.
const Node *node_wrapped(const Node *node);
bool node_is_within(const Node *node, const Node *ancestor);
// Whether switched code reports reaching this statement. Only such a statement has sites.
bool node_is_marked(const Node *node);
// An `if` that is all of another's `else`.
bool node_is_else_if(const Node *node);
// Whether only spaces and tabs stand before it on its line.
bool node_starts_line(const Node *node);
