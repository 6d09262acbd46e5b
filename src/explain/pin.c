// A threshold is pinned on one input that it decides: the term is set to the values on both sides
// of it, and if the sides do not switch there, to values further off, and then between.
#include "explain/experiment.h"
#include "explain/steer.h"

#include <math.h>

enum { BASE_TRIES = 40, GALLOPS = 7 };
// Bisecting reals ends when only a constant this much dearer than an end lies between the ends.
static const double finest_cost = 7;

typedef struct {
    Evidence *evidence;
    const Phrase *term;
    const Sample *base;
    const Part *it;
    bool is_real;
    size_t runs_left;
} Line;

typedef enum { PROBE_SAME, PROBE_OTHER, PROBE_FAILED } Probing;

static const View *moved_to(Line *line, double value) {
    return steer_number(&(Scene){line->base->view, &line->evidence->writer, line->it}, line->term,
                        value);
}

// How the sides do when the term has this value, as against the base.
static Probing probe(Line *line, double value) {
    if (line->runs_left == 0)
        return PROBE_FAILED;
    line->runs_left--;
    const View *view = moved_to(line, value);
    Sample *sample = view ? evidence_try(line->evidence, view->input) : NULL;
    if (!sample)
        return PROBE_FAILED;
    return sample->differs == line->base->differs ? PROBE_SAME : PROBE_OTHER;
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

static void bisect(Line *line, double same, double other) {
    for (;;) {
        double middle = middle_of(same, other, line->is_real);
        double plainest = constant_between(MIN(same, other), MAX(same, other), line->is_real);
        double ends = MIN(constant_cost(same), constant_cost(other));
        if (isnan(middle) ||
            (line->is_real && same * other != 0 && constant_cost(plainest) > ends + finest_cost))
            return;
        // A plain constant is likely the real one, and trying it may end the search early.
        middle = line->is_real && constant_cost(plainest) <= ends ? plainest : middle;
        Probing probing = probe(line, middle);
        if (probing == PROBE_FAILED)
            return;
        *(probing == PROBE_SAME ? &same : &other) = middle;
    }
}

// `inside` is the last value for which the atom holds, and `outside` the first for which it fails.
static void search_line(Line *line, double start, double inside, double outside) {
    Probing probing = probe(line, inside);
    if (probing == PROBE_OTHER)
        bisect(line, start, inside);
    if (probing != PROBE_SAME)
        return;
    double stride = copysign(MAX(fabs(inside) / 8, 1), outside - inside);
    for (size_t i = 0; i < GALLOPS; i++) {
        probing = probe(line, outside);
        if (probing == PROBE_OTHER && i > 0)
            bisect(line, inside, outside);
        if (probing != PROBE_SAME)
            return;
        inside = outside;
        outside = round(inside + stride);
        stride *= 4;
    }
}

// Sets the base to an input that the hypothesis gets right, and that `atom` decides.
static bool find_base(Line *line, const Phrase *hypothesis, const Kind *kind, const Phrase *atom,
                      double outside) {
    Evidence *evidence = line->evidence;
    for (size_t i = 0; i < BASE_TRIES; i++) {
        evidence_tidy(evidence);
        line->base = evidence_pick(evidence, evidence->sides[i % 2]);
        if (!line->base)
            continue;
        const View *view = line->base->view;
        Parts parts = view_parts(view, kind ? kind : view->schema->root, view->parts.items);
        if (parts.count == 0)
            continue;
        line->it = parts.items[random_below(&evidence->random, parts.count)];
        if (!scene_holds(&(Scene){view, .it = line->it}, atom) ||
            steer_holds(&evidence->writer, view, hypothesis) != line->base->differs)
            continue;
        const View *moved = moved_to(line, outside);
        if (moved && steer_holds(&evidence->writer, moved, hypothesis) != line->base->differs)
            return true;
    }
    return false;
}

static void pin_atom(Evidence *evidence, const Phrase *hypothesis, const Kind *kind,
                     const Phrase *atom) {
    const Phrase *term = phrase_operand(atom, 0);
    Line line = {evidence, term, .is_real = term_is_real(term),
                 .runs_left = evidence->allowance.pinning};
    double bound = phrase_operand(atom, 1)->number;
    bool holds_above = atom->say > SAY_EQUAL;
    bool is_strict = atom->say == SAY_LESS || atom->say == SAY_GREATER;
    double inside = is_strict ? number_beside(bound, line.is_real, holds_above) : bound;
    double outside = is_strict ? bound : number_beside(bound, line.is_real, !holds_above);
    if (find_base(&line, hypothesis, kind, atom, outside))
        search_line(&line, scene_number(&(Scene){line.base->view, .it = line.it}, term), inside,
                    outside);
}

static void pin_within(Evidence *evidence, const Phrase *hypothesis, const Kind *kind,
                       const Phrase *truth, Map *pinned) {
    if (truth->say <= SAY_SOME) {
        array_each (operand, &truth->operands)
            pin_within(evidence, hypothesis, truth->kind ? truth->kind : kind, *operand, pinned);
        return;
    }
    if (say_is_comparison(truth->say) && truth->say != SAY_EQUAL && truth->say != SAY_UNEQUAL &&
        phrase_operand(truth, 1)->say == SAY_CONSTANT && !truth->needs_subject &&
        map_add(evidence->arena, pinned, KEY_OF(truth->hash)))
        pin_atom(evidence, hypothesis, kind, truth);
}

void experiment_pin(Evidence *evidence, const Phrase *hypothesis, Map *pinned) {
    pin_within(evidence, hypothesis, NULL, hypothesis, pinned);
}
