// A project with a build system or a test command of its own. Each test program keeps a fork server
// inside it. Any other command is started anew for each trial, by a host that speaks for it.
#include "names.h"
#include "os/file.h"
#include "project/sources.h"
#include "run/project/project.h"
#include "run/project/transcript.h"
#include "run/sanitizers.h"
#include "text/words.h"

#include <string.h>

enum { OUTPUT_LIMIT = 32 << 20, MEMORY_LIMIT = 1 << 30 };
// A program holds many tests, and a whole command many programs.
static const double program_patience = 2, command_patience = 15;
static const double fixture_seconds = 10;

static const char script_extensions[] = ".py .js .cjs .mjs .jsx .ts .cts .mts .tsx";

static bool has_extension(Strings paths, const char *extensions) {
    array_each (path, &paths)
        if (str_is_one_of(str_of(path_extension(*path)), extensions))
            return true;
    return false;
}

Strings project_find_sources(Arena *arena, const Config *config, bool is_c, Project *project) {
    bool is_chosen = config->files.count || config->sources.count;
    Strings c_files = sources_find(arena, config, "", ".c .h");
    Strings scripts = sources_find(arena, config, "", script_extensions);
    project->arena = arena;
    // A C project's scripts are its tools, and the reverse, unless the user names both.
    project->has_c = c_files.count && (is_chosen || is_c || c_files.count >= scripts.count);
    Strings editable = project->has_c ? c_files : scripts;
    for (size_t i = 0; project->has_c && is_chosen && i < scripts.count; i++)
        array_push(arena, &editable, scripts.items[i]);
    project->has_scripts = has_extension(editable, script_extensions);
    return editable;
}

static Error *detect(Arena *arena, Target *target) {
    const Config *config = target->config;
    Project *project = NEW(arena, Project);
    if (config->programs.count || config->function_file ||
        !recipe_detect(arena, config, &project->recipe))
        return NULL;
    Strings editable = project_find_sources(arena, config, !config->test_command, project);
    if (!project->has_c && !config->test_command)
        return NULL;
    *target = (Target){config, &runner_project, project->recipe.title, editable, .state = project};
    return NULL;
}

// A C project may hold a few scripts and their tests, and a script's project a little C.
static Error *detect_mostly_c(Arena *arena, Target *target) {
    const Config *config = target->config;
    if (config->programs.count || config->function_file || config->test_command)
        return NULL;
    size_t c_files = sources_find(arena, config, "", ".c .h").count;
    return c_files && c_files >= sources_find(arena, config, "", script_extensions).count
               ? detect(arena, target)
               : NULL;
}

// A file that is only included gets the flags of the compiled file nearest to it.
Strings project_flags_for(const Target *target, const char *path) {
    const Project *project = target->state;
    const char *nearest = NULL;
    array_each (compiled, &project->compiled)
        if (!nearest || str_common_prefix(str_of(*compiled), str_of(path)) >
                            str_common_prefix(str_of(nearest), str_of(path)))
            nearest = *compiled;
    const Strings *own = map_get(&project->flags, str_of(path));
    return own       ? *own
           : nearest ? *(const Strings *)map_get(&project->flags, str_of(nearest))
                     : (Strings){0};
}

static Error *run_invocation(Arena *arena, const Target *target, Box *box, const Build *build,
                             const Invocation *invocation, const PlainRun *run, Outcome *outcome) {
    double seconds = run->seconds * program_patience;
    Command command = project_command(arena, target, box, build, invocation->arguments, seconds);
    command.folder = invocation->folder;
    array_each (setting, &invocation->environment)
        array_push(arena, &command.environment, *setting);

    Finished finished;
    TRY(box_run(box, arena, &command, STR(""),
                (RunLimits){invocation->is_whole ? run->seconds * command_patience : 2 * seconds,
                            OUTPUT_LIMIT},
                &finished));
    *outcome = (Outcome){finished.ending, finished.code, .output = finished.output,
                         .seconds = finished.seconds};
    return NULL;
}

static void report(Arena *arena, Probe probe, Outcome outcome, Reports *reports) {
    probe.is_plain_only |= ((const Invocation *)probe.host)->cleans_up;
    invocation_judge(probe.host, arena, probe.input, &outcome);
    array_push(arena, reports, (Report){probe, outcome});
}

static bool is_wanted(const Target *target, const char *name) {
    array_each (pattern, &target->config->test_patterns)
        if (strstr(name, *pattern))
            return true;
    return target->config->test_patterns.count == 0;
}

// Where the framework names its tests, each is a probe. What they do not account for, such as a
// crash, is one more probe, which leaves them out.
static void add_probes(Arena *arena, const Target *target, Invocation *invocation, Outcome outcome,
                       Reports *reports) {
    Transcript transcript = transcript_read(arena, outcome.output);
    invocation->results = transcript.passes;
    invocation->failures = transcript.failures;
    bool is_split =
        !invocation->is_whole && !invocation->should_fail && !invocation->pass_patterns.count;
    size_t named = is_split ? transcript.named.count : 0;
    Buffer others = {.arena = arena};
    bool is_explained =
        outcome.ending == ENDING_EXIT && outcome.code == 0 && transcript.failures == 0;
    for (size_t i = 0; i < named; i++) {
        is_explained |= !transcript.named.items[i].passed && outcome.ending == ENDING_EXIT;
        buffer_format(&others, "%s%.*s\n", i ? "" : "!\n", STR_ARG(transcript.named.items[i].name));
    }
    invocation->has_rest = named == 0 || !is_explained;
    Map seen = {0};
    for (size_t i = 0; i < named; i++) {
        Str name = transcript.named.items[i].name;
        Probe probe = {format(arena, "%s > %.*s", invocation->name, STR_ARG(name)), name,
                       invocation, .title = str_terminated(arena, name)};
        if (map_add(arena, &seen, name) && is_wanted(target, probe.name))
            report(arena, probe, outcome, reports);
    }
    if (invocation->has_rest && is_wanted(target, invocation->name))
        report(arena, (Probe){invocation->name, buffer_str(&others), invocation}, outcome, reports);
}

static Error *list_invocations(Arena *arena, const Target *target, Box *box, const Build *build,
                               Invocations *invocations) {
    const Project *project = target->state;
    const Products *products = build->state;
    if (project->recipe.list.count) {
        Str json;
        TRY(project_run_tool(arena, box, project->recipe.list, &json));
        return invocations_from_listing(arena, &project->recipe, box_tree(box), json, invocations);
    }
    invocations_from_witness(arena, box_tree(box), products->witnessed, invocations);
    array_push(arena, invocations,
               (Invocation){project->recipe.test_name, project->recipe.test, .is_whole = true,
                            .skip_status = -1});
    return NULL;
}

static bool has_failure(const Report *reports, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (reports[i].outcome.ending != ENDING_EXIT || reports[i].outcome.code != 0)
            return true;
    return false;
}

// Whether make found the test target up to date, and so ran nothing.
static bool did_nothing(const Outcome *outcome) {
    Str said = str_trim(outcome->output);
    return !str_contains(said, STR("\n")) && (str_contains(said, STR("Nothing to be done for")) ||
                                              str_contains(said, STR("is up to date")));
}

static Error *check_runnable(Arena *arena, const Invocation *whole, const Outcome *outcome,
                             bool is_alone) {
    enum { NOT_FOUND = 127, SHOWN = 2000 };
    bool has_no_target = str_contains(outcome->output, STR("No rule to make target"));
    if (outcome->ending != ENDING_EXIT ||
        !(outcome->code == NOT_FOUND || has_no_target || (is_alone && did_nothing(outcome))))
        return NULL;
    Str output = str_trim(outcome->output);
    return error_new(arena, ERROR_PROJECT,
                     "give the command that runs the tests with --test-command, or as "
                     "`tests.command` in darn.yml",
                     "`%s` runs no tests:\n%.*s", whole->name,
                     STR_ARG(str_from(output, output.size - MIN(output.size, SHOWN))));
}

// The whole command is left to the plain build when the programs that it starts show its failure.
// When it passes, those that fail alone need the rest of their recipe, as `! ./test_bad` does.
static Error *add_whole(Arena *arena, const Target *target, Invocation *whole, Outcome outcome,
                        Reports *reports) {
    size_t before = reports->count;
    TRY(check_runnable(arena, whole, &outcome, before == 0));
    add_probes(arena, target, whole, outcome, reports);
    if (before == 0 || reports->count == before)
        return NULL;
    bool has_failed = has_failure(&array_last(reports), 1);
    array_last(reports).probe.is_plain_only = has_failure(reports->items, before) || !has_failed;
    size_t kept = 0;
    array_each (known, reports)
        if (has_failed || did_nothing(&outcome) || !has_failure(known, 1))
            reports->items[kept++] = *known;
    reports->count = kept;
    return NULL;
}

// What `meson test` says of one test, or with NULL of all.
static Str meson_report(Arena *arena, Box *box, const char *name) {
    Strings arguments = {0};
    words_split(arena, "meson test --no-rebuild -C " BUILD_FOLDER "/out --", &arguments);
    if (name)
        array_push(arena, &arguments, name);
    Str output = {0};
    Error *failure = project_run_tool(arena, box, arguments, &output);
    return failure && failure->kind == ERROR_STOPPED ? STR("") : output;
}

// Meson's list of tests does not say which should fail, so a project that has such tests runs them
// through Meson once.
static Str meson_surprises(Arena *arena, Box *box) {
    Strings search = {0};
    words_split(arena, "grep -rqs --include=meson.build -e should_fail -e expected_fail .",
                &search);
    return project_run_tool(arena, box, search, NULL) ? STR("") : meson_report(arena, box, NULL);
}

static bool meson_expects_failure(Arena *arena, Box *box, const Invocation *invocation,
                                  const Outcome *outcome, Str surprises) {
    bool has_passed = outcome->ending == ENDING_EXIT && outcome->code == 0 &&
                      !(invocation->is_tap && transcript_read(arena, outcome->output).failures);
    Str verdict = has_passed ? STR("UNEXPECTEDPASS") : STR("EXPECTEDFAIL");
    return outcome->ending <= ENDING_SIGNAL && str_contains(surprises, verdict) &&
           str_contains(meson_report(arena, box, invocation->listed_name), verdict);
}

static Error *discover(Arena *arena, const Target *target, Box *box, const Build *build,
                       const PlainRun *run, Reports *reports) {
    const Project *project = target->state;
    Invocations invocations = {0};
    TRY(list_invocations(arena, target, box, build, &invocations));
    Str surprises = project->recipe.system == SYSTEM_MESON ? meson_surprises(arena, box) : STR("");
    bool names_program = false;
    array_each (invocation, &invocations)
        names_program |= is_wanted(target, invocation->name);
    array_each (invocation, &invocations) {
        if (names_program && !is_wanted(target, invocation->name))
            continue;
        Outcome outcome;
        Error *error = run_invocation(arena, target, box, build, invocation, run, &outcome);
        // A recipe may remove a test program once it has run it.
        if (error && error->kind == ERROR_PROJECT && !invocation->is_whole &&
            project->recipe.test.count)
            continue;
        TRY(error);
        if (surprises.size)
            invocation->should_fail =
                meson_expects_failure(arena, box, invocation, &outcome, surprises);
        invocation->was_skipped = invocation_is_skipped(invocation, arena, &outcome);
        if (invocation->is_whole)
            TRY(add_whole(arena, target, invocation, outcome, reports));
        else
            add_probes(arena, target, invocation, outcome, reports);
    }
    return NULL;
}

// The hosts are the items of one array, in the project's order.
static int by_host(const void *a, const void *b) {
    return ORDER((uintptr_t)((const Probe *)a)->host, (uintptr_t)((const Probe *)b)->host);
}

// A test may need what an earlier one wrote, so they run in the project's own order.
static Error *run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    if (run->probes.count == 0)
        return discover(arena, target, box, build, run, reports);
    Probes probes = {arena_copy(arena, run->probes.items, run->probes.count * sizeof(Probe)),
                     run->probes.count};
    array_sort(&probes, by_host);
    Outcome outcome = {0};
    array_each (probe, &probes) {
        if (probe == probes.items || probe->host != probe[-1].host)
            TRY(run_invocation(arena, target, box, build, probe->host, run, &outcome));
        report(arena, *probe, outcome, reports);
    }
    return NULL;
}

// A worker runs one test alone, so those that it follows run before the worker starts. One that
// cannot shows in the test's verdict.
static void run_fixtures(Arena *arena, const Target *target, Box *box, const Build *build,
                         const Invocation *invocation, Map *done) {
    array_each (fixture, &invocation->follows) {
        if (!map_add(arena, done, str_of((*fixture)->name)))
            continue;
        run_fixtures(arena, target, box, build, *fixture, done);
        if (run_invocation(arena, target, box, build, *fixture,
                           &(PlainRun){.seconds = fixture_seconds}, &(Outcome){0}))
            return;
    }
}

static Command worker_for(Arena *arena, const Target *target, Box *box, const Build *build,
                          const void *host) {
    const Project *project = target->state;
    const Products *products = build->state;
    const Invocation *invocation = host ? host : &(Invocation){0};
    run_fixtures(arena, target, box, build, invocation, &(Map){0});
    Command command = {.folder = invocation->folder,
                       .fixed_addresses = !target->config->sanitizes,
                       .memory_limit = target->config->sanitizes ? 0 : MEMORY_LIMIT};
    if (!host || !map_get(&products->linked, str_of(invocation->arguments.items[0])))
        array_push(arena, &command.arguments, path_join(arena, target->runtime, "c/host"));
    array_each (argument, &invocation->arguments)
        array_push(arena, &command.arguments, *argument);
    array_each (setting, &invocation->environment)
        array_push(arena, &command.environment, *setting);
    array_push(arena, &command.environment, TESTS_VARIABLE "=1");
    if (invocation->is_whole && project->has_c)
        project_add_compiler(arena, target, box, true, &command);
    sanitizers_configure(arena, &command, false);
    project_add_script_runtimes(arena, target, &command);
    if (project->has_scripts)
        array_push(arena, &command.environment,
                   format(arena, GUEST_VARIABLE "=%s", box_shelf(box)));
    return command;
}

static void interpret(Arena *arena, const Target *target, const Probe *probe, Outcome *outcome) {
    (void)target;
    invocation_judge(probe->host, arena, probe->input, outcome);
}

const Runner runner_project = {
    .runs_tests = true,
    .builds_in_tree = true,
    .flavours = 1,
    .least_steps = 20000,
    .least_seconds = 0.03,
    .detect = detect,
    .build = project_build,
    .restore = project_restore,
    .flags_for = project_flags_for,
    .run_plain = run_plain,
    .worker_for = worker_for,
    .interpret = interpret,
};

const Runner runner_mostly_c = {.detect = detect_mostly_c};
