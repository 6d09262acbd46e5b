// What an audition says for and against each patch. The weights are in repair/tuning.h.
#include "engine/appraise/audition.h"
#include "engine/exercise.h"
#include "repair/tuning.h"

#include <math.h>

// An input on which the unedited version does not return is no evidence against a patch.
static void weigh_responses(Arena *arena, Audition *audition, Performer *performer) {
    Appraisal *appraisal = &performer->applicant->appraisal;
    size_t given = audition->canvass.domain.examples.count;
    size_t worst = SIZE_MAX;
    size_t abnormal = 0;
    size_t changed_others = 0;
    appraisal->inputs = audition->inputs.count;
    for (size_t i = 0; i < audition->inputs.count; i++) {
        const Response *own = &performer->responses[i];
        bool is_changed = !audition_agree(audition, own, &audition->unedited[i]);
        appraisal->changed += is_changed;
        changed_others += is_changed && i >= given;
        abnormal += i >= given && own->kind > RESPONSE_RAISES;
        // A test may well expect the exception.
        if (i >= given && audition->unedited[i].kind == RESPONSE_RETURNS &&
            own->kind != RESPONSE_RETURNS &&
            (worst == SIZE_MAX || own->kind > performer->responses[worst].kind ||
             (own->kind == performer->responses[worst].kind &&
              audition->inputs.items[i].size < audition->inputs.items[worst].size)))
            worst = i;
    }
    if (worst != SIZE_MAX) {
        const Response *own = &performer->responses[worst];
        performer->applicant->is_dropped = own->kind > RESPONSE_RAISES;
        appraisal->cost += own->kind > RESPONSE_RAISES ? NEW_CRASH_PENALTY : NEW_EXCEPTION_PENALTY;
        appraisal->doubt = format(arena, "newly %.*s on %s", STR_ARG(own->text),
                                  input_show(&session_suite(audition->session)->reader, arena,
                                             audition->inputs.items[worst]));
    }
    appraisal->cost += abnormal ? OLD_CRASH_PENALTY : 0;
    appraisal->cost += changed_others == 0 && audition->inputs.count > given ? SINGLING_PENALTY : 0;
    appraisal->cost += performer->unreached > audition->unreached ? DEAD_CODE_PENALTY : 0;
}

// A guess that the unedited version or some patch satisfies on every group is likely to be true.
static void weigh_guesses(const Audition *audition, Performer *performer) {
    Appraisal *appraisal = &performer->applicant->appraisal;
    size_t broken = 0;
    for (size_t guess = 0; guess < audition->guesses.count; guess++) {
        size_t before = audition->guesses.items[guess].violated;
        bool is_likely = before == 0;
        array_each (other, &audition->performers)
            is_likely |= (*other)->audition && (*other)->violations[guess] == 0;
        appraisal->mended += before && performer->violations[guess] == 0;
        appraisal->unmended += performer->violations[guess] > 0;
        broken += is_likely && performer->violations[guess] > 0;
    }
    appraisal->cost += GUESS_PENALTY * (double)MIN(broken, 2);
}

// Relations are met by many functions, and the one that was meant is nearest to the one at hand.
static void weigh_footprints(const Audition *audition) {
    size_t least = SIZE_MAX;
    array_each (performer, &audition->performers)
        if ((*performer)->audition)
            least = MIN(least, (*performer)->applicant->appraisal.changed);
    array_each (performer, &audition->performers) {
        Appraisal *appraisal = &(*performer)->applicant->appraisal;
        if ((*performer)->audition)
            appraisal->cost +=
                FOOTPRINT_PENALTY * log2((double)(appraisal->changed + 1) / (double)(least + 1));
    }
}

void weigh_performers(Arena *arena, const AppraisalRequest *request, Audition *audition) {
    array_each (performer, &audition->performers) {
        if (!(*performer)->audition)
            continue;
        weigh_responses(arena, audition, *performer);
        weigh_guesses(audition, *performer);
    }
    const Config *config = request->request->config;
    if (config->relations.count && !config->cases && !config->reference)
        weigh_footprints(audition);
}

// Why the inputs cannot speak for the whole patch, or NULL.
static const char *find_gap(Arena *arena, const Applicant *applicant) {
    const Appraisal *appraisal = &applicant->appraisal;
    if (applicant->exercise && applicant->exercise->unrun)
        return applicant->exercise->unrun;
    if (appraisal->inputs == 0)
        return appraisal->obstacle ? format(arena, "not vetted: %s", appraisal->obstacle)
                                   : "not vetted";
    if (appraisal->not_covered.count)
        return "part of it was not vetted";
    if (appraisal->changed == 0)
        return format(arena, "none of %zu inputs shows what it changes", appraisal->inputs);
    return NULL;
}

void weigh_strength(Arena *arena, const AppraisalRequest *request, Applicant *applicant) {
    Appraisal *appraisal = &applicant->appraisal;
    const char *gap = find_gap(arena, applicant);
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
