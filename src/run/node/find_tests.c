// Finds the calls of test frameworks that a project's scripts make, or that its files suggest.
#include "os/file.h"
#include "project/glob.h"
#include "project/sources.h"
#include "run/node/manifest.h"
#include "run/node/package_manager.h"
#include "run/node/script.h"

static const char other_projects[] =
    "pyproject.toml setup.py setup.cfg requirements.txt Makefile CMakeLists.txt meson.build";

const NodeFramework *const frameworks[] = {&framework_vitest, &framework_jest, &framework_mocha,
                                           &framework_node_test, NULL};

static bool has_file(Arena *arena, const char *folder, const char *name) {
    return file_exists(path_join(arena, folder, name));
}

static bool imports_node_test(Arena *arena, const char *folder, bool holds_only_tests) {
    Strings names = folder_names(arena, folder);
    array_each (name, &names) {

        if ((holds_only_tests || sources_is_test(*name)) &&
            path_has_extension(*name, NPM_EXTENSIONS) &&
            str_contains(file_text(arena, folder, *name), STR("node:test")))
            return true;
    }
    return false;
}

static bool shows_signs_of(Arena *arena, const char *folder, const NodeFramework *framework) {
    if (!framework->package)
        return imports_node_test(arena, folder, false) ||
               imports_node_test(arena, path_join(arena, folder, "test"), true);
    Strings names = folder_names(arena, folder);
    array_each (name, &names)
        if (glob_matches(framework->config_file, *name))
            return true;
    return package_members(arena, folder, framework->package).count ||
           package_depends_on(arena, folder, framework->package);
}

static void guess_invocation(Arena *arena, const char *folder, TestScript *found) {
    for (const NodeFramework *const *framework = frameworks; *framework; framework++) {
        if (shows_signs_of(arena, folder, *framework)) {
            array_push(arena, &found->invocations,
                       (NodeInvocation){*framework, folder, NULL, "", "", ""});
            return;
        }
    }
}

static void read_package(Arena *arena, const char *folder, TestScript *found) {
    size_t before = found->invocations.count;
    script_read(arena, folder, "npm test", found);
    if (found->invocations.count == before)
        guess_invocation(arena, folder, found);
}

// The root of a workspace often has the runner only as a dependency, for its packages to share.
static TestScript read_project(Arena *arena, const char *folder) {
    TestScript found = {0};
    script_read(arena, folder, "npm test", &found);
    Strings members = found.invocations.count ? (Strings){0} : manager_workspace(arena, folder);
    array_each (member, &members)
        read_package(arena, *member, &found);
    if (found.invocations.count == 0)
        guess_invocation(arena, folder, &found);
    return found;
}

// The tests may be a package of their own beside the sources. In a project of another language,
// they are not the main ones.
static void read_test_packages(Arena *arena, const char *root, TestScript *found) {
    Strings names = folder_names(arena, root);
    array_each (name, &names)
        if (str_is_one_of(str_of(*name), other_projects) && !has_file(arena, root, "package.json"))
            return;
    array_each (name, &names) {
        const char *manifest = path_join(arena, *name, "package.json");
        if (sources_is_test(manifest) && has_file(arena, root, manifest))
            read_package(arena, path_join(arena, root, *name), found);
    }
}

TestScript node_find_tests(Arena *arena, const Config *config) {
    TestScript found = {0};
    if (config->test_command) {
        script_read(arena, config->root, config->test_command, &found);
        return found;
    }
    const char *folder = config->files.count == 1
                             ? path_join(arena, config->root, config->files.items[0])
                             : config->root;
    while (found.invocations.count == 0 && (folder = package_nearest(arena, folder))) {
        found = read_project(arena, folder);
        const char *inner = path_beneath(config->root, folder);
        if (!inner || !*inner)
            break;
        folder = path_folder(arena, folder);
    }
    if (found.invocations.count == 0)
        read_test_packages(arena, config->root, &found);
    return found;
}
