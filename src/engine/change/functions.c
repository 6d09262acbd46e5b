#include "engine/change/functions.h"

#include "inputs/signature.h"

#include <string.h>

static bool holds_any(const Unit *unit, Span span, Nodes statements) {
    array_each (statement, &statements)
        if ((*statement)->unit == unit && span_contains(span, (*statement)->span))
            return true;
    return false;
}

// Several may have one name, as a getter and its setter do, and they then pair up in order.
static const Definition *counterpart(const Outline *own, const Definition *definition,
                                     const Outline *other) {
    size_t rank = 0;
    for (const Definition *earlier = own->definitions.items; earlier < definition; earlier++)
        rank +=
            earlier->kind == DEFINITION_FUNCTION && strcmp(earlier->name, definition->name) == 0;
    array_each (each, &other->definitions)
        if (each->kind == DEFINITION_FUNCTION && strcmp(each->name, definition->name) == 0 &&
            rank-- == 0)
            return each;
    return NULL;
}

typedef struct {
    Arena *arena;
    const ChangedStatements *changed;
    ChangedFunctions list;
    const Unit *units[2]; // of the file at hand; either may be NULL
    Outline outlines[2];
} Lister;

static void add_function(Lister *lister, const Definition *before, const Definition *after) {
    const Definition *definitions[] = {before, after};
    const Nodes statements[] = {lister->changed->old, lister->changed->new};
    bool differs = !before || !after || before->hash != after->hash;
    ChangedFunction function = {0};
    for (size_t i = 0; i < 2; i++) {
        const Unit *unit = lister->units[i];
        if (!definitions[i] || !unit)
            continue;
        differs |= holds_any(unit, definitions[i]->span, statements[i]);
        const Node *node = signature_within(unit->root, definitions[i]->span);
        function.nodes[i] =
            node && !node_has(node, NODE_IS_FROZEN) && node_kid(node, ROLE_BODY) ? node : NULL;
        function.paths[i] = unit->source.path;
        function.name = definitions[i]->name;
        function.line = text_line_number(unit->source.bytes, definitions[i]->name_span.start);
    }
    if (differs)
        array_push(lister->arena, &lister->list, function);
}

// The first changed statement that no function of the outline holds.
static const Node *stray_in(const Lister *lister, size_t side, Nodes statements) {
    array_each (statement, &statements) {
        if ((*statement)->unit != lister->units[side])
            continue;
        const Definition *definition =
            outline_at(&lister->outlines[side], (*statement)->span.start);
        if (!definition || definition->kind != DEFINITION_FUNCTION)
            return *statement;
    }
    return NULL;
}

static void add_file(Lister *lister, const Unit *old, const Unit *new) {
    Outline *outlines = lister->outlines;
    lister->units[0] = old;
    lister->units[1] = new;
    for (size_t i = 0; i < 2; i++)
        outlines[i] = lister->units[i] ? outline_of_code(lister->arena, lister->units[i]->source)
                                       : (Outline){0};
    array_each (after, &outlines[1].definitions)
        if (after->kind == DEFINITION_FUNCTION)
            add_function(lister, counterpart(&outlines[1], after, &outlines[0]), after);
    array_each (before, &outlines[0].definitions)
        if (before->kind == DEFINITION_FUNCTION && !counterpart(&outlines[0], before, &outlines[1]))
            add_function(lister, before, NULL);
    const Node *stray = stray_in(lister, 1, lister->changed->new);
    stray = stray ? stray : stray_in(lister, 0, lister->changed->old);
    if (stray && old && new)
        array_push(lister->arena, &lister->list,
                   (ChangedFunction){
                       .paths = {old->source.path, new->source.path},
                       .line = text_line_number(stray->unit->source.bytes, stray->span.start)});
}

// A function that went to another file is still one function.
static void join_moved(ChangedFunctions *list) {
    array_each (added, list) {
        array_each (gone, list) {
            if (added->paths[0] || !added->paths[1] || gone->paths[1] || !gone->paths[0] ||
                strcmp(added->name, gone->name) != 0)
                continue;
            added->nodes[0] = gone->nodes[0];
            added->paths[0] = gone->paths[0];
            gone->paths[0] = NULL;
        }
    }
    size_t kept = 0;
    array_each (function, list)
        if (function->paths[0] || function->paths[1])
            list->items[kept++] = *function;
    list->count = kept;
}

static const char *other_path(FileChanges changes, const char *path, bool is_new) {
    array_each (change, &changes) {
        const char *own = is_new ? change->new_path : change->old_path;
        if (own && strcmp(own, path) == 0)
            return is_new ? change->old_path : change->new_path;
    }
    return path;
}

ChangedFunctions changed_functions_find(Arena *arena, FileChanges changes,
                                        const ChangeVersions *versions,
                                        const ChangedStatements *changed) {
    Lister lister = {arena, changed};
    array_each (new, &versions->new)
        add_file(&lister, units_find(versions->old, other_path(changes, (*new)->source.path, true)),
                 *new);
    array_each (old, &versions->old)
        if (!units_find(versions->new, other_path(changes, (*old)->source.path, false)))
            add_file(&lister, *old, NULL);
    join_moved(&lister.list);
    return lister.list;
}
