// What darn knows of the standard library, and how a wrapper's pattern becomes a call of it.
#include "lang/js/js.h"
#include "lang/make.h"

#include <string.h>

// For a function of a global object, `receiver` is what its arguments are.
static const JsBuiltin builtins[] = {
    {"Math", "floor ceil round trunc sign", &js_integer, &js_number, true},
    {"Math", "abs min max pow", &js_number, &js_number, true},
    {"Math", "sqrt cbrt exp log log2 log10 sin cos tan hypot", &js_real, &js_number, true},
    {"Math", "random", &js_real},
    {"Number", "isInteger isFinite isNaN isSafeInteger", &type_boolean, NULL, true},
    {"Array", "isArray", &type_boolean, NULL, true},
    {"Array", "from of", &js_array},
    {"Object", "keys values entries", &js_array},
    {"String", "fromCharCode fromCodePoint", &js_string, &js_number, true},
    {"JSON", "stringify", &js_string},
    {"", "Number parseFloat", &js_number, NULL, true},
    {"", "parseInt", &js_integer, NULL, true},
    {"", "String", &js_string, NULL, true},
    {"", "Boolean isNaN isFinite", &type_boolean, NULL, true},
    {"", "Array", &js_array},
    {NULL, "charCodeAt codePointAt", &js_integer, &js_string, true},
    {NULL, "charAt substring substr toLowerCase toUpperCase trim trimStart trimEnd", &js_string,
     &js_string, true},
    {NULL, "startsWith endsWith", &type_boolean, &js_string, true},
    {NULL, "replaceAll padStart padEnd repeat", &js_string, &js_string},
    {NULL, "split", &js_array, &js_string},
    {NULL, "indexOf lastIndexOf", &js_integer, &js_sequence, true},
    {NULL, "includes", &type_boolean, &js_sequence, true},
    {NULL, "slice concat", NULL, &js_sequence},
    {NULL, "map filter flat flatMap sort reverse fill splice", NULL, &js_array},
    {NULL, "push unshift pop shift reduce", &type_unknown, &js_array},
    {NULL, "findIndex findLastIndex", &js_integer, &js_array},
    {NULL, "some every", &type_boolean, &js_array},
    {NULL, "join", &js_string},
    {NULL, "toFixed toPrecision", &js_string, &js_number},
    {NULL, "toString", &js_string},
    {NULL, "has", &type_boolean, NULL, true},
};

const JsBuiltin *js_builtin(const Node *callee) {
    bool is_field = callee->kind == NODE_FIELD;
    const Node *start = is_field ? callee->kids[0] : callee;
    bool is_global = start->kind == NODE_NAME && !start->symbol;
    if (!is_field && !is_global)
        return NULL;
    Str name = is_field ? callee->kids[1]->text : callee->text;
    for (const JsBuiltin *known = builtins; known < builtins + COUNT_OF(builtins); known++) {
        bool is_owner = known->owner
                            ? is_global && str_is(is_field ? start->text : STR(""), known->owner)
                            : is_field;
        if (is_owner && str_is_one_of(name, known->names))
            return known;
    }
    return NULL;
}

// `a.b` as `a?.b`, and `a[i]` as `a?.[i]`.
static const Node *make_optional(Maker maker, const Node *link) {
    if ((link->kind != NODE_FIELD && link->kind != NODE_INDEX) || link->op == JS_OPTIONAL ||
        link->kids[0]->type != &type_unknown || node_has(link->kids[0], NODE_IS_FROZEN))
        return NULL;
    const char *pattern = link->kind == NODE_FIELD ? "@0?.$1" : "@0?.[$1]";
    Node *optional = (Node *)make_pattern(maker, link->kind, pattern, 2, link->kids);
    if (optional) {
        optional->op = JS_OPTIONAL;
        node_summarise(optional);
    }
    return optional;
}

// A dotted path that starts with "@0" or with a global's name.
static const Node *make_path(Maker maker, Str path, const Node *operand) {
    Str name;
    str_next(&path, '.', &name);
    if (unit_lookup(maker.unit, name, operand->span.start))
        return NULL;
    const Node *node = str_is(name, "@0") ? operand : make_leaf(maker, NODE_NAME, name);
    while (str_next(&path, '.', &name))
        node = make_pattern(maker, NODE_FIELD, "@0.$1", 2,
                            (const Node *[]){node, make_leaf(maker, NODE_WORD, name)});
    return node;
}

// Calls are built as they would be parsed, so that they have types and can be formulas.
static const Node *make_applied(Maker maker, Str path, Str rest, const Node *const *operands) {
    const Node *callee = make_path(maker, path, operands[0]);
    if (!callee || rest.size == 0)
        return callee;
    size_t count = str_is(rest, "()") ? 0 : str_is(rest, "($0)") ? 1 : 2;
    const Node *call = make_call(maker, callee, (Nodes){(const Node **)operands, count, count});
    if (!call || count != 1 || call->type != operands[0]->type)
        return call;
    bool is_converted = callee->kind == NODE_NAME || call->type == &js_integer;
    return is_converted && !str_is(path, "Math.sign") ? NULL : call;
}

const Node *js_wrap(Arena *arena, const char *pattern, const Node *const *operands) {
    const Node *operand = operands[0];
    Maker maker = {arena, operand->unit};
    Str whole = str_of(pattern);
    if (operand->type == &js_other || operand->type->kind == TYPE_FUNCTION)
        return NULL;
    if (str_is(whole, "await $0")) {
        bool may_be_promise = operand->type == &type_unknown && operand->origin == operand &&
                              operand->op != OP_AWAIT && operand->parent->op != OP_AWAIT;
        return may_be_promise && js_may_await(operand) ? make_unary(maker, OP_AWAIT, operand)
                                                       : NULL;
    }
    if (str_is(whole, "@0?."))
        return make_optional(maker, operand);
    if (str_starts_with(whole, STR("$0 ?? ")))
        return operand->kind == NODE_CALL || node_is_path(operand)
                   ? make_binary(maker, operand, OP_COALESCE,
                                 make_leaf(maker, pattern[6] == '0' ? NODE_NUMBER : NODE_EXPRESSION,
                                           str_from(whole, 6)))
                   : NULL;
    if (operand->type == &js_sequence && str_starts_with(whole, STR("Math.")))
        return NULL;
    size_t end = strcspn(pattern, "([");
    Str rest = str_from(whole, end);
    if (end > 0 &&
        (!rest.size || str_is(rest, "()") || str_is(rest, "($0)") || str_is(rest, "($0, $1)")))
        return make_applied(maker, str_slice(whole, 0, end), rest, operands);
    Str quoted = str_replace(arena, whole, STR("'"), (Str){&maker.unit->style.quote, 1});
    return make_pattern(maker, NODE_EXPRESSION, quoted.data, operands[1] ? 2 : 1, operands);
}
