// Finding the test programs that a test command starts, and which of their failures it heeds.
#include "names.h"
#include "os/file.h"
#include "run/project/build_steps.h"
#include "run/runners/project/discover.h"
#include "run/runners/project/whole_run.h"

#include <string.h>

// How many failing programs are each tried for whether the test command heeds them.
enum { MOST_REPLAYS = 8 };

// A run of the whole command, and the test programs that it started.
typedef struct {
    Outcome outcome;
    Invocations started;
    Map kept;  // of the Outcome before it, by the name of a program that runs from KEPT_FOLDER
    Map parts; // see whole_run_split
    bool ran_program; // any of the project's, as a test or not
} WholeRun;

// `ends` is the value of WITNESS_ENDS_VARIABLE, or NULL to let the programs run.
static Error *run_whole(const Discovery *discovery, const Invocation *whole, const char *ends,
                        WholeRun *run) {
    Arena *arena = discovery->arena;
    const char *log = path_join(arena, box_shelf(discovery->box), "started");
    *run = (WholeRun){0};
    if (!ends && project_take_tested(discovery->build, &run->outcome)) {
        run->ran_program = project_ran_program(arena, discovery->box);
        return NULL;
    }
    Command command = project_test_command(arena, discovery->target, discovery->box,
                                           discovery->build, whole, discovery->run);
    file_remove(log);
    project_set(arena, &command, WITNESS_LOG_VARIABLE, log);
    if (ends)
        project_set(arena, &command, WITNESS_ENDS_VARIABLE, ends);
    else
        whole_run_mark(arena, whole, &command);
    TRY(project_run_test(arena, discovery->box, whole, &command, discovery->run, &run->outcome));
    run->parts = whole_run_split(arena, &run->outcome);
    invocations_from_witness(arena, box_tree(discovery->box), project_read_log(arena, log),
                             &run->started);
    run->ran_program = file_exists(log);
    return NULL;
}

static bool has_started(const WholeRun *run, const Invocation *program) {
    array_each (started, &run->started)
        if (strcmp(started->name, program->name) == 0)
            return true;
    return false;
}

// Whether make found the test target up to date, and so ran nothing.
static bool did_nothing(const Outcome *outcome) {
    Str said = str_trim(outcome->output);
    return !str_contains(said, STR("\n")) &&
           str_contains_any(said, "Nothing to be done for|is up to date");
}

static bool lacks_target(const Outcome *outcome) {
    return outcome->code != 0 && str_contains(outcome->output, STR("No rule to make target"));
}

static Error *check_runnable(Arena *arena, const Invocation *whole, const Outcome *outcome,
                             bool is_alone) {
    enum { NOT_FOUND = 127, SHOWN = 2000 };
    if (outcome->ending != ENDING_EXIT || !(outcome->code == NOT_FOUND || lacks_target(outcome) ||
                                            (is_alone && did_nothing(outcome))))
        return NULL;
    Str output = str_trim(outcome->output);
    return error_new(arena, ERROR_PROJECT,
                     "give the command that runs the tests with --test-command, or as "
                     "`tests.command` in darn.yml",
                     "`%s` runs no tests:\n%.*s", whole->name, STR_ARG(str_tail(output, SHOWN)));
}

static size_t count_in(Str text, Str part) {
    size_t count = 0;
    for (size_t at; (at = str_find(text, part)) != STR_NOT_FOUND; count++)
        text = str_from(text, at + part.size);
    return count;
}

// What came before make's first line such as "make: *** [Makefile:2: test] Error 1", or nothing.
static Str before_stop(Str output) {
    size_t at = str_find(output, STR(": *** ["));
    while (at != STR_NOT_FOUND && at > 0 && output.data[at - 1] != '\n')
        at--;
    return str_slice(output, 0, at == STR_NOT_FOUND ? 0 : at);
}

// Whether the command, what it has echoed or the Makefile drops a status, as in `./test || true`.
static bool drops_status(const Discovery *discovery, const Invocation *whole, Str output) {
    const char *makefile = path_join(discovery->arena, discovery->target->config->root, "Makefile");
    Str texts[] = {str_of(whole->name), output, project_read_log(discovery->arena, makefile)};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (str_contains(texts[i], STR("|| true")) || str_contains(texts[i], STR("|| :")))
            return true;
    return false;
}

// Whether a command that fails without a program's failure has ignored it, or even gone further for
// it. A silent loop that counts failures also ends alike both times.
static bool goes_as_far(const Discovery *discovery, const Invocation *whole, const Outcome *with,
                        const Outcome *without) {
    Str ignored = STR(" (ignored)\n");
    if (count_in(with->output, ignored) > count_in(without->output, ignored))
        return true;
    if (str_equal(with->output, without->output))
        return with->code == without->code && drops_status(discovery, whole, with->output);
    Str done = before_stop(without->output);
    Str more = before_stop(with->output);
    return str_contains(done, STR("! ")) && more.size > done.size && str_starts_with(more, done) &&
           !str_equal(str_from(with->output, more.size), str_from(without->output, done.size));
}

// Runs of the whole command in which each test program is ended at once.
typedef struct {
    size_t count;
    WholeRun passing; // all of them with status 0; made when it is first needed
} Replays;

// Whether the command ignores the failure of a program, as in `-./test`, or wants it, as in
// `! ./test`. The command runs again with only this one failing. It then passes, or gets as far as
// when all of them succeed. A failure that stops it is one that the real run, `whole`, did not
// meet if that went on, which parallel jobs leave to chance.
static Error *replay_failure(const Discovery *discovery, Invocations all, const WholeRun *whole,
                             const Invocation *program, const Outcome *outcome, Replays *replays,
                             bool *is_excused) {
    enum { SIGNALLED = 128 };
    const char *ends = format(discovery->arena, "%d %s/%s",
                              outcome->code + (outcome->ending == ENDING_EXIT ? 0 : SIGNALLED),
                              box_tree(discovery->box), program->name);
    WholeRun replay;
    TRY(run_whole(discovery, all.items, ends, &replay));
    *is_excused = has_started(&replay, program) &&
                  (outcome_succeeded(&replay.outcome) || replay.started.count >= all.count);
    if (*is_excused || !has_started(&replay, program))
        return NULL;
    WholeRun *passing = &replays->passing;
    if (passing->started.count == 0)
        TRY(run_whole(discovery, all.items, "", passing));
    bool is_serial = !strstr(all.items->name, " -j");
    *is_excused = (!outcome_succeeded(&passing->outcome) &&
                   goes_as_far(discovery, all.items, &replay.outcome, &passing->outcome)) ||
                  (is_serial && whole->started.count > replay.started.count &&
                   passing->started.count >= whole->started.count);
    return NULL;
}

// automake prints "PASS: name" for a test, with the name that it has in its folder. A result of TAP
// has more after that.
static bool automake_passes(Arena *arena, const Invocation *test, Str output) {
    const char *name = *test->folder ? path_beneath(test->folder, test->name) : test->name;
    return name && str_contains(output, str_of(format(arena, "\nPASS: %s\n", name))) &&
           !str_contains(output, str_of(format(arena, "\nFAIL: %s\n", name)));
}

// A program that fails alone is no failing test when the whole command does not fail by it: its
// failure is ignored or wanted, or it needs the rest of its recipe.
static Error *excuse(const Discovery *discovery, Invocations all, const WholeRun *whole,
                     const Invocation *program, const Outcome *outcome, Replays *replays,
                     bool *is_excused) {
    if (outcome_succeeded(outcome))
        return NULL;
    if (outcome_succeeded(&whole->outcome))
        *is_excused = has_started(whole, program);
    else if (program->kind == INVOCATION_AUTOMAKE)
        *is_excused = automake_passes(discovery->arena, program, whole->outcome.output);
    else if (outcome->ending <= ENDING_SIGNAL && replays->count++ < MOST_REPLAYS)
        return replay_failure(discovery, all, whole, program, outcome, replays, is_excused);
    return NULL;
}

// A recipe may remove a test program once it has passed, as they all do in a build. The copy that
// the witness has kept then takes its place, and runs once before the whole command does.
static Error *use_kept_programs(Discovery *discovery, Invocations all, Map *kept) {
    Arena *arena = discovery->arena;
    const char *tree = box_tree(discovery->box);
    Strings script = steps_in_shell(
        arena, "for path; do [ -e \"$path\" ] && printf + || printf %s -; done", "sh");
    for (size_t i = 1; i < all.count; i++)
        array_push(arena, &script, all.items[i].arguments.items[0]);
    Str present = {0};
    if (all.count > 1)
        TRY(project_run_tool(arena, discovery->box, script, &present));
    for (size_t i = 0; i < MIN(present.size, all.count - 1); i++) {
        Invocation *program = &all.items[i + 1];
        if (present.data[i] == '+' || program->kind != INVOCATION_PROGRAM ||
            !discovery_may_want(discovery, program))
            continue;
        // Only the test command has the witness keep a program that a later build links.
        ((ProjectState *)discovery->target->state)->keeps_programs = true;
        const char **path = program->arguments.items;
        *path = format(arena, "%s/" KEPT_FOLDER "/%s", tree, path_beneath(tree, *path));
        Outcome *outcome = NEW(arena, Outcome);
        Error *error = discovery_run(discovery, program, outcome);
        if (error && error->kind != ERROR_PROJECT)
            return error;
        map_put(arena, kept, str_of(program->name), outcome);
    }
    return NULL;
}

// Whether a kept program needs more of what its recipe removes. A recipe that fails leaves all
// that.
static bool needs_recipe(const WholeRun *whole, const Invocation *program, const Outcome *after) {
    const Outcome *before = map_get(&whole->kept, str_of(program->name));
    return before && !(outcome_succeeded(before) && outcome_succeeded(after)) &&
           (before->ending != after->ending || before->code != after->code ||
            !str_equal(before->output, after->output));
}

static Error *add_programs(Discovery *discovery, Invocations all, const WholeRun *whole) {
    Arena *arena = discovery->arena;
    Replays replays = {0};
    for (Invocation *program = all.items + 1; program < all.items + all.count; program++) {
        if (program->left_out)
            discovery_add_skipped(discovery, program, program->name, str_of(program->left_out));
        if (program->left_out || !discovery_may_want(discovery, program))
            continue;
        Outcome outcome;
        program->is_slow_part = !map_get(&whole->kept, str_of(program->name)) &&
                                whole_run_take(&whole->parts, program, &outcome);
        Error *error = program->is_slow_part ? NULL : discovery_run(discovery, program, &outcome);
        // The whole command stands for a program that cannot run without it.
        if (error ? error->kind == ERROR_PROJECT : needs_recipe(whole, program, &outcome))
            continue;
        TRY(error);
        bool is_excused = false;
        TRY(excuse(discovery, all, whole, program, &outcome, &replays, &is_excused));
        if (invocation_is_skipped(program, arena, &outcome))
            discovery_add_skipped(discovery, program, program->name, STR(""));
        else if (is_excused)
            discovery_add_skipped(
                discovery, program, program->name,
                str_of(format(arena, "it fails alone, but `%s` allows that", all.items->name)));
        else
            TRY(discovery_add_probes(discovery, program, outcome));
    }
    return NULL;
}

// Whether darn has guessed at a target that is not there, or that only builds.
static bool is_idle(const Discovery *discovery, const WholeRun *whole) {
    return !discovery->target->config->test_command && !whole->ran_program &&
           (outcome_succeeded(&whole->outcome) || lacks_target(&whole->outcome));
}

// The whole command runs first, on a tree that no test has written to. It is left to the plain
// build when it passes, or when the programs that it starts show its failure.
Error *discover_started(Discovery *discovery, const Recipe *recipe) {
    Arena *arena = discovery->arena;
    const ProjectState *project = discovery->target->state;
    const ProjectProducts *products = discovery->build->state;
    Invocations all = {0};
    array_push(arena, &all,
               (Invocation){INVOCATION_WHOLE, recipe->test_name, recipe->test, .skip_status = -1});
    invocations_from_witness(arena, box_tree(discovery->box), products->witnessed, &all);
    // To run the only program ahead of the suite would be to run the suite twice.
    if (discovery->target->guesses_tests && all.count <= 2)
        return NULL;
    discovery_choose(discovery, all);
    WholeRun whole = {{ENDING_EXIT, 1}};
    Map kept = {0};
    TRY(use_kept_programs(discovery, all, &kept));
    all.items->programs.items = all.items + 1;
    all.items->programs.count = all.count - 1;
    array_each (program, &all.items->programs)
        if (!map_get(&kept, str_of(program->name)))
            TRY(discovery_prepare(discovery, program));
    if (!discovery_may_want(discovery, all.items))
        return add_programs(discovery, all, &whole);
    TRY(run_whole(discovery, all.items, NULL, &whole));
    whole.kept = kept;
    if (is_idle(discovery, &whole) && all.count == 1 && project->linked_tests.count) {
        size_t reported = discovery->reports->count;
        // It may yet check something in another way.
        if (outcome_succeeded(&whole.outcome) && !did_nothing(&whole.outcome))
            TRY(discovery_add_probes(discovery, all.items, whole.outcome));
        if (discovery->reports->count > reported)
            array_last(discovery->reports).probe.is_plain_only = true;
        return discover_linked(discovery, format(arena, "`%s`", all.items->name));
    }
    // The first target has started the programs.
    if (is_idle(discovery, &whole) && all.count > 1 && lacks_target(&whole.outcome))
        return add_programs(discovery, all, &(WholeRun){{ENDING_EXIT, 0}});
    TRY(check_runnable(arena, all.items, &whole.outcome, all.count == 1));
    Reports *reports = discovery->reports;
    TRY(add_programs(discovery, all, &whole));
    size_t programs = reports->count;
    bool is_explained = reports_have_failure(reports) || outcome_succeeded(&whole.outcome);
    TRY(discovery_add_probes(discovery, all.items, whole.outcome));
    if (programs && reports->count > programs)
        array_last(reports).probe.is_plain_only = is_explained;
    return NULL;
}
