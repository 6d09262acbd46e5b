#include "repair/build_errors.h"

#include "os/file.h"

#include <ctype.h>

// Moves `text` past the next mention of a choice. NULL when there is none, or it is of no site.
static Site *next_blamed(Str *text, const Switchboard *board, size_t *choice) {
    size_t at = str_find(*text, STR(BLAME_PREFIX));
    *text = str_from(*text, at == STR_NOT_FOUND ? text->size : at + sizeof BLAME_PREFIX - 1);
    if (text->size == 0)
        return NULL;
    char *end;
    size_t id = strtoul(text->data, &end, 10);
    *choice = *end == ':' ? strtoul(end + 1, NULL, 10) : WIRE_ORIGINAL;
    return id < board->sites.count ? board->sites.items[id] : NULL;
}

static bool is_name_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$';
}

// The first name after `lead`, whichever quotes it has; empty when the line lacks `lead`.
static Str name_after(Str line, const char *lead) {
    size_t at = str_find(line, str_of(lead));
    if (at == STR_NOT_FOUND)
        return (Str){0};
    for (at += str_of(lead).size; at < line.size && !is_name_byte(line.data[at]);)
        at++;
    size_t end = at;
    while (end < line.size && is_name_byte(line.data[end]))
        end++;
    return str_slice(line, at, end);
}

// As clang, gcc and g++ put it.
static Str undeclared_name(Str line) {
    if (str_contains(line, STR("undeclared identifier '")))
        return name_after(line, "undeclared identifier");
    bool is_undeclared =
        str_contains(line, STR(" undeclared (")) || str_contains(line, STR(" was not declared"));
    return is_undeclared ? name_after(line, "error:") : (Str){0};
}

// As ld and gold put it, or lld and mold.
static Str undefined_name(Str line) {
    Str name = name_after(line, "undefined reference to");
    return name.size ? name : name_after(line, "undefined symbol:");
}

// One variable that is missing need not cost the site all its formulas.
static bool is_unreadable_variable(const Site *site, Str name) {
    array_each (variable, &site->unreadable)
        if (str_equal((*variable)->name, name))
            return true;
    return false;
}

bool build_errors_drop_blamed(Arena *arena, Str log, Switchboard *board, Map *blamed) {
    Map seen = {0};
    Indexes dropped = {0};
    for (Str line; str_next(&log, '\n', &line);) {
        for (Str rest = line; rest.size;) {
            size_t key[2] = {0};
            Site *site = next_blamed(&rest, board, &key[1]);
            if (!site || !site_is_live(site))
                continue;
            key[0] = site->id;
            if (str_contains(line, STR(": note:")) || str_contains(line, STR(": In function")) ||
                is_unreadable_variable(site, undeclared_name(line)) ||
                !map_add(arena, &seen, KEY_OF(key)))
                continue;
            // Errors that go on after the first were dropped come from the site itself.
            site_drop(site, map_get(blamed, KEY_OF(key[0])) ? WIRE_ORIGINAL : key[1]);
            array_push(arena, &dropped, key[0]);
        }
    }
    array_each (id, &dropped)
        map_add(arena, blamed, KEY_OF(*id));
    return dropped.count > 0;
}

typedef struct {
    Arena *arena, *lasting;
    Str log;
    const Switchboard *board;
    Exclusions *exclusions;
} NameSearch;

static bool brings_name(Arena *arena, const Site *site, Str name) {
    Strs names = {0};
    site_new_names(arena, site, &names);
    array_each (each, &names)
        if (str_equal(*each, name))
            return true;
    return false;
}

static bool uses_or_defines(const Unit *unit, Str name) {
    for (size_t i = 0; i < unit->root->count; i++)
        if (str_equal(exclusion_around(EXCLUDES_NAME, unit->root->kids[i]).function, name))
            return true;
    return code_names(unit->root, name);
}

// A file that has the name of its own accord is linked with its definition.
static void exclude_undefined(const NameSearch *search, Str name, bool only_named_files) {
    Map judged = {0};
    array_each (site, &search->board->sites) {
        const Unit *unit = (*site)->node->unit;
        const char *path = unit->source.path;
        if (map_get(&judged, str_of(path)) || !brings_name(search->arena, *site, name))
            continue;
        map_add(search->arena, &judged, str_of(path));
        Str place = str_of(format(search->arena, "%s:", path_name(path)));
        if (!uses_or_defines(unit, name) && (!only_named_files || str_contains(search->log, place)))
            exclusions_add(search->lasting, search->exclusions,
                           (Exclusion){EXCLUDES_NAME, path, .name = name});
    }
}

// gcc reports an undeclared name only once in each function.
static void exclude_undeclared(const NameSearch *search, Str line) {
    Str name = undeclared_name(line);
    const Site *site = name.size ? next_blamed(&line, search->board, &(size_t){0}) : NULL;
    if (!site || !brings_name(search->arena, site, name))
        return;
    Exclusion exclusion = exclusion_around(EXCLUDES_NAME, site->node);
    exclusion.name = name;
    exclusions_add(search->lasting, search->exclusions, exclusion);
}

bool build_errors_exclude_names(Arena *arena, Str log, const Switchboard *board, Arena *lasting,
                                Exclusions *exclusions) {
    NameSearch search = {arena, lasting, log, board, exclusions};
    size_t at_first = exclusions->count;
    Map seen = {0};
    for (Str line; str_next(&log, '\n', &line);) {
        exclude_undeclared(&search, line);
        Str name = undefined_name(line);
        size_t before = exclusions->count;
        if (name.size == 0 || !map_add(arena, &seen, name))
            continue;
        exclude_undefined(&search, name, true);
        if (exclusions->count == before)
            exclude_undefined(&search, name, false);
    }
    return exclusions->count > at_first;
}

static const Node *top_node_on(const Unit *unit, uint32_t line) {
    Str bytes = unit->source.bytes;
    uint32_t start = 0;
    uint32_t end = 0;
    for (Str text; line-- && str_next(&bytes, '\n', &text);) {
        start = (uint32_t)(text.data - unit->source.bytes.data);
        end = start + (uint32_t)text.size;
    }
    for (size_t i = 0; i < unit->root->count; i++)
        if (unit->root->kids[i]->span.start <= end && start < unit->root->kids[i]->span.end)
            return unit->root->kids[i];
    return unit->root;
}

Exclusions build_errors_places(Arena *arena, Str log, Units units) {
    Exclusions places = {0};
    for (Str line; str_next(&log, '\n', &line);) {
        for (size_t i = 0; str_contains(line, STR("error")) && i < units.count; i++) {
            Str path = str_of(units.items[i]->source.path);
            if (!str_starts_with(line, path) ||
                !str_starts_with(str_from(line, path.size), STR(":")))
                continue;
            uint32_t number = (uint32_t)strtoul(line.data + path.size + 1, NULL, 10);
            exclusions_add(arena, &places,
                           exclusion_around(EXCLUDES_CODE, top_node_on(units.items[i], number)));
        }
    }
    return places;
}
