// Formulas for C: their terms for the runtime, and their values inside darn.
#include "lang/c/c.h"

#include <assert.h>

static const TermCode codes[OP_COUNT] = {
    [OP_ADD] = TERM_ADD,
    [OP_SUBTRACT] = TERM_SUBTRACT,
    [OP_MULTIPLY] = TERM_MULTIPLY,
    [OP_DIVIDE] = TERM_DIVIDE,
    [OP_REMAINDER] = TERM_REMAINDER,
    [OP_BIT_AND] = TERM_BIT_AND,
    [OP_BIT_OR] = TERM_BIT_OR,
    [OP_BIT_XOR] = TERM_BIT_XOR,
    [OP_SHIFT_LEFT] = TERM_SHIFT_LEFT,
    [OP_SHIFT_RIGHT] = TERM_SHIFT_RIGHT,
    [OP_LESS] = TERM_LESS,
    [OP_LESS_EQUAL] = TERM_LESS_EQUAL,
    [OP_GREATER] = TERM_GREATER,
    [OP_GREATER_EQUAL] = TERM_GREATER_EQUAL,
    [OP_EQUAL] = TERM_EQUAL,
    [OP_NOT_EQUAL] = TERM_NOT_EQUAL,
    [OP_AND] = TERM_AND,
    [OP_OR] = TERM_OR,
    [OP_NOT] = TERM_NOT,
    [OP_NEGATE] = TERM_NEGATE,
    [OP_COMPLEMENT] = TERM_COMPLEMENT,
};

typedef struct {
    Arena *arena;
    const Site *site;
    Array(Term) terms;
} Encoder;

// Starts a term whose operands follow.
static size_t open_term(Encoder *encoder, TermCode code, Scalar scalar) {
    array_push(encoder->arena, &encoder->terms, (Term){(uint16_t)code, (uint16_t)scalar, 1});
    return encoder->terms.count - 1;
}

static void close_term(Encoder *encoder, size_t term) {
    encoder->terms.items[term].size = (uint32_t)(encoder->terms.count - term);
}

static void add_leaf(Encoder *encoder, TermCode code, WireValue value) {
    open_term(encoder, code, SCALAR_NONE);
    array_last(&encoder->terms).value = value;
}

static void add_value(Encoder *encoder, const Node *node);

static void add_converted(Encoder *encoder, const Node *node, const Type *type) {
    size_t term = open_term(encoder, TERM_CONVERT, c_scalar(type));
    add_value(encoder, node);
    close_term(encoder, term);
}

// `address` plus or minus `count` of what it points to.
static void add_stepped(Encoder *encoder, TermCode code, const Node *address, const Node *count) {
    size_t sum = open_term(encoder, code, SCALAR_NONE);
    add_value(encoder, address);
    size_t product = open_term(encoder, TERM_MULTIPLY, SCALAR_NONE);
    add_value(encoder, count);
    add_leaf(encoder, TERM_LITERAL, term_integer(WIRE_UINT64, address->type->target->size));
    close_term(encoder, product);
    close_term(encoder, sum);
}

static void add_address(Encoder *encoder, const Node *node) {
    node = node_bare(node);
    if (node->kind == NODE_NAME) {
        add_leaf(encoder, TERM_VARIABLE,
                 (WireValue){.bits = site_variable_index(encoder->site, node->symbol)});
    } else if (node->kind == NODE_INDEX) {
        add_stepped(encoder, TERM_ADD, node->kids[0], node->kids[1]);
    } else if (node->kind == NODE_FIELD) {
        size_t sum = open_term(encoder, TERM_ADD, SCALAR_NONE);
        add_value(encoder, node->kids[0]);
        add_leaf(encoder, TERM_LITERAL, term_integer(WIRE_UINT64, node->symbol->offset));
        close_term(encoder, sum);
    } else {
        assert(node->op == OP_DEREFERENCE);
        add_value(encoder, node->kids[0]);
    }
}

static void add_operation(Encoder *encoder, const Node *node) {
    const CLibraryFunction *function =
        node->kind == NODE_CALL ? c_library_function(node->kids[0]) : NULL;
    TermCode code = function                         ? function->term
                    : node->kind == NODE_CONDITIONAL ? TERM_CHOOSE
                                                     : codes[node->op];
    size_t term = open_term(encoder, code, SCALAR_NONE);
    for (size_t i = function != NULL; i < node->count; i++) {
        if (function || (code == TERM_CHOOSE && i > 0))
            add_converted(encoder, node->kids[i], function ? function->parameter : node->type);
        else
            add_value(encoder, node->kids[i]);
    }
    close_term(encoder, term);
}

// The value of an array or a record is its address.
static void add_value(Encoder *encoder, const Node *node) {
    node = node_bare(node);
    bool is_aggregate = node->type->kind == TYPE_ARRAY || node->type->kind == TYPE_RECORD;
    if (node->value.kind != WIRE_UNKNOWN) {
        add_leaf(encoder, TERM_LITERAL, node->value);
    } else if (node_is_path(node) && is_aggregate) {
        add_address(encoder, node);
    } else if (node_is_path(node)) {
        size_t load = open_term(encoder, TERM_LOAD, c_scalar(node->type));
        add_address(encoder, node);
        close_term(encoder, load);
    } else if (node->op == OP_ADDRESS) {
        add_address(encoder, node->kids[0]);
    } else if (node->kind == NODE_CAST || node->op == OP_PLUS) {
        add_converted(encoder, node->kids[0], node->type);
    } else if (node->kind == NODE_BINARY && type_is_address(node->type)) {
        add_stepped(encoder, codes[node->op], node->kids[0], node->kids[1]);
    } else {
        add_operation(encoder, node);
    }
}

Str c_encode(Arena *arena, const Site *site, const Node *formula, bool is_atom) {
    Encoder encoder = {arena, site};
    if (is_atom)
        add_value(&encoder, formula);
    else
        add_converted(&encoder, formula, site->type);
    return (Str){(const char *)encoder.terms.items, encoder.terms.count * sizeof(Term)};
}

bool c_convert(const Type *type, WireValue *value) {
    return term_convert(value, c_scalar(type)) == COMPUTED;
}

bool c_compute(const Node *node, const WireValue *operands, WireValue *result) {
    *result = operands[0];
    if (node->kind == NODE_CAST || node->op == OP_PLUS)
        return c_convert(node->type, result);
    if (node->kind == NODE_UNARY) {
        *result = term_unary(codes[node->op], operands[0]);
        return true;
    }
    WireValue right = operands[1];
    if (type_is_address(node->type))
        right = term_integer(WIRE_UINT64, right.bits * node->type->target->size);
    return term_binary(codes[node->op], operands[0], right, result) == COMPUTED;
}
