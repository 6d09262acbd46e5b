// One table serves the JavaScript, TypeScript and TSX grammars. Types are skipped, and what a
// switch would change by standing around it, such as the `this` of a call, gets no site.
#include "lang/js/component.h"
#include "lang/js/js.h"
#include "os/file.h"

const TSLanguage *tree_sitter_javascript(void);
const TSLanguage *tree_sitter_typescript(void);
const TSLanguage *tree_sitter_tsx(void);

enum { UNMOVABLE = NODE_IS_SCOPING | NODE_HAS_UNIQUE };

static const LowerRule rules[] = {
    {"identifier this shorthand_property_identifier_pattern", NODE_NAME, LOWER_LEAF},
    {"shorthand_property_identifier", NODE_NAME, LOWER_LEAF, .flags = NODE_IS_FROZEN},
    {"number", NODE_NUMBER, LOWER_LEAF},
    {"string", NODE_STRING, LOWER_LEAF},
    {"true false", NODE_BOOLEAN, LOWER_LEAF},
    {"null undefined", NODE_NULL, LOWER_LEAF},
    {"property_identifier private_property_identifier", NODE_WORD, LOWER_LEAF},
    {"parenthesized_expression", NODE_PAREN},
    {"unary_expression await_expression", NODE_UNARY},
    {"binary_expression", NODE_BINARY},
    {"ternary_expression", NODE_CONDITIONAL},
    {"assignment_expression augmented_assignment_expression", NODE_ASSIGN},
    {"update_expression", NODE_UPDATE},
    {"call_expression", NODE_CALL},
    {"new_expression", NODE_CALL, .flags = JS_IS_NEW},
    {"subscript_expression", NODE_INDEX},
    {"member_expression", NODE_FIELD},
    {"array", NODE_LIST},
    {"object template_string", NODE_EXPRESSION},
    {"regex", NODE_EXPRESSION, LOWER_LEAF},
    {"super import meta_property", NODE_EXPRESSION, LOWER_LEAF, .flags = NODE_IS_FROZEN},
    {"sequence_expression", NODE_EXPRESSION, LOWER_KIDS, PRECEDENCE_COMMA},
    {"yield_expression", NODE_EXPRESSION, LOWER_KIDS, PRECEDENCE_ASSIGN, JS_IS_YIELD},
    {"non_null_expression", NODE_EXPRESSION, LOWER_KIDS, PRECEDENCE_POSTFIX - 1, JS_IS_TYPED},
    // Looser than the grammar has them, as `a as T < b` would start type arguments.
    {"as_expression satisfies_expression", NODE_EXPRESSION, LOWER_KIDS, PRECEDENCE_CONDITIONAL,
     JS_IS_TYPED},
    {"type_assertion", NODE_EXPRESSION, LOWER_KIDS, PRECEDENCE_UNARY, JS_IS_TYPED},
    {"instantiation_expression", NODE_EXPRESSION, LOWER_LEAF, PRECEDENCE_CONDITIONAL,
     NODE_IS_FROZEN},
    {"jsx_element jsx_self_closing_element", NODE_EXPRESSION, LOWER_KIDS, PRECEDENCE_UNARY,
     JS_IS_JSX},
    {"jsx_opening_element jsx_attribute", NODE_PART, .flags = JS_IS_JSX},

    {"expression_statement", NODE_EFFECT},
    {"lexical_declaration variable_declaration using_declaration", NODE_DECLARATION,
     .flags = NODE_IS_SCOPING},
    {"class_declaration abstract_class_declaration export_statement", NODE_STATEMENT,
     .flags = UNMOVABLE},
    {"if_statement", NODE_IF},
    {"while_statement", NODE_WHILE},
    {"for_statement for_in_statement do_statement", NODE_LOOP},
    {"return_statement", NODE_RETURN},
    {"break_statement", NODE_BREAK},
    {"continue_statement", NODE_CONTINUE},
    {"throw_statement", NODE_STATEMENT, .flags = NODE_HAS_JUMP},
    {"switch_statement try_statement empty_statement debugger_statement", NODE_STATEMENT},
    {"labeled_statement", NODE_STATEMENT, .flags = NODE_HAS_UNIQUE | JS_IS_LABELLED},
    {"import_statement with_statement", NODE_STATEMENT, .flags = NODE_IS_FROZEN | UNMOVABLE},
    {"enum_declaration class_static_block export_clause namespace_export", NODE_PART,
     .flags = NODE_IS_FROZEN},

    {"statement_block switch_case switch_default", NODE_BLOCK},
    {"switch_body", NODE_SWITCH_BODY},
    {"function_declaration generator_function_declaration function_expression generator_function "
     "method_definition",
     NODE_FUNCTION},
    {"arrow_function", NODE_FUNCTION, LOWER_KIDS, PRECEDENCE_ASSIGN, JS_IS_ARROW},
    {"variable_declarator", NODE_VARIABLE},
    {"class_body", NODE_PART, .flags = JS_IS_CLASS_BODY},
    {"array_pattern object_pattern rest_pattern pair_pattern formal_parameters", NODE_PART,
     .flags = JS_IS_PATTERN},
    {"assignment_pattern object_assignment_pattern required_parameter optional_parameter",
     NODE_PART, .flags = JS_IS_DEFAULT},

    {"arguments else_clause template_substitution", .how = LOWER_FLATTEN},
    {"comment html_comment hash_bang_line optional_chain statement_identifier string_fragment "
     "escape_sequence decorator jsx_text jsx_closing_element html_character_reference "
     "accessibility_modifier override_modifier implements_clause ambient_declaration "
     "interface_declaration type_alias_declaration import_alias function_signature "
     "method_signature abstract_method_signature index_signature type_annotation "
     "asserts_annotation type_predicate_annotation type_arguments type_parameters array_type "
     "conditional_type constructor_type existential_type flow_maybe_type function_type "
     "generic_type index_type_query infer_type intersection_type literal_type lookup_type "
     "nested_type_identifier object_type parenthesized_type predefined_type readonly_type "
     "template_literal_type this_type tuple_type type_identifier type_query union_type",
     .how = LOWER_SKIP},
    {0},
};

static const LowerField fields[] = {
    {"condition", ROLE_CONDITION}, {"consequence", ROLE_THEN},        {"alternative", ROLE_ELSE},
    {"body", ROLE_BODY},           {"initializer", ROLE_START},       {"increment", ROLE_UPDATE},
    {"value", ROLE_VALUE},         {"name key parameter", ROLE_NAME}, {0},
};

static bool has_token(TSNode syntax, const char *types) {
    for (uint32_t i = 0; i < ts_node_child_count(syntax); i++)
        if (syntax_is(ts_node_child(syntax, i), types))
            return true;
    return false;
}

// Where a semicolon may be left out, tree-sitter counts a comment that follows as part of the node.
static void trim_comments(Node *node, TSNode syntax) {
    for (uint32_t count = ts_node_child_count(syntax); count > 0;) {
        TSNode last = ts_node_child(syntax, --count);
        if (ts_node_is_extra(last) || ts_node_start_byte(last) == ts_node_end_byte(last))
            continue;
        const Node *kid = node->count ? node->kids[node->count - 1] : NULL;
        if (kid && kid->span.start == ts_node_start_byte(last) && ts_node_is_named(last) &&
            kid->kind != NODE_NAME) {
            node->span.end = kid->span.end;
            break;
        }
        syntax = last;
        count = ts_node_child_count(last);
        node->span.end = MAX(ts_node_end_byte(last), kid ? kid->span.end : 0);
    }
    node->text = span_text(node->unit->source.bytes, node->span);
}

// Flags an expression through the parentheses and type assertions around it.
static void pin(Node *node, uint32_t flags) {
    node->flags |= flags;
    if (node != js_core(node))
        pin(lower_kid(node, 0), flags);
}

static void adjust_link(Node *node, TSNode syntax) {
    Node *object = lower_kid(node, 0);
    if (has_token(syntax, "optional_chain ?."))
        node->op = JS_OPTIONAL;
    if (js_is_optional_chain(object) || node->kind == NODE_CALL)
        pin(object, NODE_IS_NO_SITE);
    if (node->kind != NODE_CALL)
        return;
    if (node_has(node, JS_IS_NEW) && !has_token(syntax, "arguments")) {
        node->precedence = PRECEDENCE_UNARY;
    } else if (!has_token(syntax, "arguments")) { // a tagged template
        node->kind = NODE_EXPRESSION;
        node->flags |= NODE_IS_FROZEN;
    }
    // Bundlers read these before anything runs.
    if (str_is_one_of(object->text, "require import require.resolve import.meta.glob"))
        node->flags |= NODE_IS_FROZEN;
    if (str_is(object->text, "super"))
        node->flags |= NODE_IS_NO_SITE | NODE_HAS_UNIQUE;
}

// An operator that the neutral form lacks.
static void adjust_keyword(Node *node, Str keyword) {
    if (str_is(keyword, "instanceof")) {
        node->precedence = node->unit->language->syntax->operators[OP_IN].precedence;
        node->type = &type_boolean;
    } else if (str_is(keyword, "typeof") && node->count == 1) {
        node->flags |= JS_IS_TYPEOF;
        node->type = &js_string;
        if (js_core(node->kids[0])->kind == NODE_NAME) // it need not be declared
            pin(lower_kid(node, 0), NODE_IS_NO_SITE);
    } else if (str_is(keyword, "delete") && node->count == 1) {
        node->flags |= JS_IS_DELETE;
        pin(lower_kid(node, 0), NODE_IS_PLACE);
    }
}

static void adjust_expression(Node *node, TSNode syntax, Str type) {
    if (node_has(node, JS_IS_TYPED) && node->count != 1)
        node->flags = NODE_IS_FROZEN;
    if (js_is_link(node))
        adjust_link(node, syntax);
    if (node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE)
        pin(lower_kid(node, 0), NODE_IS_PLACE);
    if (node->kind == NODE_BINARY && node->kids[0]->kind == NODE_WORD) // #name in object
        node->flags |= NODE_IS_FROZEN;
    // A function or a class takes the name of the variable that it is directly assigned to.
    if (node != js_core(node) && !node_is_expression(js_core(node)))
        node->flags |= NODE_IS_NO_SITE;
    if (node->kind != NODE_EXPRESSION)
        return;
    adjust_keyword(node, span_text(node->unit->source.bytes, node->op_span));
    if (str_is(type, "template_string"))
        node->type = &js_string;
    if (str_is(type, "template_string") && node->count == 0)
        node->kind = NODE_STRING;
    if (str_is_one_of(type, "object regex"))
        node->type = &js_object;
}

// Node finds the names that a CommonJS module exports by reading this very form.
static void adjust_exports(Node *statement, Node *value) {
    bool is_listing = value->type == &js_object;
    bool has_code = !is_listing && value->kind != NODE_NAME;
    for (size_t i = 0; is_listing && i < value->count; i++) {
        Node *entry = lower_kid(value, i);
        const Node *given = entry->kind == NODE_PART ? node_kid(entry, ROLE_VALUE) : entry;
        if (given && given->kind == NODE_NAME)
            entry->flags |= NODE_IS_FROZEN;
        else
            has_code = true;
    }
    value->flags |= is_listing ? NODE_IS_NO_SITE : 0;
    statement->flags |= has_code ? UNMOVABLE : NODE_IS_FROZEN;
}

static void adjust_effect(Node *node) {
    const Node *effect = node->count == 1 ? node->kids[0] : NULL;
    if (!effect || !node_is_expression(effect)) { // as a namespace is
        node->kind = NODE_STATEMENT;
        node->flags |= NODE_IS_NO_SITE | UNMOVABLE;
    } else if (effect->kind == NODE_STRING) {
        node->flags |= NODE_IS_FROZEN | JS_IS_DIRECTIVE;
    } else if (effect->kind == NODE_CALL && str_is(effect->kids[0]->text, "super")) {
        node->flags |= UNMOVABLE; // tsc looks for it at the top of the constructor
    } else if (effect->kind == NODE_ASSIGN &&
               str_starts_with_any(effect->text, "module.exports|exports.")) {
        adjust_exports(node, lower_kid(effect, 1));
    }
}

// One mark serves both the export and what it declares.
static void adjust_export(Node *node, TSNode syntax) {
    Node *inside = node->count ? lower_kid(node, node->count - 1) : NULL;
    if (!inside || has_token(syntax, "from export_clause as") || inside->kind == NODE_NAME)
        node->flags |= NODE_IS_FROZEN;
    else if (node_is_statement(inside))
        inside->flags |= NODE_IS_NO_SITE;
    else if (!node_is_expression(inside))
        node->flags |= NODE_IS_NO_SITE;
}

static void adjust_loop(Node *node, Str type) {
    if (str_is(type, "for_in_statement") && node->count) {
        lower_kid(node, 0)->role = ROLE_NAME;
        pin(lower_kid(node, 0), NODE_IS_PLACE);
    }
    for (size_t i = 0; i < node->count; i++) {
        Node *kid = lower_kid(node, i);
        if (kid->role != ROLE_BODY && node_is_statement(kid))
            kid->flags |= NODE_IS_NO_SITE;
    }
}

static void adjust_statement(Node *node, TSNode syntax, Str type) {
    if (node->kind == NODE_EFFECT)
        adjust_effect(node);
    else if (node->kind == NODE_LOOP)
        adjust_loop(node, type);
    else if (str_is(type, "export_statement"))
        adjust_export(node, syntax);
    else if (node->kind == NODE_BREAK || node->kind == NODE_CONTINUE)
        node->flags |= has_token(syntax, "statement_identifier") ? JS_IS_LABELLED : 0;
    // The parentheses of a switch are its own, and a label must stand directly before its loop.
    else if (node->count && (node_has(node, JS_IS_LABELLED) || str_is(type, "switch_statement")))
        lower_kid(node, 0)->flags |= NODE_IS_NO_SITE;
}

static void adjust_kid(const Node *node, size_t index, Str type) {
    Node *kid = lower_kid(node, index);
    bool is_member = str_is_one_of(type, "field_definition public_field_definition");
    bool is_key = kid->role == ROLE_NAME || (is_member && kid->role != ROLE_VALUE);
    if (str_is_one_of(type, "class_heritage extends_clause"))
        kid->flags |= NODE_IS_FROZEN;
    if (node->kind == NODE_BLOCK && kid->role == ROLE_BODY)
        kid->role = ROLE_NONE;
    if (node_has(node, JS_IS_JSX) && node_has(kid, JS_IS_JSX))
        kid->kind = NODE_PART;
    else if (node_has(node, JS_IS_JSX) ? node_is_expression(kid) : is_key && node_is_literal(kid))
        kid->flags |= NODE_IS_FROZEN;
    else if (!is_key &&
             (node_has(node, JS_IS_PATTERN) || (node_has(node, JS_IS_DEFAULT) && !index)))
        pin(kid, NODE_IS_PLACE);
}

static void adjust(void *context, Node *node, TSNode syntax) {
    Str type = str_of(ts_node_type(syntax));
    if (node->kind > NODE_NULL)
        trim_comments(node, syntax);
    for (size_t i = 0; i < node->count; i++)
        adjust_kid(node, i, type);
    if (node_is_expression(node))
        adjust_expression(node, syntax, type);
    else if (node_is_statement(node))
        adjust_statement(node, syntax, type);
    else if (node->kind == NODE_FUNCTION && has_token(syntax, "async"))
        node->flags |= JS_IS_ASYNC;
    // A function does not hand a syntax error of its own up to a statement.
    if (!node_is_expression(node) && !node_is_statement(node) && has_token(syntax, "ERROR") &&
        node->kind != NODE_BLOCK)
        node->flags |= NODE_IS_FROZEN;
    js_bind(context, node, syntax);
}

// The grammar reads `a - b!.c` as `(a - b)!.c`. With that `!` blanked out, it reads it rightly.
static bool hide_misread_assertions(const Node *node, char *text) {
    char *last = node_has(node, JS_IS_TYPED) ? &text[node->span.end - 1] : NULL;
    bool found = last && *last == '!' && node->kids[0]->precedence < node->precedence;
    if (found)
        *last = ' ';
    for (size_t i = 0; i < node->count; i++)
        found |= hide_misread_assertions(node->kids[i], text);
    return found;
}

static bool has_coalescing(const Node *node) {
    bool has = node->op == OP_COALESCE;
    for (size_t i = 0; !has && i < node->count; i++)
        has = has_coalescing(node->kids[i]);
    return has;
}

// Babel 6 cannot parse ?. and ??, and a file that still declares with var is meant for old engines.
static bool is_legacy(Arena *arena, const char *root, const Unit *unit) {
    Str bytes = unit->source.bytes;
    if (has_coalescing(unit->root))
        return false;
    bool has_old_babel = file_exists(path_join(arena, root, "node_modules/babel-core")) &&
                         !file_exists(path_join(arena, root, "node_modules/@babel/core"));
    return has_old_babel ||
           (str_contains(bytes, STR("var ")) && !str_contains_any(bytes, "const |let "));
}

JsDialect js_dialect_of(Arena *arena, Source source) {
    Str extension = str_of(path_extension(source.path));
    return component_is_file(source.path)              ? component_dialect(arena, source.bytes)
           : str_is(extension, ".tsx")                 ? JS_TSX
           : str_is_one_of(extension, ".ts .cts .mts") ? JS_TYPESCRIPT
                                                       : JS_PLAIN;
}

const TSLanguage *js_grammar(JsDialect dialect) {
    return dialect == JS_TYPESCRIPT ? tree_sitter_typescript()
           : dialect == JS_TSX      ? tree_sitter_tsx()
                                    : tree_sitter_javascript();
}

static JsBinder lower_file(Arena *arena, Unit *unit, JsDialect dialect) {
    LowerTable table = {js_grammar(dialect), rules, fields, adjust};
    Str bytes = unit->source.bytes;
    char *text = arena_copy(arena, bytes.data, bytes.size);
    JsBinder binder;
    do {
        binder = (JsBinder){arena};
        unit->root = lower(arena, unit, &table, (Str){text, bytes.size}, &binder);
    } while (hide_misread_assertions(unit->root, text));
    return binder;
}

// JavaScript may have Flow's types, most of which TypeScript's grammar reads.
static JsBinder lower_javascript(Arena *arena, Unit *unit) {
    JsBinder binder = lower_file(arena, unit, JS_PLAIN);
    if (unit->unparsed.count == 0)
        return binder;
    Unit untyped = *unit;
    unit->unparsed.capacity = unit->unparsed.count = 0;
    JsBinder typed = lower_file(arena, unit, JS_TSX);
    if (unit->unparsed.count == 0 || str_contains(unit->source.bytes, STR("@flow")))
        return typed;
    *unit = untyped;
    return binder;
}

// A component's markup is blanked out, and so lies between the statements as comments do.
Error *js_parse(Arena *arena, const ParseRequest *request, Unit *unit) {
    Source source = request->source;
    JsDialect dialect = js_dialect_of(arena, source);
    if (component_is_file(source.path))
        unit->source.bytes = component_scripts(arena, source.bytes);
    JsBinder binder =
        dialect == JS_PLAIN ? lower_javascript(arena, unit) : lower_file(arena, unit, dialect);
    Node *root = (Node *)unit->root;
    root->flags |= (dialect == JS_PLAIN ? 0 : JS_IS_TYPESCRIPT) |
                   (is_legacy(arena, request->root, unit) ? JS_IS_LEGACY : 0);
    unit->symbols = js_bind_file(&binder, root);
    js_freeze_tests(arena, unit);
    js_pin_macros(unit);
    unit_finish(arena, unit);
    js_guess_types(arena, unit);
    unit->source.bytes = root->text = source.bytes;
    return NULL;
}
