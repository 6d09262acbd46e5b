#include "lang/js/function.h"

#include "lang/lexical.h"

static Str source_between(const Node *node, uint32_t start, uint32_t end) {
    return str_slice(node->unit->source.bytes, start, end);
}

bool js_is_name(Str text) {
    return text.size && !isdigit((unsigned char)text.data[0]) &&
           lexical_first_word(text).size == text.size;
}

static bool has_word(const Node *node, const char *words) {
    if (node->count == 0 && node_is_expression(node))
        return str_is_one_of(node->text, words);
    if (node_has(node, JS_IS_CLASS_BODY) ||
        (node->kind == NODE_FUNCTION && !node_has(node, JS_IS_ARROW)))
        return false;
    for (size_t i = 0; i < node->count; i++)
        if (has_word(node->kids[i], words))
            return true;
    return false;
}

bool js_function_has(const Node *function, const char *words) {
    for (size_t i = 0; i < function->count; i++)
        if (has_word(function->kids[i], words))
            return true;
    return false;
}

Str js_class_name(const Node *body) {
    Str rest = source_between(body, body->parent->span.start, body->span.start);
    for (Str word; str_next_word(&rest, &word);) {
        if (!str_is(word, "class"))
            continue;
        Str name = lexical_first_word(str_trim(rest));
        return str_is_one_of(name, "extends implements") ? STR("") : name;
    }
    return STR("");
}

// Whether one of the words stands before the name of a member.
static bool has_modifier(const Node *member, const char *modifier) {
    Str rest = source_between(member, member->span.start,
                              member->count ? member->kids[0]->span.start : member->span.start);
    for (Str word; str_next_word(&rest, &word);)
        if (str_equal(lexical_first_word(word), str_of(modifier)))
            return true;
    return false;
}

bool js_is_static(const Node *member) {
    return has_modifier(member, "static");
}

const Node *js_declaration_of(const Unit *unit, const Symbol *symbol) {
    Span last = {symbol->declaration.end - 1, symbol->declaration.end};
    const Node *node = unit->root;
    for (size_t i = 0; i < node->count;)
        if (span_contains(node->kids[i]->span, last)) {
            node = node->kids[i];
            i = 0;
        } else {
            i++;
        }
    return node;
}

const Node *js_parameter_target(const Node *parameter) {
    return node_has(parameter, JS_IS_DEFAULT) && parameter->count ? parameter->kids[0] : parameter;
}

Nodes js_parameter_nodes(Arena *arena, const Node *parameters) {
    Nodes nodes = {0};
    if (parameters->kind == NODE_NAME)
        array_push(arena, &nodes, parameters);
    for (size_t i = 0; i < parameters->count; i++)
        if (!str_is(js_parameter_target(parameters->kids[i])->text, "this"))
            array_push(arena, &nodes, parameters->kids[i]);
    return nodes;
}

static bool is_object_literal(const Node *node) {
    return node->kind == NODE_EXPRESSION && str_starts_with(node->text, STR("{"));
}

static bool is_dotted(const Node *node) {
    return node->kind == NODE_FIELD ? is_dotted(node->kids[0]) && js_is_name(node->kids[1]->text)
                                    : node->kind == NODE_NAME && !str_is(node->text, "this");
}

// A member of a class or an entry of an object, when `node` is that or its value.
static const Node *member_at(const Node *node) {
    for (int level = 0; level < 2 && node->parent; level++, node = node->parent)
        if (node_has(node->parent, JS_IS_CLASS_BODY) || is_object_literal(node->parent))
            return node->count && node->kids[0]->kind == NODE_WORD ? node : NULL;
    return NULL;
}

static const char *place_of(Arena *arena, const Node *node);

// The class or the object that has a member.
static const char *holder_of(Arena *arena, const Node *member) {
    const Node *holder = member->parent;
    if (!node_has(holder, JS_IS_CLASS_BODY))
        return place_of(arena, holder);
    const char *place = node_is_statement(holder->parent)
                            ? str_terminated(arena, js_class_name(holder))
                            : place_of(arena, holder->parent);
    return place && !js_is_static(member) ? format(arena, "%s.prototype", place) : place;
}

// Where a function, a class or an object is put.
static const char *place_of(Arena *arena, const Node *node) {
    while (node->parent->kind == NODE_PAREN || node_has(node->parent, JS_IS_TYPED))
        node = node->parent;
    const Node *parent = node->parent;
    const Node *name = node_kid(node, ROLE_NAME);
    const Node *member = member_at(node);
    if (member) {
        const char *holder = holder_of(arena, member);
        return holder ? format(arena, "%s.%.*s", holder, STR_ARG(member->kids[0]->text)) : NULL;
    }
    if (parent->kind == NODE_VARIABLE || (parent->kind == NODE_ASSIGN && parent->op == OP_NONE))
        return is_dotted(parent->kids[0]) ? str_terminated(arena, parent->kids[0]->text) : NULL;
    if (name && name->symbol && !span_contains(node->span, name->symbol->scope))
        return str_terminated(arena, name->text);
    return parent->kind == NODE_STATEMENT && str_starts_with(parent->text, STR("export default"))
               ? JS_DEFAULT_EXPORT
               : NULL;
}

static bool is_at_top(const Node *node) {
    for (node = node->parent; node->parent; node = node->parent)
        if (node->kind == NODE_FUNCTION || node->kind == NODE_BLOCK)
            return false;
    return true;
}

static void take_place(Arena *arena, const char *text, JsFunction *facts) {
    Str place = str_of(text);
    size_t dot = str_is(place, "module.exports") ? 0 : place.size;
    while (dot > 0 && place.data[dot - 1] != '.')
        dot--;
    if (dot > 0) {
        facts->member = str_from(place, dot);
        place.size = dot - 1;
    }
    facts->is_of_instances = dot > 0 && str_ends_with(place, STR(".prototype"));
    place.size -= facts->is_of_instances ? STR(".prototype").size : 0;
    facts->owner = str_terminated(arena, place);
}

JsFunction js_function_of(Arena *arena, const Node *function) {
    JsFunction facts = {.body = node_kid(function, ROLE_BODY), .is_top = is_at_top(function)};
    bool is_arrow = node_has(function, JS_IS_ARROW);
    for (size_t i = 0; i < function->count; i++)
        if (node_has(function->kids[i], JS_IS_PATTERN) ||
            (is_arrow && function->kids[i]->role == ROLE_NAME))
            facts.parameters = function->kids[i];
    if (!facts.parameters)
        return facts;
    const Node *name = is_arrow ? NULL : node_kid(function, ROLE_NAME);
    Str head = source_between(function, function->span.start, function->kids[0]->span.start);
    bool is_in_class = node_has(function->parent, JS_IS_CLASS_BODY);
    facts.is_method = is_in_class || is_object_literal(function->parent);
    facts.is_generator = !is_arrow && str_ends_with(str_trim(str_before(head, "<")), STR("*"));
    facts.is_getter = facts.is_method && has_modifier(function, "get");
    facts.is_setter = facts.is_method && has_modifier(function, "set");
    facts.is_class_constructor = is_in_class && name && str_is(name->text, "constructor");
    facts.uses_this = js_function_has(function, "this super");
    const char *place = place_of(arena, function);
    if (place)
        take_place(arena, place, &facts);
    if (facts.is_class_constructor) {
        facts.member = STR("");
        facts.is_of_instances = false;
    }
    Str own = name ? name->text : facts.member.size || !place ? facts.member : str_of(facts.owner);
    facts.is_constructor = facts.is_class_constructor ||
                           (!is_arrow && !facts.is_method && !facts.is_of_instances &&
                            facts.uses_this && own.size && isupper((uint8_t)own.data[0]));
    return facts;
}
