// The first two things that the formula tests are the axes, so that its boundary is made of
// straight lines. Where it tests fewer, plain features of the input fill in.
#include "explain/summary.h"

#include "explain/english.h"
#include "explain/outlook.h"
#include "explain/scene.h"

#include <math.h>
#include <string.h>

typedef struct {
    Evidence *evidence;
    const Phrase *measures[2]; // numbers or truths; NULL for the order of trying
    size_t count;
    Plot plot;
} Layout;

static double value_of(const Phrase *measure, const Sample *sample) {
    Scene scene = {sample->view};
    return say_facts(measure->say)->sort == 't' ? scene_holds(&scene, measure)
                                                : scene_number(&scene, measure);
}

// NULL when both axes are taken by others.
static PlotAxis *axis_for(Layout *layout, const Phrase *measure) {
    for (size_t i = 0; i < layout->count; i++)
        if (layout->measures[i]->hash == measure->hash)
            return &layout->plot.axes[i];
    if (layout->count == COUNT_OF(layout->measures))
        return NULL;
    Arena *arena = layout->evidence->arena;
    bool is_truth = say_facts(measure->say)->sort == 't';
    layout->measures[layout->count] = measure;
    PlotAxis *axis = &layout->plot.axes[layout->count++];
    *axis = (PlotAxis){english_of(arena, measure), is_truth};
    return axis;
}

static int by_value(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

static void add_cut(Layout *layout, const Phrase *measure, double cut) {
    PlotAxis *axis = axis_for(layout, measure);
    if (!axis)
        return;
    array_each (known, &axis->cuts)
        if (*known == cut)
            return;
    array_push(layout->evidence->arena, &axis->cuts, cut);
    array_sort(&axis->cuts, by_value);
}

static void take_atoms(Layout *layout, const Phrase *truth) {
    if (truth->say <= SAY_NOT) {
        array_each (operand, &truth->operands)
            take_atoms(layout, *operand);
    } else if (truth->needs_subject) {
        return;
    } else if (!say_is_comparison(truth->say)) {
        add_cut(layout, truth, 0.5);
    } else if (phrase_operand(truth, 1)->say == SAY_CONSTANT) {
        add_cut(layout, phrase_operand(truth, 0), phrase_operand(truth, 1)->number);
    } else {
        add_cut(layout,
                phrase_of(layout->evidence->arena, SAY_MINUS, phrase_operand(truth, 0),
                          phrase_operand(truth, 1)),
                0);
    }
}

// Whether most inputs have it, with more than two values among them.
static bool spreads(const Phrase *feature, Samples samples) {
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

static void fill_in(Layout *layout) {
    Evidence *evidence = layout->evidence;
    size_t kinds = evidence->schema->kinds.count;
    bool *is_relevant = memset(NEW_ARRAY(evidence->writer.arena, bool, kinds), true, kinds);
    Phrases features =
        outlook_features(&(Outlook){evidence->writer.arena, evidence->schema, is_relevant}, NULL);
    array_each (feature, &features)
        if (layout->count < 2 && say_facts((*feature)->say)->sort == 'n' &&
            !(*feature)->needs_subject && spreads(*feature, evidence->samples))
            axis_for(layout, *feature);
    for (size_t i = layout->count; i < 2; i++)
        layout->plot.axes[i].name = i ? "order of trying" : "bytes in the input";
}

Plot plot_make(Evidence *evidence, const Phrase *truth) {
    Layout layout = {evidence};
    truth = truth && (truth->atoms > 0 || truth->say == SAY_AND) ? truth : NULL;
    if (truth)
        take_atoms(&layout, truth);
    if (layout.count < 2)
        fill_in(&layout);
    array_each (each, &evidence->samples) {
        const Sample *sample = *each;
        PlotPoint point = {
            {(double)sample->view->input.text.size, (double)layout.plot.points.count + 1},
            sample->view->input,
            sample->comparison,
            sample->differs};
        for (size_t i = 0; i < layout.count; i++)
            point.at[i] = value_of(layout.measures[i], sample);
        point.is_predicted = truth && !truth->needs_subject && value_of(truth, sample) > 0;
        array_push(evidence->arena, &layout.plot.points, point);
    }
    evidence_tidy(evidence);
    return layout.plot;
}
