#include "project/variables.h"

#include "os/file.h"
#include "text/encoding.h"
#include "text/words.h"

#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

// A quoted value may go on over more lines, as a private key does. Those are taken from `text`.
static Str take_value(Str line, Str *text) {
    Str value = str_trim(line);
    if (value.size == 0 || !strchr("\"'", *value.data))
        return str_before(value, " #");
    Str quote = str_slice(value, 0, 1);
    value = str_from(value, 1);
    if (str_contains(value, quote))
        return str_slice(value, 0, str_find(value, quote));
    size_t end = str_find(*text, quote);
    if (end == STR_NOT_FOUND)
        return value;
    value.size = (size_t)(text->data + end - value.data);
    *text = str_from(*text, end + 1);
    return value;
}

static void add_file(Arena *arena, Str text, Strings *assignments) {
    for (Str line; str_next(&text, '\n', &line);) {
        Str name = {0};
        str_next(&line, '=', &name);
        name = str_trim(name);
        if (str_skip(&name, "export "))
            name = str_trim(name);
        if (name.size == 0 || name.data[0] == '#')
            continue;
        Str value = take_value(line, &text);
        array_push(arena, assignments, format(arena, "%.*s=%.*s", STR_ARG(name), STR_ARG(value)));
    }
}

// As in .env or .env.production, but not an example for others to fill in.
static bool holds_variables(const char *name) {
    return (strcmp(name, ".env") == 0 || str_starts_with(str_of(name), STR(".env."))) &&
           !path_has_extension(name, ".example .sample .template .dist");
}

Strings variables_of_project(Arena *arena, const Config *config) {
    Strings assignments = {0};
    Strings names = folder_names(arena, config->root);
    array_each (name, &names) {
        Str bytes;
        const char *path = path_join(arena, config->root, *name);
        if (holds_variables(*name) && !path_resolve(arena, path, &path) &&
            file_facts(path).is_regular && !file_read(arena, path, LARGEST_FILE, &bytes))
            add_file(arena, encoding_as_text(arena, bytes), &assignments);
    }
    const char *commands[] = {config->command, config->build_command, config->test_command};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        words_split(arena, commands[i], &assignments);
    return assignments;
}
