#include "run/project/recipe.h"

#include "names.h"
#include "os/file.h"
#include "os/thread.h"
#include "run/project/test_options.h"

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

// The rule for a target, from its prerequisites to the end of its recipe. Its data is NULL when
// there is none.
static Str rule_for(Str makefile, const char *target) {
    for (Str line, names; str_next(&makefile, '\n', &line);) {
        bool is_rule = line.size && line.data[0] != '\t' && str_contains(line, STR(":")) &&
                       str_next(&line, ':', &names) && !str_starts_with(line, STR("="));
        for (Str name; is_rule && str_next(&names, ' ', &name);) {
            if (!str_is(name, target))
                continue;
            Str last = line;
            while (str_starts_with(makefile, STR("\t")))
                str_next(&makefile, '\n', &last);
            const char *start = name.data + name.size;
            return (Str){start, last.size ? (size_t)(last.data + last.size - start) : 1};
        }
    }
    return (Str){0};
}

static const char *test_target(Str makefile) {
    static const char *const targets[] = {"check", "test", "tests", "smoke"};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (rule_for(makefile, targets[i]).data)
            return targets[i];
    return NULL;
}

static bool mentions(Str rule, const char *target) {
    for (Str word; str_next_word(&rule, &word);)
        if (str_is(word, target))
            return true;
    return false;
}

static void note_other_target(Arena *arena, Str makefile, Recipe *recipe) {
    Str check = rule_for(makefile, "check");
    Str test = rule_for(makefile, "test");
    if (check.data && test.data && !mentions(check, "test") && !mentions(test, "check") &&
        check.data + check.size != test.data + test.size)
        array_push(arena, &recipe->notes,
                   "The Makefile also has the target `test`, which is left out. To run it, give "
                   "--test-command 'make test'.");
}

static void use_make(Arena *arena, const char *target, Recipe *recipe) {
    recipe->title = "make";
    recipe->test_target = target;
    recipe->test_name = format(arena, "make %s", target);
    recipe->build = words(arena, "make");
    recipe->test = words(arena, recipe->test_name);
}

// It lies as deep as the user's, since a test may find its data by a path such as ../tests/data.
static const char *build_folder(Arena *arena, const Configured *configured) {
    const char *folder = BUILD_FOLDER;
    for (const char *at = configured->folder; at && (at = strchr(at, '/')); at++)
        folder = path_join(arena, folder, "out");
    return folder;
}

static void use_cmake(Arena *arena, Str text, const Configured *configured, Recipe *recipe) {
    recipe->system = SYSTEM_CMAKE;
    recipe->title = "CTest";
    const char *folder = recipe->folder = build_folder(arena, configured);
    recipe->configure =
        words(arena, format(arena, "cmake -S . -B %s --no-warn-unused-cli", folder));
    recipe->build =
        words(arena, format(arena, "cmake --build %s --parallel %zu", folder, thread_core_count()));
    recipe->list = words(arena, format(arena, "ctest --test-dir %s --show-only=json-v1", folder));
    test_options_add(arena, text, configured, recipe);
}

static void use_meson(Arena *arena, const Config *config, const Configured *configured,
                      Recipe *recipe) {
    recipe->system = SYSTEM_MESON;
    recipe->title = "Meson";
    const char *folder = recipe->folder = build_folder(arena, configured);
    recipe->configure = words(arena, format(arena, "meson setup %s", folder));
    recipe->build = words(arena, format(arena, "ninja -C %s all meson-test-prereq", folder));
    recipe->list = words(arena, format(arena, "meson introspect %s --tests", folder));
    test_options_add(arena, read_first(arena, config, "meson.options meson_options.txt"),
                     configured, recipe);
}

// Where a project has several build systems, the one that the user has configured is taken.
static bool detect_system(Arena *arena, const Config *config, const Configured *configured,
                          Recipe *recipe) {
    Str cmake = read_first(arena, config, "CMakeLists.txt");
    Str makefile = read_first(arena, config, "GNUmakefile makefile Makefile");
    bool has_meson = read_first(arena, config, "meson.build").data;
    bool has_configure = file_exists(path_join(arena, config->root, "configure"));
    const char *target = test_target(makefile);
    bool cmake_tests = str_contains(cmake, STR("test")) || str_contains(cmake, STR("Test")) ||
                       str_contains(cmake, STR("TEST"));
    BuildSystem system = configured->has_tests                    ? configured->system
                         : cmake.data && (cmake_tests || !target) ? SYSTEM_CMAKE
                         : has_meson                              ? SYSTEM_MESON
                                                                  : SYSTEM_COMMANDS;
    Configured own = system == configured->system ? *configured : (Configured){0};
    if (system == SYSTEM_CMAKE) {
        use_cmake(arena, cmake, &own, recipe);
    } else if (system == SYSTEM_MESON) {
        use_meson(arena, config, &own, recipe);
    } else if (makefile.data) {
        use_make(arena, target ? target : "test", recipe);
        note_other_target(arena, makefile, recipe);
    } else if (has_configure) {
        use_make(arena, "check", recipe);
        recipe->configure = words(arena, "./configure");
        array_each (option, &own.options)
            array_push(arena, &recipe->configure, *option);
    }
    return recipe->title != NULL;
}

bool recipe_detect(Arena *arena, const Config *config, Recipe *recipe) {
    *recipe = (Recipe){0};
    bool has_commands = config->build_command || config->test_command;
    Configured configured = configured_find(arena, config->root, &recipe->notes);
    // The user's commands run in the project's root, whatever another folder is configured with.
    if (has_commands && configured.system != SYSTEM_COMMANDS)
        configured = (Configured){0};
    bool is_detected = detect_system(arena, config, &configured, recipe);
    if (!has_commands)
        return is_detected;
    recipe->notes = (Strings){0};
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
