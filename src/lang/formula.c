#include "lang/formula.h"

#include "lang/language.h"

#include <math.h>
#include <string.h>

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
} RowEvaluator;

static bool evaluate(const RowEvaluator *evaluator, const Node *node, WireValue *result);

// Languages disagree on the truth of NaN.
static bool evaluate_truth(const RowEvaluator *evaluator, const Node *node, WireValue *value,
                           bool *truth) {
    if (!evaluate(evaluator, node, value))
        return false;
    *truth = wire_truth(*value);
    return !((value->kind == WIRE_FLOAT32 || value->kind == WIRE_FLOAT64) && isnan(value->real));
}

static WireValue truth_value(const RowEvaluator *evaluator, bool truth) {
    return (WireValue){evaluator->language->syntax->logic_gives_truth ? WIRE_INT32 : WIRE_BOOLEAN,
                       .bits = truth};
}

static bool evaluate_logic(const RowEvaluator *evaluator, const Node *node, WireValue *result) {
    bool truth;
    if (!evaluate_truth(evaluator, node->kids[0], result, &truth))
        return false;
    if (node->op == OP_NOT) {
        *result = truth_value(evaluator, !truth);
        return true;
    }
    bool goes_on = node->op == OP_COALESCE
                       ? result->kind == WIRE_NULL || result->kind == WIRE_UNDEFINED
                       : truth == (node->op == OP_AND);
    if (goes_on && !evaluate_truth(evaluator, node->kids[1], result, &truth))
        return false;
    if (evaluator->language->syntax->logic_gives_truth)
        *result = truth_value(evaluator, truth);
    return true;
}

static bool convert(const RowEvaluator *evaluator, const Type *type, WireValue *value) {
    return !evaluator->language->convert || evaluator->language->convert(type, value);
}

static bool evaluate(const RowEvaluator *evaluator, const Node *node, WireValue *result) {
    if (node->value.kind != WIRE_UNKNOWN) {
        *result = node->value;
        return true;
    }
    if (formula_is_atom(node)) {
        for (size_t i = 0; i < evaluator->site->atoms.count; i++) {
            if (evaluator->site->atoms.items[i]->hash == node->hash) {
                *result = evaluator->atoms[i];
                return result->kind != WIRE_UNKNOWN;
            }
        }
        return false;
    }
    if (node->kind == NODE_PAREN)
        return evaluate(evaluator, node->kids[0], result);
    if (op_is_logical(node->op) || node->op == OP_COALESCE || node->op == OP_NOT)
        return evaluate_logic(evaluator, node, result);
    bool truth;
    if (node->kind == NODE_CONDITIONAL)
        return evaluate_truth(evaluator, node->kids[0], result, &truth) &&
               evaluate(evaluator, node->kids[truth ? 1 : 2], result) &&
               convert(evaluator, node->type, result);
    WireValue operands[2];
    for (size_t i = 0; i < node->count; i++)
        if (!evaluate(evaluator, node->kids[i], &operands[i]))
            return false;
    return evaluator->language->compute(node, operands, result);
}

bool formula_evaluate(const Site *site, const Node *formula, const WireValue *atoms,
                      WireValue *result) {
    RowEvaluator evaluator = {site, formula->unit->language, atoms};
    if (site->type != &type_boolean)
        return evaluate(&evaluator, formula, result) && convert(&evaluator, site->type, result) &&
               result->kind != WIRE_OBJECT;
    bool truth = false;
    bool known = evaluate_truth(&evaluator, formula, result, &truth);
    *result = truth_value(&evaluator, truth);
    return known;
}

static void add_pattern(FormulaEncoder *encoder, const Node *node, Str pattern, size_t argument) {
    for (size_t at = 0; at < pattern.size; at++) {
        char byte = pattern.data[at];
        if (byte == '<') {
            Str repeated = {pattern.data + at + 1, strcspn(pattern.data + at + 1, ">")};
            for (size_t i = 1; i < node->count; i++)
                add_pattern(encoder, node, repeated, i);
            at += repeated.size + 1;
        } else if (byte == '*' || (byte >= '0' && byte <= '2')) {
            formula_encode(encoder, node->kids[byte == '*' ? argument : (size_t)(byte - '0')]);
        } else if (byte == 'O' || byte == 'N') {
            formula_encode(encoder, node->kids[0]->kids[byte == 'N']);
        } else if (byte == '~') {
            buffer_add_string(&encoder->out,
                              node->unit->language->syntax->operators[node->op].text);
        } else {
            buffer_add_byte(&encoder->out, byte);
        }
    }
}

void formula_encode(FormulaEncoder *encoder, const Node *formula) {
    if (formula->count == 0)
        encoder->add_leaf(encoder, formula);
    else
        add_pattern(encoder, formula, str_of(encoder->pattern_of(formula, encoder->is_wary)), 0);
}
