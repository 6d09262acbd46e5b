// From tree-sitter's Python to the neutral form. Beyond the tables:
//
//   a for loop and a comprehension hold `x in xs` as a NODE_VARIABLE, and so do calls `key=value`
//   `a < b < c` is a NODE_EXPRESSION of `a` and two links; see python_is_link
//   an f-string is a NODE_STRING whose kids are fixed, since no switch can be written in it
//   every name that is bound has NODE_IS_PLACE, and holds the type of its annotation at first
#include "lang/python/python.h"

static const LowerRule rules[] = {
    {"identifier", NODE_NAME, LOWER_LEAF},
    {"integer float", NODE_NUMBER, LOWER_LEAF},
    {"string concatenated_string", NODE_STRING},
    {"true false", NODE_BOOLEAN, LOWER_LEAF},
    {"none", NODE_NULL, LOWER_LEAF},
    {"ellipsis", NODE_EXPRESSION, LOWER_LEAF, .flags = NODE_IS_FROZEN},
    {"parenthesized_expression", NODE_PAREN},
    {"unary_operator not_operator await", NODE_UNARY},
    {"binary_operator boolean_operator comparison_operator", NODE_BINARY},
    {"conditional_expression", NODE_CONDITIONAL},
    {"assignment augmented_assignment", NODE_ASSIGN, .flags = NODE_IS_NO_SITE},
    {"call", NODE_CALL},
    {"subscript", NODE_INDEX},
    {"attribute", NODE_FIELD},
    {"list tuple set list_pattern tuple_pattern", NODE_LIST},
    {"expression_list pattern_list", NODE_LIST, LOWER_KIDS, PYTHON_PARENTHESISED},
    {"slice", NODE_SLICE, .flags = NODE_IS_NO_SITE},
    {"dictionary list_comprehension set_comprehension dictionary_comprehension "
     "generator_expression",
     NODE_EXPRESSION},
    {"yield named_expression", NODE_EXPRESSION, LOWER_KIDS, PYTHON_PARENTHESISED},

    {"expression_statement", NODE_EFFECT},
    {"if_statement elif_clause", NODE_IF},
    {"while_statement", NODE_WHILE},
    {"for_statement", NODE_LOOP},
    {"return_statement", NODE_RETURN},
    {"break_statement", NODE_BREAK},
    {"continue_statement", NODE_CONTINUE},
    {"raise_statement", NODE_STATEMENT, .flags = NODE_HAS_JUMP},
    {"pass_statement delete_statement assert_statement try_statement with_statement "
     "match_statement",
     NODE_STATEMENT},
    {"class_definition decorated_definition", NODE_STATEMENT,
     .flags = NODE_IS_NO_SITE | NODE_IS_SCOPING},
    {"import_statement import_from_statement global_statement nonlocal_statement", NODE_STATEMENT,
     .flags = NODE_IS_FROZEN},
    {"future_import_statement type_alias_statement print_statement exec_statement", NODE_STATEMENT,
     LOWER_LEAF, .flags = NODE_IS_FROZEN},

    {"block", NODE_BLOCK},
    {"function_definition", NODE_FUNCTION},
    {"lambda", NODE_FUNCTION, LOWER_KIDS, PYTHON_LAMBDA},
    {"for_in_clause keyword_argument default_parameter typed_default_parameter", NODE_VARIABLE},
    {"dotted_name relative_import", NODE_WORD, LOWER_LEAF},
    {"decorator wildcard_import", NODE_PART, LOWER_LEAF, .flags = NODE_IS_FROZEN},
    {"case_pattern", NODE_PART, .flags = NODE_IS_FROZEN},

    {"argument_list parameters lambda_parameters else_clause with_clause with_item "
     "as_pattern_target interpolation format_specifier format_expression",
     .how = LOWER_FLATTEN},
    {"comment line_continuation type type_parameter keyword_separator positional_separator "
     "string_start string_content string_end type_conversion",
     .how = LOWER_SKIP},
    {0},
};

static const LowerField fields[] = {
    {"condition", ROLE_CONDITION}, {"consequence", ROLE_THEN}, {"alternative", ROLE_ELSE},
    {"body", ROLE_BODY},           {"value", ROLE_VALUE},      {0},
};

static Node *last_kid(const Node *node) {
    return lower_kid(node, node->count - 1);
}

static void set_span(Node *node, uint32_t start, uint32_t end) {
    node->span = (Span){start, end};
    node->text = span_text(node->unit->source.bytes, node->span);
}

// Puts a new node in place of `count` kids from `first` on, which become its own.
static Node *group(Arena *arena, Node *node, size_t first, size_t count, NodeKind kind) {
    Span span = {node->kids[first]->span.start, node->kids[first + count - 1]->span.end};
    Node *inner = lower_node(arena, node->unit, kind, span);
    inner->kids = arena_copy(arena, node->kids + first, count * sizeof(const Node *));
    inner->count = (uint32_t)count;
    node->kids[first] = inner;
    for (size_t i = first + count; i < node->count; i++)
        node->kids[i - count + 1] = node->kids[i];
    node->count -= (uint32_t)count - 1;
    return inner;
}

static void mark_place(Node *node, NodeRole role) {
    node->flags |= NODE_IS_PLACE;
    node->role = role;
    bool unpacks = node->kind == NODE_LIST || node->kind == NODE_PAREN || node->kind == NODE_PART;
    for (size_t i = 0; unpacks && i < node->count; i++)
        mark_place(lower_kid(node, i), role);
}

static void mark_word_bound(Node *word) {
    if (word->count == 0 && !str_contains(word->text, STR(".")) && !node_is_literal(word) &&
        word->kind != NODE_PART) {
        word->kind = NODE_NAME;
        mark_place(word, ROLE_NAME);
    }
}

static void take_annotation(Node *name, TSNode type) {
    if (!ts_node_is_null(type) && name->kind == NODE_NAME)
        name->type = python_annotated(span_text(name->unit->source.bytes, syntax_span(type)));
}

// The node that an adjuster is given, with what it may need.
typedef struct {
    Arena *arena;
    Node *node;
    TSNode syntax;
} Lowered;

static Op comparison_spelt(const Unit *unit, Str text) {
    if (str_starts_with(text, STR("not")))
        return OP_NOT_IN;
    if (str_ends_with(text, STR("not")))
        return OP_IS_NOT;
    for (Op op = OP_LESS; op <= OP_NOT_IN; op++) {
        const char *spelling = unit->language->syntax->operators[op].text;
        if (spelling && str_is(text, spelling))
            return op;
    }
    return OP_NOT_EQUAL; // <>
}

static void adjust_comparison(Lowered at) {
    Node *node = at.node;
    if (node->kind == NODE_BINARY)
        return;
    node->precedence = PYTHON_COMPARISON;
    size_t operand = 1;
    for (uint32_t i = 0; i < ts_node_child_count(at.syntax) && operand < node->count; i++) {
        TSNode token = ts_node_child(at.syntax, i);
        if (ts_node_is_named(token))
            continue;
        Node *link = group(at.arena, node, operand++, 1, NODE_PART);
        link->op_span = syntax_span(token);
        link->op = comparison_spelt(node->unit, span_text(node->unit->source.bytes, link->op_span));
        set_span(link, link->op_span.start, link->span.end);
    }
}

static void adjust_product(Lowered at) {
    if (at.node->kind == NODE_EXPRESSION) // the matrix product has no Op
        at.node->precedence = at.node->unit->language->syntax->operators[OP_MULTIPLY].precedence;
}

static void adjust_conditional(Lowered at) {
    if (at.node->kind != NODE_CONDITIONAL)
        return;
    const Node *then = at.node->kids[0];
    at.node->kids[0] = at.node->kids[1];
    at.node->kids[1] = then;
}

static void adjust_assignment(Lowered at) {
    Node *node = at.node;
    TSNode type = syntax_field(at.syntax, "type");
    mark_place(lower_kid(node, 0), ROLE_NONE);
    take_annotation(lower_kid(node, 0), type);
    if (!ts_node_is_null(type) && node->count == 2) {
        TSNode sign = ts_node_next_sibling(type);
        node->kind = NODE_ASSIGN;
        node->op_span = syntax_span(sign);
    }
    if (node->kind != NODE_ASSIGN)
        node->flags |= NODE_IS_FROZEN;
}

static void adjust_attribute(Lowered at) {
    if (at.node->count == 2) {
        at.node->kind = NODE_FIELD;
        last_kid(at.node)->kind = NODE_WORD;
    }
}

// In f(x for x in xs), the parentheses are the call's.
static void adjust_call(Lowered at) {
    Node *argument = last_kid(at.node);
    if (at.node->count == 2 && argument->span.end == at.node->span.end && argument->count) {
        set_span(argument, argument->kids[0]->span.start, last_kid(argument)->span.end);
        argument->precedence = PYTHON_PARENTHESISED;
    }
}

static void adjust_string(Lowered at) {
    lower_flag_kids(at.node, 0, NODE_IS_FIXED);
}

// Only the parts that are f-strings stay as kids.
static void adjust_concatenation(Lowered at) {
    uint32_t kept = 0;
    for (size_t i = 0; i < at.node->count; i++)
        if (at.node->kids[i]->count)
            at.node->kids[kept++] = at.node->kids[i];
    at.node->count = kept;
    adjust_string(at);
}

static void adjust_keyword(Lowered at) {
    lower_kid(at.node, 0)->kind = NODE_WORD;
}

static void bind_first(Lowered at) {
    mark_place(lower_kid(at.node, 0), ROLE_NAME);
    take_annotation(lower_kid(at.node, 0), syntax_field(at.syntax, "type"));
}

static void bind_last(Lowered at) {
    mark_place(last_kid(at.node), ROLE_NAME);
}

static void bind_capture(Lowered at) {
    if (last_kid(at.node)->kind == NODE_WORD)
        mark_word_bound(last_kid(at.node));
}

static void adjust_for_clause(Lowered at) {
    bind_first(at);
    last_kid(at.node)->role = ROLE_VALUE;
}

static void adjust_for(Lowered at) {
    if (at.node->count > 2)
        adjust_for_clause(
            (Lowered){at.arena, group(at.arena, at.node, 0, 2, NODE_VARIABLE), at.syntax});
}

static void adjust_if_clause(Lowered at) {
    lower_kid(at.node, 0)->role = ROLE_CONDITION;
}

// tree-sitter lists the elif and else clauses side by side.
static void adjust_if(Lowered at) {
    Node *node = at.node;
    for (; node->count > 3 && node->kids[node->count - 2]->kind == NODE_IF; node->count--) {
        Node *elif = lower_kid(node, node->count - 2);
        const Node **kids = NEW_ARRAY(at.arena, const Node *, elif->count + 1);
        for (size_t i = 0; i < elif->count; i++)
            kids[i] = elif->kids[i];
        kids[elif->count++] = last_kid(node);
        elif->kids = kids;
        set_span(elif, elif->span.start, last_kid(node)->span.end);
    }
}

static void adjust_effect(Lowered at) {
    if (at.node->count != 1)
        at.node->kind = NODE_STATEMENT;
    else if (python_is_docstring(at.node) || node_has(at.node->kids[0], NODE_IS_FROZEN))
        at.node->flags |= NODE_IS_FROZEN;
}

static void adjust_delete(Lowered at) {
    mark_place(lower_kid(at.node, 0), ROLE_NAME);
}

static void adjust_import_from(Lowered at) {
    for (size_t i = 1; i < at.node->count; i++) {
        Node *name = lower_kid(at.node, i);
        mark_word_bound(name->count ? last_kid(name) : name);
    }
}

// The classes after `except`, and the bases of a class.
static void freeze_head(Lowered at) {
    for (size_t i = 0; i + 1 < at.node->count; i++)
        lower_kid(at.node, i)->flags |= NODE_IS_FROZEN;
}

static void adjust_class(Lowered at) {
    mark_place(lower_kid(at.node, 0), ROLE_NAME);
    freeze_head(at);
}

static void adjust_match(Lowered at) {
    Node *cases = last_kid(at.node);
    if (cases->kind != NODE_BLOCK)
        return;
    cases->kind = NODE_SWITCH_BODY;
    for (size_t i = 0; i < cases->count; i++)
        lower_kid(cases, i)->role = ROLE_NONE;
}

static void adjust_function(Lowered at) {
    for (size_t i = 0; i + 1 < at.node->count; i++) {
        Node *kid = lower_kid(at.node, i);
        Node *name = kid->kind == NODE_VARIABLE ? lower_kid(kid, 0) : kid;
        mark_place(name, ROLE_NAME);
        name->flags |= NODE_IS_FROZEN;
    }
    take_annotation(lower_kid(at.node, 0), syntax_field(at.syntax, "return_type"));
}

// A definition needs a mark only so that its default values can be switched, or that statements
// can stand beside it in a function.
static void adjust_definitions(Arena *arena, Node *block, bool marks_all) {
    for (size_t i = 0; i < block->count; i++) {
        Node *kid = lower_kid(block, i);
        if (kid->kind == NODE_FUNCTION)
            kid = group(arena, block, i, 1, NODE_STATEMENT);
        if (kid->kind != NODE_STATEMENT || kid->count == 0 ||
            last_kid(kid)->kind != NODE_FUNCTION || last_kid(kid)->precedence == PYTHON_LAMBDA)
            continue;
        const Node *function = last_kid(kid);
        bool is_marked = marks_all;
        for (size_t j = 0; j < function->count; j++)
            is_marked |= function->kids[j]->kind == NODE_VARIABLE;
        kid->flags = (kid->flags & ~(uint32_t)NODE_IS_NO_SITE) | NODE_IS_SCOPING |
                     (function->flags & (NODE_IS_FROZEN | NODE_HAS_UNIQUE)) |
                     (is_marked ? 0 : NODE_IS_NO_SITE);
    }
}

static void adjust_block(Lowered at) {
    set_span(at.node, at.node->kids[0]->span.start, last_kid(at.node)->span.end);
    adjust_definitions(at.arena, at.node, false);
}

static void adjust_def(Lowered at) {
    adjust_function(at);
    adjust_definitions(at.arena, last_kid(at.node), true);
}

static const struct {
    const char *types;
    void (*adjust)(Lowered at);
} adjusters[] = {
    {"comparison_operator", adjust_comparison},
    {"binary_operator", adjust_product},
    {"conditional_expression", adjust_conditional},
    {"assignment augmented_assignment", adjust_assignment},
    {"attribute", adjust_attribute},
    {"call", adjust_call},
    {"string", adjust_string},
    {"concatenated_string", adjust_concatenation},
    {"keyword_argument", adjust_keyword},
    {"named_expression typed_parameter typed_default_parameter", bind_first},
    {"as_pattern splat_pattern", bind_last},
    {"case_pattern keyword_pattern", bind_capture},
    {"for_in_clause", adjust_for_clause},
    {"for_statement", adjust_for},
    {"if_clause", adjust_if_clause},
    {"if_statement", adjust_if},
    {"expression_statement", adjust_effect},
    {"delete_statement", adjust_delete},
    {"import_from_statement", adjust_import_from},
    {"except_clause", freeze_head},
    {"class_definition", adjust_class},
    {"match_statement", adjust_match},
    {"lambda", adjust_function},
    {"function_definition", adjust_def},
    {"block", adjust_block},
};

static void adjust(void *context, Node *node, TSNode syntax) {
    python_freeze_doctest(node);
    if (node->count == 0)
        return;
    Str type = str_of(ts_node_type(syntax));
    for (size_t i = 0; i < COUNT_OF(adjusters); i++)
        if (str_is_one_of(type, adjusters[i].types))
            adjusters[i].adjust((Lowered){context, node, syntax});
    if (node_is_expression(node)) {
        python_freeze_misread(node);
        return;
    }
    // The comments that follow a block's last statement are no part of what holds the block.
    if (python_ends_in_block(node))
        set_span(node, node->span.start, last_kid(node)->span.end);
    python_freeze_tests(node);
    if (ts_node_has_error(syntax))
        node->flags |= NODE_IS_FROZEN | NODE_HAS_UNIQUE;
}

Error *python_parse(Arena *arena, const ParseRequest *request, Unit *unit) {
    LowerTable table = {tree_sitter_python(), rules, fields, adjust};
    Node *root = lower(arena, unit, &table, request->source.bytes, arena);
    adjust_definitions(arena, root, false);
    python_freeze_broken(root);
    unit->root = root;
    unit->symbols = python_declare(arena, root);
    unit_finish(arena, unit);
    python_guess_types(arena, unit);
    return NULL;
}
