#include "run/diagnostics.h"

#include "text/regex.h"

#include <assert.h>

enum { MOST_ERRORS = 20, LONGEST_LINE = 300 };

static const char *const patterns[] = {
    // Compilers and linkers. Quoted source is indented, or in clang's case has no place before it.
    "^(?!collect2|\\$ )(\\S.*?:\\d+(?::\\d+)?: (?:fatal )?error\\b.*"
    "|\\S.*(?:undefined reference to|multiple definition of) .*)$",
    // Python and Node give the place first, and the cause a few lines later.
    "(?:File \"(.+)\", line "
    "|^(?:\\S.*/)?([^/\\s][^/\\n]*):)(\\d+)\\b.*\\n(?:.*\\n){0,4}?(\\w*Error: .*)$",
    "^(\\w*Error: .*)$",
};

// The captures of a place and a cause become "a.py:3: SyntaxError: ...".
static const char *as_message(Arena *arena, Str captures, bool has_place) {
    Str file = {0};
    Str line = {0};
    captures.size = MIN(captures.size, LONGEST_LINE);
    if (has_place && str_next(&captures, '\t', &file) && str_next(&captures, '\t', &line))
        return format(arena, "%.*s:%.*s: %.*s", STR_ARG(file), STR_ARG(line), STR_ARG(captures));
    return str_terminated(arena, captures);
}

Strings diagnostics_errors(Arena *arena, Str log) {
    Strings errors = {0};
    for (size_t i = 0; i < COUNT_OF(patterns) && errors.count == 0; i++) {
        Regex *regex = NULL;
        const Error *error = regex_open(arena, "a diagnostic", patterns[i], &regex);
        assert(!error);
        Buffer found = {.arena = arena};
        regex_capture_all(regex, log, &found);
        regex_close(regex);
        Str rest = buffer_str(&found);
        for (Str line; errors.count < MOST_ERRORS && str_next(&rest, '\n', &line);)
            array_push(arena, &errors, as_message(arena, line, i == 1));
    }
    if (errors.count == 0) {
        Str last = {0};
        for (Str rest = str_trim(log); str_next(&rest, '\n', &last);)
            continue;
        array_push(arena, &errors, as_message(arena, last, false));
    }
    return errors;
}
