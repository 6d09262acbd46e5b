// Choosing how a project is built and tested, from its files and the user's commands.
#include "run/project/recipe.h"

#include "os/file.h"
#include "project/glob.h"
#include "run/project/build_steps.h"
#include "text/words.h"

#include <string.h>

enum { SCRIPT_LIMIT = 1 << 20 };

static const char test_folders[] = "test tests Test Tests t testing testsuite unittest unittests "
                                   "unit_tests unit-tests regress check test/unit tests/unit "
                                   "src/test src/tests";
static const char foreign_folders[] =
    "vendor third_party third-party thirdparty 3rdparty external extern deps subprojects contrib "
    "node_modules example examples samples doc docs bench benchmark benchmarks fuzz";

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

// Whether a line that is no comment holds both, in any case.
static bool has_line(Arena *arena, Str text, const char *start, const char *part) {
    for (Str line; str_next(&text, '\n', &line);) {
        const char *code = str_terminated(arena, str_trim(str_before(line, "#")));
        if (strncasecmp(code, start, strlen(start)) == 0 && strcasestr(code, part))
            return true;
    }
    return false;
}

static bool cmake_has_tests(const BuildFiles *files) {
    static const char *const lines[][2] = {{"enable_testing", ""},
                                           {"", "add_test"},
                                           {"", "_discover_tests"},
                                           {"include", "test"},
                                           {"add_subdirectory", "test"}};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (has_line(files->arena, files->cmake, lines[i][0], lines[i][1]))
            return true;
    return false;
}

// A sub-folder's file may be only a part of the root's.
static bool is_top(const BuildFiles *files, Str text) {
    return text.data && (!*files->folder || has_line(files->arena, text, "project", "(") ||
                         has_line(files->arena, text, "cmake_minimum_required", "("));
}

static bool has_make(const BuildFiles *files) {
    return files->makefile.text.data || files->configure;
}

static bool use_system(const BuildFiles *files, BuildSystem system, const char *place,
                       Recipe *recipe) {
    if (system == SYSTEM_CMAKE)
        steps_of_cmake(files, place, recipe);
    else if (system == SYSTEM_MESON)
        steps_of_meson(files, place, recipe);
    else
        steps_of_make(files, recipe);
    return true;
}

// Of several build systems that show tests, the one that the user has configured is taken.
static bool use_with_tests(const BuildFiles *files, Recipe *recipe) {
    if (files->configured.has_tests)
        return use_system(files, files->configured.system, NULL, recipe);
    if (is_top(files, files->cmake) && cmake_has_tests(files))
        return use_system(files, SYSTEM_CMAKE, NULL, recipe);
    if (is_top(files, files->meson) && has_line(files->arena, files->meson, "", "test"))
        return use_system(files, SYSTEM_MESON, NULL, recipe);
    return build_files_test_target(files) && use_system(files, SYSTEM_COMMANDS, NULL, recipe);
}

static bool use_any(const BuildFiles *files, const char *place, Recipe *recipe) {
    if (files->configured.folder)
        return use_system(files, files->configured.system, place, recipe);
    if (is_top(files, files->cmake))
        return use_system(files, SYSTEM_CMAKE, place, recipe);
    if (is_top(files, files->meson))
        return use_system(files, SYSTEM_MESON, place, recipe);
    return has_make(files) && use_system(files, SYSTEM_COMMANDS, place, recipe);
}

// A Makefile among the tests may link a library that the root's has made.
static bool use_test_folder(const BuildFiles *root, const char *folder, Recipe *recipe) {
    BuildFiles files = build_files_read(root->arena, root->config, folder, NULL);
    if (!use_with_tests(&files, recipe) && !use_any(&files, NULL, recipe))
        return false;
    if (recipe->system != SYSTEM_COMMANDS || files.configure)
        return true;
    if (has_make(root))
        steps_of_make(root, recipe);
    const char *target = build_files_test_target(&files);
    if (!has_make(root) && !target)
        recipe->build = (Strings){0};
    steps_test_with_make(&files, target, recipe);
    return true;
}

// The build files may lie in a folder such as src or build/cmake. Further ones are named in a note.
static void use_sub_folders(const BuildFiles *root, const char *parent, Recipe *recipe) {
    Arena *arena = root->arena;
    Strings names = folder_names(root->arena, path_join(root->arena, root->config->root, parent));
    array_each (name, &names) {
        const char *folder = path_join(arena, parent, *name);
        const char *path = path_join(arena, root->config->root, folder);
        if (**name == '.' || str_is_one_of(str_of(*name), foreign_folders) ||
            !file_facts(path).is_folder || file_exists(path_join(arena, path, "CMakeFiles")))
            continue;
        BuildFiles files = build_files_read(arena, root->config, folder, NULL);
        Recipe found = {0};
        if (!use_with_tests(&files, &found)) {
            if (!*parent)
                use_sub_folders(root, folder, recipe);
        } else if (!recipe->title) {
            *recipe = found;
        } else {
            array_push(arena, &recipe->notes,
                       format(arena,
                              "The tests of %s/ are left out. To have them run, start darn there.",
                              folder));
        }
    }
}

// A test command knows nothing of a build folder of darn's own, so the build goes where the user's
// is.
static void build_for_command(const BuildFiles *root, Recipe *recipe) {
    const ConfiguredBuild *configured = &root->configured;
    if (!configured->folder && has_make(root))
        steps_of_make(root, recipe);
    else
        use_any(root, configured->folder && !configured->is_outside ? configured->folder : "build",
                recipe);
    recipe->system = SYSTEM_COMMANDS;
    recipe->list = (Strings){0};
}

// The likeliest comes first.
static Strings find_scripts(const BuildFiles *root, const char *folder) {
    static const char *const patterns[] = {"run[-_]test*", "runtest*", "run[-_]all*",  "test",
                                           "test.*",       "tests.*",  "test[-_]all*", "check.*",
                                           "regress*",     "golden*",  "run.*",        "run"};
    enum { ONLY_AMONG_TESTS = 2 };
    Strings names = folder_names(root->arena, path_join(root->arena, root->config->root, folder));
    bool is_among_tests = str_is_one_of(str_of(folder), test_folders);
    Strings scripts = {0};
    for (size_t i = 0; i < COUNT_OF(patterns) - (is_among_tests ? 0 : ONLY_AMONG_TESTS); i++)
        array_each (name, &names) {
            const char *path = path_join(root->arena, folder, *name);
            Str extension = str_of(path_extension(*name));
            Str text;
            if (glob_matches(patterns[i], *name) &&
                (!extension.size || str_is_one_of(extension, ".sh .bash .py .pl .rb")) &&
                !file_read(root->arena, path_join(root->arena, root->config->root, path),
                           SCRIPT_LIMIT, &text) &&
                (str_starts_with(text, STR("#!")) || str_is_one_of(extension, ".sh .bash")))
                array_push(root->arena, &scripts, path);
        }
    return scripts;
}

// A script that reaches up with ../, and does not look for its own folder, is meant to start there.
static bool use_script(const BuildFiles *root, const char *folder, Recipe *recipe) {
    Arena *arena = root->arena;
    Strings scripts = find_scripts(root, folder);
    const char *path = scripts.count ? scripts.items[0] : NULL;
    Str text;
    if (!path || file_read(arena, path_join(arena, root->config->root, path), SCRIPT_LIMIT, &text))
        return false;
    bool starts_there = *folder && str_contains(text, STR("../")) &&
                        !str_contains_any(text, "dirname|${0%") &&
                        !has_line(arena, text, "cd ", folder);
    Str line = STR("bash");
    if (str_starts_with(text, STR("#!")))
        line = str_before(str_from(text, 2), "\n");
    build_for_command(root, recipe);
    recipe->title = "test script";
    recipe->test_name = path;
    recipe->test = steps_in_shell(arena, "cd \"./$0\" && exec \"$@\"", starts_there ? folder : ".");
    words_split(arena, str_terminated(arena, str_trim(line)), &recipe->test);
    array_push(arena, &recipe->test, path_join(arena, ".", starts_there ? path_name(path) : path));
    for (size_t i = 1; i < scripts.count; i++)
        if (!str_contains(text, str_of(path_name(scripts.items[i]))))
            array_push(arena, &recipe->notes,
                       format(arena,
                              "The script %s is left out. To have it run, give it with "
                              "--test-command.",
                              scripts.items[i]));
    return true;
}

static bool detect(const BuildFiles *root, Recipe *recipe) {
    Strings folders = {0};
    words_split(root->arena, test_folders, &folders);
    if (use_with_tests(root, recipe))
        return true;
    // Its tests may be declared further down, or in a file that it includes.
    bool is_generated = root->cmake.data || root->meson.data || root->configure;
    if (use_script(root, "", recipe))
        return true;
    array_each (folder, &folders)
        if (use_test_folder(root, *folder, recipe))
            return true;
    array_push(root->arena, &folders, "scripts");
    array_each (folder, &folders)
        if (use_script(root, *folder, recipe))
            return true;
    if (!is_generated && !str_contains(root->makefile.text, STR("test")))
        use_sub_folders(root, "", recipe);
    return recipe->title || use_any(root, NULL, recipe);
}

// `ctest` or `meson test` alone keeps a result for each test. Its other options choose among them.
static bool use_runner_of_command(Arena *arena, const Config *config, Recipe *recipe) {
    Strings words = {0};
    if (config->build_command || !words_split(arena, config->test_command, &words) || !words.count)
        return false;
    bool is_ctest = strcmp(words.items[0], "ctest") == 0;
    if (!is_ctest && (words.count < 2 || strcmp(words.items[0], "meson") != 0 ||
                      strcmp(words.items[1], "test") != 0))
        return false;
    const char *chosen = NULL;
    Strings options = {0};
    for (size_t i = is_ctest ? 1 : 2; i < words.count; i++) {
        Str word = str_of(words.items[i]);
        if (str_starts_with_any(word, "--preset|--repeat|--timeout") ||
            str_is_one_of(word, "-t -S -D -T --build-and-test"))
            return false;
        if (str_is(word, is_ctest ? "--test-dir" : "-C") && i + 1 < words.count)
            chosen = words.items[++i];
        else if (!str_is_one_of(word, "-V -VV -v --verbose --extra-verbose -Q --quiet"))
            array_push(arena, &options, words.items[i]);
    }
    BuildFiles root = build_files_read(arena, config, "", chosen);
    if (!(is_ctest ? root.cmake : root.meson).data)
        return false;
    use_system(&root, is_ctest ? SYSTEM_CMAKE : SYSTEM_MESON, NULL, recipe);
    recipe->test_options = options;
    if (is_ctest)
        strings_append(arena, &recipe->list, options);
    return true;
}

static void use_commands(const BuildFiles *root, Recipe *recipe) {
    const Config *config = root->config;
    const char *command = config->test_command;
    bool runs_make = !command || str_starts_with(str_of(command), STR("make"));
    if (root->configured.folder && !runs_make && !config->build_command)
        build_for_command(root, recipe);
    else if (has_make(root) && (runs_make || !(root->cmake.data || root->meson.data)))
        steps_of_make(root, recipe);
    else
        steps_test_with_make(root, "test", recipe);
    recipe->notes = (Strings){0};
    if (config->build_command) {
        recipe->configure = (Strings){0};
        recipe->build = steps_in_shell(root->arena, config->build_command, NULL);
        recipe->may_skip_build = false;
    }
    if (command) {
        recipe->title = "test command";
        recipe->test_name = command;
        recipe->test = steps_in_shell(root->arena, command, NULL);
    }
}

// A Makefile's first target may install, or need what the tests do not. And a project with a
// Makefile may have files for another build system that this machine cannot use.
static void add_fallback(const BuildFiles *root, Recipe *recipe) {
    Recipe *other = NEW(root->arena, Recipe);
    if (recipe->may_skip_build && recipe->build.count) {
        *other = *recipe;
        other->build = (Strings){0};
        recipe->fallback = other;
    } else if (recipe->system != SYSTEM_COMMANDS && !root->configured.folder &&
               !root->config->configure_options.count && build_files_test_target(root)) {
        steps_of_make(root, other);
        add_fallback(root, other);
        recipe->fallback = other;
        if (recipe->configure.count && !path_find_program(root->arena, recipe->configure.items[0]))
            *recipe = *other;
    }
}

bool recipe_detect(Arena *arena, const Config *config, Recipe *recipe) {
    *recipe = (Recipe){0};
    if (use_runner_of_command(arena, config, recipe))
        return true;
    BuildFiles root = build_files_read(arena, config, "", NULL);
    if (config->build_command || config->test_command)
        use_commands(&root, recipe);
    else if (!detect(&root, recipe))
        return false;
    if (config->configure_options.count && !(recipe->takes_options && recipe->build.count))
        array_push(arena, &recipe->notes,
                   "`tests.configure` is not used, since the test command does its own building.");
    add_fallback(&root, recipe);
    return true;
}

bool recipe_for_command(Arena *arena, const Config *config, const char *program, Recipe *recipe) {
    *recipe = (Recipe){0};
    Str rest = str_of(program ? program : "");
    Str first = {0};
    while (str_next(&rest, '/', &first) && str_is(first, "."))
        continue;
    const char *folder = rest.size ? str_terminated(arena, first) : NULL;
    BuildFiles root = build_files_read(arena, config, "", folder);
    if (config->build_command)
        recipe->build = steps_in_shell(arena, config->build_command, NULL);
    else if (root.cmake.data && !root.makefile.text.data)
        steps_of_cmake(&root, folder ? folder : ".", recipe);
    else if (folder && root.meson.data && !root.makefile.text.data)
        steps_of_meson(&root, folder, recipe);
    else if (has_make(&root))
        steps_of_make(&root, recipe);
    *recipe = (Recipe){SYSTEM_COMMANDS, "command", recipe->configure, recipe->build};
    return recipe->build.count > 0;
}
