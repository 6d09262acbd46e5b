#include "engine/result/title.h"

#include <ctype.h>

size_t title_take_rank(Str *title) {
    size_t digits = title->size;
    while (digits && isdigit((unsigned char)title->data[digits - 1]))
        digits--;
    if (digits == title->size || !str_ends_with(str_slice(*title, 0, digits), STR(" #")))
        return 1;
    size_t rank = 0;
    for (size_t at = digits; at < title->size; at++)
        rank = rank * 10 + (size_t)(title->data[at] - '0');
    title->size = digits - 2;
    return rank;
}

// Moves the span to the next place of `part`, if there is one.
static bool advance(Str text, Str part, Span *span) {
    size_t at = str_find(str_from(text, span->end), part);
    if (at != STR_NOT_FOUND)
        *span = (Span){span->end + (uint32_t)at, span->end + (uint32_t)(at + part.size)};
    return at != STR_NOT_FOUND;
}

Span title_find(Str text, const char *title) {
    Span span = {0};
    Str rest = str_of(title ? title : "");
    // Python joins a class and its method with a dot, and neither has a space.
    char separator = str_contains(rest, STR(" ")) ? '>' : '.';
    for (Str part; str_next(&rest, separator, &part);) {
        part = str_trim(part);
        if (advance(text, part, &span))
            continue;
        size_t rank = title_take_rank(&part);
        while (rank && advance(text, part, &span))
            rank--;
    }
    return span;
}
