// Each round runs new inputs that test the hypothesis. If it gets some wrong, they are shrunk and
// surrounded with neighbours, and a new one is learnt. One that passes a round sits a longer exam
// on inputs that nothing has been learnt from, and the last exam gives the figures that are
// reported.
#include "explain/explain.h"

#include "explain/english.h"
#include "explain/experiment.h"
#include "explain/formula_private.h"
#include "explain/summary.h"

#include <math.h>

typedef struct {
    Evidence evidence;
    const Phrase *truth;
    const Phrase *plain; // the last hypothesis before the subject's results were allowed
    size_t pattern_tries, subject_round;
    Map pinned;
    size_t round, stalls;

    Samples exam; // of the current hypothesis, or empty
} Inquiry;

const char *explain_status_name(ExplainStatus status) {
    static const char *const names[] = {
        [EXPLAINED] = "explained",
        [UNEXPLAINED] = "unexplained",
        [NO_DIFFERENCE] = "no-difference",
        [NOT_EXERCISED] = "not-exercised",
    };
    return names[status];
}

static void relearn(Inquiry *inquiry, bool is_brief) {
    Aim aim = {inquiry->truth,
               NULL,
               inquiry->evidence.allowance.atoms,
               is_brief,
               inquiry->plain != NULL,
               &inquiry->pattern_tries};
    inquiry->truth = hypothesis_learn(&inquiry->evidence, aim);
    inquiry->exam = (Samples){0};
}

// Tests the hypothesis on the samples from `first` on, and notes those that it gets wrong.
static HypothesisRecord check_from(Inquiry *inquiry, size_t first) {
    Evidence *evidence = &inquiry->evidence;
    Samples samples = {evidence->samples.items + first, evidence->samples.count - first};
    HypothesisRecord record = hypothesis_test(evidence, inquiry->truth, samples, NULL);
    array_each (sample, &record.wrong)
        (*sample)->is_telling = true;
    return record;
}

static bool needs_other_atoms(Inquiry *inquiry) {
    return inquiry->truth->atoms >= MANY_ATOMS || check_from(inquiry, 0).wrong.count > 0;
}

static void revise(Inquiry *inquiry) {
    Evidence *evidence = &inquiry->evidence;
    relearn(inquiry, false);
    if (!inquiry->plain && inquiry->round >= inquiry->subject_round &&
        evidence->question->effort == EFFORT_FULL && !evidence_is_late(evidence) &&
        needs_other_atoms(inquiry)) {
        inquiry->plain = inquiry->truth;
        inquiry->subject_round = inquiry->round + SUBJECT_ROUND;
        relearn(inquiry, false);
        inquiry->plain = inquiry->truth->needs_subject ? inquiry->plain : NULL;
    }
    for (size_t i = 0; i < 2 && !evidence_is_late(evidence); i++) {
        size_t before = evidence->samples.count;
        experiment_pin(evidence, inquiry->truth, &inquiry->pinned);
        if (check_from(inquiry, before).wrong.count == 0)
            break;
        relearn(inquiry, false);
    }
}

// Looks closely at the simplest miss and the simplest false alarm.
static void look_into(Inquiry *inquiry, Samples wrong) {
    Evidence *evidence = &inquiry->evidence;
    size_t before = evidence->samples.count;
    bool is_done[2] = {0};
    array_each (sample, &wrong) {
        if (is_done[(*sample)->differs] || evidence_is_late(evidence))
            continue;
        is_done[(*sample)->differs] = true;
        Sample *core = experiment_shrink(evidence, *sample, inquiry->truth);
        experiment_around(evidence, core,
                          evidence_affordable(evidence, evidence->allowance.round / 6));
    }
    check_from(inquiry, before);
}

static void open_inquiry(Inquiry *inquiry) {
    Evidence *evidence = &inquiry->evidence;
    Sample *first = evidence->sides[true].items[0];
    experiment_draw(evidence, NULL, evidence_affordable(evidence, evidence->allowance.opening));
    array_each (sample, &evidence->sides[true])
        first = sample_is_simpler(*sample, first) ? *sample : first;
    if (!evidence_is_late(evidence))
        experiment_shrink(evidence, first, NULL);
    first->is_core = true;
    revise(inquiry);
}

static bool was_bad(Inquiry *inquiry, const HypothesisRecord *round) {
    double wrong = (double)round->wrong.count;
    return wrong > bad_forecast * (wrong + (double)round->hits) ||
           (double)check_from(inquiry, 0).wrong.count >
               bad_fit * (double)inquiry->evidence.samples.count;
}

static void refine(Inquiry *inquiry) {
    Evidence *evidence = &inquiry->evidence;
    const Allowance *allowance = &evidence->allowance;
    while (inquiry->round < evidence->question->rounds && inquiry->stalls < allowance->stalls &&
           !evidence_is_late(evidence)) {
        inquiry->round++;
        size_t before = evidence->samples.count;
        experiment_draw(evidence, inquiry->truth, evidence_affordable(evidence, allowance->round));
        HypothesisRecord record = check_from(inquiry, before);
        if (record.wrong.count == 0) {
            inquiry->exam = experiment_draw(evidence, inquiry->truth, allowance->exam);
            record = check_from(inquiry, before);
        }
        if (record.wrong.count == 0 || (inquiry->exam.count > 0 && evidence_is_late(evidence)))
            return;
        look_into(inquiry, record.wrong);
        revise(inquiry);
        inquiry->stalls = was_bad(inquiry, &record) ? inquiry->stalls + 1 : 0;
    }
    if (evidence_has_ended(evidence))
        return;
    // No exact formula is in sight, so atoms that only remember a few inputs are dropped.
    if (inquiry->truth->atoms > GIST_ATOMS &&
        (inquiry->stalls > 0 || check_from(inquiry, 0).wrong.count > 0))
        relearn(inquiry, true);
    inquiry->exam = experiment_draw(evidence, inquiry->truth, allowance->exam);
}

static void measure(Inquiry *inquiry, Explanation *explanation) {
    Evidence *evidence = &inquiry->evidence;
    Samples samples = inquiry->exam;
    HypothesisRecord record = hypothesis_test(evidence, inquiry->truth, samples, NULL);
    HypothesisRecord all = hypothesis_test(evidence, inquiry->truth, evidence->samples, NULL);
    explanation->are_fresh = samples.count >= FEWEST_MEASURED && record.hits + record.misses > 0;
    if (!explanation->are_fresh && !evidence->is_stopped) {
        samples = evidence->samples;
        record = all;
    }
    if (explanation->are_fresh || !evidence->is_stopped) {
        explanation->measured = samples.count;
        explanation->precision = record_precision(&record);
        explanation->recall = record_recall(&record);
    }
    bool is_good = explanation->measured > 0 && record_meets_floors(&record, evidence->question);
    explanation->status = is_good ? EXPLAINED : UNEXPLAINED;
    for (size_t i = 0; i < MIN(all.wrong.count, SHOWN); i++)
        array_push(evidence->arena, &explanation->counterexamples, witness_of(all.wrong.items[i]));
}

static const char *gist_of(Evidence *evidence) {
    const Phrase *gist =
        hypothesis_learn(evidence, (Aim){.most_atoms = GIST_ATOMS, .is_brief = true});
    HypothesisRecord record = hypothesis_test(evidence, gist, evidence->samples, NULL);
    return gist->atoms > 0 && MIN(record_precision(&record), record_recall(&record)) >= gist_floor
               ? english_of(evidence->arena, gist)
               : NULL;
}

static const Formula *formula_of(Evidence *evidence, const Phrase *truth) {
    return arena_copy(evidence->arena, &(Formula){evidence->schema, truth}, sizeof(Formula));
}

static void conclude(Inquiry *inquiry, Explanation *explanation) {
    Evidence *evidence = &inquiry->evidence;
    const Phrase *truth = inquiry->truth;
    measure(inquiry, explanation);
    explanation->rounds = inquiry->round;
    explanation->everything_differs =
        evidence->sides[false].count == 0 && evidence->samples.count > 1;
    // "Never" is no explanation of inputs that differ.
    if (truth->atoms > 0 || truth->say == SAY_AND) {
        explanation->formula = formula_of(evidence, truth);
        explanation->english = english_of(evidence->arena, truth);
        explanation->isla = formula_isla(evidence->arena, explanation->formula);
    }
    explanation->needs_subject = truth->needs_subject;
    if (truth->needs_subject)
        explanation->approximation = formula_of(evidence, inquiry->plain);
    if (phrase_mentions(truth, SAY_MATCHES) && !evidence_has_ended(evidence))
        explanation->gist = gist_of(evidence);
    summary_add(evidence, truth, explanation);
}

Error *explain(Arena *arena, const Question *question, Explanation *explanation) {
    Inquiry inquiry = {.pattern_tries = question->effort == EFFORT_FULL ? PATTERN_TRIES : 1,
                       .subject_round = SUBJECT_ROUND};
    Evidence *evidence = &inquiry.evidence;
    *explanation = (Explanation){.precision = NAN, .recall = NAN};
    evidence_open(arena, question, evidence);
    trigger_search(evidence);
    if (evidence->sides[true].count > 0) {
        open_inquiry(&inquiry);
        refine(&inquiry);
        conclude(&inquiry, explanation);
    } else if (evidence->stray.comparison) {
        explanation->status = UNEXPLAINED;
        array_push(arena, &explanation->pairs, (MinimalPair){evidence->stray});
    } else {
        explanation->status = evidence->reached > 0 ? NO_DIFFERENCE : NOT_EXERCISED;
    }
    if (question->effort == EFFORT_FULL && evidence->samples.count)
        explanation->plot = plot_make(evidence, inquiry.truth);
    size_t strays = evidence->stray.comparison != NULL;
    explanation->tried = evidence->samples.count + strays;
    explanation->reached = evidence->reached + strays;
    explanation->differing = evidence->sides[true].count + strays;
    evidence_has_ended(evidence);
    explanation->was_stopped = evidence->is_stopped || evidence->was_hurried;
    Error *error = error_copy(arena, evidence->error);
    evidence_close(evidence);
    return error;
}

bool explanation_has_misses(const Explanation *explanation) {
    array_each (witness, &explanation->counterexamples)
        if (witness->comparison->differs)
            return true;
    return explanation->recall < 1;
}
