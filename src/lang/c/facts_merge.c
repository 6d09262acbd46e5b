// Joining the facts of one file under two sets of macros.
#include "lang/c/c.h"

typedef struct {
    Arena *arena;
    CFacts *facts;
    const CFacts *other;
    Spans adopted; // skipped in `facts`, and taken from `other`
    Map compared;  // pairs of records
} Merge;

static bool types_differ(Merge *merge, const Type *a, const Type *b);

static Symbol *member_named(const Type *record, Str name) {
    array_each (member, &record->members)
        if (str_equal((*member)->name, name))
            return (Symbol *)*member;
    return NULL;
}

static void compare_symbols(Merge *merge, Symbol *a, Symbol *b) {
    if (types_differ(merge, a->type, b->type) || a->kind != b->kind || a->offset != b->offset ||
        a->value.bits != b->value.bits || b->varies)
        a->varies = b->varies = true;
}

static void compare_records(Merge *merge, Type *a, Type *b) {
    uintptr_t key[] = {(uintptr_t)a, (uintptr_t)b};
    if (!map_add(merge->arena, &merge->compared, KEY_OF(key)))
        return;
    array_each (member, &a->members) {
        Symbol *partner = member_named(b, (*member)->name);
        if (partner)
            compare_symbols(merge, (Symbol *)*member, partner);
        else
            ((Symbol *)*member)->varies = true;
    }
    array_each (member, &b->members) {
        if (member_named(a, (*member)->name))
            continue;
        ((Symbol *)*member)->varies = true;
        array_push(merge->arena, &a->members, *member);
    }
}

// Whether a value is read differently. A record is only an address, so its fields are marked.
static bool types_differ(Merge *merge, const Type *a, const Type *b) {
    if (a == b || a->kind != b->kind)
        return a != b;
    bool is_aggregate = a->kind == TYPE_RECORD || a->kind == TYPE_ARRAY;
    if (is_aggregate && a->size != b->size)
        ((Type *)a)->varies = ((Type *)b)->varies = true;
    if (a->kind == TYPE_RECORD) {
        compare_records(merge, (Type *)a, (Type *)b);
        return false;
    }
    bool differ = (!is_aggregate && a->size != b->size) || a->is_unsigned != b->is_unsigned ||
                  a->members.count != b->members.count;
    for (size_t i = 0; !differ && i < a->members.count; i++)
        differ = types_differ(merge, a->members.items[i]->type, b->members.items[i]->type);
    return differ || (a->target && b->target && types_differ(merge, a->target, b->target));
}

static bool any_contains(Spans spans, Span inner) {
    array_each (span, &spans)
        if (span_contains(*span, inner))
            return true;
    return false;
}

static bool is_in_function(const CFacts *facts, Span span) {
    array_each (function, &facts->functions)
        if (span_contains(function->span, span))
            return true;
    return false;
}

// Whether the other's code there can stand beside that of the branch that is already known.
static bool can_adopt(const Merge *merge, Span range) {
    const CFacts *other = merge->other;
    if (!is_in_function(merge->facts, range))
        return facts_have_code_in(other, range);
    bool has_begun = false;
    for (uint32_t at = range.start; at < range.end; at++) {
        if (!map_get(&other->starts, KEY_OF(at)))
            continue;
        const CStatementFact *statement = map_get(&other->statements, KEY_OF(at));
        if ((!has_begun && !(statement && statement->is_in_block)) ||
            (statement && statement->end > range.end && !statement->is_label))
            return false;
        has_begun = true;
    }
    return has_begun;
}

static void copy_entries(Arena *arena, Map *to, const Map *from, Span range) {
    for (uint32_t at = range.start; from->count && at < range.end; at++) {
        const void *value = map_get(from, KEY_OF(at));
        if (value)
            map_put(arena, to, KEY_OF(at), value);
    }
}

static void copy_spans(Arena *arena, Spans *to, Spans from, Span range) {
    array_each (span, &from)
        if (span_contains(range, *span))
            array_push(arena, to, *span);
}

static Span overlap(Span a, Span b) {
    return (Span){MAX(a.start, b.start), MIN(a.end, b.end)};
}

static void adopt(Merge *merge, Span range) {
    Arena *arena = merge->arena;
    CFacts *facts = merge->facts;
    const CFacts *other = merge->other;
    array_push(arena, &merge->adopted, range);
    copy_entries(arena, &facts->starts, &other->starts, range);
    copy_entries(arena, &facts->macro_uses, &other->macro_uses, range);
    copy_entries(arena, &facts->statements, &other->statements, range);
    copy_entries(arena, &facts->declarations, &other->declarations, range);
    copy_entries(arena, &facts->sequences, &other->sequences, range);
    copy_entries(arena, &facts->symbols_by_place, &other->symbols_by_place, range);
    copy_spans(arena, &facts->globals, other->globals, range);
    copy_spans(arena, &facts->loop_macros, other->loop_macros, range);
    copy_spans(arena, &facts->casts, other->casts, range);
    array_each (function, &other->functions)
        if (span_contains(range, function->span))
            array_push(arena, &facts->functions, *function);
    array_each (skipped, &other->skipped)
        if (overlap(*skipped, range).start < overlap(*skipped, range).end)
            array_push(arena, &facts->skipped, overlap(*skipped, range));
}

static void merge_expressions(Merge *merge) {
    CFacts *facts = merge->facts;
    array_each (span, &merge->other->expression_spans) {
        CExpressionFact *theirs = map_get(&merge->other->expressions, KEY_OF(*span));
        CExpressionFact *ours = map_get(&facts->expressions, KEY_OF(*span));
        if (ours) {
            ours->varies |= types_differ(merge, ours->type, theirs->type) || theirs->varies ||
                            ours->value.bits != theirs->value.bits;
            ours->is_scattered |= theirs->is_scattered;
        } else if (any_contains(merge->adopted, *span)) {
            map_put(merge->arena, &facts->expressions, KEY_OF(*span), theirs);
            array_push(merge->arena, &facts->expression_spans, *span);
        }
    }
}

static Map by_name(Arena *arena, Symbols symbols) {
    Map named = {0};
    array_each (symbol, &symbols) {
        if (!map_get(&named, (*symbol)->name))
            map_put(arena, &named, (*symbol)->name, NEW(arena, Symbols));
        array_push(arena, (Symbols *)map_get(&named, (*symbol)->name), *symbol);
    }
    return named;
}

// What the name means on the other side, where its scope ends.
static Symbol *partner_of(const Map *named, const Symbol *symbol) {
    const Symbols *namesakes = map_get(named, symbol->name);
    const Symbol *partner = NULL;
    for (size_t i = 0; namesakes && i < namesakes->count; i++) {
        const Symbol *other = namesakes->items[i];
        if (other->is_local == symbol->is_local && other->scope.start < symbol->scope.end &&
            symbol->scope.end <= other->scope.end &&
            (!partner || other->scope.start > partner->scope.start))
            partner = other;
    }
    return (Symbol *)partner;
}

// A scope is one span, so a name that may be used in several becomes a symbol for each.
static void confine(Arena *arena, Symbol *symbol, Spans ranges, Symbols *symbols) {
    Symbol whole = *symbol;
    array_each (range, &ranges) {
        Span scope = overlap(whole.scope, *range);
        if (scope.start >= scope.end)
            continue;
        symbol = symbol ? symbol : arena_copy(arena, &whole, sizeof whole);
        symbol->scope = scope;
        array_push(arena, symbols, symbol);
        symbol = NULL;
    }
}

// A function of a system header is known only where it is called.
static bool may_be_unlisted(const Symbol *symbol) {
    return symbol->kind == SYMBOL_FUNCTION && symbol->declaration.end == 0;
}

static void merge_symbols(Merge *merge) {
    Arena *arena = merge->arena;
    const CFacts *other = merge->other;
    Map ours = by_name(arena, merge->facts->symbols);
    Map theirs = by_name(arena, other->symbols);
    Symbols merged = {0};
    Symbols added = {0};
    array_each (symbol, &other->symbols)
        if (!partner_of(&ours, *symbol) ||
            ((*symbol)->is_local && any_contains(merge->adopted, (*symbol)->declaration)))
            array_push(arena, &added, *symbol);
    array_each (known, &merge->facts->symbols) {
        Symbol *symbol = (Symbol *)*known;
        Symbol *partner = partner_of(&theirs, symbol);
        if (partner)
            compare_symbols(merge, symbol, partner);
        if (partner || may_be_unlisted(symbol) ||
            (symbol->is_local && !is_in_function(other, symbol->scope)))
            array_push(arena, &merged, symbol);
        else
            confine(arena, symbol, other->skipped, &merged);
    }
    array_each (symbol, &added)
        confine(arena, (Symbol *)*symbol, merge->adopted, &merged);
    merge->facts->symbols = merged;
}

void facts_merge(Arena *arena, CFacts *facts, const CFacts *other) {
    Merge merge = {arena, facts, other};
    Spans skipped = facts->skipped;
    facts->skipped = (Spans){0};
    array_each (range, &skipped) {
        if (can_adopt(&merge, *range))
            adopt(&merge, *range);
        else
            array_push(arena, &facts->skipped, *range);
    }
    merge_expressions(&merge);
    merge_symbols(&merge);
}
