// Sorts the files of a folder into groups by the case that their names give, then reads each group.
#include "project/cases.h"

#include "base/map.h"
#include "os/file.h"
#include "project/case_name.h"
#include "text/encoding.h"

#include <string.h>

enum { LARGEST_STATUS = 255 };

typedef struct {
    const char *name;
    Strings paths[ROLE_NONE];
    bool by_extension;
} CaseFiles;

typedef struct {
    Arena *arena;
    Map by_name;
    Array(CaseFiles *) groups;
    const char *other_folder; // the first sub-folder that was passed over
} Listing;

static void add_file(Listing *listing, const char *path, CaseName found) {
    Str name = found.name.size ? found.name : STR("input");
    CaseFiles *files = map_get(&listing->by_name, name);
    if (!files) {
        files = NEW(listing->arena, CaseFiles);
        files->name = str_terminated(listing->arena, name);
        map_put(listing->arena, &listing->by_name, name, files);
        array_push(listing->arena, &listing->groups, files);
    }
    files->by_extension |= found.by_extension;
    array_push(listing->arena, &files->paths[found.role], path);
}

static Error *list_files(Listing *listing, const char *folder, CaseRole folder_role) {
    Strings names = {0};
    TRY(folder_list(listing->arena, folder, &names));
    array_each (name, &names) {
        const char *path = path_join(listing->arena, folder, *name);
        if (!file_is_folder(path)) {
            CaseName found = case_name_of_file(*name, folder_role);
            if (found.role != ROLE_NONE)
                add_file(listing, path, found);
        } else if (folder_role == ROLE_NONE && case_role_of_folder(*name) != ROLE_NONE) {
            TRY(list_files(listing, path, case_role_of_folder(*name)));
        } else if (!listing->other_folder && **name != '.') {
            listing->other_folder = path;
        }
    }
    return NULL;
}

static bool is_whole(const CaseFiles *files) {
    return files->paths[ROLE_INPUT].count && files->paths[ROLE_OUTPUT].count;
}

// Whether a file without a partner only looks like part of a case: a build file, or an output.txt
// among cases that are named by extension.
static bool is_bystander(const CaseFiles *files, const char *path, bool among_extensions) {
    const char *name = path_name(path);
    if (str_is_one_of(str_of(name), "a.out Makefile.in config.h.in MANIFEST.in requirements.in "
                                    "config.status gmon.out nohup.out"))
        return true;
    return among_extensions && !files->by_extension && !strpbrk(name, "0123456789");
}

static Error *check_partners(Arena *arena, const CaseFiles *files, bool among_extensions) {
    CaseRole role = ROLE_INPUT;
    while (files->paths[role].count == 0)
        role++;
    const char *path = files->paths[role].items[0];
    if (is_bystander(files, path, among_extensions))
        return NULL;
    bool is_input = role == ROLE_INPUT;
    const char *partner = files->by_extension
                              ? format(arena, "%s.%s", files->name, is_input ? "out" : "in")
                          : is_input ? "an output file that is named like it"
                                     : "an input file that is named like it";
    return error_new(arena, ERROR_INPUT,
                     format(arena, "add %s, or move %s away%s", partner, path_name(path),
                            is_input ? "; --reference can supply outputs" : ""),
                     "%s has no %s", path, is_input ? "expected output" : "input");
}

static Str as_plain_text(Arena *arena, Str bytes) {
    return encoding_with_lf(arena, encoding_without_mark(bytes));
}

// Several files may have one role, such as 1.out and 1.ans, as long as they agree.
static Error *read_role(Arena *arena, const CaseFiles *files, CaseRole role, Str *bytes) {
    static const char *const nouns[] = {"input", "expected output", "exit status"};
    Strings paths = files->paths[role];
    for (size_t i = 0; i < paths.count; i++) {
        Str read;
        TRY(file_read(arena, paths.items[i], CASES_LARGEST_FILE, &read));
        read = encoding_from_utf16(arena, read);
        if (i == 0)
            *bytes = read;
        else if (!str_equal(as_plain_text(arena, read), as_plain_text(arena, *bytes)))
            return error_new(arena, ERROR_INPUT, "keep the right one, and move the other away",
                             "%s and %s differ, and each could be the %s of case %s",
                             paths.items[0], paths.items[i], nouns[role], files->name);
    }
    return NULL;
}

static Error *read_status(Arena *arena, const CaseFiles *files, int *status) {
    Str bytes = {0};
    TRY(read_role(arena, files, ROLE_STATUS, &bytes));
    Str digits = str_copy(arena, str_trim(encoding_without_mark(bytes)));
    long value = strtol(digits.data, NULL, 10);
    if (!digits.size || strspn(digits.data, "0123456789") != digits.size || value > LARGEST_STATUS)
        return error_new(arena, ERROR_INPUT, "write one number from 0 to 255 in it",
                         "%s:1: this is not an exit status", files->paths[ROLE_STATUS].items[0]);
    *status = (int)value;
    return NULL;
}

static Error *read_case(Arena *arena, const CaseFiles *files, Case *read) {
    *read = (Case){.name = files->name,
                   .has_status = files->paths[ROLE_STATUS].count > 0,
                   .lacks_output = !is_whole(files)};
    TRY(read_role(arena, files, ROLE_INPUT, &read->input));
    read->input = as_plain_text(arena, read->input);
    TRY(read_role(arena, files, ROLE_OUTPUT, &read->expected));
    return read->has_status ? read_status(arena, files, &read->status) : NULL;
}

static int compare_groups(const void *a, const void *b) {
    return case_name_order((*(CaseFiles *const *)a)->name, (*(CaseFiles *const *)b)->name);
}

static bool is_case(const CaseFiles *files, bool needs_output, bool among_extensions) {
    Strings inputs = files->paths[ROLE_INPUT];
    return is_whole(files) || (!needs_output && inputs.count &&
                               !is_bystander(files, inputs.items[0], among_extensions));
}

static Error *load(Arena *arena, const char *folder, bool needs_output, Cases *cases) {
    Listing listing = {.arena = arena};
    TRY(list_files(&listing, folder, ROLE_NONE));
    array_sort(&listing.groups, compare_groups);
    bool among_extensions = false;
    array_each (files, &listing.groups)
        among_extensions |= is_case(*files, needs_output, false) && (*files)->by_extension;

    *cases = (Cases){0};
    array_each (files, &listing.groups) {
        if (is_case(*files, needs_output, among_extensions)) {
            Case read;
            TRY(read_case(arena, *files, &read));
            array_push(arena, cases, read);
        } else {
            TRY(check_partners(arena, *files, among_extensions));
        }
    }
    if (cases->count)
        return NULL;
    const char *hint = "add pairs of files such as 1.in and 1.out, or input1.txt and output1.txt";
    if (listing.other_folder)
        hint = format(arena, "%s; if they are in %s, name that folder", hint, listing.other_folder);
    return error_new(arena, ERROR_PROJECT, hint, "%s holds no cases", folder);
}

Error *cases_load(Arena *arena, const char *folder, Cases *cases) {
    return load(arena, folder, true, cases);
}

Error *cases_load_inputs(Arena *arena, const char *folder, Cases *cases) {
    return load(arena, folder, false, cases);
}

Strings cases_files(Arena *arena, const char *folder) {
    Listing listing = {.arena = arena};
    Strings paths = {0};
    if (list_files(&listing, folder, ROLE_NONE))
        return paths;
    array_each (files, &listing.groups)
        for (CaseRole role = ROLE_INPUT; role < ROLE_NONE; role++)
            array_each (path, &(*files)->paths[role])
                array_push(arena, &paths, *path);
    return paths;
}
