#include "run/fallback.h"

enum { LONGEST_CAUSE = 160 };

// The first line that names an exception; empty when there is none.
static Str cause_in(const Error *error) {
    Str rest = str_of(error->message);
    for (Str line; str_next(&rest, '\n', &line);)
        if (str_contains(line, STR("Error: ")) || str_contains(line, STR("Error [")))
            return str_trim(line);
    return STR("");
}

const char *fallback_note(Arena *arena, const Error *first) {
    Str cause = cause_in(first);
    return format(arena,
                  "darn could not start the tests in its own way (%.*s), so it runs the project's "
                  "own command, which is slower.",
                  STR_ARG(cause.size && cause.size <= LONGEST_CAUSE
                              ? cause
                              : str_of(error_headline(arena, first))));
}

Error *fallback_error(Arena *arena, Error *first, const Error *second) {
    Str cause = cause_in(second);
    Str said = cause;
    str_next(&said, ':', &(Str){0});
    if (str_contains(str_of(first->message), str_trim(said)) || cause.size == 0)
        return first;
    return error_new(arena, first->kind, first->hint, "%s\n%s: %.*s", first->message,
                     error_headline(arena, second), STR_ARG(cause));
}
