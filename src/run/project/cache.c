// An entry is one file: the sizes of the manifest and the two logs, those three, and the archive.
// It is replaced by renaming, so that two darns can share the cache.
#include "run/project/cache.h"

#include "os/file.h"

#include <inttypes.h>
#include <string.h>

enum {
    CACHE_BYTES = 1 << 30,
    ENTRY_BYTES = 256 << 20,
    HASHED_BYTES = 4 << 20,
    MOST_FILES = 50000,
    PARTS = 3
};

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

static uint64_t key_of(const Target *target) {
    static const char *const variables[] = {"CC",       "CXX",      "CFLAGS",
                                            "CPPFLAGS", "CXXFLAGS", "LDFLAGS",
                                            "LDLIBS",   "PATH",     "PKG_CONFIG_PATH"};
    const Recipe *recipe = &((const Project *)target->state)->recipe;
    uint64_t key = str_hash(str_of(target->config->root),
                            str_hash(STR(DARN_VERSION " 1"), target->config->sanitizes));
    const Strings *commands[] = {&recipe->configure, &recipe->build, &recipe->test};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        array_each (argument, commands[i])
            key = str_hash(str_of(*argument), key + i);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        key = str_hash(str_of(getenv(variables[i]) ? getenv(variables[i]) : ""), key + i);
    return key;
}

typedef struct {
    const char *root;
    Arena *arena, *scratch;
    Buffer manifest;
    size_t files;
} Census;

static void add_folder(Census *census, const char *folder) {
    Strings names = {0};
    if (folder_list(census->arena, path_join(census->arena, census->root, folder), &names))
        return;
    array_each (name, &names) {
        const char *path = path_join(census->arena, folder, *name);
        const char *absolute = path_join(census->arena, census->root, path);
        FileFacts facts = file_facts(absolute);
        Str bytes = KEY_OF(facts.modified);
        if (str_is_one_of(str_of(*name), ".git node_modules") || census->files++ > MOST_FILES)
            continue;
        arena_reset(census->scratch);
        if (facts.is_folder)
            add_folder(census, path);
        else if (!facts.is_regular || facts.size > HASHED_BYTES ||
                 !file_read(census->scratch, absolute, HASHED_BYTES, &bytes))
            buffer_format(&census->manifest, "%016" PRIx64 "%s%c", str_hash(bytes, facts.size),
                          path, 0);
    }
}

static bool is_compiled(Arena *arena, const char *root, const char *path, Compiles compiles) {
    array_each (compile, &compiles) {
        Strings sources = compile_sources(arena, compile);
        array_each (source, &sources)
            if (path_beneath(root, *source) && strcmp(path_beneath(root, *source), path) == 0)
                return true;
    }
    return false;
}

static bool find_changes(Arena *arena, const char *root, Str old, CacheEntry *entry) {
    enum { HASH_DIGITS = 16 };
    Compiles compiles = {0};
    compiles_from_log(arena, entry->compile_log, &compiles);
    Str now = entry->manifest;
    for (Str before, after; str_next(&old, '\0', &before);) {
        if (!str_next(&now, '\0', &after) || before.size < HASH_DIGITS ||
            !str_equal(str_from(before, HASH_DIGITS), str_from(after, HASH_DIGITS)))
            return false;
        const char *path = after.data + HASH_DIGITS;
        if (!str_equal(before, after) && !is_compiled(arena, root, path, compiles))
            return false;
        if (!str_equal(before, after))
            array_push(arena, &entry->changed, path);
    }
    return now.size == 0;
}

static void unpack(Arena *arena, const Target *target, Str stored, CacheEntry *entry) {
    uint64_t sizes[PARTS];
    Str parts[PARTS];
    if (stored.size < sizeof sizes)
        return;
    memcpy(sizes, stored.data, sizeof sizes);
    stored = str_from(stored, sizeof sizes);
    for (size_t i = 0; i < PARTS; i++) {
        if (sizes[i] > stored.size)
            return;
        parts[i] = str_copy(arena, str_slice(stored, 0, sizes[i]));
        stored = str_from(stored, sizes[i]);
    }
    entry->compile_log = parts[1];
    entry->witnessed = parts[2];
    const char *archive = path_join(arena, target->runtime, "cached.tar");
    if (find_changes(arena, target->config->root, parts[0], entry) &&
        !file_write(arena, archive, stored))
        entry->archive = archive;
}

CacheEntry cache_look_up(Arena *arena, const Target *target) {
    const char *root = target->config->root;
    CacheEntry entry = {0};
    const char *folder = cache_folder(arena);
    if (!folder || path_beneath(root, folder))
        return entry;
    Census census = {root, arena, arena_new(), {arena}};
    add_folder(&census, "");
    Str stored;
    if (census.files <= MOST_FILES) {
        entry = (CacheEntry){format(arena, "%s/%016" PRIx64 ".build", folder, key_of(target)),
                             buffer_str(&census.manifest)};
        if (!file_read(census.scratch, entry.path, ENTRY_BYTES, &stored))
            unpack(arena, target, stored, &entry);
    }
    arena_free(census.scratch);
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

void cache_store(const CacheEntry *entry) {
    Arena *arena = arena_new();
    uint64_t sizes[PARTS] = {entry->manifest.size, entry->compile_log.size, entry->witnessed.size};
    Str parts[] = {KEY_OF(sizes), entry->manifest, entry->compile_log, entry->witnessed, {0}};
    if (entry->path && !file_read(arena, entry->archive, ENTRY_BYTES / 2, &parts[PARTS + 1]) &&
        !file_publish(arena, entry->path, (Strs){parts, COUNT_OF(parts)}))
        evict(arena, path_folder(arena, entry->path));
    arena_free(arena);
}
