#include "project/variables.h"

#include "os/file.h"
#include "text/encoding.h"
#include "text/words.h"

#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

static void add_file(Arena *arena, Str text, Strings *assignments) {
    for (Str line; str_next(&text, '\n', &line);) {
        Str name = {0};
        str_next(&line, '=', &name);
        name = str_trim(name);
        if (str_starts_with(name, STR("export ")))
            name = str_trim(str_from(name, strlen("export ")));
        Str value = str_trim(line);
        Str end = value.size && strchr("\"'", *value.data) ? str_slice(value, 0, 1) : STR(" #");
        value = str_from(value, end.size == 1);
        value = str_slice(value, 0, MIN(str_find(value, end), value.size));
        if (!str_starts_with(name, STR("#")))
            array_push(arena, assignments,
                       format(arena, "%.*s=%.*s", STR_ARG(name), STR_ARG(value)));
    }
}

Strings variables_of_project(Arena *arena, const Config *config) {
    Strings assignments = {0};
    Str names = STR(".env .env.local .env.test .env.test.local");
    for (Str name; str_next_word(&names, &name);) {
        Str bytes;
        const char *path = path_join(arena, config->root, str_terminated(arena, name));
        if (file_facts(path).is_regular && !file_read(arena, path, LARGEST_FILE, &bytes))
            add_file(arena, encoding_as_text(arena, bytes), &assignments);
    }
    const char *commands[] = {config->command, config->build_command, config->test_command};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        words_split(arena, commands[i], &assignments);
    return assignments;
}
