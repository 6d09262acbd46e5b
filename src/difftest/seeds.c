#include "difftest/seeds.h"

#include "difftest/fit.h"
#include "hook.h"
#include "inputs/call.h"
#include "lang/language.h"

#include <ctype.h>

enum {
    MOST_CALLS = 160,
    COSTLY_ORIGINS = 8,
    OPAQUE_SIZE = 400,
    FEATURE_DEPTH = 4,
    FEATURE_BYTES = 64, // of a text
};

typedef struct {
    const Seed *seed;
    size_t index, size;
    int rank;
    bool is_taken;
} Ranked;

typedef struct {
    Arena *arena, *scratch;
    const SeedChoice *choice;
    const char *private_folder;
    Map is_state; // a bool, by the name of a global
    Map features;
} Chooser;

static size_t size_of(const Value *value) {
    // A call with a part that cannot be copied is no code, and may need its test each time.
    size_t size = value->kind == VALUE_OPAQUE && !value_member(value, STR("code"))
                      ? OPAQUE_SIZE
                      : 8 + (value->kind == VALUE_TEXT ? value->text.size : 0);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        size += size_of(&value->items.items[i]);
    return size;
}

static int rank_of(const Seed *seed) {
    return seed->is_key && seed->is_near ? !seed->is_hit
           : seed->is_hit                ? 2
           : seed->is_key                ? 3
           : seed->is_near               ? 4
                                         : 5;
}

static int by_rank(const void *a, const void *b) {
    const Ranked *left = a;
    const Ranked *right = b;
    return left->rank != right->rank   ? ORDER(left->rank, right->rank)
           : left->size != right->size ? ORDER(left->size, right->size)
                                       : ORDER(left->index, right->index);
}

static bool add_feature(Chooser *chooser, uint64_t place, uint64_t what) {
    uint64_t key[] = {place, what};
    return map_add(chooser->scratch, &chooser->features, KEY_OF(key));
}

// Says whether it has a kind of value, a sign or a punctuation mark that no call had in that place.
static bool add_features(Chooser *chooser, const Value *value, uint64_t place, size_t depth) {
    double number = 0;
    size_t extent = value->kind == VALUE_BOOLEAN   ? (size_t)value->integer
                    : value_number(value, &number) ? (size_t)(1 + ORDER(number, 0))
                    : value->kind == VALUE_TEXT    ? MIN(value->text.size, 2)
                    : value_has_items(value)       ? MIN(value->items.count, 3)
                                                   : 0;
    bool is_new = add_feature(
        chooser, place,
        str_hash(str_of(value->class_name ? value->class_name : ""), value->kind << 8 | extent));
    for (size_t i = 0; value->kind == VALUE_TEXT && i < MIN(value->text.size, FEATURE_BYTES); i++) {
        uint8_t byte = (uint8_t)value->text.data[i];
        is_new |= add_feature(chooser, place,
                              isdigit(byte)   ? '0'
                              : islower(byte) ? 'a'
                              : isupper(byte) ? 'A'
                                              : MIN(byte, 128));
    }
    for (size_t i = 0; value_has_items(value) && depth < FEATURE_DEPTH && i < value->items.count;
         i++) {
        const Value *item = &value->items.items[i];
        is_new |= add_features(chooser, item, str_hash(item->key, place + (depth == 1 ? i : 0)),
                               depth + 1);
    }
    return is_new;
}

// The name may itself be a path, as that of a class's attribute is.
static bool starts_at(const Node *path, Str name) {
    return str_equal(path->text, name) ||
           (path->count &&
            (path->kind == NODE_FIELD || path->kind == NODE_INDEX || path->kind == NODE_PAREN ||
             path->op == OP_DEREFERENCE) &&
            starts_at(path->kids[0], name));
}

static bool changes_name(const Node *node, Str name, bool is_in_function) {
    bool is_mutated = node->kind == NODE_CALL && node->kids[0]->kind == NODE_FIELD &&
                      language_is_mutator(node->unit->language, node_callee_name(node));
    const Node *changed =
        is_mutated || node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE ? node->kids[0] : NULL;
    if (is_in_function && changed && starts_at(changed, name))
        return true;
    for (size_t i = 0; i < node->count; i++)
        if (changes_name(node->kids[i], name, is_in_function || node->kind == NODE_FUNCTION))
            return true;
    return false;
}

static const Value *global_of(const Value *call, Str name) {
    const Value *globals = value_member(call, STR("globals"));
    return globals ? value_member(globals, name) : NULL;
}

static bool differ_in_content(const Value *a, const Value *b) {
    if (a->kind == VALUE_REFERENCE || b->kind == VALUE_REFERENCE || a->kind == VALUE_OPAQUE ||
        b->kind == VALUE_OPAQUE)
        return false;
    if (!value_has_items(a) || a->kind != b->kind)
        return !value_equal(a, b);
    bool differs = a->items.count != b->items.count;
    for (size_t i = 0; !differs && i < a->items.count; i++)
        differs = differ_in_content(&a->items.items[i], &b->items.items[i]);
    return differs;
}

// A global that neither a function nor a test changes is a constant, of which each version must
// keep its own. So must it of one that it defines otherwise.
static bool is_state(Chooser *chooser, const Value *global) {
    if (str_starts_with(global->key, STR("$")))
        return true; // a runtime's own note
    if (map_get(chooser->choice->redefined, str_before(global->key, ".")))
        return false;
    bool *known = map_get(&chooser->is_state, global->key);
    if (known)
        return *known;
    known = NEW(chooser->scratch, bool);
    *known = changes_name(chooser->choice->function->unit->root, global->key, false);
    array_each (seed, &chooser->choice->seeds) {
        const Value *other = global_of(&(*seed)->origin.call, global->key);
        *known = *known || (other && differ_in_content(global, other));
    }
    map_put(chooser->scratch, &chooser->is_state, global->key, known);
    return *known;
}

// Without the constants, and without members that are empty.
static Value essence_of(Chooser *chooser, const Value *call) {
    Arena *scratch = chooser->scratch;
    Value essence = {VALUE_MAP};
    array_each (member, &call->items) {
        Value kept = *member;
        if (str_is(member->key, "globals") && value_has_keys(member)) {
            kept.items = (Values){0};
            array_each (global, &member->items)
                if (is_state(chooser, global))
                    array_push(scratch, &kept.items, *global);
        }
        if (!str_is_one_of(kept.key, "globals keywords") ||
            (value_has_keys(&kept) && kept.items.count))
            array_push(scratch, &essence.items, kept);
    }
    return value_relink(scratch, &essence, call);
}

static bool needs_origin(const Chooser *chooser, const Value *value) {
    bool needs = value->live || value->kind == VALUE_OBJECT ||
                 fit_is_temporary(value, chooser->private_folder);
    for (size_t i = 0; !needs && value_has_items(value) && i < value->items.count; i++)
        needs = needs_origin(chooser, &value->items.items[i]);
    return needs;
}

// A list or a map that the runtime offered to vary in place is as good when it is built afresh.
static void let_go(Value *value) {
    if (value->kind == VALUE_LIST || value->kind == VALUE_MAP)
        value->live = 0;
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        let_go(&value->items.items[i]);
}

typedef struct {
    const Seed *seed;
    Value essence;
    bool is_needed;
} Taken;

typedef Array(Taken) TakenList;

static Taken take(Chooser *chooser, const Seed *seed) {
    const Node *function = chooser->choice->function;
    Taken taken = {seed, essence_of(chooser, &seed->origin.call)};
    taken.essence = value_copy(chooser->scratch, &taken.essence);
    Value free_standing = value_copy(chooser->scratch, &taken.essence);
    array_each (member, &free_standing.items)
        if (!str_is(member->key, "globals"))
            let_go(member);
    if (!needs_origin(chooser, &free_standing))
        taken.essence = free_standing;
    // A function that is made by another may hold more than its variables show.
    bool is_closure = node_enclosing(function->parent, NODE_FUNCTION) &&
                      value_member(&taken.essence, STR("globals"));
    taken.is_needed = is_closure || needs_origin(chooser, &taken.essence);
    return taken;
}

static TakenList take_diverse(Chooser *chooser) {
    const SeedChoice *choice = chooser->choice;
    Arena *scratch = chooser->scratch;
    Array(Ranked) ranked = {0};
    array_each (seed, &choice->seeds)
        array_push(scratch, &ranked,
                   (Ranked){*seed, ranked.count, size_of(&(*seed)->origin.call), rank_of(*seed)});
    array_sort(&ranked, by_rank);
    size_t room = choice->is_costly ? COSTLY_ORIGINS : HOOK_MOST_ORIGINS - 1;
    room /= choice->is_hasty ? 2 : 1;
    TakenList list = {0};
    Map seen = {0};
    for (int takes_any = 0; takes_any < 2; takes_any++) {
        array_each (each, &ranked) {
            if (each->is_taken || list.count == MOST_CALLS)
                continue;
            bool is_new = add_features(chooser, &each->seed->origin.call, 0, 0);
            is_new |= add_feature(chooser, 1, each->seed->path);
            if (!is_new && !takes_any && each->rank > 0)
                continue;
            Taken taken = take(chooser, each->seed);
            uint64_t hash = value_hash(&taken.essence, 0);
            each->is_taken = true;
            if ((taken.is_needed && room == 0) || !map_add(scratch, &seen, KEY_OF(hash)))
                continue;
            room -= taken.is_needed;
            array_push(scratch, &list, taken);
        }
    }
    return list;
}

// The other versions are likelier to get to a call of a test that passes in them, and to its first.
static bool is_better_host(const Seed *seed, const Seed *best) {
    const CallOrigin *a = &seed->origin;
    const CallOrigin *b = &best->origin;
    if (!a->number != !b->number)
        return a->number > 0;
    if (seed->is_key != best->is_key)
        return !seed->is_key;
    return a->number != b->number ? a->number < b->number : a->steps < b->steps;
}

static CallOrigin copy_origin(Arena *arena, const Seed *seed, bool is_needed) {
    CallOrigin origin = seed->origin;
    origin.call = value_copy(arena, &origin.call);
    origin.is_needed = is_needed;
    return origin;
}

void seeds_choose(Arena *arena, Arena *scratch, const SeedChoice *choice, ChosenOrigins *chosen) {
    Chooser chooser = {arena, scratch, choice, chosen->origins.private_folder};
    TakenList list = take_diverse(&chooser);
    bool are_lists = true;
    array_each (taken, &list)
        are_lists &=
            !taken->is_needed && taken->essence.items.count == 1 && value_is_plain(&taken->essence);
    array_each (taken, &list) {
        array_push(arena, &chosen->origins.all, copy_origin(arena, taken->seed, taken->is_needed));
        Value call = {VALUE_MAP};
        value_put(scratch, &call, "origin", value_integer((int64_t)chosen->origins.all.count));
        array_append(scratch, &call.items, taken->essence.items);
        if (are_lists)
            call = value_list(call_arguments(&call));
        Input input = call_input(arena, value_copy(arena, &call));
        array_push(arena, &chosen->calls.calls, input);
        if (taken->seed->is_key)
            array_push(arena, &chosen->calls.key_calls, input);
    }
    const Seed *host = choice->seeds.items[0];
    array_each (seed, &choice->seeds)
        host = is_better_host(*seed, host) ? *seed : host;
    chosen->origins.host = copy_origin(arena, host, false);
}
