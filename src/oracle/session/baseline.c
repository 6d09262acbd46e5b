// The suite and the baseline, once they are taken.
#include "oracle/session/private.h"

#include <assert.h>
#include <string.h>

const Suite *session_suite(const Session *session) {
    return &session->suite;
}

size_t session_probe_count(const Session *session) {
    return session->suite.probes.count;
}

const Probe *session_probe(const Session *session, size_t probe) {
    return &session->suite.probes.items[probe];
}

void session_set_probes(Session *session, Arena *arena, Probes probes) {
    Build build = session->baseline.build;
    session->suite.probes = probes;
    session->baseline = session_new_examination(session, arena);
    session->baseline.build = build;
}

void session_record(Session *session, size_t probe, const Outcome *outcome, Judgement judgement) {
    session->baseline.outcomes[probe] = *outcome;
    session->baseline.judgements[probe] = judgement;
}

void session_make_room(Session *session, Arena *arena, size_t probes) {
    size_t count = session->suite.probes.count;
    session->suite.room = count + probes;
    Examination wider = session_new_examination(session, arena);
    memcpy(wider.outcomes, session->baseline.outcomes, count * sizeof *wider.outcomes);
    memcpy(wider.judgements, session->baseline.judgements, count * sizeof *wider.judgements);
    session->baseline.outcomes = wider.outcomes;
    session->baseline.judgements = wider.judgements;
}

void session_add_oracle(Session *session, Arena *arena, const Oracle *oracle,
                        const Outcome *outcome) {
    Suite *suite = &session->suite;
    size_t probe = suite->probes.count;
    assert(probe < suite->room);
    array_push(arena, &suite->probes, (Probe){oracle->name});
    array_push(arena, &suite->oracles, *oracle);
    session->baseline.outcomes[probe] = *outcome;
    session_judge(session, arena, probe, &session->baseline);
}

void session_set_aside(Session *session, size_t probe) {
    session->baseline.judgements[probe].verdict = VERDICT_FLAKY;
}

void session_take_any_status(Session *session, bool takes_any) {
    session->suite.reader.takes_any_status = takes_any;
}

void session_add_note(Session *session, Arena *arena, const char *note) {
    array_push(arena, &session->run_notes, note);
}

void session_set_unsearched(Session *session, Map names) {
    session->unsearched = names;
}

const Examination *session_baseline(const Session *session) {
    return &session->baseline;
}

const Outcome *session_outcome(const Session *session, size_t probe) {
    return &session->baseline.outcomes[probe];
}

Verdict session_verdict(const Session *session, size_t probe) {
    return session->baseline.judgements[probe].verdict;
}

bool session_was_failing(const Session *session, size_t probe) {
    Verdict verdict = session->baseline.judgements[probe].verdict;
    return verdict != VERDICT_PASS && verdict != VERDICT_FLAKY;
}

size_t session_count_failing(const Session *session) {
    size_t count = 0;
    for (size_t probe = 0; probe < session->suite.probes.count; probe++)
        count += session_was_failing(session, probe);
    return count;
}

bool session_is_searched(const Session *session, size_t probe) {
    return !map_get(&session->unsearched, str_of(session_probe(session, probe)->name));
}

size_t session_count_unsearched(const Session *session) {
    return session->unsearched.count;
}

Indexes session_order(const Session *session, Arena *arena) {
    Indexes order = {0};
    for (int passes = 0; passes < 2; passes++) {
        for (size_t probe = 0; probe < session->suite.probes.count; probe++) {
            const Oracle *oracle = suite_oracle(&session->suite, probe);
            if (!(oracle && oracle->is_warm_only) &&
                (passes ? session->baseline.judgements[probe].verdict == VERDICT_PASS
                        : session_was_failing(session, probe)))
                array_push(arena, &order, probe);
        }
    }
    return order;
}

Reports session_skipped(const Session *session) {
    return session->skipped;
}

SetAsides session_tests_set_aside(const Session *session) {
    return session->set_aside;
}

Strings session_denial_notes(const Session *session) {
    return session->denial_notes;
}

Strings session_notes(const Session *session, Arena *arena) {
    Strings notes = {0};
    strings_append(arena, &notes, session_target(session)->notes);
    strings_append(arena, &notes, session->baseline.build.notes);
    strings_append(arena, &notes, session->run_notes);
    return notes;
}

const char *session_why_no_tests(const Session *session) {
    return session->why_no_tests;
}
