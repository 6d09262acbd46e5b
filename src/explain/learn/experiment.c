#include "explain/learn/experiment.h"

#include "explain/predicate/directed_mutation.h"
#include "inputs/shrink.h"

enum { IDLE_TRIES = 120, MISS_TRIES = 5, RECENT = 24, MOST_DENSE = 8, MOST_FOCUSED = 3 };

typedef enum {
    DRAW_RANDOM,
    DRAW_FOR,       // a random input, edited until the hypothesis holds
    DRAW_NEIGHBOUR, // one edit from an input that differs
    DRAW_MISS,      // such a neighbour on which the hypothesis fails
    DRAW_BOUNDARY,  // an input with one atom turned over
    DRAW_DENSE,     // an input with several constants put in
    DRAW_FOCUS,     // an input with more or other parts of the kinds that the hypothesis names
    DRAW_OTHER,     // one edit from an input that does not differ
} Draw;

static const Draw draws[] = {DRAW_RANDOM, DRAW_FOR,   DRAW_NEIGHBOUR, DRAW_MISS, DRAW_BOUNDARY,
                             DRAW_DENSE,  DRAW_FOCUS, DRAW_RANDOM,    DRAW_FOR,  DRAW_BOUNDARY,
                             DRAW_MISS,   DRAW_OTHER, DRAW_DENSE,     DRAW_FOCUS};

// Half of the time it is a recent one, so that the inputs move away from the first examples. It is
// the simpler of two, so that they do not grow and grow.
static const View *pick_view(Evidence *evidence, bool differs) {
    EvidenceSamples side = evidence->sides[differs];
    if (side.count > RECENT && rewriter_chance(&evidence->rewriter, 2))
        side = (EvidenceSamples){side.items + side.count - RECENT, RECENT};
    const EvidenceSample *sample = evidence_pick(evidence, side);
    const EvidenceSample *other = evidence_pick(evidence, side);
    sample = sample && sample_is_simpler(other, sample) ? other : sample;
    return sample ? sample->view : rewrite_generate(&evidence->rewriter, evidence->model);
}

static const View *draw_random(Evidence *evidence) {
    Rewriter *rewriter = &evidence->rewriter;
    const View *view = rewrite_generate(rewriter, evidence->model);
    while (view && rewriter_chance(rewriter, 3)) {
        const View *next = rewrite_with_constant(rewriter, view);
        view = next ? next : view;
    }
    return view;
}

static void list_literals(Arena *arena, const Expr *expr, Values *constants) {
    if (expr->op == EXPR_LITERAL || expr->op == EXPR_OCCURRENCES)
        array_push(arena, constants, value_text(expr->text));
    array_each (operand, &expr->operands)
        list_literals(arena, *operand, constants);
}

// Constants often matter only together, as quotes do. They are the subject's or the hypothesis's.
static const View *draw_dense(Evidence *evidence, const Expr *hypothesis) {
    Rewriter rewriter = evidence->rewriter;
    Values literals = {0};
    if (hypothesis)
        list_literals(rewriter.arena, hypothesis, &literals);
    if (literals.count > 0 && (rewriter.constants.count == 0 || rewriter_chance(&rewriter, 2)))
        rewriter.constants = literals;
    const View *view = pick_view(evidence, rewriter_chance(&rewriter, 2));
    for (size_t i = 2 + random_below(rewriter.random, MOST_DENSE - 1); view && i > 0; i--) {
        const View *next = rewrite_with_constant(&rewriter, view);
        next = next || !rewriter_chance(&rewriter, 4) ? next : rewrite_mutate(&rewriter, view);
        view = next ? next : view;
    }
    return view;
}

static void list_repeated(Arena *arena, const PartKind *root, const Expr *expr, PartKinds *kinds) {
    if (expr->kind && root->holds[expr->kind->index] == PARTS_MANY && !expr->kind->is_character)
        array_push(arena, kinds, expr->kind);
    array_each (operand, &expr->operands)
        list_repeated(arena, root, *operand, kinds);
}

// "Some", "the first" and "the last" agree until an input has several such parts.
static const View *draw_focus(Evidence *evidence, const Expr *hypothesis) {
    Rewriter *rewriter = &evidence->rewriter;
    PartKinds kinds = {0};
    list_repeated(rewriter->arena, evidence->model->root, hypothesis, &kinds);
    const View *view = pick_view(evidence, !rewriter_chance(rewriter, 4));
    if (!view || kinds.count == 0)
        return view ? rewrite_mutate(rewriter, view) : NULL;
    for (size_t i = 1 + random_below(rewriter->random, MOST_FOCUSED); i > 0; i--) {
        const PartKind *kind = kinds.items[random_below(rewriter->random, kinds.count)];
        ViewParts parts = view_parts(view, kind, view->parts.items);
        const View *next =
            parts.count > 1 && rewriter_chance(rewriter, 2)
                ? rewrite_within(rewriter, view,
                                 parts.items[random_below(rewriter->random, parts.count)])
                : rewrite_adding(rewriter, view, view->parts.items, kind);
        view = next ? next : view;
    }
    return rewriter_chance(rewriter, 2) ? mutate_until(rewriter, view, hypothesis, true) : view;
}

static const View *draw_miss(Evidence *evidence, const View *from, const Expr *hypothesis) {
    Rewriter *rewriter = &evidence->rewriter;
    // Asking a formula that needs the subject costs runs.
    size_t tries = hypothesis->needs_subject ? 1 : MISS_TRIES;
    for (size_t i = 0; i < tries; i++) {
        const View *view = rewrite_mutate(rewriter, from);
        if (view && !condition_holds(rewriter, view, hypothesis))
            return view;
    }
    return mutate_towards(rewriter, from, hypothesis, false);
}

static const View *draw_boundary(Evidence *evidence, const Expr *hypothesis) {
    Rewriter *rewriter = &evidence->rewriter;
    const View *view = pick_view(evidence, !rewriter_chance(rewriter, 4));
    const Expr *atom = hypothesis;
    while (expr_is_junction(atom) && atom->operands.count > 0)
        atom = expr_operand(atom, random_below(rewriter->random, atom->operands.count));
    // Turning it over twice ends on the side where it began, but at the boundary.
    for (size_t turns = rewriter_chance(rewriter, 3) ? 2 : 1; view && turns > 0; turns--)
        view = mutate_towards(rewriter, view, atom, !condition_holds(rewriter, view, atom));
    return view;
}

static const View *draw(Evidence *evidence, Draw way, const Expr *hypothesis) {
    Rewriter *rewriter = &evidence->rewriter;
    if (way == DRAW_RANDOM || (way == DRAW_FOR && !hypothesis))
        return draw_random(evidence);
    if (way == DRAW_DENSE)
        return draw_dense(evidence, hypothesis);
    if (way == DRAW_FOR)
        return mutate_until(rewriter, draw_random(evidence), hypothesis, true);
    if (way == DRAW_FOCUS && hypothesis)
        return draw_focus(evidence, hypothesis);
    if (way == DRAW_BOUNDARY && hypothesis)
        return draw_boundary(evidence, hypothesis);
    const View *from = pick_view(evidence, way != DRAW_OTHER);
    if (!from)
        return NULL;
    return way == DRAW_MISS && hypothesis ? draw_miss(evidence, from, hypothesis)
                                          : rewrite_mutate(rewriter, from);
}

EvidenceSamples experiment_draw(Evidence *evidence, const Expr *hypothesis, size_t count) {
    EvidenceSamples drawn = {0};
    size_t limit = evidence->seen.count + 2 * count;
    for (size_t turn = 0, idle = 0; drawn.count < count && evidence->seen.count < limit &&
                                    idle < IDLE_TRIES && !evidence_has_ended(evidence);) {
        evidence_reset_scratch(evidence);
        Draw way = draws[turn % COUNT_OF(draws)];
        EvidenceSample *sample = evidence_try_new(evidence, draw(evidence, way, hypothesis));
        if (sample)
            array_push(evidence->arena, &drawn, sample);
        idle = sample ? 0 : idle + 1;
        turn += idle % 3 == 0;
    }
    return drawn;
}

void experiment_around(Evidence *evidence, const EvidenceSample *sample, size_t count) {
    for (size_t i = 0, ran = 0; i < 3 * count && ran < count; i++) {
        evidence_reset_scratch(evidence);
        ran +=
            evidence_try_new(evidence, rewrite_mutate(&evidence->rewriter, sample->view)) != NULL;
    }
}

typedef struct {
    Evidence *evidence;
    const Expr *hypothesis; // may be NULL
    bool holds;             // whether it holds
    size_t limit;           // on the inputs that the evidence has seen
    EvidenceSample *sample;
} ShrinkTest;

static Error *behaves_alike(void *context, Input input, ShrinkVerdict *verdict) {
    ShrinkTest *test = context;
    Evidence *evidence = test->evidence;
    Rewriter *rewriter = &evidence->rewriter;
    if (evidence->seen.count >= test->limit || evidence_has_ended(evidence)) {
        *verdict = SHRINK_STOP;
        return evidence->error;
    }
    evidence_reset_scratch(evidence);
    const View *view =
        test->hypothesis ? view_of_input(evidence->model, rewriter->arena, input) : NULL;
    if (test->hypothesis &&
        (!view || condition_holds(rewriter, view, test->hypothesis) != test->holds))
        return NULL;
    EvidenceSample *simpler = evidence_try(evidence, input);
    if (simpler && simpler != test->sample && simpler->differs == test->sample->differs &&
        (!simpler->differs || samples_are_alike(simpler, test->sample))) {
        test->sample = simpler;
        *verdict = SHRINK_ACCEPT;
    }
    return NULL;
}

EvidenceSample *experiment_shrink(Evidence *evidence, EvidenceSample *sample,
                                  const Expr *hypothesis) {
    const InputModel *model = evidence->model;
    ShrinkTest test = {evidence, hypothesis,
                       hypothesis && condition_holds(&evidence->rewriter, sample->view, hypothesis),
                       evidence->seen.count + evidence->budget.shrinking, sample};
    Domain by_grammar = {.grammar = model->grammar};
    Shrinker shrinker = {model->domain ? model->domain : &by_grammar, &test, behaves_alike,
                         SIZE_MAX, .resumes = true};
    Input input = sample->view->input;
    evidence->error = shrink_input(&shrinker, evidence->arena, &input);
    test.sample->is_shrunk = true;
    return test.sample;
}
