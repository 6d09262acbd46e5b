// Formulas, for the runtime and for darn's own evaluation.
//
// The runtime takes Python text in two forms. The wary form does each operation through a helper of
// runtime/python/darn_wary.py, which raises rather than run the user's code. An atom is its wary
// form; a formula is its plain form, a NUL and its wary form.
#include "lang/formula.h"
#include "lang/python/python.h"

#include <math.h>

// Empty outside a class.
static Str class_name_around(const Node *node) {
    while (node && !(node->role == ROLE_BODY && python_is_class(node->parent)))
        node = node->parent;
    Str name = node ? node->parent->kids[0]->text : STR("");
    while (str_starts_with(name, STR("_")))
        name = str_from(name, 1);
    return name;
}

// A private name is mangled with that of its class.
static void add_leaf(FormulaEncoder *encoder, const Node *leaf) {
    bool is_private =
        str_starts_with(leaf->text, STR("__")) && !str_ends_with(leaf->text, STR("__"));
    Str class_name = is_private ? class_name_around(encoder->site->node) : STR("");
    if (class_name.size)
        buffer_format(&encoder->out, "_%.*s", STR_ARG(class_name));
    buffer_add(&encoder->out, leaf->text);
}

static const char *pattern_of(const Node *node, bool is_wary) {
    bool tests = op_is_logical(node->op) || node->op == OP_NOT;
    switch (node->kind) {
    case NODE_PAREN: return "0";
    case NODE_UNARY:
        return !is_wary ? "(~ 0)" : tests ? "(~ _darn_tested(0))" : "(~ _darn_plain(0))";
    case NODE_CONDITIONAL: return is_wary ? "(1 if _darn_tested(0) else 2)" : "(1 if 0 else 2)";
    case NODE_INDEX: return is_wary ? "_darn_item(0,1)" : "(0)[1]";
    case NODE_FIELD: return is_wary ? "_darn_field(0,'1')" : "(0).1";
    case NODE_CALL: return is_wary ? "_darn_call(0<,*>)" : "0(<*,>)";
    default: break;
    }
    if (!is_wary || node->op == OP_IS || node->op == OP_IS_NOT)
        return "(0 ~ 1)";
    if (node->op == OP_IN || node->op == OP_NOT_IN)
        return "(_darn_plain(0) ~ _darn_searched(1))";
    return tests ? "(_darn_tested(0) ~ 1)" : "(_darn_plain(0) ~ _darn_plain(1))";
}

// A record holds only the truth of a clause, which is all of its value only when that is a bool.
static const char *recorded_as(const Site *site) {
    if (site->type != &type_boolean)
        return "(";
    bool keeps_value = site->kind <= SITE_OR && !node_has(site->node, NODE_IS_TRUTH);
    return keeps_value ? "_darn_flag(" : "_darn_truth(";
}

Str python_encode(Arena *arena, const Site *site, const Node *formula, bool is_atom) {
    FormulaEncoder encoder = {{arena}, site, false, pattern_of, add_leaf};
    if (!is_atom) {
        formula_encode(&encoder, formula);
        buffer_add_byte(&encoder.out, '\0');
    }
    encoder.is_wary = true;
    buffer_add_string(&encoder.out, is_atom ? "(" : recorded_as(site));
    formula_encode(&encoder, formula);
    buffer_add_byte(&encoder.out, ')');
    return buffer_str(&encoder.out);
}

static bool is_whole(WireValue value) {
    return value.kind == WIRE_INT64 || value.kind == WIRE_BOOLEAN;
}

static bool give_truth(bool truth, WireValue *result) {
    *result = (WireValue){WIRE_BOOLEAN, .bits = truth};
    return true;
}

// Python mixes an int with a float exactly, which a double does only up to 2^53.
static bool as_real(WireValue value, double *real) {
    const int64_t exact = (int64_t)1 << 53;
    *real = is_whole(value) ? (double)value.integer : value.real;
    return is_whole(value) ? value.integer >= -exact && value.integer <= exact
                           : value.kind == WIRE_FLOAT64 && !isnan(value.real);
}

static bool give_order(Op op, int order, WireValue *result) {
    bool holds[] = {order<0, order <= 0, order> 0, order >= 0, order == 0, order != 0};
    return give_truth(holds[op - OP_LESS], result);
}

static bool compare(Op op, WireValue a, WireValue b, WireValue *result) {
    double x;
    double y;
    if (op == OP_IS || op == OP_IS_NOT) {
        bool is_unique = a.kind == WIRE_NULL || b.kind == WIRE_NULL || a.kind == WIRE_BOOLEAN ||
                         b.kind == WIRE_BOOLEAN;
        return is_unique &&
               give_truth((a.kind == b.kind && a.bits == b.bits) == (op == OP_IS), result);
    }
    if (is_whole(a) && is_whole(b))
        return give_order(op, ORDER(a.integer, b.integer), result);
    if (as_real(a, &x) && as_real(b, &y))
        return give_order(op, ORDER(x, y), result);
    bool has_other = a.kind == WIRE_STRING || a.kind == WIRE_NULL || b.kind == WIRE_STRING ||
                     b.kind == WIRE_NULL;
    return has_other && !op_is_ordering(op) && a.kind != WIRE_OBJECT && b.kind != WIRE_OBJECT &&
           give_order(op, a.kind != b.kind || a.bits != b.bits, result);
}

static bool compute_integers(Op op, int64_t a, int64_t b, int64_t *result) {
    switch (op) {
    case OP_ADD: return !__builtin_add_overflow(a, b, result);
    case OP_SUBTRACT: return !__builtin_sub_overflow(a, b, result);
    case OP_MULTIPLY: return !__builtin_mul_overflow(a, b, result);
    case OP_FLOOR_DIVIDE:
    case OP_REMAINDER: {
        if (b == 0 || (a == INT64_MIN && b == -1))
            return false;
        bool rounds_down = a % b != 0 && (a < 0) != (b < 0);
        *result = op == OP_REMAINDER ? a % b + (rounds_down ? b : 0) : a / b - rounds_down;
        return true;
    }
    case OP_BIT_AND: *result = a & b; return true;
    case OP_BIT_OR: *result = a | b; return true;
    case OP_BIT_XOR: *result = a ^ b; return true;
    case OP_SHIFT_LEFT:
        return b >= 0 && b < 63 && !__builtin_mul_overflow(a, (int64_t)1 << b, result);
    case OP_SHIFT_RIGHT: *result = b < 0 ? 0 : a >> MIN(b, 63); return b >= 0;
    case OP_POWER:
        *result = 1;
        for (int64_t i = 0; b < 64 && i < b; i++)
            if (__builtin_mul_overflow(*result, a, result))
                return false;
        return b >= 0 && b < 64;
    default: return false;
    }
}

static bool compute_reals(Op op, double a, double b, double *result) {
    switch (op) {
    case OP_ADD: *result = a + b; break;
    case OP_SUBTRACT: *result = a - b; break;
    case OP_MULTIPLY: *result = a * b; break;
    case OP_DIVIDE: *result = b == 0 ? (double)NAN : a / b; break;
    default: return false;
    }
    return !isnan(*result);
}

static bool compute_unary(Op op, WireValue operand, WireValue *result) {
    if (operand.kind == WIRE_FLOAT64) {
        *result = (WireValue){WIRE_FLOAT64, .real = op == OP_NEGATE ? -operand.real : operand.real};
        return op != OP_COMPLEMENT && !isnan(operand.real);
    }
    result->kind = WIRE_INT64;
    return is_whole(operand) &&
           compute_integers(op == OP_PLUS ? OP_ADD : OP_SUBTRACT, op == OP_COMPLEMENT ? -1 : 0,
                            operand.integer, &result->integer);
}

bool python_compute(const Node *node, const WireValue *operands, WireValue *result) {
    Op op = node->op;
    if (node->kind == NODE_UNARY)
        return compute_unary(op, operands[0], result);
    WireValue a = operands[0];
    WireValue b = operands[1];
    if (op_is_comparison(op))
        return compare(op, a, b, result);
    if (is_whole(a) && is_whole(b) && op != OP_DIVIDE) {
        bool stays_bool =
            a.kind == WIRE_BOOLEAN && b.kind == a.kind && op >= OP_BIT_AND && op <= OP_BIT_XOR;
        result->kind = stays_bool ? WIRE_BOOLEAN : WIRE_INT64;
        return compute_integers(op, a.integer, b.integer, &result->integer);
    }
    double x;
    double y;
    result->kind = WIRE_FLOAT64;
    return as_real(a, &x) && as_real(b, &y) && compute_reals(op, x, y, &result->real);
}
