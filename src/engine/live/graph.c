#include "engine/live/graph.h"

#include "lang/language.h"
#include "os/file.h"

#include <string.h>

// The list under a key, which is made when there is none.
static void *list_at(Arena *arena, Map *map, Str key) {
    void *list = map_get(map, key);
    if (!list)
        map_put(arena, map, key, list = NEW(arena, Indexes));
    return list;
}

static Str without_extension(const char *path) {
    return (Str){path, strlen(path) - (language_of(path) ? strlen(path_extension(path)) : 0)};
}

// The whole path is entered with a leading "/".
static void add_endings(LiveGraph *graph, Str module, size_t document) {
    Str rest = str_of(format(graph->arena, "/%.*s", STR_ARG(module)));
    for (Str skipped; rest.size; str_next(&rest, '/', &skipped)) {
        Indexes *documents = list_at(graph->arena, &graph->modules, rest);
        array_push(graph->arena, documents, document);
    }
}

static Indexes modules_at(LiveGraph *graph, Str ending) {
    for (size_t i = graph->modules.count ? SIZE_MAX : 0; i < graph->texts->documents.count; i++) {
        const char *path = graph->texts->documents.items[i]->path;
        Str module = without_extension(path);
        Str name = str_of(path_name(str_terminated(graph->arena, module)));
        add_endings(graph, module, i);
        if (language_of(path) && str_is_one_of(name, language_of(path)->modules.folder_modules))
            add_endings(graph, str_slice(module, 0, module.size - MIN(name.size + 1, module.size)),
                        i);
    }
    const Indexes *documents = map_get(&graph->modules, ending);
    return documents ? *documents : (Indexes){0};
}

LiveDocument *graph_find(LiveGraph *graph, const char *path) {
    LiveDocument *exact = map_get(&graph->texts->by_path, str_of(path));
    Indexes found = exact ? (Indexes){0} : modules_at(graph, without_extension(path));
    return found.count == 1 ? graph->texts->documents.items[found.items[0]] : exact;
}

// A path that is relative to a document's folder, with a leading "/" and no "." or "..".
static Str normal_path(Arena *arena, const LiveDocument *from, Str path) {
    return str_of(
        path_without_dots(arena, path_folder(arena, from->path), str_terminated(arena, path)));
}

static bool add_imports(LiveGraph *graph, const LiveDocument *importer, Indexes imported) {
    array_each (document, &imported) {
        array_push(graph->arena, &graph->importers[*document], importer->index);
        graph->imports_some[importer->index] |= *document != importer->index;
    }
    return imported.count > 0;
}

// A package runs before each module in it.
static void resolve_dotted(LiveGraph *graph, const LiveDocument *importer, Str module) {
    Str path = outline_dotted_path(graph->arena, module);
    if (str_starts_with(path, STR(".")))
        path = normal_path(graph->arena, importer, path);
    for (size_t end = 1; end <= path.size; end++)
        if (end == path.size || path.data[end] == '/')
            add_imports(graph, importer, modules_at(graph, str_slice(path, 0, end)));
}

static void resolve_path(LiveGraph *graph, const LiveDocument *importer, Str module) {
    Arena *arena = graph->arena;
    Str rest = without_extension(str_terminated(arena, module));
    if (!str_starts_with(module, STR(".")) && !str_is(module, "/")) {
        // Its start may be an alias, a package or a folder on the search path.
        for (Str skipped; rest.size && !add_imports(graph, importer, modules_at(graph, rest));)
            str_next(&rest, '/', &skipped);
        return;
    }
    Str path = str_is(module, "/") ? module : normal_path(arena, importer, rest);
    if (!str_is(module, "/") && add_imports(graph, importer, modules_at(graph, path)))
        return;
    // A folder's package.json may lead to any file in it.
    const char *folder = str_terminated(arena, str_from(path, 1));
    array_each (document, &graph->texts->documents)
        if ((*document)->is_editable && (!*folder || path_beneath(folder, (*document)->path)))
            add_imports(graph, importer, (Indexes){&(*document)->index, 1});
}

static void resolve_imports(LiveGraph *graph) {
    size_t count = graph->texts->documents.count;
    if (graph->importers)
        return;
    graph->importers = NEW_ARRAY(graph->arena, Indexes, count);
    graph->imports_some = NEW_ARRAY(graph->arena, bool, count);
    graph->dependents = NEW_ARRAY(graph->arena, bool *, count);
    array_each (document, &graph->texts->documents) {
        const Language *language = language_of((*document)->path);
        array_each (module, &(*document)->now->outline.imports)
            (language->modules.are_dotted ? resolve_dotted : resolve_path)(graph, *document,
                                                                           *module);
    }
}

bool graph_imports(LiveGraph *graph, const LiveDocument *importer, const LiveDocument *imported) {
    resolve_imports(graph);
    bool **known = &graph->dependents[imported->index];
    if (*known)
        return (*known)[importer->index];
    bool *dependents = *known = NEW_ARRAY(graph->arena, bool, graph->texts->documents.count);
    Indexes queue = {0};
    array_push(graph->arena, &queue, imported->index);
    dependents[imported->index] = true;
    for (size_t i = 0; i < queue.count; i++) {
        array_each (next, &graph->importers[queue.items[i]]) {
            if (!dependents[*next])
                array_push(graph->arena, &queue, *next);
            dependents[*next] = true;
        }
    }
    return dependents[importer->index];
}

bool graph_imports_some(LiveGraph *graph, const LiveDocument *importer) {
    resolve_imports(graph);
    return graph->imports_some[importer->index];
}

static void index_names(LiveGraph *graph) {
    Arena *arena = graph->arena;
    array_each (document, &graph->texts->documents) {
        const Outline *outline = &(*document)->now->outline;
        array_each (definition, &outline->definitions) {
            array_each (name, &definition->mentions) {
                GraphDefinitions *places = list_at(arena, &graph->mentions, *name);
                array_push(arena, places, (GraphDefinition){*document, definition});
            }
        }
        array_each (renaming, &outline->renamings) {
            Strs *aliases = list_at(arena, &graph->aliases, renaming->original);
            array_push(arena, aliases, renaming->alias);
        }
    }
}

static Strs names_of(LiveGraph *graph, GraphDefinition place) {
    const Definition *definition = place.definition;
    Strs names = {0};
    Map seen = {0};
    array_push(graph->arena, &names, definition->word);
    array_append(graph->arena, &names, definition->also_defines);
    // Making an object calls its constructor.
    const char *dot = definition->is_member ? strrchr(definition->name, '.') : NULL;
    if (dot &&
        str_is_one_of(definition->word, language_of(place.document->path)->idioms.constructors))
        names.items[0] = (Str){definition->name, (size_t)(dot - definition->name)};
    for (size_t i = 0; i < names.count; i++) {
        const Strs *aliases = map_get(&graph->aliases, names.items[i]);
        for (size_t j = 0; aliases && j < aliases->count; j++)
            if (map_add(graph->arena, &seen, aliases->items[j]))
                array_push(graph->arena, &names, aliases->items[j]);
    }
    return names;
}

GraphDefinitions graph_users(LiveGraph *graph, GraphDefinition place) {
    if (graph->mentions.count == 0)
        index_names(graph);
    // An object may be handed to code that never imports its class.
    bool is_global = place.definition->is_member || document_is_compiled(place.document);
    GraphDefinitions users = {0};
    Strs names = names_of(graph, place);
    array_each (name, &names) {
        const GraphDefinitions *places = map_get(&graph->mentions, *name);
        for (size_t i = 0; places && i < places->count; i++) {
            GraphDefinition user = places->items[i];
            if (user.definition != place.definition && user.definition->kind != DEFINITION_IMPORT &&
                (is_global || graph_imports(graph, user.document, place.document) ||
                 !graph_imports_some(graph, user.document)))
                array_push(graph->arena, &users, user);
        }
    }
    return users;
}

bool graph_names_outwardly(LiveGraph *graph, GraphDefinition function, GraphDefinition named) {
    Strs mentions = function.definition->outward_mentions;
    Strs names = mentions.count ? names_of(graph, named) : (Strs){0};
    array_each (name, &names)
        if (strs_contain(mentions, *name))
            return true;
    return false;
}
