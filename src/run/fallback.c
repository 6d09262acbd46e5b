#include "run/fallback.h"

enum { LONGEST_CAUSE = 160 };

// The first line that names an exception; empty when there is none.
static Str cause_in(Str rest) {
    for (Str line; str_next(&rest, '\n', &line);)
        if (str_contains(line, STR("Error: ")) || str_contains(line, STR("Error [")))
            return str_trim(line);
    return STR("");
}

const char *fallback_note(Arena *arena, Str why) {
    Str cause = cause_in(why);
    if (cause.size == 0 || cause.size > LONGEST_CAUSE)
        str_next(&why, '\n', &cause);
    cause.size -= str_ends_with(cause, STR(":"));
    return format(arena,
                  "darn could not start the tests in its own way (%.*s), so it runs the project's "
                  "own command, which is slower.",
                  STR_ARG(cause));
}

Error *fallback_error(Arena *arena, Error *first, const Error *second) {
    Str cause = cause_in(str_of(second->message));
    Str said = cause;
    str_next(&said, ':', &(Str){0});
    if (str_contains(str_of(first->message), str_trim(said)) || cause.size == 0)
        return first;
    return error_new(arena, first->kind, first->hint, "%s\n%s: %.*s", first->message,
                     error_headline(arena, second), STR_ARG(cause));
}
