#include "engine/fix/first_tests.h"

#include "engine/fix/fix.h"
#include "os/file.h"

#include <string.h>

enum {
    MOST_BATCHES = 3,
    GROWTH = 4,        // of each batch's limits
    FIRST_WEIGHT = 24, // roughly, the tests of the first batch
    FILE_WEIGHT = 12,  // of a file whose tests are not known
    LEADING = 8,       // failing tests that come before the changed ones, and those before others
    LONGEST_PATTERN = 400,
    // Passing tests show where the fault is not. Few will do where that is plain, or known.
    MANY_NEIGHBOURS = 60,
    FEW_NEIGHBOURS = 10,
    NEIGHBOUR_FILES = 3,
    MANY_TESTS = 100,
    SMALL_PROGRAM_BYTES = 8 << 10,
    TEST_BYTES_PER_SECOND = 128 << 10,
};

static const double first_seconds = 0.2, neighbour_seconds = 0.2;
static const double seconds_per_test = 0.0005; // that a runner spends and does not report
static const double seconds_per_weight = 0.05; // of loading a file
static const double long_seconds = 0.3, long_run_seconds = 0.8, long_built_seconds = 2;

FirstTests first_tests_open(Arena *arena, const EngineRequest *request, const Target *target) {
    return (FirstTests){arena, request, target, history_load(arena, request->config),
                        .sources = {arena, request->config->root}};
}

FileChanges first_tests_changes(FirstTests *tests) {
    if (!tests->knows_change)
        tests->changes = recent_files(tests->arena, tests->request, &tests->is_committed);
    tests->knows_change = true;
    return tests->changes;
}

// The tests of one program each have the time of them all.
static double known_seconds(const FirstTests *tests) {
    Map files = {0};
    double seconds = 0;
    array_each (test, &tests->history.tests) {
        if (!test->has_host || test == tests->history.tests.items ||
            test->seconds != test[-1].seconds)
            seconds += test->seconds + seconds_per_test;
        if (test->probe.file && map_add(tests->arena, &files, str_of(test->probe.file)) &&
            files.count > 1)
            seconds += tests->target->runner->seconds_per_file;
    }
    return seconds;
}

double first_tests_suite_seconds(FirstTests *tests, bool *is_long) {
    bool builds = tests->target->runner->builds_in_tree;
    const History *history = &tests->history;
    double seconds = known_seconds(tests);
    if (history->suite_seconds > 0) {
        // Many quick tests spend their time on being loaded.
        *is_long = builds ? seconds >= long_built_seconds
                          : seconds >= long_seconds || (history->tests.count > MANY_TESTS &&
                                                        history->suite_seconds >= long_run_seconds);
        return MAX(seconds, history->suite_seconds);
    }
    seconds = MAX(seconds, (double)test_sources_size(&tests->sources) / TEST_BYTES_PER_SECOND);
    // An earlier run that knows only some tests has not waited for the others.
    *is_long = !builds && (seconds >= 1 || history->tests.count);
    return seconds;
}

static TestName name_of(const HistoryTest *test) {
    return (TestName){test->probe.name, test->probe.file, test->probe.title};
}

// A runner may give only the end of a file's path, and leave out its extension.
static bool is_in_file(const HistoryTest *test, const char *path) {
    if (!test->probe.file || !*test->probe.file || !path)
        return false;
    Str stem = {path, strlen(path) - strlen(path_extension(path))};
    Str file = str_of(test->probe.file);
    return str_ends_with(str_of(path), file) || str_ends_with(stem, file);
}

static bool is_named_by(const HistoryTest *test, TestName name) {
    if (name.name)
        return strcmp(test->probe.name, name.name) == 0;
    return is_in_file(test, name.file) &&
           (!name.title ||
            (test->probe.title && str_ends_with(str_of(test->probe.title), str_of(name.title))));
}

// 0 when it is not known.
static double seconds_of(const FirstTests *tests, TestName name) {
    double seconds = 0;
    array_each (test, &tests->history.tests)
        seconds += is_named_by(test, name) ? test->seconds : 0;
    return seconds;
}

static int by_seconds(const void *a, const void *b) {
    const HistoryTest *left = *(const HistoryTest *const *)a;
    const HistoryTest *right = *(const HistoryTest *const *)b;
    return left->seconds != right->seconds ? ORDER(left->seconds, right->seconds)
                                           : ORDER(left, right);
}

// Appends the known tests for which `is_wanted`, by test, holds; the quickest first.
static void add_known(const FirstTests *tests, const bool *is_wanted, TestNames *names) {
    Array(const HistoryTest *) chosen = {0};
    for (size_t i = 0; i < tests->history.tests.count; i++)
        if (is_wanted[i] && !tests->history.tests.items[i].probe.is_plain_only)
            array_push(tests->arena, &chosen, &tests->history.tests.items[i]);
    array_sort(&chosen, by_seconds);
    array_each (test, &chosen)
        array_push(tests->arena, names, name_of(*test));
}

static bool has_test_in(TestNames names, const char *file) {
    array_each (name, &names)
        if (name->title && name->file && strcmp(name->file, file) == 0)
            return true;
    return false;
}

// Of a file that failed, the tests that are known to have failed or changed go first. Says
// whether any test is said to have failed.
static bool fill_queue(FirstTests *tests) {
    Arena *arena = tests->arena;
    HistoryTests known = tests->history.tests;
    bool *has_failed = NEW_ARRAY(arena, bool, known.count);
    for (size_t i = 0; i < known.count; i++)
        has_failed[i] =
            known.items[i].verdict > VERDICT_PASS && known.items[i].verdict < VERDICT_FLAKY;
    TestNames failed = {0};
    TestNames later = {0};
    add_known(tests, has_failed, &failed);
    TestNames changed = test_sources_changed(&tests->sources, first_tests_changes(tests));
    TestNames recorded = tests->target->runner->chooser->failed_last(arena, tests->target);
    array_each (name, &recorded) {
        bool is_file = !name->name && !name->title;
        bool is_covered =
            is_file && (has_test_in(failed, name->file) || has_test_in(changed, name->file));
        array_push(arena, is_covered ? &later : &failed, *name);
    }
    const TestNames *lists[] = {&failed, &changed};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t at = 0; at < lists[i]->count; at++)
            array_push(arena, at < LEADING ? &tests->queue : &later, lists[i]->items[at]);
    tests->later = later;
    return failed.count > 0;
}

static void add_reaching(FirstTests *tests) {
    Arena *arena = tests->arena;
    size_t count = tests->history.tests.count;
    const HistoryCloseness *closeness = history_compare_disk(arena, &tests->history);
    bool *is_close = NEW_ARRAY(arena, bool, count);
    for (HistoryCloseness level = HISTORY_ON_LINE; level > HISTORY_APART; level--) {
        for (size_t i = 0; i < count; i++)
            is_close[i] = closeness[i] == level;
        add_known(tests, is_close, &tests->queue);
    }
    array_append(arena, &tests->queue,
                 test_sources_reaching(&tests->sources, first_tests_changes(tests)));
    array_append(arena, &tests->queue, tests->later);
    tests->has_reaching = true;
}

typedef struct {
    Strings patterns;
    Map taken, files;
    TestNames leads; // the first test of each file
    double weight, seconds;
} TestBatch;

static const char *new_pattern(const FirstTests *tests, const TestBatch *batch, TestName name) {
    const char *pattern =
        tests->target->runner->chooser->pattern_for(tests->arena, tests->target, name);
    return pattern && *pattern && strlen(pattern) <= LONGEST_PATTERN &&
                   !map_get(&batch->taken, str_of(pattern))
               ? pattern
               : NULL;
}

static void add_pattern(Arena *arena, TestBatch *batch, const char *pattern) {
    map_add(arena, &batch->taken, str_of(pattern));
    array_push(arena, &batch->patterns, pattern);
}

// False when the batch is full, by limits that are `scale` times those of the first.
static bool add_test(FirstTests *tests, TestBatch *batch, TestName name, double scale) {
    const char *pattern = new_pattern(tests, batch, name);
    if (!pattern)
        return true;
    bool is_file = !name.name && !name.title;
    bool is_new_file = name.file && !map_get(&batch->files, str_of(name.file));
    double loading = is_new_file ? tests->target->runner->seconds_per_file : 0;
    double weight = (is_file ? FILE_WEIGHT : 1) + loading / seconds_per_weight;
    double seconds = seconds_of(tests, name);
    if (batch->patterns.count && (batch->weight + weight > FIRST_WEIGHT * scale ||
                                  batch->seconds + seconds > first_seconds * scale))
        return false;
    batch->weight += weight;
    batch->seconds += seconds;
    add_pattern(tests->arena, batch, pattern);
    map_add(tests->arena, &tests->patterns, str_of(pattern));
    if (is_new_file)
        map_add(tests->arena, &batch->files, str_of(name.file));
    if (is_new_file && !is_file && batch->leads.count < NEIGHBOUR_FILES)
        array_push(tests->arena, &batch->leads, name);
    return true;
}

// The passing tests of its file, the nearest first. A test that is not known counts as the last.
static TestNames known_neighbours(const FirstTests *tests, TestName lead) {
    TestNames same = {0};
    size_t own = SIZE_MAX;
    array_each (test, &tests->history.tests) {
        if (is_named_by(test, lead))
            own = same.count;
        else if (test->verdict == VERDICT_PASS && is_in_file(test, lead.file))
            array_push(tests->arena, &same, name_of(test));
    }
    return test_names_outwards(tests->arena, same, MIN(own, same.count));
}

static bool is_place_plain(FirstTests *tests) {
    uint64_t size = 0;
    FileChanges changes = first_tests_changes(tests);
    array_each (change, &changes)
        if (change->new_path && strings_contain(tests->target->editable, change->new_path))
            return !tests->is_committed;
    array_each (path, &tests->target->editable)
        size += file_facts(path_join(tests->arena, tests->target->config->root, *path)).size;
    return size <= SMALL_PROGRAM_BYTES;
}

static Strings with_neighbours(FirstTests *tests, TestBatch *batch) {
    size_t most = tests->has_patch || is_place_plain(tests) ? FEW_NEIGHBOURS : MANY_NEIGHBOURS;
    double spent = 0;
    array_each (lead, &batch->leads) {
        TestNames near = known_neighbours(tests, *lead);
        if (near.count == 0)
            near = test_sources_neighbours(&tests->sources, *lead);
        size_t end = batch->patterns.count + most / batch->leads.count;
        for (size_t i = 0; i < MIN(near.count, 2 * most) && batch->patterns.count < end; i++) {
            const char *pattern = new_pattern(tests, batch, near.items[i]);
            double seconds = pattern ? seconds_of(tests, near.items[i]) : 0;
            if (!pattern || spent + seconds > neighbour_seconds)
                continue;
            spent += seconds;
            add_pattern(tests->arena, batch, pattern);
        }
    }
    return batch->patterns;
}

static void take_from_queue(FirstTests *tests, TestBatch *batch, double scale) {
    while (tests->taken < tests->queue.count) {
        TestName name = tests->queue.items[tests->taken];
        const char *pattern = new_pattern(tests, batch, name);
        bool is_new = pattern && !map_get(&tests->patterns, str_of(pattern));
        if (is_new && !add_test(tests, batch, name, scale))
            return;
        tests->taken++;
    }
}

Strings first_tests_next(FirstTests *tests) {
    TestBatch batch = {0};
    double scale = 1;
    for (size_t i = 0; i < tests->batches; i++)
        scale *= GROWTH;
    // Most commits pass their tests.
    if (tests->batches >= (tests->is_committed ? 1 : MOST_BATCHES))
        return (Strings){0};
    bool has_failures = tests->batches == 0 && fill_queue(tests);
    if (has_failures)
        take_from_queue(tests, &batch, scale);
    if (batch.patterns.count == 0 && !tests->has_reaching)
        add_reaching(tests);
    if (batch.patterns.count == 0)
        take_from_queue(tests, &batch, scale);
    tests->batches++;
    return with_neighbours(tests, &batch);
}

Strings first_tests_around(FirstTests *tests, TestNames failing) {
    TestBatch batch = {0};
    for (size_t i = 0; i < MIN(failing.count, LEADING); i++)
        add_test(tests, &batch, failing.items[i], 1);
    return with_neighbours(tests, &batch);
}
