// Each slot is an archive and a description. That has four entries, as in a log: a header, the
// hashes and paths of the files that it was made from, its outputs, and what it has skipped.
#include "run/project/kept_builds.h"

#include "os/file.h"
#include "run/project/cache.h"
#include "run/project/checks.h"
#include "sandbox/relocate.h"

#include <inttypes.h>
#include <string.h>

// The slots of this run's switched builds come first, and then those from the store.
enum { SWITCHED_SLOTS = 3, STORED_BUILDS = 2, PLAIN_SLOT = SWITCHED_SLOTS + STORED_BUILDS };
enum { LARGEST_STORED = 64 << 20 };
enum { ENTRY_HEADER, ENTRY_FILES, ENTRY_OUTPUTS, ENTRY_SKIPPED, ENTRY_COUNT };
enum { HEADER_KIND, HEADER_STATE, HEADER_ORIGIN, HEADER_COUNT };
enum { PART_DESCRIPTION, PART_ARCHIVE, PART_COUNT };

// It has a byte for each switched build that has succeeded in this box.
static const char tally[] = "kept-tally";

static const char *name_of(Arena *arena, size_t slot, const char *extension) {
    return format(arena, "kept-%zu%s", slot, extension);
}

static const char *path_of(const Builder *builder, size_t slot, const char *extension) {
    return path_join(builder->arena, box_shelf(builder->box),
                     name_of(builder->arena, slot, extension));
}

// Builds of one kind have the same flags and steps.
static const char *kind_of(const Builder *builder) {
    const char *kind = !builder->build->switched                      ? "plain"
                       : builder->build->flavour == PROJECT_OPTIMISED ? "optimised"
                       : builder_stops_tests(builder)                 ? "untested"
                                                                      : "unoptimised";
    return builder->build->has_hooks ? format(builder->arena, "%s with checks %d", kind,
                                              checks_known(builder->arena, builder->box).level)
                                     : kind;
}

static const char *file_entry(Arena *arena, const char *path, Str bytes) {
    return format(arena, "%016" PRIx64 "%s", bytes.data ? str_hash(bytes, 0) : 0, path);
}

// The build's own files, and the user's that are compiled.
static Strings files_of(const Builder *builder) {
    Arena *arena = builder->arena;
    Arena *scratch = arena_new();
    Strings files = {0};
    Map own = {0};
    array_each (file, &builder->build->files) {
        map_add(arena, &own, str_of(file->path));
        array_push(arena, &files, file_entry(arena, file->path, file->bytes));
    }
    array_each (path, &builder->project->compiled.sources) {
        arena_reset(scratch);
        if (!map_get(&own, str_of(*path)))
            array_push(
                arena, &files,
                file_entry(arena, *path, file_text(scratch, builder->target->config->root, *path)));
    }
    arena_free(scratch);
    return files;
}

// The paths of the entries that only one of the two lists has.
static Strings differences(Arena *arena, Strings a, Strings b) {
    Map counts = {0};
    Map listed = {0};
    Strings all = {0};
    Strings paths = {0};
    strings_append(arena, &all, a);
    strings_append(arena, &all, b);
    array_each (entry, &all)
        map_count(arena, &counts, str_of(*entry));
    array_each (entry, &all)
        if (map_count(arena, &counts, str_of(*entry)) == 1 && strlen(*entry) > INPUT_HASH_DIGITS &&
            map_add(arena, &listed, str_of(*entry + INPUT_HASH_DIGITS)))
            array_push(arena, &paths, *entry + INPUT_HASH_DIGITS);
    return paths;
}

// Roughly, in files to compile. SIZE_MAX when one may be a part of the build, such as the Makefile.
static size_t cost_of(const Builder *builder, Strings changed) {
    const CompiledFiles *compiled = &builder->project->compiled;
    size_t cost = 0;
    array_each (path, &changed) {
        if (!path_has_extension(*path, ".h " COMPILED_EXTENSIONS))
            return SIZE_MAX;
        cost += compiled_is_source(compiled, *path) ? 1 : compiled->sources.count;
    }
    return cost;
}

// Its `archive` is NULL when the slot has no build of this kind.
static KeptBuild read_slot(const Builder *builder, size_t slot, Strings files) {
    Arena *arena = builder->arena;
    LogEntries entries = log_entries(arena, project_read_log(arena, path_of(builder, slot, "")));
    if (entries.count != ENTRY_COUNT || entries.items[ENTRY_HEADER].count != HEADER_COUNT)
        return (KeptBuild){0};
    const char **header = entries.items[ENTRY_HEADER].items;
    if (strcmp(header[HEADER_KIND], kind_of(builder)) != 0)
        return (KeptBuild){0};
    return (KeptBuild){path_of(builder, slot, ".tar"),
                       header[HEADER_ORIGIN] + 1,
                       strcmp(header[HEADER_STATE], "stored") == 0,
                       strcmp(header[HEADER_STATE], "failed") != 0,
                       differences(arena, entries.items[ENTRY_FILES], files),
                       entries.items[ENTRY_OUTPUTS],
                       entries.items[ENTRY_SKIPPED],
                       slot};
}

static Str describe(const Builder *builder, const KeptBuild *made, Strings files,
                    const char *state) {
    Arena *arena = builder->arena;
    // An empty string would end the entry.
    const char *origin = format(arena, "=%s", relocate_origin(builder->box));
    Strings entries[] = {[ENTRY_HEADER] = STRINGS(kind_of(builder), state, origin),
                         [ENTRY_FILES] = files,
                         [ENTRY_OUTPUTS] = made->outputs,
                         [ENTRY_SKIPPED] = made->skipped};
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < ENTRY_COUNT; i++) {
        buffer_add(&text, strings_with_nuls(arena, entries[i]));
        buffer_add_byte(&text, 0);
    }
    return buffer_str(&text);
}

// Without translating the paths in it, as shelf_write would.
static Error *write_slot(const Builder *builder, size_t slot, const char *extension, Str bytes) {
    file_remove(path_of(builder, slot, extension));
    return file_write(builder->arena, path_of(builder, slot, extension), bytes);
}

static bool uses_store(const Builder *builder) {
    return builder->build->switched &&
           path_beneath(box_shelf(builder->box), builder->project->base_archive);
}

static void take_from_store(const Builder *builder) {
    const char *shelf = box_shelf(builder->box);
    if (!uses_store(builder) || file_exists(path_join(builder->arena, shelf, tally)) ||
        shelf_write(builder->arena, builder->box, tally, STR("")))
        return;
    Arena *scratch = arena_new();
    for (size_t slot = SWITCHED_SLOTS; slot < PLAIN_SLOT; slot++) {
        Strs parts = cache_recall(scratch, builder->project, name_of(scratch, slot, ""));
        if (parts.count != PART_COUNT ||
            write_slot(builder, slot, ".tar", parts.items[PART_ARCHIVE]) ||
            write_slot(builder, slot, "", parts.items[PART_DESCRIPTION]))
            file_remove(path_of(builder, slot, ""));
    }
    arena_free(scratch);
}

KeptBuild kept_nearest(const Builder *builder) {
    Arena *arena = builder->arena;
    if (!builder->build->switched && !file_exists(path_of(builder, PLAIN_SLOT, "")))
        return (KeptBuild){0};
    take_from_store(builder);
    Strings files = files_of(builder);
    if (!builder->build->switched) {
        KeptBuild plain = read_slot(builder, PLAIN_SLOT, files);
        return plain.changed.count == 0 ? plain : (KeptBuild){0};
    }
    Strings own = {0};
    array_each (file, &builder->build->files)
        array_push(arena, &own, file->path);
    KeptBuild nearest = {0};
    size_t least = MIN(cost_of(builder, own), SIZE_MAX - 1);
    for (size_t slot = 0; slot < PLAIN_SLOT; slot++) {
        KeptBuild kept = read_slot(builder, slot, files);
        size_t cost = kept.archive ? cost_of(builder, kept.changed) : SIZE_MAX;
        if (cost < least || (cost == least && !nearest.archive)) {
            nearest = kept;
            least = cost;
        }
    }
    return nearest;
}

// The slot that was used longest ago, apart from that of `start`, which counts as used now.
static size_t choose_slot(const Builder *builder, const KeptBuild *start) {
    size_t chosen = SIZE_MAX;
    for (size_t slot = 0; slot < SWITCHED_SLOTS; slot++) {
        const char *path = path_of(builder, slot, "");
        if (start->archive && slot == start->slot) {
            if (write_slot(builder, slot, "", project_read_log(builder->arena, path)))
                return slot;
        } else if (chosen == SIZE_MAX ||
                   file_facts(path).modified < file_facts(path_of(builder, chosen, "")).modified) {
            chosen = slot;
        }
    }
    return chosen;
}

// The next run is likely to begin with the same builds: for coverage, and for its first round.
static Error *add_to_store(const Builder *builder, const KeptBuild *start, Str description,
                           bool is_current) {
    Arena *arena = builder->arena;
    const char *shelf = box_shelf(builder->box);
    size_t count = file_facts(path_join(arena, shelf, tally)).size;
    if (!uses_store(builder) || !builder->project->key.kind || count >= STORED_BUILDS)
        return NULL;
    TRY(shelf_write(arena, builder->box, tally, str_of(format(arena, "%*s", (int)count + 1, ""))));
    if (is_current && start->slot == SWITCHED_SLOTS + count)
        return NULL;
    const char *archive = path_join(arena, shelf, "kept-stored.tar");
    TRY(archive_pack(builder->arena, builder->box, archive,
                     (ArchiveChoice){builder->project->made, .is_by_content = true}));
    Arena *scratch = arena_new();
    Str parts[PART_COUNT] = {[PART_DESCRIPTION] = description};
    if (!file_read(scratch, archive, LARGEST_STORED, &parts[PART_ARCHIVE]))
        cache_keep(builder->project, name_of(arena, SWITCHED_SLOTS + count, ""),
                   (Strs){parts, PART_COUNT});
    arena_free(scratch);
    file_remove(archive);
    return NULL;
}

Error *kept_add(const Builder *builder, const KeptBuild *start, KeptBuild made, bool is_current) {
    const Build *build = builder->build;
    if (!build->switched && (!build->succeeded || made.skipped.count == 0 || is_current))
        return NULL;
    size_t slot = build->switched ? choose_slot(builder, start) : PLAIN_SLOT;
    Strings files = files_of(builder);
    if (is_current && !start->needs_base) {
        slot = start->slot;
    } else {
        file_remove(path_of(builder, slot, ""));
        TRY(builder_pack(builder, path_of(builder, slot, ".tar"), true));
        TRY(write_slot(builder, slot, "",
                       describe(builder, &made, files, build->succeeded ? "built" : "failed")));
    }
    if (!build->switched || !build->succeeded)
        return NULL;
    builder->products->archive = path_of(builder, slot, ".tar");
    return add_to_store(builder, start, describe(builder, &made, files, "stored"), is_current);
}
