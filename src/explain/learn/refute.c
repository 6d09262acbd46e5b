// "Only when" claims that nothing differs wherever the hypothesis fails. So only such inputs run
// here. Most are made from one that differs: it is moved to an edge, or far beyond one of the
// hypothesis's bounds, and then changed as little as makes the hypothesis fail.
#include "explain/learn/experiment.h"
#include "explain/predicate/directed_mutation.h"

#include <math.h>

enum { IDLE_TRIES = 200, FIRST_DIGITS = 2, MOST_DIGITS = 15 };
enum { LEAST_PART = 6 }; // an attempt needs time for one in so many of its inputs

typedef enum { ATTACK_BOUND, ATTACK_FAR, ATTACK_EDGE, ATTACK_NEAR, ATTACK_COUNT } Attack;

typedef struct {
    Evidence *evidence;
    Rewriter *rewriter;
    const Expr *hypothesis;
    Exprs terms;        // that it compares, outside any EXPR_SOME
    size_t most_digits; // by which a term is moved; it falls when that makes a run costly
    size_t digits;      // by which one was moved for the present input
} Refuter;

static void list_terms(Arena *arena, const Expr *condition, Exprs *terms) {
    if (expr_op_is_comparison(condition->op) && !condition->needs_subject)
        array_push(arena, terms, expr_operand(condition, 0));
    for (size_t i = 0; condition->op <= EXPR_NOT && i < condition->operands.count; i++)
        list_terms(arena, expr_operand(condition, i), terms);
}

static size_t below(Refuter *refuter, size_t bound) {
    return random_below(refuter->rewriter->random, bound);
}

// A bound that is only the generator's gives way at some distance. A multiple keeps the digits.
static const View *pass_bound(Refuter *refuter, const View *view, size_t digits) {
    const Expr *term = refuter->terms.items[below(refuter, refuter->terms.count)];
    Evaluator eval = {view, refuter->rewriter};
    double number = evaluate_number(&eval, term);
    if (number == 0 || !isfinite(number) || below(refuter, 3) == 0)
        number = (double)(1 + below(refuter, 9));
    refuter->digits = 1 + below(refuter, MIN(digits, refuter->most_digits));
    double factor = pow(10, (double)refuter->digits);
    number = expr_is_real(term) && below(refuter, 4) == 0 ? number / factor : number * factor;
    return mutate_number_to(&eval, term, below(refuter, 4) == 0 ? -number : number);
}

// An input that does not reach the change has far to go before it differs.
static const View *pick_start(Refuter *refuter) {
    Evidence *evidence = refuter->evidence;
    const EvidenceSample *same = evidence_pick(evidence, evidence->sides[false]);
    if (same && same->comparison->reaches_change && below(refuter, 3) == 0)
        return same->view;
    const EvidenceSample *one = evidence_pick(evidence, evidence->sides[true]);
    const EvidenceSample *other = evidence_pick(evidence, evidence->sides[true]);
    return (sample_is_simpler(one, other) ? one : other)->view;
}

static const View *draw_attack(Refuter *refuter, Attack attack, size_t digits) {
    Rewriter *rewriter = refuter->rewriter;
    const View *view = pick_start(refuter);
    if (attack == ATTACK_BOUND && refuter->terms.count)
        view = pass_bound(refuter, view, digits);
    else if (attack == ATTACK_NEAR)
        view = rewrite_mutate(rewriter, view);
    else
        view = view_of_input(view->model, rewriter->arena,
                             edges_vary(refuter->evidence->edges, rewriter->arena, view->input,
                                        attack == ATTACK_FAR ? EDGE_FAR : EDGE_CALLER));
    // Asking a formula that needs the subject runs the input anyway.
    return refuter->hypothesis->needs_subject
               ? view
               : mutate_until(rewriter, view, refuter->hypothesis, false);
}

bool experiment_refute(Evidence *evidence, const Expr *hypothesis) {
    size_t count = evidence_affordable(evidence, evidence->budget.refuting);
    Refuter refuter = {evidence, &evidence->rewriter, hypothesis, .most_digits = MOST_DIGITS};
    list_terms(evidence->arena, hypothesis, &refuter.terms);
    size_t first = evidence->seen.count;
    for (size_t turn = 0, idle = 0; evidence->seen.count < first + count && idle < IDLE_TRIES &&
                                    hypothesis->atoms > 0 && !evidence_has_ended(evidence);
         turn++) {
        size_t before = evidence->seen.count;
        evidence_reset_scratch(evidence);
        refuter.digits = 0;
        // The numbers grow as it goes on, so that a costly one is met while it is small.
        const View *view = draw_attack(&refuter, (Attack)(turn % ATTACK_COUNT),
                                       FIRST_DIGITS + 2 * (before - first) * MOST_DIGITS / count);
        const EvidenceSample *sample = evidence_try_new(evidence, view);
        idle = evidence->seen.count > before ? 0 : idle + 1;
        if (idle == 0 && refuter.digits > FIRST_DIGITS &&
            (!sample || sample->comparison->old.kind == BEHAVIOUR_HANGS))
            refuter.most_digits = refuter.digits - 1;
    }
    return hypothesis->atoms == 0 ||
           (count >= evidence->budget.refuting / LEAST_PART && !evidence_has_ended(evidence));
}
