// Choosing the axes of a plot. The first two things that the formula tests are the axes, so that
// its boundary is made of straight lines. Where it tests fewer, plain features of the input fill
// in.
#include "explain/learn/summary.h"

#include "explain/learn/features.h"
#include "explain/predicate/evaluate.h"
#include "explain/print/english.h"

#include <math.h>
#include <string.h>

typedef struct {
    Evidence *evidence;
    const Expr *measures[2]; // numbers or conditions; NULL for the order of trying
    size_t count;
    Plot plot;
} Plotter;

static double value_of(const Expr *measure, const EvidenceSample *sample) {
    Evaluator eval = {sample->view};
    return expr_op_facts(measure->op)->sort == 't' ? evaluate_condition(&eval, measure)
                                                   : evaluate_number(&eval, measure);
}

// NULL when both axes are taken by others.
static PlotAxis *axis_for(Plotter *plotter, const Expr *measure) {
    for (size_t i = 0; i < plotter->count; i++)
        if (plotter->measures[i]->hash == measure->hash)
            return &plotter->plot.axes[i];
    if (plotter->count == COUNT_OF(plotter->measures))
        return NULL;
    Arena *arena = plotter->evidence->arena;
    bool is_truth = expr_op_facts(measure->op)->sort == 't';
    plotter->measures[plotter->count] = measure;
    PlotAxis *axis = &plotter->plot.axes[plotter->count++];
    *axis = (PlotAxis){english_of(arena, measure), is_truth};
    return axis;
}

static int by_value(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

static void add_cut(Plotter *plotter, const Expr *measure, double cut) {
    PlotAxis *axis = axis_for(plotter, measure);
    if (!axis)
        return;
    array_each (known, &axis->cuts)
        if (*known == cut)
            return;
    array_push(plotter->evidence->arena, &axis->cuts, cut);
    array_sort(&axis->cuts, by_value);
}

static void take_atoms(Plotter *plotter, const Expr *condition) {
    if (condition->op <= EXPR_NOT) {
        array_each (operand, &condition->operands)
            take_atoms(plotter, *operand);
    } else if (condition->needs_subject) {
        return;
    } else if (!expr_op_is_comparison(condition->op)) {
        add_cut(plotter, condition, 0.5);
    } else if (expr_operand(condition, 1)->op == EXPR_CONSTANT) {
        add_cut(plotter, expr_operand(condition, 0), expr_operand(condition, 1)->number);
    } else {
        add_cut(plotter,
                expr_of(plotter->evidence->arena, EXPR_MINUS, expr_operand(condition, 0),
                        expr_operand(condition, 1)),
                0);
    }
}

// Whether most inputs have it, with more than two values among them.
static bool spreads(const Expr *feature, EvidenceSamples samples) {
    double seen[3];
    size_t distinct = 0;
    size_t present = 0;
    array_each (sample, &samples) {
        double value = value_of(feature, *sample);
        size_t at = 0;
        while (at < distinct && seen[at] != value)
            at++;
        present += isnan(value) ? 0U : 1U;
        if (at == distinct && distinct < COUNT_OF(seen) && !isnan(value))
            seen[distinct++] = value;
    }
    return distinct == COUNT_OF(seen) && 2 * present > samples.count;
}

static void fill_in(Plotter *plotter) {
    Evidence *evidence = plotter->evidence;
    size_t kinds = evidence->model->kinds.count;
    bool *is_relevant = memset(NEW_ARRAY(evidence->rewriter.arena, bool, kinds), true, kinds);
    Exprs features = features_list(
        &(FeatureOptions){evidence->rewriter.arena, evidence->model, is_relevant}, NULL);
    array_each (feature, &features)
        if (plotter->count < 2 && expr_op_facts((*feature)->op)->sort == 'n' &&
            !(*feature)->needs_subject && spreads(*feature, evidence->samples))
            axis_for(plotter, *feature);
    for (size_t i = plotter->count; i < 2; i++)
        plotter->plot.axes[i].name = i ? "order of trying" : "bytes in the input";
}

Plot plot_make(Evidence *evidence, const Expr *condition) {
    Plotter plotter = {evidence};
    condition = condition && (condition->atoms > 0 || condition->op == EXPR_AND) ? condition : NULL;
    if (condition)
        take_atoms(&plotter, condition);
    if (plotter.count < 2)
        fill_in(&plotter);
    array_each (each, &evidence->samples) {
        const EvidenceSample *sample = *each;
        PlotPoint point = {
            {(double)sample->view->input.text.size, (double)plotter.plot.points.count + 1},
            sample->view->input,
            sample->comparison,
            sample->differs};
        for (size_t i = 0; i < plotter.count; i++)
            point.at[i] = value_of(plotter.measures[i], sample);
        point.is_predicted =
            condition && !condition->needs_subject && value_of(condition, sample) > 0;
        array_push(evidence->arena, &plotter.plot.points, point);
    }
    evidence_reset_scratch(evidence);
    return plotter.plot;
}
