#include "run/node/manifest.h"

#include "os/file.h"

#include <json-c/json.h>
#include <string.h>

enum { MANIFEST_SIZE_LIMIT = 4 << 20 };

static const char *text_of(Arena *arena, json_object *value) {
    if (json_object_is_type(value, json_type_object))
        value = json_object_object_get(value, "path");
    return json_object_is_type(value, json_type_string)
               ? str_terminated(arena, str_of(json_object_get_string(value)))
               : "";
}

static Members members_of(Arena *arena, json_object *value) {
    Members members = {0};
    if (json_object_is_type(value, json_type_object)) {
        struct json_object_iterator end = json_object_iter_end(value);
        for (struct json_object_iterator at = json_object_iter_begin(value);
             !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
            array_push(arena, &members,
                       (Member){str_terminated(arena, str_of(json_object_iter_peek_name(&at))),
                                text_of(arena, json_object_iter_peek_value(&at))});
    } else if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(value); i++)
            array_push(arena, &members,
                       (Member){"", text_of(arena, json_object_array_get_idx(value, i))});
    } else if (value) {
        array_push(arena, &members, (Member){"", text_of(arena, value)});
    }
    return members;
}

// The caller frees it. NULL when the file is missing or malformed.
static json_object *parse(Arena *arena, const char *path) {
    Str text = {0};
    if (file_read(arena, path, MANIFEST_SIZE_LIMIT, &text))
        return NULL;
    if (str_starts_with(text, STR("\xef\xbb\xbf")))
        text = str_from(text, 3);
    return json_tokener_parse(text.data);
}

Members manifest_members(Arena *arena, const char *path, const char *key) {
    json_object *manifest = parse(arena, path);
    Members members = members_of(arena, json_object_object_get(manifest, key));
    json_object_put(manifest);
    return members;
}

static void add_leaves(Arena *arena, json_object *value, const char *name, char separator,
                       Members *leaves) {
    if (json_object_is_type(value, json_type_object)) {
        struct json_object_iterator end = json_object_iter_end(value);
        for (struct json_object_iterator at = json_object_iter_begin(value);
             !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
            add_leaves(arena, json_object_iter_peek_value(&at),
                       format(arena, "%s%c%s", name, separator, json_object_iter_peek_name(&at)),
                       separator, leaves);
    } else if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(value); i++)
            add_leaves(arena, json_object_array_get_idx(value, i),
                       format(arena, "%s%c%zu", name, separator, i), separator, leaves);
    } else {
        bool is_empty = !value || (json_object_is_type(value, json_type_boolean) &&
                                   !json_object_get_boolean(value));
        const char *text = is_empty ? "" : json_object_get_string(value);
        array_push(arena, leaves, (Member){name, str_terminated(arena, str_of(text))});
    }
}

Members manifest_leaves(Arena *arena, const char *path, const char *keys, char separator) {
    json_object *manifest = parse(arena, path);
    Members leaves = {0};
    Str rest = str_of(keys);
    for (Str word; str_next(&rest, ' ', &word);) {
        const char *key = str_terminated(arena, word);
        json_object *value = json_object_object_get(manifest, key);
        if (value)
            add_leaves(arena, value, key, separator, &leaves);
    }
    json_object_put(manifest);
    return leaves;
}

const char *members_get(Members members, const char *name) {
    array_each (member, &members)
        if (strcmp(member->name, name) == 0)
            return member->text;
    return NULL;
}

const char *package_find(Arena *arena, const char *folder, const char *name) {
    const char *manifest =
        path_find_above(arena, folder, format(arena, "node_modules/%s/package.json", name));
    return !manifest || path_resolve(arena, manifest, &manifest) ? NULL
                                                                 : path_folder(arena, manifest);
}

const char *package_nearest(Arena *arena, const char *folder) {
    for (; !file_exists(path_join(arena, folder, "package.json"));
         folder = path_folder(arena, folder))
        if (strcmp(folder, "/") == 0 || file_exists(path_join(arena, folder, ".git")))
            return NULL;
    return folder;
}

const char *package_script(Arena *arena, const char *folder, const char *name) {
    return members_get(manifest_members(arena, path_join(arena, folder, "package.json"), "scripts"),
                       name);
}

bool package_depends_on(Arena *arena, const char *folder, const char *name) {
    const char *manifest = path_join(arena, folder, "package.json");
    return members_get(manifest_members(arena, manifest, "devDependencies"), name) ||
           members_get(manifest_members(arena, manifest, "dependencies"), name);
}

bool package_has_pnp(Arena *arena, const char *folder) {
    return path_find_above(arena, folder, ".pnp.cjs");
}

long package_major_version(Arena *arena, const char *package) {
    Members version = manifest_members(arena, path_join(arena, package, "package.json"), "version");
    return version.count ? strtol(version.items[0].text, NULL, 10) : 0;
}
