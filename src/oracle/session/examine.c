// Plain runs of a variant: built and run the user's own way, in fresh processes.
#include "oracle/session/private.h"

#include "run/diagnostics.h"
#include "run/missing.h"

enum { LOG_LIMIT = 4000 };

// A probe that nearly ran out of time in the first run must not do so now by chance.
static double examination_limit(const Session *session, Indexes probes) {
    double seconds = session_hasty_limit(session);
    array_each (probe, &probes)
        if (session->baseline.outcomes[*probe].ending != ENDING_TIMEOUT)
            seconds = MAX(seconds, SESSION_SLOWDOWN * session->baseline.outcomes[*probe].seconds);
    return seconds;
}

Examination session_new_examination(const Session *session, Arena *arena) {
    size_t count = suite_room(&session->suite);
    Examination examination = {.outcomes = NEW_ARRAY(arena, Outcome, count),
                               .judgements = NEW_ARRAY(arena, Judgement, count)};
    for (size_t i = 0; i < count; i++)
        examination.judgements[i] = (Judgement){VERDICT_BROKEN, 1};
    return examination;
}

void session_judge(const Session *session, Arena *arena, size_t probe, Examination *examination) {
    examination->judgements[probe] =
        suite_judge(&session->suite, arena, probe, &examination->outcomes[probe]);
    examination->failing += examination->judgements[probe].verdict != VERDICT_PASS;
}

Error *session_run_probes(const Session *session, Lane *lane, Arena *arena, const Build *build,
                          Indexes probes, double seconds, Outcome *outcomes) {
    PlainRun run = {.seconds = seconds,
                    .output_limit = suite_output_limit(&session->suite, probes.items[0]),
                    .is_patient = seconds >= session_patient_limit(session),
                    .is_selective = session->is_selective};
    array_each (probe, &probes)
        array_push(arena, &run.probes, session->suite.probes.items[*probe]);
    Reports reports = {0};
    Error *error = lane_run_plain(lane, arena, build, &run, &reports);
    if (error && !(error->kind == ERROR_PROJECT && !suite_oracle(&session->suite, probes.items[0])))
        return error;
    Map by_name = {0};
    array_each (report, &reports)
        map_put(arena, &by_name, str_of(report->probe.name), &report->outcome);
    Outcome missing = {ENDING_EXIT, 1, .output = str_of(error ? error->message : "did not run")};
    array_each (probe, &probes) {
        const Outcome *outcome =
            map_get(&by_name, str_of(session->suite.probes.items[*probe].name));
        outcomes[*probe] = outcome ? *outcome : missing;
    }
    return NULL;
}

Error *session_build_error(const Session *session, Arena *arena, const Build *build) {
    Str log = diagnostics_excerpt(arena, build->log, LOG_LIMIT);
    // A configure step also reports what it can do without, ahead of its error.
    Missing missing = missing_dependency(arena, diagnostics_from_first_error(log));
    return error_new(
        arena, ERROR_PROJECT,
        missing.kind ? missing_remedy(arena, missing)
                     : "correct the first error above; darn works only on code that builds",
        "the %s does not build:\n%.*s",
        session_runner(session)->runs_tests ? "project" : session->shared->target.title,
        STR_ARG(log));
}

Error *session_build_variant(const Session *session, Lane *lane, Arena *arena, Build *build) {
    TRY(lane_build(lane, arena, build));
    return build->succeeded ? NULL : session_build_error(session, arena, build);
}

Error *session_run_input(const Session *session, Lane *lane, Arena *arena, const Build *build,
                         const Probe *probe, Outcome *outcome) {
    Probe copy = *probe;
    Reports reports = {0};
    PlainRun run = {{&copy, 1}, session_hasty_limit(session), INPUT_OUTPUT_LIMIT};
    TRY(lane_run_plain(lane, arena, build, &run, &reports));
    *outcome = reports.count ? reports.items[0].outcome : (Outcome){.is_broken = true};
    return NULL;
}

typedef struct {
    const Session *session;
    Lane *lane;
    const Build *build;
} PlainInputRun;

static Error *run_plain_input(void *context, Arena *arena, Input input, Outcome *outcome) {
    const PlainInputRun *plain = context;
    Probe probe;
    *outcome = (Outcome){ENDING_OVERFLOW};
    return subject_probe(arena, session_target(plain->session), input, &probe)
               ? NULL
               : session_run_input(plain->session, plain->lane, arena, plain->build, &probe,
                                   outcome);
}

Error *session_run_oracle(const Session *session, Lane *lane, Arena *arena,
                          Examination *examination, const Oracle *oracle, Outcome *outcome) {
    PlainInputRun plain = {session, lane, &examination->build};
    OutcomeMemo *memo = &examination->memo;
    *memo = (OutcomeMemo){&plain, run_plain_input, arena, .outcomes = memo->outcomes};
    Error *error = oracle_run(oracle, &session->suite.reader, arena, memo, true, outcome);
    memo->context = NULL;
    return error;
}

Error *session_examine(const Session *session, Lane *lane, Arena *arena, Sources files,
                       Indexes order, bool stops_early, Examination *examination) {
    *examination = session_new_examination(session, arena);
    examination->build.files = files;
    for (size_t i = 0; session->is_selective && i < order.count; i++)
        array_push(arena, &examination->build.wanted, session->suite.probes.items[order.items[i]]);
    TRY(lane_build(lane, arena, &examination->build));
    return examination->build.succeeded
               ? session_examine_more(session, lane, arena, order, stops_early, examination)
               : NULL;
}

Error *session_examine_more(const Session *session, Lane *lane, Arena *arena, Indexes order,
                            bool stops_early, Examination *examination) {
    Indexes left = {0};
    array_each (probe, &order)
        if (examination->judgements[*probe].verdict == VERDICT_BROKEN)
            array_push(arena, &left, *probe);
    Indexes tests = {0};
    array_each (probe, &left)
        if (!suite_oracle(&session->suite, *probe))
            array_push(arena, &tests, *probe);
    for (size_t at = 0; at < left.count && !(stops_early && examination->failing); at++) {
        size_t index = left.items[at];
        const Oracle *made = suite_made_oracle(&session->suite, index);
        // Tests run in one go, when the turn of the first comes.
        Indexes probes = suite_oracle(&session->suite, index) ? (Indexes){&index, 1} : tests;
        if (probes.count == 0 || probes.items[0] != index)
            continue;
        TRY(made ? session_run_oracle(session, lane, arena, examination, made,
                                      &examination->outcomes[index])
                 : session_run_probes(session, lane, arena, &examination->build, probes,
                                      examination_limit(session, probes), examination->outcomes));
        array_each (probe, &probes)
            session_judge(session, arena, *probe, examination);
    }
    return NULL;
}

Error *session_object(const Session *session, Box *box, Arena *arena, const Build *build,
                      const char **objection) {
    const Target *target = session_target(session);
    *objection = NULL;
    return target->runner->object && !session->shared->skips_objections
               ? target->runner->object(arena, target, box, build, objection)
               : NULL;
}
