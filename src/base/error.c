#include "base/error.h"

Error *error_new(Arena *arena, ErrorKind kind, const char *hint, const char *pattern, ...) {
    Error *error = NEW(arena, Error);
    va_list arguments;
    va_start(arguments, pattern);
    error->message = format_list(arena, pattern, arguments);
    va_end(arguments);
    error->kind = kind;
    error->hint = str_terminated(arena, str_of(hint));
    return error;
}

Error *error_copy(Arena *arena, const Error *error) {
    return error ? error_new(arena, error->kind, error->hint, "%s", error->message) : NULL;
}

const char *error_headline(Arena *arena, const Error *error) {
    Str line = str_of(error->message);
    line.size = MIN(line.size, str_find(line, STR("\n")));
    return str_terminated(arena, str_slice(line, 0, line.size - str_ends_with(line, STR(":"))));
}
