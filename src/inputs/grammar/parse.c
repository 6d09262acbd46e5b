// Earley's parser, with one byte of lookahead. Empty rules are stepped over when they are predicted
// (Aycock and Horspool), and a chain of right recursion completes in one step (Leo), so time is
// linear unless the grammar is ambiguous. Each item keeps only the first way in which it was found.
// That picks one tree, and never a cyclic one.
#include "base/utf8.h"
#include "inputs/grammar/slots.h"
#include "text/source.h"

#include <string.h>

enum { MOST_ITEMS = 1 << 23, MOST_STEPS = 25 * 1000 * 1000, MANY_ITEMS = 1 << 16 };

// Each doubling of an array leaves the old copy in the arena, which for a long text would be most
// of the memory. So one that has grown large gets room for all that it can come to hold.
#define push_sparingly(arena, array, ...)                                                          \
    do {                                                                                           \
        if ((array)->count == MANY_ITEMS) {                                                        \
            (array)->capacity = MOST_ITEMS + MOST_ITEMS / 2;                                       \
            (array)->items =                                                                       \
                memcpy(arena_reserve(arena, (array)->capacity * sizeof *(array)->items),           \
                       (array)->items, MANY_ITEMS * sizeof *(array)->items);                       \
        }                                                                                          \
        array_push(arena, array, __VA_ARGS__);                                                     \
    } while (0)

// Item 0 is never used, so 0 means none.
typedef uint32_t ItemId;

// A rule that is wanted at one offset.
typedef struct {
    uint32_t offset;
    uint32_t ended_at; // the last offset at which it was completed, or 0
    ItemId waiters;    // a list, through EarleyItem.next_waiter
    ItemId top;        // where to go on from, if each call on the way has one waiter and ends it
} RuleCall;

// An alternative that is matched from its call's offset up to a slot.
typedef struct {
    uint32_t slot;
    uint32_t call;
    ItemId before; // this alternative before its last nonterminal
    ItemId child;  // what matched that nonterminal; 0 when it matched nothing
    ItemId next_waiter;
    bool is_shortcut; // `child` is the bottom of a chain that RuleCall.top skipped
} EarleyItem;

typedef struct {
    Arena *arena; // for this parse alone
    const GrammarSlots *slots;
    Str text;
    uint32_t offset;
    unsigned symbol; // at the offset
    Array(EarleyItem) items;
    ItemId first; // of the items at this offset
    Array(RuleCall) calls;
    uint32_t *latest; // by rule: 1 + its latest call
    // A hash set of the items at this offset that follow a nonterminal. Older ones count as free.
    ItemId *seen;
    size_t seen_count, seen_capacity;
    ItemId accepted;
    size_t steps;
} Parser;

static const GrammarSlot *slot_of(const Parser *parser, ItemId id) {
    return &parser->slots->all.items[parser->items.items[id].slot];
}

static bool can_go_on(const Parser *parser, size_t slot) {
    return lookahead_has(&parser->slots->all.items[slot].next, parser->symbol);
}

static ItemId *find_seen(const Parser *parser, EarleyItem item) {
    uint64_t hash = ((uint64_t)item.call << 32 | item.slot) * 0x9e3779b97f4a7c15U;
    for (size_t at = (hash >> 32) + item.call;; at++) {
        ItemId *entry = &parser->seen[at & (parser->seen_capacity - 1)];
        if (*entry < parser->first)
            return entry;
        const EarleyItem *other = &parser->items.items[*entry];
        if (other->slot == item.slot && other->call == item.call)
            return entry;
    }
}

static void grow_seen(Parser *parser) {
    const ItemId *old = parser->seen;
    size_t capacity = parser->seen_capacity;
    parser->seen_capacity = capacity ? capacity * 2 : 64;
    parser->seen = NEW_ARRAY(parser->arena, ItemId, parser->seen_capacity);
    for (size_t i = 0; i < capacity; i++)
        if (old[i] >= parser->first)
            *find_seen(parser, parser->items.items[old[i]]) = old[i];
}

static EarleyItem item_after(const Parser *parser, ItemId waiter, ItemId child) {
    const EarleyItem *from = &parser->items.items[waiter];
    return (EarleyItem){
        .slot = from->slot + 1, .call = from->call, .before = waiter, .child = child};
}

static void advance(Parser *parser, ItemId waiter, ItemId child, bool is_shortcut) {
    EarleyItem item = item_after(parser, waiter, child);
    item.is_shortcut = is_shortcut;
    parser->steps++;
    if (!can_go_on(parser, item.slot))
        return;
    if (parser->seen_count * 2 >= parser->seen_capacity)
        grow_seen(parser);
    ItemId *entry = find_seen(parser, item);
    if (*entry >= parser->first)
        return;
    *entry = (ItemId)parser->items.count;
    parser->seen_count++;
    push_sparingly(parser->arena, &parser->items, item);
}

static RuleCall *call_rule(Parser *parser, const GrammarRule *rule) {
    uint32_t latest = parser->latest[rule->index];
    if (latest && parser->calls.items[latest - 1].offset == parser->offset)
        return &parser->calls.items[latest - 1];
    uint32_t call = (uint32_t)parser->calls.count;
    push_sparingly(parser->arena, &parser->calls, (RuleCall){.offset = parser->offset});
    parser->latest[rule->index] = call + 1;
    array_each (slot, &parser->slots->firsts[rule->index])
        if (can_go_on(parser, *slot))
            push_sparingly(parser->arena, &parser->items,
                           (EarleyItem){.slot = (uint32_t)*slot, .call = call});
    return &array_last(&parser->calls);
}

static void predict(Parser *parser, ItemId id, const GrammarRule *rule) {
    if (lookahead_has(&parser->slots->starts[rule->index], parser->symbol)) {
        RuleCall *call = call_rule(parser, rule);
        parser->items.items[id].next_waiter = call->waiters;
        call->waiters = id;
    }
    if (!rule->shortest->text.size)
        advance(parser, id, 0, false);
}

static void complete(Parser *parser, ItemId id) {
    RuleCall *call = &parser->calls.items[parser->items.items[id].call];
    if (call->offset == parser->offset || call->ended_at == parser->offset)
        return;
    call->ended_at = parser->offset;
    if (call == parser->calls.items && parser->symbol == END_OF_TEXT)
        parser->accepted = id;
    if (call->top) {
        advance(parser, call->top, id, true);
        return;
    }
    for (ItemId waiter = call->waiters; waiter; waiter = parser->items.items[waiter].next_waiter)
        advance(parser, waiter, id, false);
}

// The first call is never skipped, since its completion is the answer.
static void find_shortcuts(Parser *parser, size_t from) {
    for (size_t i = MAX(from, 1); i < parser->calls.count; i++) {
        RuleCall *call = &parser->calls.items[i];
        const EarleyItem *waiter = &parser->items.items[call->waiters];
        if (waiter->next_waiter || !slot_of(parser, call->waiters)[1].is_end)
            continue;
        ItemId above = parser->calls.items[waiter->call].top;
        call->top = above ? above : call->waiters;
    }
}

static void move_to(Parser *parser, uint32_t offset) {
    parser->offset = offset;
    parser->symbol = offset < parser->text.size ? (uint8_t)parser->text.data[offset] : END_OF_TEXT;
    parser->first = (ItemId)parser->items.count;
    parser->seen_count = 0;
}

// Takes the byte at the offset, if any item can. Lookahead has shown that all which want one can.
static bool scan(Parser *parser) {
    ItemId from = parser->first;
    uint32_t offset = parser->offset;
    bool is_taken = false;
    move_to(parser, offset + 1);
    for (ItemId id = from; id < parser->first; id++) {
        const GrammarSlot *slot = slot_of(parser, id);
        if (slot->wants || slot->is_end)
            continue;
        is_taken = true;
        EarleyItem item = parser->items.items[id];
        item.slot++;
        if (can_go_on(parser, item.slot))
            push_sparingly(parser->arena, &parser->items, item);
    }
    if (!is_taken)
        parser->offset = offset;
    return is_taken;
}

static bool is_exhausted(const Parser *parser) {
    return parser->steps > MOST_STEPS || parser->items.count > MOST_ITEMS;
}

static void recognise(Parser *parser, const GrammarRule *rule) {
    push_sparingly(parser->arena, &parser->items, (EarleyItem){0});
    move_to(parser, 0);
    call_rule(parser, rule);
    do {
        size_t calls = parser->calls.count;
        for (ItemId id = parser->first; id < parser->items.count && !is_exhausted(parser); id++) {
            const GrammarSlot *slot = slot_of(parser, id);
            if (slot->wants)
                predict(parser, id, slot->wants);
            else if (slot->is_end)
                complete(parser, id);
        }
        if (is_exhausted(parser))
            return;
        find_shortcuts(parser, calls);
    } while (parser->symbol != END_OF_TEXT && scan(parser));
}

// The item that matched the last nonterminal of `item`. Makes those that a shortcut skipped.
static ItemId child_of(Parser *parser, EarleyItem item) {
    ItemId child = item.child;
    while (item.is_shortcut) {
        ItemId waiter = parser->calls.items[parser->items.items[child].call].waiters;
        if (waiter == item.before)
            break;
        push_sparingly(parser->arena, &parser->items, item_after(parser, waiter, child));
        child = (ItemId)parser->items.count - 1;
    }
    return child;
}

// A tree whose kids are still to be found.
typedef struct {
    GrammarTree *tree;
    ItemId item;
} PendingTree;

typedef Array(PendingTree) PendingTrees;

static const GrammarTree *add_pending(Parser *parser, Arena *arena, PendingTrees *pending,
                                      ItemId id, size_t end) {
    const GrammarSlot *slot = slot_of(parser, id);
    if (slot->constant)
        return slot->constant;
    size_t start = parser->calls.items[parser->items.items[id].call].offset;
    GrammarTree *tree = NEW(arena, GrammarTree);
    *tree = (GrammarTree){.rule = slot->rule,
                          .alternative = slot->alternative,
                          .count = slot->rule->alternatives.items[slot->alternative].count,
                          .text = str_slice(parser->text, start, end),
                          .nodes = 1};
    tree->kids = NEW_ARRAY(arena, const GrammarTree *, tree->count);
    push_sparingly(parser->arena, pending, (PendingTree){tree, id});
    return tree;
}

static void fill_kids(Parser *parser, Arena *arena, PendingTrees *pending,
                      PendingTree tree_to_fill) {
    GrammarTree *tree = tree_to_fill.tree;
    const GrammarTerm *terms = tree->rule->alternatives.items[tree->alternative].items;
    size_t end = (size_t)(tree->text.data - parser->text.data) + tree->text.size;
    EarleyItem item = parser->items.items[tree_to_fill.item];
    for (size_t i = tree->count; i--;) {
        tree->kids[i] = terms[i].leaf;
        if (terms[i].rule) {
            tree->kids[i] = item.child
                                ? add_pending(parser, arena, pending, child_of(parser, item), end)
                                : terms[i].rule->shortest;
            item = parser->items.items[item.before];
        }
        end -= tree->kids[i]->text.size;
    }
}

static const GrammarTree *build_tree(Parser *parser, Arena *arena) {
    PendingTrees pending = {0};
    const GrammarTree *root =
        add_pending(parser, arena, &pending, parser->accepted, parser->text.size);
    for (size_t i = 0; i < pending.count; i++)
        fill_kids(parser, arena, &pending, pending.items[i]);
    for (size_t i = pending.count; i--;) {
        GrammarTree *tree = pending.items[i].tree;
        for (size_t kid = 0; kid < tree->count; kid++)
            tree->nodes += tree->kids[kid]->nodes;
    }
    return root;
}

GrammarParse grammar_parse_as(const Grammar *grammar, Arena *arena, const GrammarRule *rule,
                              Str text) {
    if (!text.size)
        return (GrammarParse){.tree = rule->shortest->text.size ? NULL : rule->shortest};
    if (text.size > GRAMMAR_LONGEST_TEXT)
        return (GrammarParse){.failed_at = GRAMMAR_LONGEST_TEXT, .refusal = "is longer than 1 MiB"};
    Parser parser = {.arena = arena_new(), .slots = grammar->slots, .text = text};
    parser.latest = NEW_ARRAY(parser.arena, uint32_t, grammar->rules.count);
    recognise(&parser, rule);
    GrammarParse parse = {.failed_at = parser.offset};
    if (parser.accepted)
        parse.tree = build_tree(&parser, arena);
    else if (is_exhausted(&parser))
        parse.refusal =
            "takes too much work to parse: it is too long, or the grammar too ambiguous";
    arena_free(parser.arena);
    return parse;
}

const GrammarTree *grammar_parse(const Grammar *grammar, Arena *arena, Str text,
                                 size_t *failed_at) {
    GrammarParse parse = grammar_parse_as(grammar, arena, grammar->start, text);
    if (failed_at && !parse.tree)
        *failed_at = parse.failed_at;
    return parse.tree;
}

static const char *position_of(Arena *arena, Str text, size_t offset) {
    size_t column = utf8_column(text, offset);
    if (!str_contains(text, STR("\n")))
        return format(arena, "column %zu", column);
    return format(arena, "line %u, column %zu", text_line_number(text, (uint32_t)offset), column);
}

Error *grammar_require(const Grammar *grammar, Arena *arena, const char *what, Str text,
                       const GrammarTree **tree) {
    enum { SHOWN = 20 };
    GrammarParse parse = grammar_parse_as(grammar, arena, grammar->start, text);
    *tree = parse.tree;
    if (parse.tree)
        return NULL;
    if (parse.refusal)
        return error_new(arena, ERROR_INPUT, "use a shorter input, or a less ambiguous grammar",
                         "%s %s", what, parse.refusal);
    size_t at = utf8_round_down(text, parse.failed_at);
    Buffer found = {.arena = arena};
    buffer_add_string(&found, at < text.size ? "no rule takes " : "it ends too soon");
    if (at < text.size)
        grammar_quote(&found, str_slice(text, at, MIN(text.size, at + SHOWN)));
    return error_new(arena, ERROR_INPUT, "correct the input, or extend the grammar",
                     "%s is not in the grammar: at %s, %s", what, position_of(arena, text, at),
                     buffer_str(&found).data);
}
