// What the comparisons say for and against each patch. repair/rank/weights.def has the weights.
#include "engine/assess/subject.h"
#include "repair/rank/rank.h"
#include "repair/tuning.h"

#include <math.h>

// An input on which the unedited version does not return is no evidence against a patch.
static void weigh_comparisons(Arena *arena, const AssessSubject *subject, AssessVariant *patch) {
    PatchAssessment *assessment = &patch->candidate->assessment;
    size_t given = subject->corpus.domain.examples.count;
    const Behaviour *worst = NULL;
    Input worst_input = {0};
    size_t abnormal = 0;
    size_t changed_others = 0;
    assessment->inputs = 0;
    for (size_t i = 0; i < subject->inputs.count; i++) {
        const Comparison *comparison = patch->comparisons[i];
        const Behaviour *own = &comparison->new;
        Input input = subject->inputs.items[i];
        assessment->inputs += comparison->is_valid;
        assessment->changed += comparison->differs;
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
        patch->candidate->is_dropped |= worst->kind > BEHAVIOUR_RAISES;
        assessment->cost += worst->kind > BEHAVIOUR_RAISES ? rank_weight(FEATURE_NEW_CRASH)
                                                           : rank_weight(FEATURE_NEW_EXCEPTION);
        assessment->doubt =
            assessment->flaw
                ? assessment->doubt
                : format(arena, "newly %s on %s", behaviour_show_failure(arena, worst),
                         behaviour_show_input(subject->environment.reader, arena, worst_input));
    }
    assessment->cost += abnormal ? rank_weight(FEATURE_ANY_CRASH) : 0;
    assessment->cost += changed_others == 0 && subject->inputs.count > given
                            ? rank_weight(FEATURE_ONLY_TESTED_INPUTS)
                            : 0;
    assessment->cost += patch->unreached > subject->unreached ? rank_weight(FEATURE_DEAD_CODE) : 0;
}

// A guess that the unedited version or some patch satisfies on every group is likely to be true.
static void weigh_guesses(const AssessSubject *subject, AssessVariant *patch) {
    PatchAssessment *assessment = &patch->candidate->assessment;
    size_t broken = 0;
    for (size_t guess = 0; guess < subject->guesses.count; guess++) {
        size_t before = subject->guesses.items[guess].violated;
        bool is_likely = before == 0;
        array_each (other, &subject->patches)
            is_likely |= (*other)->subject && (*other)->violations[guess] == 0;
        assessment->mended += before && patch->violations[guess] == 0;
        assessment->unmended += patch->violations[guess] > 0;
        broken += is_likely && patch->violations[guess] > 0;
    }
    assessment->cost += rank_weight(FEATURE_VIOLATED_GUESSES) * (double)MIN(broken, 2);
}

// Relations are met by many functions, and the one that was meant is nearest to the one at hand.
static void weigh_change_sizes(const AssessSubject *subject) {
    size_t least = SIZE_MAX;
    array_each (patch, &subject->patches)
        if ((*patch)->subject)
            least = MIN(least, (*patch)->candidate->assessment.changed);
    array_each (patch, &subject->patches) {
        PatchAssessment *assessment = &(*patch)->candidate->assessment;
        if ((*patch)->subject)
            assessment->cost += rank_weight(FEATURE_FOOTPRINT) *
                                log2((double)(assessment->changed + 1) / (double)(least + 1));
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
    const PatchAssessment *assessment = &candidate->assessment;
    if (candidate->trace && candidate->trace->unrun)
        return candidate->trace->unrun;
    if (assessment->inputs == 0)
        return assessment->obstacle ? format(arena, "not vetted: %s", assessment->obstacle)
                                    : "not vetted";
    if (assessment->not_covered.count)
        return "part of it was not vetted";
    if (assessment->changed == 0)
        return format(arena, "none of %zu inputs shows what it changes", assessment->inputs);
    return NULL;
}

PatchAssessment assess_flaw(Arena *arena, Flaw flaw) {
    return (PatchAssessment){
        STRENGTH_WEAK,       format(arena, "it %s", flaw.phrase),
        .is_doubted = true,  .flaw = flaw_name(flaw.kind),
        .mends_tests = true, .doubt = str_terminated(arena, str_of(flaw.phrase))};
}

void assess_set_strength(Arena *arena, const AssessRequest *request, AssessCandidate *candidate) {
    PatchAssessment *assessment = &candidate->assessment;
    const char *gap = find_gap(arena, candidate);
    const char *weakness =
        assessment->doubt       ? format(arena, "it %s", assessment->doubt)
        : gap                   ? gap
        : assessment->group > 1 ? "a likelier patch passes too"
        : assessment->rivals && assessment->cost > RIVALLED_COST
            ? "other patches pass too, and behave otherwise"
        : assessment->cost > FAIR_COST && !request->is_decided && !request->is_foreign
            ? "so large an edit can fit the tests by chance"
            : NULL;
    double small =
        STRONG_COST - (session_probe_count(request->session) < FEW_PROBES ? FEW_PROBES_MARGIN : 0);
    bool is_strong = !assessment->rivals && (request->is_decided || assessment->cost <= small);
    assessment->strength = weakness ? STRENGTH_WEAK : is_strong ? STRENGTH_STRONG : STRENGTH_FAIR;
    assessment->is_doubted = weakness && (assessment->doubt || !request->is_static);
    assessment->reason =
        weakness    ? weakness
        : is_strong ? format(arena, "%s, and no rival or new failure on %zu inputs",
                             request->is_decided ? "meets the specification" : "a small edit",
                             assessment->inputs)
                    : format(arena, "no new failure on %zu inputs", assessment->inputs);
}
