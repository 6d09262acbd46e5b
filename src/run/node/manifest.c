#include "run/node/manifest.h"

#include "base/json.h"
#include "os/file.h"

#include <string.h>

enum { MANIFEST_SIZE_LIMIT = 4 << 20 };

static const char *text_of(Json *value) {
    return json_get_text_or_empty(value, json_is_map(value, "") ? "path" : "");
}

// NULL when the file is missing or malformed.
static Json *read_manifest(Arena *arena, const char *path) {
    Str text;
    return file_read(arena, path, MANIFEST_SIZE_LIMIT, &text) ? NULL : json_read(arena, text);
}

ManifestMembers manifest_members(Arena *arena, const char *path, const char *key) {
    Json *value = json_get(read_manifest(arena, path), key);
    ManifestMembers members = {0};
    JsonMembers named = json_get_members(arena, value, "");
    array_each (member, &named)
        array_push(arena, &members, (ManifestMember){member->key, text_of(member->value)});
    Jsons items = json_get_items(value, "");
    array_each (item, &items)
        array_push(arena, &members, (ManifestMember){"", text_of(*item)});
    if (value && !json_is_map(value, "") && !json_is_list(value, ""))
        array_push(arena, &members, (ManifestMember){"", text_of(value)});
    return members;
}

static void add_leaves(Arena *arena, Json *value, const char *name, char separator,
                       ManifestMembers *leaves) {
    JsonMembers members = json_get_members(arena, value, "");
    array_each (member, &members)
        add_leaves(arena, member->value, format(arena, "%s%c%s", name, separator, member->key),
                   separator, leaves);
    Jsons items = json_get_items(value, "");
    for (size_t i = 0; i < items.count; i++)
        add_leaves(arena, items.items[i], format(arena, "%s%c%zu", name, separator, i), separator,
                   leaves);
    if (json_is_map(value, "") || json_is_list(value, ""))
        return;
    const char *text = json_get_bytes(value, "").data;
    bool is_empty = !value || (json_is_flag(value, "") && !json_get_flag(value, ""));
    array_push(arena, leaves,
               (ManifestMember){name, text       ? text
                                      : is_empty ? ""
                                                 : json_print(arena, value).data});
}

ManifestMembers manifest_leaves(Arena *arena, const char *path, const char *keys, char separator) {
    Json *manifest = read_manifest(arena, path);
    ManifestMembers leaves = {0};
    Str rest = str_of(keys);
    for (Str word; str_next(&rest, ' ', &word);) {
        const char *key = str_terminated(arena, word);
        if (json_get(manifest, key))
            add_leaves(arena, json_get(manifest, key), key, separator, &leaves);
    }
    return leaves;
}

static const char *members_get(ManifestMembers members, const char *name) {
    array_each (member, &members)
        if (strcmp(member->name, name) == 0)
            return member->text;
    return NULL;
}

ManifestMembers package_members(Arena *arena, const char *folder, const char *key) {
    return manifest_members(arena, path_join(arena, folder, "package.json"), key);
}

const char *package_field(Arena *arena, const char *folder, const char *key) {
    ManifestMembers members = package_members(arena, folder, key);
    return members.count ? members.items[0].text : NULL;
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
    return members_get(package_members(arena, folder, "scripts"), name);
}

bool package_depends_on(Arena *arena, const char *folder, const char *name) {
    return members_get(package_members(arena, folder, "devDependencies"), name) ||
           members_get(package_members(arena, folder, "dependencies"), name);
}

bool package_has_pnp(Arena *arena, const char *folder) {
    return path_find_above(arena, folder, ".pnp.cjs");
}

long package_major_version(Arena *arena, const char *package) {
    const char *version = package_field(arena, package, "version");
    return version ? strtol(version, NULL, 10) : 0;
}
