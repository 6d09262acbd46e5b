// The runner of Python's tests: which framework they are for, and how that is started.
#include "run/runners/python/runner.h"

#include "os/file.h"
#include "project/glob.h"
#include "project/sources.h"

#include <string.h>

enum { MOST_NAMED = 3 };

typedef struct {
    Arena *arena;
    const PythonLayout *layout;
    PythonState *python;
    Strings *notes;
    PythonInterpreter usual;
    PythonInterpreter with_pytest; // its path is NULL when there is none
} FrameworkChoice;

static void choose(const FrameworkChoice *choice, const char *kind, PythonInterpreter interpreter) {
    choice->python->kind = kind;
    array_push(choice->arena, &choice->python->interpreter, interpreter.path);
    python_use(choice->arena, choice->layout->root, interpreter, choice->python);
}

static bool wants_pytest(const PythonLayout *layout) {
    return layout->configures_pytest || layout->any.needs_pytest || layout->conftests.size;
}

static bool pytest_finds(const LayoutFile *file) {
    return glob_matches("test_*.py", path_name(file->path)) ||
           glob_matches("*_test.py", path_name(file->path));
}

// Whether pytest, as it is set up, would collect any of the tests.
static bool pytest_finds_any(const PythonLayout *layout) {
    bool finds = layout->are_named ||
                 str_contains_any(layout->pytest_settings, "python_files|--doctest-|.py");
    array_each (file, &layout->tests)
        finds |= pytest_finds(file) && (file->has_cases || file->needs_pytest);
    return finds;
}

// pytest passes over files such as tests.py, unless it is told of them.
static void name_other_files(const FrameworkChoice *choice) {
    const PythonLayout *layout = choice->layout;
    if (layout->are_named || (wants_pytest(layout) && pytest_finds_any(layout)))
        return;
    Buffer names = {.arena = choice->arena};
    array_each (file, &layout->tests) {
        const char *name = format(choice->arena, " %s", path_name(file->path));
        bool is_meant =
            !pytest_finds_any(layout) || (file->has_cases && sources_is_test(file->path));
        if (is_meant && !pytest_finds(file) && !str_contains(buffer_str(&names), str_of(name)))
            buffer_add_string(&names, name);
    }
    if (names.size)
        array_push(choice->arena, &choice->python->arguments,
                   format(choice->arena, "--override-ini=python_files=test_*.py *_test.py%s",
                          buffer_str(&names).data));
}

static bool has_pytest_django(const FrameworkChoice *choice) {
    return choice->with_pytest.path &&
           python_has_package(choice->arena, choice->with_pytest.path, "pytest_django");
}

static void choose_pytest(const FrameworkChoice *choice) {
    Arena *arena = choice->arena;
    const PythonLayout *layout = choice->layout;
    name_other_files(choice);
    strings_append(choice->arena, &choice->python->arguments,
                   doctests_pytest_arguments(arena, layout));
    bool names_settings =
        str_contains_any(layout->pytest_settings, "DJANGO_SETTINGS_MODULE|--ds") ||
        str_contains_any(layout->conftests, "DJANGO_SETTINGS_MODULE|settings.configure");
    if (has_pytest_django(choice) && !names_settings)
        django_use_settings(arena, django_find_settings(arena, layout), choice->python);
    choose(choice, "pytest", choice->with_pytest.path ? choice->with_pytest : choice->usual);
}

static void note_files(const FrameworkChoice *choice, Strings paths, const char *why) {
    if (paths.count)
        array_push(choice->arena, choice->notes,
                   format(choice->arena, "Tests in %s %s.",
                          strings_summary(choice->arena, paths, MOST_NAMED), why));
}

// Names the tests that unittest's loader will not see.
static void note_left_out(const FrameworkChoice *choice, bool knows_discovery) {
    Arena *arena = choice->arena;
    const PythonLayout *layout = choice->layout;
    Strings for_pytest = {0};
    Strings elsewhere = {0};
    UnittestDiscovery discovery =
        knows_discovery ? layout_discovery(arena, layout) : (UnittestDiscovery){0};
    array_each (file, &layout->tests) {
        if (file->needs_pytest && (!file->has_cases || !choice->with_pytest.path))
            array_push(arena, &for_pytest, file->path);
        else if (knows_discovery && file->has_cases && sources_is_test(file->path) &&
                 !layout_discovers(arena, layout, discovery, file->path))
            array_push(arena, &elsewhere, file->path);
    }
    const char *lacking = choice->with_pytest.path ? "pytest-django" : "pytest";
    note_files(choice, for_pytest,
               format(arena, "may not run, since they are for %s, which %s lacks", lacking,
                      choice->python->interpreter.items[0]));
    note_files(choice, elsewhere,
               "do not run, since discovery does not reach them; --test-command can name them");
}

static void choose_unittest(const FrameworkChoice *choice) {
    const PythonLayout *layout = choice->layout;
    if (!layout->are_named) {
        UnittestDiscovery discovery = layout_discovery(choice->arena, layout);
        strings_add(choice->arena, &choice->python->arguments, "discover", "-s",
                    *discovery.folder ? discovery.folder : ".", "-p", discovery.pattern);
    }
    choose(choice, "unittest", choice->usual);
    note_left_out(choice, !layout->are_named);
}

static bool try_django(const FrameworkChoice *choice) {
    const PythonLayout *layout = choice->layout;
    bool can_pytest =
        has_pytest_django(choice) || layout->conftests.size || !layout->any.uses_django;
    if ((choice->with_pytest.path && wants_pytest(layout) && can_pytest) ||
        !django_find_command(choice->arena, layout, choice->python))
        return false;
    PythonInterpreter interpreter = choice->usual;
    python_find_with(choice->arena, layout->root, "django", &interpreter);
    choose(choice, "django", interpreter);
    note_left_out(choice, strcmp(array_last(&choice->python->arguments), "test") == 0);
    return true;
}

// pytest runs unittest's cases too, but calls no load_tests and has other names for files.
static bool suits_pytest(const FrameworkChoice *choice) {
    const PythonLayout *layout = choice->layout;
    if (layout->tests.count == 0 || (wants_pytest(layout) && !layout->any.has_cases))
        return true;
    if (!choice->with_pytest.path)
        return false;
    return wants_pytest(layout) || !layout->any.has_cases ||
           (pytest_finds_any(layout) && !layout->any.loads_tests);
}

// With pytest's settings, the examples may need its fixtures or its options.
static void choose_doctests(const FrameworkChoice *choice, Strings files) {
    const PythonLayout *layout = choice->layout;
    Strings own = doctests_pytest_arguments(choice->arena, layout);
    bool is_set_up = own.count || str_contains(layout->pytest_settings, STR("--doctest-"));
    if (choice->with_pytest.path && is_set_up) {
        choose_pytest(choice);
        return;
    }
    bool is_for_pytest = choice->with_pytest.path && wants_pytest(layout);
    if (is_for_pytest)
        strings_add(choice->arena, &choice->python->arguments, "--doctest-modules",
                    "--doctest-glob=*.md");
    strings_append(choice->arena, &choice->python->arguments, files);
    choose(choice, is_for_pytest ? "pytest" : "doctest",
           is_for_pytest ? choice->with_pytest : choice->usual);
}

static Error *read_project(Arena *arena, const Config *config, PythonState *python,
                           Strings *notes) {
    PythonLayout layout = layout_read(arena, config);
    // Relations take tests beside them without being asked to, and examples may be only for show.
    bool may_have_doctests = layout.tests.count == 0 && !layout.is_foreign &&
                             !config->relations.count &&
                             !str_contains(layout.pytest_settings, STR("python_files"));
    Strings doctests = may_have_doctests ? doctests_find(arena, &layout) : (Strings){0};
    if (layout.tests.count == 0 && doctests.count == 0 && !layout.configures_pytest)
        return NULL;
    FrameworkChoice choice = {arena, &layout, python, notes};
    TRY(python_find(arena, config->root, &choice.usual));
    choice.with_pytest = choice.usual;
    bool may_differ = wants_pytest(&layout) || choice.usual.is_on_path;
    if (may_differ ? !python_find_with(arena, config->root, "pytest", &choice.with_pytest)
                   : !python_has_package(arena, choice.usual.path, "pytest"))
        choice.with_pytest.path = NULL;
    for (size_t i = 0; layout.are_named && i < layout.tests.count; i++)
        array_push(arena, &python->arguments, layout.tests.items[i].path);
    if (doctests.count)
        choose_doctests(&choice, doctests);
    else if (!layout.are_named && try_django(&choice))
        return NULL;
    else if (suits_pytest(&choice))
        choose_pytest(&choice);
    else
        choose_unittest(&choice);
    return NULL;
}

// Scripts that start the tests are test code.
static Strings find_editable(Arena *arena, const Config *config) {
    Strings found = sources_find(arena, config, ".py");
    Strings editable = {0};
    array_each (path, &found)
        if (!str_is_one_of(str_of(path_name(*path)), "manage.py runtests.py run_tests.py") ||
            !django_is_script(arena, config->root, *path))
            array_push(arena, &editable, *path);
    return editable;
}

static Error *detect(Arena *arena, Target *target) {
    const Config *config = target->config;
    if (config->programs.count || config->function_file || config->command || config->cases ||
        config->build_command)
        return NULL;
    PythonState *python = NEW(arena, PythonState);
    TRY(config->test_command ? python_read_command(arena, config, python)
                             : read_project(arena, config, python, &target->notes));
    if (!python->kind)
        return NULL;
    target->runner = &runner_python;
    target->title = strcmp(python->kind, "django") == 0 ? "Django" : python->kind;
    target->state = python;
    target->editable = find_editable(arena, config);
    return NULL;
}

const Runner runner_python = {
    .runs_tests = true,
    .keeps_worker = true,
    .flavours = 1,
    .least_steps = PYTHON_LEAST_STEPS,
    .least_seconds = PYTHON_LEAST_SECONDS,
    .seconds_per_file = 0.01,
    .chooser = &python_chooser,
    .detect = detect,
    .build = python_build,
    .run_plain = python_run_tests,
    .stand_by = python_stand_by,
    .worker = python_worker,
};
