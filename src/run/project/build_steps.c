#include "run/project/build_steps.h"

#include "names.h"
#include "os/file.h"
#include "os/thread.h"
#include "run/project/test_options.h"
#include "text/words.h"

#include <string.h>

static Strings words(Arena *arena, const char *text) {
    Strings list = {0};
    words_split(arena, text, &list);
    return list;
}

Strings steps_in_shell(Arena *arena, const char *script, const char *zero) {
    Strings list = words(arena, "/bin/sh -c");
    array_push(arena, &list, script);
    if (zero)
        array_push(arena, &list, zero);
    return list;
}

static const char *or_dot(const char *folder) {
    return *folder ? folder : ".";
}

// Unlike `make -C`, this sets PWD, which Makefiles use.
static Strings in_folder(Arena *arena, const char *folder, const char *command) {
    Strings list =
        *folder ? steps_in_shell(arena, "cd \"./$0\" && exec \"$@\"", folder) : (Strings){0};
    strings_append(arena, &list, words(arena, command));
    return list;
}

static const char *path_of(const BuildFiles *files, const char *name) {
    return path_join(files->arena, path_join(files->arena, files->config->root, files->folder),
                     name);
}

// The first of `names` that is a file of the folder, or NULL.
static const char *find_first(const BuildFiles *files, const char *names) {
    Strings candidates = words(files->arena, names);
    array_each (name, &candidates)
        if (file_exists(path_of(files, *name)) && !file_is_folder(path_of(files, *name)))
            return *name;
    return NULL;
}

static Str read_first(const BuildFiles *files, const char *names) {
    const char *name = find_first(files, names);
    return name ? file_text(files->arena, path_of(files, "."), name) : (Str){0};
}

BuildFiles build_files_read(Arena *arena, const Config *config, const char *folder,
                            const char *chosen) {
    BuildFiles files = {arena, config, folder};
    files.cmake = read_first(&files, "CMakeLists.txt");
    files.meson = read_first(&files, "meson.build");
    files.makefile = makefile_read(arena, path_of(&files, "."), "GNUmakefile makefile Makefile");
    files.configure = find_first(&files, "configure.ac configure.in")
                          ? "configure"
                          : find_first(&files, "configure configure.sh Configure");
    if (files.cmake.data || files.meson.data || files.configure)
        files.configured = configured_find(arena, config->root, folder, chosen, &files.notes);
    return files;
}

// automake always has `check`, which runs nothing in a project with a `test` rule of its own.
const char *build_files_test_target(const BuildFiles *files) {
    Str automake = read_first(files, "Makefile.am GNUmakefile.am");
    if (automake.data && files->configure) {
        const char *own = makefile_test_target(automake);
        return own && !str_contains_any(automake, "TESTS|check") ? own : "check";
    }
    const char *target = makefile_test_target(files->makefile.text);
    if (target || !files->configure)
        return target;
    target = makefile_test_target(read_first(files, "GNUmakefile.in makefile.in Makefile.in"));
    return target ? target : makefile_test_target(read_first(files, files->configure));
}

static ConfiguredBuild configured_for(const BuildFiles *files, BuildSystem system) {
    return files->configured.system == system ? files->configured : (ConfiguredBuild){0};
}

// It lies as deep as the user's, since a test may find its data by a path such as ../tests/data.
static const char *own_folder(const BuildFiles *files, const ConfiguredBuild *configured) {
    const char *users = configured->folder && !configured->is_outside ? configured->folder : NULL;
    const char *within = users && *files->folder ? path_beneath(files->folder, users) : NULL;
    const char *folder =
        path_join(files->arena, within || !users ? files->folder : "", BUILD_FOLDER);
    for (const char *at = within ? within : users; at && (at = strchr(at, '/')); at++)
        folder = path_join(files->arena, folder, "out");
    return folder;
}

static void add_options(const BuildFiles *files, Str declarations,
                        const ConfiguredBuild *configured, Recipe *recipe) {
    // A `command` subject needs no tests.
    test_options_add(files->arena, files->config->command ? STR("") : declarations, configured,
                     files->config->configure_options, recipe);
    strings_append(files->arena, &recipe->configure, files->config->configure_options);
    recipe->takes_options = true;
}

// Options are often declared in a file that CMakeLists.txt includes. They come first, since a
// condition says less about an option than its declaration.
static Str cmake_declarations(const BuildFiles *files) {
    static const char *const folders[] = {"", "cmake"};
    Buffer all = {.arena = files->arena};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = path_of(files, folders[i]);
        Strings names = folder_names(files->arena, folder);
        array_each (name, &names)
            if (strcasestr(*name, "option"))
                buffer_format(&all, "%.*s\n", STR_ARG(file_text(files->arena, folder, *name)));
    }
    buffer_add(&all, files->cmake);
    return buffer_str(&all);
}

// A project that the user builds among its sources may rely on that. What the user's build has
// left is cleared away, in the box.
void steps_of_cmake(const BuildFiles *files, const char *place, Recipe *recipe) {
    Arena *arena = files->arena;
    ConfiguredBuild configured = configured_for(files, SYSTEM_CMAKE);
    if (configured.folder && strcmp(configured.folder, files->folder) == 0)
        place = or_dot(files->folder);
    const char *folder = place ? place : own_folder(files, &configured);
    *recipe = (Recipe){SYSTEM_CMAKE, "CTest", .folder = folder, .notes = files->notes};
    recipe->configure =
        place ? steps_in_shell(arena,
                               "{ [ ! -L \"$0\" ] || rm \"./$0\"; } && "
                               "rm -rf \"./$0/CMakeCache.txt\" \"./$0/CMakeFiles\" && "
                               "cmake \"$@\" && cmake --build \"$0\" --target clean",
                               folder)
              : words(arena, "cmake");
    strings_add(arena, &recipe->configure, "-S", or_dot(files->folder), "-B", folder);
    strings_add(arena, &recipe->build, "cmake", "--build", folder, "--parallel",
                format(arena, "%zu", thread_core_count()));
    recipe->list = in_folder(arena, folder, "ctest --show-only=json-v1");
    add_options(files, cmake_declarations(files), &configured, recipe);
}

void steps_of_meson(const BuildFiles *files, const char *place, Recipe *recipe) {
    Arena *arena = files->arena;
    ConfiguredBuild configured = configured_for(files, SYSTEM_MESON);
    const char *folder = place ? place : own_folder(files, &configured);
    *recipe = (Recipe){SYSTEM_MESON, "Meson", .folder = folder, .notes = files->notes};
    strings_add(arena, &recipe->configure, "meson", "setup", folder, or_dot(files->folder));
    if (place && configured.folder)
        recipe->configure =
            steps_in_shell(arena, "rm -rf \"./$0\" && exec meson setup \"$0\" \"$@\"", folder);
    strings_add(arena, &recipe->build, "ninja", "-C", folder, "all", "meson-test-prereq");
    strings_add(arena, &recipe->list, "cat",
                path_join(arena, folder, "meson-info/intro-tests.json"));
    add_options(files, read_first(files, "meson.options meson_options.txt"), &configured, recipe);
}

static const char *start_of(const BuildFiles *files, const char *script) {
    bool may_run = file_facts(path_of(files, script)).mode & 0100;
    return format(files->arena, "%s./%s",
                  may_run || !file_exists(path_of(files, script)) ? "" : "sh ", script);
}

// A script such as autogen.sh may fail for what it fetches or runs besides, so autoreconf follows.
static const char *generation(const BuildFiles *files) {
    if (find_first(files, files->configure))
        return "";
    const char *script =
        find_first(files, "autogen.sh bootstrap bootstrap.sh autogen buildconf autoconf.sh");
    const char *general = "autoreconf --force --install";
    return script ? format(files->arena, "{ NOCONFIGURE=1 %s || %s; } && ", start_of(files, script),
                           general)
                  : format(files->arena, "%s && ", general);
}

// Options for make itself are assignments, such as SSL=1.
static void add_make_options(const BuildFiles *files, Strings *command, Recipe *recipe) {
    if (recipe->configure.count)
        return;
    strings_append(files->arena, command, files->config->configure_options);
    recipe->takes_options = true;
}

void steps_test_with_make(const BuildFiles *files, const char *target, Recipe *recipe) {
    Arena *arena = files->arena;
    const char *goal = target ? format(arena, " %s", target) : "";
    recipe->title = "make";
    recipe->test_target = target;
    recipe->test_name =
        format(arena, "make%s%s%s", *files->folder ? " -C " : "", files->folder, goal);
    recipe->test = in_folder(arena, files->folder, format(arena, "make%s", goal));
    add_make_options(files, &recipe->test, recipe);
    if (target && strcmp(target, "check") == 0 && makefile_has_separate_test(files->makefile.text))
        array_push(arena, &recipe->notes,
                   "The Makefile also has the target `test`, which is left out. To run it, give "
                   "--test-command 'make test'.");
}

void steps_of_make(const BuildFiles *files, Recipe *recipe) {
    Arena *arena = files->arena;
    ConfiguredBuild configured = configured_for(files, SYSTEM_COMMANDS);
    Strings options = files->config->configure_options;
    *recipe = (Recipe){SYSTEM_COMMANDS, .notes = files->notes};
    bool is_ready = files->makefile.text.data && !files->makefile.lacks_include && !options.count;
    if (files->configure && !is_ready) {
        const char *script = format(arena, "cd \"./$0\" && %s%s \"$@\"", generation(files),
                                    start_of(files, files->configure));
        recipe->configure = steps_in_shell(arena, script, or_dot(files->folder));
        add_options(files, read_first(files, "configure.ac configure.in"), &configured, recipe);
    }
    recipe->build = in_folder(arena, files->folder, "make");
    recipe->may_skip_build = recipe->configure.count == 0;
    add_make_options(files, &recipe->build, recipe);
    const char *target = build_files_test_target(files);
    steps_test_with_make(files,
                         target                      ? target
                         : files->makefile.text.data ? "test"
                                                     : "check",
                         recipe);
}
