// Joins tree-sitter's shape with libclang's facts. Where the two disagree, as they may around a
// macro, the code gets no site.
#include "lang/c/c.h"

#include "os/file.h"

#include <string.h>

enum { MOST_SIMPLIFICATIONS = 3 };

typedef struct {
    Arena *arena;
    CFacts facts;
    Spans directives;
    Map sequence_ends; // of the statements that are a macro of several
} CParse;

static const LowerRule rules[] = {
    {"identifier", NODE_NAME, LOWER_LEAF},
    {"number_literal char_literal", NODE_NUMBER, LOWER_LEAF},
    {"string_literal concatenated_string", NODE_STRING, LOWER_LEAF},
    {"true false", NODE_BOOLEAN, LOWER_LEAF},
    {"null", NODE_NULL, LOWER_LEAF},
    {"field_identifier", NODE_WORD, LOWER_LEAF},
    {"parenthesized_expression", NODE_PAREN},
    {"unary_expression pointer_expression", NODE_UNARY},
    {"binary_expression", NODE_BINARY},
    {"conditional_expression", NODE_CONDITIONAL},
    {"assignment_expression", NODE_ASSIGN},
    {"update_expression", NODE_UPDATE},
    {"call_expression", NODE_CALL},
    {"subscript_expression", NODE_INDEX},
    {"field_expression", NODE_FIELD},
    {"cast_expression", NODE_CAST},
    {"comma_expression", NODE_EXPRESSION, LOWER_KIDS, PRECEDENCE_COMMA},
    {"compound_literal_expression", NODE_EXPRESSION, .flags = NODE_IS_NO_SITE},
    {"initializer_list", NODE_LIST, .flags = NODE_IS_NO_SITE},
    {"sizeof_expression alignof_expression offsetof_expression generic_expression "
     "extension_expression",
     NODE_EXPRESSION, LOWER_LEAF, PRECEDENCE_UNARY},
    {"gnu_asm_expression", NODE_EXPRESSION, LOWER_LEAF, .flags = NODE_IS_FROZEN | NODE_HAS_UNIQUE},

    {"expression_statement", NODE_EFFECT},
    {"declaration", NODE_DECLARATION, .flags = NODE_IS_SCOPING},
    {"if_statement", NODE_IF},
    {"while_statement", NODE_WHILE},
    {"for_statement do_statement", NODE_LOOP},
    {"return_statement", NODE_RETURN},
    {"break_statement", NODE_BREAK},
    {"continue_statement", NODE_CONTINUE},
    {"switch_statement", NODE_STATEMENT},
    {"goto_statement", NODE_STATEMENT, LOWER_LEAF, .flags = NODE_HAS_JUMP},
    {"compound_statement", NODE_BLOCK},
    {"case_statement labeled_statement", NODE_BLOCK, .flags = NODE_HAS_UNIQUE},
    {"function_definition attributed_statement", NODE_PART, LOWER_LEAF, .flags = NODE_HAS_UNIQUE},

    {"init_declarator", NODE_VARIABLE},
    {"argument_list else_clause", .how = LOWER_FLATTEN},
    {"comment type_descriptor primitive_type type_identifier sized_type_specifier "
     "struct_specifier union_specifier enum_specifier macro_type_specifier type_qualifier "
     "storage_class_specifier attribute_specifier attribute_declaration parameter_list "
     "statement_identifier type_definition field_designator subscript_designator "
     "subscript_range_designator",
     .how = LOWER_SKIP},
    {0},
};

static const LowerField fields[] = {
    {"condition", ROLE_CONDITION}, {"consequence", ROLE_THEN},
    {"alternative", ROLE_ELSE},    {"body", ROLE_BODY},
    {"initializer", ROLE_START},   {"update", ROLE_UPDATE},
    {"value", ROLE_VALUE},         {"declarator", ROLE_NAME},
    {"size", ROLE_SIZE},           {0},
};

static void adjust_expression(const CParse *parse, Node *node);

// tree-sitter takes a sign for part of a number, and C takes it for an operator.
static void split_sign(const CParse *parse, Node *node) {
    Span digits = {node->span.start + 1, node->span.end};
    Node *number = lower_node(parse->arena, node->unit, NODE_NUMBER, digits);
    adjust_expression(parse, number);
    node->kind = NODE_UNARY;
    node->op = node->text.data[0] == '-' ? OP_NEGATE : OP_PLUS;
    node->op_span = (Span){node->span.start, digits.start};
    node->precedence = PRECEDENCE_UNARY;
    node->kids = arena_copy(parse->arena, &number, sizeof(const Node *));
    node->count = 1;
}

static void adjust_expression(const CParse *parse, Node *node) {
    if (node->kind == NODE_NUMBER && node->text.size > 1 && strchr("+-", node->text.data[0]))
        split_sign(parse, node);
    if (node->kind == NODE_UNARY && str_starts_with(node->text, STR("&&"))) // a label's address
        node->flags |= NODE_IS_FROZEN;
    const CExpressionFact *fact = map_get(&parse->facts.expressions, KEY_OF(node->span));
    const Span *macro = map_get(&parse->facts.macro_uses, KEY_OF(node->span.start));
    bool is_macro = macro && macro->end == node->span.end;
    if (is_macro)
        lower_flag_kids(node, 0, NODE_IS_FIXED);
    if (macro && macro->end > node->span.end && node->text.data[node->text.size - 1] != ')' &&
        str_contains(node->text, STR("(")))
        node->flags |= NODE_IS_FROZEN; // see mask_simplify
    node->flags |= (is_macro ? C_IS_MACRO : 0) | (fact && fact->varies ? C_VARIES : 0) |
                   (fact && fact->is_null_pointer ? C_IS_NULL_POINTER : 0);
    if (node->kind == NODE_PAREN && node->kids[0]->kind == NODE_BLOCK) { // a statement expression
        node->kind = NODE_EXPRESSION;
        lower_flag_kids(node, 0, NODE_IS_FIXED | NODE_HAS_UNIQUE);
    }
    if (node->kind == NODE_UPDATE && node->op_span.start > node->span.start)
        node->precedence = PRECEDENCE_POSTFIX;
    if (!fact || fact->is_scattered || (!is_macro && fact->is_cast != (node->kind == NODE_CAST))) {
        node->flags |= NODE_IS_NO_SITE;
        if (fact && !is_macro)
            node->flags |= NODE_IS_FROZEN;
        if (fact && is_macro)
            node->precedence = PRECEDENCE_COMMA;
        return;
    }
    node->type = fact->type;
    if (node->count == 0)
        node->value = fact->value;
    // Beside a macro that is not one expression, the operands are not what they seem.
    for (size_t i = 0; i < node->count && node->kind != NODE_CALL && node->kind != NODE_PAREN;
         i++) {
        if (node->kids[i]->precedence == PRECEDENCE_COMMA && node->precedence > PRECEDENCE_ASSIGN) {
            lower_flag_kids(node, 0, NODE_IS_FIXED);
            node->precedence = PRECEDENCE_COMMA;
            node->flags |= NODE_IS_NO_SITE;
        }
    }
}

// Gives each declared name a NODE_VARIABLE, with or without a value.
static void adjust_declaration(const CParse *parse, Node *node) {
    for (size_t i = 0; i < node->count; i++) {
        Node *variable = (Node *)node->kids[i];
        if (variable->kind != NODE_VARIABLE)
            node->kids[i] = variable =
                lower_around(parse->arena, NODE_VARIABLE, variable->span, variable);
        variable->role = ROLE_NONE;
        Node *name = (Node *)variable->kids[0];
        name->flags |= NODE_IS_FIXED;
        while (name->kind != NODE_NAME && name->count)
            name = (Node *)name->kids[0];
        variable->symbol = name->symbol =
            map_get(&parse->facts.symbols_by_place, KEY_OF(name->span.start));
    }
    Str specifiers =
        str_slice(node->text, 0, node->count ? node->kids[0]->span.start - node->span.start : 0);
    if (str_contains_any(specifiers, "static|constexpr"))
        node->flags |= NODE_IS_FIXED | NODE_HAS_UNIQUE;
}

// Of a macro that is several statements, a branch or a loop without braces governs only the first.
// The braces of a site would change that.
static void adjust_sequences(CParse *parse, Node *node) {
    if (node->kind == NODE_EFFECT && map_get(&parse->facts.sequences, KEY_OF(node->span.start)))
        map_add(parse->arena, &parse->sequence_ends, KEY_OF(node->span.end));
    if (node->kind != NODE_EFFECT && node->count &&
        map_get(&parse->sequence_ends, KEY_OF(node->span.end))) {
        lower_flag_kids(node, node->count - 1, NODE_IS_FIXED);
        node->flags |= NODE_HAS_UNIQUE;
    }
}

static bool hides_label(const CParse *parse, const Node *node) {
    const Span *macro = map_get(&parse->facts.macro_uses, KEY_OF(node->span.start));
    for (uint32_t at = node->span.start; macro && at < macro->end; at++) {
        const CStatementFact *statement = map_get(&parse->facts.statements, KEY_OF(at));
        if (statement && statement->is_label && node->kind == NODE_EFFECT)
            return true;
    }
    return false;
}

static void adjust_statement(CParse *parse, Node *node) {
    adjust_sequences(parse, node);
    if (!map_get(&parse->facts.statements, KEY_OF(node->span.start)))
        node->flags |= NODE_IS_NO_SITE;
    if (node->kind == NODE_EFFECT &&
        map_get(&parse->facts.declarations, KEY_OF(node->span.start))) {
        node->flags |= NODE_IS_SCOPING;
        lower_flag_kids(node, 0, NODE_IS_FROZEN);
    }
    if (node->kind == NODE_EFFECT && node->count == 0)
        node->kind = NODE_STATEMENT;
    if (node->kind == NODE_DECLARATION)
        adjust_declaration(parse, node);
    Node *start = (Node *)node_kid(node, ROLE_START);
    if (start && node_is_statement(start))
        start->flags |= NODE_IS_NO_SITE;
    Node *body = (Node *)node_kid(node, ROLE_BODY);
    if (node->kind == NODE_STATEMENT && body && body->kind == NODE_BLOCK) {
        body->kind = NODE_SWITCH_BODY;
        ((Node *)node->kids[0])->role = ROLE_VALUE;
    }
    if (hides_label(parse, node)) {
        node->flags |= NODE_IS_NO_SITE | NODE_HAS_UNIQUE;
        lower_flag_kids(node, 0, NODE_IS_FIXED | NODE_HAS_UNIQUE);
    }
    // It has to stand just before a case.
    if (node->count <= 1 && node->text.size < sizeof "__attribute__((__fallthrough__));" &&
        strcasestr(str_terminated(parse->arena, node->text), "fallthr"))
        node->flags |= NODE_IS_NO_SITE | NODE_IS_FROZEN | NODE_HAS_UNIQUE;
}

static void adjust(void *context, Node *node, TSNode syntax) {
    (void)syntax;
    Node *label = node->kind == NODE_BLOCK ? (Node *)node_kid(node, ROLE_VALUE) : NULL;
    if (label)
        label->flags |= NODE_IS_FIXED;
    if (node_is_expression(node))
        adjust_expression(context, node);
    else if (node_is_statement(node))
        adjust_statement(context, node);
    const CParse *parse = context;
    directives_restrict(parse->directives, node);
}

static Node *function_around(CParse *parse, const Map *by_body, Node *body) {
    const CFunctionFact *fact = map_get(by_body, KEY_OF(body->span));
    if (!fact)
        return NULL;
    Node *function = lower_around(parse->arena, NODE_FUNCTION, fact->span, body);
    function->symbol = fact->symbol;
    body->role = ROLE_BODY;
    return function;
}

static Node *number_macro(Arena *arena, const Unit *unit, const Symbol *symbol) {
    Node *number = lower_node(arena, unit, NODE_NUMBER, symbol->declaration);
    number->role = ROLE_VALUE;
    number->type = symbol->type;
    number->value = symbol->value;
    Node *definition = lower_around(arena, NODE_VARIABLE, symbol->declaration, number);
    definition->flags = NODE_IS_FIXED;
    definition->symbol = symbol;
    return definition;
}

static int by_start(const void *a, const void *b) {
    return ORDER((*(const Node *const *)a)->span.start, (*(const Node *const *)b)->span.start);
}

// The root's kids become the functions, the globals and the macros that are one number.
static void arrange_root(CParse *parse, Node *root) {
    Map by_body = {0};
    array_each (fact, &parse->facts.functions)
        if (!map_get(&by_body, KEY_OF(fact->body)))
            map_put(parse->arena, &by_body, KEY_OF(fact->body), fact);
    Nodes all = {0};
    for (size_t i = 0; i < root->count; i++) {
        Node *kid = (Node *)root->kids[i];
        Node *function = kid->kind == NODE_BLOCK ? function_around(parse, &by_body, kid) : NULL;
        if (!function)
            kid->flags |= kid->kind == NODE_DECLARATION ? NODE_IS_FIXED : NODE_IS_FROZEN;
        array_push(parse->arena, &all, function ? function : kid);
    }
    array_each (symbol, &parse->facts.number_macros)
        array_push(parse->arena, &all, number_macro(parse->arena, root->unit, *symbol));
    array_sort(&all, by_start);
    root->kids = all.items;
    root->count = 0;
    array_each (kid, &all)
        if (root->count == 0 || root->kids[root->count - 1]->span.end <= (*kid)->span.start)
            root->kids[root->count++] = *kid;
}

// Roughly, since it is not understood: from the semicolon before its line to the one after it.
static Span statement_around(Str masked, uint32_t offset) {
    Span line = text_line_at(masked, offset);
    const char *before = memrchr(masked.data, ';', line.start);
    const char *after = memchr(masked.data + offset, ';', masked.size - offset);
    return (Span){before ? (uint32_t)(before - masked.data) : 0,
                  MAX(line.end, after ? (uint32_t)(after - masked.data) : 0)};
}

static Node *lower_masked(CParse *parse, Unit *unit) {
    LowerTable table = {tree_sitter_c(), rules, fields, adjust};
    Arena *arena = parse->arena;
    Str bytes = unit->source.bytes;
    Str masked = mask_source(arena, bytes, &parse->facts, &parse->directives);
    Node *root = lower(arena, unit, &table, masked, parse);
    // One error may hide the next.
    for (size_t i = 0; i < MOST_SIMPLIFICATIONS && unit->unparsed.count; i++) {
        Spans places = {0};
        array_each (offset, &unit->unparsed)
            array_push(arena, &places, statement_around(masked, *offset));
        Str simpler = mask_simplify(arena, masked, &parse->facts, places);
        if (str_equal(simpler, masked))
            break;
        masked = simpler;
        root = lower(arena, unit, &table, masked, parse);
    }
    return root;
}

// libclang drops the statement that has an error, and perhaps the function whose head has one. A
// static assertion, which may name what only C23 makes constant, is no loss.
static bool costs_code(const CFacts *facts, Str bytes, uint32_t error) {
    if (str_contains(span_text(bytes, text_line_at(bytes, error)), STR("tatic_assert")))
        return false;
    array_each (function, &facts->functions)
        if (span_contains(function->span, (Span){error, error}))
            return true;
    Str rest = str_from(bytes, error);
    size_t brace = str_find(rest, STR("{"));
    return brace < str_find(rest, STR(";")) && !str_contains(str_slice(rest, 0, brace), STR("#")) &&
           str_ends_with(str_trim(str_slice(rest, 0, brace)), STR(")"));
}

static bool is_defined_by_includer(const ParseRequest *request, Str use) {
    Str name = str_trim(str_before(use, "("));
    array_each (compilation, &request->compilations)
        array_each (flag, &compilation->flags) {
            Str rest = str_of(*flag);
            if (str_skip(&rest, "-D") && str_equal(str_before(rest, "("), name) &&
                rest.size > name.size)
                return true;
        }
    return false;
}

// Whole functions may be the argument of a macro that each includer defines in its own way. One of
// them may make a string of it, which instrumenting would change.
static void freeze_macro_arguments(const CParse *parse, const ParseRequest *request, Node *root) {
    uint32_t at = 0;
    uint32_t frozen_end = 0;
    for (size_t i = 0; request->compilations.count > 1 && i < root->count; i++) {
        Node *kid = (Node *)root->kids[i];
        for (; at < kid->span.start; at++) {
            const Span *use = map_get(&parse->facts.macro_uses, KEY_OF(at));
            if (use && use->end >= kid->span.end &&
                is_defined_by_includer(request, span_text(request->source.bytes, *use)))
                frozen_end = MAX(frozen_end, use->end);
        }
        kid->flags |= kid->span.end <= frozen_end ? NODE_IS_FROZEN : 0;
        at = MAX(at, kid->span.end);
    }
}

// A compiler or a C library has standard headers of its own. One that the build was not seen to
// include is read by another compiler, which may not take instrumented code.
static bool is_for_other_compiler(const ParseRequest *request) {
    return request->compilations.count && request->compilations.items[0].is_guess &&
           str_is_one_of(str_of(path_name(request->source.path)),
                         "assert.h ctype.h math.h setjmp.h stdarg.h stdatomic.h stddef.h stdio.h "
                         "stdlib.h string.h");
}

Error *c_parse(Arena *arena, const ParseRequest *request, Unit *unit) {
    CParse parse = {.arena = arena};
    TRY(facts_obtain(arena, request, &parse.facts));
    Node *root = lower_masked(&parse, unit);
    array_each (error, &parse.facts.errors)
        if (costs_code(&parse.facts, unit->source.bytes, (uint32_t)*error))
            array_push(arena, &unit->unparsed, (uint32_t)*error);
    // Such a file is likely for another system, or needs a library that is not here.
    if (parse.facts.error_count && request->compilations.count &&
        request->compilations.items[0].is_guess)
        unit->unparsed.count = 0;
    arrange_root(&parse, root);
    freeze_macro_arguments(&parse, request, root);
    if (is_for_other_compiler(request))
        lower_flag_kids(root, 0, NODE_IS_FROZEN);
    unit->root = root;
    unit->symbols = parse.facts.symbols;
    c_declare_library(arena, unit);
    unit_finish(arena, unit);
    return NULL;
}
