#include "lang/lower.h"

#include "lang/language.h"

typedef struct {
    Arena *arena;
    Unit *unit;
    const LowerTable *table;
    void *context;
    const LowerRule **rules; // by tree-sitter symbol, filled as they are met
    TSTreeCursor cursor;
    const SyntaxDraft *draft;
} Lowerer;

// The node whose kids are being gathered.
typedef struct {
    Node *node;
    Nodes kids;
    bool is_broken;
} Parent;

Node *lower_node(Arena *arena, const Unit *unit, NodeKind kind, Span span) {
    Node *node = NEW(arena, Node);
    *node = (Node){kind,
                   .precedence = PRECEDENCE_POSTFIX,
                   .span = span,
                   .unit = unit,
                   .text = span_text(unit->source.bytes, span),
                   .origin = node,
                   .type = &type_unknown};
    return node;
}

Node *lower_around(Arena *arena, NodeKind kind, Span span, const Node *kid) {
    Node *node = lower_node(arena, kid->unit, kind, span);
    node->kids = arena_copy(arena, &kid, sizeof(const Node *));
    node->count = 1;
    return node;
}

void lower_flag_kids(const Node *node, size_t first, uint32_t flags) {
    for (size_t i = first; i < node->count; i++)
        lower_kid(node, i)->flags |= flags;
}

static void note_unparsed(const Lowerer *lowerer, TSNode syntax) {
    array_push(lowerer->arena, &lowerer->unit->unparsed, ts_node_start_byte(syntax));
}

static int around_hidden(const void *key, const void *item) {
    const Span *span = key;
    const Span *hidden = item;
    return span_contains(*hidden, *span) ? 0 : span->start < hidden->start ? -1 : 1;
}

static bool is_hidden(const Lowerer *lowerer, TSNode syntax) {
    Span span = syntax_span(syntax);
    const SyntaxDraft *draft = lowerer->draft;
    return draft->hidden.count &&
           bsearch(&span, draft->hidden.items, draft->hidden.count, sizeof span, around_hidden);
}

static const LowerRule *rule_for(Lowerer *lowerer, TSNode syntax) {
    static const LowerRule part = {.kind = NODE_PART};
    static const LowerRule broken = {.kind = NODE_PART, .how = LOWER_LEAF, .flags = NODE_IS_FROZEN};
    if (ts_node_is_error(syntax))
        return &broken;
    const LowerRule **known = &lowerer->rules[ts_node_symbol(syntax)];
    for (const LowerRule *rule = lowerer->table->rules; !*known && rule->types; rule++)
        if (str_is_one_of(str_of(ts_node_type(syntax)), rule->types))
            *known = rule;
    if (!*known)
        *known = &part;
    return *known;
}

static NodeRole role_of(const Lowerer *lowerer, NodeRole otherwise) {
    const char *name = ts_tree_cursor_current_field_name(&lowerer->cursor);
    for (const LowerField *field = lowerer->table->fields; name && field->fields; field++)
        if (str_is_one_of(str_of(name), field->fields))
            return field->role;
    return otherwise;
}

// Finds the operator of a node whose `op_span` is set. False when the language's table lacks it.
static bool find_operator(Node *node) {
    const OperatorSpelling *operators = node->unit->language->syntax->operators;
    Str text = span_text(node->unit->source.bytes, node->op_span);
    if (node->kind == NODE_ASSIGN) {
        if (!str_ends_with(text, STR("=")))
            return false;
        text.size--;
        if (text.size == 0)
            return true;
    }
    for (Op op = OP_ADD; op < OP_COUNT; op++) {
        if ((op >= OP_NOT) == (node->count == 1) && operators[op].text &&
            str_is(text, operators[op].text)) {
            node->op = op;
            if (node->kind == NODE_UNARY || node->kind == NODE_BINARY)
                node->precedence = operators[op].precedence;
            return true;
        }
    }
    return false;
}

static bool is_well_formed(Node *node) {
    switch (node->kind) {
    case NODE_PAREN:
    case NODE_CAST: return node->count == 1;
    case NODE_UNARY:
    case NODE_UPDATE: return node->count == 1 && find_operator(node);
    case NODE_BINARY:
    case NODE_ASSIGN: return node->count == 2 && find_operator(node);
    case NODE_INDEX: return node->count == 2;
    case NODE_FIELD: return node->count == 2 && node->kids[1]->kind == NODE_WORD;
    case NODE_CONDITIONAL: return node->count == 3;
    case NODE_CALL: return node->count >= 1;
    default: return true;
    }
}

static uint8_t implied_precedence(NodeKind kind) {
    switch (kind) {
    case NODE_ASSIGN: return PRECEDENCE_ASSIGN;
    case NODE_CONDITIONAL: return PRECEDENCE_CONDITIONAL;
    case NODE_BINARY: return PRECEDENCE_CONDITIONAL + 1;
    case NODE_UNARY:
    case NODE_UPDATE:
    case NODE_CAST: return PRECEDENCE_UNARY;
    default: return PRECEDENCE_POSTFIX;
    }
}

static void lower_current(Lowerer *lowerer, Parent *parent, NodeRole role, size_t depth);

static void lower_children(Lowerer *lowerer, Parent *parent, NodeRole role, size_t depth) {
    if (!ts_tree_cursor_goto_first_child(&lowerer->cursor))
        return;
    do
        lower_current(lowerer, parent, role == ROLE_NONE ? role_of(lowerer, role) : role,
                      depth + 1);
    while (ts_tree_cursor_goto_next_sibling(&lowerer->cursor));
    ts_tree_cursor_goto_parent(&lowerer->cursor);
}

// The parentheses of `if (...)` are part of the statement, not of its condition.
static const Node *without_syntax(const Parent *parent, Node *kid) {
    NodeKind kind = parent->node->kind;
    bool has_own = kid->unit->language->syntax->has_braces && kid->role == ROLE_CONDITION &&
                   kid->kind == NODE_PAREN && node_is_statement(parent->node) &&
                   (kind != NODE_LOOP || !str_starts_with(parent->node->text, STR("for")));
    if (!has_own)
        return kid;
    ((Node *)kid->kids[0])->role = ROLE_CONDITION;
    return kid->kids[0];
}

static Node *lower_by_rule(Lowerer *lowerer, const LowerRule *rule, Parent *outer, size_t depth) {
    TSNode syntax = ts_tree_cursor_current_node(&lowerer->cursor);
    Node *node = lower_node(lowerer->arena, lowerer->unit, rule->kind, syntax_span(syntax));
    node->flags = rule->flags | (depth >= UNIT_DEEPEST ? NODE_IS_FROZEN : 0) |
                  (is_hidden(lowerer, syntax) ? NODE_IS_FROZEN | NODE_HAS_UNIQUE : 0);
    node->precedence = rule->precedence ? rule->precedence : implied_precedence(rule->kind);
    if (depth >= UNIT_DEEPEST && !lowerer->unit->too_deep)
        lowerer->unit->too_deep = MAX(node->span.start, 1);
    Parent parent = {.node = node};
    if (rule->how == LOWER_KIDS && depth < UNIT_DEEPEST)
        lower_children(lowerer, &parent, ROLE_NONE, depth);
    else
        parent.is_broken = ts_node_has_error(syntax);
    node->kids = parent.kids.items;
    node->count = (uint32_t)parent.kids.count;
    if (!is_well_formed(node))
        node->kind = NODE_EXPRESSION;
    if (parent.is_broken && node->kind == NODE_BLOCK)
        node->flags |= NODE_HAS_UNIQUE;
    else if (parent.is_broken && node_is_statement(node))
        node->flags |= NODE_IS_FROZEN | NODE_HAS_UNIQUE;
    else
        outer->is_broken |= parent.is_broken;
    lowerer->table->adjust(lowerer->context, node, syntax);
    return node;
}

static void lower_current(Lowerer *lowerer, Parent *parent, NodeRole role, size_t depth) {
    TSNode syntax = ts_tree_cursor_current_node(&lowerer->cursor);
    if (ts_node_is_missing(syntax)) {
        note_unparsed(lowerer, syntax);
        parent->is_broken = true;
        return;
    }
    if (!ts_node_is_named(syntax)) {
        if (parent->node->op_span.end == 0)
            parent->node->op_span = syntax_span(syntax);
        return;
    }
    static const LowerRule opaque = {NULL, NODE_EXPRESSION, LOWER_LEAF, PRECEDENCE_COMMA};
    const LowerRule *rule = rule_for(lowerer, syntax);
    if (rule->how == LOWER_LEAF && ts_node_has_error(syntax))
        note_unparsed(lowerer, syntax);
    if (is_hidden(lowerer, syntax) && rule->how <= LOWER_LEAF && rule->kind <= NODE_EXPRESSION)
        rule = &opaque;
    if (rule->how == LOWER_FLATTEN) {
        lower_children(lowerer, parent, role, depth);
    } else if (rule->how != LOWER_SKIP) {
        Node *node = lower_by_rule(lowerer, rule, parent, depth);
        node->role = role;
        array_push(lowerer->arena, &parent->kids, without_syntax(parent, node));
    }
}

static TSTree *parse(Arena *arena, const TSLanguage *grammar, const NewerSyntax *newer, Str text,
                     SyntaxDraft *draft) {
    TSTree *tree = syntax_parse(grammar, NULL, text);
    if (!newer || !syntax_has_error(tree))
        return tree;
    *draft = syntax_draft_of(arena, grammar, text);
    void (*const steps[])(SyntaxDraft *) = {newer->respell, newer->hide};
    for (size_t i = 0; i < COUNT_OF(steps) && syntax_has_error(tree); i++) {
        steps[i](draft);
        ts_tree_delete(tree);
        tree = syntax_parse(grammar, NULL, syntax_draft_text(draft));
    }
    return tree;
}

Node *lower(Arena *arena, Unit *unit, const LowerTable *table, Str text, void *context) {
    SyntaxDraft draft = {0};
    TSTree *tree = parse(arena, table->grammar, unit->language->newer_syntax, text, &draft);
    const LowerRule **rules =
        NEW_ARRAY(arena, const LowerRule *, ts_language_symbol_count(table->grammar));
    Lowerer lowerer = {
        arena, unit, table, context, rules, ts_tree_cursor_new(ts_tree_root_node(tree)), &draft};
    unit->unparsed.count = 0;
    array_each (span, &draft.hidden)
        array_push(arena, &unit->unparsed, span->start);
    if (ts_node_is_error(ts_tree_root_node(tree)))
        note_unparsed(&lowerer, ts_tree_root_node(tree));
    Parent root = {.node = lower_node(arena, unit, NODE_BLOCK, (Span){0, (uint32_t)text.size})};
    lower_children(&lowerer, &root, ROLE_NONE, 0);
    root.node->kids = root.kids.items;
    root.node->count = (uint32_t)root.kids.count;
    ts_tree_cursor_delete(&lowerer.cursor);
    ts_tree_delete(tree);
    return root.node;
}
