#include "run/project/recipe.h"

#include "names.h"
#include "os/file.h"
#include "os/thread.h"

#include <ctype.h>
#include <string.h>

enum { BUILD_FILE_LIMIT = 16 << 20 };

static Strings words(Arena *arena, const char *text) {
    Strings list = {0};
    Str rest = str_of(text);
    for (Str word; str_next(&rest, ' ', &word);)
        array_push(arena, &list, str_terminated(arena, word));
    return list;
}

static Strings in_shell(Arena *arena, const char *command) {
    Strings list = words(arena, "/bin/sh -c");
    array_push(arena, &list, command);
    return list;
}

// Its data is NULL when the project has none of the files.
static Str read_first(Arena *arena, const Config *config, const char *names) {
    Strings candidates = words(arena, names);
    Str text = {0};
    array_each (name, &candidates)
        if (!file_read(arena, path_join(arena, config->root, *name), BUILD_FILE_LIMIT, &text))
            return text;
    return (Str){0};
}

Str recipe_take_call(Str *rest) {
    size_t start = MIN(str_find(*rest, STR("(")), rest->size);
    size_t end = start;
    for (size_t depth = 0; end < rest->size; end++) {
        depth += rest->data[end] == '(';
        if (rest->data[end] == ')' && --depth == 0)
            break;
    }
    Str call = str_slice(*rest, MIN(start + 1, end), end);
    *rest = str_from(*rest, end);
    return call;
}

static bool switches_tests_on(Str name) {
    static const char *const others[] = {"NO_",      "DISABLE",  "SKIP", "FUZZ",
                                         "VALGRIND", "COVERAGE", "SANIT"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (str_contains(name, str_of(others[i])))
            return false;
    return str_ends_with(name, STR("TEST")) || str_ends_with(name, STR("TESTS")) ||
           str_ends_with(name, STR("TESTING"));
}

// Many projects build their tests only on request, by a variable such as ENABLE_TESTS.
static void add_test_options(Arena *arena, Str text, Strings *arguments) {
    for (Str line, keyword; str_next(&text, '\n', &line);) {
        if (!str_next(&line, '(', &keyword) ||
            !str_is_one_of(str_trim(keyword), "option OPTION if IF"))
            continue;
        line = str_trim(line);
        size_t size = 0;
        while (size < line.size &&
               (isalnum((unsigned char)line.data[size]) || line.data[size] == '_'))
            size++;
        if (switches_tests_on(str_slice(line, 0, size)))
            array_push(arena, arguments, format(arena, "-D%.*s=ON", (int)size, line.data));
    }
}

// Likewise, for Meson: option('tests', type: 'boolean', ...)
static void add_meson_test_options(Arena *arena, Str text, Strings *arguments) {
    for (size_t at; (at = str_find(text, STR("option("))) != STR_NOT_FOUND;) {
        text = str_from(text, at + strlen("option("));
        Str call = str_slice(text, 0, MIN(str_find(text, STR("option(")), text.size));
        Str name = {0};
        Str before;
        if (!str_next(&call, '\'', &before) || !str_next(&call, '\'', &name))
            continue;
        Buffer upper = {.arena = arena};
        for (size_t i = 0; i < name.size; i++)
            buffer_add_byte(&upper, (char)toupper((unsigned char)name.data[i]));
        const char *on = str_contains(call, STR("'boolean'"))   ? "true"
                         : str_contains(call, STR("'feature'")) ? "enabled"
                                                                : NULL;
        if (on && switches_tests_on(buffer_str(&upper)))
            array_push(arena, arguments, format(arena, "-D%.*s=%s", STR_ARG(name), on));
    }
}

static const char *test_target(Str makefile) {
    static const char *const targets[] = {"check", "test", "tests", "smoke"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        Str rest = makefile;
        for (Str line, names; str_next(&rest, '\n', &line);) {
            bool is_rule = line.size && line.data[0] != '\t' && str_contains(line, STR(":")) &&
                           str_next(&line, ':', &names) && !str_starts_with(line, STR("="));
            for (Str name; is_rule && str_next(&names, ' ', &name);)
                if (str_is(name, targets[i]))
                    return targets[i];
        }
    }
    return NULL;
}

static void use_make(Arena *arena, const char *target, Recipe *recipe) {
    recipe->title = "make";
    recipe->test_target = target;
    recipe->test_name = format(arena, "make %s", target);
    recipe->build = words(arena, "make");
    recipe->test = words(arena, recipe->test_name);
}

static bool detect_system(Arena *arena, const Config *config, Recipe *recipe) {
    Str cmake = read_first(arena, config, "CMakeLists.txt");
    Str makefile = read_first(arena, config, "GNUmakefile makefile Makefile");
    bool has_configure = file_exists(path_join(arena, config->root, "configure"));
    const char *target = test_target(makefile);
    bool cmake_tests = str_contains(cmake, STR("test")) || str_contains(cmake, STR("Test")) ||
                       str_contains(cmake, STR("TEST"));
    if (cmake.data && (cmake_tests || !target)) {
        *recipe =
            (Recipe){SYSTEM_CMAKE, "CTest",
                     words(arena, "cmake -S . -B " BUILD_FOLDER "/out --no-warn-unused-cli"),
                     words(arena, format(arena, "cmake --build " BUILD_FOLDER "/out --parallel %zu",
                                         thread_core_count())),
                     words(arena, "ctest --test-dir " BUILD_FOLDER "/out --show-only=json-v1")};
        add_test_options(arena, cmake, &recipe->configure);
    } else if (read_first(arena, config, "meson.build").data) {
        *recipe = (Recipe){SYSTEM_MESON, "Meson", words(arena, "meson setup " BUILD_FOLDER "/out"),
                           words(arena, "ninja -C " BUILD_FOLDER "/out all meson-test-prereq"),
                           words(arena, "meson introspect " BUILD_FOLDER "/out --tests")};
        add_meson_test_options(arena, read_first(arena, config, "meson.options meson_options.txt"),
                               &recipe->configure);
    } else if (makefile.data) {
        use_make(arena, target ? target : "test", recipe);
    } else if (has_configure) {
        use_make(arena, "check", recipe);
        recipe->configure = words(arena, "./configure");
    }
    return recipe->title != NULL;
}

bool recipe_detect(Arena *arena, const Config *config, Recipe *recipe) {
    *recipe = (Recipe){0};
    bool is_detected = detect_system(arena, config, recipe);
    if (!config->build_command && !config->test_command)
        return is_detected;
    // The detected steps use a build folder of darn's own, which the user's commands know nothing
    // of.
    if (recipe->system != SYSTEM_COMMANDS || !is_detected) {
        *recipe = (Recipe){0};
        use_make(arena, "test", recipe);
        recipe->build = (Strings){0};
    }
    if (config->build_command) {
        recipe->configure = (Strings){0};
        recipe->build = in_shell(arena, config->build_command);
    }
    if (config->test_command) {
        recipe->title = "test command";
        recipe->test_name = config->test_command;
        recipe->test = in_shell(arena, config->test_command);
    }
    return true;
}

bool recipe_for_command(Arena *arena, const Config *config, const char *program, Recipe *recipe) {
    *recipe = (Recipe){SYSTEM_COMMANDS, "command"};
    Str rest = str_of(program ? program : "");
    Str first = {0};
    while (str_next(&rest, '/', &first) && str_is(first, "."))
        continue;
    const char *folder = rest.size ? path_join(arena, ".", str_terminated(arena, first)) : NULL;
    bool has_cmake = read_first(arena, config, "CMakeLists.txt").data;
    if (config->build_command) {
        recipe->build = in_shell(arena, config->build_command);
    } else if (read_first(arena, config, "GNUmakefile makefile Makefile").data) {
        recipe->build = words(arena, "make");
    } else if (has_cmake || (folder && read_first(arena, config, "meson.build").data)) {
        recipe->configure = words(arena, has_cmake ? "cmake -S . -B" : "meson setup");
        recipe->build = words(arena, has_cmake ? "cmake --build" : "ninja -C");
        array_push(arena, &recipe->configure, folder ? folder : ".");
        array_push(arena, &recipe->build, folder ? folder : ".");
    } else if (file_exists(path_join(arena, config->root, "configure"))) {
        recipe->configure = words(arena, "./configure");
        recipe->build = words(arena, "make");
    }
    return recipe->build.count > 0;
}
