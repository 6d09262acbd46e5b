#include "base/utf8.h"
#include "repair/flaw/rules.h"
#include "repair/rank/rank.h"

#include <ctype.h>

enum { QUOTE_LIMIT = 48 };

static const struct {
    const char *name;
    RankWeight weight;
    Flaw (*find)(const FlawScope *scope);
} rules[] = {
    [FLAW_ALWAYS_RAISES] = {"always-raises", FEATURE_NONSENSE, flaw_always_raises},
    [FLAW_DEAD_CODE] = {"dead-code", FEATURE_NONSENSE, flaw_dead_code},
    [FLAW_TEST_CONSTANT] = {"test-constant", FEATURE_NONSENSE, flaw_test_constant},
    [FLAW_UNRELATED_ORDER] = {"unrelated-order", FEATURE_NONSENSE, flaw_unrelated_order},
    [FLAW_MUTATED_ARGUMENT] = {"mutated-argument", FEATURE_NONSENSE, flaw_mutated_argument},
    [FLAW_DELETED_CHECK] = {"deleted-check", FEATURE_REMOVAL, flaw_deleted_check},
    [FLAW_UNUSED_PARAMETER] = {"unused-parameter", FEATURE_REMOVAL, flaw_unused_parameter},
};

double flaw_penalty(Flaw flaw) {
    return rank_weight(rules[flaw.kind].weight);
}

const char *flaw_name(FlawKind kind) {
    return rules[kind].name;
}

FlawKind flaw_named(const char *name) {
    for (size_t kind = FLAW_NONE + 1; name && kind < COUNT_OF(rules); kind++)
        if (str_is(str_of(name), rules[kind].name))
            return (FlawKind)kind;
    return FLAW_NONE;
}

size_t flaw_count(const FlawScope *scope, Nodes side, FlawPattern *pattern) {
    size_t count = 0;
    array_each (node, &side)
        count += pattern(scope, side, *node);
    return count;
}

static const Node *surplus(const FlawScope *scope, Nodes more, Nodes fewer, FlawPattern *pattern) {
    Map matches = {0};
    Map met = {0};
    size_t known = 0;
    size_t count = 0;
    const Node *found = NULL;
    array_each (node, &fewer) {
        if (!pattern(scope, fewer, *node))
            continue;
        uint64_t key[] = {(*node)->hash, map_count(scope->arena, &met, KEY_OF((*node)->hash))};
        map_add(scope->arena, &matches, KEY_OF(key));
        known++;
    }
    met = (Map){0};
    array_each (node, &more) {
        if (!pattern(scope, more, *node))
            continue;
        uint64_t key[] = {(*node)->hash, map_count(scope->arena, &met, KEY_OF((*node)->hash))};
        found = found || map_get(&matches, KEY_OF(key)) ? found : *node;
        count++;
    }
    return count > known ? found : NULL;
}

const Node *flaw_added(const FlawScope *scope, FlawPattern *pattern) {
    return surplus(scope, scope->new, scope->old, pattern);
}

const Node *flaw_removed(const FlawScope *scope, FlawPattern *pattern) {
    return surplus(scope, scope->old, scope->new, pattern);
}

Flaw flaw_at(const FlawScope *scope, FlawKind kind, const char *words, const Node *node) {
    if (!node)
        return (Flaw){0};
    Str code = node_bare(node)->text;
    code = str_slice(code, 0, code.size - str_ends_with(code, STR(";")));
    Str line = str_trim(str_before(code, "\n"));
    Str shown = str_head(line, utf8_round_down(line, QUOTE_LIMIT));
    Str quote = str_of(
        format(scope->arena, "`%.*s%s`", STR_ARG(shown), shown.size < code.size ? "..." : ""));
    Flaw flaw = {kind, str_replace(scope->arena, str_of(words), STR("$0"), quote).data};
    if (rules[kind].weight == FEATURE_REMOVAL) {
        flaw.path = node->unit->source.path;
        flaw.removed = node->span;
    }
    return flaw;
}

static Str first_word(Str text) {
    size_t size = 0;
    while (size < text.size && (isalnum((unsigned char)text.data[size]) || text.data[size] == '_'))
        size++;
    return str_head(text, size);
}

bool flaw_is_raise(const Node *node) {
    return node->kind == NODE_STATEMENT && node_has(node, NODE_HAS_JUMP) &&
           str_is_one_of(first_word(node->text), "raise throw");
}

bool flaw_never_completes(const Node *statement) {
    if (!statement)
        return false;
    switch (statement->kind) {
    case NODE_RETURN:
    case NODE_BREAK:
    case NODE_CONTINUE: return true;
    case NODE_BLOCK:
        return statement->count && flaw_never_completes(statement->kids[statement->count - 1]);
    case NODE_IF:
        return flaw_never_completes(node_kid(statement, ROLE_THEN)) &&
               flaw_never_completes(node_kid(statement, ROLE_ELSE));
    default:
        return statement->kind == NODE_STATEMENT && node_has(statement, NODE_HAS_JUMP) &&
               (statement->count == 0 || flaw_is_raise(statement));
    }
}

Str flaw_last_name(const Node *node) {
    node = node_bare(node);
    if (node->kind == NODE_CALL || node->kind == NODE_INDEX || node->op == OP_DEREFERENCE)
        return flaw_last_name(node->kids[0]);
    return node->kind == NODE_FIELD  ? node->kids[1]->text
           : node->kind == NODE_NAME ? node->text
                                     : STR("");
}

bool flaw_name_has(Arena *arena, Str name, const char *words) {
    Buffer spaced = {.arena = arena};
    for (size_t at = 0; at < name.size; at++) {
        unsigned char byte = (unsigned char)name.data[at];
        if (at && isupper(byte) && islower((unsigned char)name.data[at - 1]))
            buffer_add_byte(&spaced, ' ');
        buffer_add_byte(&spaced, (char)(isalpha(byte) ? tolower(byte) : ' '));
    }
    for (Str rest = buffer_str(&spaced), word; str_next_word(&rest, &word);)
        if (str_is_one_of(word, words))
            return true;
    return false;
}

static void add_functions(Arena *arena, const Node *node, Map *hashes) {
    if (node->kind == NODE_FUNCTION)
        map_add(arena, hashes, KEY_OF(node->hash));
    for (size_t i = 0; i < node->count; i++)
        add_functions(arena, node->kids[i], hashes);
}

// A function inside a changed one is kept, since it may use the variables of that one.
static void collect_changed(Arena *arena, const Node *node, const Map *others, Nodes *nodes) {
    if (node->kind == NODE_FUNCTION) {
        if (!map_get(others, KEY_OF(node->hash)))
            node_collect(arena, node, nodes);
        return;
    }
    array_push(arena, nodes, node);
    for (size_t i = 0; i < node->count; i++)
        collect_changed(arena, node->kids[i], others, nodes);
}

static void add_side(Arena *arena, const Unit *unit, const Unit *other, Nodes *nodes) {
    Map functions = {0};
    add_functions(arena, other->root, &functions);
    collect_changed(arena, unit->root, &functions, nodes);
}

Flaw flaw_find(Arena *arena, Units before, Units after, Strs tests) {
    FlawScope scope = {arena_new(), .tests = tests};
    for (size_t i = 0; i < before.count; i++) {
        const Unit *old = before.items[i];
        const Unit *new = after.items[i];
        // Code that one side does not understand would seem to be added or gone.
        if (old == new || old->is_skipped || new->is_skipped ||
            old->unparsed.count != new->unparsed.count)
            continue;
        array_push(scope.arena, &scope.old_units, old);
        add_side(scope.arena, old, new, &scope.old);
        add_side(scope.arena, new, old, &scope.new);
    }
    Flaw flaw = {0};
    for (size_t kind = FLAW_NONE + 1; !flaw.kind && kind < COUNT_OF(rules); kind++)
        flaw = rules[kind].find(&scope);
    flaw.phrase = flaw.kind ? str_terminated(arena, str_of(flaw.phrase)) : NULL;
    arena_free(scope.arena);
    return flaw;
}
