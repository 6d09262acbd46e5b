#include "project/cases.h"

#include "os/file.h"
#include "project/case_listing.h"
#include "text/encoding.h"

#include <string.h>

enum { LARGEST_STATUS = 255, MOST_NAMED = 5 };

// Whether a file without a partner only looks like part of a case: a build file, what is expected
// on stderr, or an output.txt among cases that are named by extension.
static bool is_unrelated(const CaseFiles *files, const char *path, bool among_extensions) {
    const char *name = path_name(path);
    return case_name_is_of_a_build(name) ||
           (strstr(name, "stderr") && !files->paths[CASE_ROLE_INPUT].count) ||
           (among_extensions && !files->by_extension && !files->is_nested &&
            !strpbrk(name, "0123456789"));
}

static CaseRole first_role(const CaseFiles *files) {
    CaseRole role = CASE_ROLE_INPUT;
    while (files->paths[role].count == 0)
        role++;
    return role;
}

// The file among `others` that is named as the case is, but for its extension; or NULL.
static const char *find_namesake(const char *folder, const CaseFiles *files, Strings others) {
    array_each (other, &others) {
        Str name = str_of(path_beneath(folder, *other));
        name.size -= strlen(path_extension(*other));
        if (str_is(name, files->name))
            return path_name(*other);
    }
    return NULL;
}

static Error *lacks_partner(Arena *arena, const CaseFiles *files, const char *namesake) {
    CaseRole role = first_role(files);
    const char *path = files->paths[role].items[0];
    bool is_input = role == CASE_ROLE_INPUT;
    const char *partner = files->by_extension
                              ? format(arena, "%s.%s", files->name, is_input ? "out" : "in")
                          : is_input ? "an output file that is named like it"
                                     : "an input file that is named like it";
    const char *hint = namesake && files->by_extension
                           ? format(arena, "if %s is that, rename it to %s", namesake, partner)
                           : format(arena, "add %s, or move %s away%s", partner, path_name(path),
                                    is_input ? "; --reference can supply outputs" : "");
    return error_new(arena, ERROR_INPUT, hint, "%s has no %s", path,
                     is_input ? "expected output" : "input");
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
    TRY(read_role(arena, files, CASE_ROLE_STATUS, &bytes));
    Str digits = str_copy(arena, str_trim(encoding_without_mark(bytes)));
    long value = strtol(digits.data, NULL, 10);
    if (!digits.size || strspn(digits.data, "0123456789") != digits.size || value > LARGEST_STATUS)
        return error_new(arena, ERROR_INPUT, "write one number from 0 to 255 in it",
                         "%s:1: this is not an exit status",
                         files->paths[CASE_ROLE_STATUS].items[0]);
    *status = (int)value;
    return NULL;
}

static Error *read_case(Arena *arena, const CaseFiles *files, Case *read) {
    *read = (Case){.name = files->name,
                   .has_status = files->paths[CASE_ROLE_STATUS].count > 0,
                   .lacks_output = !case_files_are_whole(files)};
    TRY(read_role(arena, files, CASE_ROLE_INPUT, &read->input));
    read->input = as_plain_text(arena, read->input);
    TRY(read_role(arena, files, CASE_ROLE_OUTPUT, &read->expected));
    return read->has_status ? read_status(arena, files, &read->status) : NULL;
}

static bool is_case(const CaseFiles *files, bool needs_output, bool among_extensions) {
    Strings inputs = files->paths[CASE_ROLE_INPUT];
    return case_files_are_whole(files) || (!needs_output && inputs.count &&
                                           !is_unrelated(files, inputs.items[0], among_extensions));
}

typedef struct {
    Array(const CaseFiles *) cases;
    const CaseFiles *incomplete; // the first that is surely meant as a case
    Strings passed_over;
} CaseSelection;

static Error *select_cases(Arena *arena, const char *folder, bool needs_output,
                           CaseSelection *selection) {
    CaseListing listing;
    TRY(case_listing_take(arena, folder, &listing));
    *selection = (CaseSelection){.passed_over = listing.others};
    bool among_extensions = false;
    array_each (files, &listing.groups)
        among_extensions |= is_case(*files, needs_output, false) && (*files)->by_extension;
    array_each (each, &listing.groups) {
        const CaseFiles *files = *each;
        const char *path = files->paths[first_role(files)].items[0];
        if (is_case(files, needs_output, among_extensions))
            array_push(arena, &selection->cases, files);
        else if (!files->is_nested && !is_unrelated(files, path, among_extensions))
            selection->incomplete = selection->incomplete ? selection->incomplete : files;
        else if (!case_name_is_of_a_build(path_name(path)) &&
                 !case_name_is_harmless(path_name(path)))
            array_push(arena, &selection->passed_over, path);
    }
    return NULL;
}

static const char *list_names(Arena *arena, const char *folder, Strings paths) {
    Strings names = {0};
    array_each (path, &paths)
        array_push(arena, &names, path_beneath(folder, *path));
    return strings_summary(arena, names, MOST_NAMED);
}

static Error *load(Arena *arena, const char *folder, bool needs_output, Cases *cases) {
    CaseSelection selection;
    *cases = (Cases){0};
    TRY(select_cases(arena, folder, needs_output, &selection));
    if (selection.incomplete)
        return lacks_partner(arena, selection.incomplete,
                             find_namesake(folder, selection.incomplete, selection.passed_over));
    array_each (files, &selection.cases) {
        Case read;
        TRY(read_case(arena, *files, &read));
        array_push(arena, cases, read);
    }
    if (cases->count)
        return NULL;
    const char *hint = "add pairs of files such as 1.in and 1.out, or input1.txt and output1.txt";
    if (selection.passed_over.count == 0)
        return error_new(arena, ERROR_PROJECT, hint, "%s holds no cases", folder);
    return error_new(arena, ERROR_PROJECT, hint,
                     "%s holds no cases: no input pairs with an expected output by name among %s",
                     folder, list_names(arena, folder, selection.passed_over));
}

const char *cases_note(Arena *arena, const Config *config) {
    CaseSelection selection;
    if (!config->cases || select_cases(arena, config->cases, !config->reference, &selection) ||
        selection.cases.count == 0 || selection.passed_over.count == 0)
        return NULL;
    const char *inside = path_beneath(config->root, config->cases);
    return format(arena,
                  "Some files in %s were passed over, since their names pair no input with an "
                  "expected output, as 1.in and 1.out do: %s.",
                  inside && *inside ? inside : path_name(config->cases),
                  list_names(arena, config->cases, selection.passed_over));
}

Error *cases_load(Arena *arena, const char *folder, Cases *cases) {
    return load(arena, folder, true, cases);
}

Error *cases_load_inputs(Arena *arena, const char *folder, Cases *cases) {
    return load(arena, folder, false, cases);
}

bool cases_may_include(Arena *arena, const char *path) {
    return case_name_loosely(arena, path, LOOSE_WORDS).role != CASE_ROLE_NONE;
}

Strings cases_files(Arena *arena, const char *folder) {
    CaseListing listing;
    Strings paths = {0};
    if (case_listing_take(arena, folder, &listing))
        return paths;
    array_each (files, &listing.groups)
        for (CaseRole role = CASE_ROLE_INPUT; role < CASE_ROLE_NONE; role++)
            array_append(arena, &paths, (*files)->paths[role]);
    return paths;
}
