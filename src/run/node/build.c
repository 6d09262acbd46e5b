#include "run/node/build.h"

#include "os/file.h"
#include "run/node/imports.h"
#include "run/node/manifest.h"
#include "run/node/script.h"
#include "run/node/shell.h"
#include "run/project/archive.h"
#include "run/project/project.h"
#include "sandbox/relocate.h"

#include <string.h>

enum { OUTPUT_LIMIT = 64 << 20 };
static const double step_seconds = 900;

// In the order in which they are looked for.
static const char *const build_scripts[] = {"build",   "compile", "transpile",      "bundle",
                                            "prepare", "prepack", "prepublishOnly", "prepublish"};

// An archive does not say what the build has removed. The three scripts take it as "$0".
#define LIST_FILES "find . -name node_modules -prune -o -name .git -prune -o -print0 | sort -z"
static const char begin_script[] = LIST_FILES " >\"$0.before\"";
static const char end_script[] = LIST_FILES " | comm -z -23 \"$0.before\" - >\"$0.removed\"";
static const char remove_script[] = "xargs -0 rm -rf -- <\"$0.removed\"";

static Error *run_script(Arena *arena, Box *box, const char *script, const char *archive) {
    return project_run_tool(arena, box, STRINGS("env", "LC_ALL=C", "sh", "-c", script, archive),
                            NULL);
}

// Checking the types of switched code is slow, and tells nothing. TypeScript 5.6 can leave it out.
static bool can_skip_checks(Arena *arena, const ScriptStep *step) {
    const char *package = package_find(arena, step->folder, "typescript");
    if (!package ||
        !(strcmp(step->command, "tsc") == 0 || strncmp(step->command, "tsc ", 4) == 0) ||
        strstr(step->command, "--clean"))
        return false;
    const char *version = package_field(arena, package, "version");
    return version && strverscmp(version, "5.6") >= 0;
}

static Error *run_step(Arena *arena, const Target *target, Box *box, const Build *build,
                       const ScriptStep *step, Finished *finished) {
    const char *text =
        format(arena, "%s{ %s%s%s\n}", step->preamble, step->command,
               build->switched && can_skip_checks(arena, step) ? " --noCheck" : "", step->tail);
    Command command = {npm_shell(arena, target, box, step->folder, text), .merges_errors = true};
    return box_run(box, arena, &command, STR(""), (RunLimits){step_seconds, OUTPUT_LIMIT},
                   finished);
}

static bool has_written_scripts(Arena *arena, const Box *box, const Inventory *before) {
    Writes writes = inventory_writes(box, arena, before);
    array_each (written, &writes)
        if (written->bytes.data && path_has_extension(written->path, ".js .cjs .mjs"))
            return true;
    return false;
}

// The tests run by hand without such a step, so they must here.
static void allow_failure(Arena *arena, ScriptStep *step, Build *build) {
    step->may_fail = true;
    array_push(arena, &build->notes,
               format(arena, "`%s` of the build script fails, so darn goes on without it.",
                      step->command));
}

// A compiler that finds fault with switched code mostly writes its output all the same.
static Error *node_build(Arena *arena, const Target *target, Box *box, Build *build) {
    TestScript *script = target->state;
    build->product =
        path_join(arena, box_shelf(box), build->switched ? "switched.tar" : "plain.tar");
    Inventory before = inventory_take(box, arena);
    TRY(run_script(arena, box, begin_script, build->product));
    array_each (step, &script->steps) {
        Finished finished;
        if (step->kind != STEP_BUILD || (build->log.size && !build->switched))
            continue;
        TRY(run_step(arena, target, box, build, step, &finished));
        if (finished_succeeded(&finished) || step->may_fail)
            continue;
        if (step->is_implied && build->files.count == 0)
            allow_failure(arena, step, build);
        else if (build->log.size == 0)
            build->log = str_of(format(arena, "%s\n%.*s", step->command, STR_ARG(finished.output)));
    }
    build->succeeded =
        build->log.size == 0 || (build->switched && has_written_scripts(arena, box, &before));
    if (!build->succeeded)
        return NULL;
    build->state = relocate_origin(box);
    TRY(run_script(arena, box, end_script, build->product));
    int64_t started = file_facts(format(arena, "%s.before", build->product)).modified;
    return archive_pack(arena, box, build->product, (ArchiveChoice){started});
}

static Error *node_restore(Arena *arena, const Target *target, Box *box, const Build *build) {
    if (!build->succeeded)
        return NULL;
    bool is_partial = false;
    TRY(run_script(arena, box, remove_script, build->product));
    TRY(archive_unpack(arena, box, build->product, build->state, (Strings){0}, &is_partial));
    Build again = {build->files, build->switched};
    return is_partial ? node_build(arena, target, box, &again) : NULL;
}

static bool is_builder(const ScriptStep *step) {
    return step->effect == EFFECT_BUILDS && (step->precedes_tests || step->is_implied);
}

static bool builds_package(ScriptSteps steps, const char *package) {
    array_each (step, &steps)
        if (is_builder(step) && path_beneath(step->folder, package))
            return true;
    return false;
}

// Appends the steps of a script that make files, and says whether one of them builds.
static bool add_script(Arena *arena, const char *folder, const char *name, ScriptSteps *steps) {
    TestScript found = {0};
    bool builds = false;
    script_read(arena, folder, format(arena, "npm run %s", name), &found);
    array_each (step, &found.steps)
        builds |= step->effect == EFFECT_BUILDS;
    array_each (step, &found.steps) {
        step->kind = STEP_BUILD;
        step->is_implied = true;
        if (builds && step->effect != EFFECT_NONE)
            array_push(arena, steps, *step);
    }
    return builds;
}

// The package's own build script, or else that of the workspace.
static const char *add_build_of(Arena *arena, const Config *config, const char *package,
                                ScriptSteps *steps) {
    for (; package && path_beneath(config->root, package);
         package = package_nearest(arena, path_folder(arena, package))) {
        for (size_t i = 0; i < COUNT_OF(build_scripts); i++)
            if (add_script(arena, package, build_scripts[i], steps))
                return build_scripts[i];
        if (strcmp(package, config->root) == 0)
            break;
    }
    return NULL;
}

// Says whether the script's own steps build something that the tests load.
static bool add_implied_builds(Arena *arena, Target *target, const TestScript *script,
                               const Imports *imports, ScriptSteps *steps) {
    bool needs_own = false;
    bool is_noted = false;
    array_each (package, &imports->built) {
        if (builds_package(script->steps, package->folder)) {
            needs_own = true;
            continue;
        }
        if (target->config->build_command || package->is_incidental ||
            builds_package(*steps, package->folder))
            continue;
        const char *name = add_build_of(arena, target->config, package->folder, steps);
        if (name && !is_noted)
            array_push(arena, &target->notes,
                       format(arena, "The tests load %s, so darn runs the script `%s` before them.",
                              package->file, name));
        is_noted |= name != NULL;
    }
    return needs_own;
}

// Files that are only copied are always wanted, unless they belong to a build that is not, or
// lie outside the root, where nothing can be written.
static bool wants_own_steps(const Config *config, ScriptSteps steps) {
    bool copies = false;
    bool builds = false;
    array_each (step, &steps) {
        if (step->is_needed)
            return true;
        copies |= step->precedes_tests && step->effect == EFFECT_COPIES &&
                  path_beneath(config->root, step->folder);
        builds |= is_builder(step);
    }
    return copies && !builds;
}

// A step that a builder follows may make what that needs, so it is no test.
static void take_own_steps(ScriptSteps steps) {
    const char *built = NULL;
    for (size_t i = steps.count; i-- > 0;) {
        ScriptStep *step = &steps.items[i];
        built = is_builder(step) ? step->folder : built;
        bool prepares =
            step->kind == STEP_TEST && step->is_early && built && strcmp(built, step->folder) == 0;
        if (prepares || (step->precedes_tests && step->effect != EFFECT_NONE))
            step->kind = STEP_BUILD;
    }
}

void node_plan_build(Arena *arena, Target *target, TestScript *script) {
    const Config *config = target->config;
    ScriptSteps steps = {0};
    if (config->build_command)
        array_push(arena, &steps,
                   (ScriptStep){STEP_BUILD, script->invocations.items[0].folder, "",
                                config->build_command, ""});
    Imports imports = imports_follow(arena, config, script);
    if (imports.outside)
        array_push(arena, &target->notes,
                   format(arena,
                          "The tests load the package in %s. To edit it too, run darn in a folder "
                          "that holds both.",
                          imports.outside));
    if (add_implied_builds(arena, target, script, &imports, &steps) ||
        wants_own_steps(config, script->steps))
        take_own_steps(script->steps);
    bool builds = steps.count > 0;
    array_each (step, &script->steps) {
        builds |= step->kind == STEP_BUILD;
        array_push(arena, &steps, *step);
    }
    script->steps = steps;
    if (!builds)
        return;
    Runner *runner = arena_copy(arena, target->runner, sizeof *runner);
    runner->build = node_build;
    runner->restore = node_restore;
    // Both would hold the files of an earlier build.
    runner->keeps_worker = false;
    runner->stand_by = NULL;
    target->runner = runner;
}
