#include "run/project/cache.h"

#include "base/embedded.h"
#include "os/file.h"
#include "sandbox/relocate.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_ARCHIVE = 128 << 20 };
enum {
    PART_MANIFEST,
    PART_COMPILE_LOG,
    PART_READS,
    PART_WITNESSED,
    PART_ORIGIN,
    PART_MADE,
    PART_ARCHIVE,
    PART_COUNT
};

// darn's own tools take part in the build, and `allow` decides what it can see. A copy can
// take the build of another in the same temporary folder.
static uint64_t key_of(Arena *arena, const Target *target, const char *origin) {
    const Config *config = target->config;
    const Recipe *recipe = &((const ProjectState *)target->state)->recipe;
    uint64_t key = str_hash(str_of(config->root), str_hash(STR(DARN_VERSION), config->sanitizes));
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (path_beneath("c", file->path))
            key = str_hash(file->bytes, key);
    const Strings *lists[] = {&recipe->configure,     &recipe->build,
                              &recipe->test,          &config->permits.hidden,
                              &config->permits.shown, &config->permits.writes};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        array_each (item, lists[i])
            key = str_hash(str_of(*item), key + i);
    return environment_hash(str_hash(str_of(relocate_base(arena, origin)), key));
}

static bool is_compiled(Arena *arena, const char *tree, const char *path, Compiles compiles) {
    array_each (compile, &compiles) {
        Strings sources = compile_sources(arena, compile, ".c");
        array_each (source, &sources)
            if (path_beneath(tree, *source) && strcmp(path_beneath(tree, *source), path) == 0)
                return true;
    }
    return false;
}

static bool find_changes(Arena *arena, const char *tree, Str old, CacheEntry *entry) {
    Compiles compiles = compiles_from_log(arena, entry->compile_log);
    Str now = entry->manifest;
    for (Str before, after; str_next(&old, '\0', &before);) {
        if (!str_next(&now, '\0', &after) || before.size < INPUT_HASH_DIGITS ||
            !str_equal(str_from(before, INPUT_HASH_DIGITS), str_from(after, INPUT_HASH_DIGITS)))
            return false;
        const char *path = after.data + INPUT_HASH_DIGITS;
        if (!str_equal(before, after) && !is_compiled(arena, tree, path, compiles))
            return false;
        if (!str_equal(before, after))
            array_push(arena, &entry->changed, path);
    }
    return now.size == 0;
}

static void unpack(Arena *arena, const Target *target, const char *origin, const Str *parts,
                   CacheEntry *entry) {
    Str log = parts[PART_COMPILE_LOG];
    CacheEntry found = {entry->key,
                        entry->manifest,
                        path_join(arena, target->runtime, "cached.tar"),
                        str_terminated(arena, parts[PART_ORIGIN]),
                        *origin ? str_replace(arena, log, parts[PART_ORIGIN], str_of(origin))
                                : str_copy(arena, log),
                        str_copy(arena, parts[PART_READS]),
                        strtoul(parts[PART_WITNESSED].data, NULL, 10),
                        strtoll(parts[PART_MADE].data, NULL, 10)};
    const char *tree = format(arena, "%s%s", origin, target->config->root);
    if (find_changes(arena, tree, parts[PART_MANIFEST], &found) &&
        inputs_are_unchanged(found.reads) && !file_write(arena, found.archive, parts[PART_ARCHIVE]))
        *entry = found;
}

// What a build gets from a server cannot be checked.
CacheEntry cache_look_up(Arena *arena, const Target *target, const char *origin) {
    const Config *config = target->config;
    CacheEntry entry = {0};
    Store store = store_of_user(arena);
    if (!store.folder || path_beneath(config->root, store.folder) || config->permits.network ||
        config->permits.sockets.count || !inputs_list_project(arena, config->root, &entry.manifest))
        return entry;
    entry.key = (StoreKey){"build", key_of(arena, target, origin)};
    Arena *scratch = arena_new();
    Strs parts = store_get(scratch, store, entry.key);
    if (parts.count == PART_COUNT && parts.items[PART_ORIGIN].size == strlen(origin))
        unpack(arena, target, origin, parts.items, &entry);
    arena_free(scratch);
    return entry;
}

// The user may have saved a file while the build ran.
bool cache_store(const CacheEntry *entry, const WatchedBuild *build) {
    Arena *arena = arena_new();
    Str parts[PART_COUNT] = {[PART_COMPILE_LOG] = entry->compile_log,
                             [PART_READS] = entry->reads,
                             [PART_ORIGIN] = str_of(build->origin),
                             [PART_MADE] = str_of(format(arena, "%" PRId64, entry->made)),
                             [PART_WITNESSED] = str_of(format(arena, "%zu", entry->witnessed))};
    bool is_sound = entry->key.kind && inputs_list_reads(arena, build, &parts[PART_READS]) &&
                    inputs_list_project(arena, build->root, &parts[PART_MANIFEST]) &&
                    str_equal(parts[PART_MANIFEST], entry->manifest) &&
                    !file_read(arena, entry->archive, LARGEST_ARCHIVE, &parts[PART_ARCHIVE]);
    if (is_sound)
        store_put(store_of_user(arena), entry->key, (Strs){parts, PART_COUNT});
    arena_free(arena);
    return is_sound;
}

static StoreKey key_beside(const ProjectState *project, const char *name) {
    return (StoreKey){"beside-build", str_hash(str_of(name), project->key.hash)};
}

void cache_keep(const ProjectState *project, const char *name, Strs parts) {
    Arena *arena = arena_new();
    Strs all = {0};
    array_append(arena, &all, parts);
    array_push(arena, &all, KEY_OF(project->made));
    if (project->key.kind)
        store_put(store_of_user(arena), key_beside(project, name), all);
    arena_free(arena);
}

Strs cache_recall(Arena *arena, const ProjectState *project, const char *name) {
    Strs parts = project->key.kind
                     ? store_get(arena, store_of_user(arena), key_beside(project, name))
                     : (Strs){0};
    return parts.count && str_equal(array_last(&parts), KEY_OF(project->made))
               ? (Strs){parts.items, parts.count - 1}
               : (Strs){0};
}
