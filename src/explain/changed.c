// Outlines say which definitions changed, whatever happened to comments and layout. Within those,
// the two rows of statements are aligned as the lines of a diff are.
#include "explain/changed.h"

#include "lang/formula.h"
#include "text/align.h"

#include <string.h>

enum { MOST_ATOMS = 6 };

typedef struct {
    Arena *arena;
    Map chosen; // of nodes
    Map names;  // of the values that changed
    ChangedStatements changed;
} Finder;

const Unit *units_find(Units units, const char *path) {
    array_each (unit, &units)
        if (path && strcmp((*unit)->source.path, path) == 0)
            return *unit;
    return NULL;
}

static void choose(Finder *finder, const Node *statement) {
    uintptr_t key = (uintptr_t)statement;
    map_add(finder->arena, &finder->chosen, KEY_OF(key));
}

// The nodes of a statement, but for those of the statements and functions inside it.
static void statement_collect(Arena *arena, const Node *statement, Nodes *nodes) {
    array_push(arena, nodes, statement);
    for (size_t i = 0; i < statement->count; i++) {
        const Node *kid = statement->kids[i];
        if (!node_is_marked(kid) && kid->kind != NODE_FUNCTION)
            statement_collect(arena, kid, nodes);
    }
}

static bool holds_statement(const Node *node) {
    for (size_t i = 0; i < node->count; i++)
        if (node_is_marked(node->kids[i]) || holds_statement(node->kids[i]))
            return true;
    return false;
}

// Of what a node says, without the statements inside it.
static uint64_t own_hash(const Node *node) {
    if (!holds_statement(node))
        return node->hash;
    uint64_t hash = node->kind == NODE_BLOCK ? 0 : (uint64_t)node->kind << 8 | node->op;
    for (size_t i = 0; i < node->count; i++) {
        uint64_t part = node_is_marked(node->kids[i]) ? 0 : own_hash(node->kids[i]);
        hash = part ? str_hash(KEY_OF(part), hash) : hash;
    }
    return hash;
}

// A statement that moves into or out of a branch has changed too.
static Str key_of(Arena *arena, const Node *statement) {
    uint64_t key = own_hash(statement);
    for (const Node *node = statement; node; node = node->parent)
        if (node->role == ROLE_THEN || node->role == ROLE_ELSE || node->role == ROLE_BODY)
            key = str_hash(KEY_OF(node->role), key);
    return str_copy(arena, KEY_OF(key));
}

static bool is_in_function(const Node *statement) {
    return node_enclosing(statement->parent, NODE_FUNCTION) != NULL;
}

// The statement that defines a function runs as its file loads, which exercises nothing.
static Nodes statements_of(Arena *arena, const Unit *unit, const Outline *outline,
                           const Definition *definition) {
    Nodes statements = {0};
    if (!unit || !definition)
        return statements;
    array_each (statement, &unit->marked) {
        Span span = (*statement)->span;
        bool is_own = definition->kind == DEFINITION_FUNCTION
                          ? span_contains(definition->span, span) && is_in_function(*statement)
                          : outline_at(outline, span.start) == definition;
        if (is_own)
            array_push(arena, &statements, *statement);
    }
    return statements;
}

// False when no statement differs.
static bool choose_differing(Finder *finder, Nodes old, Nodes new) {
    Arena *arena = finder->arena;
    Strs before = {0};
    Strs after = {0};
    array_each (statement, &old)
        array_push(arena, &before, key_of(arena, *statement));
    array_each (statement, &new)
        array_push(arena, &after, key_of(arena, *statement));
    LineChanges changes = align_lines(arena, before, after);
    array_each (change, &changes) {
        for (size_t i = change->old_start; i < MIN(change->old_end, old.count); i++)
            choose(finder, old.items[i]);
        for (size_t i = change->new_start; i < MIN(change->new_end, new.count); i++)
            choose(finder, new.items[i]);
    }
    return changes.count > 0;
}

static bool add_names(Finder *finder, const Definition *definition) {
    bool is_new = definition->word.size && map_add(finder->arena, &finder->names, definition->word);
    array_each (name, &definition->also_defines)
        is_new |= map_add(finder->arena, &finder->names, *name);
    return is_new;
}

static void add_value(Finder *finder, const Unit *unit, const Definition *definition) {
    Nodes nodes = {0};
    if (!definition)
        return;
    add_names(finder, definition);
    if (unit)
        node_collect(finder->arena, unit->root, &nodes);
    array_each (node, &nodes) {
        if (!span_contains(definition->span, (*node)->span))
            continue;
        if (!is_in_function(*node))
            array_push(finder->arena, &finder->changed.values, *node);
        else if (node_is_marked(*node))
            choose(finder, *node); // a method, which may read what changed in its class
    }
}

static void add_file(Finder *finder, const FileChange *change, const Unit *old, const Unit *new) {
    Arena *arena = finder->arena;
    Outline *outlines = NEW_ARRAY(arena, Outline, 2);
    outlines[0] = outline_of_code(arena, old ? old->source : (Source){change->new_path});
    outlines[1] = outline_of_code(arena, new ? new->source : (Source){change->old_path});
    DefinitionChanges changes = outline_changes(arena, &outlines[0], &outlines[1]);
    array_each (each, &changes) {
        const Definition *definition = each->after ? each->after : each->before;
        Nodes before = statements_of(arena, old, &outlines[0], each->before);
        Nodes after = statements_of(arena, new, &outlines[1], each->after);
        bool is_function = definition->kind == DEFINITION_FUNCTION;
        if (definition->kind == DEFINITION_IMPORT || definition->kind == DEFINITION_TEST)
            continue;
        finder->changed.is_located |= definition->kind != DEFINITION_OTHER;
        if (definition->kind == DEFINITION_VALUE && each->before && each->after) {
            add_value(finder, old, each->before);
            add_value(finder, new, each->after);
        } else if (definition->kind == DEFINITION_VALUE) {
            add_names(finder, definition);
        } else if (!choose_differing(finder, before, after) && is_function) {
            // Its head changed, so entering it is enough; or else it has no marks, and calling it
            // is.
            if (after.count)
                choose(finder, after.items[0]);
            else
                add_names(finder, definition);
        }
    }
}

static bool mentions_any(const Finder *finder, const Definition *definition) {
    array_each (name, &definition->mentions)
        if (map_get(&finder->names, *name))
            return true;
    return false;
}

// A value that is made from one that changed has changed too.
static void spread_names(Finder *finder, Units units) {
    Array(Outline) outlines = {0};
    array_each (unit, &units)
        array_push(finder->arena, &outlines, outline_of_code(finder->arena, (*unit)->source));
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        array_each (outline, &outlines)
            array_each (definition, &outline->definitions)
                if (definition->kind == DEFINITION_VALUE && mentions_any(finder, definition))
                    has_grown |= add_names(finder, definition);
    }
}

static bool uses_changed_name(const Finder *finder, const Node *statement) {
    Nodes nodes = {0};
    statement_collect(finder->arena, statement, &nodes);
    array_each (node, &nodes) {
        bool is_local = (*node)->symbol && (*node)->symbol->is_local;
        if ((*node)->count == 0 && (*node)->role != ROLE_NAME && !is_local &&
            !node_has(*node, NODE_IS_PLACE) && map_get(&finder->names, (*node)->text))
            return true;
    }
    return false;
}

// A definition that merely passes a changed value on exercises nothing.
static bool only_defines(const Node *statement) {
    const Node *first = statement->count ? statement->kids[0] : statement;
    return !is_in_function(statement) && statement->parent == statement->unit->root &&
           (statement->kind == NODE_DECLARATION || statement->kind == NODE_STATEMENT ||
            (statement->kind == NODE_EFFECT && first->kind == NODE_ASSIGN));
}

static Nodes chosen_in(const Finder *finder, Units units) {
    Nodes statements = {0};
    array_each (unit, &units) {
        array_each (statement, &(*unit)->marked) {
            uintptr_t key = (uintptr_t)*statement;
            if (map_get(&finder->chosen, KEY_OF(key)) ||
                (finder->names.count && !only_defines(*statement) &&
                 uses_changed_name(finder, *statement)))
                array_push(finder->arena, &statements, *statement);
        }
    }
    return statements;
}

ChangedStatements changed_find(Arena *arena, FileChanges changes, Units old, Units new) {
    Finder finder = {arena};
    array_each (change, &changes) {
        const Unit *before = units_find(old, change->old_path);
        const Unit *after = units_find(new, change->new_path);
        if (before || after)
            add_file(&finder, change, before, after);
    }
    if (finder.names.count)
        spread_names(&finder, new);
    finder.changed.old = chosen_in(&finder, old);
    finder.changed.new = chosen_in(&finder, new);
    finder.changed.is_located |= finder.changed.old.count + finder.changed.new.count > 0;
    return finder.changed;
}

Nodes changed_parts(Arena *arena, const ChangedStatements *changed) {
    Nodes parts = {0};
    Nodes statements = {0};
    array_append(arena, &statements, changed->new);
    array_append(arena, &statements, changed->old);
    array_each (statement, &statements)
        statement_collect(arena, *statement, &parts);
    array_append(arena, &parts, changed->values);
    array_each (statement, &statements)
        for (const Node *above = (*statement)->parent; above; above = above->parent)
            if (node_kid(above, ROLE_CONDITION))
                node_collect(arena, node_kid(above, ROLE_CONDITION), &parts);
    return parts;
}

static bool is_readable(const Node *node) {
    TypeKind kind = node->type->kind;
    bool is_callee = node->parent->kind == NODE_CALL && node->parent->kids[0] == node;
    bool is_owner = node->parent->kind == NODE_FIELD || node->parent->kind == NODE_INDEX;
    return node_is_expression(node) && node_has(node, NODE_IS_FORMULA) && formula_is_atom(node) &&
           !node_is_literal(node) && !node_has(node, NODE_IS_PLACE) && !is_callee &&
           !(is_owner && node->parent->kids[0] == node) &&
           (kind == TYPE_UNKNOWN || kind == TYPE_BOOLEAN || type_is_number(node->type));
}

static Nodes atoms_of(Arena *arena, const Node *statement, const Node *at) {
    Nodes nodes = {0};
    Nodes atoms = {0};
    Map seen = {0};
    statement_collect(arena, statement, &nodes);
    array_each (node, &nodes)
        if (atoms.count < MOST_ATOMS && is_readable(*node) &&
            unit_can_host(at->unit, at->span.start, *node) &&
            map_add(arena, &seen, KEY_OF((*node)->hash)))
            array_push(arena, &atoms, *node);
    return atoms;
}

const Node *changed_watch_point(Arena *arena, Nodes statements, Nodes *atoms) {
    const Node *best = NULL;
    *atoms = (Nodes){0};
    array_each (statement, &statements) {
        // These have only a mark, and what they read is still there at the next statement.
        const Node *at = *statement;
        while (at && node_is_else_if(at))
            at = at->parent;
        while (at && node_has(at, NODE_IS_SCOPING))
            at = node_next(at);
        Nodes readable = at && node_is_statement(at) && node_is_marked(at) && is_in_function(at)
                             ? atoms_of(arena, *statement, at)
                             : (Nodes){0};
        if (readable.count > atoms->count) {
            best = at;
            *atoms = readable;
        }
    }
    return best;
}
