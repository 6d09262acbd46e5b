// The test map is measured on a build that only reports its marks, a few test files at a time.
#include "engine/live/private.h"

#include "oracle/schema/build.h"

// Workers report what they reach while loading for so many files at most.
enum { FILES_PER_LOAD = 8, LEAST_STEPS_FACTOR = 20 };
static const double steps_per_second = 2e9, patient_seconds = 5, slowdown = 16;

typedef struct {
    uint64_t definition, statement;
} MarkKeys;

typedef struct {
    LiveRun *run;
    Arena *arena;
    MutantSchema schema;
    Build build;
    Array(MarkKeys) keys; // by mark
    Map met;              // the definitions that a test has run twice since the last load
} Measuring;

static Error *build_marks(Measuring *measuring) {
    LiveProject *project = measuring->run->project;
    Units units = {0};
    array_each (each, &project->texts.documents) {
        LiveDocument *document = *each;
        const Unit *unit =
            document->is_editable ? texts_unit(&project->texts, document->now) : NULL;
        if (!unit)
            continue;
        array_push(measuring->arena, &units, unit);
        array_each (node, &unit->marked) {
            uint64_t key =
                definition_key(document, outline_running(&document->now->outline, *node));
            array_push(measuring->arena, &measuring->keys,
                       (MarkKeys){key, statement_key(key, *node)});
        }
    }
    measuring->schema = mutant_schema_new(measuring->arena, units);
    SwitchedRequest request = {measuring->run->session, units, .excluded = &project->excluded,
                               .lasting = project->arena};
    TRY(switched_build(&request, measuring->arena, &measuring->schema, &measuring->build));
    for (size_t mark = 0; measuring->build.succeeded && mark < measuring->keys.count; mark++)
        if (!measuring->schema.sites.items[mark]->is_omitted)
            definition_flags_add(&project->seen_flags, measuring->keys.items[mark].definition,
                                 SEEN_MARKED);
    return NULL;
}

static void add_definitions(const Measuring *measuring, Arena *arena, const Outcome *outcome,
                            Map *reached) {
    for (size_t i = 0; i < outcome->covered_count; i++)
        if (outcome->covered[i] < measuring->keys.count)
            map_add(arena, reached, KEY_OF(measuring->keys.items[outcome->covered[i]].definition));
}

// Gives `flag` to each definition that the outcome reaches, unless it is among `except`.
static void flag_reached(const Measuring *measuring, const Outcome *outcome, const Map *except,
                         unsigned flag) {
    for (size_t i = 0; i < outcome->covered_count; i++) {
        if (outcome->covered[i] >= measuring->keys.count)
            continue;
        uint64_t key = measuring->keys.items[outcome->covered[i]].definition;
        if (!map_get(except, KEY_OF(key)))
            definition_flags_add(&measuring->run->project->seen_flags, key, flag);
    }
}

// Returns whether it is the first test to reach some definition.
static bool enter(Measuring *measuring, TestEntry *test, const Outcome *outcome) {
    Arena *arena = measuring->run->project->map.arena;
    bool is_first = false;
    test->reached.count = 0;
    for (size_t i = 0; i < outcome->covered_count; i++) {
        if (outcome->covered[i] >= measuring->keys.count)
            continue;
        MarkKeys keys = measuring->keys.items[outcome->covered[i]];
        array_push(arena, &test->reached, keys.statement);
        if (i == 0 || outcome->covered[i - 1] >= measuring->keys.count ||
            measuring->keys.items[outcome->covered[i - 1]].definition != keys.definition)
            array_push(arena, &test->reached, keys.definition);
        is_first |= !map_get(&measuring->met, KEY_OF(keys.definition));
    }
    test_entry_sort_reached(test);
    return is_first;
}

// What a second run does not reach lies behind a cache, where later tests will not reach it either.
// A test that cannot run twice shows nothing of that, so a fresh start empties what it has filled.
static Error *find_caches(Measuring *measuring, Arena *scratch, size_t probe, Trial trial,
                          const Outcome *first) {
    const Session *session = measuring->run->session;
    const TestEntry *test = &measuring->run->project->map.tests[probe];
    Lane *lane = session_lane(session, 0);
    Outcome again;
    if (!test->is_opaque) {
        TRY(lane_run(lane, scratch, &trial, false, &again));
        if (suite_judge(session_suite(session), scratch, probe, &again).verdict ==
            test->judgement.verdict) {
            Map reached = {0};
            add_definitions(measuring, scratch, &again, &reached);
            flag_reached(measuring, first, &reached, SEEN_ONCE);
            add_definitions(measuring, measuring->arena, first, &measuring->met);
            return NULL;
        }
    }
    trial.is_fresh = true;
    return lane_run(lane, scratch, &trial, false, &again);
}

static Error *measure_test(Measuring *measuring, Arena *scratch, size_t probe) {
    const Session *session = measuring->run->session;
    TestEntry *test = &measuring->run->project->map.tests[probe];
    Trial trial = {&measuring->build,
                   measuring->schema.sites.count,
                   .probe = session_probe(session, probe),
                   .step_limit = session_runner(session)->least_steps * LEAST_STEPS_FACTOR +
                                 (uint64_t)(test->seconds * steps_per_second),
                   .seconds = patient_seconds + test->seconds * slowdown,
                   .output_limit = suite_output_limit(session_suite(session), probe),
                   .covers = true};
    Outcome outcome;
    TRY(lane_run(session_lane(session, 0), scratch, &trial, false, &outcome));
    Verdict verdict = suite_judge(session_suite(session), scratch, probe, &outcome).verdict;
    bool is_first = enter(measuring, test, &outcome);
    test->is_opaque = verdict != test->judgement.verdict || verdict > VERDICT_FAIL;
    if (is_first && outcome.ending == ENDING_EXIT)
        TRY(find_caches(measuring, scratch, probe, trial, &outcome));
    test->is_mapped = true;
    return NULL;
}

static bool needs_measuring(const LiveRun *run, size_t probe) {
    const TestMap *map = &run->project->map;
    const TestEntry *test = &map->tests[probe];
    return run->project->config.relations.count == 0 && !test->is_mapped && !test->due &&
           !test->is_missing && test->judgement.verdict != VERDICT_TIMEOUT &&
           !map->probes.items[probe].is_plain_only;
}

static Indexes next_tests(const Measuring *measuring) {
    const TestMap *map = &measuring->run->project->map;
    Indexes probes = {0};
    Map files = {0};
    for (size_t probe = 0; probe < map->probes.count; probe++) {
        Str file = str_of(map->probes.items[probe].file ? map->probes.items[probe].file : "");
        if (!needs_measuring(measuring->run, probe) ||
            (files.count == FILES_PER_LOAD && !map_get(&files, file)))
            continue;
        map_add(measuring->arena, &files, file);
        array_push(measuring->arena, &probes, probe);
    }
    return probes;
}

static Error *measure_tests(Measuring *measuring, Arena *scratch, Indexes probes) {
    const Session *session = measuring->run->session;
    switched_release(session);
    measuring->met = (Map){0};
    Trial load = {&measuring->build, measuring->schema.sites.count, .covers = true};
    Outcome loaded;
    TRY(lane_load_unedited(session_lane(session, 0), scratch, &load, &loaded));
    flag_reached(measuring, &loaded, &(Map){0}, SEEN_AT_LOAD);
    array_each (probe, &probes) {
        arena_reset(scratch);
        TRY(measure_test(measuring, scratch, *probe));
    }
    return NULL;
}

static Error *measure(Measuring *measuring, Arena *scratch) {
    Indexes probes = next_tests(measuring);
    if (probes.count == 0)
        return NULL;
    live_tell_progress(measuring->run, "mapping");
    measuring->run->project->is_warm = false;
    TRY(build_marks(measuring));
    Session *session = measuring->run->session;
    for (; measuring->build.succeeded && probes.count; probes = next_tests(measuring)) {
        SessionRunOptions options = {0};
        array_each (probe, &probes)
            array_push(measuring->arena, &options.expected, *session_probe(session, *probe));
        session_begin_run(session, &options);
        Error *error = measure_tests(measuring, scratch, probes);
        session_end_run(session);
        TRY(error);
    }
    return NULL;
}

// A test that cannot be measured stays out of the map, and so is selected whenever it may matter.
Error *live_measure(LiveRun *run) {
    live_remember(run);
    Measuring measuring = {run, arena_new()};
    Arena *scratch = arena_new();
    Error *error = error_copy(run->arena, measure(&measuring, scratch));
    switched_release(run->session);
    arena_free(scratch);
    arena_free(measuring.arena);
    if (error && error->kind == ERROR_STOPPED)
        return error;
    if (measuring.keys.count)
        live_remember(run);
    return NULL;
}
