#include "oracle/schema/exclusion.h"

#include <string.h>

Exclusion exclusion_around(ExclusionKind kind, const Node *node) {
    Exclusion exclusion = {kind, node->unit->source.path};
    for (; node; node = node->parent)
        if (node->kind == NODE_FUNCTION)
            exclusion.function = node->symbol ? node->symbol->name : (Str){0};
    return exclusion;
}

bool exclusions_add(Arena *arena, Exclusions *exclusions, Exclusion exclusion) {
    array_each (known, exclusions)
        if (known->kind == exclusion.kind && known->site == exclusion.site &&
            strcmp(known->path, exclusion.path) == 0 &&
            str_equal(known->function, exclusion.function) &&
            str_equal(known->name, exclusion.name))
            return false;
    exclusion.path = str_terminated(arena, str_of(exclusion.path));
    exclusion.function = str_copy(arena, exclusion.function);
    exclusion.name = str_copy(arena, exclusion.name);
    array_push(arena, exclusions, exclusion);
    return true;
}

static bool covers(const Exclusion *exclusion, const Exclusion *place) {
    return !exclusion->path ||
           (strcmp(exclusion->path, place->path) == 0 &&
            (exclusion->function.size == 0 || str_equal(exclusion->function, place->function)));
}

bool exclusions_omit(Exclusions exclusions, const Node *node) {
    Exclusion place = exclusion_around(EXCLUDES_CODE, node);
    array_each (exclusion, &exclusions)
        if (exclusion->kind == EXCLUDES_CODE && covers(exclusion, &place))
            return true;
    return false;
}

// C's NULL needs a header too.
static bool is_name(const Node *node) {
    return node->kind == NODE_NAME || node->kind == NODE_NULL;
}

bool code_names(const Node *tree, Str name) {
    if (is_name(tree) && str_equal(tree->text, name))
        return true;
    for (size_t i = 0; i < tree->count; i++)
        if (code_names(tree->kids[i], name))
            return true;
    return false;
}

static void add_new_names(Arena *arena, const Site *site, const Node *tree, Strs *names) {
    if (is_name(tree) && !code_names(site->node, tree->text))
        array_push(arena, names, tree->text);
    for (size_t i = 0; i < tree->count; i++)
        add_new_names(arena, site, tree->kids[i], names);
}

void site_new_names(Arena *arena, const Site *site, Strs *names) {
    array_each (alternative, &site->alternatives)
        if (*alternative)
            add_new_names(arena, site, *alternative, names);
    array_each (variable, &site->variables)
        if (site->has_formula && !code_names(site->node, (*variable)->name))
            array_push(arena, names, (*variable)->name);
}

static void drop_name(Arena *arena, Site *site, Str name) {
    if (!site_is_live(site) || code_names(site->node, name))
        return;
    array_each (alternative, &site->alternatives)
        if (*alternative && code_names(*alternative, name))
            *alternative = NULL;
    array_each (variable, &site->variables)
        if (str_equal((*variable)->name, name) && site_can_read(site, *variable))
            array_push(arena, &site->unreadable, *variable);
}

void exclusions_apply(Arena *arena, Exclusions exclusions, MutantSchema *schema) {
    for (size_t id = 0; exclusions.count && id < schema->sites.count; id++) {
        Site *site = schema->sites.items[id];
        Exclusion place = exclusion_around(EXCLUDES_CODE, site->node);
        array_each (exclusion, &exclusions) {
            if (exclusion->site ? exclusion->site->id != id : !covers(exclusion, &place))
                continue;
            if (exclusion->kind == EXCLUDES_NAME)
                drop_name(arena, site, exclusion->name);
            else
                site_drop(site, WIRE_ORIGINAL);
            site->is_omitted |= exclusion->kind == EXCLUDES_CODE;
        }
    }
}
