// A formula is JavaScript that runtime/node/switch.cjs compiles, and so holds no TypeScript. It
// reads the site's variables through `variable`. An atom reaches into objects only through
// `property` and `method`, and passes what an operator would convert through `primitive`; these
// throw rather than run the user's code.
#include "lang/js/js.h"

typedef struct {
    Buffer out;
    const Site *site;
    bool is_atom;
} Encoder;

static void add_node(Encoder *encoder, const Node *node);

static void add_between(Encoder *encoder, const char *before, const Node *node, const char *after) {
    buffer_add_string(&encoder->out, before);
    add_node(encoder, node);
    buffer_add_string(&encoder->out, after);
}

static void add_converted(Encoder *encoder, const Node *node, bool is_converted) {
    add_between(encoder, encoder->is_atom && is_converted ? "primitive(" : "(", node, ")");
}

// Leaves the reader's call open.
static void add_reader(Encoder *encoder, const char *reader, const Node *link) {
    bool is_field = link->kind == NODE_FIELD;
    add_between(encoder, reader, link->kids[0], ",");
    add_between(encoder, is_field ? "'" : "", link->kids[1], is_field ? "'" : "");
}

static void add_access(Encoder *encoder, const Node *link) {
    if (encoder->is_atom) {
        add_reader(encoder, "property(", link);
        buffer_add_byte(&encoder->out, ')');
        return;
    }
    bool is_optional = link->op == JS_OPTIONAL;
    add_node(encoder, link->kids[0]);
    if (link->kind == NODE_FIELD)
        add_between(encoder, is_optional ? "?." : ".", link->kids[1], "");
    else
        add_between(encoder, is_optional ? "?.[" : "[", link->kids[1], "]");
}

static void add_call(Encoder *encoder, const Node *call) {
    const Node *callee = call->kids[0];
    bool is_guarded = encoder->is_atom && !js_built_in(callee)->owner;
    if (is_guarded)
        add_reader(encoder, "method(", callee);
    else
        add_between(encoder, "", callee, call->op == JS_OPTIONAL ? "?.(" : "(");
    for (size_t i = 1; i < call->count; i++) {
        buffer_add_string(&encoder->out, is_guarded || i > 1 ? "," : "");
        add_converted(encoder, call->kids[i], true);
    }
    buffer_add_byte(&encoder->out, ')');
}

static void add_operation(Encoder *encoder, const Node *node) {
    Op op = node->op;
    bool converts = (op < OP_AND || op > OP_NOT) && op != OP_EQUAL && op != OP_NOT_EQUAL;
    buffer_add_byte(&encoder->out, '(');
    if (node->count == 2)
        add_converted(encoder, node->kids[0], converts);
    buffer_add_string(&encoder->out, node->unit->language->syntax->operators[op].text);
    add_converted(encoder, node->kids[node->count - 1], converts);
    buffer_add_byte(&encoder->out, ')');
}

static void add_node(Encoder *encoder, const Node *node) {
    if (node->kind == NODE_NAME && node->symbol) {
        buffer_format(&encoder->out, "variable(%zu)",
                      site_variable_index(encoder->site, node->symbol));
    } else if (node->count == 0) {
        buffer_add(&encoder->out, node->text);
    } else if (node->kind == NODE_CALL) {
        add_call(encoder, node);
    } else if (js_is_link(node)) {
        add_access(encoder, node);
    } else if (node->kind == NODE_UNARY || node->kind == NODE_BINARY) {
        add_operation(encoder, node);
    } else if (node->kind == NODE_CONDITIONAL) {
        add_between(encoder, "(", node->kids[0], "? ");
        add_node(encoder, node->kids[1]);
        add_between(encoder, ":", node->kids[2], ")");
    } else if (js_is(node, JS_IS_TYPED)) {
        add_node(encoder, node->kids[0]);
    } else {
        add_between(encoder, js_is(node, JS_IS_TYPEOF) ? "(typeof " : "(", node->kids[0], ")");
    }
}

Str js_encode(Arena *arena, const Site *site, const Node *formula, bool is_atom) {
    Encoder encoder = {{arena}, site, is_atom};
    add_node(&encoder, formula);
    return buffer_str(&encoder.out);
}
