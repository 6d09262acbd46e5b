// Files pair up by the strict reading of their names first. Only those that are left over are read
// more loosely, so a loose reading never changes a case that the strict one has found.
#include "project/case_listing.h"

#include "base/map.h"
#include "os/file.h"
#include "project/snapshot.h"

#include <string.h>

typedef struct {
    const char *path;
    CaseFiles *group; // NULL while it has no role
    CaseRole role;
} ListedFile;

typedef Array(ListedFile *) ListedFiles;

typedef struct {
    Arena *arena;
    const char *top;
    ListedFiles files;
    Map by_name; // of CaseFiles
    Map entered; // folders, with no links
    CaseListing *listing;
} Lister;

typedef struct {
    const char *path;
    const char *prefix; // of its cases' names: the folders that lead to it, but one with a role
    CaseRole role;
} ListedFolder;

bool case_files_are_whole(const CaseFiles *files) {
    return files->paths[CASE_ROLE_INPUT].count && files->paths[CASE_ROLE_OUTPUT].count;
}

static CaseFiles *group_named(Lister *lister, const char *name) {
    CaseFiles *files = map_get(&lister->by_name, str_of(name));
    if (!files) {
        files = NEW(lister->arena, CaseFiles);
        files->name = name;
        map_put(lister->arena, &lister->by_name, str_of(name), files);
        array_push(lister->arena, &lister->listing->groups, files);
    }
    return files;
}

static const char *beneath(Arena *arena, const char *prefix, Str name) {
    return format(arena, "%s%s%.*s", prefix, *prefix && name.size ? "/" : "", STR_ARG(name));
}

static void add_file(Lister *lister, const ListedFolder *folder, const char *name) {
    Arena *arena = lister->arena;
    CaseName found = case_name_of_file(name, folder->role);
    if (*folder->prefix && str_is_one_of(str_of(name), "status status.txt"))
        found = (CaseName){CASE_ROLE_STATUS};
    ListedFile file = {path_join(arena, folder->path, name), .role = found.role};
    if (found.role != CASE_ROLE_NONE) {
        const char *whole = beneath(arena, folder->prefix, found.name);
        file.group = group_named(lister, *whole ? whole : "input");
        file.group->by_extension |= found.by_extension;
        file.group->is_nested = *folder->prefix;
        array_push(arena, &file.group->paths[found.role], file.path);
    }
    if (file.group || !case_name_is_harmless(name))
        array_push(arena, &lister->files, arena_copy(arena, &file, sizeof file));
}

static Error *add_folder(Lister *lister, const ListedFolder *folder) {
    Arena *arena = lister->arena;
    Strings names = {0};
    const char *resolved;
    TRY(folder_list(arena, folder->path, &names));
    TRY(path_resolve(arena, folder->path, &resolved));
    if (!map_add(arena, &lister->entered, str_of(resolved)))
        return NULL;
    array_each (name, &names) {
        ListedFolder inner = {path_join(arena, folder->path, *name), folder->prefix, folder->role};
        if (!file_is_folder(inner.path)) {
            add_file(lister, folder, *name);
        } else if (**name != '.' && !str_is_one_of(str_of(*name), "__MACOSX CMakeFiles") &&
                   !snapshot_holds_packages(arena, inner.path)) {
            inner.role = inner.role == CASE_ROLE_NONE ? case_role_of_folder(*name) : inner.role;
            if (inner.role == folder->role)
                inner.prefix = beneath(arena, inner.prefix, str_of(*name));
            TRY(add_folder(lister, &inner));
        }
    }
    return NULL;
}

static void move_file(Arena *arena, ListedFile *file, CaseFiles *group, CaseRole role) {
    if (file->group)
        file->group->paths[file->role].count = 0;
    *file = (ListedFile){file->path, group, role};
    array_push(arena, &group->paths[role], file->path);
}

// no_solution.txt is the input for no_solution.out, whatever its words would say of another file.
static void pair_by_stem(Lister *lister) {
    Arena *arena = lister->arena;
    ListedFiles inputs = {0};
    Array(CaseFiles *) groups = {0};
    array_each (each, &lister->files) {
        ListedFile *file = *each;
        const char *stem = case_name_of_data(arena, path_beneath(lister->top, file->path));
        CaseFiles *group = stem ? map_get(&lister->by_name, str_of(stem)) : NULL;
        if (!group || !group->paths[CASE_ROLE_OUTPUT].count ||
            group->paths[CASE_ROLE_INPUT].count ||
            case_name_is_of_a_build(path_name(group->paths[CASE_ROLE_OUTPUT].items[0])) ||
            (file->group && (file->role != CASE_ROLE_INPUT || case_files_are_whole(file->group))))
            continue;
        array_push(arena, &inputs, file);
        array_push(arena, &groups, group);
    }
    for (size_t i = 0; i < inputs.count; i++)
        move_file(arena, inputs.items[i], groups.items[i], CASE_ROLE_INPUT);
}

// The files that one loose reading gives the same key.
typedef struct {
    ListedFiles by_role[CASE_ROLE_NONE + 1];
} LooseGroup;

// A file whose name says nothing is the input, where no other is.
static void join(Lister *lister, LooseGroup *match, Looseness looseness) {
    Arena *arena = lister->arena;
    if (match->by_role[CASE_ROLE_INPUT].count == 0)
        match->by_role[CASE_ROLE_INPUT] = match->by_role[CASE_ROLE_NONE];
    if (match->by_role[CASE_ROLE_INPUT].count == 0 || match->by_role[CASE_ROLE_OUTPUT].count == 0)
        return;
    const char *input = path_beneath(lister->top, match->by_role[CASE_ROLE_INPUT].items[0]->path);
    CaseFiles *group = NEW(arena, CaseFiles);
    for (CaseRole role = CASE_ROLE_INPUT; role < CASE_ROLE_NONE; role++)
        array_each (file, &match->by_role[role])
            move_file(arena, *file, group, role);
    const char *name = case_name_loosely(arena, input, looseness).name;
    const CaseFiles *namesake = map_get(&lister->by_name, str_of(name));
    group->name = !*name || (namesake && namesake->paths[CASE_ROLE_INPUT].count) ? input : name;
    map_put(arena, &lister->by_name, str_of(group->name), group);
    array_push(arena, &lister->listing->groups, group);
}

static void pair_loosely(Lister *lister, Looseness looseness) {
    Arena *arena = lister->arena;
    Map by_key = {0};
    Array(LooseGroup *) matches = {0};
    array_each (each, &lister->files) {
        ListedFile *file = *each;
        if ((file->group && case_files_are_whole(file->group)) ||
            case_name_is_of_a_build(path_name(file->path)))
            continue;
        LooseName loose =
            case_name_loosely(arena, path_beneath(lister->top, file->path), looseness);
        CaseRole role = file->group ? file->role : loose.role;
        // data.txt and key.txt have nothing in common that would make them a case.
        if ((role == CASE_ROLE_NONE && !loose.may_be_input) ||
            (looseness == LOOSE_RARE_WORDS && !*loose.key))
            continue;
        LooseGroup *match = map_get(&by_key, str_of(loose.key));
        if (!match) {
            map_put(arena, &by_key, str_of(loose.key), match = NEW(arena, LooseGroup));
            array_push(arena, &matches, match);
        }
        array_push(arena, &match->by_role[role], file);
    }
    array_each (match, &matches)
        join(lister, *match, looseness);
}

static int compare_groups(const void *a, const void *b) {
    return case_name_order((*(CaseFiles *const *)a)->name, (*(CaseFiles *const *)b)->name);
}

// A built program has no extension either.
static bool is_program(Arena *arena, const char *path) {
    return !strpbrk(path_name(path), ".0123456789") && path_find_program(arena, path);
}

Error *case_listing_take(Arena *arena, const char *folder, CaseListing *listing) {
    *listing = (CaseListing){0};
    Lister lister = {arena, folder, .listing = listing};
    TRY(add_folder(&lister, &(ListedFolder){folder, "", CASE_ROLE_NONE}));
    pair_by_stem(&lister);
    for (Looseness looseness = LOOSE_WORDS; looseness <= LOOSE_RARE_WORDS; looseness++)
        pair_loosely(&lister, looseness);
    size_t kept = 0;
    array_each (group, &listing->groups) {
        const Strings *paths = (*group)->paths;
        if (paths[CASE_ROLE_INPUT].count + paths[CASE_ROLE_OUTPUT].count +
            paths[CASE_ROLE_STATUS].count)
            listing->groups.items[kept++] = *group;
    }
    listing->groups.count = kept;
    array_sort(&listing->groups, compare_groups);
    array_each (file, &lister.files)
        if (!(*file)->group && !is_program(arena, (*file)->path))
            array_push(arena, &listing->others, (*file)->path);
    return NULL;
}
