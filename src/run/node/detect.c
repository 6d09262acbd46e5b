// Decides whether a project's tests are JavaScript's, and how they are run.
#include "os/file.h"
#include "project/glob.h"
#include "project/sources.h"
#include "run/node/manifest.h"
#include "run/node/script.h"
#include "run/node/steps.h"

#include <string.h>

enum { DEEPEST_PACKAGE = 3 };

static const char extensions[] = ".js .cjs .mjs .jsx .ts .cts .mts .tsx";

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

// The patterns of npm's and Yarn's "workspaces", or of pnpm's list.
static Strings workspace_patterns(Arena *arena, const char *folder) {
    Strings patterns = {0};
    Members listed =
        manifest_members(arena, path_join(arena, folder, "package.json"), "workspaces");
    // Yarn's other form has them one level down, and any package is a fair guess.
    array_each (member, &listed)
        array_push(arena, &patterns, *member->name ? "*" : member->text);
    Str rest = {0};
    if (file_read(arena, path_join(arena, folder, "pnpm-workspace.yaml"), SOURCE_SIZE_LIMIT, &rest))
        return patterns;
    for (Str line; str_next(&rest, '\n', &line);) {
        if (!str_starts_with(str_trim(line), STR("- ")))
            continue;
        const char *item = str_terminated(arena, str_trim(line));
        item += strspn(item, "- \"'");
        array_push(arena, &patterns, str_terminated(arena, (Str){item, strcspn(item, " \"'")}));
    }
    return patterns;
}

static bool is_member(Strings patterns, const char *path) {
    bool is_listed = false;
    array_each (pattern, &patterns) {
        const char *glob = *pattern + (**pattern == '!');
        if (glob_matches(str_starts_with(str_of(glob), STR("./")) ? glob + 2 : glob, path))
            is_listed = **pattern != '!';
    }
    return is_listed;
}

static void read_package(Arena *arena, const char *folder, TestScript *found) {
    size_t before = found->invocations.count;
    script_read(arena, folder, "npm test", found);
    if (found->invocations.count == before)
        guess_invocation(arena, folder, found);
}

typedef struct {
    const char *root;
    Strings patterns;
    TestScript *found;
} Walk;

static void read_members(Arena *arena, const Walk *walk, const char *folder, int depth) {
    Strings names = names_in(arena, folder);
    array_each (name, &names) {
        const char *path = path_join(arena, folder, *name);
        if (**name == '.' || strcmp(*name, "node_modules") == 0 || !file_is_folder(path))
            continue;
        if (has_file(arena, path, "package.json") &&
            is_member(walk->patterns, path_beneath(walk->root, path)))
            read_package(arena, path, walk->found);
        else if (depth < DEEPEST_PACKAGE)
            read_members(arena, walk, path, depth + 1);
    }
}

// The root of a workspace often has the runner only as a dependency, for its packages to share.
static TestScript read_project(Arena *arena, const char *folder) {
    TestScript found = {0};
    script_read(arena, folder, "npm test", &found);
    Walk walk = {folder, workspace_patterns(arena, folder), &found};
    if (found.invocations.count == 0 && walk.patterns.count)
        read_members(arena, &walk, folder, 1);
    if (found.invocations.count == 0)
        guess_invocation(arena, folder, &found);
    return found;
}

// Looks no higher than the top of a repository.
static const char *nearest_package(Arena *arena, const char *folder) {
    for (; !has_file(arena, folder, "package.json"); folder = path_folder(arena, folder))
        if (strcmp(folder, "/") == 0 || has_file(arena, folder, ".git"))
            return NULL;
    return folder;
}

static TestScript find_invocations(Arena *arena, const Config *config) {
    TestScript found = {0};
    if (config->test_command) {
        script_read(arena, config->root, config->test_command, &found);
        return found;
    }
    const char *folder = config->files.count == 1
                             ? path_join(arena, config->root, config->files.items[0])
                             : config->root;
    while (found.invocations.count == 0 && (folder = nearest_package(arena, folder))) {
        found = read_project(arena, folder);
        const char *inner = path_beneath(config->root, folder);
        if (!inner || !*inner)
            break;
        folder = path_folder(arena, folder);
    }
    return found;
}

static const char *installed_package(Arena *arena, const Invocation *invocation) {
    const char *name = invocation->framework->package;
    const char *package = package_find(arena, invocation->folder, name);
    const char *program = path_find_program(arena, name);
    return package || !program || path_resolve(arena, program, &program)
               ? package
               : package_find(arena, path_folder(arena, program), name);
}

static const char *after_build(Arena *arena, const Config *config, const char *preamble) {
    return config->build_command ? format(arena, "(%s\n) && %s", config->build_command, preamble)
                                 : preamble;
}

static Error *complete(Arena *arena, const Config *config, Invocation *invocation) {
    const Framework *framework = invocation->framework;
    if (!path_find_program(arena, "node"))
        return error_new(arena, ERROR_PROJECT, "install Node.js 18 or later, and put it on PATH",
                         "the tests use %s, but `node` was not found", framework->title);
    invocation->preamble = after_build(arena, config, invocation->preamble);
    if (framework->package && !(invocation->package = installed_package(arena, invocation)))
        return error_new(arena, ERROR_PROJECT,
                         "install the project's dependencies into node_modules, as with "
                         "`npm install`",
                         "the tests in %s use %s, which is not installed", invocation->folder,
                         framework->title);
    return NULL;
}

Error *node_detect(Arena *arena, Target *target) {
    const Config *config = target->config;
    if (config->programs.count || config->function_file || config->command || config->cases)
        return NULL;
    TestScript *script = NEW(arena, TestScript);
    *script = find_invocations(arena, config);
    Invocations *invocations = &script->invocations;
    if (invocations->count == 0)
        return NULL;
    Strings editable = sources_find(arena, config, "", extensions);
    // FILEs in another language, or a folder of it in a package, are for another runner.
    bool is_above = !path_beneath(config->root, invocations->items[0].folder);
    if (editable.count == 0 && (config->files.count || is_above))
        return NULL;
    array_each (invocation, invocations)
        TRY(complete(arena, config, invocation));
    target->runner = invocations->items[0].framework->runner;
    target->title = invocations->items[0].framework->title;
    target->editable = editable;
    target->state = script;
    array_each (step, &script->steps)
        step->preamble = after_build(arena, config, step->preamble);
    const char *left_out = steps_note(arena, script);
    if (left_out)
        array_push(arena, &target->notes, left_out);
    return NULL;
}
