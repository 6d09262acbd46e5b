#include "cli/batch/dependencies.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/snapshot.h"
#include "text/words.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_TEXT = 2 << 20, LONGEST_NAME = 200 };

static void add_folder(BatchDependencies *found, const char *folder) {
    Arena *arena = found->arena;
    Snapshot snapshot = snapshot_take(arena, (SnapshotOptions){folder, SNAPSHOT_AUTHORED});
    array_each (entry, &snapshot.entries)
        if (!entry->facts.is_folder)
            dependencies_add(found, path_join(arena, folder, entry->path));
}

void dependencies_add(BatchDependencies *found, const char *path) {
    if (!path || !file_exists(path) || path_resolve(found->arena, path, &path) ||
        !map_add(found->arena, &found->seen, str_of(path)))
        return;
    FileFacts facts = file_facts(path);
    if (facts.is_regular)
        array_push(found->arena, &found->files, path);
    // A folder above the project would take in all the others.
    else if (facts.is_folder &&
             (!path_beneath(path, found->root) || strcmp(path, found->root) == 0))
        add_folder(found, path);
}

static void add_if_file(BatchDependencies *found, const char *path) {
    if (!file_is_folder(path))
        dependencies_add(found, path);
}

void dependencies_add_words(BatchDependencies *found, const char *line) {
    Arena *arena = found->arena;
    Strings words = {0};
    words_split(arena, line, &words);
    array_each (word, &words) {
        bool is_joined = str_starts_with(str_of(*word), STR("-I"));
        const char *path = path_join(arena, found->root, *word + (is_joined ? 2 : 0));
        if (file_is_folder(path))
            array_push(arena, &found->folders, path);
        add_if_file(found, path);
    }
}

void dependencies_add_search_path(BatchDependencies *found, const char *list) {
    Arena *arena = found->arena;
    for (Str rest = str_of(list ? list : ""), folder; str_next(&rest, ':', &folder);)
        array_push(arena, &found->folders,
                   path_join(arena, found->root, str_terminated(arena, folder)));
}

// A word that happens to name such a folder does not depend on all that it holds.
static bool is_too_wide(const BatchDependencies *found, const char *path) {
    const char *name = path_name(path);
    return file_is_folder(path) && (strcmp(path, found->root) == 0 || *name == '.' ||
                                    snapshot_holds_packages(found->arena, path));
}

static void look_up_in(BatchDependencies *found, const char *folder, const char *name) {
    static const char *const endings[] = {".py", ".js", ".cjs", ".mjs", ".json", ".ts", ".tsx"};
    Arena *arena = found->arena;
    const char *path = path_join(arena, folder, name);
    const char *resolved;
    if (file_exists(path) && !path_resolve(arena, path, &resolved) && !is_too_wide(found, resolved))
        dependencies_add(found, resolved);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        add_if_file(found, format(arena, "%s%s", path, endings[i]));
    if (str_ends_with(str_of(name), STR("js"))) // as TypeScript names its modules
        add_if_file(found, format(arena, "%.*sts", (int)strlen(path) - 2, path));
    add_if_file(found, format(arena, "%s/node_modules/%s/package.json", folder, name));
}

static void look_up(BatchDependencies *found, const char *folder, Str text) {
    Arena *arena = found->arena;
    bool has_letter = false;
    for (size_t i = 0; i < MIN(text.size, LONGEST_NAME); i++)
        has_letter |= isalnum((unsigned char)text.data[i]) || (text.data[i] & 0x80);
    const char *key = format(arena, "%s\n%.*s", folder, STR_ARG(text));
    if (!has_letter || text.size > LONGEST_NAME || !map_add(arena, &found->seen, str_of(key)))
        return;
    const char *name = str_terminated(arena, text);
    if (*name == '/') {
        if (!path_beneath("/dev", name) && !path_beneath("/proc", name))
            add_if_file(found, name);
        return;
    }
    look_up_in(found, folder, name);
    look_up_in(found, found->root, name);
    array_each (other, &found->folders)
        look_up_in(found, *other, name);
}

// Of a.b.c only the package a is looked up, which counts whole.
static void add_modules(BatchDependencies *found, const char *folder, Str line) {
    for (Str word, item; str_next_word(&line, &word);) {
        while (str_next(&word, ',', &item)) {
            const char *base = folder;
            bool is_relative = str_starts_with(item, STR("."));
            for (item = str_from(item, is_relative); str_starts_with(item, STR("."));) {
                base = path_folder(found->arena, base);
                item = str_from(item, 1);
            }
            if (is_relative && file_exists(path_join(found->arena, base, "__init__.py")))
                dependencies_add(found, base);
            Str package = {0};
            str_next(&item, '.', &package);
            look_up(found, base, package);
        }
    }
}

static void add_enclosed(BatchDependencies *found, const char *folder, Str line, char open,
                         char close) {
    for (Str before, inside; str_next(&line, open, &before) && str_next(&line, close, &inside);)
        look_up(found, folder, inside);
}

static void read_code(BatchDependencies *found, const char *folder, Str text) {
    for (Str line; str_next(&text, '\n', &line);) {
        for (const char *quote = "\"'`"; *quote; quote++)
            add_enclosed(found, folder, line, *quote, *quote);
        line = str_trim(line);
        if (str_starts_with(line, STR("#")) && str_contains(line, STR("include")))
            add_enclosed(found, folder, line, '<', '>');
        else if (str_contains(line, STR("import ")))
            add_modules(found, folder, line);
    }
}

// A build file reaches out of its project as in -I../common.
static void read_other(BatchDependencies *found, const char *folder, Str text) {
    for (size_t at; (at = str_find(text, STR("../"))) != STR_NOT_FOUND;) {
        Str name = {text.data + at, strcspn(text.data + at, " \t\r\n\"'():;,*$%")};
        look_up(found, folder, name);
        text = str_from(text, at + name.size);
    }
}

void dependencies_follow(BatchDependencies *found) {
    Arena *scratch = arena_new();
    for (; found->read < found->files.count; arena_reset(scratch)) {
        const char *path = found->files.items[found->read++];
        const char *folder = path_folder(found->arena, path);
        Str text;
        if (file_read(scratch, path, LARGEST_TEXT, &text))
            continue;
        bool is_code = language_of(path) || path_has_extension(path, ".inc .def");
        (is_code ? read_code : read_other)(found, folder, text);
    }
    arena_free(scratch);
}
