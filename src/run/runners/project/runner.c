// A project with a build system or a test command of its own. Each test program keeps a fork server
// inside it. Any other command is started anew for each trial, by a host that speaks for it.
#include "names.h"
#include "os/file.h"
#include "project/sources.h"
#include "run/project/checks.h"
#include "run/project/wanted.h"
#include "run/runners/project/choice.h"
#include "run/runners/project/discover.h"
#include "run/runners/project/frameworks.h"
#include "run/runners/project/whole_run.h"
#include "run/sanitizers.h"
#include "runs.h"

#include <string.h>

enum { MEMORY_LIMIT = 1 << 30 };

static const double fixture_seconds = 10;

static Error *detect(Arena *arena, Target *target) {
    const Config *config = target->config;
    ProjectState *project = NEW(arena, ProjectState);
    if (config->programs.count || config->function_file ||
        !recipe_detect(arena, config, &project->recipe))
        return NULL;
    Strings editable = project_find_sources(arena, config, !config->test_command, project);
    if (!project->has_c)
        return NULL;
    editable = project_without_checks(arena, config, config->test_command, editable);
    *target = (Target){config,   &runner_project,  project->recipe.title,
                       editable, .state = project, .notes = project->recipe.notes};
    return NULL;
}

// A C project may hold a few scripts and their tests, and a script's project a little C.
static Error *detect_mostly_c(Arena *arena, Target *target) {
    const Config *config = target->config;
    if (config->programs.count || config->function_file || config->test_command)
        return NULL;
    size_t c_files = sources_find(arena, config, ".c .h").count;
    return c_files && c_files >= sources_find(arena, config, PROJECT_SCRIPT_EXTENSIONS).count
               ? detect(arena, target)
               : NULL;
}

// The fixture that `earlier` has failed to set up for the test, or NULL. `done` holds the outcomes.
static const char *missing_fixture(Arena *arena, const Invocation *test, const Invocation *earlier,
                                   const Map *done) {
    const Outcome *outcome = map_get(done, str_of(earlier->name));
    array_each (needed, &test->needs)
        array_each (fixture, &earlier->sets_up) {
            if (strcmp(*needed, *fixture) != 0 || invocation_is_skipped(earlier, arena, outcome))
                continue;
            if (outcome->ending != ENDING_EXIT ||
                invocation_complaint(earlier, arena, &(Transcript){0}, outcome))
                return *fixture;
        }
    return NULL;
}

// Sets `*why` when CTest would not start the test. Only the box knows which files there are.
static Error *check_files(Arena *arena, Box *box, const Invocation *test, const char **why) {
    if (test->arguments.count == 0)
        *why = "its program is missing";
    array_each (file, &test->required_files) {

        Finished finished;
        TRY(box_run(box, arena, &(Command){STRINGS("test", "-e", *file), .folder = test->folder},
                    STR(""), (RunLimits){fixture_seconds}, &finished));
        if (finished.code != 0)
            *why = format(arena, "the required file %s is missing", *file);
    }
    return NULL;
}

Error *project_run_in_turn(Arena *arena, const Target *target, Box *box, const Build *build,
                           const Invocation *invocation, const PlainRun *run, Map *done,
                           Outcome *outcome) {
    Outcome *kept = NEW(arena, Outcome);
    map_put(arena, done, str_of(invocation->name), kept);
    const char *missing = NULL;
    array_each (earlier, &invocation->follows) {
        if (!map_get(done, str_of((*earlier)->name)))
            TRY(project_run_in_turn(arena, target, box, build, *earlier, run, done, outcome));
        missing = missing ? missing : missing_fixture(arena, invocation, *earlier, done);
    }
    const char *why = missing ? format(arena, "the fixture %s failed", missing) : NULL;
    if (!why)
        TRY(check_files(arena, box, invocation, &why));
    if (why) {
        *outcome = (Outcome){ENDING_EXIT, STATUS_NOT_RUN,
                             .output = str_of(format(arena, "not run: %s", why))};
    } else if (invocation->kind != INVOCATION_WHOLE || !project_take_tested(build, outcome)) {
        Command command = project_test_command(arena, target, box, build, invocation, run);
        whole_run_mark(arena, invocation, &command);
        TRY(project_run_test(arena, box, invocation, &command, run, outcome));
    }
    *kept = *outcome;
    return NULL;
}

// The hosts are the items of one array, in the project's order.
static int by_host(const void *a, const void *b) {
    return ORDER((uintptr_t)((const Probe *)a)->host, (uintptr_t)((const Probe *)b)->host);
}

// A test may need what an earlier one wrote, so they run in the project's own order.
static Error *run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    TRY(project_complete(arena, target, box, build, run->probes));
    if (run->probes.count == 0)
        return project_discover(arena, target, box, build, run, reports);
    Probes probes = {arena_copy(arena, run->probes.items, run->probes.count * sizeof(Probe)),
                     run->probes.count};
    array_sort(&probes, by_host);
    Outcome outcome = {0};
    Map done = {0};
    Map parts = {0};
    array_each (probe, &probes) {
        const Invocation *host = probe->host;
        if (host->left_out)
            continue;
        if ((probe == probes.items || host != probe[-1].host) &&
            !whole_run_take(&parts, host, &outcome)) {
            TRY(project_run_in_turn(arena, target, box, build, host, run, &done, &outcome));
            parts = host->kind == INVOCATION_WHOLE ? whole_run_split(arena, &outcome) : parts;
        }
        Report report = {*probe, outcome};
        invocation_judge(probe->host, arena, probe->input, &report.outcome);
        array_push(arena, reports, report);
    }
    return NULL;
}

// A worker runs one test alone, so those that it follows run before the worker starts. One that
// cannot shows in the test's verdict.
static void run_fixtures(Arena *arena, const Target *target, Box *box, const Build *build,
                         const Invocation *invocation) {
    Map done = {0};
    array_each (fixture, &invocation->follows)
        if (!map_get(&done, str_of((*fixture)->name)) &&
            project_run_in_turn(arena, target, box, build, *fixture,
                                &(PlainRun){.seconds = fixture_seconds}, &done, &(Outcome){0}))
            return;
}

// It comes last, so that a library which fakes the time for the test keeps its say.
static void skip_sleeps(Arena *arena, const Target *target, Command *command) {
    const char *preloaded = getenv("LD_PRELOAD");
    array_each (setting, &command->environment)
        if (str_starts_with(str_of(*setting), STR("LD_PRELOAD=")))
            preloaded = strchr(*setting, '=') + 1;
    project_set(arena, command, "LD_PRELOAD",
                format(arena, "%s %s/c/sleeps.so", preloaded ? preloaded : "", target->runtime));
}

static Command worker_for(Arena *arena, const Target *target, Box *box, const Build *build,
                          const void *host) {
    const ProjectState *project = target->state;
    const Invocation *invocation = host ? host : &(Invocation){0};
    bool is_built =
        host && !project_complete(arena, target, box, build, (Probes){&(Probe){.host = host}, 1});
    run_fixtures(arena, target, box, build, invocation);
    bool is_sanitized = target->config->sanitizes || project->is_sanitized;
    Command command = {.folder = invocation->folder,
                       .fixed_addresses = !is_sanitized,
                       .memory_limit = is_sanitized ? 0 : MEMORY_LIMIT};
    bool regenerates = host && project->has_c && build->flavour == PROJECT_REGENERATING;
    // LeakSanitizer needs a process that was started in the usual way.
    bool has_host = !is_built || invocation->leaks || regenerates ||
                    !project_has_linked(arena, box, build, invocation->arguments.items[0]);
    if (has_host)
        array_push(arena, &command.arguments, path_join(arena, target->runtime, "c/host"));
    if (regenerates)
        project_regenerate(arena, &project->recipe, box, invocation, &command);
    strings_append(arena, &command.arguments, invocation->arguments);
    strings_append(arena, &command.environment, invocation->environment);
    array_push(arena, &command.environment, TESTS_VARIABLE "=1");
    if (regenerates || (host && invocation->kind == INVOCATION_WHOLE && project->has_c))
        project_add_compiler(arena, target, box, build, &command);
    sanitizers_configure(arena, &command, false);
    if (invocation->leaks)
        sanitizers_detect_leaks(arena, &command);
    if (build->has_hooks && project->has_c)
        checks_configure(arena, &command);
    framework_add_filter(arena, invocation->framework, &command);
    project_add_script_runtimes(arena, target, &command);
    if (!has_host && !is_sanitized && !build->has_hooks)
        skip_sleeps(arena, target, &command);
    if (project->has_c) {
        project_set(arena, &command, RUNS_LOG_VARIABLE,
                    path_join(arena, box_shelf(box), RUNS_FILE));
        project_set(arena, &command, RUNS_TREE_VARIABLE, box_tree(box));
    }
    if (project->has_scripts)
        array_push(arena, &command.environment,
                   format(arena, GUEST_VARIABLE "=%s", box_shelf(box)));
    return command;
}

static Error *stage(Arena *arena, const Target *target, Box *box, Probe *probe) {
    (void)target, (void)box;
    probe->input =
        framework_selection(arena, ((const Invocation *)probe->host)->framework, probe->input);
    return NULL;
}

static void interpret(Arena *arena, const Target *target, const Probe *probe, Outcome *outcome) {
    (void)target;
    invocation_judge(probe->host, arena, probe->input, outcome);
}

const Runner runner_project = {
    .runs_tests = true,
    .builds_in_tree = true,
    .is_incremental = true,
    .chooser = &project_chooser,
    .flavours = PROJECT_FLAVOURS,
    .least_steps = 20000,
    .least_seconds = 0.03,
    .detect = detect,
    .build = project_build,
    .restore = project_restore,
    .compilations_of = project_compilations_of,
    .files_run_by = wanted_files,
    .run_plain = run_plain,
    .object = project_check_patch,
    .worker_for = worker_for,
    .stage = stage,
    .interpret = interpret,
};

const Runner runner_mostly_c = {.detect = detect_mostly_c};
