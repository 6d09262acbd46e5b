#include "run/python/ini.h"

// Updates `section` when the line is a header.
static bool read_header(Str line, Str *section) {
    bool is_header = str_starts_with(line, STR("["));
    if (is_header)
        *section = str_trim(str_before(str_from(line, 1), "]"));
    return is_header;
}

Str ini_sections(Arena *arena, Str text, const char *prefix) {
    Buffer lines = {.arena = arena};
    Str section = STR("");
    for (Str line; str_next(&text, '\n', &line);) {
        read_header(line, &section);
        if (str_starts_with(section, str_of(prefix)))
            buffer_format(&lines, "%.*s\n", STR_ARG(line));
    }
    return buffer_str(&lines);
}

static Str unquoted(Str value) {
    return str_starts_with(value, STR("\""))  ? str_before(str_from(value, 1), "\"")
           : str_starts_with(value, STR("'")) ? str_before(str_from(value, 1), "'")
                                              : str_trim(str_before(value, " #"));
}

const char *ini_value(Arena *arena, Str text, const char *name) {
    Str section = STR("");
    for (Str line, key; str_next(&text, '\n', &line);) {
        if (read_header(line, &section) || !str_next(&line, '=', &key))
            continue;
        Str whole = str_of(format(arena, "%.*s%s%.*s", STR_ARG(unquoted(section)),
                                  section.size ? "." : "", STR_ARG(unquoted(str_trim(key)))));
        if (str_is(whole, name))
            return str_terminated(arena, unquoted(str_trim(line)));
    }
    return NULL;
}
