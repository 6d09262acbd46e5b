#include "lang/unit.h"

#include "lang/language.h"

static bool in_scope(const Symbol *symbol, uint32_t offset) {
    return symbol->scope.start <= offset && offset < symbol->scope.end;
}

// The symbols of one name are in the order in which their scopes start. So the one that is meant is
// the last to start before the offset, or else one that was still in scope there.
typedef struct Meaning {
    const Symbol *symbol;
    size_t position;             // in Unit.symbols
    const struct Meaning *outer; // the nearest before it whose scope ends later
} Meaning;

typedef Array(Meaning) Meanings;

const Symbol *unit_lookup(const Unit *unit, Str name, uint32_t offset) {
    const Meanings *named = map_get(&unit->by_name, name);
    size_t started = 0;
    for (size_t end = named ? named->count : 0; started < end;) {
        size_t middle = started + (end - started) / 2;
        if (named->items[middle].symbol->scope.start <= offset)
            started = middle + 1;
        else
            end = middle;
    }
    const Meaning *meaning = started ? &named->items[started - 1] : NULL;
    while (meaning && !in_scope(meaning->symbol, offset))
        meaning = meaning->outer;
    return meaning ? meaning->symbol : NULL;
}

Symbols unit_visible(Arena *arena, const Unit *unit, uint32_t offset) {
    Symbols visible = {0};
    array_each (symbol, &unit->symbols)
        if (in_scope(*symbol, offset) && unit_lookup(unit, (*symbol)->name, offset) == *symbol)
            array_push(arena, &visible, *symbol);
    return visible;
}

static bool can_host(const Unit *unit, uint32_t offset, const Node *node, Span own) {
    const Symbol *symbol = node->symbol;
    if (node->kind == NODE_NAME && symbol && !span_contains(own, symbol->scope))
        return unit_lookup(unit, symbol->name, offset) == symbol;
    for (size_t i = 0; i < node->count; i++)
        if (!can_host(unit, offset, node->kids[i], own))
            return false;
    return true;
}

bool unit_can_host(const Unit *unit, uint32_t offset, const Node *tree) {
    return can_host(unit, offset, tree, tree->span);
}

// Of two scopes with one start, the symbol that was declared first counts.
static int by_scope(const void *a, const void *b) {
    const Meaning *left = a;
    const Meaning *right = b;
    int order = ORDER(left->symbol->scope.start, right->symbol->scope.start);
    return order ? order : ORDER(right->position, left->position);
}

static void link_meanings(Meanings *named) {
    array_sort(named, by_scope);
    for (size_t i = 1; i < named->count; i++) {
        const Meaning *outer = &named->items[i - 1];
        while (outer && outer->symbol->scope.end <= named->items[i].symbol->scope.end)
            outer = outer->outer;
        named->items[i].outer = outer;
    }
}

void unit_index_symbols(Arena *arena, Unit *unit) {
    Array(Meanings *) all = {0};
    for (size_t i = 0; i < unit->symbols.count; i++) {
        const Symbol *symbol = unit->symbols.items[i];
        Meanings *named = map_get(&unit->by_name, symbol->name);
        if (!named) {
            named = NEW(arena, Meanings);
            map_put(arena, &unit->by_name, symbol->name, named);
            array_push(arena, &all, named);
        }
        array_push(arena, named, (Meaning){symbol, i});
    }
    array_each (named, &all)
        link_meanings(*named);
}

static bool only_truth_matters(const Node *parent, size_t index) {
    if (parent->kind == NODE_CONDITIONAL)
        return index == 0;
    if (parent->kids[index]->role == ROLE_CONDITION || parent->op == OP_NOT)
        return true;
    bool is_logical = parent->kind == NODE_BINARY && op_is_logical(parent->op);
    if (is_logical && parent->unit->language->syntax->logic_gives_truth)
        return true;
    return (is_logical || parent->kind == NODE_PAREN) && node_has(parent, NODE_IS_TRUTH);
}

static bool is_place(const Node *parent, size_t index) {
    if (parent->kind == NODE_PAREN)
        return node_has(parent, NODE_IS_PLACE);
    if (parent->kids[index]->role == ROLE_NAME)
        return true;
    return index == 0 &&
           (parent->kind == NODE_ASSIGN || parent->kind == NODE_UPDATE || parent->op == OP_ADDRESS);
}

// Freezes what lies between a "darn: off" comment and the next "darn: on", or the end of the file.
static void freeze(Node *node, Span off) {
    if (node->span.end <= off.start || off.end <= node->span.start)
        return;
    if (span_contains(off, node->span))
        node->flags |= NODE_IS_FROZEN | NODE_HAS_UNIQUE;
    for (size_t i = 0; i < node->count; i++)
        freeze((Node *)node->kids[i], off);
}

static void freeze_switched_off(Unit *unit) {
    Str bytes = unit->source.bytes;
    for (size_t start, at = 0;
         (start = str_find(str_from(bytes, at), STR("darn: off"))) != STR_NOT_FOUND;) {
        start += at;
        size_t size = str_find(str_from(bytes, start), STR("darn: on"));
        at = size == STR_NOT_FOUND ? bytes.size : start + size;
        freeze((Node *)unit->root, (Span){(uint32_t)start, (uint32_t)at});
    }
}

static bool is_code(const Node *node) {
    return node_is_statement(node) || node->kind == NODE_FUNCTION;
}

// The edits of a list cost the square of its length, and one so long is a table of data. Returns
// how many nodes of an expression are left to edit.
static size_t freeze_tables(Node *node) {
    size_t size = 1;
    for (size_t i = 0; i < node->count; i++)
        size += freeze_tables((Node *)node->kids[i]);
    if (is_code(node))
        return 0;
    for (size_t i = 0; size > UNIT_LARGEST_EXPRESSION && i < node->count; i++)
        if (!node_holds(node->kids[i], is_code))
            ((Node *)node->kids[i])->flags |= NODE_IS_FROZEN | NODE_HAS_UNIQUE;
    return size > UNIT_LARGEST_EXPRESSION ? 1 : size;
}

static void finish(Arena *arena, Unit *unit, Node *node) {
    if (node->kind == NODE_NAME && !node->symbol)
        node->symbol = unit_lookup(unit, node->text, node->span.start);
    if (node->kind == NODE_RETURN || node->kind == NODE_BREAK || node->kind == NODE_CONTINUE)
        node->flags |= NODE_HAS_JUMP;
    if (node_is_marked(node))
        array_push(arena, &unit->marked, node);
    for (size_t i = 0; i < node->count; i++) {
        Node *kid = (Node *)node->kids[i];
        kid->parent = node;
        kid->flags |= node->flags & (NODE_IS_FIXED | NODE_IS_FROZEN);
        if (node_is_expression(kid) && only_truth_matters(node, i))
            kid->flags |= NODE_IS_TRUTH;
        if (is_place(node, i))
            kid->flags |= NODE_IS_PLACE;
        if (node->kind == NODE_CALL && i == 0)
            kid->flags |= NODE_IS_NO_SITE;
        finish(arena, unit, kid);
    }
    node_summarise(node);
    if (node_is_expression(node))
        unit->language->analyse(arena, node);
}

// Each count goes up for code in that style, and down for code in the opposite one.
typedef struct {
    int tight, tight_keyword, braces, semicolons, single_quotes;
} Votes;

static int vote(bool yes) {
    return yes ? 1 : -1;
}

static void count_votes(const Node *node, Votes *votes) {
    Str text = node->text;
    if (node->kind == NODE_BINARY)
        votes->tight += vote(node->kids[0]->span.end == node->op_span.start);
    if (node->kind == NODE_STRING && text.size)
        votes->single_quotes += vote(text.data[text.size - 1] == '\'');
    if (node->kind == NODE_EFFECT || node->kind == NODE_RETURN)
        votes->semicolons += vote(str_ends_with(text, STR(";")));
    const Node *then = node->kind == NODE_IF ? node_kid(node, ROLE_THEN) : NULL;
    if (then) {
        votes->tight_keyword += vote(str_starts_with(text, STR("if(")));
        if (then->kind != NODE_BLOCK || then->count == 1)
            votes->braces += vote(then->kind == NODE_BLOCK);
    }
}

// How much deeper than the construct around it a statement is indented; empty when it is not.
static Str indent_step(const Node *statement) {
    const Node *owner = statement->parent;
    while (owner->kind == NODE_BLOCK && owner->parent)
        owner = owner->parent;
    Str bytes = statement->unit->source.bytes;
    Str outer = text_indent_at(bytes, owner->span.start);
    Str inner = text_indent_at(bytes, statement->span.start);
    return owner->parent && str_starts_with(inner, outer) ? str_from(inner, outer.size) : STR("");
}

// Each choice of style is what most of the file does.
static UnitStyle style_of(Arena *arena, const Unit *unit) {
    Nodes nodes = {0};
    node_collect(arena, unit->root, &nodes);
    Votes votes = {0};
    Str indent = {0};
    array_each (node, &nodes) {
        count_votes(*node, &votes);
        if (!indent.size && node_is_statement(*node) && node_starts_line(*node))
            indent = indent_step(*node);
    }
    const Syntax *syntax = unit->language->syntax;
    return (UnitStyle){
        .indent = indent.size ? indent : STR("    "),
        .newline = text_newline_at(unit->source.bytes, 0),
        .quote = votes.single_quotes > 0 ? '\'' : '"',
        .tight = votes.tight > 0,
        .tight_keyword = votes.tight_keyword > 0,
        .braces = syntax->has_braces && votes.braces > 0,
        .semicolons = syntax->has_braces && votes.semicolons >= 0,
    };
}

void unit_finish(Arena *arena, Unit *unit) {
    unit_index_symbols(arena, unit);
    freeze_switched_off(unit);
    freeze_tables((Node *)unit->root);
    finish(arena, unit, (Node *)unit->root);
    unit->style = style_of(arena, unit);
}

static int by_place(const void *a, const void *b) {
    return ORDER((*(const Symbol *const *)a)->declaration.end,
                 (*(const Symbol *const *)b)->declaration.end);
}

Symbols unit_parameters(Arena *arena, const Node *function) {
    const Node *body = node_kid(function, ROLE_BODY);
    Span head = {function->span.start, body ? body->span.start : function->span.end};
    const char *this_word = function->unit->language->idioms.this_word;
    Symbols parameters = {0};
    array_each (symbol, &function->unit->symbols) {
        uint32_t at = (*symbol)->declaration.end;
        // One of a function in a default value, or of a function's type, is out of scope by then.
        if ((*symbol)->is_parameter && at >= head.start && at < head.end &&
            (*symbol)->scope.end > head.end && !(this_word && str_is((*symbol)->name, this_word)))
            array_push(arena, &parameters, *symbol);
    }
    array_sort(&parameters, by_place);
    return parameters;
}
