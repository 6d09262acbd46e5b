// What the preprocessor's directives in a function forbid, since another build may read them
// differently.
#include "lang/c/c.h"
#include "lang/lexical.h"

// The position of the first directive that does not start before `offset`.
static size_t first_from(Spans directives, uint32_t offset) {
    size_t first = 0;
    for (size_t end = directives.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (directives.items[middle].start < offset)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

// As in "ifdef X".
static Str text_of(const Node *node, Span directive) {
    return str_trim(str_from(span_text(node->unit->source.bytes, directive), 1));
}

static bool is_crossed(Spans directives, const Node *node) {
    size_t depth = 0;
    for (size_t i = first_from(directives, node->span.start);
         i < directives.count && directives.items[i].start < node->span.end; i++) {
        Str text = text_of(node, directives.items[i]);
        bool closes = str_starts_with(text, STR("endif"));
        if (depth == 0 && (closes || str_starts_with(text, STR("el"))))
            return true;
        depth += str_starts_with(text, STR("if"));
        depth -= closes;
    }
    return depth > 0;
}

// Whether an `else` that is skipped here continues it in another build.
static bool may_go_on(Spans directives, const Node *node) {
    Str bytes = node->unit->source.bytes;
    uint32_t at = node->span.end;
    for (size_t i = first_from(directives, at);
         i < directives.count &&
         str_trim(str_slice(bytes, at, directives.items[i].start)).size == 0;
         i++)
        at = directives.items[i].end;
    Str rest = str_trim(str_from(bytes, at));
    return node->kind == NODE_IF && !node_kid(node, ROLE_ELSE) && at > node->span.end &&
           str_is(lexical_first_word(rest), "else");
}

// The pragma that must stand just before this statement; empty when there is none.
static Str pragma_before(Spans directives, const Node *node) {
    uint32_t at = node->span.start;
    for (size_t i = first_from(directives, at); i-- > 0; at = directives.items[i].start) {
        Str text = text_of(node, directives.items[i]);
        if (str_trim(str_slice(node->unit->source.bytes, directives.items[i].end, at)).size)
            break;
        if (str_starts_with(text, STR("pragma")) && !str_contains(text, STR("diagnostic")))
            return text;
    }
    return (Str){0};
}

static void restrict_after_pragma(Str pragma, Node *node) {
    node->flags |= NODE_IS_NO_SITE | NODE_HAS_UNIQUE;
    // OpenMP and OpenACC prescribe the form of a loop's head, and of an atomic statement.
    bool has_form = str_contains(pragma, STR(" omp ")) || str_contains(pragma, STR(" acc "));
    for (size_t i = 0; has_form && i < node->count; i++)
        if (node->kids[i]->role != ROLE_BODY)
            ((Node *)node->kids[i])->flags |= NODE_IS_FIXED;
}

void directives_restrict(Spans directives, Node *node) {
    if (directives.count == 0)
        return;
    size_t first = first_from(directives, node->span.start);
    bool holds_one = first < directives.count && directives.items[first].start < node->span.end;
    if (holds_one && node->kind != NODE_BLOCK)
        node->flags |= NODE_HAS_UNIQUE | (node_is_expression(node) ? NODE_IS_NO_SITE : 0);
    if ((holds_one && is_crossed(directives, node)) || may_go_on(directives, node))
        node->flags |= C_CROSSES_DIRECTIVE | NODE_HAS_UNIQUE;
    if (node_is_statement(node) && pragma_before(directives, node).size)
        restrict_after_pragma(pragma_before(directives, node), node);
    for (size_t i = 0; i < node->count; i++) {
        Node *kid = (Node *)node->kids[i];
        if (!node_has(kid, C_CROSSES_DIRECTIVE))
            continue;
        // In a block it can have a mark with no braces, as a declaration has.
        bool is_in_block = node->kind == NODE_BLOCK && node_is_statement(kid);
        kid->flags |= is_in_block ? NODE_IS_SCOPING : NODE_IS_NO_SITE;
        if (kid->span.end == node->span.end)
            node->flags |= C_CROSSES_DIRECTIVE;
    }
}
