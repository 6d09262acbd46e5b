#include "engine/hint.h"

#include <string.h>

static int by_place(const void *a, const void *b) {
    const Hint *left = a;
    const Hint *right = b;
    int order = strcmp(left->path, right->path);
    order = order ? order : ORDER(left->line, right->line);
    return order ? order : strcmp(left->kind, right->kind);
}

static void add_hint(Arena *arena, Hints *hints, const Step *step, const Splice *splice) {
    Hint hint = {str_terminated(arena, str_of(step->original->path)),
                 text_line_number(step->original->bytes, splice->span.start),
                 str_terminated(arena, str_of(step->mistake))};
    array_each (known, hints)
        if (by_place(known, &hint) == 0)
            return;
    array_push(arena, hints, hint);
}

Hints hints_of(Arena *arena, const Version *version) {
    Hints hints = {0};
    // The further splices of one edit would tell, say, where a statement has to go.
    array_each (step, &version->steps)
        for (size_t i = 0; i < step->splices.count && (i == 0 || step->is_scattered); i++)
            add_hint(arena, &hints, step, &step->splices.items[i]);
    array_sort(&hints, by_place);
    return hints;
}
