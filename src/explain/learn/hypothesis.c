// The learner sees a bounded selection of the samples. Those of the rest that its formula gets
// wrong join the selection, and it learns again.
#include "explain/learn/hypothesis.h"

#include "explain/learn/learn.h"
#include "explain/predicate/directed_mutation.h"

#include <math.h>

enum { MOST_PASSES = 3 };

static bool label_of(const EvidenceSample *sample, const EvidenceSample *like) {
    return sample->differs && (!like || samples_are_alike(sample, like));
}

static int compare_samples(const void *left, const void *right) {
    const EvidenceSample *a = *(EvidenceSample *const *)left;
    const EvidenceSample *b = *(EvidenceSample *const *)right;
    return sample_is_simpler(b, a) - sample_is_simpler(a, b);
}

HypothesisScore hypothesis_test(Evidence *evidence, const Expr *condition, EvidenceSamples samples,
                                const EvidenceSample *like) {
    HypothesisScore score = {0};
    array_each (sample, &samples) {
        bool holds = condition_holds(&evidence->rewriter, (*sample)->view, condition);
        bool label = label_of(*sample, like);
        // What could not be evaluated counts for nothing.
        if (condition->needs_subject && evidence->rewriter.error)
            break;
        score.hits += holds && label;
        score.alarms += holds && !label;
        score.misses += !holds && label;
        if (holds != label)
            array_push(evidence->arena, &score.wrong, *sample);
    }
    array_sort(&score.wrong, compare_samples);
    return score;
}

double hypothesis_precision(const HypothesisScore *score) {
    size_t held = score->hits + score->alarms;
    return held ? (double)score->hits / (double)held : NAN;
}

double hypothesis_recall(const HypothesisScore *score) {
    size_t differing = score->hits + score->misses;
    return differing ? (double)score->hits / (double)differing : NAN;
}

bool hypothesis_is_acceptable(const HypothesisScore *score, const ExplainRequest *request) {
    return hypothesis_precision(score) >= request->min_precision &&
           hypothesis_recall(score) >= request->min_recall;
}

static size_t size_of(const EvidenceSample *sample) {
    return sample->view->parts.count + sample->view->input.text.size / 4;
}

static int compare_sizes(const void *left, const void *right) {
    size_t a = size_of(*(EvidenceSample *const *)left);
    size_t b = size_of(*(EvidenceSample *const *)right);
    return a != b ? ORDER(a, b) : compare_samples(left, right);
}

// A large sample costs much and tells little.
static double weight_of(const EvidenceSample *sample, size_t usual_size) {
    return pow(MIN(1, (double)usual_size / (double)size_of(sample)), 3);
}

// Adds the shrunk ones, and about `room` others at even steps.
static void select_from(Arena *arena, EvidenceSamples group, size_t room,
                        EvidenceSamples *selection) {
    if (group.count == 0)
        return;
    array_sort(&group, compare_sizes);
    size_t usual_size = MAX(SMALL_SAMPLE, size_of(group.items[group.count / 4]));
    double total = 0;
    array_each (sample, &group)
        total += weight_of(*sample, usual_size);
    double rate = MIN((double)room / total, 2);
    double due = 1;
    array_each (sample, &group) {
        due += MIN(1, rate * weight_of(*sample, usual_size));
        if (due >= 1 || (*sample)->is_shrunk)
            array_push(arena, selection, *sample);
        due -= due >= 1;
    }
}

static EvidenceSamples select_samples(Arena *arena, const Evidence *evidence,
                                      const HypothesisOptions *options) {
    EvidenceSamples plain[2] = {0};
    EvidenceSamples mispredicted[2] = {0};
    array_each (sample, &evidence->samples)
        array_push(
            arena,
            &((*sample)->was_mispredicted ? mispredicted : plain)[label_of(*sample, options->like)],
            *sample);
    size_t room = options->uses_subject ? SELECTED_WITH_SUBJECT : SELECTED;
    EvidenceSamples selection = {0};
    for (size_t side = 0; side < 2; side++) {
        select_from(arena, plain[side], room, &selection);
        select_from(arena, mispredicted[side], room, &selection);
    }
    return selection;
}

static const Expr *learn_once(Evidence *evidence, const HypothesisOptions *options) {
    Arena *arena = arena_new();
    EvidenceSamples samples = select_samples(arena, evidence, options);
    TrainingSet training = {feature_tables_new(arena, evidence, samples, options->uses_subject),
                            bits_new(arena, samples.count),
                            options->earlier,
                            options->most_atoms,
                            options->is_brief,
                            options->pattern_tries,
                            options->must_cover};
    for (size_t i = 0; i < samples.count; i++)
        if (label_of(samples.items[i], options->like))
            bits_add(training.labels, i);
    const Expr *condition = expr_copy(evidence->arena, learn_condition(&training));
    arena_free(arena);
    return condition;
}

const Expr *hypothesis_learn(Evidence *evidence, HypothesisOptions options) {
    for (size_t pass = 0; pass < MOST_PASSES; pass++) {
        const Expr *condition = learn_once(evidence, &options);
        if (options.earlier && options.uses_subject && evidence->rewriter.error)
            break;
        bool is_unchanged = options.earlier && options.earlier->hash == condition->hash;
        options.earlier = condition;
        if (options.is_brief || is_unchanged || evidence_is_late(evidence))
            break;
        HypothesisScore score =
            hypothesis_test(evidence, condition, evidence->samples, options.like);
        size_t news = 0;
        array_each (sample, &score.wrong) {
            news += !(*sample)->was_mispredicted;
            (*sample)->was_mispredicted = true;
        }
        // Many wrong samples mean that the formula cannot fit them, not that it did not see them.
        if (news == 0 || score.wrong.count > evidence->samples.count / 16)
            break;
    }
    return options.earlier;
}
