// One pass over a column counts, for every test on it at once, the samples of each side that have a
// row which passes. Tests are ranked by the information that they give, less their cost. The best
// tests on parts are then narrowed by a further test on the same part, and so on.
#include "explain/scan.h"

#include "explain/scene.h"

#include <assert.h>
#include <math.h>

enum { KEPT_PLAIN = 20, KEPT_DEAR = 10, TRAIT_WORK = 4, NARROWED = 4, NARROWING_DEPTH = 3 };
static const double full_gain = 200; // of a test that tells the sides apart entirely
static const double dear_cost = 9;   // of a feature that must not crowd out the plain ones

typedef struct {
    uint32_t of[2]; // samples that should fail, and that should hold
} Tally;

typedef struct {
    double score;
    const Table *table;
    const Column *column;
    Say say;       // a comparison, SAY_SAME, or SAY_CONTAINS for any trait
    uint32_t id;   // of the value or the trait
    uint32_t miss; // for a threshold, the nearest value that does not pass, or 0
    bool is_negated;
    double constant; // of a comparison, once it is chosen
} Test;

typedef Array(Test) Tests;

typedef struct {
    const Tables *tables;
    Arena *arena, *scratch;
    Task task;
    Tally total;
    double *entropies; // n log n
    Literals found;
    size_t cells;
} Scan;

// The rows of a table that pass some tests.
typedef struct {
    const Table *table;
    const Phrase *body; // NULL for all rows
    Bits rows;
    double score;
} Filter;

// One column under one filter.
typedef struct {
    Scan *scan;
    const Filter *filter;
    const Column *column;
    Tally filtered, valued;  // samples with any row, and with any row that has a value
    Tally *highest, *lowest; // by value: the samples whose rows have none above, or below, it
    Tally *some, *valued_all,
        *all; // by value: those with it in some row, in each that has one, or in each
    Tally *some_trait, *all_trait;
    uint32_t *stamps, *trait_rows;
} Census;

static double entropy(const Scan *scan, uint32_t a, uint32_t b) {
    return scan->entropies[a + b] - scan->entropies[a] - scan->entropies[b];
}

static double gain_of(const Scan *scan, Tally hits) {
    const uint32_t *total = scan->total.of;
    double before = entropy(scan, total[0], total[1]);
    double after = entropy(scan, hits.of[0], hits.of[1]) +
                   entropy(scan, total[0] - hits.of[0], total[1] - hits.of[1]);
    return full_gain * (before - after) / before;
}

static Tally tally_less(Tally a, Tally b) {
    return (Tally){{a.of[0] - b.of[0], a.of[1] - b.of[1]}};
}

static void count_traits(Census *census, size_t first, size_t end, uint32_t rows, bool side) {
    const Column *column = census->column;
    for (int is_clearing = 0; is_clearing <= 1; is_clearing++)
        for (size_t row = first; row < end; row++) {
            if (census->filter->body && !bits_has(census->filter->rows, row))
                continue;
            array_each (trait, &column->traits[column->ids[row]]) {
                uint32_t seen = census->trait_rows[*trait] =
                    is_clearing ? 0 : census->trait_rows[*trait] + 1;
                census->some_trait[*trait].of[side] += seen == 1;
                census->all_trait[*trait].of[side] += seen == rows;
            }
        }
}

static void count_sample(Census *census, size_t sample, bool side) {
    const Filter *filter = census->filter;
    const uint32_t *starts = &filter->table->starts[sample];
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    uint32_t rows = 0;
    bool has_absent = false;
    for (size_t row = starts[0]; row < starts[1]; row++) {
        if (filter->body && !bits_has(filter->rows, row))
            continue;
        uint32_t id = census->column->ids[row];
        rows++;
        has_absent |= id == 0;
        low = id ? MIN(low, id) : low;
        high = MAX(high, id);
        census->some[id].of[side] += census->stamps[id] != sample + 1;
        census->stamps[id] = (uint32_t)sample + 1;
    }
    census->filtered.of[side] += rows > 0;
    if (high == 0)
        return;
    census->valued.of[side]++;
    census->highest[high].of[side]++;
    census->lowest[low].of[side]++;
    census->valued_all[high].of[side] += low == high;
    census->all[high].of[side] += low == high && !has_absent;
    if (census->column->traits)
        count_traits(census, starts[0], starts[1], rows, side);
}

static Census take_census(Scan *scan, const Filter *filter, const Column *column) {
    size_t values = column->values;
    size_t traits = column->traits ? scan->tables->traits.count : 0;
    arena_reset(scan->scratch);
    Tally *room = NEW_ARRAY(scan->scratch, Tally, 5 * values + 2 * traits);
    Census census = {scan,
                     filter,
                     column,
                     .highest = room,
                     room + values,
                     room + 2 * values,
                     room + 3 * values,
                     room + 4 * values,
                     room + 5 * values,
                     room + 5 * values + traits,
                     NEW_ARRAY(scan->scratch, uint32_t, values + traits)};
    census.trait_rows = census.stamps + values;
    for (size_t sample = 0; sample < scan->tables->samples.count; sample++)
        if (bits_has(scan->task.yes, sample) || bits_has(scan->task.no, sample))
            count_sample(&census, sample, bits_has(scan->task.yes, sample));
    return census;
}

// Keeps `test` if it beats `best`. `cost` is that of its constant.
static void weigh(const Census *census, Test test, Tally hits, double cost, Test *best) {
    test.score = gain_of(census->scan, hits) - cost - census->column->feature->cost;
    if (test.score > best->score && hits.of[0] + hits.of[1] > 0)
        *best = test;
}

// One that the subject's source has is likelier to be the real one. Any other is the less likely
// the more was calculated to meet it.
static double cost_in_context(const Scan *scan, const Column *column, double number) {
    double cost = constant_cost(number);
    array_each (constant, &scan->tables->constants) {
        double known = NAN;
        if (value_number(constant, &known) && known == number && number != 0)
            return MIN(cost, familiar_cost) - 0.5;
    }
    return column->feature->operands.count == 2 && cost > 4 ? 2 * cost - 4 : cost;
}

static double value_cost(const Scan *scan, const Column *column, uint32_t id) {
    if (column->texts)
        return map_get(&scan->tables->familiar, column->texts[id])
                   ? 2
                   : 1 + 2 * (double)column->texts[id].size;
    if (column->costs[id] == 0)
        column->costs[id] = cost_in_context(scan, column, column->numbers[id]);
    return column->sort == 't' ? 0 : column->costs[id];
}

static Test best_threshold(const Census *census, bool is_upwards) {
    const Column *column = census->column;
    const Tally *ends = is_upwards ? census->highest : census->lowest;
    Test best = {-INFINITY};
    Tally hits = {0};
    uint32_t last = 0;
    for (uint32_t i = 1; i < column->values; i++) {
        uint32_t id = is_upwards ? (uint32_t)column->values - i : i;
        if (ends[id].of[0] + ends[id].of[1] == 0)
            continue;
        bool holds_zero = last && column->numbers[id] * column->numbers[last] <= 0;
        if (last)
            weigh(census, (Test){.say = is_upwards ? SAY_AT_LEAST : SAY_AT_MOST, last, id}, hits,
                  holds_zero ? 0 : 3, &best);
        hits = (Tally){{hits.of[0] + ends[id].of[0], hits.of[1] + ends[id].of[1]}};
        last = id;
    }
    return best;
}

static void best_values(const Census *census, Test *equal, Test *unequal) {
    const Column *column = census->column;
    Say say = column->texts ? SAY_SAME : SAY_EQUAL;
    bool has_many_rows = census->filter->table->kind != NULL;
    for (uint32_t id = 1; id < column->values; id++) {
        Tally some = census->some[id];
        if (some.of[0] + some.of[1] == 0)
            continue;
        // Working out what a constant costs is slow, so it is done only for one that could win.
        double bound = MIN(equal->score, unequal->score) + column->feature->cost;
        Tally others = tally_less(census->filtered, census->all[id]);
        Tally other_values = tally_less(census->valued, census->valued_all[id]);
        if (gain_of(census->scan, some) > equal->score + column->feature->cost)
            weigh(census, (Test){.say = say, id}, some, value_cost(census->scan, column, id),
                  equal);
        if (has_many_rows && gain_of(census->scan, others) > bound)
            weigh(census, (Test){.say = say, id, .is_negated = true}, others,
                  value_cost(census->scan, column, id) + 1, unequal);
        if (column->sort == 'n' && (has_many_rows || column->has_absent) &&
            gain_of(census->scan, other_values) > bound)
            weigh(census, (Test){.say = SAY_UNEQUAL, id}, other_values,
                  value_cost(census->scan, column, id), unequal);
    }
}

// The best of each way to place a needle, and the best that some row lacks.
static void best_traits(const Census *census, Test *best) {
    const Tables *tables = census->scan->tables;
    for (uint32_t id = 0; id < tables->traits.count; id++) {
        const Trait *trait = &tables->traits.items[id];
        Tally some = census->some_trait[id];
        if (some.of[0] + some.of[1] == 0)
            continue;
        double cost = trait->needle->cost + say_facts(trait->say)->cost - say_facts(SAY_SAME)->cost;
        weigh(census, (Test){.say = SAY_CONTAINS, id}, some, cost,
              &best[trait->say - SAY_CONTAINS]);
        if (census->filter->table->kind)
            weigh(census, (Test){.say = SAY_CONTAINS, id, .is_negated = true},
                  tally_less(census->filtered, census->all_trait[id]), cost + 1,
                  &best[SAY_CONSISTS - SAY_CONTAINS + 1]);
    }
}

static int compare_tests(const void *left, const void *right) {
    const Test *a = left;
    const Test *b = right;
    if (a->score != b->score)
        return ORDER(b->score, a->score);
    if (a->column != b->column)
        return ORDER(a->column->feature->hash, b->column->feature->hash);
    return a->say != b->say ? ORDER(a->say, b->say) : ORDER(a->is_negated, b->is_negated);
}

// The few best tests of each column, the best first.
static Tests rank_tests(Scan *scan, const Filter *filter) {
    Tests tests = {0};
    array_each (column, &filter->table->columns) {
        Census census = take_census(scan, filter, column);
        scan->cells += filter->table->rows * (column->traits ? TRAIT_WORK : 1);
        Test best[7];
        for (size_t i = 0; i < COUNT_OF(best); i++)
            best[i] = (Test){-INFINITY};
        best_values(&census, &best[0], &best[1]);
        if (column->traits)
            best_traits(&census, &best[2]);
        if (column->sort == 'n')
            best[2] = best_threshold(&census, true);
        if (column->sort == 'n' && (filter->table->kind || column->has_absent))
            best[3] = best_threshold(&census, false);
        for (Test *test = best; test < best + COUNT_OF(best); test++) {
            test->table = filter->table;
            test->column = column;
            if (isfinite(test->score))
                array_push(scan->arena, &tests, *test);
        }
    }
    array_sort(&tests, compare_tests);
    return tests;
}

// Any constant from the last value that passes to the first that does not will do.
static void place_threshold(const Scan *scan, Test *test) {
    const Column *column = test->column;
    double hit = column->numbers[test->id];
    double miss = column->numbers[test->miss];
    double between =
        constant_between(MIN(hit, miss), MAX(hit, miss), term_is_real(column->feature));
    double best =
        cost_in_context(scan, column, miss) <= cost_in_context(scan, column, hit) ? miss : hit;
    best = !isnan(between) &&
                   cost_in_context(scan, column, between) < cost_in_context(scan, column, best)
               ? between
               : best;
    Say strict = test->say == SAY_AT_LEAST ? SAY_GREATER : SAY_LESS;
    test->say = best == hit ? test->say : strict;
    test->constant = best;
}

static const Phrase *atom_of(const Scan *scan, const Test *test) {
    Arena *arena = scan->arena;
    const Column *column = test->column;
    const Phrase *atom = column->feature;
    if (column->sort == 't')
        return (column->numbers[test->id] == 1) == test->is_negated ? phrase_not(arena, atom)
                                                                    : atom;
    if (test->say == SAY_CONTAINS) {
        const Trait *trait = &scan->tables->traits.items[test->id];
        atom = phrase_of(arena, trait->say, atom, trait->needle);
    } else if (test->say == SAY_SAME) {
        atom =
            phrase_of(arena, SAY_SAME, atom, tables_literal(scan->tables, column->texts[test->id]));
    } else {
        atom = phrase_compare(arena, atom, test->say, test->constant,
                              cost_in_context(scan, column, test->constant));
    }
    return test->is_negated ? phrase_not(arena, atom) : atom;
}

// Applies a test to the rows of a filter.
static Filter narrow(Scan *scan, const Filter *filter, const Test *ranked) {
    Test placed = *ranked;
    Test *test = &placed;
    const Column *column = test->column;
    if (test->miss)
        place_threshold(scan, test);
    else if (column->numbers)
        test->constant = column->numbers[test->id];
    const Phrase *atom = atom_of(scan, test);
    arena_reset(scan->scratch);
    bool *passes = NEW_ARRAY(scan->scratch, bool, column->values);
    for (uint32_t id = 1; id < column->values; id++) {
        if (test->say != SAY_CONTAINS)
            passes[id] = column->numbers
                             ? say_compares(test->say, column->numbers[id], test->constant)
                             : id == test->id;
        for (size_t i = 0; test->say == SAY_CONTAINS && i < column->traits[id].count; i++)
            passes[id] |= column->traits[id].items[i] == test->id;
    }
    Filter narrower = {filter->table,
                       filter->body ? phrase_join_two(scan->arena, SAY_AND, filter->body, atom)
                                    : atom,
                       bits_new(scan->arena, filter->table->rows), test->score};
    for (size_t row = 0; row < filter->table->rows; row++)
        if (passes[column->ids[row]] != test->is_negated &&
            (!filter->body || bits_has(filter->rows, row)))
            bits_add(narrower.rows, row);
    return narrower;
}

static Bits samples_of(const Scan *scan, const Filter *filter) {
    size_t count = scan->tables->samples.count;
    Bits bits = bits_new(scan->arena, count);
    for (size_t sample = 0; sample < count; sample++) {
        bool has_row = false;
        const uint32_t *starts = &filter->table->starts[sample];
        for (size_t row = starts[0]; row < starts[1] && !has_row; row++)
            has_row = bits_has(filter->rows, row);
        if (has_row)
            bits_add(bits, sample);
    }
    return bits;
}

// Says whether it tells the task's samples apart in a way that `known` did not have.
static bool offer(Scan *scan, const Filter *filter, bool may_be_absent, Map *known) {
    Arena *arena = scan->arena;
    const Kind *kind = filter->table->kind;
    const Phrase *truth = kind ? phrase_of_kind(arena, SAY_SOME, kind, filter->body) : filter->body;
    const Phrase *negation = phrase_not(arena, truth);
    if (say_is_comparison(truth->say) && !may_be_absent)
        negation =
            phrase_make(arena, (Phrase){say_opposite(truth->say), truth->operands}, NULL, NULL);
    Bits bits = samples_of(scan, filter);
    array_push(arena, &scan->found, (Literal){truth, bits});
    array_push(arena, &scan->found,
               (Literal){negation, bits_without(arena, scan->tables->all, bits)});
    Bits cared = bits_and(arena, bits, bits_or(arena, scan->task.yes, scan->task.no));
    return map_add(arena, known, bits_key(cared));
}

static void offer_best(Scan *scan, const Filter *filter, Tests tests, size_t plain, size_t dear) {
    size_t left[] = {plain, dear};
    Map known = {0};
    for (size_t i = 0, tried = 0; i < tests.count && tried < 3 * (plain + dear); i++) {
        const Test *test = &tests.items[i];
        size_t *room = &left[test->column->feature->cost > dear_cost];
        if (*room == 0)
            continue;
        Filter narrower = narrow(scan, filter ? filter : &(Filter){test->table}, test);
        *room -= offer(scan, &narrower, test->column->has_absent, &known);
        tried++;
    }
}

static void narrow_further(Scan *scan, Filter filter) {
    for (size_t depth = 0; depth < NARROWING_DEPTH; depth++) {
        Tests tests = rank_tests(scan, &filter);
        offer_best(scan, &filter, tests, 3, 1);
        if (tests.count == 0 || tests.items[0].score <= filter.score)
            return;
        filter = narrow(scan, &filter, tests.items);
    }
}

static Filter filter_of(Scan *scan, const Table *table, const Phrase *body) {
    Writer *writer = &scan->tables->evidence->writer;
    Filter filter = {table, body, bits_new(scan->arena, table->rows), -INFINITY};
    for (size_t sample = 0; sample < scan->tables->samples.count; sample++) {
        const View *view = scan->tables->samples.items[sample]->view;
        Parts parts = view_parts(view, table->kind, view->parts.items);
        for (size_t i = 0; i < parts.count; i++)
            if (scene_holds(&(Scene){view, writer, parts.items[i]}, body))
                bits_add(filter.rows, table->starts[sample] + i);
    }
    return filter;
}

// Narrows the seed as it is, and with each of its tests left out, which lets that one be replaced.
static void narrow_seed(Scan *scan, const Phrase *seed) {
    Phrases members = phrase_members(scan->arena, SAY_AND, phrase_operand(seed, 0));
    array_each (table, &scan->tables->tables)
        for (size_t out = members.count == 1; table->kind == seed->kind && out <= members.count;
             out++) {
            Phrases kept = {0};
            for (size_t i = 0; i < members.count; i++)
                if (i != out)
                    array_push(scan->arena, &kept, members.items[i]);
            Filter filter = filter_of(scan, table, phrase_join(scan->arena, SAY_AND, kept));
            offer(scan, &filter, true, &(Map){0});
            narrow_further(scan, filter);
        }
}

static Scan scan_start(const Tables *tables, Task task) {
    Scan scan = {tables,
                 tables->arena,
                 tables->evidence->writer.arena,
                 task,
                 {{(uint32_t)bits_size(task.no), (uint32_t)bits_size(task.yes)}},
                 NEW_ARRAY(tables->arena, double, tables->samples.count + 1)};
    assert(scan.total.of[0] > 0 && scan.total.of[1] > 0);
    for (size_t n = 1; n <= tables->samples.count; n++)
        scan.entropies[n] = (double)n * log2((double)n);
    return scan;
}

Literals scan_around(const Tables *tables, Task task, const Phrase *some, size_t *cells) {
    Scan scan = scan_start(tables, task);
    narrow_seed(&scan, some);
    *cells += scan.cells;
    return scan.found;
}

Literals scan_tables(const Tables *tables, Task task, size_t *cells) {
    Arena *arena = tables->arena;
    Scan scan = scan_start(tables, task);
    Tests all = {0};
    Tests starts = {0};
    array_each (table, &tables->tables) {
        Tests tests = rank_tests(&scan, &(Filter){table});
        array_each (test, &tests) {
            array_push(arena, &all, *test);
            if (table->kind && test < tests.items + 2)
                array_push(arena, &starts, *test);
        }
    }
    array_sort(&all, compare_tests);
    array_sort(&starts, compare_tests);
    offer_best(&scan, NULL, all, KEPT_PLAIN, KEPT_DEAR);
    for (size_t i = 0; i < MIN(starts.count, NARROWED); i++)
        narrow_further(&scan, narrow(&scan, &(Filter){starts.items[i].table}, &starts.items[i]));

    *cells += scan.cells;
    return scan.found;
}
