#include "run/diagnostics.h"

#include "lang/language.h"
#include "lang/messages.h"
#include "text/regex.h"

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
        Str rest = regex_captures(arena, patterns[i], log);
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

// Where the first line with one of the signs starts, or STR_NOT_FOUND.
static size_t find_line_with(Str log, const char *const *signs) {
    for (Str rest = log, line; str_next(&rest, '\n', &line);)
        if (message_has_any(line, signs) && !str_contains(line, STR(" | ")))
            return (size_t)(line.data - log.data);
    return STR_NOT_FOUND;
}

static size_t find_first_error(Str log) {
    static const char *const likely[] = {"Error: ", "Error [", "error: ", NULL};
    size_t at = STR_NOT_FOUND;
    array_each (language, &languages) {
        size_t own = find_line_with(log, (*language)->messages->build_errors);
        at = MIN(at, own);
    }
    return at == STR_NOT_FOUND ? find_line_with(log, likely) : at;
}

Str diagnostics_from_first_error(Str log) {
    size_t at = find_first_error(log);
    return at == STR_NOT_FOUND ? log : str_from(log, at);
}

Str diagnostics_excerpt(Arena *arena, Str log, size_t limit) {
    Str command = {0};
    log = str_trim(log);
    if (log.size <= limit)
        return log;
    if (str_starts_with(log, STR("$ ")))
        str_next(&log, '\n', &command);
    size_t error = find_first_error(log);
    size_t start = error == STR_NOT_FOUND ? log.size - MIN(log.size, limit)
                                          : error - MIN(error, MIN(limit / 4, LONGEST_LINE));
    // Whole lines only, unless that leaves nothing.
    size_t newline = start ? str_find(str_from(log, start - 1), STR("\n")) : 0;
    start += newline == STR_NOT_FOUND ? 0 : newline;
    size_t end = MIN(log.size, start + limit);
    size_t shown = MIN(command.size, limit / 8);
    return str_of(format(arena, "%.*s%s%s%s%.*s%s", (int)shown, command.size ? command.data : "",
                         shown < command.size ? " ..." : "", command.size ? "\n" : "",
                         start ? "...\n" : "", STR_ARG(str_slice(log, start, end)),
                         end < log.size ? " ..." : ""));
}

bool diagnostics_tell_of_kill(Str log) {
    // From gcc, its collect2, clang and make.
    static const char *const signs[] = {
        "Killed signal terminated program", "terminated with signal 9 [",
        "unable to execute command: Killed", "] Killed\n", "] Error 137\n"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (str_contains(log, str_of(signs[i])))
            return true;
    return false;
}
