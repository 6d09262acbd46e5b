// The project's tests, run on both versions of a change.
#include "engine/explain/review.h"

#include "os/file.h"
#include "os/thread.h"
#include "project/manifests.h"
#include "project/sources.h"
#include "repair/localise/hangs.h"
#include "repair/localise/loops.h"
#include "run/test_choice.h"

#include <signal.h>
#include <string.h>

// One version, by side.
typedef struct {
    Arena *arena; // its own, since both may run at once
    Sources files;
    Build *build;
    Reports reports;
    Error *error;
} TestedVersion;

typedef struct {
    const Session *session;
    TestedVersion sides[2];
    size_t threads;
    bool is_patient;
} Tester;

// A new test has to be listed in a build file too.
static bool belongs_to_tests(const char *path) {
    return sources_is_test(path) || str_is_one_of(str_of(path_name(path)), manifests_with_tests);
}

// One version with the tests of another.
static Sources with_tests_of(Arena *arena, Sources code, Sources tests) {
    Sources files = {0};
    array_each (file, &code)
        if (!belongs_to_tests(file->path))
            array_push(arena, &files, *file);
    array_each (file, &tests)
        if (belongs_to_tests(file->path))
            array_push(arena, &files, *file);
    return files;
}

static Lane *lane_of(const Tester *tester, size_t side) {
    return session_lane(tester->session, side % session_lane_count(tester->session));
}

static Error *run_built(const Tester *tester, size_t side, Probes tests, Reports *reports) {
    const Session *session = tester->session;
    const TestedVersion *version = &tester->sides[side];
    PlainRun run = {
        tests, tester->is_patient ? session_patient_limit(session) : session_hasty_limit(session),
        suite_output_limit(session_suite(session), 0), .is_patient = tester->is_patient};
    *reports = (Reports){0};
    return lane_run_plain(lane_of(tester, side), version->arena, version->build, &run, reports);
}

// On one lane the old version comes last, so that it can run again.
static void run_task(void *context, size_t task, size_t thread) {
    (void)thread;
    Tester *tester = context;
    size_t side = 1 - task;
    TestedVersion *version = &tester->sides[side];
    version->build = arena_copy(version->arena, &(Build){version->files}, sizeof(Build));
    version->reports = (Reports){0};
    version->error = session_build_variant(tester->session, lane_of(tester, side), version->arena,
                                           version->build);
    if (!version->error)
        version->error = run_built(tester, side, (Probes){0}, &version->reports);
}

static Map verdicts_of(Arena *arena, Reports reports) {
    Map verdicts = {0};
    array_each (report, &reports)
        map_put(arena, &verdicts, str_of(report->probe.name), report);
    return verdicts;
}

static bool has_hung(const Outcome *outcome) {
    return outcome->ending == ENDING_TIMEOUT ||
           (outcome->ending == ENDING_SIGNAL && outcome->code == SIGPROF);
}

// Those whose verdict in the old version is another, and stays so when they run again. A test that
// hung is not waited for twice.
static Error *find_flipped(Arena *arena, const Tester *tester, Strings *names) {
    Map old = verdicts_of(arena, tester->sides[0].reports);
    Probes doubtful = {0};
    Reports flipped = {0};
    array_each (report, &tester->sides[1].reports) {
        const Report *before = map_get(&old, str_of(report->probe.name));
        if (!before || outcome_succeeded(&before->outcome) == outcome_succeeded(&report->outcome))
            continue;
        array_push(arena, &flipped, *report);
        if (!has_hung(&before->outcome))
            array_push(arena, &doubtful, before->probe);
    }
    Reports reports = {0};
    if (doubtful.count)
        TRY(run_built(tester, 0, doubtful, &reports));
    Map again = verdicts_of(arena, reports);
    array_each (report, &flipped) {
        const Report *repeated = map_get(&again, str_of(report->probe.name));
        if (!repeated ||
            outcome_succeeded(&repeated->outcome) != outcome_succeeded(&report->outcome))
            array_push(arena, names, str_terminated(arena, str_of(report->probe.name)));
    }
    return NULL;
}

// Sets `*is_slow` when a test of that version ran out of time, and is in no endless loop.
static Error *find_slow_test(Arena *arena, Tester *tester, size_t side, bool *is_slow) {
    Probes late = {0};
    array_each (report, &tester->sides[side].reports)
        if (hangs_may_be_slow(&report->outcome))
            array_push(arena, &late, report->probe);
    if (late.count == 0 || *is_slow)
        return NULL;
    LoopFinding *findings;
    TRY(loops_find_endless(tester->session, arena, tester->sides[side].files, late, &findings));
    for (size_t i = 0; i < late.count; i++)
        *is_slow |= !findings[i].is_endless;
    // The old version's build has to be the first lane's last.
    tester->sides[0].build = arena_copy(arena, &(Build){tester->sides[0].files}, sizeof(Build));
    return lane_build(lane_of(tester, 0), arena, tester->sides[0].build);
}

static Error *wait_for_slow_tests(Arena *arena, Tester *tester) {
    for (size_t side = 0; side < 2; side++)
        TRY(find_slow_test(arena, tester, side, &tester->is_patient));
    if (tester->is_patient)
        thread_run_tasks(tester->threads, 2, run_task, tester);
    return tester->sides[1].error ? tester->sides[1].error : tester->sides[0].error;
}

static size_t count_unloaded(const TestedVersion *version) {
    size_t count = 0;
    array_each (report, &version->reports)
        count += report->outcome.failed_to_load;
    return count;
}

static Error *run_both(Arena *arena, Tester *tester, const Changeset *changeset) {
    TestedVersion *old = &tester->sides[0];
    old->files = with_tests_of(arena, changeset->old_files, changeset->new_files);
    tester->sides[1].files = changeset->new_files;
    thread_run_tasks(tester->threads, 2, run_task, tester);
    TRY(tester->sides[1].error);
    if (old->error ? old->error->kind == ERROR_PROJECT
                   : count_unloaded(old) > count_unloaded(&tester->sides[1])) {
        old->files = changeset->old_files;
        run_task(tester, 1, 0);
    }
    TRY(old->error);
    return wait_for_slow_tests(arena, tester);
}

static bool is_file_of(const Probe *test, const char *path) {
    return test->file && path && str_ends_with(str_of(path), str_of(test->file));
}

// Its own name, without those of its class or its groups, and without its parameters.
static Str own_title(const Probe *test) {
    Str title = str_before(str_of(test->title ? test->title : ""), "[");
    const char *separator = str_contains(title, STR(" ")) ? " > " : ".";
    for (size_t at; (at = str_find(title, str_of(separator))) != STR_NOT_FOUND;)
        title = str_from(title, at + strlen(separator));
    return title;
}

static bool is_new(const Changeset *changeset, const Probe *test) {
    Str title = own_title(test);
    array_each (change, &changeset->changes)
        if (is_file_of(test, change->new_path) &&
            (!change->old_path || (title.size && !str_contains(change->before, title) &&
                                   str_contains(change->after, title))))
            return true;
    return false;
}

// 0 for a file of tests that is named after a changed file, or that has changed itself, and one
// more unless it names a changed function.
static size_t distance_of(const Review *review, const Probe *test) {
    Str text = {0};
    bool is_near = false;
    bool names = false;
    if (test->file && overlay_read(review->arena, review->request->config->root,
                                   review->changeset->new_files, test->file, &text))
        text = (Str){0};
    array_each (change, &review->changeset->changes)
        is_near |= is_file_of(test, change->new_path) ||
                   (test->file && change->new_path &&
                    str_equal(test_choice_topic(test->file), test_choice_topic(change->new_path)));
    array_each (each, &review->functions) {
        const char *name = each->function.name;
        const char *dot = name ? strrchr(name, '.') : NULL;
        names |= name && text.size && str_contains(text, str_of(dot ? dot + 1 : name));
    }
    return (size_t)!is_near + !names;
}

typedef struct {
    const Probe *test;
    size_t distance;
    uint64_t lot;
} RankedTest;

static int by_distance(const void *a, const void *b) {
    const RankedTest *left = a;
    const RankedTest *right = b;
    return left->distance != right->distance ? ORDER(left->distance, right->distance)
           : left->lot != right->lot         ? ORDER(left->lot, right->lot)
                                             : ORDER(left->test, right->test);
}

// Neighbours in a file make like calls, so its tests are shuffled. A worker loads few files at
// once.
static void order_tests(Review *review, Reports reports) {
    Arena *arena = review->arena;
    ReviewTests *tests = &review->tests;
    Array(RankedTest) ranked = {0};
    Map files = {0}; // of RankedTests
    array_each (report, &reports) {
        const Probe *test = &report->probe;
        if (report->outcome.failed_to_load || has_hung(&report->outcome))
            continue;
        if (strings_contain(tests->flipped, test->name) || is_new(review->changeset, test)) {
            array_push(arena, &tests->key, *test);
            continue;
        }
        Str file = str_of(test->file ? test->file : "");
        RankedTest *like = map_get(&files, file);
        if (!like)
            map_put(arena, &files, file,
                    like = arena_copy(arena,
                                      &(RankedTest){test, distance_of(review, test), files.count},
                                      sizeof *like));
        uint64_t lot = test->host ? ranked.count
                                  : like->lot << 32 |
                                        str_hash(str_of(test->name), review->request->seed) >> 32;
        array_push(arena, &ranked, (RankedTest){test, like->distance, lot});
    }
    array_sort(&ranked, by_distance);
    array_each (each, &ranked)
        array_push(arena, &tests->others, *each->test);
}

Error *review_run_tests(Review *review) {
    Arena *arena = review->arena;
    const Session *session = review->session;
    Tester tester = {session,
                     {{arena}, {arena_child(arena)}},
                     review->overlaps ? MIN(session_lane_count(session), review->request->jobs)
                                      : 1};
    engine_tell_progress(&review->request->listener, "running the tests", NULL);
    const Error *error = run_both(arena, &tester, review->changeset);
    error = error ? error : find_flipped(arena, &tester, &review->tests.flipped);
    if (!error) {
        review->tests.has_run = true;
        review->tests.old_files = tester.sides[0].files;
        order_tests(review, tester.sides[1].reports);
    }
    if (!error || error->kind != ERROR_PROJECT)
        return error_copy(arena, error);
    for (size_t side = 0; side < 2; side++)
        if (tester.sides[side].error && !tester.sides[side].build->succeeded &&
            (side || tester.sides[0].files.items == review->changeset->old_files.items))
            return versions_blame(arena, side, tester.sides[side].error);
    array_push(arena, &review->result->notes,
               format(arena, "The tests could not be used: %s", error->message));
    return NULL;
}
