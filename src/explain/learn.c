// A formula scores its cost plus a price for each sample that it gets wrong. From a few starts, the
// search makes the one change that lowers the score most, until none does. Each node of the formula
// decides some samples, given the rest. Those are its task: atoms are scanned for to fit it, and a
// beam search joins them into a clause that replaces the node, narrows it or widens it.
#include "explain/learn.h"

#include "explain/scan.h"
#include "explain/steer.h"

#include <assert.h>
#include <math.h>

enum { MOST_CHANGES = 16, FEWEST_SCANS = 3, MOST_PATTERN_TEXTS = 2 };
// In a start, one kind of error is this many times as dear, so that its clauses come out pure.
static const double bias = 5;
static const double least_gain = 1e-6;

typedef struct {
    double miss, alarm; // for a sample on which it wrongly fails, and wrongly holds
} Prices;

typedef struct {
    const Lesson *lesson;
    Arena *arena;
    Prices prices;
    Literals pool;
    Map by_bits;         // its index in the pool
    Map by_hash;         // Bits of a truth
    Map scanned;         // tasks
    size_t scans, cells; // since the last start
    size_t atoms_left;
} Learner;

typedef struct {
    const Phrase *truth;
    double gain;
} Change;

static Bits bits_of(Learner *learner, const Phrase *truth) {
    Arena *arena = learner->arena;
    Bits *known = map_get(&learner->by_hash, KEY_OF(truth->hash));
    if (known)
        return *known;
    const Tables *tables = learner->lesson->tables;
    Bits bits = truth->say == SAY_AND ? tables->all : bits_new(arena, tables->samples.count);
    for (size_t i = 0; !phrase_is_junction(truth) && i < tables->samples.count; i++)
        if (steer_holds(&tables->evidence->writer, tables->samples.items[i]->view, truth))
            bits_add(bits, i);
    for (size_t i = 0; phrase_is_junction(truth) && i < truth->operands.count; i++)
        bits = (truth->say == SAY_AND ? bits_and : bits_or)(
            arena, bits, bits_of(learner, phrase_operand(truth, i)));
    map_put(arena, &learner->by_hash, KEY_OF(truth->hash), arena_copy(arena, &bits, sizeof bits));
    return bits;
}

// Of literals that hold on the same samples, the pool keeps the cheapest.
static void admit(Learner *learner, Literal literal) {
    Arena *arena = learner->arena;
    size_t *index = map_get(&learner->by_bits, bits_key(literal.bits));
    assert(!index || learner->pool.items);
    if (index && learner->pool.items[*index].truth->cost <= literal.truth->cost)
        return;
    map_put(arena, &learner->by_hash, KEY_OF(literal.truth->hash),
            arena_copy(arena, &literal.bits, sizeof literal.bits));
    if (index) {
        learner->pool.items[*index] = literal;
        return;
    }
    map_put(arena, &learner->by_bits, bits_key(literal.bits),
            arena_copy(arena, &learner->pool.count, sizeof(size_t)));
    array_push(arena, &learner->pool, literal);
}

static void admit_leaves(Learner *learner, const Phrase *truth) {
    if (!phrase_is_junction(truth))
        admit(learner, (Literal){truth, bits_of(learner, truth)});
    for (size_t i = 0; phrase_is_junction(truth) && i < truth->operands.count; i++)
        admit_leaves(learner, phrase_operand(truth, i));
}

// Scans all tables, or with `around`, only for variations of that.
static void scan_for(Learner *learner, Task task, const Phrase *around) {
    const Tables *tables = learner->lesson->tables;
    around = around && around->say == SAY_NOT ? phrase_operand(around, 0) : around;
    uint64_t key =
        str_hash(bits_key(task.yes), str_hash(bits_key(task.no), around ? around->hash : 0));
    bool is_spent = learner->scans >= (learner->cells < MOST_CELLS ? MOST_SCANS : FEWEST_SCANS) ||
                    (learner->pool.count > 0 && evidence_is_late(tables->evidence));
    if (is_spent || (around && around->say != SAY_SOME) || bits_size(task.yes) == 0 ||
        bits_size(task.no) == 0 || !map_add(learner->arena, &learner->scanned, KEY_OF(key)))
        return;
    learner->scans += !around;
    Literals found = around ? scan_around(tables, task, around, &learner->cells)
                            : scan_tables(tables, task, &learner->cells);
    array_each (literal, &found)
        admit(learner, *literal);
}

static double score_of(Learner *learner, const Phrase *truth, Task task) {
    Bits bits = bits_of(learner, truth);
    size_t misses = bits_size(task.yes) - bits_shared(task.yes, bits);
    return truth->cost + learner->prices.miss * (double)misses +
           learner->prices.alarm * (double)bits_shared(task.no, bits);
}

// A clause under way. Each literal of an "and" sheds samples on which the clause would hold, and
// each of an "or" sheds those on which it would fail. It should shed only the unwanted.
typedef struct {
    const Literal *literals[BEAM_DEPTH];
    size_t count, atoms;
    double cost, promise, score;
    Bits wanted, unwanted;
} Clause;

typedef struct {
    Learner *learner;
    bool is_and;
    size_t most_atoms, wanted;
    double loss_price, keep_price;
    Clause best, next[BEAM_WIDTH];
    size_t next_count;
} Beam;

static size_t kept_by(const Beam *beam, Bits samples, size_t size, const Literal *literal) {
    size_t shared = bits_shared(samples, literal->bits);
    return beam->is_and ? shared : size - shared;
}

static void keep_promising(Beam *beam, const Clause *clause) {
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

static void extend(Beam *beam, const Clause *from, double base_purity) {
    size_t wanted = bits_size(from->wanted);
    size_t unwanted = bits_size(from->unwanted);
    array_each (literal, &beam->learner->pool) {
        double cost = from->cost + literal->truth->cost;
        if (cost >= beam->best.score || from->atoms + literal->truth->atoms > beam->most_atoms)
            continue;
        size_t good = kept_by(beam, from->wanted, wanted, literal);
        double least = cost + beam->loss_price * (double)(beam->wanted - good);
        if (good == 0 || least >= beam->best.score)
            continue;
        size_t bad = kept_by(beam, from->unwanted, unwanted, literal);
        if (bad == unwanted)
            continue;
        Clause clause = *from;
        clause.literals[clause.count++] = literal;
        clause.atoms += literal->truth->atoms;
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
static const Phrase *best_clause(Learner *learner, Say say, Task task, size_t most_atoms,
                                 double bound) {
    Arena *arena = learner->arena;
    bool is_and = say == SAY_AND;
    Prices prices = learner->prices;
    Clause current[BEAM_WIDTH] = {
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
            Clause *clause = &current[count];
            *clause = beam.next[count];
            Bits bits = clause->literals[depth]->bits;
            clause->wanted = (is_and ? bits_and : bits_without)(arena, clause->wanted, bits);
            clause->unwanted = (is_and ? bits_and : bits_without)(arena, clause->unwanted, bits);
        }
    }
    Phrases truths = {0};
    for (size_t i = 0; i < beam.best.count; i++)
        array_push(arena, &truths, beam.best.literals[i]->truth);
    return truths.count > 0 ? phrase_join(arena, say, truths) : NULL;
}

static Say dual_of(Say say) {
    return say == SAY_AND ? SAY_OR : SAY_AND;
}

// What is left to decide for something that is joined to `truth`.
static Task task_beside(Learner *learner, Task task, Say say, const Phrase *truth) {
    Bits bits = bits_of(learner, truth);
    Bits (*restrict_to)(Arena *, Bits, Bits) = say == SAY_AND ? bits_and : bits_without;
    return (Task){restrict_to(learner->arena, task.yes, bits),
                  restrict_to(learner->arena, task.no, bits)};
}

static const Phrase *without_operand(Arena *arena, const Phrase *junction, size_t index) {
    Phrases rest = {0};
    for (size_t i = 0; i < junction->operands.count; i++)
        if (i != index)
            array_push(arena, &rest, phrase_operand(junction, i));
    return phrase_join(arena, junction->say, rest);
}

// Turns (a and b) or (a and c) or d into (a and (b or c)) or d, and likewise the other way round.
static const Phrase *factor_out(Arena *arena, const Phrase *junction, const Phrase *shared) {
    Say inner = dual_of(junction->say);
    Phrases with = {0};
    Phrases others = {0};
    array_each (operand, &junction->operands) {
        Phrases members = phrase_members(arena, inner, *operand);
        Phrases rest = {0};
        array_each (member, &members)
            if ((*member)->hash != shared->hash)
                array_push(arena, &rest, *member);
        if (rest.count < members.count)
            array_push(arena, &with, phrase_join(arena, inner, rest));
        else
            array_push(arena, &others, *operand);
    }
    array_push(arena, &others,
               phrase_join_two(arena, inner, shared, phrase_join(arena, junction->say, with)));
    return phrase_join(arena, junction->say, others);
}

static void propose(Learner *learner, const Phrase *truth, Task task, double score, Change *best) {
    double gain = truth ? score - score_of(learner, truth, task) : 0;
    if (gain > best->gain + least_gain)
        *best = (Change){truth, gain};
}

static void propose_clauses(Learner *learner, const Phrase *node, Task task, double score,
                            Change *best) {
    for (Say say = SAY_AND; say <= SAY_OR; say++) {
        size_t most = learner->atoms_left + node->atoms;
        propose(learner, best_clause(learner, say, task, most, score - best->gain), task, score,
                best);
        Task rest = task_beside(learner, task, say, node);
        size_t wrong = bits_size(say == SAY_AND ? rest.no : rest.yes);
        double price = say == SAY_AND ? learner->prices.alarm : learner->prices.miss;
        double bound = price * (double)wrong - best->gain;
        if (bound <= 0 || learner->atoms_left == 0)
            continue;
        scan_for(learner, rest, NULL);
        const Phrase *clause = best_clause(learner, dual_of(say), rest, learner->atoms_left, bound);
        if (clause)
            propose(learner, phrase_join_two(learner->arena, say, node, clause), task, score, best);
    }
}

// The best that can stand for `node` after one change in it.
static Change best_change(Learner *learner, const Phrase *node, Task task) {
    Arena *arena = learner->arena;
    double score = score_of(learner, node, task);
    Change best = {node};
    scan_for(learner, task, NULL);
    scan_for(learner, task, node);
    for (size_t i = 0; phrase_is_junction(node) && i < node->operands.count; i++)
        scan_for(learner, task, phrase_operand(node, i));
    propose_clauses(learner, node, task, score, &best);
    for (size_t i = 0; phrase_is_junction(node) && i < node->operands.count; i++) {
        const Phrase *operand = phrase_operand(node, i);
        const Phrase *rest = without_operand(arena, node, i);
        propose(learner, rest, task, score, &best);
        Change inner = best_change(learner, operand, task_beside(learner, task, node->say, rest));
        if (inner.gain > 0)
            propose(learner, phrase_join_two(arena, node->say, rest, inner.truth), task, score,
                    &best);
        for (size_t j = 0; phrase_is_junction(operand) && j < operand->operands.count; j++)
            propose(learner, factor_out(arena, node, phrase_operand(operand, j)), task, score,
                    &best);
    }
    return best;
}

static const Phrase *improve(Learner *learner, const Phrase *formula, Task task, Prices prices) {
    size_t most = learner->lesson->most_atoms;
    learner->prices = prices;
    for (size_t i = 0; i < MOST_CHANGES; i++) {
        // Even a stopped search gives a first formula.
        if (formula->atoms > 0 && evidence_is_late(learner->lesson->tables->evidence))
            break;
        learner->atoms_left = most - MIN(formula->atoms, most);
        Change change = best_change(learner, formula, task);
        if (change.gain <= 0)
            break;
        formula = change.truth;
    }
    return formula;
}

static size_t errors_of(Learner *learner, const Phrase *formula, Task task) {
    Bits bits = bits_of(learner, formula);
    return bits_size(task.yes) - bits_shared(task.yes, bits) + bits_shared(task.no, bits);
}

static void admit_pattern(Learner *learner, const Column *column) {
    const Lesson *lesson = learner->lesson;
    Arena *arena = learner->arena;
    Marks marks = {0};
    for (size_t i = 0; i < lesson->tables->samples.count; i++) {
        Str text = column->texts[column->ids[i]];
        if (column->ids[i])
            array_push(arena, &marks, (Mark){text, bits_has(lesson->labels, i)});
    }
    Automaton *automaton = NEW(arena, Automaton);
    if (automaton_learn(arena, marks, lesson->tables->bytes, automaton))
        admit_leaves(learner, phrase_make(arena, (Phrase){SAY_MATCHES, .automaton = automaton},
                                          column->feature, NULL));
    else
        --*lesson->pattern_tries;
}

// Patterns are for the whole input, or else for the first few fields that are text.
static void admit_patterns(Learner *learner) {
    const Table *table = learner->lesson->tables->tables.items;
    size_t count = 0;
    if (!learner->lesson->pattern_tries || evidence_is_late(learner->lesson->tables->evidence))
        return;
    array_each (column, &table->columns) {
        const Phrase *place =
            column->feature->say == SAY_TEXT ? phrase_operand(column->feature, 0) : NULL;
        if (place && !place->kind->is_number && (place->say == SAY_INPUT || place->kind->member) &&
            count++<MOST_PATTERN_TEXTS && * learner->lesson->pattern_tries> 0)
            admit_pattern(learner, column);
    }
}

// The few samples of a rare side together weigh as much as some atoms.
static Prices prices_for(const Lesson *lesson, Task task) {
    double yes = (double)MAX(bits_size(task.yes), 1);
    double no = (double)MAX(bits_size(task.no), 1);
    double usual = lesson->is_brief ? atom_cost / MAX(brief_share * yes, brief_count) : error_cost;
    double side = (lesson->is_brief ? 4 : 8) * atom_cost;
    return (Prices){MAX(usual, side / yes), MAX(usual, side / no)};
}

const Phrase *learn(const Lesson *lesson) {
    Arena *arena = lesson->tables->arena;
    Learner learner = {lesson, arena};
    Task task = {lesson->labels, bits_without(arena, lesson->tables->all, lesson->labels)};
    Prices prices = prices_for(lesson, task);
    const Phrase *best = NULL;
    bool had_pattern = lesson->earlier && phrase_mentions(lesson->earlier, SAY_MATCHES);
    if (lesson->earlier) {
        admit_leaves(&learner, lesson->earlier);
        best = lesson->earlier;
        if (had_pattern)
            admit_patterns(&learner);
        // A pattern that fits all is better than the old one with exceptions.
        array_each (literal, &learner.pool)
            best = literal->truth->automaton && errors_of(&learner, literal->truth, task) == 0
                       ? literal->truth
                       : best;
        best = improve(&learner, best, task, prices);
    }
    for (size_t start = 0; start < 2; start++) {
        Say say = start == 0 ? SAY_OR : SAY_AND;
        if (best && best->atoms <= 1 && errors_of(&learner, best, task) == 0)
            break;
        Prices biased = {prices.miss * (say == SAY_AND ? bias : 1),
                         prices.alarm * (say == SAY_OR ? bias : 1)};
        learner.scans = learner.cells = 0;
        const Phrase *formula =
            improve(&learner, phrase_join(arena, say, (Phrases){0}), task, biased);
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
