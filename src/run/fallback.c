#include "run/fallback.h"

#include "run/results/reports.h"

enum { LONGEST_CAUSE = 160 };

const char *fallback_note(Arena *arena, Str why) {
    Str cause = reports_exception_line(why);
    if (cause.size == 0 || cause.size > LONGEST_CAUSE)
        str_next(&why, '\n', &cause);
    cause.size -= str_ends_with(cause, STR(":"));
    return format(arena,
                  "darn could not start the tests in its own way (%.*s), so it runs the project's "
                  "own command, which is slower.",
                  STR_ARG(cause));
}

Error *fallback_error(Arena *arena, Error *first, const Error *second) {
    Str cause = reports_exception_line(str_of(second->message));
    Str said = cause;
    str_next(&said, ':', &(Str){0});
    if (str_contains(str_of(first->message), str_trim(said)) || cause.size == 0)
        return first;
    return error_new(arena, first->kind, first->hint, "%s\n%s: %.*s", first->message,
                     error_headline(arena, second), STR_ARG(cause));
}
