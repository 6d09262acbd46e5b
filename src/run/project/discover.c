// The first run of a project's tests, which finds them and turns them into probes.
#include "names.h"
#include "os/file.h"
#include "project/sources.h"
#include "run/project/project.h"
#include "text/words.h"

#include <string.h>

// How many failing programs are each tried for whether the test command heeds them.
enum { MOST_REPLAYS = 8 };

typedef struct {
    Arena *arena;
    const Target *target;
    Box *box;
    const Build *build;
    const PlainRun *run;
    Reports *reports;
    Map done;           // the names of the invocations that have run
    bool names_program; // a --test pattern matches an invocation, and not only a test within one
} Discovery;

static bool is_wanted(const Discovery *discovery, const char *name) {
    Strings patterns = discovery->target->config->test_patterns;
    array_each (pattern, &patterns)
        if (strstr(name, *pattern))
            return true;
    return patterns.count == 0;
}

static bool may_hold_wanted(const Discovery *discovery, const Invocation *invocation) {
    return !discovery->names_program || is_wanted(discovery, invocation->name);
}

static bool has_succeeded(const Outcome *outcome) {
    return outcome->ending == ENDING_EXIT && outcome->code == 0;
}

static bool has_failure(const Reports *reports) {
    array_each (report, reports)
        if (!has_succeeded(&report->outcome))
            return true;
    return false;
}

static void add_report(const Discovery *discovery, Probe probe, Outcome outcome) {
    if (!is_wanted(discovery, probe.name))
        return;
    probe.is_plain_only |=
        ((const Invocation *)probe.host)->cleans_up || outcome.code == STATUS_NOT_RUN;
    invocation_judge(probe.host, discovery->arena, probe.input, &outcome);
    array_push(discovery->arena, discovery->reports, (Report){probe, outcome});
}

static void add_skipped(const Discovery *discovery, const Invocation *host, const char *name,
                        Str why) {
    if (discovery->run->skipped && is_wanted(discovery, name))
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
            add_skipped(discovery, invocation,
                        name_within(discovery->arena, invocation, result->name), result->line);
}

// A harness of the project's own may have forgotten its exit status. One note is enough to say so.
static void note_unheeded(const Discovery *discovery, const Invocation *invocation,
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
    Project *project = discovery->target->state;
    Arena *arena = project->arena;
    const char *program = path_beneath(box_tree(discovery->box), invocation->arguments.items[0]);
    bool is_program = invocation->kind == INVOCATION_PROGRAM ||
                      (program && strcasestr(program, "test") && !invocation->should_fail &&
                       !invocation->pass_patterns.count && !invocation->follows.count);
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

// Where the framework names its tests, each is a probe, provided that they agree with the runner's
// verdict. What they do not account for, such as a crash, is one more probe, which leaves them out.
static void add_probes(const Discovery *discovery, Invocation *invocation, Outcome outcome) {
    Arena *arena = discovery->arena;
    Transcript transcript = transcript_read(arena, outcome.output);
    invocation->passes = transcript.passes;
    invocation->failures = transcript.failures;
    invocation->skips = transcript.skipped.count;
    bool has_passed = outcome.ending <= ENDING_SIGNAL &&
                      !invocation_complaint(invocation, arena, &transcript, &outcome);
    remember_program(discovery, invocation, has_passed);
    if (has_passed && !has_failure(discovery->reports))
        note_unheeded(discovery, invocation, &transcript);
    bool names_failure = false;
    array_each (result, &transcript.named)
        names_failure |= !result->passed;
    bool is_split = transcript.has_report && invocation->kind != INVOCATION_WHOLE &&
                    !invocation->should_fail && !invocation->pass_patterns.count &&
                    !(has_passed && names_failure);
    NamedResults named = is_split ? transcript.named : (NamedResults){0};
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
}

static Error *run_in_turn(Discovery *discovery, const Invocation *invocation, Outcome *outcome) {
    return project_run_in_turn(discovery->arena, discovery->target, discovery->box,
                               discovery->build, invocation, discovery->run, &discovery->done,
                               outcome);
}

static void choose(Discovery *discovery, Invocations invocations) {
    array_each (invocation, &invocations)
        discovery->names_program |= is_wanted(discovery, invocation->name);
}

// Meson's list of tests has neither their whole environment, nor which should fail, nor the test
// setup. Its log has all three, so it runs the tests once while the witness ends each at its start.
static Error *ask_meson(const Discovery *discovery, Str *log, Strings *given) {
    static const double seconds = 3600;
    Arena *arena = discovery->arena;
    Strings arguments = {0};
    words_split(arena,
                "/bin/sh -c 'printenv TMPDIR >&2; rm -f meson-logs/darn*; "
                "meson test --no-rebuild --num-processes 1 --logbase darn >&2; "
                "cat meson-logs/darn*.json'",
                &arguments);
    Command command = project_command(arena, discovery->target, discovery->box, discovery->build,
                                      arguments, discovery->run->seconds);
    command.folder = ((const Project *)discovery->target->state)->recipe.folder;
    command.merges_errors = false;
    project_set(arena, &command, WITNESS_MESON_VARIABLE, "");
    // Meson has glibc fill the heap with a random byte; a fixed one shows the same faults.
    const char *perturb = getenv("MALLOC_PERTURB_");
    project_set(arena, &command, "MALLOC_PERTURB_", perturb && *perturb ? perturb : "165");
    Finished finished;
    TRY(box_run(discovery->box, arena, &command, STR(""), (RunLimits){seconds}, &finished));
    *log = finished.output;
    *given = command.environment;
    Str rest = finished.errors;
    Str temporary;
    if (str_next(&rest, '\n', &temporary))
        array_push(arena, given, format(arena, "TMPDIR=%.*s", STR_ARG(temporary)));
    if (log->size || str_contains(finished.errors, STR("tests defined")))
        return NULL;
    return error_new(arena, ERROR_PROJECT, "check that `meson test` runs by hand",
                     "meson did not run the tests:\n%.*s", STR_ARG(str_trim(rest)));
}

// What the default test setup multiplies time limits by. Meson shows that nowhere, so it is read
// from the build files; 0, for no limit, when it is not written as a number.
static double meson_multiplier(Arena *arena, const char *root) {
    Strings files = sources_find_all(arena, root, ".build");
    array_each (file, &files) {
        Str rest = project_read_log(arena, path_join(arena, root, *file));
        for (size_t at; (at = str_find(rest, STR("add_test_setup"))) != STR_NOT_FOUND;) {
            rest = str_from(rest, at);
            Str call = recipe_take_call(&rest);
            Str value = str_from(call, MIN(str_find(call, STR("timeout_multiplier")), call.size));
            Str keyword;
            if (str_contains(call, STR("is_default")) && str_next(&value, ':', &keyword))
                return MAX(strtod(str_terminated(arena, value), NULL), 0);
        }
    }
    return 1;
}

static Error *discover_listed(Discovery *discovery, const Recipe *recipe) {
    Arena *arena = discovery->arena;
    Str json;
    Str log = {0};
    Strings given = {0};
    Invocations invocations = {0};
    TRY(project_run_tool(arena, discovery->box, recipe->list, &json));
    if (recipe->system == SYSTEM_MESON)
        TRY(ask_meson(discovery, &log, &given));
    TRY(invocations_from_listing(arena, recipe, box_tree(discovery->box), json, log, given,
                                 &invocations));
    choose(discovery, invocations);
    double multiplier = log.size ? meson_multiplier(arena, discovery->target->config->root) : 1;
    array_each (invocation, &invocations) {
        Outcome outcome;
        invocation->seconds *= multiplier;
        if (invocation->left_out)
            add_skipped(discovery, invocation, invocation->name, str_of(invocation->left_out));
        if (invocation->left_out || !may_hold_wanted(discovery, invocation))
            continue;
        TRY(run_in_turn(discovery, invocation, &outcome));
        Str said = str_trim(outcome.output);
        if (invocation_is_skipped(invocation, arena, &outcome))
            add_skipped(discovery, invocation, invocation->name,
                        str_contains(said, STR("\n")) ? STR("") : said);
        else
            add_probes(discovery, invocation, outcome);
    }
    return NULL;
}

// A run of the whole command, and the test programs that it started.
typedef struct {
    Outcome outcome;
    Invocations started;
} WholeRun;

// `ends` is the value of WITNESS_ENDS_VARIABLE, or NULL to let the programs run.
static Error *run_whole(const Discovery *discovery, const Invocation *whole, const char *ends,
                        WholeRun *run) {
    Arena *arena = discovery->arena;
    const char *log = path_join(arena, box_shelf(discovery->box), "started");
    Command command = project_test_command(arena, discovery->target, discovery->box,
                                           discovery->build, whole, discovery->run);
    file_remove(log);
    project_set(arena, &command, WITNESS_LOG_VARIABLE, log);
    if (ends)
        project_set(arena, &command, WITNESS_ENDS_VARIABLE, ends);
    *run = (WholeRun){0};
    TRY(project_run_test(arena, discovery->box, whole, &command, discovery->run, &run->outcome));
    invocations_from_witness(arena, box_tree(discovery->box), project_read_log(arena, log),
                             &run->started);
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
    return !str_contains(said, STR("\n")) && (str_contains(said, STR("Nothing to be done for")) ||
                                              str_contains(said, STR("is up to date")));
}

static Error *check_runnable(Arena *arena, const Invocation *whole, const Outcome *outcome,
                             bool is_alone) {
    enum { NOT_FOUND = 127, SHOWN = 2000 };
    bool has_no_target =
        outcome->code != 0 && str_contains(outcome->output, STR("No rule to make target"));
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
    Buffer ends = {.arena = discovery->arena};
    buffer_format(&ends, "%d", outcome->code + (outcome->ending == ENDING_EXIT ? 0 : SIGNALLED));
    array_each (argument, &program->arguments)
        buffer_format(&ends, " %s", *argument);
    WholeRun replay;
    TRY(run_whole(discovery, all.items, buffer_str(&ends).data, &replay));
    *is_excused = has_started(&replay, program) &&
                  (has_succeeded(&replay.outcome) || replay.started.count >= all.count);
    if (*is_excused || !has_started(&replay, program))
        return NULL;
    WholeRun *passing = &replays->passing;
    if (passing->started.count == 0)
        TRY(run_whole(discovery, all.items, "", passing));
    bool is_serial = !strstr(all.items->name, " -j");
    *is_excused = (!has_succeeded(&passing->outcome) &&
                   goes_as_far(discovery, all.items, &replay.outcome, &passing->outcome)) ||
                  (is_serial && whole->started.count > replay.started.count &&
                   passing->started.count >= whole->started.count);
    return NULL;
}

// A program that fails alone is no failing test when the whole command does not fail by it: its
// failure is ignored or wanted, or it needs the rest of its recipe.
static Error *add_programs(Discovery *discovery, Invocations all, const WholeRun *whole) {
    Replays replays = {0};
    for (Invocation *program = all.items + 1; program < all.items + all.count; program++) {
        if (!may_hold_wanted(discovery, program))
            continue;
        Outcome outcome;
        Error *error = run_in_turn(discovery, program, &outcome);
        // A recipe may remove a test program once it has run it.
        if (error && error->kind == ERROR_PROJECT)
            continue;
        TRY(error);
        bool is_excused = !has_succeeded(&outcome) && has_succeeded(&whole->outcome) &&
                          has_started(whole, program);
        if (!has_succeeded(&outcome) && !has_succeeded(&whole->outcome) &&
            outcome.ending <= ENDING_SIGNAL && replays.count++ < MOST_REPLAYS)
            TRY(replay_failure(discovery, all, whole, program, &outcome, &replays, &is_excused));
        if (is_excused)
            add_skipped(discovery, program, program->name,
                        str_of(format(discovery->arena, "it fails alone, but `%s` allows that",
                                      all.items->name)));
        else
            add_probes(discovery, program, outcome);
    }
    return NULL;
}

// The whole command runs first, on a tree that no test has written to. It is left to the plain
// build when it passes, or when the programs that it starts show its failure.
static Error *discover_started(Discovery *discovery, const Recipe *recipe) {
    Arena *arena = discovery->arena;
    const Products *products = discovery->build->state;
    Invocations all = {0};
    array_push(arena, &all,
               (Invocation){INVOCATION_WHOLE, recipe->test_name, recipe->test, .skip_status = -1});
    invocations_from_witness(arena, box_tree(discovery->box), products->witnessed, &all);
    choose(discovery, all);
    WholeRun whole = {{ENDING_EXIT, 1}};
    if (!may_hold_wanted(discovery, all.items))
        return add_programs(discovery, all, &whole);
    TRY(run_whole(discovery, all.items, NULL, &whole));
    TRY(check_runnable(arena, all.items, &whole.outcome, all.count == 1));
    Reports *reports = discovery->reports;
    TRY(add_programs(discovery, all, &whole));
    size_t programs = reports->count;
    bool is_explained = has_failure(reports) || has_succeeded(&whole.outcome);
    add_probes(discovery, all.items, whole.outcome);
    if (programs && reports->count > programs)
        array_last(reports).probe.is_plain_only = is_explained;
    return NULL;
}

Error *project_discover(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    Project *project = target->state;
    const Recipe *recipe = &project->recipe;
    Discovery discovery = {arena, target, box, build, run, reports};
    project->programs.count = 0;
    if (is_unedited(&discovery))
        project->failed_programs.count = 0;
    return recipe->list.count ? discover_listed(&discovery, recipe)
                              : discover_started(&discovery, recipe);
}
