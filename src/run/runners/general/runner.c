// Runs the tests of the general path. A trial starts the command of its test anew, and the
// processes that this starts join the trial as guests; see runtime/c/tools/host.c. Where a test
// file is a script whose harness can be loaded anew, one warm process runs it for each trial.
#include "names.h"
#include "os/file.h"
#include "run/node/type_check.h"
#include "run/project/project.h"
#include "run/runners/general/general.h"

// The second flavour of a switched build has no warm process.
enum { FLAVOUR_WARM, FLAVOUR_COLD, FLAVOURS };
// The file on the shelf that holds the command of the next trial.
static const char cold_arguments[] = "arguments";

static const TestListing *listing_of(const Probe *probe) {
    return ((const GeneralHost *)probe->host)->listing;
}

static const ListedTest *test_of(const Probe *probe) {
    return map_get(&listing_of(probe)->by_key, probe->input);
}

static Error *build_variant(Arena *arena, const Target *target, Box *box, Build *build) {
    if (!general_plan(target)->builder)
        return project_build(arena, target, box, build);
    Target builder = target_part(target, general_plan(target)->builder);
    return builder.runner->build(arena, &builder, box, build);
}

static Error *restore(Arena *arena, const Target *target, Box *box, const Build *build) {
    if (!general_plan(target)->builder)
        return project_restore(arena, target, box, build);
    Target builder = target_part(target, general_plan(target)->builder);
    return builder.runner->restore(arena, &builder, box, build);
}

// A single test among several is asked for to reject a candidate early or to look at it again, so
// it runs by its subset. All else runs the user's way.
static Error *run_command(const GeneralRun *general, const TestListing *listing, Reports *reports) {
    Arena *arena = general->arena;
    const PlainRun *plain = general->plain;
    bool is_single = plain->probes.count == 1 && listing->test_count > 1 &&
                     general->target->config->test_patterns.count == 0;
    const TestSubset *subset = is_single ? test_of(plain->probes.items)->subset : NULL;
    CommandRun run;
    TRY(command_run(general, listing, subset, &run));
    verdict_read(arena, general->target, listing, &run);
    array_each (probe, &plain->probes)
        if (listing_of(probe) == listing)
            array_push(arena, reports,
                       (Report){*probe, verdict_on(arena, listing, test_of(probe), &run, !subset)});
    return NULL;
}

// A command may need what an earlier one wrote, so they run in the project's own order.
static Error *run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    GeneralRun general = {arena, target, box, build, run};
    if (run->probes.count == 0)
        return general_discover(&general, reports);
    TestCommands commands = general_plan(target)->commands;
    array_each (command, &commands) {
        const TestListing *listing = NULL;
        array_each (probe, &run->probes)
            listing = listing_of(probe)->command == command ? listing_of(probe) : listing;
        if (listing)
            TRY(run_command(&general, listing, reports));
    }
    return NULL;
}

// A report shows when tests are cut short. A command that has none is watched.
static Error *check_patch(Arena *arena, const Target *target, Box *box, const Build *build,
                          const char **objection) {
    TestCommands commands = general_plan(target)->commands;
    array_each (command, &commands) {
        if (!command->lacks_report || *objection)
            continue;
        ProjectState project = *(const ProjectState *)target->state;
        project.recipe.test = command_prepare(arena, target, box, build, command, false).arguments;
        strings_append(
            arena, &project.recipe.test,
            command_arguments(arena, target, &(TestListing){command, .format = REPORT_NONE}, NULL));
        Target watched = *target;
        watched.state = &project;
        TRY(project_check_patch(arena, &watched, box, build, objection));
    }
    return *objection || !commands.items[0].package
               ? NULL
               : type_check_patch(arena, target, box, build, objection);
}

// The input becomes the command, which is the same for the tests that share a run.
static Error *stage(Arena *arena, const Target *target, Box *box, Probe *probe) {
    const TestSubset *subset = test_of(probe)->subset;
    if (((const GeneralHost *)probe->host)->is_warm)
        TRY(warm_stage(arena, box, subset ? subset->script : listing_of(probe)->script));
    probe->input =
        strings_with_nuls(arena, command_arguments(arena, target, listing_of(probe), subset));
    return shelf_write(arena, box, cold_arguments, probe->input);
}

// What the preamble starts is no part of a trial, so the variables for guests are set after it.
static Command worker_for(Arena *arena, const Target *target, Box *box, const Build *build,
                          const void *given) {
    const GeneralHost *host = given;
    const TestCommand *test = host ? host->listing->command : &(TestCommand){.preamble = ""};
    if (host && host->is_warm && build->flavour == FLAVOUR_WARM)
        return warm_command(arena, target, box, build, host->listing);
    Command command = command_prepare(arena, target, box, build, test, true);
    command.memory_limit = (size_t)GENERAL_MEMORY_GIGABYTES << 30;
    project_set(arena, &command, TESTS_VARIABLE, "1");
    project_set(arena, &command, ARGUMENTS_VARIABLE,
                path_join(arena, box_shelf(box), cold_arguments));
    if (test->harness && test->harness->is_serial)
        project_set(arena, &command, "DARN_PROGRESS", "1");
    const char *script = "export " GUEST_VARIABLE "=\"$0\" && exec \"$1\"";
    strings_add(arena, &command.arguments, "/bin/sh", "-c", script, box_shelf(box),
                path_join(arena, target->runtime, "c/host"));
    return command;
}

// A test that has no result of its own gets all that ran.
static void interpret(Arena *arena, const Target *target, const Probe *probe, Outcome *outcome) {
    const TestListing *listing = listing_of(probe);
    const ListedTest *test = test_of(probe);
    CommandRun run = {*outcome, .subset = test->subset};
    ProgressList progress = progress_take(arena, &run.outcome);
    if (listing->format != REPORT_NONE)
        verdict_read(arena, target, listing, &run);
    *outcome = verdict_on(arena, listing, test, &run, false);
    if (progress.count == 0)
        return;
    const TestResult *own = verdict_find(test, &run);
    bool is_apart = own && !own->is_error && listing->format == REPORT_TAP;
    size_t start = is_apart && own > run.results.tests.items ? own[-1].end : 0;
    size_t end = is_apart && !own->is_cut && !test->first.is_cut ? own->end : SIZE_MAX;
    progress_narrow(arena, progress, run.outcome.output, start, end, outcome);
    outcome->record.truncated |= !own && !test->first.is_error && listing->format != REPORT_NONE;
}

const Runner runner_general = {
    .runs_tests = true,
    .builds_in_tree = true,
    .shares_runs = true,
    .flavours = FLAVOURS,
    .least_steps = 25000,
    .least_seconds = 0.5,
    .detect = general_detect,
    .build = build_variant,
    .restore = restore,
    .run_plain = run_plain,
    .object = check_patch,
    .worker_for = worker_for,
    .stage = stage,
    .interpret = interpret,
};
