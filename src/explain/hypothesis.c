// The learner sees a bounded selection of the samples. Those of the rest that its formula gets
// wrong join the selection, and it learns again.
#include "explain/hypothesis.h"

#include "explain/learn.h"
#include "explain/steer.h"

#include <math.h>

enum { MOST_PASSES = 3 };

static bool label_of(const Sample *sample, const Sample *like) {
    return sample->differs && (!like || samples_are_alike(sample, like));
}

static int compare_samples(const void *left, const void *right) {
    const Sample *a = *(Sample *const *)left;
    const Sample *b = *(Sample *const *)right;
    return sample_is_simpler(b, a) - sample_is_simpler(a, b);
}

HypothesisRecord hypothesis_test(Evidence *evidence, const Phrase *truth, Samples samples,
                                 const Sample *like) {
    HypothesisRecord record = {0};
    array_each (sample, &samples) {
        bool holds = steer_holds(&evidence->writer, (*sample)->view, truth);
        bool label = label_of(*sample, like);
        // What could not be evaluated counts for nothing.
        if (truth->needs_subject && evidence->writer.error)
            break;
        record.hits += holds && label;
        record.alarms += holds && !label;
        record.misses += !holds && label;
        if (holds != label)
            array_push(evidence->arena, &record.wrong, *sample);
    }
    array_sort(&record.wrong, compare_samples);
    return record;
}

double record_precision(const HypothesisRecord *record) {
    size_t held = record->hits + record->alarms;
    return held ? (double)record->hits / (double)held : NAN;
}

double record_recall(const HypothesisRecord *record) {
    size_t differing = record->hits + record->misses;
    return differing ? (double)record->hits / (double)differing : NAN;
}

bool record_meets_floors(const HypothesisRecord *record, const Question *question) {
    return record_precision(record) >= question->min_precision &&
           record_recall(record) >= question->min_recall;
}

static size_t size_of(const Sample *sample) {
    return sample->view->parts.count + sample->view->input.text.size / 4;
}

static int compare_sizes(const void *left, const void *right) {
    size_t a = size_of(*(Sample *const *)left);
    size_t b = size_of(*(Sample *const *)right);
    return a != b ? ORDER(a, b) : compare_samples(left, right);
}

// A large sample costs much and tells little.
static double weight_of(const Sample *sample, size_t usual_size) {
    return pow(MIN(1, (double)usual_size / (double)size_of(sample)), 3);
}

// Adds the shrunk ones, and about `room` others at even steps.
static void select_from(Arena *arena, Samples group, size_t room, Samples *selection) {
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
        if (due >= 1 || (*sample)->is_core)
            array_push(arena, selection, *sample);
        due -= due >= 1;
    }
}

static Samples select_samples(Arena *arena, const Evidence *evidence, const Aim *aim) {
    Samples plain[2] = {0};
    Samples telling[2] = {0};
    array_each (sample, &evidence->samples)
        array_push(arena, &((*sample)->is_telling ? telling : plain)[label_of(*sample, aim->like)],
                   *sample);
    size_t room = aim->uses_subject ? SELECTED_WITH_SUBJECT : SELECTED;
    Samples selection = {0};
    for (size_t side = 0; side < 2; side++) {
        select_from(arena, plain[side], room, &selection);
        select_from(arena, telling[side], room, &selection);
    }
    return selection;
}

static const Phrase *learn_once(Evidence *evidence, const Aim *aim) {
    Arena *arena = arena_new();
    Samples samples = select_samples(arena, evidence, aim);
    Lesson lesson = {tables_new(arena, evidence, samples, aim->uses_subject),
                     bits_new(arena, samples.count),
                     aim->earlier,
                     aim->most_atoms,
                     aim->is_brief,
                     aim->pattern_tries};
    for (size_t i = 0; i < samples.count; i++)
        if (label_of(samples.items[i], aim->like))
            bits_add(lesson.labels, i);
    const Phrase *truth = phrase_copy(evidence->arena, learn(&lesson));
    arena_free(arena);
    return truth;
}

const Phrase *hypothesis_learn(Evidence *evidence, Aim aim) {
    for (size_t pass = 0; pass < MOST_PASSES; pass++) {
        const Phrase *truth = learn_once(evidence, &aim);
        if (aim.earlier && aim.uses_subject && evidence->writer.error)
            break;
        bool is_unchanged = aim.earlier && aim.earlier->hash == truth->hash;
        aim.earlier = truth;
        if (aim.is_brief || is_unchanged || evidence_is_late(evidence))
            break;
        HypothesisRecord record = hypothesis_test(evidence, truth, evidence->samples, aim.like);
        size_t news = 0;
        array_each (sample, &record.wrong) {
            news += !(*sample)->is_telling;
            (*sample)->is_telling = true;
        }
        // Many wrong samples mean that the formula cannot fit them, not that it did not see them.
        if (news == 0 || record.wrong.count > evidence->samples.count / 16)
            break;
    }
    return aim.earlier;
}
