#include "explain/summary.h"

#include "explain/english.h"
#include "explain/experiment.h"
#include "explain/steer.h"

enum { MOST_KINDS = 4, CLOSER_TRIES = 3 };

typedef struct {
    Sample *simplest;
    size_t count, order;
} Group;

typedef Array(Group) Groups;

static int compare_groups(const void *left, const void *right) {
    const Group *a = left;
    const Group *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->order, b->order);
}

static Groups group_by_manners(Evidence *evidence) {
    Groups groups = {0};
    array_each (sample, &evidence->sides[true]) {
        Group *group = NULL;
        array_each (known, &groups)
            group = samples_are_alike(known->simplest, *sample) ? known : group;
        if (!group) {
            array_push(evidence->arena, &groups, (Group){*sample, .order = groups.count});
            group = &array_last(&groups);
        }
        group->count++;
        group->simplest = sample_is_simpler(*sample, group->simplest) ? *sample : group->simplest;
    }
    array_sort(&groups, compare_groups);
    return groups;
}

static const char *clause_for(Evidence *evidence, const Phrase *truth, const Sample *like) {
    if (evidence_has_ended(evidence))
        return NULL;
    Aim aim = {truth, like, truth->atoms + GIST_ATOMS, .uses_subject = truth->needs_subject};
    const Phrase *clause = hypothesis_learn(evidence, aim);
    // No round tests it, so one that has grown much is more likely to be wrong than exact.
    aim.is_brief = true;
    if (clause->atoms > truth->atoms + 1)
        clause = hypothesis_learn(evidence, aim);
    HypothesisRecord record = hypothesis_test(evidence, clause, evidence->samples, like);
    return record_meets_floors(&record, evidence->question) ? english_of(evidence->arena, clause)
                                                            : NULL;
}

static Sample *shrunk(Evidence *evidence, Sample *sample, const Phrase *truth) {
    return sample->is_core ? sample : experiment_shrink(evidence, sample, truth);
}

static const Sample *closest_same(Evidence *evidence, const Sample *changed, const Phrase *truth) {
    for (size_t i = 0; i < CLOSER_TRIES && evidence->question->effort == EFFORT_FULL; i++)
        evidence_try_new(evidence, steer_step(&evidence->writer, changed->view, truth, false));
    const Sample *best = NULL;
    size_t least = SIZE_MAX;
    array_each (sample, &evidence->sides[false]) {
        size_t gap = str_differing_size(changed->view->input.text, (*sample)->view->input.text);
        if (gap < least || (gap == least && sample_is_simpler(*sample, best))) {
            best = *sample;
            least = gap;
        }
    }
    return best;
}

static void add_pair(Evidence *evidence, const Sample *changed, const Phrase *truth,
                     Explanation *explanation) {
    array_each (pair, &explanation->pairs)
        if (pair->changed.comparison == changed->comparison)
            return;
    if (explanation->pairs.count < SHOWN)
        array_push(
            evidence->arena, &explanation->pairs,
            (MinimalPair){witness_of(changed), witness_of(closest_same(evidence, changed, truth))});
}

// One pair for each way to meet the formula, where no pair so far shows it.
static void add_pairs_of_ways(Evidence *evidence, const Phrase *truth, Explanation *explanation) {
    Writer *writer = &evidence->writer;
    for (size_t i = 0; truth->say == SAY_OR && i < truth->operands.count; i++) {
        const Phrase *way = phrase_operand(truth, i);
        bool is_shown = explanation->pairs.count == SHOWN;
        array_each (pair, &explanation->pairs)
            is_shown |= steer_holds(writer, evidence_try(evidence, pair->changed.input)->view, way);
        Sample *simplest = NULL;
        array_each (sample, &evidence->sides[true])
            if (!is_shown && (!simplest || sample_is_simpler(*sample, simplest)) &&
                steer_holds(writer, (*sample)->view, way))
                simplest = *sample;
        if (simplest)
            add_pair(evidence, shrunk(evidence, simplest, way), truth, explanation);
    }
}

void summary_add(Evidence *evidence, const Phrase *truth, Explanation *explanation) {
    Groups groups = group_by_manners(evidence);
    bool is_full = evidence->question->effort == EFFORT_FULL;
    for (size_t i = 0; i < groups.count; i++) {
        Sample *example = groups.items[i].simplest;
        bool is_told = i < (is_full ? MOST_KINDS : 1);
        example = is_told ? shrunk(evidence, example, NULL) : example;
        const Comparison *comparison = example->comparison;
        Transition kind = {comparison->old.termination, comparison->new.termination, NULL,
                           groups.items[i].count, witness_of(example)};
        if (groups.count == 1)
            kind.english = explanation->status == EXPLAINED ? explanation->english : NULL;
        else if (is_told && is_full)
            kind.english = clause_for(evidence, truth, example);
        array_push(evidence->arena, &explanation->kinds, kind);
        if (is_told)
            add_pair(evidence, example, truth, explanation);
    }
    if (is_full)
        add_pairs_of_ways(evidence, truth, explanation);
}
