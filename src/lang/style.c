#include "lang/style.h"

#include "lang/language.h"

// Each count goes up for a use of the habit and down for a use of its opposite.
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

static bool starts_line(const Node *node) {
    const char *bytes = node->unit->source.bytes.data;
    uint32_t at = node->span.start;
    while (at && (bytes[at - 1] == ' ' || bytes[at - 1] == '\t'))
        at--;
    return at == 0 || bytes[at - 1] == '\n';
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

Style style_of(Arena *arena, const Unit *unit) {
    Nodes nodes = {0};
    node_collect(arena, unit->root, &nodes);
    Votes votes = {0};
    Str indent = {0};
    array_each (node, &nodes) {
        count_votes(*node, &votes);
        if (!indent.size && node_is_statement(*node) && starts_line(*node))
            indent = indent_step(*node);
    }
    const Syntax *syntax = unit->language->syntax;
    return (Style){
        .indent = indent.size ? indent : STR("    "),
        .newline = text_newline_at(unit->source.bytes, 0),
        .quote = votes.single_quotes > 0 ? '\'' : '"',
        .tight = votes.tight > 0,
        .tight_keyword = votes.tight_keyword > 0,
        .braces = syntax->has_braces && votes.braces > 0,
        .semicolons = syntax->has_braces && votes.semicolons >= 0,
    };
}
