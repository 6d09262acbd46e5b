// Choosing some of a project's test programs, by a part of their names or paths.
#include "run/runners/project/choice.h"

#include "base/json.h"
#include "os/file.h"
#include "run/project/project.h"

#include <string.h>

// Each line is as in "3:unit-tests". CTest leaves the file as it is after a run that passes.
static void add_from_ctest(Arena *arena, const char *folder, TestNames *tests) {
    Str rest = test_choice_read(arena, folder, "Testing/Temporary/LastTestsFailed.log");
    for (Str line, number; str_next(&rest, '\n', &line);)
        if (str_next(&line, ':', &number))
            array_push(arena, tests, (TestName){str_terminated(arena, str_trim(line))});
}

// Meson puts the project and the suites before a name: "p:suite / name", or "suite - p:name".
static Str without_suites(Str name) {
    size_t at = str_find(name, STR(" / "));
    if (at != STR_NOT_FOUND)
        return str_from(name, at + strlen(" / "));
    at = str_find(name, STR(":"));
    return at == STR_NOT_FOUND ? name : str_from(name, at + 1);
}

// Each line is one test's result, in JSON.
static void add_from_meson(Arena *arena, const char *folder, TestNames *tests) {
    static const char failures[] = "FAIL TIMEOUT ERROR UNEXPECTEDPASS";
    Str rest = test_choice_read(arena, folder, "meson-logs/testlog.json");
    for (Str line; str_next(&rest, '\n', &line);) {
        Json *result = json_read(arena, line);
        Str name = without_suites(str_of(json_get_text_or_empty(result, "name")));
        if (str_is_one_of(str_of(json_get_text_or_empty(result, "result")), failures))
            array_push(arena, tests, (TestName){str_terminated(arena, name)});
    }
}

// automake's driver writes NAME.trs beside each test's log.
static void add_from_automake(Arena *arena, const char *folder, Strings names, TestNames *tests) {
    array_each (name, &names) {
        if (!path_has_extension(*name, ".trs") ||
            !str_contains_any(test_choice_read(arena, folder, *name),
                              "test-result: FAIL|test-result: XPASS|test-result: ERROR"))
            continue;
        array_push(arena, tests,
                   (TestName){format(arena, "%.*s", (int)(strlen(*name) - strlen(".trs")), *name)});
    }
}

static void add_from_folder(Arena *arena, const char *folder, size_t depth, TestNames *tests) {
    Strings names = folder_names(arena, folder);
    add_from_ctest(arena, folder, tests);
    add_from_meson(arena, folder, tests);
    add_from_automake(arena, folder, names, tests);
    array_each (name, &names) {
        const char *inner = path_join(arena, folder, *name);
        bool is_likely = depth == 0 || str_is_one_of(str_of(path_name(folder)), "build out");
        if (depth < 2 && is_likely && **name != '.' && file_facts(inner).is_folder)
            add_from_folder(arena, inner, depth + 1, tests);
    }
}

// The user's own build may lie in any folder at the top, or in one of build/ or out/.
static TestNames failed_last(Arena *arena, const Target *target) {
    TestNames tests = {0};
    add_from_folder(arena, target->config->root, 0, &tests);
    return tests;
}

// Known only once the project is built.
static bool has_one_program(Arena *arena, const ProjectState *project) {
    return project->base_archive && project->recipe.list.count == 0 &&
           project->linked_tests.count <= 1 && log_entries(arena, project->witnessed).count <= 1;
}

// The tests within a program run together, and a program tends to be named for its source.
static const char *pattern_for(Arena *arena, const Target *target, TestName test) {
    if (has_one_program(arena, target->state))
        return NULL;
    return str_terminated(arena, test.name   ? str_before(str_of(test.name), " > ")
                                 : test.file ? test_choice_topic(test.file)
                                             : STR(""));
}

const TestChooser project_chooser = {failed_last, test_choice_noted_failures, pattern_for};
