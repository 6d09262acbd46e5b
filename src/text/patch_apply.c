// Each hunk goes to the place nearest its stated line where its old lines stand; they may have lost
// the blanks at their ends. Where none has them with the same line ends, those may differ, and the
// added lines then take the file's.
#include "text/patch.h"

static const char *const MISMATCH_HINT =
    "check that the patch was made for this version of the file, and "
    "that it is not applied already";

typedef struct {
    Strs lines;
    size_t done;     // the lines that are already in `out`, or dropped
    ptrdiff_t drift; // how far the last hunk had moved
    Buffer out;
} PatchedFile;

typedef enum {
    MATCH_NEWLINES,
    MATCH_ANY_NEWLINE,
    MATCH_ANY_SPACE, // only to name a cause: the added lines may be as wrong as the others
} Strictness;

static Str without_return(Str text) {
    return str_ends_with(text, STR("\r")) ? str_slice(text, 0, text.size - 1) : text;
}

static Str after_space(Str text) {
    text = str_trim(text);
    while (str_starts_with(text, STR("\xC2\xA0")))
        text = str_trim(str_from(text, 2));
    return text;
}

static bool equal_but_for_space(Str a, Str b) {
    for (;; a = str_from(a, 1), b = str_from(b, 1)) {
        a = after_space(a);
        b = after_space(b);
        if (!a.size || !b.size || a.data[0] != b.data[0])
            return !a.size && !b.size;
    }
}

static bool line_matches(const HunkLine *wanted, Str line, Strictness match) {
    if (wanted->has_newline != str_ends_with(line, STR("\n")))
        return false;
    line.size -= wanted->has_newline;
    if (match == MATCH_ANY_SPACE)
        return equal_but_for_space(line, wanted->text);
    Str text = without_return(wanted->text);
    if (match == MATCH_NEWLINES &&
        str_ends_with(line, STR("\r")) != str_ends_with(wanted->text, STR("\r")))
        return false;
    return str_starts_with(line, text) && str_trim(str_from(line, text.size)).size == 0;
}

static bool fits_at(const PatchedFile *file, const Hunk *hunk, size_t at, Strictness match) {
    bool ends_file = false;
    for (size_t i = 0; i < hunk->lines.count; i++) {
        const HunkLine *line = &hunk->lines.items[i];
        ends_file |= !line->has_newline;
        if (line->sign != '+' && !line_matches(line, file->lines.items[at++], match))
            return false;
    }
    return !ends_file || at == file->lines.count;
}

static bool find_place(const PatchedFile *file, const Hunk *hunk, Strictness match, size_t *at) {
    if (hunk->old_count > file->lines.count - file->done)
        return false;
    size_t first = file->done;
    size_t last = file->lines.count - hunk->old_count;
    size_t stated = (size_t)MAX((ptrdiff_t)hunk->old_start + file->drift, 0);
    if (hunk->old_count == 0) { // nothing could show that it has moved
        *at = stated;
        return stated >= first && stated <= last && fits_at(file, hunk, stated, match);
    }
    stated = MIN(MAX(stated, first), last);
    for (size_t away = 0; away <= MAX(stated - first, last - stated); away++) {
        *at = stated + away;
        if (away <= last - stated && fits_at(file, hunk, *at, match))
            return true;
        *at = stated - away;
        if (away && away <= stated - first && fits_at(file, hunk, *at, match))
            return true;
    }
    return false;
}

static void copy_until(PatchedFile *file, size_t end) {
    for (; file->done < end; file->done++)
        buffer_add(&file->out, file->lines.items[file->done]);
}

static bool apply_hunk(PatchedFile *file, const Hunk *hunk) {
    size_t at;
    bool exact = find_place(file, hunk, MATCH_NEWLINES, &at);
    if (!exact && !find_place(file, hunk, MATCH_ANY_NEWLINE, &at))
        return false;
    bool add_return = !exact && str_ends_with(file->lines.items[at], STR("\r\n"));
    file->drift = (ptrdiff_t)at - (ptrdiff_t)hunk->old_start;
    copy_until(file, at);
    for (size_t i = 0; i < hunk->lines.count; i++) {
        const HunkLine *line = &hunk->lines.items[i];
        if (line->sign == ' ') {
            copy_until(file, file->done + 1);
        } else if (line->sign == '-') {
            file->done++;
        } else {
            buffer_add(&file->out, exact ? line->text : without_return(line->text));
            if (line->has_newline)
                buffer_add_string(&file->out, add_return ? "\r\n" : "\n");
        }
    }
    return true;
}

static const char *path_of(const FilePatch *patch) {
    return patch->old_path ? patch->old_path : patch->new_path;
}

static Error *mismatch_error(Arena *arena, const PatchedFile *file, const Hunk *hunk,
                             const char *path) {
    Hunk given = *hunk;
    given.lines.count -= hunk->presumed;
    given.old_count -= hunk->presumed;
    size_t at;
    if (hunk->presumed && find_place(file, &given, MATCH_ANY_NEWLINE, &at))
        return error_new(arena, ERROR_INPUT, "copy the whole patch",
                         "%s: this hunk is cut short, by more than blank lines", hunk->place);
    if (find_place(file, hunk, MATCH_ANY_SPACE, &at))
        return error_new(
            arena, ERROR_INPUT,
            "copying from a terminal, a mail or a web page can change tabs and "
            "spaces; use the patch as a file, and check that it is not applied already",
            "%s: this hunk differs from %s at line %zu only in white space", hunk->place, path,
            at + 1);
    array_each (line, &hunk->lines)
        if (line->sign != '+' && str_contains(line->text, STR("=3D")))
            return error_new(arena, ERROR_INPUT, "use the whole mail, with its headers",
                             "%s: this hunk does not match %s, and seems to be quoted-printable",
                             hunk->place, path);
    return error_new(arena, ERROR_INPUT, MISMATCH_HINT,
                     "%s: this hunk does not match %s at line %zu or anywhere else", hunk->place,
                     path, hunk->old_start + 1);
}

static Error *apply_hunks(Arena *arena, const FilePatch *patch, Str before, Str *after) {
    PatchedFile file = {.lines = text_lines(arena, before), .out = {.arena = arena}};
    for (size_t i = 0; i < patch->hunks.count; i++) {
        const Hunk *hunk = &patch->hunks.items[i];
        if (!apply_hunk(&file, hunk))
            return mismatch_error(arena, &file, hunk, path_of(patch));
    }
    copy_until(&file, file.lines.count);
    *after = buffer_str(&file.out);
    return NULL;
}

// A binary hunk has no context, but the way back must lead to the file that is there.
static Error *apply_binary(Arena *arena, const FilePatch *patch, Str before, Str *after) {
    Str original = before;
    BinaryResult result = binary_apply(arena, &patch->forward, before, after);
    if (result == BINARY_DONE && patch->backward.packed.data)
        result = binary_apply(arena, &patch->backward, *after, &original);
    if (result == BINARY_TOO_LARGE)
        return error_new(arena, ERROR_INPUT, "leave that file out of the patch",
                         "%s: %s is larger than the limit of %d MiB", patch->place, path_of(patch),
                         BINARY_LARGEST >> 20);
    if (result == BINARY_DAMAGED)
        return error_new(arena, ERROR_INPUT, "make the patch again with `git diff --binary`",
                         "%s: the binary hunk for %s is damaged", patch->place, path_of(patch));
    if (result == BINARY_OTHER_FILE || !str_equal(original, before))
        return error_new(arena, ERROR_INPUT, MISMATCH_HINT,
                         "%s: this binary hunk does not match %s", patch->place, path_of(patch));
    return NULL;
}

Error *patch_apply(Arena *arena, const FilePatch *patch, Str before, Str *after) {
    if (!patch->old_path && before.size)
        return error_new(arena, ERROR_INPUT, MISMATCH_HINT,
                         "the patch creates %s, which exists already", patch->new_path);
    if (patch->lacks_content)
        *after = patch->new_path ? before : STR("");
    else if (patch->forward.packed.data)
        TRY(apply_binary(arena, patch, before, after));
    else
        TRY(apply_hunks(arena, patch, before, after));
    if (!patch->new_path && after->size)
        return error_new(arena, ERROR_INPUT, MISMATCH_HINT,
                         "the patch deletes %s, which has lines that the patch lacks",
                         patch->old_path);
    return NULL;
}
