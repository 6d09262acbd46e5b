// What the comparisons say for and against each patch. repair/rank/weights.def has the weights.
#include "engine/assess/subject.h"
#include "repair/rank/rank.h"
#include "repair/tuning.h"

#include <math.h>

// An input on which the unedited version does not return is no evidence against a patch.
static void weigh_comparisons(Arena *arena, const AssessSubject *subject, AssessVariant *patch) {
    Appraisal *appraisal = &patch->candidate->appraisal;
    size_t given = subject->corpus.domain.examples.count;
    const Behaviour *worst = NULL;
    Input worst_input = {0};
    size_t abnormal = 0;
    size_t changed_others = 0;
    appraisal->inputs = 0;
    for (size_t i = 0; i < subject->inputs.count; i++) {
        const Comparison *comparison = patch->comparisons[i];
        const Behaviour *own = &comparison->new;
        Input input = subject->inputs.items[i];
        appraisal->inputs += comparison->is_valid;
        appraisal->changed += comparison->differs;
        // A test may well expect the exception.
        if (i < given || !comparison->is_valid)
            continue;
        changed_others += comparison->differs;
        abnormal += own->kind > BEHAVIOUR_RAISES;
        if (comparison->old.kind == BEHAVIOUR_RETURNS && own->kind != BEHAVIOUR_RETURNS &&
            (!worst || own->kind > worst->kind ||
             (own->kind == worst->kind && input.text.size < worst_input.text.size))) {
            worst = own;
            worst_input = input;
        }
    }
    if (worst) {
        patch->candidate->is_dropped = worst->kind > BEHAVIOUR_RAISES;
        appraisal->cost += worst->kind > BEHAVIOUR_RAISES ? rank_weight(FEATURE_NEW_CRASH)
                                                          : rank_weight(FEATURE_NEW_EXCEPTION);
        appraisal->doubt = format(arena, "newly %s on %s", behaviour_show_failure(arena, worst),
                                  behaviour_show_input(subject->theory.reader, arena, worst_input));
    }
    appraisal->cost += abnormal ? rank_weight(FEATURE_ANY_CRASH) : 0;
    appraisal->cost += changed_others == 0 && subject->inputs.count > given
                           ? rank_weight(FEATURE_ONLY_TESTED_INPUTS)
                           : 0;
    appraisal->cost += patch->unreached > subject->unreached ? rank_weight(FEATURE_DEAD_CODE) : 0;
}

// A guess that the unedited version or some patch satisfies on every group is likely to be true.
static void weigh_guesses(const AssessSubject *subject, AssessVariant *patch) {
    Appraisal *appraisal = &patch->candidate->appraisal;
    size_t broken = 0;
    for (size_t guess = 0; guess < subject->guesses.count; guess++) {
        size_t before = subject->guesses.items[guess].violated;
        bool is_likely = before == 0;
        array_each (other, &subject->patches)
            is_likely |= (*other)->subject && (*other)->violations[guess] == 0;
        appraisal->mended += before && patch->violations[guess] == 0;
        appraisal->unmended += patch->violations[guess] > 0;
        broken += is_likely && patch->violations[guess] > 0;
    }
    appraisal->cost += rank_weight(FEATURE_VIOLATED_GUESSES) * (double)MIN(broken, 2);
}

// Relations are met by many functions, and the one that was meant is nearest to the one at hand.
static void weigh_change_sizes(const AssessSubject *subject) {
    size_t least = SIZE_MAX;
    array_each (patch, &subject->patches)
        if ((*patch)->subject)
            least = MIN(least, (*patch)->candidate->appraisal.changed);
    array_each (patch, &subject->patches) {
        Appraisal *appraisal = &(*patch)->candidate->appraisal;
        if ((*patch)->subject)
            appraisal->cost += rank_weight(FEATURE_FOOTPRINT) *
                               log2((double)(appraisal->changed + 1) / (double)(least + 1));
    }
}

void assess_weigh(Arena *arena, const AssessRequest *request, AssessSubject *subject) {
    array_each (patch, &subject->patches) {
        if (!(*patch)->subject)
            continue;
        weigh_comparisons(arena, subject, *patch);
        weigh_guesses(subject, *patch);
    }
    const Config *config = request->request->config;
    if (config->relations.count && !config->cases && !config->reference)
        weigh_change_sizes(subject);
}

// Why the inputs cannot speak for the whole patch, or NULL.
static const char *find_gap(Arena *arena, const AssessCandidate *candidate) {
    const Appraisal *appraisal = &candidate->appraisal;
    if (candidate->trace && candidate->trace->unrun)
        return candidate->trace->unrun;
    if (appraisal->inputs == 0)
        return appraisal->obstacle ? format(arena, "not vetted: %s", appraisal->obstacle)
                                   : "not vetted";
    if (appraisal->not_covered.count)
        return "part of it was not vetted";
    if (appraisal->changed == 0)
        return format(arena, "none of %zu inputs shows what it changes", appraisal->inputs);
    return NULL;
}

void assess_set_strength(Arena *arena, const AssessRequest *request, AssessCandidate *candidate) {
    Appraisal *appraisal = &candidate->appraisal;
    const char *gap = find_gap(arena, candidate);
    const char *weakness =
        appraisal->doubt       ? format(arena, "it %s", appraisal->doubt)
        : gap                  ? gap
        : appraisal->group > 1 ? "a likelier patch passes too"
        : appraisal->rivals && appraisal->cost > RIVALLED_COST
            ? "other patches pass too, and behave otherwise"
        : appraisal->cost > FAIR_COST && !request->is_decided && !request->is_foreign
            ? "so large an edit can fit the tests by chance"
            : NULL;
    double small =
        STRONG_COST - (session_probe_count(request->session) < FEW_PROBES ? FEW_PROBES_MARGIN : 0);
    bool is_strong = !appraisal->rivals && (request->is_decided || appraisal->cost <= small);
    appraisal->strength = weakness ? STRENGTH_WEAK : is_strong ? STRENGTH_STRONG : STRENGTH_FAIR;
    appraisal->reason =
        weakness    ? weakness
        : is_strong ? format(arena, "%s, and no rival or new failure on %zu inputs",
                             request->is_decided ? "meets the specification" : "a small edit",
                             appraisal->inputs)
                    : format(arena, "no new failure on %zu inputs", appraisal->inputs);
}
