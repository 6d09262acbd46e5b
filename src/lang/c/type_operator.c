// A wider or another type for a declaration, with the formats that print and read it.
#include "lang/c/operators.h"
#include "lang/literal.h"

#include <ctype.h>
#include <string.h>

const CRetyping c_retypings[] = {
    {"int", "long long", "lld", "lld", "c.int-as-long-long", .suits_file = true},
    {"float", "double", "f", "lf", "c.float-as-double", .suits_file = true},
    {"char", "int", NULL, NULL, "c.char-as-int"},
    {"short", "int", "d", "d", "c.short-as-int", .suits_file = true},
    {"int", "double", "f", "lf", "c.int-as-double"},
    {"unsigned int", "int", "d", "d", "c.unsigned-int-as-int"},
    {"unsigned", "int", "d", "d", "c.unsigned-as-int"},
    {"size_t", "long", "ld", "ld", "c.size-t-as-long"},
    {"char", "unsigned char", NULL, NULL, "c.char-as-unsigned-char"},
    {"int", "unsigned", "u", "u", "c.int-as-unsigned"},
    {"double", "int", "d", "d", "c.double-as-int"},
    {"float", "int", "d", "d", "c.float-as-int"},
    {0},
};

typedef struct {
    LanguageProposer *proposer;
    const CRetyping *retyping;
    Symbols retyped;
    Splices splices;
    Map is_retyped; // by a symbol's declaration
    Map is_spliced; // by offset
} Retyper;

// Where the type is written in the symbol's declaration, if it is exactly `from`; else empty.
static Span type_span(const Unit *unit, const Symbol *symbol, const char *from) {
    Str head = span_text(unit->source.bytes, symbol->declaration);
    size_t at = str_find(head, str_of(from));
    size_t end = at + strlen(from);
    if (at == STR_NOT_FOUND || end >= head.size || isalnum((unsigned char)head.data[end]) ||
        head.data[end] == '_')
        return (Span){0};
    Str before = str_trim(str_slice(head, 0, at));
    Str after = str_trim(str_from(head, end));
    bool is_part =
        str_starts_with(after, STR("int ")) || str_is_one_of(after, "int long char short");
    if (is_part || (before.size && !str_is_one_of(before, "static const")))
        return (Span){0};
    return (Span){symbol->declaration.start + (uint32_t)at,
                  symbol->declaration.start + (uint32_t)end};
}

static void retype(Retyper *retyper, const Symbol *symbol) {
    LanguageProposer *proposer = retyper->proposer;
    Span span = type_span(proposer->maker.unit, symbol, retyper->retyping->from);
    if (span.end == 0 || symbol->kind == SYMBOL_CONSTANT ||
        str_is_one_of(symbol->name, "main argc argv"))
        return;
    array_push(proposer->maker.arena, &retyper->retyped, symbol);
    map_add(proposer->maker.arena, &retyper->is_retyped, KEY_OF(symbol->declaration));
    if (map_add(proposer->maker.arena, &retyper->is_spliced, KEY_OF(span.start)))
        array_push(proposer->maker.arena, &retyper->splices,
                   (Splice){span, str_of(retyper->retyping->to)});
}

static bool takes_new_type(const Retyper *retyper, const Node *node) {
    if (node->kind == NODE_NAME && node->symbol &&
        map_get(&retyper->is_retyped, KEY_OF(node->symbol->declaration)))
        return true;
    if (node->kind == NODE_CAST || op_is_comparison(node->op))
        return false;
    size_t count = node->kind == NODE_CALL || node->kind == NODE_INDEX ? 1 : node->count;
    for (size_t i = 0; i < count; i++)
        if (takes_new_type(retyper, node->kids[i]))
            return true;
    return false;
}

static void update_formats(Retyper *retyper, const Node *node) {
    Arena *arena = retyper->proposer->maker.arena;
    for (size_t i = 0; i < node->count; i++)
        update_formats(retyper, node->kids[i]);
    if (!literal_is_format(node) || !retyper->retyping->prints)
        return;
    const char *kind =
        literal_is_scanned(node) ? retyper->retyping->reads : retyper->retyping->prints;
    CConversions conversions = c_conversions(arena, node);
    array_each (conversion, &conversions) {
        Span span = {node->span.start + conversion->kind.start,
                     node->span.start + conversion->kind.end};
        if (conversion->argument < node->parent->count &&
            takes_new_type(retyper, node->parent->kids[conversion->argument]))
            array_push(arena, &retyper->splices, (Splice){span, str_of(kind)});
    }
}

// Retypes the symbols that are declared within `within`.
static void propose_retyping(LanguageProposer *proposer, const Node *anchor, Span within,
                             const CRetyping *retyping, const char *extent) {
    Retyper retyper = {proposer, retyping};
    array_each (symbol, &anchor->unit->symbols)
        if ((*symbol)->declaration.end && span_contains(within, (*symbol)->declaration))
            retype(&retyper, *symbol);
    if (retyper.retyped.count == 0)
        return;
    update_formats(&retyper, anchor->unit->root);
    const char *summary =
        format(proposer->maker.arena, "declare %.*s%s as %s in place of %s",
               STR_ARG(retyper.retyped.items[0]->name),
               retyper.retyped.count > 1 ? " and others" : "", retyping->to, retyping->from);
    array_push(proposer->maker.arena, &proposer->edits,
               (LanguageEdit){retyping->rule, extent, anchor, .splices = retyper.splices,
                              .summary = summary});
}

void c_propose_types(LanguageProposer *proposer, const Node *node) {
    if (node->kind != NODE_DECLARATION && node->kind != NODE_FUNCTION)
        return;
    for (const CRetyping *retyping = c_retypings; retyping->from; retyping++) {
        propose_retyping(proposer, node, node->span, retyping,
                         node->kind == NODE_FUNCTION ? "c.retype-function" : NULL);
        if (node->kind == NODE_FUNCTION && retyping->suits_file)
            propose_retyping(proposer, node, node->unit->root->span, retyping, "c.retype-file");
    }
}
