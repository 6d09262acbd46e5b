// A formula is JavaScript that runtime/node/switch.cjs compiles, and so holds no TypeScript. It
// reads the site's variables through `variable`. An atom reaches into objects only through
// `property` and `method`, and passes what an operator would convert through `primitive`; these
// throw rather than run the user's code.
#include "lang/encode.h"
#include "lang/js/js.h"

static const char *pattern_of(const Node *node, bool is_wary) {
    Op op = node->op;
    bool converts = is_wary && (op < OP_AND || op > OP_NOT) && op != OP_EQUAL && op != OP_NOT_EQUAL;
    switch (node->kind) {
    case NODE_FIELD: return is_wary ? "property(0,'1')" : op == JS_OPTIONAL ? "0?.1" : "0.1";
    case NODE_INDEX: return is_wary ? "property(0,1)" : op == JS_OPTIONAL ? "0?.[1]" : "0[1]";
    case NODE_CALL:
        if (!is_wary)
            return op == JS_OPTIONAL ? "0?.(<*,>)" : "0(<*,>)";
        return !js_built_in(node->kids[0])->owner ? "method(O,'N'<,primitive(*)>)"
               : op == JS_OPTIONAL                ? "0?.(<primitive(*),>)"
                                                  : "0(<primitive(*),>)";
    case NODE_UNARY: return converts ? "(~primitive(0))" : "(~(0))";
    case NODE_BINARY: return converts ? "(primitive(0)~primitive(1))" : "((0)~(1))";
    case NODE_CONDITIONAL: return "(0? 1:2)";
    default:
        return js_is(node, JS_IS_TYPED) ? "0" : js_is(node, JS_IS_TYPEOF) ? "(typeof 0)" : "(0)";
    }
}

static void add_leaf(FormulaEncoder *encoder, const Node *leaf) {
    if (leaf->kind == NODE_NAME && leaf->symbol)
        buffer_format(&encoder->out, "variable(%zu)",
                      site_variable_index(encoder->site, leaf->symbol));
    else
        buffer_add(&encoder->out, leaf->text);
}

Str js_encode(Arena *arena, const Site *site, const Node *formula, bool is_atom) {
    FormulaEncoder encoder = {{arena}, site, is_atom, pattern_of, add_leaf};
    encode_formula(&encoder, formula);
    return buffer_str(&encoder.out);
}
