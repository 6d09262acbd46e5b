// The runner for JavaScript tests whose framework has a worker.
#include "lang/language.h"
#include "os/file.h"
#include "project/manifests.h"
#include "project/sources.h"
#include "run/fallback.h"
#include "run/node/build.h"
#include "run/node/manifest.h"
#include "run/node/steps.h"
#include "run/node/type_check.h"
#include "run/runners/node/choice.h"
#include "run/runners/node/launch.h"

static const char *installed_package(Arena *arena, const NodeInvocation *invocation) {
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

static Error *complete(Arena *arena, NodeInvocation *invocation) {
    const NodeFramework *framework = invocation->framework;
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
static bool may_run_without(Arena *arena, const TestScript *script,
                            const NodeInvocation *invocation) {
    array_each (step, &script->steps)
        if (step->is_unsure && path_beneath(step->folder, invocation->folder))
            return true;
    return package_has_pnp(arena, invocation->folder);
}

static Error *detect(Arena *arena, Target *target) {
    const Config *config = target->config;
    if (config->programs.count || config->function_file || config->command || config->cases)
        return NULL;
    TestScript *script = NEW(arena, TestScript);
    *script = node_find_tests(arena, config);
    NodeInvocations *invocations = &script->invocations;
    if (invocations->count == 0 || fallback_takes_script(arena, script))
        return NULL;
    Strings editable = sources_find(arena, config, NPM_EXTENSIONS);
    // FILEs in another language, or a folder of it in a package, are for another runner.
    bool is_above = !path_beneath(config->root, invocations->items[0].folder);
    if (editable.count == 0 && (config->files.count || is_above))
        return NULL;
    array_each (invocation, invocations) {
        Error *error = complete(arena, invocation);
        if (error)
            return may_run_without(arena, script, invocation) ? NULL : error;
    }
    Runner *runner = arena_copy(arena, &runner_node, sizeof *runner);
    runner->seconds_per_file = invocations->items[0].framework->seconds_per_file;
    array_each (invocation, invocations)
        runner->flavours = invocation->framework->shares_process ? NODE_FLAVOURS : runner->flavours;
    target->runner = runner;
    target->title = invocations->items[0].framework->title;
    target->editable = editable;
    target->state = script;
    node_plan_build(arena, target, script);
    steps_note(arena, script, &target->notes);
    return NULL;
}

static const char *install_hint(Arena *arena, const char *root, Missing missing) {
    if (missing.language != &language_javascript && missing.kind != MISSING_PROGRAM)
        return NULL;
    const char *manifest = path_join(arena, root, "package.json");
    Strings above = manifests_folders_above(arena, manifest, "/");
    array_each (folder, &above)
        if (manifests_find(arena, *folder, "node_modules .pnp.cjs"))
            return NULL;
    return manifest_members(arena, manifest, "dependencies").count ||
                   manifest_members(arena, manifest, "devDependencies").count
               ? "there is no node_modules: install the project's dependencies, as with `npm "
                 "install`"
               : NULL;
}

// A failing test often stops at its first assertion, or at the first of a property's hundred
// inputs, so its repair may need far more steps than it took. These cost about a millisecond.
// The clock matters only for waits, as steps stop loops.
const Runner runner_node = {
    .runs_tests = true,
    .keeps_worker = true,
    .flavours = 1,
    .least_steps = 25000,
    .least_seconds = 0.5,
    .chooser = &node_chooser,
    .detect = detect,
    .run_plain = node_run_plain,
    .stand_by = node_stand_by,
    .object = type_check_patch,
    .install_hint = install_hint,
    .worker = node_worker,
};
