// An entry is one file: a Header, the manifest, the compile log, the reads and the archive.
// It is replaced by renaming, so that two darns can share the cache.
#include "run/project/cache.h"

#include "base/embedded.h"
#include "os/file.h"
#include "text/secret.h"

#include <inttypes.h>
#include <string.h>

enum { CACHE_BYTES = 1 << 30, ENTRY_BYTES = 256 << 20, PARTS = 3 };

typedef struct {
    uint64_t sizes[PARTS];
    uint64_t witnessed;
} Header;

const char *cache_folder(Arena *arena) {
    const char *chosen = getenv("DARN_CACHE");
    const char *shared = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen)
        return *chosen ? chosen : NULL;
    return shared && *shared == '/' ? path_join(arena, shared, "darn")
           : home && *home == '/'   ? path_join(arena, home, ".cache/darn")
                                    : NULL;
}

// darn's own tools take part in the build, and `allow` decides what it can see.
static uint64_t key_of(const Target *target) {
    const Config *config = target->config;
    const Recipe *recipe = &((const Project *)target->state)->recipe;
    uint64_t key =
        str_hash(str_of(config->root), str_hash(STR(DARN_VERSION " 2"), config->sanitizes));
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (path_beneath("c", file->path))
            key = str_hash(file->bytes, key);
    const Strings *lists[] = {&recipe->configure,     &recipe->build,
                              &recipe->test,          &config->permits.hidden,
                              &config->permits.shown, &config->permits.writes};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        array_each (item, lists[i])
            key = str_hash(str_of(*item), key + i);
    return inputs_hash_environment(key);
}

static bool is_compiled(Arena *arena, const char *root, const char *path, Compiles compiles) {
    array_each (compile, &compiles) {
        Strings sources = compile_sources(arena, compile, ".c");
        array_each (source, &sources)
            if (path_beneath(root, *source) && strcmp(path_beneath(root, *source), path) == 0)
                return true;
    }
    return false;
}

static bool find_changes(Arena *arena, const char *root, Str old, CacheEntry *entry) {
    Compiles compiles = {0};
    compiles_from_log(arena, entry->compile_log, &compiles);
    Str now = entry->manifest;
    for (Str before, after; str_next(&old, '\0', &before);) {
        if (!str_next(&now, '\0', &after) || before.size < INPUT_HASH_DIGITS ||
            !str_equal(str_from(before, INPUT_HASH_DIGITS), str_from(after, INPUT_HASH_DIGITS)))
            return false;
        const char *path = after.data + INPUT_HASH_DIGITS;
        if (!str_equal(before, after) && !is_compiled(arena, root, path, compiles))
            return false;
        if (!str_equal(before, after))
            array_push(arena, &entry->changed, path);
    }
    return now.size == 0;
}

static void unpack(Arena *arena, const Target *target, Str stored, CacheEntry *entry) {
    Header header;
    Str parts[PARTS];
    if (stored.size < sizeof header)
        return;
    memcpy(&header, stored.data, sizeof header);
    stored = str_from(stored, sizeof header);
    for (size_t i = 0; i < PARTS; i++) {
        if (header.sizes[i] > stored.size)
            return;
        parts[i] = str_copy(arena, str_slice(stored, 0, header.sizes[i]));
        stored = str_from(stored, header.sizes[i]);
    }
    CacheEntry found = {
        entry->path, entry->manifest, path_join(arena, target->runtime, "cached.tar"),
        parts[1],    parts[2],        header.witnessed};
    if (find_changes(arena, target->config->root, parts[0], &found) &&
        inputs_are_unchanged(found.reads) && !file_write(arena, found.archive, stored))
        *entry = found;
}

// What a build gets from a server cannot be checked, and another user's entry is not trusted.
CacheEntry cache_look_up(Arena *arena, const Target *target) {
    const Config *config = target->config;
    CacheEntry entry = {0};
    const char *folder = cache_folder(arena);
    if (!folder || path_beneath(config->root, folder) || config->permits.network ||
        config->permits.sockets.count || !inputs_list_project(arena, config->root, &entry.manifest))
        return entry;
    entry.path = format(arena, "%s/%016" PRIx64 ".build", folder, key_of(target));
    FileFacts facts = file_facts(entry.path);
    Arena *scratch = arena_new();
    Str stored;
    if (facts.is_regular && facts.is_own && !file_read(scratch, entry.path, ENTRY_BYTES, &stored))
        unpack(arena, target, stored, &entry);
    arena_free(scratch);
    return entry;
}

typedef struct {
    const char *path;
    FileFacts facts;
} Stored;

static int newest_first(const void *a, const void *b) {
    return ORDER(((const Stored *)b)->facts.modified, ((const Stored *)a)->facts.modified);
}

static void evict(Arena *arena, const char *folder) {
    Strings names = {0};
    Array(Stored) entries = {0};
    if (folder_list(arena, folder, &names))
        return;
    array_each (name, &names) {
        const char *path = path_join(arena, folder, *name);
        if (str_contains(str_of(*name), STR(".build")) && file_facts(path).is_regular)
            array_push(arena, &entries, (Stored){path, file_facts(path)});
    }
    array_sort(&entries, newest_first);
    uint64_t total = 0;
    array_each (entry, &entries)
        if ((total += entry->facts.size) > CACHE_BYTES)
            file_remove(entry->path);
}

static void publish(Arena *arena, const CacheEntry *entry, Str reads) {
    Header header = {{entry->manifest.size, entry->compile_log.size, reads.size}, entry->witnessed};
    Str parts[] = {KEY_OF(header), entry->manifest, entry->compile_log, reads, {0}};
    if (file_read(arena, entry->archive, ENTRY_BYTES / 2, &parts[PARTS + 1]))
        return;
    for (size_t i = 1; i < COUNT_OF(parts); i++)
        if (secret_occurs(parts[i]))
            return;
    if (!file_publish(arena, entry->path, (Strs){parts, COUNT_OF(parts)}))
        evict(arena, path_folder(arena, entry->path));
}

// The user may have saved a file while the build ran.
void cache_store(const CacheEntry *entry, const WatchedBuild *build) {
    Arena *arena = arena_new();
    Str reads = entry->reads;
    Str manifest;
    if (entry->path && inputs_list_reads(arena, build, &reads) &&
        inputs_list_project(arena, build->root, &manifest) && str_equal(manifest, entry->manifest))
        publish(arena, entry, reads);
    arena_free(arena);
}
