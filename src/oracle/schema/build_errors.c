#include "oracle/schema/build_errors.h"

#include "lang/language.h"
#include "lang/messages.h"
#include "os/file.h"

// Moves `text` past the next mention of a choice. NULL when there is none, or it is of no site.
static Site *next_blamed(Str *text, const MutantSchema *schema, size_t *choice) {
    size_t at = str_find(*text, STR(BLAME_PREFIX));
    *text = str_from(*text, at == STR_NOT_FOUND ? text->size : at + sizeof BLAME_PREFIX - 1);
    if (text->size == 0)
        return NULL;
    char *end;
    size_t id = strtoul(text->data, &end, 10);
    *choice = *end == ':' ? strtoul(end + 1, NULL, 10) : WIRE_ORIGINAL;
    return id < schema->sites.count ? schema->sites.items[id] : NULL;
}

static MessageBuildLine read_line(Str line) {
    MessageBuildLine read = {0};
    array_each (language, &languages)
        if ((*language)->messages->read_build_line)
            (*language)->messages->read_build_line(line, &read);
    return read;
}

// One variable that is missing need not cost the site all its formulas.
static bool is_unreadable_variable(const Site *site, Str name) {
    array_each (variable, &site->unreadable)
        if (str_equal((*variable)->name, name))
            return true;
    return false;
}

bool build_errors_drop_blamed(Arena *arena, Str log, MutantSchema *schema, Map *blamed) {
    Map seen = {0};
    Indexes dropped = {0};
    for (Str line; str_next(&log, '\n', &line);) {
        for (Str rest = line; rest.size;) {
            size_t key[2] = {0};
            Site *site = next_blamed(&rest, schema, &key[1]);
            if (!site || !site_is_live(site))
                continue;
            key[0] = site->id;
            if (read_line(line).is_aside ||
                is_unreadable_variable(site, read_line(line).undeclared) ||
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
    const MutantSchema *schema;
    Exclusions *exclusions;
} NameSearch;

static bool brings_name(Arena *arena, const Site *site, Str name) {
    Strs names = {0};
    site_new_names(arena, site, &names);
    return strs_contain(names, name);
}

static bool uses_or_defines(const Unit *unit, Str name) {
    for (size_t i = 0; i < unit->root->count; i++) {
        const Node *kid = unit->root->kids[i];
        if (kid->kind == NODE_FUNCTION &&
            (str_equal(exclusion_around(EXCLUDES_NAME, kid).function, name) ||
             code_names(kid, name)))
            return true;
    }
    return false;
}

// The likeliest come first. A file whose own functions have the name is linked with its definition,
// unless that is a macro of only a part of the file.
typedef enum { FILES_IN_LOG, FILES_WITHOUT_NAME, FILES_WITH_NAME, FILES_KINDS } SuspectFiles;

static void exclude_undefined(const NameSearch *search, Str name, SuspectFiles files) {
    Map judged = {0};
    array_each (site, &search->schema->sites) {
        const Unit *unit = (*site)->node->unit;
        const char *path = unit->source.path;
        if (map_get(&judged, str_of(path)) || !brings_name(search->arena, *site, name))
            continue;
        map_add(search->arena, &judged, str_of(path));
        Str place = str_of(format(search->arena, "%s:", path_name(path)));
        if (uses_or_defines(unit, name) == (files == FILES_WITH_NAME) &&
            (files == FILES_WITHOUT_NAME || str_contains(search->log, place)))
            exclusions_add(search->lasting, search->exclusions,
                           (Exclusion){EXCLUDES_NAME, path, .name = name});
    }
}

// gcc reports an undeclared name only once in each function.
static void exclude_undeclared(const NameSearch *search, Str line) {
    Str name = read_line(line).undeclared;
    const Site *site = name.size ? next_blamed(&line, search->schema, &(size_t){0}) : NULL;
    if (!site || !brings_name(search->arena, site, name))
        return;
    Exclusion exclusion = exclusion_around(EXCLUDES_NAME, site->node);
    exclusion.name = name;
    exclusions_add(search->lasting, search->exclusions, exclusion);
}

bool build_errors_exclude_names(Arena *arena, Str log, const MutantSchema *schema, Arena *lasting,
                                Exclusions *exclusions) {
    NameSearch search = {arena, lasting, log, schema, exclusions};
    size_t at_first = exclusions->count;
    Map seen = {0};
    for (Str line; str_next(&log, '\n', &line);) {
        exclude_undeclared(&search, line);
        Str name = read_line(line).undefined;
        size_t before = exclusions->count;
        if (name.size == 0 || !map_add(arena, &seen, name))
            continue;
        for (SuspectFiles files = 0; files < FILES_KINDS && exclusions->count == before; files++)
            exclude_undefined(&search, name, files);
    }
    return exclusions->count > at_first;
}

// A line of the user's own code.
typedef struct {
    const Unit *unit;
    Span span;
} ErrorLine;

typedef Array(ErrorLine) ErrorLines;

static Span line_numbered(Str bytes, size_t number) {
    Str text = {bytes.data};
    for (Str rest = bytes; number-- && str_next(&rest, '\n', &text);)
        continue;
    uint32_t start = (uint32_t)(text.data - bytes.data);
    return (Span){start, start + (uint32_t)text.size};
}

static ErrorLines lines_with_errors(Arena *arena, Str log, Units units) {
    ErrorLines lines = {0};
    Map seen = {0};
    for (Str message; str_next(&log, '\n', &message);) {
        Str path = {0};
        Str number = {0};
        Str rest = message;
        if (!str_next(&rest, ':', &path) || !str_next(&rest, ':', &number) ||
            !(str_contains(rest, STR("error")) || str_contains(rest, STR("in expansion of"))) ||
            !map_add(arena, &seen, str_slice(message, 0, path.size + 1 + number.size)))
            continue;
        array_each (unit, &units)
            if (str_is(path, (*unit)->source.path))
                array_push(arena, &lines,
                           (ErrorLine){*unit, line_numbered((*unit)->source.bytes,
                                                            strtoul(number.data, NULL, 10))});
    }
    return lines;
}

static bool is_on(const Node *node, const ErrorLine *line) {
    return node->unit == line->unit && node->span.start <= line->span.end &&
           line->span.start < node->span.end;
}

bool build_errors_drop_around(Arena *arena, Str log, Units units, MutantSchema *schema) {
    ErrorLines lines = lines_with_errors(arena, log, units);
    bool has_dropped = false;
    array_each (site, &schema->sites)
        array_each (line, &lines)
            if ((*site)->kind == SITE_VALUE && site_is_live(*site) && is_on((*site)->node, line)) {
                site_drop(*site, WIRE_ORIGINAL);
                has_dropped = true;
            }
    return has_dropped;
}

Exclusions build_errors_places(Arena *arena, Str log, Units units) {
    ErrorLines lines = lines_with_errors(arena, log, units);
    Exclusions places = {0};
    array_each (line, &lines) {
        const Node *root = line->unit->root;
        const Node *place = root;
        for (size_t i = 0; i < root->count; i++)
            place = is_on(root->kids[i], line) ? root->kids[i] : place;
        exclusions_add(arena, &places, exclusion_around(EXCLUDES_CODE, place));
    }
    return places;
}
