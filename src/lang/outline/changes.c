// Finding definitions in an outline, and comparing two outlines.
#include "base/map.h"
#include "lang/node.h"
#include "lang/outline/outline.h"

#include <assert.h>

enum { LONGEST_LINE = 400 };

const Definition *outline_at(const Outline *outline, uint32_t offset) {
    const Definition *all = outline->definitions.items;
    size_t last = 0; // to start at or before the offset
    for (size_t end = outline->definitions.count; last + 1 < end;) {
        size_t middle = last + (end - last) / 2;
        if (all[middle].span.start <= offset)
            last = middle;
        else
            end = middle;
    }
    while (last > 0 && offset >= all[last].span.end)
        last = all[last].outer;
    return all && offset < all[last].span.end ? &all[last] : NULL;
}

const Definition *outline_running(const Outline *outline, const Node *node) {
    const Definition *around = outline_at(outline, node->span.start);
    if (!around || around->kind != DEFINITION_FUNCTION)
        return around;
    for (; node->parent && node->parent->span.start >= around->span.start; node = node->parent)
        if (node->role == ROLE_BODY && node->parent->kind == NODE_FUNCTION)
            return around;
    return &outline->definitions.items[around->outer];
}

Str outline_dotted_path(Arena *arena, Str module) {
    Buffer path = {.arena = arena};
    size_t at = 0;
    for (; at < module.size && module.data[at] == '.'; at++)
        buffer_add_string(&path, at ? "../" : "./");
    for (; at < module.size; at++)
        buffer_add(&path, module.data[at] == '.' ? STR("/") : str_slice(module, at, at + 1));
    return buffer_str(&path);
}

uint64_t outline_key(const char *path, const Definition *definition) {
    return str_hash(str_of(definition && definition->name ? definition->name : ""),
                    str_hash(str_of(path), 0));
}

// A whole file may be one line, so only the part near the offset is read.
uint64_t outline_line_key(uint64_t definition, Str text, uint32_t offset) {
    uint32_t start = offset - MIN(offset, LONGEST_LINE);
    Str near = str_slice(text, start, MIN(text.size, (size_t)offset + LONGEST_LINE));
    return str_hash(str_trim(span_text(near, text_line_at(near, offset - start))), definition);
}

typedef struct {
    Indexes indexes;
    size_t next;
} Queue;

static Str key_of(Arena *arena, const Definition *definition, bool with_hash) {
    return str_of(format(arena, "%d %llx %s", (int)definition->kind,
                         with_hash ? (unsigned long long)definition->hash : 0,
                         definition->name ? definition->name : ""));
}

// Names may repeat, so each definition takes the first like one that is still free.
static void pair_up(Arena *arena, const Outline *before, const Outline *after, bool with_hash,
                    const Definition **partners, bool *is_taken) {
    Map queues = {0};
    for (size_t i = 0; i < before->definitions.count; i++) {
        if (is_taken[i])
            continue;
        Str key = key_of(arena, &before->definitions.items[i], with_hash);
        Queue *queue = map_get(&queues, key);
        if (!queue)
            map_put(arena, &queues, key, queue = NEW(arena, Queue));
        array_push(arena, &queue->indexes, i);
    }
    for (size_t i = 0; queues.count && i < after->definitions.count; i++) {
        Queue *queue =
            partners[i] ? NULL
                        : map_get(&queues, key_of(arena, &after->definitions.items[i], with_hash));
        if (!queue || queue->next == queue->indexes.count)
            continue;
        size_t partner = queue->indexes.items[queue->next++];
        is_taken[partner] = true;
        partners[i] = &before->definitions.items[partner];
    }
}

const Definition *definition_changed(DefinitionChange change) {
    assert(change.after || change.before);
    return change.after ? change.after : change.before;
}

DefinitionChanges outline_changes(Arena *arena, const Outline *before, const Outline *after) {
    Arena *scratch = arena_new();
    const Definition **partners = NEW_ARRAY(scratch, const Definition *, after->definitions.count);
    bool *is_taken = NEW_ARRAY(scratch, bool, before->definitions.count);
    pair_up(scratch, before, after, true, partners, is_taken);
    pair_up(scratch, before, after, false, partners, is_taken);
    DefinitionChanges changes = {0};
    const Definition *latest = NULL; // of those whose order matters
    for (size_t i = 0; i < after->definitions.count; i++) {
        const Definition *now = &after->definitions.items[i];
        const Definition *then = partners[i];
        bool is_ordered = then && (now->kind == DEFINITION_VALUE || now->kind == DEFINITION_IMPORT);
        bool has_moved = is_ordered && latest && then < latest;
        latest = is_ordered ? then : latest;
        if (then ? then->hash != now->hash || has_moved : now->hash != 0)
            array_push(arena, &changes, (DefinitionChange){then, now});
    }
    for (size_t i = 0; i < before->definitions.count; i++)
        if (!is_taken[i] && before->definitions.items[i].hash != 0)
            array_push(arena, &changes, (DefinitionChange){&before->definitions.items[i]});
    arena_free(scratch);
    return changes;
}
