#include "run/mixed.h"

#include <assert.h>

typedef struct {
    Runner runner; // made from the two
    Config tests_config;
    Target subject, tests;
    bool are_named;
} Mixed;

typedef struct {
    Build subject, tests;
} Builds;

static Target part_of(const Target *whole, bool is_subject) {
    const Mixed *mixed = whole->state;
    return target_part(whole, is_subject ? &mixed->subject : &mixed->tests);
}

static Build build_of(const Build *whole, bool is_subject) {
    const Builds *builds = whole->state;
    Build part = is_subject ? builds->subject : builds->tests;
    part.files = whole->files;
    return part;
}

static Error *translate(Arena *arena, const Target *target, Probe *probe) {
    Target subject = part_of(target, true);
    probe->host = target->state;
    return subject.runner->translate ? subject.runner->translate(arena, &subject, probe) : NULL;
}

static Strings union_of(Arena *arena, Strings first, Strings second) {
    Strings all = {0};
    strings_append(arena, &all, first);
    array_each (item, &second)
        if (!strings_contain(first, *item))
            array_push(arena, &all, *item);
    return all;
}

// A project is built in its tree only once, for both.
static Error *build_both(Arena *arena, const Target *target, Box *box, Build *build) {
    Builds *builds = NEW(arena, Builds);
    *builds = (Builds){*build, *build};
    Target tests = part_of(target, false);
    Target subject = part_of(target, true);
    if (tests.runner->build)
        TRY(tests.runner->build(arena, &tests, box, &builds->tests));
    if (!builds->tests.succeeded ||
        (tests.runner->builds_in_tree && subject.runner->builds_in_tree))
        builds->subject = builds->tests;
    else if (subject.runner->build)
        TRY(subject.runner->build(arena, &subject, box, &builds->subject));
    build->succeeded = builds->subject.succeeded;
    build->is_sanitized = builds->subject.is_sanitized || builds->tests.is_sanitized;
    build->log = builds->subject.log;
    build->notes = union_of(arena, builds->tests.notes, builds->subject.notes);
    build->state = builds;
    return NULL;
}

static bool is_built_by_subject(const Target *target) {
    return !((const Mixed *)target->state)->tests.runner->builds_in_tree;
}

static Error *restore(Arena *arena, const Target *target, Box *box, const Build *build) {
    for (int is_subject = 0; is_subject <= is_built_by_subject(target); is_subject++) {
        Target part = part_of(target, is_subject);
        Build own = build_of(build, is_subject);
        if (part.runner->restore)
            TRY(part.runner->restore(arena, &part, box, &own));
    }
    return NULL;
}

static Compilations compilations_of(Arena *arena, const Target *target, const char *path) {
    Target part = part_of(target, is_built_by_subject(target));
    return target_compilations(
        arena, part.runner->compilations_of ? &part : &(Target){.flags = target->flags}, path);
}

static Error *run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    bool is_subject = run->probes.count && run->probes.items[0].host == target->state;
    Target part = part_of(target, is_subject);
    Build own = build_of(build, is_subject);
    return part.runner->run_plain(arena, &part, box, &own, run, reports);
}

static Error *check_patch(Arena *arena, const Target *target, Box *box, const Build *build,
                          const char **objection) {
    Target tests = part_of(target, false);
    Build own = build_of(build, false);
    return tests.runner->object ? tests.runner->object(arena, &tests, box, &own, objection) : NULL;
}

static Command worker_for(Arena *arena, const Target *target, Box *box, const Build *build,
                          const void *host) {
    bool is_subject = host == target->state;
    Target part = part_of(target, is_subject);
    Build own = build_of(build, is_subject);
    return part.runner->worker_for ? part.runner->worker_for(arena, &part, box, &own, host)
                                   : part.runner->worker(arena, &part, box, &own);
}

static Error *stage(Arena *arena, const Target *target, Box *box, Probe *probe) {
    Target part = part_of(target, probe->host == target->state);
    return part.runner->stage ? part.runner->stage(arena, &part, box, probe) : NULL;
}

static void interpret(Arena *arena, const Target *target, const Probe *probe, Outcome *outcome) {
    Target part = part_of(target, probe->host == target->state);
    if (part.runner->interpret)
        part.runner->interpret(arena, &part, probe, outcome);
}

static Runner runner_for(const Runner *subject, const Runner *tests) {
    bool builds_in_tree = subject->builds_in_tree || tests->builds_in_tree;
    return (Runner){
        .runs_tests = true,
        .builds_in_tree = builds_in_tree,
        .flavours = MIN(subject->flavours, tests->flavours),
        .least_steps = MAX(subject->least_steps, tests->least_steps),
        .least_seconds = MAX(subject->least_seconds, tests->least_seconds),
        .translate = translate,
        .build = build_both,
        .restore = subject->restore || tests->restore ? restore : NULL,
        .compilations_of = builds_in_tree ? compilations_of : NULL,
        .run_plain = run_plain,
        .object = check_patch,
        .worker_for = worker_for,
        .stage = stage,
        .interpret = interpret,
    };
}

Error *mixed_add_tests(Arena *arena, Target *target) {
    const Config *config = target->config;
    bool are_named = config->test_command || config->test_patterns.count;
    if (target->runner->runs_tests || !(are_named || config->relations.count))
        return NULL;
    Mixed *mixed = NEW(arena, Mixed);
    *mixed = (Mixed){.tests_config = *config, .subject = *target, .are_named = are_named};
    Config *own = &mixed->tests_config;
    own->programs = (Strings){0};
    own->function_file = own->function_name = own->command = own->cases = NULL;
    // A build command alone would pass for a project whose tests `make test` runs.
    own->build_command = NULL;
    if (!are_named && target_detect(arena, own, &mixed->tests))
        return NULL;
    own->build_command = config->build_command;
    Error *error =
        are_named || own->build_command ? target_detect(arena, own, &mixed->tests) : NULL;
    if (error && config->test_patterns.count && !config->test_command)
        return error_new(
            arena, ERROR_INPUT, "leave --test out, or give a folder of fewer cases",
            "--test chooses among a runner's tests and not among cases, and no runner was found");
    TRY(error);
    assert(mixed->tests.runner);
    mixed->runner = runner_for(target->runner, mixed->tests.runner);
    target->runner = &mixed->runner;
    target->state = mixed;
    target->title = format(arena, "%s and %s", mixed->subject.title, mixed->tests.title);
    target->editable = union_of(arena, mixed->subject.editable, mixed->tests.editable);
    target->notes = union_of(arena, mixed->subject.notes, mixed->tests.notes);
    return NULL;
}

const void *mixed_subject_host(const Target *target) {
    return target->runner->build == build_both ? target->state : NULL;
}

bool mixed_drop_tests(Target *target) {
    const Mixed *mixed = mixed_subject_host(target);
    if (!mixed || mixed->are_named)
        return false;
    *target = part_of(target, true);
    return true;
}
