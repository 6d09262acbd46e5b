// The same edit at all like sites, since a mistake is often copied.
#include "repair/propose/proposer.h"

typedef enum { WITHIN_STATEMENT, WITHIN_CHAIN, WITHIN_FUNCTION, WITHIN_FILE, EXTENTS } Extent;

typedef Array(Edits *) Groups;

static const Node *extent_of(const Node *anchor, Extent extent) {
    const Node *node =
        extent == WITHIN_FUNCTION ? node_enclosing(anchor, NODE_FUNCTION) : node_statement(anchor);
    while (extent == WITHIN_CHAIN && node && node_is_else_if(node))
        node = node->parent;
    return extent == WITHIN_FILE ? anchor->unit->root : node;
}

static Groups find_groups(Arena *arena, Edits edits) {
    Groups groups = {0};
    Map by_key = {0};
    array_each (edit, &edits) {
        for (size_t i = 0; i < (size_t)LIKENESSES * EXTENTS; i++) {
            uint64_t key[] = {(*edit)->likeness[i / EXTENTS], i % EXTENTS, 0};
            key[2] = key[0] ? (uintptr_t)extent_of((*edit)->anchor, i % EXTENTS) : 0;
            if (!key[2])
                continue;
            Edits *group = map_get(&by_key, KEY_OF(key));
            if (!group) {
                group = NEW(arena, Edits);
                map_put(arena, &by_key, KEY_OF(key), group);
                array_push(arena, &groups, group);
            }
            array_push(arena, group, *edit);
        }
    }
    return groups;
}

static bool overlaps(const Edit *united, const Edit *edit) {
    array_each (change, &edit->changes)
        array_each (known, &united->changes)
            if (known->target->span.start < change->target->span.end &&
                change->target->span.start < known->target->span.end &&
                (known->kind <= CHANGE_GUARD || change->kind <= CHANGE_GUARD ||
                 known->target != change->target))
                return true;
    return false;
}

// NULL when fewer than two of the edits can be made together.
static Edit *unite(Arena *arena, Edits group) {
    Edit *united = arena_copy(arena, group.items[0], sizeof(Edit));
    united->changes = (Changes){0};
    united->splices = (Splices){0};
    united->price = (RankPrice){0};
    bool is_switchable = true;
    bool has_own_text = false;
    Edits taken = {0};
    array_each (edit, &group) {
        if (overlaps(united, *edit))
            continue;
        array_each (change, &(*edit)->changes)
            array_push(arena, &united->changes, *change);
        array_push(arena, &taken, *edit);
        united->price = rank_sum(arena, united->price, (*edit)->price);
        is_switchable &= (*edit)->changes.count > 0;
        has_own_text |= (*edit)->splices.count > 0;
    }
    for (size_t i = 0; has_own_text && i < taken.count; i++) {
        Splices splices = edit_splices(arena, taken.items[i]);
        array_append(arena, &united->splices, splices);
    }
    if (!is_switchable)
        united->changes = (Changes){0};
    if (!united->summary && has_own_text)
        united->summary = edit_summary(arena, group.items[0]);
    united->places = taken.count;
    united->price =
        rank_with(arena, rank_mean(arena, united->price, taken.count), FEATURE_LIKE_SITES, 1);
    return taken.count > 1 ? united : NULL;
}

void alike_propose(Proposer *proposer, Nodes region) {
    (void)region;
    Arena *arena = proposer->arena;
    Edits *edits = &proposer->edits;
    Arena *scratch = arena_new();
    Groups groups = find_groups(scratch, *edits);
    Map made = {0};
    array_each (group, &groups) {
        Str members = {(const char *)(*group)->items, (*group)->count * sizeof(Edit *)};
        Edit *united =
            (*group)->count > 1 && map_add(scratch, &made, members) ? unite(arena, **group) : NULL;
        if (united)
            array_push(arena, edits, united);
    }
    arena_free(scratch);
}
