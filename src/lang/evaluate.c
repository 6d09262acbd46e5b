#include "lang/evaluate.h"

#include "lang/language.h"

#include <math.h>

bool formula_is_atom(const Node *node) {
    if (node->value.kind != WIRE_UNKNOWN)
        return false;
    switch (node->kind) {
    case NODE_PAREN:
    case NODE_CONDITIONAL:
    case NODE_CAST: return false;
    case NODE_UNARY: return node->op == OP_DEREFERENCE || node->op == OP_ADDRESS;
    case NODE_BINARY: return node->op == OP_IN || node->op == OP_NOT_IN;
    default: return true;
    }
}

bool wire_truth(WireValue value) {
    if (value.kind == WIRE_FLOAT32 || value.kind == WIRE_FLOAT64)
        return value.real != 0;
    return value.kind != WIRE_NULL && value.kind != WIRE_UNDEFINED && value.bits != 0;
}

bool wire_number(WireValue value, double *number) {
    if (value.kind < WIRE_INT32 || value.kind > WIRE_FLOAT64)
        return false;
    *number = value.kind >= WIRE_FLOAT32  ? value.real
              : value.kind == WIRE_UINT64 ? (double)value.bits
                                          : (double)value.integer;
    return true;
}

typedef struct {
    const Site *site;
    const Language *language;
    const WireValue *atoms;
} Row;

static bool evaluate(const Row *row, const Node *node, WireValue *result);

// Languages disagree on the truth of NaN.
static bool evaluate_truth(const Row *row, const Node *node, WireValue *value, bool *truth) {
    if (!evaluate(row, node, value))
        return false;
    *truth = wire_truth(*value);
    return !((value->kind == WIRE_FLOAT32 || value->kind == WIRE_FLOAT64) && isnan(value->real));
}

static WireValue truth_value(const Row *row, bool truth) {
    return (WireValue){row->language->syntax->logic_gives_truth ? WIRE_INT32 : WIRE_BOOLEAN,
                       .bits = truth};
}

static bool evaluate_logic(const Row *row, const Node *node, WireValue *result) {
    bool truth;
    if (!evaluate_truth(row, node->kids[0], result, &truth))
        return false;
    if (node->op == OP_NOT) {
        *result = truth_value(row, !truth);
        return true;
    }
    bool goes_on = node->op == OP_COALESCE
                       ? result->kind == WIRE_NULL || result->kind == WIRE_UNDEFINED
                       : truth == (node->op == OP_AND);
    if (goes_on && !evaluate_truth(row, node->kids[1], result, &truth))
        return false;
    if (row->language->syntax->logic_gives_truth)
        *result = truth_value(row, truth);
    return true;
}

static bool convert(const Row *row, const Type *type, WireValue *value) {
    return !row->language->convert || row->language->convert(type, value);
}

static bool evaluate(const Row *row, const Node *node, WireValue *result) {
    if (node->value.kind != WIRE_UNKNOWN) {
        *result = node->value;
        return true;
    }
    if (formula_is_atom(node)) {
        for (size_t i = 0; i < row->site->atoms.count; i++) {
            if (row->site->atoms.items[i]->hash == node->hash) {
                *result = row->atoms[i];
                return result->kind != WIRE_UNKNOWN;
            }
        }
        return false;
    }
    if (node->kind == NODE_PAREN)
        return evaluate(row, node->kids[0], result);
    if (op_is_logical(node->op) || node->op == OP_COALESCE || node->op == OP_NOT)
        return evaluate_logic(row, node, result);
    bool truth;
    if (node->kind == NODE_CONDITIONAL)
        return evaluate_truth(row, node->kids[0], result, &truth) &&
               evaluate(row, node->kids[truth ? 1 : 2], result) && convert(row, node->type, result);
    WireValue operands[2];
    for (size_t i = 0; i < node->count; i++)
        if (!evaluate(row, node->kids[i], &operands[i]))
            return false;
    return row->language->compute(node, operands, result);
}

bool formula_evaluate(const Site *site, const Node *formula, const WireValue *atoms,
                      WireValue *result) {
    Row row = {site, formula->unit->language, atoms};
    if (site->type != &type_boolean)
        return evaluate(&row, formula, result) && convert(&row, site->type, result) &&
               result->kind != WIRE_OBJECT;
    bool truth = false;
    bool known = evaluate_truth(&row, formula, result, &truth);
    *result = truth_value(&row, truth);
    return known;
}
