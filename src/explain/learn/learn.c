// A formula scores its cost plus a price for each sample that it gets wrong. From a few starts, the
// search makes the one change that lowers the score most, until none does. Each node of the formula
// decides some samples, given the rest. Those are its task: atoms are scanned for to fit it, and a
// beam search joins them into a clause that replaces the node, narrows it or widens it.
#include "explain/learn/learn.h"

#include "explain/learn/scan.h"
#include "explain/predicate/directed_mutation.h"

#include <assert.h>
#include <math.h>

enum { MOST_CHANGES = 16, FEWEST_SCANS = 3, MOST_PATTERN_TEXTS = 2 };
// In a start, one kind of error is this many times as costly, so that its clauses come out pure.
static const double bias = 5;
static const double least_gain = 1e-6;

typedef struct {
    double miss, alarm; // for a sample on which it wrongly fails, and wrongly holds
} Prices;

typedef struct {
    const TrainingSet *training;
    Arena *arena;
    Prices prices;
    ScanLiterals pool;
    Map by_bits;         // its index in the pool
    Map by_hash;         // Bits of a condition
    Map scanned;         // tasks
    size_t scans, cells; // since the last start
    size_t atoms_left;
} Learner;

typedef struct {
    const Expr *condition;
    double gain;
} Improvement;

static Bits bits_of(Learner *learner, const Expr *condition) {
    Arena *arena = learner->arena;
    Bits *known = map_get(&learner->by_hash, KEY_OF(condition->hash));
    if (known)
        return *known;
    const FeatureTables *tables = learner->training->tables;
    Bits bits = condition->op == EXPR_AND ? tables->all : bits_new(arena, tables->samples.count);
    for (size_t i = 0; !expr_is_junction(condition) && i < tables->samples.count; i++)
        if (condition_holds(&tables->evidence->rewriter, tables->samples.items[i]->view, condition))
            bits_add(bits, i);
    for (size_t i = 0; expr_is_junction(condition) && i < condition->operands.count; i++)
        bits = (condition->op == EXPR_AND ? bits_and : bits_or)(
            arena, bits, bits_of(learner, expr_operand(condition, i)));
    map_put(arena, &learner->by_hash, KEY_OF(condition->hash),
            arena_copy(arena, &bits, sizeof bits));
    return bits;
}

// Of literals that hold on the same samples, the pool keeps the cheapest.
static void admit(Learner *learner, ScanLiteral literal) {
    Arena *arena = learner->arena;
    size_t *index = map_get(&learner->by_bits, bits_key(literal.bits));
    assert(!index || learner->pool.items);
    if (index && learner->pool.items[*index].condition->cost <= literal.condition->cost)
        return;
    map_put(arena, &learner->by_hash, KEY_OF(literal.condition->hash),
            arena_copy(arena, &literal.bits, sizeof literal.bits));
    if (index) {
        learner->pool.items[*index] = literal;
        return;
    }
    map_put(arena, &learner->by_bits, bits_key(literal.bits),
            arena_copy(arena, &learner->pool.count, sizeof(size_t)));
    array_push(arena, &learner->pool, literal);
}

static void admit_leaves(Learner *learner, const Expr *condition) {
    if (!expr_is_junction(condition))
        admit(learner, (ScanLiteral){condition, bits_of(learner, condition)});
    for (size_t i = 0; expr_is_junction(condition) && i < condition->operands.count; i++)
        admit_leaves(learner, expr_operand(condition, i));
}

// Scans all tables, or with `around`, only for variations of that.
static void scan_for(Learner *learner, ScanTask task, const Expr *around) {
    const FeatureTables *tables = learner->training->tables;
    around = around && around->op == EXPR_NOT ? expr_operand(around, 0) : around;
    uint64_t key =
        str_hash(bits_key(task.yes), str_hash(bits_key(task.no), around ? around->hash : 0));
    bool is_spent = learner->scans >= (learner->cells < MOST_CELLS ? MOST_SCANS : FEWEST_SCANS) ||
                    (learner->pool.count > 0 && evidence_is_late(tables->evidence));
    if (is_spent || (around && around->op != EXPR_SOME) || bits_size(task.yes) == 0 ||
        bits_size(task.no) == 0 || !map_add(learner->arena, &learner->scanned, KEY_OF(key)))
        return;
    learner->scans += !around;
    ScanLiterals found = around ? scan_around(tables, task, around, &learner->cells)
                                : scan_tables(tables, task, &learner->cells);
    array_each (literal, &found)
        admit(learner, *literal);
}

static double score_of(Learner *learner, const Expr *condition, ScanTask task) {
    Bits bits = bits_of(learner, condition);
    size_t misses = bits_size(task.yes) - bits_shared(task.yes, bits);
    return condition->cost + learner->prices.miss * (double)misses +
           learner->prices.alarm * (double)bits_shared(task.no, bits);
}

// Each literal of an "and" excludes samples on which the clause would hold, and each of an "or"
// excludes those on which it would fail. It should exclude only the unwanted.
typedef struct {
    const ScanLiteral *literals[BEAM_DEPTH];
    size_t count, atoms;
    double cost, promise, score;
    Bits wanted, unwanted;
} PartialClause;

typedef struct {
    Learner *learner;
    bool is_and;
    size_t most_atoms, wanted;
    double loss_price, keep_price;
    PartialClause best, next[BEAM_WIDTH];
    size_t next_count;
} Beam;

static size_t kept_by(const Beam *beam, Bits samples, size_t size, const ScanLiteral *literal) {
    size_t shared = bits_shared(samples, literal->bits);
    return beam->is_and ? shared : size - shared;
}

static void keep_promising(Beam *beam, const PartialClause *clause) {
    size_t at = beam->next_count;
    for (size_t i = 0; i < beam->next_count; i++)
        if (beam->next[i].promise == clause->promise)
            return;
    for (; at > 0 && beam->next[at - 1].promise < clause->promise; at--)
        if (at < BEAM_WIDTH)
            beam->next[at] = beam->next[at - 1];
    if (at < BEAM_WIDTH)
        beam->next[at] = *clause;
    beam->next_count = MIN(beam->next_count + 1, BEAM_WIDTH);
}

static void extend(Beam *beam, const PartialClause *from, double base_purity) {
    size_t wanted = bits_size(from->wanted);
    size_t unwanted = bits_size(from->unwanted);
    array_each (literal, &beam->learner->pool) {
        double cost = from->cost + literal->condition->cost;
        if (cost >= beam->best.score || from->atoms + literal->condition->atoms > beam->most_atoms)
            continue;
        size_t good = kept_by(beam, from->wanted, wanted, literal);
        double least = cost + beam->loss_price * (double)(beam->wanted - good);
        if (good == 0 || least >= beam->best.score)
            continue;
        size_t bad = kept_by(beam, from->unwanted, unwanted, literal);
        if (bad == unwanted)
            continue;
        PartialClause clause = *from;
        clause.literals[clause.count++] = literal;
        clause.atoms += literal->condition->atoms;
        clause.cost = cost;
        clause.score = least + beam->keep_price * (double)bad;
        double purity = log2((double)good / (double)(good + bad));
        clause.promise = (double)good * (purity - base_purity) - cost / 8;
        if (clause.score < beam->best.score)
            beam->best = clause;
        if (bad > 0)
            keep_promising(beam, &clause);
    }
}

// The best junction of a few literals for a task, if it scores under `bound`; else NULL.
static const Expr *best_clause(Learner *learner, ExprOp op, ScanTask task, size_t most_atoms,
                               double bound) {
    Arena *arena = learner->arena;
    bool is_and = op == EXPR_AND;
    Prices prices = learner->prices;
    PartialClause current[BEAM_WIDTH] = {
        {.wanted = is_and ? task.yes : task.no, .unwanted = is_and ? task.no : task.yes}};
    Beam beam = {learner,
                 is_and,
                 most_atoms,
                 bits_size(current->wanted),
                 is_and ? prices.miss : prices.alarm,
                 is_and ? prices.alarm : prices.miss,
                 .best = {.score = bound}};
    double purity =
        log2((double)beam.wanted / (double)(beam.wanted + bits_size(current->unwanted)));
    for (size_t depth = 0, count = 1; depth < BEAM_DEPTH && beam.wanted > 0; depth++) {
        beam.next_count = 0;
        for (size_t i = 0; i < count; i++)
            extend(&beam, &current[i], purity);
        for (count = 0; count < beam.next_count; count++) {
            PartialClause *clause = &current[count];
            *clause = beam.next[count];
            Bits bits = clause->literals[depth]->bits;
            clause->wanted = (is_and ? bits_and : bits_without)(arena, clause->wanted, bits);
            clause->unwanted = (is_and ? bits_and : bits_without)(arena, clause->unwanted, bits);
        }
    }
    Exprs conditions = {0};
    for (size_t i = 0; i < beam.best.count; i++)
        array_push(arena, &conditions, beam.best.literals[i]->condition);
    return conditions.count > 0 ? expr_join(arena, op, conditions) : NULL;
}

static ExprOp dual_of(ExprOp op) {
    return op == EXPR_AND ? EXPR_OR : EXPR_AND;
}

// What is left to decide for something that is joined to `condition`.
static ScanTask task_beside(Learner *learner, ScanTask task, ExprOp op, const Expr *condition) {
    Bits bits = bits_of(learner, condition);
    Bits (*restrict_to)(Arena *, Bits, Bits) = op == EXPR_AND ? bits_and : bits_without;
    return (ScanTask){restrict_to(learner->arena, task.yes, bits),
                      restrict_to(learner->arena, task.no, bits)};
}

static const Expr *without_operand(Arena *arena, const Expr *junction, size_t index) {
    Exprs rest = {0};
    for (size_t i = 0; i < junction->operands.count; i++)
        if (i != index)
            array_push(arena, &rest, expr_operand(junction, i));
    return expr_join(arena, junction->op, rest);
}

// Turns (a and b) or (a and c) or d into (a and (b or c)) or d, and the same with "and" and "or"
// exchanged.
static const Expr *factor_out(Arena *arena, const Expr *junction, const Expr *shared) {
    ExprOp inner = dual_of(junction->op);
    Exprs with = {0};
    Exprs others = {0};
    array_each (operand, &junction->operands) {
        Exprs members = expr_members(arena, inner, *operand);
        Exprs rest = {0};
        array_each (member, &members)
            if ((*member)->hash != shared->hash)
                array_push(arena, &rest, *member);
        if (rest.count < members.count)
            array_push(arena, &with, expr_join(arena, inner, rest));
        else
            array_push(arena, &others, *operand);
    }
    array_push(arena, &others,
               expr_join_two(arena, inner, shared, expr_join(arena, junction->op, with)));
    return expr_join(arena, junction->op, others);
}

static void propose(Learner *learner, const Expr *condition, ScanTask task, double score,
                    Improvement *best) {
    double gain = condition ? score - score_of(learner, condition, task) : 0;
    if (gain > best->gain + least_gain)
        *best = (Improvement){condition, gain};
}

static void propose_clauses(Learner *learner, const Expr *node, ScanTask task, double score,
                            Improvement *best) {
    for (ExprOp op = EXPR_AND; op <= EXPR_OR; op++) {
        size_t most = learner->atoms_left + node->atoms;
        propose(learner, best_clause(learner, op, task, most, score - best->gain), task, score,
                best);
        ScanTask rest = task_beside(learner, task, op, node);
        size_t wrong = bits_size(op == EXPR_AND ? rest.no : rest.yes);
        double price = op == EXPR_AND ? learner->prices.alarm : learner->prices.miss;
        double bound = price * (double)wrong - best->gain;
        if (bound <= 0 || learner->atoms_left == 0)
            continue;
        scan_for(learner, rest, NULL);
        const Expr *clause = best_clause(learner, dual_of(op), rest, learner->atoms_left, bound);
        if (clause)
            propose(learner, expr_join_two(learner->arena, op, node, clause), task, score, best);
    }
}

// The best that can stand for `node` after one change in it.
static Improvement best_change(Learner *learner, const Expr *node, ScanTask task) {
    Arena *arena = learner->arena;
    double score = score_of(learner, node, task);
    Improvement best = {node};
    scan_for(learner, task, NULL);
    scan_for(learner, task, node);
    for (size_t i = 0; expr_is_junction(node) && i < node->operands.count; i++)
        scan_for(learner, task, expr_operand(node, i));
    propose_clauses(learner, node, task, score, &best);
    for (size_t i = 0; expr_is_junction(node) && i < node->operands.count; i++) {
        const Expr *operand = expr_operand(node, i);
        const Expr *rest = without_operand(arena, node, i);
        propose(learner, rest, task, score, &best);
        Improvement inner =
            best_change(learner, operand, task_beside(learner, task, node->op, rest));
        if (inner.gain > 0)
            propose(learner, expr_join_two(arena, node->op, rest, inner.condition), task, score,
                    &best);
        for (size_t j = 0; expr_is_junction(operand) && j < operand->operands.count; j++)
            propose(learner, factor_out(arena, node, expr_operand(operand, j)), task, score, &best);
    }
    return best;
}

static const Expr *improve(Learner *learner, const Expr *formula, ScanTask task, Prices prices) {
    size_t most = learner->training->most_atoms;
    learner->prices = prices;
    for (size_t i = 0; i < MOST_CHANGES; i++) {
        // Even a stopped search gives a first formula.
        if (formula->atoms > 0 && evidence_is_late(learner->training->tables->evidence))
            break;
        learner->atoms_left = most - MIN(formula->atoms, most);
        Improvement change = best_change(learner, formula, task);
        if (change.gain <= 0)
            break;
        formula = change.condition;
    }
    return formula;
}

static size_t errors_of(Learner *learner, const Expr *formula, ScanTask task) {
    Bits bits = bits_of(learner, formula);
    return bits_size(task.yes) - bits_shared(task.yes, bits) + bits_shared(task.no, bits);
}

static void admit_pattern(Learner *learner, const FeatureColumn *column) {
    const TrainingSet *training = learner->training;
    Arena *arena = learner->arena;
    AutomatonExamples examples = {0};
    for (size_t i = 0; i < training->tables->samples.count; i++) {
        Str text = column->texts[column->ids[i]];
        if (column->ids[i])
            array_push(arena, &examples, (AutomatonExample){text, bits_has(training->labels, i)});
    }
    Automaton *automaton = NEW(arena, Automaton);
    if (automaton_learn(arena, examples, training->tables->bytes, automaton))
        admit_leaves(learner, expr_make(arena, (Expr){EXPR_MATCHES, .automaton = automaton},
                                        column->feature, NULL));
    else
        --*training->pattern_tries;
}

// Patterns are for the whole input, or else for the first few fields that are text.
static void admit_patterns(Learner *learner) {
    const FeatureTable *table = learner->training->tables->tables.items;
    size_t count = 0;
    if (!learner->training->pattern_tries || evidence_is_late(learner->training->tables->evidence))
        return;
    array_each (column, &table->columns) {
        const Expr *place =
            column->feature->op == EXPR_TEXT ? expr_operand(column->feature, 0) : NULL;
        if (place && !place->kind->is_number && (place->op == EXPR_INPUT || place->kind->member) &&
            count++<MOST_PATTERN_TEXTS && * learner->training->pattern_tries> 0)
            admit_pattern(learner, column);
    }
}

// The few samples of a rare side together weigh as much as some atoms.
static Prices prices_for(const TrainingSet *training, ScanTask task) {
    double yes = (double)MAX(bits_size(task.yes), 1);
    double no = (double)MAX(bits_size(task.no), 1);
    double usual =
        training->is_brief ? atom_cost / MAX(brief_share * yes, brief_count) : error_cost;
    double side = (training->is_brief ? 4 : 8) * atom_cost;
    Prices prices = {MAX(usual, side / yes), MAX(usual, side / no)};
    if (training->must_cover)
        prices.miss = bias * (prices.alarm * no + side);
    return prices;
}

const Expr *learn_condition(const TrainingSet *training) {
    Arena *arena = training->tables->arena;
    Learner learner = {training, arena};
    ScanTask task = {training->labels,
                     bits_without(arena, training->tables->all, training->labels)};
    Prices prices = prices_for(training, task);
    const Expr *best = NULL;
    bool had_pattern = training->earlier && expr_mentions(training->earlier, EXPR_MATCHES);
    if (training->earlier) {
        admit_leaves(&learner, training->earlier);
        best = training->earlier;
        if (had_pattern)
            admit_patterns(&learner);
        // A pattern that fits all is better than the old one with exceptions.
        array_each (literal, &learner.pool)
            best =
                literal->condition->automaton && errors_of(&learner, literal->condition, task) == 0
                    ? literal->condition
                    : best;
        best = improve(&learner, best, task, prices);
    }
    for (size_t start = training->must_cover; start < 2; start++) {
        ExprOp op = start == 0 ? EXPR_OR : EXPR_AND;
        if (best && best->atoms <= 1 && errors_of(&learner, best, task) == 0)
            break;
        Prices biased = {prices.miss * (op == EXPR_AND ? bias : 1),
                         prices.alarm * (op == EXPR_OR ? bias : 1)};
        learner.scans = learner.cells = 0;
        const Expr *formula = improve(&learner, expr_join(arena, op, (Exprs){0}), task, biased);
        formula = improve(&learner, formula, task, prices);
        if (!best ||
            score_of(&learner, formula, task) < score_of(&learner, best, task) - least_gain)
            best = formula;
    }
    if (!had_pattern && (best->atoms >= MANY_ATOMS || errors_of(&learner, best, task) > 0)) {
        admit_patterns(&learner);
        best = improve(&learner, best, task, prices);
    }
    return best;
}
