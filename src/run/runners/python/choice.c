// Choosing some Python tests by a part of their names; see Selection in
// runtime/python/darn_tests.py.
#include "base/json.h"
#include "os/file.h"
#include "run/results/test_journal.h"
#include "run/runners/python/runner.h"

static bool is_kind(const Target *target, const char *kinds) {
    return str_is_one_of(str_of(((const PythonState *)target->state)->kind), kinds);
}

static const char *folder_of(const Target *target) {
    const PythonState *python = target->state;
    return python->folder ? python->folder : "";
}

static TestName test_named(Arena *arena, const Target *target, Str name) {
    if (is_kind(target, "pytest") && !str_contains(name, STR("::")))
        return (TestName){.file = name.data};
    Probe probe = {0};
    python_place_probe(arena, name, &probe);
    return (TestName){name.data, probe.file, probe.title};
}

// pytest keeps an object whose keys are the ids of tests, and of files that it could not collect.
static TestNames failed_last(Arena *arena, const Target *target) {
    TestNames tests = {0};
    if (!is_kind(target, "pytest"))
        return tests;
    const char *folder = path_join(arena, target->config->root, folder_of(target));
    Str text = test_choice_read(arena, folder, ".pytest_cache/v/cache/lastfailed");
    JsonMembers members = json_get_members(arena, json_read(arena, text), "");
    array_each (member, &members)
        array_push(arena, &tests, test_named(arena, target, str_of(member->key)));
    return tests;
}

static TestNames failed_so_far(Arena *arena, const Target *target, const Box *box) {
    TestNames tests = {0};
    Str text = test_choice_read(arena, box_shelf(box), PYTHON_JOURNAL);
    for (TestJournalEntry entry; test_journal_next(&text, &entry);)
        if (str_is_one_of(entry.event, "fail crash"))
            array_push(arena, &tests, test_named(arena, target, entry.name));
    return tests;
}

static size_t count_so_far(const Box *box) {
    Arena *arena = arena_new();
    size_t count = 0;
    Str text = test_choice_read(arena, box_shelf(box), PYTHON_JOURNAL);
    for (TestJournalEntry entry; test_journal_next(&text, &entry);)
        count += str_is_one_of(entry.event, "pass fail skip");
    arena_free(arena);
    return count;
}

// Where the dotted name of a module starts depends on how it was discovered.
static const char *pattern_for(Arena *arena, const Target *target, TestName test) {
    if (test.name || !test.file || !path_has_extension(test.file, ".py"))
        return test.name;
    Str title = str_of(test.title ? test.title : "");
    if (is_kind(target, "unittest django"))
        return format(arena, "%.*s.%s", STR_ARG(str_before(str_of(path_name(test.file)), ".")),
                      title.data);
    if (!is_kind(target, "pytest"))
        return NULL;
    return format(arena, "%s%s%s", path_relative(folder_of(target), test.file),
                  title.size ? "::" : "", str_replace(arena, title, STR("."), STR("::")).data);
}

static Strings installation(Arena *arena, const Target *target) {
    const char *interpreter = ((const PythonState *)target->state)->interpreter.items[0];
    Strings paths = python_package_folders(arena, interpreter);
    array_push(arena, &paths, interpreter);
    return paths;
}

const TestChooser python_chooser = {failed_last, failed_so_far, pattern_for, count_so_far,
                                    installation};
