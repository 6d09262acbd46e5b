#include "repair/localise/hangs.h"

#include "oracle/session/denied.h"
#include "repair/localise/loops.h"

static const double nearly = 0.9; // of a time limit

bool hangs_may_be_slow(const Outcome *outcome) {
    return outcome->ending == ENDING_TIMEOUT && !outcome->lacks_memory &&
           !outcome->is_past_own_limit;
}

static bool is_unsettled(const Session *session, size_t probe) {
    const Outcome *outcome = session_outcome(session, probe);
    return session_verdict(session, probe) == VERDICT_TIMEOUT &&
           !suite_made_oracle(session_suite(session), probe) && hangs_may_be_slow(outcome) &&
           outcome->seconds < nearly * session_longest_limit(session);
}

// `hangs` is by probe, here and below: whether it is taken to hang. `with_tests` adds the tests
// that ended, since one that was cut short may have left them without what it sets up.
static Indexes unsettled(const Session *session, Arena *arena, const bool *hangs, bool with_tests) {
    Indexes probes = {0};
    for (size_t probe = 0; probe < session_probe_count(session); probe++) {
        bool is_added = with_tests && !suite_oracle(session_suite(session), probe) &&
                        session_verdict(session, probe) < VERDICT_TIMEOUT;
        if (!hangs[probe] && (is_added || is_unsettled(session, probe)))
            array_push(arena, &probes, probe);
    }
    return probes;
}

static size_t longest_run(const Session *session, Indexes probes) {
    size_t longest = probes.items[0];
    array_each (probe, &probes)
        if (session_outcome(session, *probe)->seconds > session_outcome(session, longest)->seconds)
            longest = *probe;
    return longest;
}

// One of the probes that only seem endless gets the next longer limit, as far as the budget allows.
// If it does not end, they are all presumed to hang.
static Error *wait_for_one(Session *session, Arena *arena, Indexes doubtful, bool *hangs) {
    size_t first = longest_run(session, doubtful);
    double spent = session_outcome(session, first)->seconds;
    double patient = session_patient_limit(session);
    double seconds = MIN(spent < nearly * patient ? patient : session_longest_limit(session),
                         stop_seconds_left(session_stop(session)) / 2);
    array_each (probe, &doubtful)
        hangs[*probe] = *probe != first;
    Indexes probes = {&first, 1};
    if (!suite_oracle(session_suite(session), first))
        probes = unsettled(session, arena, hangs, true);
    if (seconds > spent)
        TRY(session_run_again(session, arena, probes, seconds));
    array_each (probe, &doubtful)
        hangs[*probe] = session_outcome(session, first)->ending == ENDING_TIMEOUT;
    return NULL;
}

static Error *mark_endless(Session *session, Arena *arena, bool *hangs, Indexes *doubtful) {
    Indexes suspects = unsettled(session, arena, hangs, false);
    Probes probes = {0};
    array_each (probe, &suspects)
        array_push(arena, &probes, *session_probe(session, *probe));
    LoopFinding *findings;
    TRY(loops_find_endless(session, arena, session_baseline(session)->build.files, probes,
                           &findings));
    for (size_t i = 0; i < suspects.count; i++) {
        size_t probe = suspects.items[i];
        const Outcome *outcome = &findings[i].outcome;
        // Undefined behaviour may hang one build and only spoil the answer of another.
        hangs[probe] =
            suite_oracle(session_suite(session), probe) && findings[i].has_ended &&
            suite_judge(session_suite(session), arena, probe, outcome).verdict != VERDICT_PASS;
        hangs[probe] |= findings[i].is_endless;
        if (!hangs[probe] && findings[i].seems_endless)
            array_push(arena, doubtful, probe);
    }
    return doubtful->count ? wait_for_one(session, arena, *doubtful, hangs) : NULL;
}

static Error *settle(Session *session, Arena *arena, Strings *presumed) {
    bool *hangs = NEW_ARRAY(arena, bool, session_probe_count(session));
    if (unsettled(session, arena, hangs, false).count == 0)
        return NULL;
    Indexes doubtful = {0};
    TRY(mark_endless(session, arena, hangs, &doubtful));
    array_each (probe, &doubtful)
        if (hangs[*probe] && is_unsettled(session, *probe))
            array_push(arena, presumed, session_probe(session, *probe)->name);
    // Runners give less time to the tests that follow a hang, so one run may not settle all.
    for (Indexes slow; (slow = unsettled(session, arena, hangs, false)).count;) {
        bool is_test = !suite_oracle(session_suite(session), slow.items[0]);
        Indexes probes = unsettled(session, arena, hangs, is_test);
        Error *error = session_run_again(session, arena, probes, session_longest_limit(session));
        if (error && error->kind == ERROR_STOPPED)
            return error_new(arena, ERROR_STOPPED,
                             "give it a larger --budget, or set `timeout` in darn.yml if it hangs",
                             "darn was stopped while it waited for %s, which may be only slow",
                             session_probe(session, slow.items[0])->name);
        TRY(error);
        hangs[longest_run(session, slow)] = true;
    }
    return NULL;
}

Error *hangs_settle_baseline(Session *session, Arena *arena, Strings *presumed) {
    // A slow test may meet a denial only in its longer run.
    denied_start_recording(session);
    TRY(settle(session, arena, presumed));
    if (presumed->count)
        session_add_note(
            session, arena,
            format(arena,
                   "%s%s ran out of time in a loop that may yet end, so it is only presumed "
                   "to hang. If it is slow, set a longer `timeout` in darn.yml.",
                   presumed->items[0],
                   presumed->count > 1 ? format(arena, ", like %zu more,", presumed->count - 1)
                                       : ""));
    return denied_set_aside_more(session, arena);
}

Error *hangs_take_baseline(Session *session, Arena *arena, Sources files, bool is_hasty) {
    TRY(session_take_baseline(session, arena, files, is_hasty));
    return hangs_settle_baseline(session, arena, &(Strings){0});
}
