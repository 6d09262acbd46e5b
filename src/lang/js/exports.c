#include "lang/js/exports.h"

#include "lang/js/function.h"
#include "lang/lexical.h"
#include "os/file.h"

#include <string.h>

bool js_is_module(const Unit *unit) {
    for (size_t i = 0; i < unit->root->count; i++)
        if (str_starts_with_any(unit->root->kids[i]->text, "import |export "))
            return true;
    return false;
}

// The file's name, or its folder's for an index, as a name in code.
static const char *name_of_file(Arena *arena, const char *path) {
    Str stem = str_before(str_of(path_name(path)), ".");
    if (str_is(stem, "index") && strchr(path, '/'))
        stem = str_of(path_name(path_folder(arena, path)));
    Buffer name = {arena};
    for (size_t i = 0; i < stem.size; i++)
        if (lexical_is_name_byte(stem.data[i]))
            buffer_add_byte(&name,
                            (char)(i && stem.data[i - 1] == '-' ? toupper((uint8_t)stem.data[i])
                                                                : stem.data[i]));
    return js_is_name(buffer_str(&name)) ? buffer_str(&name).data : "subject";
}

// In a list such as `{a, b as c}` or `{a, c: b}`: the other name of the entry that has `name` at
// the given end.
static const char *paired_name(Arena *arena, const Node *list, Str name, bool is_first) {
    for (size_t i = 0; i < list->count; i++) {
        const Node *entry = list->kids[i];
        const Node *first = entry->count ? entry->kids[0] : entry;
        const Node *last = entry->count ? entry->kids[entry->count - 1] : entry;
        if (entry->kind != NODE_FUNCTION && str_equal((is_first ? first : last)->text, name) &&
            js_is_name((is_first ? last : first)->text))
            return str_terminated(arena, (is_first ? last : first)->text);
    }
    return NULL;
}

static const char *exported_by_statement(Arena *arena, const Node *statement,
                                         const Symbol *symbol) {
    const Node *inside = statement->count ? statement->kids[0] : NULL;
    if (!inside)
        return NULL;
    bool declares = span_contains(statement->span, symbol->declaration);
    if (str_starts_with(statement->text, STR("export default")))
        return declares || str_equal(inside->text, symbol->name) ? "default" : NULL;
    if (declares)
        return str_terminated(arena, symbol->name);
    return statement->count == 1 && str_starts_with(inside->text, STR("{"))
               ? paired_name(arena, inside, symbol->name, true)
               : NULL;
}

// Looks at `a = b = c`, and at `var a = b = c`, for a part that is `name` and one that is an
// export.
static const char *exported_by_assignment(Arena *arena, const Node *node, Str name) {
    const char *found = NULL;
    bool has_name = false;
    for (; node->count == 2 && (node->kind == NODE_ASSIGN || node->kind == NODE_VARIABLE);
         node = node->kids[1]) {
        Str place = node->kids[0]->text;
        has_name |= str_equal(place, name);
        str_skip(&place, "module.");
        if (str_is(node->kids[0]->text, "module.exports"))
            found = "";
        else if (str_skip(&place, "exports.") && js_is_name(place))
            found = str_terminated(arena, place);
    }
    if (has_name || str_equal(node->text, name))
        return found;
    return found && !*found && str_starts_with(node->text, STR("{"))
               ? paired_name(arena, node, name, false)
               : NULL;
}

static const char *exported_as(Arena *arena, const Unit *unit, const Symbol *symbol) {
    const char *found = NULL;
    for (size_t i = 0; !found && i < unit->root->count; i++) {
        const Node *statement = unit->root->kids[i];
        if (str_starts_with_any(statement->text, "export |export{"))
            found = exported_by_statement(arena, statement, symbol);
        for (size_t j = 0; !found && j < statement->count; j++)
            found = exported_by_assignment(arena, statement->kids[j], symbol->name);
    }
    return found;
}

// Fills in the export that the unit imports under that name, if it does.
static void follow_import(Arena *arena, const Unit *unit, const Node *name, JsExport *export) {
    const Node *list = NULL;
    const Node *node = name;
    for (; node->parent && node->kind != NODE_VARIABLE && !node_is_statement(node);
         node = node->parent)
        list = str_starts_with(node->text, STR("{")) && !list ? node : list;
    const Node *source = node->count ? node->kids[node->count - 1] : node;
    bool requires =
        source->count == 2 && source->kind == NODE_CALL && str_is(source->kids[0]->text, "require");
    source = requires ? source->kids[1] : source;
    if (source->kind != NODE_STRING || !(requires || str_starts_with(node->text, STR("import"))) ||
        str_contains(node->text, STR("*")))
        return;
    const char *module = str_terminated(arena, str_slice(source->text, 1, source->text.size - 1));
    const char *folder = format(arena, "/%s", path_folder(arena, unit->source.path));
    export->name = list ? paired_name(arena, list, name->text, false) : requires ? "" : "default";
    export->module =
        *module == '.' ? format(arena, ".%s", path_without_dots(arena, folder, module)) : module;
}

JsExport js_export_of(Arena *arena, const Unit *unit, const char **place) {
    const char *path = unit->source.path;
    JsExport export = {.module = format(arena, "./%s", path)};
    Str rest = str_of(*place);
    str_skip(&rest, str_starts_with(rest, STR("module.exports")) ? "module." : "");
    Str root = str_before(rest, ".");
    rest = str_from(rest, root.size);
    if (str_is(root, "exports") && rest.size && !str_starts_with(rest, STR(".prototype")) &&
        str_starts_with_any(str_of(*place), "exports.")) {
        root = str_before(str_from(rest, 1), ".");
        rest = str_from(rest, root.size + 1);
        export.name = str_terminated(arena, root);
        export.local = str_is(root, "default") ? name_of_file(arena, path) : export.name;
    } else if (str_is_one_of(root, "exports " JS_DEFAULT_EXPORT)) {
        export.local = name_of_file(arena, path);
        export.name = str_is(root, "exports") ? "" : "default";
    } else {
        const Symbol *symbol = unit_lookup(unit, root, unit->root->span.end - 1);
        export.local = str_terminated(arena, root);
        export.name = symbol ? exported_as(arena, unit, symbol) : NULL;
        if (symbol && !export.name)
            follow_import(arena, unit, js_declaration_of(unit, symbol), &export);
    }
    *place = format(arena, "%s%.*s", export.local, STR_ARG(rest));
    return export;
}

const char *js_import_code(Arena *arena, JsExport export, const char *specifier, bool is_module) {
    bool is_whole = !*export.name || (is_module && strcmp(export.name, "default") == 0);
    const char *names =
        is_whole ? export.local
        : strcmp(export.name, export.local) == 0
            ? format(arena, "{ %s }", export.name)
            : format(arena, is_module ? "{ %s as %s }" : "{ %s: %s }", export.name, export.local);
    return format(arena, is_module ? "import %s from \"%s\";" : "const %s = require(\"%s\");",
                  names, specifier);
}
