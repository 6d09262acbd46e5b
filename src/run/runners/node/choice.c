// Choosing some JavaScript tests by their file and title; see runtime/node/plan.cjs.
#include "run/runners/node/choice.h"

#include "base/json.h"
#include "os/file.h"
#include "run/runners/node/launch.h"

#include <string.h>
#include <unistd.h>

enum { MOST_JEST_RECORDS = 200 };

static void add_test(Arena *arena, const Target *target, const char *folder, const char *path,
                     const char *title, TestNames *tests) {
    const char *file = path_beneath(target->config->root, path_without_dots(arena, folder, path));
    if (file && *file)
        array_push(arena, tests, (TestName){.file = file, .title = title});
}

// Jest's default cache is named for the user's id, in base 36.
static const char *jest_cache(Arena *arena) {
    char digits[16] = "";
    size_t at = sizeof digits - 1;
    for (uid_t id = getuid(); id || at == sizeof digits - 1; id /= 36)
        digits[--at] = "0123456789abcdefghijklmnopqrstuvwxyz"[id % 36];
    const char *temporary = getenv("TMPDIR");
    return format(arena, "%s/jest_%s", temporary && *temporary ? temporary : "/tmp", digits + at);
}

// Each project has a record, whose name is a hash. It is {"/path/a.test.js": [0, 12]} for a file
// that failed in 12 ms.
static void add_from_jest(Arena *arena, const Target *target, TestNames *tests) {
    const char *cache = jest_cache(arena);
    Strings names = file_facts(cache).is_own ? folder_names(arena, cache) : (Strings){0};
    size_t records = 0;
    array_each (name, &names) {
        if (!str_starts_with(str_of(*name), STR("perf-cache-")) || records++ >= MOST_JEST_RECORDS)
            continue;
        Str text = test_choice_read(arena, cache, *name);
        if (!str_contains(text, str_of(target->config->root)))
            continue;
        JsonMembers files = json_get_members(arena, json_read(arena, text), "");
        array_each (file, &files)
            if (json_get_integer(json_get_first(file->value, ""), "", 1) == 0)
                add_test(arena, target, "/", file->key, NULL, tests);
    }
}

static void add_vitest_file(Arena *arena, const Target *target, const char *folder,
                            const char *path, Json *result, TestNames *tests) {
    if (!json_get_flag(result, "failed"))
        return;
    Strings titles = json_get_texts(arena, result, "failedTests");
    array_each (title, &titles)
        add_test(arena, target, folder, path, *title, tests);
    if (titles.count == 0)
        add_test(arena, target, folder, path, NULL, tests);
}

// Up to version 4 it is {"results": [["project:path", RESULT]]}, and from version 5 on
// {"projects": {"project": {"files": {"path": RESULT}}}}.
static void add_vitest_record(Arena *arena, const Target *target, const char *folder,
                              const char *cache, TestNames *tests) {
    Json *record = json_read(arena, test_choice_read(arena, cache, "results.json"));
    Jsons results = json_get_items(record, "results");
    array_each (result, &results) {
        Jsons pair = json_get_items(*result, "");
        const char *path =
            pair.count == 2 ? strchr(json_get_text_or_empty(pair.items[0], ""), ':') : NULL;
        if (path)
            add_vitest_file(arena, target, folder, path + 1, pair.items[1], tests);
    }
    JsonMembers projects = json_get_members(arena, record, "projects");
    array_each (project, &projects) {
        JsonMembers files = json_get_members(arena, project->value, "files");
        array_each (file, &files)
            add_vitest_file(arena, target, folder, file->key, file->value, tests);
    }
}

// Each of these folders has been some version's.
static void add_from_vitest(Arena *arena, const Target *target, const char *folder,
                            TestNames *tests) {
    const char *vite = path_join(arena, folder, "node_modules/.vite");
    const char *own = path_join(arena, vite, "vitest");
    Strings hashes = folder_names(arena, own);
    array_each (hash, &hashes)
        add_vitest_record(arena, target, folder, path_join(arena, own, *hash), tests);
    add_vitest_record(arena, target, folder, own, tests);
    add_vitest_record(arena, target, folder, vite, tests);
}

// Mocha and node:test keep no record.
static TestNames failed_last(Arena *arena, const Target *target) {
    TestNames tests = {0};
    bool has_jest = false;
    array_each (invocation, invocations_of(target)) {
        has_jest |= invocation->framework == &framework_jest;
        if (invocation->framework == &framework_vitest)
            add_from_vitest(arena, target, invocation->folder, &tests);
    }
    if (has_jest)
        add_from_jest(arena, target, &tests);
    return tests;
}

// A title in the source may be a template, or have escapes. Its start is then all that is known.
static const char *pattern_for(Arena *arena, const Target *target, TestName test) {
    (void)target;
    if (!test.file || !path_has_extension(test.file, NPM_EXTENSIONS))
        return NULL;
    const char *title = test.title ? test.title : "";
    return format(arena, "%s%c%.*s", test.file, KEY_SEPARATOR,
                  (int)strcspn(title, test.name ? "" : "$%\\\n"), title);
}

static Strings installation(Arena *arena, const Target *target) {
    const char *node = path_find_program(arena, "node");
    Strings paths = {0};
    if (node)
        array_push(arena, &paths, node);
    array_each (invocation, invocations_of(target))
        for (const char *folder = invocation->folder, *below = ""; strcmp(folder, below) != 0;
             below = folder, folder = path_folder(arena, folder))
            if (!strings_contain(paths, path_join(arena, folder, "node_modules")))
                array_push(arena, &paths, path_join(arena, folder, "node_modules"));
    return paths;
}

const TestChooser node_chooser = {failed_last, test_choice_noted_failures, pattern_for,
                                  test_choice_noted_count, installation};
