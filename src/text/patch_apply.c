// Each hunk goes to the place nearest its stated line where its old lines stand. Where none has
// them byte for byte, they may differ in line ends, and the added lines then take the file's.
#include "text/patch.h"

#include "text/hunk.h"

typedef struct {
    Strs lines;
    size_t done;     // the lines that are already in `out`, or dropped
    ptrdiff_t drift; // how far the last hunk had moved
    Buffer out;
} Target;

static Str without_return(Str text) {
    return str_ends_with(text, STR("\r")) ? str_slice(text, 0, text.size - 1) : text;
}

static bool line_matches(const HunkLine *wanted, Str line, bool any_newline) {
    if (wanted->has_newline != str_ends_with(line, STR("\n")))
        return false;
    line.size -= wanted->has_newline;
    return any_newline ? str_equal(without_return(line), without_return(wanted->text))
                       : str_equal(line, wanted->text);
}

static bool fits_at(const Target *target, const Hunk *hunk, size_t at, bool any_newline) {
    bool ends_file = false;
    for (size_t i = 0; i < hunk->lines.count; i++) {
        const HunkLine *line = &hunk->lines.items[i];
        ends_file |= !line->has_newline;
        if (line->sign != '+' && !line_matches(line, target->lines.items[at++], any_newline))
            return false;
    }
    return !ends_file || at == target->lines.count;
}

static bool find_place(const Target *target, const Hunk *hunk, bool any_newline, size_t *at) {
    if (hunk->old_count > target->lines.count - target->done)
        return false;
    size_t first = target->done;
    size_t last = target->lines.count - hunk->old_count;
    size_t stated = (size_t)MAX((ptrdiff_t)hunk->old_start + target->drift, 0);
    if (hunk->old_count == 0) { // nothing could show that it has moved
        *at = stated;
        return stated >= first && stated <= last && fits_at(target, hunk, stated, any_newline);
    }
    stated = MIN(MAX(stated, first), last);
    for (size_t away = 0; away <= MAX(stated - first, last - stated); away++) {
        *at = stated + away;
        if (away <= last - stated && fits_at(target, hunk, *at, any_newline))
            return true;
        *at = stated - away;
        if (away && away <= stated - first && fits_at(target, hunk, *at, any_newline))
            return true;
    }
    return false;
}

static void copy_until(Target *target, size_t end) {
    for (; target->done < end; target->done++)
        buffer_add(&target->out, target->lines.items[target->done]);
}

static bool apply_hunk(Target *target, const Hunk *hunk) {
    size_t at;
    bool exact = find_place(target, hunk, false, &at);
    if (!exact && !find_place(target, hunk, true, &at))
        return false;
    bool add_return = !exact && str_ends_with(target->lines.items[at], STR("\r\n"));
    target->drift = (ptrdiff_t)at - (ptrdiff_t)hunk->old_start;
    copy_until(target, at);
    for (size_t i = 0; i < hunk->lines.count; i++) {
        const HunkLine *line = &hunk->lines.items[i];
        if (line->sign == ' ') {
            copy_until(target, target->done + 1);
        } else if (line->sign == '-') {
            target->done++;
        } else {
            buffer_add(&target->out, exact ? line->text : without_return(line->text));
            if (line->has_newline)
                buffer_add_string(&target->out, add_return ? "\r\n" : "\n");
        }
    }
    return true;
}

Error *patch_apply(Arena *arena, const FilePatch *patch, Str before, Str *after) {
    const char *hint = "check that the patch was made for this version of the file, and that it "
                       "is not applied already";
    if (!patch->old_path && before.size)
        return error_new(arena, ERROR_INPUT, hint, "the patch creates %s, which exists already",
                         patch->new_path);
    Target target = {.lines = text_lines(arena, before), .out = {.arena = arena}};
    for (size_t i = 0; i < patch->hunks.count; i++) {
        const Hunk *hunk = &patch->hunks.items[i];
        if (!apply_hunk(&target, hunk))
            return error_new(arena, ERROR_INPUT, hint,
                             "%s: this hunk does not match %s at line %zu or anywhere else",
                             hunk->place, patch->old_path ? patch->old_path : patch->new_path,
                             hunk->old_start + 1);
    }
    copy_until(&target, target.lines.count);
    if (!patch->new_path && target.out.size)
        return error_new(arena, ERROR_INPUT, hint,
                         "the patch deletes %s, which has lines that the patch lacks",
                         patch->old_path);
    *after = buffer_str(&target.out);
    return NULL;
}
