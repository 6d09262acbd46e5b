#include "lang/mutant_schema.h"

#include "lang/formula.h"

typedef struct {
    Site *of_kind[SITE_KINDS];
} NodeSites;

Site *mutant_schema_find(const MutantSchema *schema, const Node *node, SiteKind kind) {
    uintptr_t key = (uintptr_t)node;
    const NodeSites *sites = map_get(&schema->by_node, KEY_OF(key));
    return sites ? sites->of_kind[kind] : NULL;
}

Site *mutant_schema_add(Arena *arena, MutantSchema *schema, const Node *node, SiteKind kind) {
    uintptr_t key = (uintptr_t)node;
    NodeSites *sites = map_get(&schema->by_node, KEY_OF(key));
    if (!sites) {
        sites = NEW(arena, NodeSites);
        map_put(arena, &schema->by_node, KEY_OF(key), sites);
    }
    if (!sites->of_kind[kind]) {
        Site *site = sites->of_kind[kind] = NEW(arena, Site);
        *site = (Site){(uint32_t)schema->sites.count, kind, node, .type = &type_boolean};
        array_push(arena, &schema->sites, site);
    }
    return sites->of_kind[kind];
}

MutantSchema mutant_schema_new(Arena *arena, Units units) {
    MutantSchema schema = {0};
    array_each (unit, &units)
        array_each (node, &(*unit)->marked)
            mutant_schema_add(arena, &schema, *node, SITE_STATEMENT);
    schema.marks = schema.sites.count;
    return schema;
}

MutantSchema mutant_schema_copy(Arena *arena, const MutantSchema *schema) {
    MutantSchema copy = {.marks = schema->marks, .compiles_all = schema->compiles_all};
    array_each (original, &schema->sites) {
        Site *site = mutant_schema_add(arena, &copy, (*original)->node, (*original)->kind);
        *site = **original;
        site->unreadable.capacity = site->unreadable.count;
        site->alternatives = (Nodes){0};
        array_append(arena, &site->alternatives, (*original)->alternatives);
    }
    return copy;
}

void site_drop(Site *site, size_t choice) {
    if (choice == WIRE_FORMULA && !site->has_formula)
        choice = WIRE_ORIGINAL;
    site->has_formula &= choice > WIRE_FORMULA;
    for (size_t i = 0; i < site->alternatives.count; i++)
        if (choice == WIRE_ORIGINAL || choice == WIRE_FIRST_ALTERNATIVE + i)
            site->alternatives.items[i] = NULL;
}

bool site_can_read(const Site *site, const Symbol *variable) {
    array_each (unreadable, &site->unreadable)
        if (*unreadable == variable)
            return false;
    return true;
}

bool site_is_live(const Site *site) {
    array_each (alternative, &site->alternatives)
        if (*alternative)
            return true;
    return site->has_formula;
}

uint32_t site_add_alternative(Arena *arena, Site *site, const Node *alternative) {
    size_t index = 0;
    while (index < site->alternatives.count &&
           site->alternatives.items[index]->hash != alternative->hash)
        index++;
    if (index == site->alternatives.count)
        array_push(arena, &site->alternatives, alternative);
    return WIRE_FIRST_ALTERNATIVE + (uint32_t)index;
}

size_t site_variable_index(const Site *site, const Symbol *variable) {
    size_t index = 0;
    while (index < site->variables.count && site->variables.items[index] != variable)
        index++;
    return index;
}

static void add_variables(Arena *arena, Site *site, const Node *node) {
    const Symbol *symbol = node->symbol;
    if (node->kind == NODE_NAME && symbol && symbol->kind == SYMBOL_VARIABLE &&
        site_variable_index(site, symbol) == site->variables.count)
        array_push(arena, &site->variables, symbol);
    for (size_t i = 0; i < node->count; i++)
        add_variables(arena, site, node->kids[i]);
}

static void add_atoms(Arena *arena, Site *site, const Node *node) {
    if (!formula_is_atom(node)) {
        for (size_t i = 0; i < node->count; i++)
            add_atoms(arena, site, node->kids[i]);
        return;
    }
    array_each (atom, &site->atoms)
        if ((*atom)->hash == node->hash)
            return;
    if (site->atoms.count < WIRE_MAX_ATOMS)
        array_push(arena, &site->atoms, node);
}

void site_add_formula(Arena *arena, Site *site, const Node *formula) {
    site->has_formula = true;
    add_variables(arena, site, formula);
    add_atoms(arena, site, formula);
}
