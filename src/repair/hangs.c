#include "repair/hangs.h"

#include "oracle/hindrance.h"
#include "repair/loops.h"

// Some loops that seem endless do end. The more probes pass, the likelier that is than a fault, so
// each one that passes buys this much waiting for such a loop.
static const double seconds_per_pass = 0.2;

bool hangs_may_be_slow(const Outcome *outcome) {
    return outcome->ending == ENDING_TIMEOUT && !outcome->lacks_memory &&
           !outcome->is_past_own_limit;
}

static bool is_unsettled(const Lab *lab, const Examination *examination, size_t probe) {
    static const double nearly = 0.9;
    const Outcome *outcome = &examination->outcomes[probe];
    return examination->judgements[probe].verdict == VERDICT_TIMEOUT &&
           !suite_made_duty(&lab->suite, probe) && hangs_may_be_slow(outcome) &&
           outcome->seconds < nearly * lab_longest_limit(lab);
}

// `hangs` is by probe, here and below: whether it is taken to hang.
static Indexes unsettled(const Lab *lab, Arena *arena, const Examination *examination,
                         const bool *hangs) {
    Indexes probes = {0};
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
        if (!hangs[probe] && is_unsettled(lab, examination, probe))
            array_push(arena, &probes, probe);
    return probes;
}

static size_t longest_run(const Examination *examination, Indexes probes) {
    size_t longest = probes.items[0];
    array_each (probe, &probes)
        if (examination->outcomes[*probe].seconds > examination->outcomes[longest].seconds)
            longest = *probe;
    return longest;
}

static double patience_for_loop(const Lab *lab) {
    double seconds = 0;
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
        seconds += lab->baseline.judgements[probe].verdict == VERDICT_PASS ? seconds_per_pass : 0;
    return MIN(seconds, lab_patient_limit(lab));
}

static Error *mark_endless(const Lab *lab, Arena *arena, Examination *examination, bool *hangs) {
    Indexes suspects = unsettled(lab, arena, examination, hangs);
    Probes probes = {0};
    array_each (probe, &suspects)
        array_push(arena, &probes, lab->suite.probes.items[*probe]);
    LoopFinding *findings;
    TRY(loops_find_endless(lab, arena, examination->build.files, probes, &findings));
    Indexes endless = {0};
    for (size_t i = 0; i < suspects.count; i++) {
        size_t probe = suspects.items[i];
        const Outcome *outcome = &findings[i].outcome;
        // Undefined behaviour may hang one build and only spoil the answer of another.
        hangs[probe] = suite_duty(&lab->suite, probe) && findings[i].has_ended &&
                       suite_judge(&lab->suite, arena, probe, outcome).verdict != VERDICT_PASS;
        if (findings[i].is_endless)
            array_push(arena, &endless, probe);
    }
    if (endless.count == 0)
        return NULL;
    size_t first = longest_run(examination, endless);
    if (patience_for_loop(lab) > 2 * examination->outcomes[first].seconds)
        TRY(lab_examine_again(lab, arena, (Indexes){&first, 1}, patience_for_loop(lab),
                              examination));
    array_each (probe, &endless)
        hangs[*probe] = examination->outcomes[first].ending == ENDING_TIMEOUT;
    return NULL;
}

// A test that was cut short may have left others without what it sets up, so they all run again.
static Indexes with_other_tests(const Lab *lab, Arena *arena, const Examination *examination,
                                Indexes slow, const bool *hangs) {
    bool has_test = !suite_duty(&lab->suite, slow.items[0]);
    Indexes probes = {0};
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++) {
        Verdict verdict = examination->judgements[probe].verdict;
        bool is_other = has_test && !suite_duty(&lab->suite, probe) && verdict < VERDICT_TIMEOUT;
        if (!hangs[probe] && (is_other || is_unsettled(lab, examination, probe)))
            array_push(arena, &probes, probe);
    }
    return probes;
}

Error *hangs_settle(const Lab *lab, Arena *arena, Examination *examination) {
    bool *hangs = NEW_ARRAY(arena, bool, lab->suite.probes.count);
    if (unsettled(lab, arena, examination, hangs).count == 0)
        return NULL;
    TRY(mark_endless(lab, arena, examination, hangs));
    // Runners give less time to the tests that follow a hang, so one run may not settle all.
    for (Indexes slow; (slow = unsettled(lab, arena, examination, hangs)).count;) {
        Indexes probes = with_other_tests(lab, arena, examination, slow, hangs);
        Error *error = lab_examine_again(lab, arena, probes, lab_longest_limit(lab), examination);
        if (error && error->kind == ERROR_STOPPED)
            return error_new(arena, ERROR_STOPPED,
                             "give it a larger --budget, or set `timeout` in darn.yml if it hangs",
                             "darn was stopped while it waited for %s, which may be only slow",
                             lab->suite.probes.items[slow.items[0]].name);
        TRY(error);
        hangs[longest_run(examination, slow)] = true;
    }
    return NULL;
}

Error *hangs_take_baseline(Lab *lab, Arena *arena, Sources files, bool is_hasty) {
    TRY(lab_take_baseline(lab, arena, files, is_hasty));
    // A slow test may meet a denial only in its longer run.
    hindrance_listen(lab);
    TRY(hangs_settle(lab, arena, &lab->baseline));
    return hindrance_reconsider(lab, arena);
}
