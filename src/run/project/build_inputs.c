#include "run/project/build_inputs.h"

#include "os/file.h"
#include "project/snapshot.h"
#include "reads.h"
#include "run/project/compiler_calls.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FILES = 50000 };

bool inputs_list_project(Arena *arena, const char *root, Str *list) {
    Arena *scratch = arena_new();
    Snapshot snapshot =
        snapshot_take(scratch, (SnapshotOptions){root, SNAPSHOT_BUILD_INPUTS,
                                                 .most_entries = MOST_FILES, .hashes = true});
    Buffer text = {.arena = arena};
    array_each (entry, &snapshot.entries)
        buffer_format(&text, "%016" PRIx64 "%s%c", entry->hash, entry->path, 0);
    arena_free(scratch);
    *list = buffer_str(&text);
    return !snapshot.is_cut;
}

// Hashes an entry of Reads.text: a link, and what it leads to. Raises `changed` to their times.
static uint64_t hash_read(Arena *arena, const char *entry, int64_t *changed) {
    const char *real;
    if (path_resolve(arena, entry + 1, &real))
        return 0;
    bool is_listed = *entry != READ_LOOKS;
    FileFacts facts = file_facts(real);
    if (!facts.is_folder || is_listed)
        *changed = MAX(*changed, facts.changed);
    return snapshot_hash_facts(facts, is_listed, str_hash(str_of(real), 0));
}

// The name under which to look again at what an entry names, or NULL when there is no need.
static const char *path_to_watch(Arena *arena, const WatchedBuild *build, const char *entry) {
    const char *const passing[] = {"/proc", "/sys", "/dev", build->scratch};
    const char *path = entry + 1;
    // What a build reads in a copy stands for the original.
    if (*build->origin && path_beneath(build->origin, path))
        path = format(arena, "/%s", path_beneath(build->origin, path));
    for (size_t i = 0; i < COUNT_OF(passing); i++)
        if (path_beneath(passing[i], path) && !path_beneath(build->root, path))
            return NULL;
    const char *real = path_resolve_start(arena, path);
    // A configure step may list tests by reading their source.
    bool is_read_source = *entry == READ_OPENS && strcmp(path_extension(real), ".c") == 0;
    const char *inside = path_beneath(build->root, real);
    if (inside && snapshot_covers(SNAPSHOT_BUILD_INPUTS, inside))
        return is_read_source && file_exists(real) ? real : NULL;
    // The way there may lead through a folder that only the build has.
    return file_exists(path) || !strstr(path, "/../") ? path : real;
}

bool inputs_list_reads(Arena *arena, const WatchedBuild *build, Str *list) {
    Arena *scratch = arena_new();
    Str file = {0};
    Reads *reads = NULL;
    if (!file_read(scratch, build->reads, sizeof *reads, &file) && file.size == sizeof *reads)
        reads = memcpy(NEW(scratch, Reads), file.data, file.size);
    bool is_whole = reads && !reads->is_partial;
    Buffer all = {.arena = arena};
    Map listed = {0};
    buffer_add(&all, *list);
    for (Str old; str_next(list, '\0', &old);)
        map_add(scratch, &listed, str_from(old, INPUT_HASH_DIGITS));
    int64_t changed = 0;
    Str rest = is_whole ? (Str){reads->text, MIN(reads->used, READS_TEXT - 1)} : STR("");
    for (Str entry; str_next(&rest, '\0', &entry);) {
        const char *path = entry.size > 1 && entry.data[1] == '/'
                               ? path_to_watch(scratch, build, str_terminated(scratch, entry))
                               : NULL;
        const char *kept = path ? format(scratch, "%c%s", entry.data[0], path) : NULL;
        if (kept && map_add(scratch, &listed, str_of(kept)))
            buffer_format(&all, "%016" PRIx64 "%s%c", hash_read(scratch, kept, &changed), kept, 0);
    }
    arena_free(scratch);
    *list = buffer_str(&all);
    return is_whole && changed < build->started;
}

bool inputs_are_unchanged(Str list) {
    Arena *arena = arena_new();
    bool is_same = true;
    for (Str entry; is_same && str_next(&list, '\0', &entry);) {
        arena_reset(arena);
        const char *text = str_terminated(arena, entry);
        is_same =
            entry.size > INPUT_HASH_DIGITS + 1 &&
            str_starts_with(
                entry, str_of(format(arena, "%016" PRIx64,
                                     hash_read(arena, text + INPUT_HASH_DIGITS, &(int64_t){0}))));
    }
    arena_free(arena);
    return is_same;
}
