#include "engine/title.h"

Span title_find(Str text, const char *title) {
    Span span = {0};
    Str rest = str_of(title ? title : "");
    // Python joins a class and its method with a dot, and neither has a space.
    char separator = str_contains(rest, STR(" ")) ? '>' : '.';
    for (Str part; str_next(&rest, separator, &part);) {
        part = str_trim(part);
        size_t at = str_find(str_from(text, span.end), part);
        if (at != STR_NOT_FOUND)
            span = (Span){span.end + (uint32_t)at, span.end + (uint32_t)(at + part.size)};
    }
    return span;
}
