#include "run/runners/python/layout.h"

#include "base/map.h"
#include "os/file.h"
#include "project/glob.h"
#include "project/manifests.h"
#include "project/snapshot.h"
#include "project/sources.h"
#include "run/python/ini.h"

#include <string.h>

enum { DEEPEST_TEST = 7 };

static const char unsearched_folders[] = "build dist venv";
// The first two are usual. The others count only for a file with cases, and the last only where
// there are no other tests.
static const char *const patterns[] = {"test*.py", "*_test.py", "*_tests.py", "*.py"};
enum { USUAL_PATTERNS = 2, LAST_PATTERN = COUNT_OF(patterns) - 1 };

static size_t pattern_of(const char *path) {
    size_t index = 0;
    while (index < LAST_PATTERN && !glob_matches(patterns[index], path_name(path)))
        index++;
    return index;
}

// A class may have its TestCase from anywhere, so any base counts if there are test methods.
static bool may_be_case(Str line, bool has_methods) {
    Str bases = str_from(line, MIN(line.size, str_find(line, STR("("))));
    return bases.size && !str_starts_with(bases, STR("(object)")) &&
           !str_starts_with(bases, STR("()")) && (has_methods || str_contains(bases, STR("Test")));
}

static LayoutFile read_test_file(const char *root, const char *path) {
    Arena *scratch = arena_new();
    Str text = file_text(scratch, root, path);
    LayoutFile file = {path, .uses_django = str_contains_any(text, "django|rest_framework")};
    bool has_methods = str_contains_any(text, " def test|\tdef test");
    for (Str line; str_next(&text, '\n', &line);) {
        if (str_starts_with(str_trim(line), STR("class ")))
            file.has_cases |= may_be_case(line, has_methods);
        str_skip(&line, "async ");
        file.loads_tests |= str_starts_with(line, STR("def load_tests("));
        file.needs_pytest |= str_starts_with_any(line, "import pytest|from pytest") ||
                             (str_starts_with(line, STR("def test")) &&
                              !str_starts_with(line, STR("def test_suite(")));
    }
    file.needs_pytest |= has_methods && !file.has_cases;
    file.has_cases |= file.loads_tests;
    arena_free(scratch);
    return file;
}

static void add_test_file(Arena *arena, PythonLayout *layout, LayoutFile file) {
    array_push(arena, &layout->tests, file);
    layout->any.has_cases |= file.has_cases;
    layout->any.needs_pytest |= file.needs_pytest;
    layout->any.loads_tests |= file.loads_tests;
    layout->any.uses_django |= file.uses_django;
}

// A file may be nothing but assertions, or import its tests. But testing.py is a module like any
// other, and a script that only starts doctest has its tests elsewhere.
static bool may_hold_tests(Arena *arena, const PythonLayout *layout, LayoutFile file) {
    return file.has_cases || file.needs_pytest ||
           (sources_is_test(file.path) &&
            !str_contains(file_text(arena, layout->root, file.path), STR("import doctest")));
}

static void sort_files(Arena *arena, PythonLayout *layout, Strings paths) {
    Buffer conftests = {.arena = arena};
    array_each (path, &paths) {
        if (path_has_folder(*path, unsearched_folders))
            continue;
        size_t pattern = pattern_of(*path);
        LayoutFile file =
            pattern < LAST_PATTERN ? read_test_file(layout->root, *path) : (LayoutFile){0};
        if (strcmp(path_name(*path), "conftest.py") == 0)
            buffer_format(&conftests, "%.*s\n", STR_ARG(file_text(arena, layout->root, *path)));
        else if (pattern < USUAL_PATTERNS ? may_hold_tests(arena, layout, file)
                                          : file.has_cases && !layout->is_foreign)
            add_test_file(arena, layout, file);
        else
            array_push(arena, &layout->modules, *path);
    }
    layout->conftests = buffer_str(&conftests);
}

// With no file that is named as tests are, those of the FILEs are meant, or any in tests/.
static void find_other_tests(Arena *arena, const Config *config, PythonLayout *layout) {
    array_each (path, &config->files) {
        if (strcmp(path_extension(*path), ".py") != 0)
            continue;
        Str text = file_text(arena, config->root, *path);
        if (str_contains(text, STR("\ndef test")) || str_contains(text, STR("TestCase")))
            add_test_file(arena, layout, read_test_file(config->root, *path));
    }
    layout->are_named = layout->tests.count > 0;
    if (layout->are_named || layout->is_foreign)
        return;
    array_each (path, &layout->modules) {
        LayoutFile file =
            sources_is_test(*path) ? read_test_file(config->root, *path) : (LayoutFile){0};
        if (file.has_cases)
            add_test_file(arena, layout, file);
    }
}

static void read_pytest_settings(Arena *arena, PythonLayout *layout) {
    static const char *const places[][2] = {
        {"pytest.toml", ""},
        {".pytest.toml", ""},
        {"pytest.ini", ""},
        {".pytest.ini", ""},
        {"pyproject.toml", "tool.pytest"},
        {"tox.ini", "pytest"},
        {"setup.cfg", "tool:pytest"},
    };
    for (size_t i = 0; i < COUNT_OF(places) && !layout->configures_pytest; i++) {
        const char *path = path_join(arena, layout->root, places[i][0]);
        layout->pytest_settings =
            ini_sections(arena, file_text(arena, layout->root, path), places[i][1]);
        layout->configures_pytest =
            *places[i][1] ? layout->pytest_settings.size > 0 : file_exists(path);
    }
    layout->configures_pytest |= file_exists(path_join(arena, layout->root, "conftest.py"));
}

static Str read_automation(Arena *arena, const char *root) {
    Buffer text = {.arena = arena};
    Str names = STR("tox.ini tox.toml pyproject.toml setup.cfg Makefile justfile noxfile.py");
    for (Str name; str_next_word(&names, &name);)
        buffer_format(&text, "%.*s\n",
                      STR_ARG(file_text(arena, root, str_terminated(arena, name))));
    const char *folder = path_join(arena, root, ".github/workflows");
    Strings workflows = folder_names(arena, folder);
    array_each (name, &workflows)
        buffer_format(&text, "%.*s\n", STR_ARG(file_text(arena, folder, *name)));
    return buffer_str(&text);
}

static bool is_foreign(Arena *arena, const char *root) {
    if (manifests_find(arena, root, "pyproject.toml setup.py"))
        return false;
    Str makefile = file_text(arena, root, "Makefile");
    return manifests_find(arena, root,
                          "package.json CMakeLists.txt meson.build configure configure.ac") ||
           (makefile.size && !str_contains_any(makefile, "doctest|unittest"));
}

PythonLayout layout_read(Arena *arena, const Config *config) {
    PythonLayout layout = {config->root, .is_foreign = is_foreign(arena, config->root),
                           .automation = read_automation(arena, config->root)};
    Snapshot snapshot =
        snapshot_take(arena, (SnapshotOptions){config->root, SNAPSHOT_CODE,
                                               .most_depth = DEEPEST_TEST, .follows_links = true});
    sort_files(arena, &layout, snapshot_paths(arena, &snapshot, ".py"));
    if (layout.tests.count == 0)
        find_other_tests(arena, config, &layout);
    read_pytest_settings(arena, &layout);
    return layout;
}

// Discovery enters only packages, so it has to start at the nearest folder that is none.
static UnittestDiscovery discovery_for(Arena *arena, const char *root, const char *path) {
    const char *top = path_folder(arena, path_join(arena, root, path));
    while (strcmp(top, root) != 0 && file_exists(path_join(arena, top, "__init__.py")))
        top = path_folder(arena, top);
    return (UnittestDiscovery){path_beneath(root, top), patterns[pattern_of(path)]};
}

UnittestDiscovery layout_discovery(Arena *arena, const PythonLayout *layout) {
    UnittestDiscovery best = discovery_for(arena, layout->root, layout->tests.items[0].path);
    Map counts = {0};
    size_t most = 0;
    array_each (file, &layout->tests) {
        if (!file->has_cases)
            continue;
        UnittestDiscovery own = discovery_for(arena, layout->root, file->path);
        size_t count =
            1 + map_count(arena, &counts, str_of(path_join(arena, own.folder, own.pattern)));
        // Tests in other places may be those of an example.
        bool is_usual = !*own.folder || str_is_one_of(str_of(own.folder), "test tests");
        count += is_usual ? layout->tests.count : 0;
        if (count > most)
            best = own;
        most = MAX(most, count);
    }
    return best;
}

bool layout_discovers(Arena *arena, const PythonLayout *layout, UnittestDiscovery discovery,
                      const char *path) {
    return strcmp(discovery_for(arena, layout->root, path).folder, discovery.folder) == 0 &&
           glob_matches(discovery.pattern, path_name(path));
}
