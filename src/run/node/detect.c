// Decides whether a project's tests are JavaScript's, and how they are run.
#include "os/file.h"
#include "project/glob.h"
#include "project/sources.h"
#include "run/node/build.h"
#include "run/node/manager.h"
#include "run/node/manifest.h"
#include "run/node/script.h"
#include "run/node/steps.h"

static const char extensions[] = ".js .cjs .mjs .jsx .ts .cts .mts .tsx .vue .svelte";
static const char other_projects[] =
    "pyproject.toml setup.py setup.cfg requirements.txt Makefile CMakeLists.txt meson.build";

const Framework *const frameworks[] = {&framework_vitest, &framework_jest, &framework_mocha,
                                       &framework_node_test, NULL};

static bool has_file(Arena *arena, const char *folder, const char *name) {
    return file_exists(path_join(arena, folder, name));
}

static Strings names_in(Arena *arena, const char *folder) {
    Strings names = {0};
    return folder_list(arena, folder, &names) ? (Strings){0} : names;
}

static bool imports_node_test(Arena *arena, const char *folder, bool holds_only_tests) {
    Strings names = names_in(arena, folder);
    array_each (name, &names) {
        Str text = {0};
        if ((holds_only_tests || sources_is_test(*name)) &&
            str_is_one_of(str_of(path_extension(*name)), extensions) &&
            !file_read(arena, path_join(arena, folder, *name), SOURCE_SIZE_LIMIT, &text) &&
            str_contains(text, STR("node:test")))
            return true;
    }
    return false;
}

static bool shows_signs_of(Arena *arena, const char *folder, const Framework *framework) {
    if (!framework->package)
        return imports_node_test(arena, folder, false) ||
               imports_node_test(arena, path_join(arena, folder, "test"), true);
    const char *manifest = path_join(arena, folder, "package.json");
    Strings names = names_in(arena, folder);
    array_each (name, &names)
        if (glob_matches(framework->config_file, *name))
            return true;
    return manifest_members(arena, manifest, framework->package).count ||
           members_get(manifest_members(arena, manifest, "devDependencies"), framework->package) ||
           members_get(manifest_members(arena, manifest, "dependencies"), framework->package);
}

static void guess_invocation(Arena *arena, const char *folder, TestScript *found) {
    for (const Framework *const *framework = frameworks; *framework; framework++) {
        if (shows_signs_of(arena, folder, *framework)) {
            array_push(arena, &found->invocations,
                       (Invocation){*framework, folder, NULL, "", "", ""});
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
    Strings names = names_in(arena, root);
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

static const char *installed_package(Arena *arena, const Invocation *invocation) {
    const char *name = invocation->framework->package;
    const char *package = package_find(arena, invocation->folder, name);
    // pnpm keeps a wrapper's dependencies to itself, and has a link to each here.
    if (!package && invocation->wrapper)
        package =
            package_find(arena, invocation->folder, format(arena, ".pnpm/node_modules/%s", name));
    const char *program = path_find_program(arena, name);
    return package || !program || path_resolve(arena, program, &program)
               ? package
               : package_find(arena, path_folder(arena, program), name);
}

static Error *complete(Arena *arena, Invocation *invocation) {
    const Framework *framework = invocation->framework;
    if (!path_find_program(arena, "node"))
        return error_new(arena, ERROR_PROJECT, "install Node.js 18 or later, and put it on PATH",
                         "the tests use %s, but `node` was not found", framework->title);
    if (framework->package && !(invocation->package = installed_package(arena, invocation)))
        return error_new(arena, ERROR_PROJECT,
                         "install the project's dependencies into node_modules, as with "
                         "`npm install`",
                         "the tests in %s use %s, which is not installed", invocation->folder,
                         framework->title);
    return NULL;
}

// Whether the script may run though darn finds no such runner, which leaves it to the general path:
// Yarn has the runner, or that was only a guess.
static bool may_run_without(Arena *arena, const TestScript *script, const Invocation *invocation) {
    array_each (step, &script->steps)
        if (step->is_unsure && path_beneath(step->folder, invocation->folder))
            return true;
    return package_has_pnp(arena, invocation->folder);
}

Error *node_detect(Arena *arena, Target *target) {
    const Config *config = target->config;
    if (config->programs.count || config->function_file || config->command || config->cases)
        return NULL;
    TestScript *script = NEW(arena, TestScript);
    *script = node_find_tests(arena, config);
    Invocations *invocations = &script->invocations;
    if (invocations->count == 0 || general_takes_script(arena, script))
        return NULL;
    Strings editable = sources_find(arena, config, "", extensions);
    // FILEs in another language, or a folder of it in a package, are for another runner.
    bool is_above = !path_beneath(config->root, invocations->items[0].folder);
    if (editable.count == 0 && (config->files.count || is_above))
        return NULL;
    array_each (invocation, invocations) {
        Error *error = complete(arena, invocation);
        if (error)
            return may_run_without(arena, script, invocation) ? NULL : error;
    }
    target->runner = invocations->items[0].framework->runner;
    target->title = invocations->items[0].framework->title;
    target->editable = editable;
    target->state = script;
    node_plan_build(arena, target, script);
    const char *left_out = steps_note(arena, script);
    if (left_out)
        array_push(arena, &target->notes, left_out);
    return NULL;
}
