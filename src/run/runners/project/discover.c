// The first run of a project's tests, which finds them and turns them into probes.
#include "run/runners/project/discover.h"

#include "os/file.h"
#include "run/runners/project/frameworks.h"
#include "run/test_choice.h"

#include <string.h>

bool discovery_may_want(const Discovery *discovery, const Invocation *invocation) {
    const Config *config = discovery->target->config;
    if (!discovery->target->guesses_tests)
        return !discovery->names_program || reports_want(config, invocation->name);
    return invocation->kind != INVOCATION_WHOLE &&
           (reports_want(config, invocation->name) ||
            (invocation->arguments.count &&
             reports_want(config, path_name(invocation->arguments.items[0]))));
}

// A guess chooses whole invocations.
static bool is_reported(const Discovery *discovery, const Invocation *host, const char *name) {
    return discovery->target->guesses_tests ? discovery_may_want(discovery, host)
                                            : reports_want(discovery->target->config, name);
}

static void add_report(const Discovery *discovery, Probe probe, Outcome outcome) {
    if (!is_reported(discovery, probe.host, probe.name))
        return;
    probe.is_plain_only |=
        ((const Invocation *)probe.host)->cleans_up || outcome.code == STATUS_NOT_RUN;
    invocation_judge(probe.host, discovery->arena, probe.input, &outcome);
    if (!outcome_succeeded(&outcome) && outcome.ending <= ENDING_SIGNAL)
        test_choice_note_failure(discovery->arena, discovery->box, (TestName){probe.name});
    array_push(discovery->arena, discovery->reports, (Report){probe, outcome});
}

void discovery_add_skipped(const Discovery *discovery, const Invocation *host, const char *name,
                           Str why) {
    if (discovery->run->skipped && is_reported(discovery, host, name))
        array_push(discovery->arena, discovery->run->skipped,
                   (Report){{name, STR(""), host}, {.output = why}});
}

static const char *name_within(Arena *arena, const Invocation *invocation, Str name) {
    return format(arena, "%s > %.*s", invocation->name, STR_ARG(name));
}

static void add_skipped_within(const Discovery *discovery, const Invocation *invocation,
                               const Transcript *transcript) {
    Map seen = {0};
    array_each (result, &transcript->skipped)
        if (map_add(discovery->arena, &seen, result->name))
            discovery_add_skipped(discovery, invocation,
                                  name_within(discovery->arena, invocation, result->name),
                                  result->message);
}

// A harness of the project's own may have forgotten its exit status. One note is enough to say so.
static void note_ignored_failure(const Discovery *discovery, const Invocation *invocation,
                                 const Transcript *transcript) {
    enum { SHOWN = 100 };
    Strings *notes = discovery->run->notes;
    Str line = transcript->reported_failure.size ? transcript->reported_failure
               : str_starts_with(transcript->first_failure, STR("FAIL")) ? transcript->first_failure
                                                                         : STR("");
    if (notes && notes->count == 0 && line.size && line.size <= SHOWN && !invocation->should_fail &&
        !invocation->pass_patterns.count)
        array_push(
            discovery->arena, notes,
            format(discovery->arena,
                   "`%s` prints \"%.*s\" but exits with status 0, so it passes. If that is a "
                   "failure, have it exit with another status.",
                   invocation->name, STR_ARG(line)));
}

static Strings copy_of(Arena *arena, Strings strings) {
    Strings copy = {0};
    array_each (string, &strings)
        array_push(arena, &copy, format(arena, "%s", *string));
    return copy;
}

// Whether the build holds no other files than the target's unsaved ones.
static bool is_unedited(const Discovery *discovery) {
    size_t unsaved = 0;
    array_each (file, &discovery->build->files)
        array_each (own, &discovery->target->unsaved)
            unsaved += own->path == file->path && own->bytes.data == file->bytes.data;
    return unsaved >= discovery->build->files.count;
}

// The project outlives the run.
static void remember_program(const Discovery *discovery, const Invocation *invocation,
                             bool has_passed) {
    ProjectState *project = discovery->target->state;
    Arena *arena = project->arena;
    if (invocation->arguments.count == 0 || invocation->expected_status)
        return;
    const char *program = path_beneath(box_tree(discovery->box), invocation->arguments.items[0]);
    bool is_program = invocation->kind == INVOCATION_PROGRAM ||
                      (program && strcasestr(program, "test") &&
                       !(invocation->kind == INVOCATION_AUTOMAKE && *path_extension(program)) &&
                       !invocation->should_fail && !invocation->pass_patterns.count &&
                       !invocation->follows.count);
    if (!is_program)
        return;
    Invocation copy = {INVOCATION_PROGRAM, .arguments = copy_of(arena, invocation->arguments),
                       .environment = copy_of(arena, invocation->environment),
                       .folder =
                           invocation->folder ? format(arena, "%s", invocation->folder) : NULL};
    array_push(arena, &project->programs, copy);
    if (!has_passed && is_unedited(discovery))
        array_push(arena, &project->failed_programs, copy);
}

static bool may_split(const Invocation *invocation) {
    return invocation->kind != INVOCATION_WHOLE && !invocation->should_fail &&
           !invocation->expected_status && !invocation->pass_patterns.count;
}

// A runner that reads a test's output rules that out.
static bool may_ask(const Invocation *invocation) {
    return may_split(invocation) && !invocation->is_tap && !invocation->fail_patterns.count &&
           !invocation->skip_patterns.count && !invocation->sets_up.count && !invocation->cleans_up;
}

Error *discovery_prepare(const Discovery *discovery, Invocation *invocation) {
    const ProjectState *project = discovery->target->state;
    return compiled_has_name(&project->compiled, "greatest.h") && may_ask(invocation) &&
                   invocation->arguments.count && !invocation->left_out &&
                   discovery_may_want(discovery, invocation)
               ? framework_recognise(discovery->arena, discovery->box, invocation)
               : NULL;
}

// Some frameworks name their tests only when they are asked to. The program runs again for that,
// and is run so from then on if it ends as it did.
static Error *learn_framework(Discovery *discovery, Invocation *invocation, Outcome *outcome) {
    Arena *arena = discovery->arena;
    TranscriptFramework framework = transcript_read(arena, outcome->output).framework;
    Invocation asked = *invocation;
    asked.framework = framework;
    if (!may_split(invocation) || invocation->listed.count || framework == FRAMEWORK_GREATEST)
        return NULL;
    if (framework_ask_for_report(arena, framework, &asked)) {
        if (!may_ask(invocation) || outcome->ending > ENDING_SIGNAL)
            return NULL;
        Outcome again;
        TRY(discovery_run(discovery, &asked, &again));
        if (again.ending != outcome->ending || again.code != outcome->code ||
            !transcript_read(arena, again.output).has_report)
            return NULL;
        *outcome = again;
    }
    *invocation = asked;
    return NULL;
}

// The tests of the report, with the one in which the program ended. There are none when CTest or
// Meson lists the framework's tests one by one.
static TestResults tests_within(Arena *arena, const Invocation *invocation,
                                const Transcript *transcript) {
    TestResults named = transcript->named;
    if (transcript->unfinished.size)
        array_push(arena, &named, (TestResult){transcript->unfinished});
    bool is_listed = invocation->kind == INVOCATION_CTEST || invocation->kind == INVOCATION_MESON;
    return is_listed && transcript->framework && named.count == 1 ? (TestResults){0} : named;
}

// Where the framework names its tests, each is a probe, provided that they agree with the runner's
// verdict. What they do not account for, such as a crash, is one more probe, which leaves them out.
Error *discovery_add_probes(Discovery *discovery, Invocation *invocation, Outcome outcome) {
    Arena *arena = discovery->arena;
    TRY(learn_framework(discovery, invocation, &outcome));
    invocation->was_watched = true;
    invocation->leaks = str_contains(outcome.output, STR("ERROR: LeakSanitizer"));
    Transcript transcript = invocation_transcript(invocation, arena, outcome.output);
    invocation->passes = transcript.passes;
    invocation->failures = transcript.failures;
    invocation->skips = transcript.skipped.count;
    bool has_passed = outcome.ending <= ENDING_SIGNAL &&
                      !invocation_complaint(invocation, arena, &transcript, &outcome);
    remember_program(discovery, invocation, has_passed);
    if (has_passed && !reports_have_failure(discovery->reports))
        note_ignored_failure(discovery, invocation, &transcript);
    bool names_failure = transcript_names_failure(&transcript);
    bool is_split = transcript.has_report && may_split(invocation) &&
                    (transcript.framework != FRAMEWORK_GREATEST || invocation->listed.count) &&
                    !(has_passed && (names_failure || transcript.unfinished.size));
    TestResults named = is_split ? tests_within(arena, invocation, &transcript) : (TestResults){0};
    if (named.count == 0)
        invocation->framework = FRAMEWORK_NONE;
    invocation->has_rest =
        named.count == 0 || !(has_passed || (names_failure && outcome.ending == ENDING_EXIT));
    Buffer others = {.arena = arena};
    Map seen = {0};
    array_each (result, &named) {
        buffer_format(&others, "%s%.*s\n", others.size ? "" : "!\n", STR_ARG(result->name));
        if (map_add(arena, &seen, result->name))
            add_report(discovery,
                       (Probe){name_within(arena, invocation, result->name), result->name,
                               invocation, .title = str_terminated(arena, result->name)},
                       outcome);
    }
    if (invocation->has_rest)
        add_report(discovery, (Probe){invocation->name, buffer_str(&others), invocation}, outcome);
    if (invocation->kind != INVOCATION_WHOLE || discovery->done.count == 0)
        add_skipped_within(discovery, invocation, &transcript);
    return NULL;
}

Error *discovery_run(Discovery *discovery, const Invocation *invocation, Outcome *outcome) {
    return project_run_in_turn(discovery->arena, discovery->target, discovery->box,
                               discovery->build, invocation, discovery->run, &discovery->done,
                               outcome);
}

void discovery_choose(Discovery *discovery, Invocations invocations) {
    array_each (invocation, &invocations)
        discovery->names_program |= reports_want(discovery->target->config, invocation->name);
}

static bool shows_usage(Str output) {
    for (Str line; str_next(&output, '\n', &line);)
        if (str_starts_in_any_case(line, "usage:"))
            return true;
    return false;
}

Error *discover_linked(Discovery *discovery, const char *idle) {
    Arena *arena = discovery->arena;
    Invocations linked = ((const ProjectState *)discovery->target->state)->linked_tests;
    Invocations programs = {arena_copy(arena, linked.items, linked.count * sizeof *linked.items),
                            linked.count};
    discovery_choose(discovery, programs);
    array_each (program, &programs) {
        Outcome outcome;
        if (!discovery_may_want(discovery, program))
            continue;
        TRY(discovery_prepare(discovery, program));
        TRY(discovery_run(discovery, program, &outcome));
        if (outcome.ending == ENDING_EXIT && outcome.code != 0 && shows_usage(outcome.output))
            discovery_add_skipped(discovery, program, program->name, STR("it needs arguments"));
        else
            TRY(discovery_add_probes(discovery, program, outcome));
    }
    reports_note(arena, discovery->run,
                 format(arena, "%s runs no tests, so darn runs %s%s, which the build made.", idle,
                        programs.items[0].name,
                        programs.count > 1 ? " and the other test programs" : ""));
    return NULL;
}

Error *project_discover(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    ProjectState *project = target->state;
    const Recipe *recipe = &project->recipe;
    Discovery discovery = {arena, target, box, build, run, reports};
    project->programs.count = 0;
    if (is_unedited(&discovery))
        project->failed_programs.count = 0;
    return recipe->list.count ? discover_listed(&discovery, recipe)
                              : discover_started(&discovery, recipe);
}
