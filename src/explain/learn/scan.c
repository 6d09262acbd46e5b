// One pass over a column counts, for every test on it at once, the samples of each side that have a
// row which passes. Tests are ranked by the information that they give, less their cost. The best
// tests on parts are then narrowed by a further test on the same part, and so on.
#include "explain/learn/scan.h"

#include "explain/predicate/evaluate.h"

#include <assert.h>
#include <math.h>

enum { KEPT_PLAIN = 20, KEPT_COSTLY = 10, TRAIT_WORK = 4, NARROWED = 4, NARROWING_DEPTH = 3 };
static const double full_gain = 200; // of a test that tells the sides apart entirely
static const double high_cost = 9;   // of a feature that must not crowd out the plain ones

typedef struct {
    uint32_t of[2]; // samples that should fail, and that should hold
} SideCounts;

typedef struct {
    double score;
    const FeatureTable *table;
    const FeatureColumn *column;
    ExprOp op;     // a comparison, EXPR_SAME, or EXPR_CONTAINS for any trait
    uint32_t id;   // of the value or the trait
    uint32_t miss; // for a threshold, the nearest value that does not pass, or 0
    bool is_negated;
    double constant; // of a comparison, once it is chosen
} ColumnTest;

typedef Array(ColumnTest) ColumnTests;

typedef struct {
    const FeatureTables *tables;
    Arena *arena, *scratch;
    ScanTask task;
    SideCounts total;
    double *entropies; // n log n
    ScanLiterals found;
    size_t cells;
} Scan;

// The rows of a table that pass some tests.
typedef struct {
    const FeatureTable *table;
    const Expr *body; // NULL for all rows
    Bits rows;
    double score;
} RowFilter;

// One column under one filter.
typedef struct {
    Scan *scan;
    const RowFilter *filter;
    const FeatureColumn *column;
    SideCounts filtered, valued;  // samples with any row, and with any row that has a value
    SideCounts *highest, *lowest; // by value: the samples whose rows have none above, or below, it
    SideCounts *some, *valued_all,
        *all; // by value: those with it in some row, in each that has one, or in each
    SideCounts *some_trait, *all_trait;
    uint32_t *stamps, *trait_rows;
} ColumnCounts;

static double entropy(const Scan *scan, uint32_t a, uint32_t b) {
    return scan->entropies[a + b] - scan->entropies[a] - scan->entropies[b];
}

static double gain_of(const Scan *scan, SideCounts hits) {
    const uint32_t *total = scan->total.of;
    double before = entropy(scan, total[0], total[1]);
    double after = entropy(scan, hits.of[0], hits.of[1]) +
                   entropy(scan, total[0] - hits.of[0], total[1] - hits.of[1]);
    return full_gain * (before - after) / before;
}

static SideCounts counts_less(SideCounts a, SideCounts b) {
    return (SideCounts){{a.of[0] - b.of[0], a.of[1] - b.of[1]}};
}

static void count_traits(ColumnCounts *counts, size_t first, size_t end, uint32_t rows, bool side) {
    const FeatureColumn *column = counts->column;
    for (int is_clearing = 0; is_clearing <= 1; is_clearing++)
        for (size_t row = first; row < end; row++) {
            if (counts->filter->body && !bits_has(counts->filter->rows, row))
                continue;
            array_each (trait, &column->traits[column->ids[row]]) {
                uint32_t seen = counts->trait_rows[*trait] =
                    is_clearing ? 0 : counts->trait_rows[*trait] + 1;
                counts->some_trait[*trait].of[side] += seen == 1;
                counts->all_trait[*trait].of[side] += seen == rows;
            }
        }
}

static void count_sample(ColumnCounts *counts, size_t sample, bool side) {
    const RowFilter *filter = counts->filter;
    const uint32_t *starts = &filter->table->starts[sample];
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    uint32_t rows = 0;
    bool has_absent = false;
    for (size_t row = starts[0]; row < starts[1]; row++) {
        if (filter->body && !bits_has(filter->rows, row))
            continue;
        uint32_t id = counts->column->ids[row];
        rows++;
        has_absent |= id == 0;
        low = id ? MIN(low, id) : low;
        high = MAX(high, id);
        counts->some[id].of[side] += counts->stamps[id] != sample + 1;
        counts->stamps[id] = (uint32_t)sample + 1;
    }
    counts->filtered.of[side] += rows > 0;
    if (high == 0)
        return;
    counts->valued.of[side]++;
    counts->highest[high].of[side]++;
    counts->lowest[low].of[side]++;
    counts->valued_all[high].of[side] += low == high;
    counts->all[high].of[side] += low == high && !has_absent;
    if (counts->column->traits)
        count_traits(counts, starts[0], starts[1], rows, side);
}

static ColumnCounts count_column(Scan *scan, const RowFilter *filter, const FeatureColumn *column) {
    size_t values = column->values;
    size_t traits = column->traits ? scan->tables->traits.count : 0;
    arena_reset(scan->scratch);
    SideCounts *room = NEW_ARRAY(scan->scratch, SideCounts, 5 * values + 2 * traits);
    ColumnCounts counts = {scan,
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
    counts.trait_rows = counts.stamps + values;
    for (size_t sample = 0; sample < scan->tables->samples.count; sample++)
        if (bits_has(scan->task.yes, sample) || bits_has(scan->task.no, sample))
            count_sample(&counts, sample, bits_has(scan->task.yes, sample));
    return counts;
}

// Keeps `test` if it beats `best`. `cost` is that of its constant.
static void weigh(const ColumnCounts *counts, ColumnTest test, SideCounts hits, double cost,
                  ColumnTest *best) {
    test.score = gain_of(counts->scan, hits) - cost - counts->column->feature->cost;
    if (test.score > best->score && hits.of[0] + hits.of[1] > 0)
        *best = test;
}

// One that the subject's source has is likelier to be the real one. Any other is the less likely
// the more was calculated to meet it.
static double cost_in_context(const Scan *scan, const FeatureColumn *column, double number) {
    double cost = constant_cost(number);
    array_each (constant, &scan->tables->constants) {
        double known = NAN;
        if (value_number(constant, &known) && known == number && number != 0)
            return MIN(cost, familiar_cost) - 0.5;
    }
    return column->feature->operands.count == 2 && cost > 4 ? 2 * cost - 4 : cost;
}

static double value_cost(const Scan *scan, const FeatureColumn *column, uint32_t id) {
    if (column->texts)
        return map_get(&scan->tables->familiar, column->texts[id])
                   ? 2
                   : 1 + 2 * (double)column->texts[id].size;
    if (column->costs[id] == 0)
        column->costs[id] = cost_in_context(scan, column, column->numbers[id]);
    return column->sort == 't' ? 0 : column->costs[id];
}

static ColumnTest best_threshold(const ColumnCounts *counts, bool is_upwards) {
    const FeatureColumn *column = counts->column;
    const SideCounts *ends = is_upwards ? counts->highest : counts->lowest;
    ColumnTest best = {-INFINITY};
    SideCounts hits = {0};
    uint32_t last = 0;
    for (uint32_t i = 1; i < column->values; i++) {
        uint32_t id = is_upwards ? (uint32_t)column->values - i : i;
        if (ends[id].of[0] + ends[id].of[1] == 0)
            continue;
        bool holds_zero = last && column->numbers[id] * column->numbers[last] <= 0;
        if (last)
            weigh(counts, (ColumnTest){.op = is_upwards ? EXPR_AT_LEAST : EXPR_AT_MOST, last, id},
                  hits, holds_zero ? 0 : 3, &best);
        hits = (SideCounts){{hits.of[0] + ends[id].of[0], hits.of[1] + ends[id].of[1]}};
        last = id;
    }
    return best;
}

static void best_values(const ColumnCounts *counts, ColumnTest *equal, ColumnTest *unequal) {
    const FeatureColumn *column = counts->column;
    ExprOp op = column->texts ? EXPR_SAME : EXPR_EQUAL;
    bool has_many_rows = counts->filter->table->kind != NULL;
    for (uint32_t id = 1; id < column->values; id++) {
        SideCounts some = counts->some[id];
        if (some.of[0] + some.of[1] == 0)
            continue;
        // Working out what a constant costs is slow, so it is done only for one that could win.
        double bound = MIN(equal->score, unequal->score) + column->feature->cost;
        SideCounts others = counts_less(counts->filtered, counts->all[id]);
        SideCounts other_values = counts_less(counts->valued, counts->valued_all[id]);
        if (gain_of(counts->scan, some) > equal->score + column->feature->cost)
            weigh(counts, (ColumnTest){.op = op, id}, some, value_cost(counts->scan, column, id),
                  equal);
        if (has_many_rows && gain_of(counts->scan, others) > bound)
            weigh(counts, (ColumnTest){.op = op, id, .is_negated = true}, others,
                  value_cost(counts->scan, column, id) + 1, unequal);
        if (column->sort == 'n' && (has_many_rows || column->has_absent) &&
            gain_of(counts->scan, other_values) > bound)
            weigh(counts, (ColumnTest){.op = EXPR_UNEQUAL, id}, other_values,
                  value_cost(counts->scan, column, id), unequal);
    }
}

// The best of each way to place a needle, and the best that some row lacks.
static void best_traits(const ColumnCounts *counts, ColumnTest *best) {
    const FeatureTables *tables = counts->scan->tables;
    for (uint32_t id = 0; id < tables->traits.count; id++) {
        const FeatureTrait *trait = &tables->traits.items[id];
        SideCounts some = counts->some_trait[id];
        if (some.of[0] + some.of[1] == 0)
            continue;
        double cost =
            trait->needle->cost + expr_op_facts(trait->op)->cost - expr_op_facts(EXPR_SAME)->cost;
        weigh(counts, (ColumnTest){.op = EXPR_CONTAINS, id}, some, cost,
              &best[trait->op - EXPR_CONTAINS]);
        if (counts->filter->table->kind)
            weigh(counts, (ColumnTest){.op = EXPR_CONTAINS, id, .is_negated = true},
                  counts_less(counts->filtered, counts->all_trait[id]), cost + 1,
                  &best[EXPR_CONSISTS - EXPR_CONTAINS + 1]);
    }
}

static int compare_tests(const void *left, const void *right) {
    const ColumnTest *a = left;
    const ColumnTest *b = right;
    if (a->score != b->score)
        return ORDER(b->score, a->score);
    if (a->column != b->column)
        return ORDER(a->column->feature->hash, b->column->feature->hash);
    return a->op != b->op ? ORDER(a->op, b->op) : ORDER(a->is_negated, b->is_negated);
}

// The few best tests of each column, the best first.
static ColumnTests rank_tests(Scan *scan, const RowFilter *filter) {
    ColumnTests tests = {0};
    array_each (column, &filter->table->columns) {
        ColumnCounts counts = count_column(scan, filter, column);
        scan->cells += filter->table->rows * (column->traits ? TRAIT_WORK : 1);
        ColumnTest best[7];
        for (size_t i = 0; i < COUNT_OF(best); i++)
            best[i] = (ColumnTest){-INFINITY};
        best_values(&counts, &best[0], &best[1]);
        if (column->traits)
            best_traits(&counts, &best[2]);
        if (column->sort == 'n')
            best[2] = best_threshold(&counts, true);
        if (column->sort == 'n' && (filter->table->kind || column->has_absent))
            best[3] = best_threshold(&counts, false);
        for (ColumnTest *test = best; test < best + COUNT_OF(best); test++) {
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
static void place_threshold(const Scan *scan, ColumnTest *test) {
    const FeatureColumn *column = test->column;
    double hit = column->numbers[test->id];
    double miss = column->numbers[test->miss];
    double between =
        constant_between(MIN(hit, miss), MAX(hit, miss), expr_is_real(column->feature));
    double best =
        cost_in_context(scan, column, miss) <= cost_in_context(scan, column, hit) ? miss : hit;
    best = !isnan(between) &&
                   cost_in_context(scan, column, between) < cost_in_context(scan, column, best)
               ? between
               : best;
    ExprOp strict = test->op == EXPR_AT_LEAST ? EXPR_GREATER : EXPR_LESS;
    test->op = best == hit ? test->op : strict;
    test->constant = best;
}

static const Expr *atom_of(const Scan *scan, const ColumnTest *test) {
    Arena *arena = scan->arena;
    const FeatureColumn *column = test->column;
    const Expr *atom = column->feature;
    if (column->sort == 't')
        return (column->numbers[test->id] == 1) == test->is_negated ? expr_not(arena, atom) : atom;
    if (test->op == EXPR_CONTAINS) {
        const FeatureTrait *trait = &scan->tables->traits.items[test->id];
        atom = expr_of(arena, trait->op, atom, trait->needle);
    } else if (test->op == EXPR_SAME) {
        atom = expr_of(arena, EXPR_SAME, atom,
                       feature_tables_literal(scan->tables, column->texts[test->id]));
    } else {
        atom = expr_compare(arena, atom, test->op, test->constant,
                            cost_in_context(scan, column, test->constant));
    }
    return test->is_negated ? expr_not(arena, atom) : atom;
}

// Applies a test to the rows of a filter.
static RowFilter narrow(Scan *scan, const RowFilter *filter, const ColumnTest *ranked) {
    ColumnTest placed = *ranked;
    ColumnTest *test = &placed;
    const FeatureColumn *column = test->column;
    if (test->miss)
        place_threshold(scan, test);
    else if (column->numbers)
        test->constant = column->numbers[test->id];
    const Expr *atom = atom_of(scan, test);
    arena_reset(scan->scratch);
    bool *passes = NEW_ARRAY(scan->scratch, bool, column->values);
    for (uint32_t id = 1; id < column->values; id++) {
        if (test->op != EXPR_CONTAINS)
            passes[id] = column->numbers
                             ? expr_op_compares(test->op, column->numbers[id], test->constant)
                             : id == test->id;
        for (size_t i = 0; test->op == EXPR_CONTAINS && i < column->traits[id].count; i++)
            passes[id] |= column->traits[id].items[i] == test->id;
    }
    RowFilter narrower = {filter->table,
                          filter->body ? expr_join_two(scan->arena, EXPR_AND, filter->body, atom)
                                       : atom,
                          bits_new(scan->arena, filter->table->rows), test->score};
    for (size_t row = 0; row < filter->table->rows; row++)
        if (passes[column->ids[row]] != test->is_negated &&
            (!filter->body || bits_has(filter->rows, row)))
            bits_add(narrower.rows, row);
    return narrower;
}

static Bits samples_of(const Scan *scan, const RowFilter *filter) {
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
static bool offer(Scan *scan, const RowFilter *filter, bool may_be_absent, Map *known) {
    Arena *arena = scan->arena;
    const PartKind *kind = filter->table->kind;
    const Expr *condition =
        kind ? expr_of_kind(arena, EXPR_SOME, kind, filter->body) : filter->body;
    const Expr *negation = expr_not(arena, condition);
    if (expr_op_is_comparison(condition->op) && !may_be_absent)
        negation = expr_make(arena, (Expr){expr_op_opposite(condition->op), condition->operands},
                             NULL, NULL);
    Bits bits = samples_of(scan, filter);
    array_push(arena, &scan->found, (ScanLiteral){condition, bits});
    array_push(arena, &scan->found,
               (ScanLiteral){negation, bits_without(arena, scan->tables->all, bits)});
    Bits cared = bits_and(arena, bits, bits_or(arena, scan->task.yes, scan->task.no));
    return map_add(arena, known, bits_key(cared));
}

static void offer_best(Scan *scan, const RowFilter *filter, ColumnTests tests, size_t plain,
                       size_t costly) {
    size_t left[] = {plain, costly};
    Map known = {0};
    for (size_t i = 0, tried = 0; i < tests.count && tried < 3 * (plain + costly); i++) {
        const ColumnTest *test = &tests.items[i];
        size_t *room = &left[test->column->feature->cost > high_cost];
        if (*room == 0)
            continue;
        RowFilter narrower = narrow(scan, filter ? filter : &(RowFilter){test->table}, test);
        *room -= offer(scan, &narrower, test->column->has_absent, &known);
        tried++;
    }
}

static void narrow_further(Scan *scan, RowFilter filter) {
    for (size_t depth = 0; depth < NARROWING_DEPTH; depth++) {
        ColumnTests tests = rank_tests(scan, &filter);
        offer_best(scan, &filter, tests, 3, 1);
        if (tests.count == 0 || tests.items[0].score <= filter.score)
            return;
        filter = narrow(scan, &filter, tests.items);
    }
}

static RowFilter filter_of(Scan *scan, const FeatureTable *table, const Expr *body) {
    Rewriter *rewriter = &scan->tables->evidence->rewriter;
    RowFilter filter = {table, body, bits_new(scan->arena, table->rows), -INFINITY};
    for (size_t sample = 0; sample < scan->tables->samples.count; sample++) {
        const View *view = scan->tables->samples.items[sample]->view;
        ViewParts parts = view_parts(view, table->kind, view->parts.items);
        for (size_t i = 0; i < parts.count; i++)
            if (evaluate_condition(&(Evaluator){view, rewriter, parts.items[i]}, body))
                bits_add(filter.rows, table->starts[sample] + i);
    }
    return filter;
}

// Narrows the seed as it is, and with each of its tests left out, which lets that one be replaced.
static void narrow_seed(Scan *scan, const Expr *seed) {
    Exprs members = expr_members(scan->arena, EXPR_AND, expr_operand(seed, 0));
    array_each (table, &scan->tables->tables)
        for (size_t out = members.count == 1; table->kind == seed->kind && out <= members.count;
             out++) {
            Exprs kept = {0};
            for (size_t i = 0; i < members.count; i++)
                if (i != out)
                    array_push(scan->arena, &kept, members.items[i]);
            RowFilter filter = filter_of(scan, table, expr_join(scan->arena, EXPR_AND, kept));
            offer(scan, &filter, true, &(Map){0});
            narrow_further(scan, filter);
        }
}

static Scan scan_start(const FeatureTables *tables, ScanTask task) {
    Scan scan = {tables,
                 tables->arena,
                 tables->evidence->rewriter.arena,
                 task,
                 {{(uint32_t)bits_size(task.no), (uint32_t)bits_size(task.yes)}},
                 NEW_ARRAY(tables->arena, double, tables->samples.count + 1)};
    assert(scan.total.of[0] > 0 && scan.total.of[1] > 0);
    for (size_t n = 1; n <= tables->samples.count; n++)
        scan.entropies[n] = (double)n * log2((double)n);
    return scan;
}

ScanLiterals scan_around(const FeatureTables *tables, ScanTask task, const Expr *some,
                         size_t *cells) {
    Scan scan = scan_start(tables, task);
    narrow_seed(&scan, some);
    *cells += scan.cells;
    return scan.found;
}

ScanLiterals scan_tables(const FeatureTables *tables, ScanTask task, size_t *cells) {
    Arena *arena = tables->arena;
    Scan scan = scan_start(tables, task);
    ColumnTests all = {0};
    ColumnTests starts = {0};
    array_each (table, &tables->tables) {
        ColumnTests tests = rank_tests(&scan, &(RowFilter){table});
        array_each (test, &tests) {
            array_push(arena, &all, *test);
            if (table->kind && test < tests.items + 2)
                array_push(arena, &starts, *test);
        }
    }
    array_sort(&all, compare_tests);
    array_sort(&starts, compare_tests);
    offer_best(&scan, NULL, all, KEPT_PLAIN, KEPT_COSTLY);
    for (size_t i = 0; i < MIN(starts.count, NARROWED); i++)
        narrow_further(&scan, narrow(&scan, &(RowFilter){starts.items[i].table}, &starts.items[i]));

    *cells += scan.cells;
    return scan.found;
}
