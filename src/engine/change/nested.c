// A function is known in the other version by its name and by its rank among those of that name.
#include "engine/change/nested.h"

#include "lang/lexical.h"

static const Node *root_of(const ChangedFunction *outer, size_t side,
                           const ChangeVersions *versions) {
    const Unit *unit = units_find(side ? versions->new : versions->old, outer->paths[side]);
    return outer->name ? outer->nodes[side] : unit ? unit->root : NULL;
}

Nodes nested_statements(Arena *arena, const ChangedFunction *outer, size_t side,
                        const ChangeVersions *versions, const ChangedStatements *changed) {
    const Node *root = root_of(outer, side, versions);
    Outline outline =
        root && !outer->name ? outline_of_code(arena, root->unit->source) : (Outline){0};
    Nodes own = {0};
    array_each (statement, side ? &changed->new : &changed->old) {
        if (!root || !node_is_within(*statement, root))
            continue;
        const Definition *definition =
            outer->name ? NULL : outline_at(&outline, (*statement)->span.start);
        if (!definition || definition->kind != DEFINITION_FUNCTION)
            array_push(arena, &own, *statement);
    }
    return own;
}

// Its own, or that of what it is assigned to. It may be empty.
static Str name_of(const Node *function) {
    const Node *name = node_kid(function, ROLE_NAME);
    const Node *holder = function->parent;
    if (name && !(name->symbol && name->symbol->is_parameter))
        return name->text;
    if (holder->count != 2 || holder->kids[1] != function || holder->kind == NODE_CALL ||
        holder->kind == NODE_BINARY)
        return STR("");
    name = holder->kids[0]->kind == NODE_FIELD ? holder->kids[0]->kids[1] : holder->kids[0];
    return lexical_first_word(name->text).size == name->text.size ? name->text : STR("");
}

static Nodes namesakes(Arena *arena, const Node *root, Str name) {
    Nodes all = {0};
    Nodes found = {0};
    node_collect(arena, root, &all);
    array_each (node, &all)
        if (*node != root && (*node)->kind == NODE_FUNCTION && str_equal(name_of(*node), name))
            array_push(arena, &found, *node);
    return found;
}

static void add_pair(Arena *arena, const ChangedFunction *outer, const Node *const roots[2],
                     const Node *inner, ChangedFunctions *list) {
    Str name = name_of(inner);
    Nodes both[] = {namesakes(arena, roots[0], name), namesakes(arena, roots[1], name)};
    for (size_t i = 0; both[0].count == both[1].count && i < both[0].count; i++) {
        if (both[0].items[i] != inner && both[1].items[i] != inner)
            continue;
        const Node *new = both[1].items[i];
        array_each (known, list)
            if (known->nodes[1] == new)
                return;
        name = name.size ? name : STR("<anonymous>");
        array_push(arena, list,
                   (ChangedFunction){{both[0].items[i], new},
                                     {outer->paths[0], outer->paths[1]},
                                     format(arena, "%s%s%.*s", outer->name ? outer->name : "",
                                            outer->name ? "." : "", STR_ARG(name)),
                                     text_line_number(new->unit->source.bytes, new->span.start)});
    }
}

ChangedFunctions nested_functions_find(Arena *arena, const ChangedFunction *outer,
                                       const ChangeVersions *versions,
                                       const ChangedStatements *changed) {
    const Node *roots[] = {root_of(outer, 0, versions), root_of(outer, 1, versions)};
    ChangedFunctions list = {0};
    for (size_t side = 2; roots[0] && roots[1] && side--;) {
        Nodes statements = nested_statements(arena, outer, side, versions, changed);
        array_each (statement, &statements) {
            const Node *inner = node_enclosing((*statement)->parent, NODE_FUNCTION);
            if (inner && inner != roots[side] && !node_has(inner, NODE_IS_FROZEN))
                add_pair(arena, outer, roots, inner, &list);
        }
    }
    return list;
}
