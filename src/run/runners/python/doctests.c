// Which doctests a project runs.
#include "os/file.h"
#include "run/runners/python/runner.h"

#include <string.h>

static bool has_examples(const char *root, const char *path) {
    Arena *scratch = arena_new();
    Str text = file_text(scratch, root, path);
    bool has = false;
    for (Str line; !has && str_next(&text, '\n', &line);)
        has = str_starts_with(str_trim(line), STR(">>> "));
    arena_free(scratch);
    return has;
}

static void add_text_files(Arena *arena, const PythonLayout *layout, const char *folder,
                           bool takes_all, Strings *paths) {
    Strings names = folder_names(arena, path_join(arena, layout->root, folder));
    array_each (name, &names) {
        const char *path = *folder ? path_join(arena, folder, *name) : *name;
        bool is_run = takes_all;
        Str lines = layout->automation;
        for (Str line; !is_run && str_next(&lines, '\n', &line);)
            is_run = str_contains(line, STR("doctest")) && str_contains(line, str_of(*name));
        if (is_run && path_has_extension(*name, ".txt .rst .md .doctest") &&
            has_examples(layout->root, path))
            array_push(arena, paths, path);
    }
}

Strings doctests_find(Arena *arena, const PythonLayout *layout) {
    Strings paths = {0};
    array_each (path, &layout->modules)
        if (!str_is_one_of(str_of(path_name(*path)), "setup.py __main__.py") &&
            has_examples(layout->root, *path))
            array_push(arena, &paths, *path);
    // Beside docstrings, the examples of a manual may be only for show.
    bool takes_all = paths.count == 0 && layout->modules.count > 0;
    const char *folders[] = {"", "doc", "docs", "test", "tests"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        add_text_files(arena, layout, folders[i], takes_all || *folders[i] == 't', &paths);
    return paths;
}

static Str without_quotes(Arena *arena, Str word) {
    Buffer bare = {.arena = arena};
    for (size_t i = 0; i < word.size; i++)
        if (!strchr("'\",[]", word.data[i]))
            buffer_add_byte(&bare, word.data[i]);
    return buffer_str(&bare);
}

// Once pytest is given a path, it needs those of the test files too.
static void add_test_files(Arena *arena, const PythonLayout *layout, Strings *paths) {
    array_each (file, &layout->tests)
        if (!path_beneath_any(*paths, file->path))
            array_push(arena, paths, file->path);
}

static Strings read_pytest_line(Arena *arena, const PythonLayout *layout, Str line) {
    Strings options = {0};
    Strings paths = {0};
    bool is_value = false;
    for (Str quoted; str_next_word(&line, &quoted);) {
        Str word = without_quotes(arena, quoted);
        word.size -= str_ends_with(word, STR("/"));
        const char *path = str_terminated(arena, word);
        if (str_starts_with(word, STR("--doctest-")) || is_value)
            array_push(arena, &options, path);
        else if (word.size && !strchr("/.", *path) &&
                 file_exists(path_join(arena, layout->root, path)))
            array_push(arena, &paths, path);
        is_value = str_is_one_of(word, "--doctest-glob --doctest-report");
    }
    if (paths.count)
        add_test_files(arena, layout, &paths);
    strings_append(arena, &options, paths);
    return options;
}

Strings doctests_pytest_arguments(Arena *arena, const PythonLayout *layout) {
    Str lines =
        str_contains(layout->pytest_settings, STR("--doctest-")) ? STR("") : layout->automation;
    for (Str line; str_next(&lines, '\n', &line);) {
        size_t start = str_find(line, STR("pytest"));
        if (start != STR_NOT_FOUND && !str_starts_with(str_trim(line), STR("#")) &&
            str_contains_any(line, "--doctest-modules|--doctest-glob"))
            return read_pytest_line(arena, layout, str_from(line, start + strlen("pytest")));
    }
    return (Strings){0};
}
