// A threshold is searched for on one input that it decides: the term is set to the values on both
// sides of it, and if the sides do not switch there, to values further off, and then between.
#include "explain/learn/experiment.h"
#include "explain/predicate/directed_mutation.h"

#include <math.h>

enum { BASE_TRIES = 40, GALLOPS = 7 };
// Bisecting reals ends when only a constant this much costlier than an end lies between the ends.
static const double finest_cost = 7;

typedef struct {
    Evidence *evidence;
    const Expr *term;
    const EvidenceSample *base;
    const ViewPart *it;
    bool is_real;
    size_t runs_left;
} ThresholdSearch;

typedef enum { PROBE_SAME, PROBE_OTHER, PROBE_FAILED } ProbeResult;

static const View *moved_to(ThresholdSearch *search, double value) {
    return mutate_number_to(
        &(Evaluator){search->base->view, &search->evidence->rewriter, search->it}, search->term,
        value);
}

// How the sides do when the term has this value, as against the base.
static ProbeResult probe(ThresholdSearch *search, double value) {
    if (search->runs_left == 0)
        return PROBE_FAILED;
    search->runs_left--;
    const View *view = moved_to(search, value);
    EvidenceSample *sample = view ? evidence_try(search->evidence, view->input) : NULL;
    if (!sample)
        return PROBE_FAILED;
    return sample->differs == search->base->differs ? PROBE_SAME : PROBE_OTHER;
}

// Ends that are far apart in size are bisected by their number of digits.
static double middle_of(double a, double b, bool is_real) {
    double small = MAX(MIN(fabs(a), fabs(b)), is_real ? 1e-13 : 1);
    double large = MAX(fabs(a), fabs(b));
    if (a * b >= 0 && large > 200 * small)
        return copysign(pow(10, round(log10(small * large) / 2)), a + b);
    double low = MIN(a, b);
    double high = MAX(a, b);
    double third = (high - low) / 3;
    double middle = constant_between(low + third, high - third, is_real);
    return isnan(middle) || low * high < 0 ? constant_between(low, high, is_real) : middle;
}

static void bisect(ThresholdSearch *search, double same, double other) {
    for (;;) {
        double middle = middle_of(same, other, search->is_real);
        double plainest = constant_between(MIN(same, other), MAX(same, other), search->is_real);
        double ends = MIN(constant_cost(same), constant_cost(other));
        if (isnan(middle) ||
            (search->is_real && same * other != 0 && constant_cost(plainest) > ends + finest_cost))
            return;
        // A plain constant is likely the real one, and trying it may end the search early.
        middle = search->is_real && constant_cost(plainest) <= ends ? plainest : middle;
        ProbeResult result = probe(search, middle);
        if (result == PROBE_FAILED)
            return;
        *(result == PROBE_SAME ? &same : &other) = middle;
    }
}

// `inside` is the last value for which the atom holds, and `outside` the first for which it fails.
static void find_switch(ThresholdSearch *search, double start, double inside, double outside) {
    ProbeResult result = probe(search, inside);
    if (result == PROBE_OTHER)
        bisect(search, start, inside);
    if (result != PROBE_SAME)
        return;
    double stride = copysign(MAX(fabs(inside) / 8, 1), outside - inside);
    for (size_t i = 0; i < GALLOPS; i++) {
        result = probe(search, outside);
        if (result == PROBE_OTHER && i > 0)
            bisect(search, inside, outside);
        if (result != PROBE_SAME)
            return;
        inside = outside;
        outside = round(inside + stride);
        stride *= 4;
    }
}

// Sets the base to an input that the hypothesis gets right, and that `atom` decides.
static bool find_base(ThresholdSearch *search, const Expr *hypothesis, const PartKind *kind,
                      const Expr *atom, double outside) {
    Evidence *evidence = search->evidence;
    for (size_t i = 0; i < BASE_TRIES; i++) {
        evidence_reset_scratch(evidence);
        search->base = evidence_pick(evidence, evidence->sides[i % 2]);
        if (!search->base)
            continue;
        const View *view = search->base->view;
        ViewParts parts = view_parts(view, kind ? kind : view->model->root, view->parts.items);
        if (parts.count == 0)
            continue;
        search->it = parts.items[random_below(&evidence->random, parts.count)];
        if (!evaluate_condition(&(Evaluator){view, .it = search->it}, atom) ||
            condition_holds(&evidence->rewriter, view, hypothesis) != search->base->differs)
            continue;
        const View *moved = moved_to(search, outside);
        if (moved &&
            condition_holds(&evidence->rewriter, moved, hypothesis) != search->base->differs)
            return true;
    }
    return false;
}

static void search_atom(Evidence *evidence, const Expr *hypothesis, const PartKind *kind,
                        const Expr *atom) {
    const Expr *term = expr_operand(atom, 0);
    ThresholdSearch search = {evidence, term, .is_real = expr_is_real(term),
                              .runs_left = evidence->budget.bisecting};
    double bound = expr_operand(atom, 1)->number;
    bool holds_above = atom->op > EXPR_EQUAL;
    bool is_strict = atom->op == EXPR_LESS || atom->op == EXPR_GREATER;
    double inside = is_strict ? number_beside(bound, search.is_real, holds_above) : bound;
    double outside = is_strict ? bound : number_beside(bound, search.is_real, !holds_above);
    if (find_base(&search, hypothesis, kind, atom, outside))
        find_switch(&search,
                    evaluate_number(&(Evaluator){search.base->view, .it = search.it}, term), inside,
                    outside);
}

static void search_within(Evidence *evidence, const Expr *hypothesis, const PartKind *kind,
                          const Expr *condition, Map *searched) {
    if (condition->op <= EXPR_SOME) {
        array_each (operand, &condition->operands)
            search_within(evidence, hypothesis, condition->kind ? condition->kind : kind, *operand,
                          searched);
        return;
    }
    if (expr_op_is_comparison(condition->op) && condition->op != EXPR_EQUAL &&
        condition->op != EXPR_UNEQUAL && expr_operand(condition, 1)->op == EXPR_CONSTANT &&
        !condition->needs_subject && map_add(evidence->arena, searched, KEY_OF(condition->hash)))
        search_atom(evidence, hypothesis, kind, condition);
}

void experiment_find_thresholds(Evidence *evidence, const Expr *hypothesis, Map *searched) {
    search_within(evidence, hypothesis, NULL, hypothesis, searched);
}
