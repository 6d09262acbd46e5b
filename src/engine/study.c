#include "engine/study.h"

#include "engine/patch.h"
#include "engine/prerequisites.h"
#include "oracle/hindrance.h"
#include "oracle/load_failures.h"
#include "os/thread.h"
#include "repair/hangs.h"
#include "run/advice.h"
#include "run/mixed.h"

typedef struct {
    Study *study;
    const Target *parsed;
    Error *errors[2];
} Opening;

static void open_task(void *context, size_t task, size_t lane) {
    (void)lane;
    Opening *opening = context;
    Study *study = opening->study;
    if (task == 1 && opening->parsed->runner->compilations_of &&
        (opening->errors[0] ||
         (session_count_failing(study->session) == 0 && !vetter_is_needed(study->session))))
        return;
    opening->errors[task] =
        task == 0 ? session_take_baseline(study->session, study->arena, (Sources){0}, true)
                  : program_load(study->program_arena, opening->parsed, study->request->jobs,
                                 &study->program);
}

// They go on counting as failing, but the search does not see them.
static void hide_unexpected_passes(Study *study) {
    const Session *session = study->session;
    for (size_t probe = 0; probe < session_probe_count(session); probe++) {
        if (!probe_passed_unexpectedly(session, probe))
            continue;
        session_set_aside(session, probe);
        array_push(study->arena, &study->notes,
                   format(study->arena,
                          "%s passes, but is marked as expected to fail. Remove the mark.",
                          session_probe(session, probe)->name));
    }
}

static Strings weaker_promises(Arena *arena, const Session *session) {
    Confinement confinement = box_confinement(session_lane(session, 0)->box);
    Weaknesses weaknesses = confinement_weaknesses(arena, &confinement);
    Strings promises = {0};
    array_each (weakness, &weaknesses)
        if (promises.count == 0 || array_last(&promises) != weakness->promise)
            array_push(arena, &promises, weakness->promise);
    return promises;
}

static void hide_other_failures(Study *study, Strings targets) {
    const Session *session = study->session;
    Map wanted = {0};
    array_each (name, &targets)
        map_add(study->arena, &wanted, str_of(*name));
    for (size_t probe = 0; targets.count && probe < session_probe_count(session); probe++)
        if (session_was_failing(session, probe) &&
            !map_get(&wanted, str_of(session_probe(session, probe)->name)))
            session_set_aside(session, probe);
}

Error *study_open(Arena *arena, const Request *request, Study *study) {
    return study_open_for(arena, request, (Strings){0}, study);
}

Error *study_open_for(Arena *arena, const Request *request, Strings targets, Study *study) {
    *study = (Study){request, arena, arena_new()};
    TRY(session_open(arena,
                     &(SessionOptions){request->config, request->seed, request->stop, request->jobs,
                                       .joins_tests = true},
                     &study->session));
    Session *session = study->session;
    TRY(program_check_sizes(arena, session_target(session)));
    // The two cannot run side by side where the build tells how, or what, to parse.
    bool is_in_turn =
        session_runner(session)->compilations_of || mixed_subject_host(session_target(session));
    // Otherwise the parser reads a copy, since the baseline may fall back to another runner.
    const Target detected = *session_target(session);
    Opening opening = {study, is_in_turn ? session_target(session) : &detected};
    thread_run_tasks(is_in_turn ? 1 : MIN(request->jobs, 2), 2, open_task, &opening);
    study->program.target = session_target(session);
    TRY(opening.errors[0]);
    hide_other_failures(study, targets);
    TRY(hangs_settle_baseline(session, arena, &study->presumed_hangs));
    TRY(load_failures_set_aside(session, arena));
    Baseline baseline = {session_target(session)->title, session_suite(session)->noun,
                         session_probe_count(session), .weaker = weaker_promises(arena, session)};
    for (size_t probe = 0; probe < baseline.total; probe++)
        baseline.unjudged += session_verdict(session, probe) == VERDICT_FLAKY;
    size_t failing = session_count_failing(session);
    hindrance_listen(session);
    TRY(vetter_open(arena, session, &study->program, &study->vetter));
    hindrance_sift_duties(session, arena);
    baseline.hindrances = session_hindrances(session);
    baseline.set_aside = session_tests_set_aside(session);
    array_each (note, &baseline.hindrances)
        array_push(arena, &study->notes, *note);
    Strings told = session_notes(session, arena);
    array_each (note, &told)
        array_push(arena, &study->notes, *note);
    if (targets.count == 0)
        hide_unexpected_passes(study);
    TRY(prerequisites_check(study));
    baseline.failing = failing_names(arena, session, session_baseline(session)->judgements, true);
    baseline.relations = vetter_count_relations(&study->vetter, arena, &study->notes);
    baseline.violated = baseline.failing.count - failing;
    baseline.has_reference = request->config->reference;
    study->baseline = baseline;
    if (request->listener.on_baseline)
        request->listener.on_baseline(request->listener.context, &study->baseline);
    return study->baseline.failing.count ? advice_on_first_run(arena, session_target(session),
                                                               error_copy(arena, opening.errors[1]))
                                         : NULL;
}

void study_close(Study *study) {
    vetter_close(&study->vetter);
    session_close(study->session);
    program_close(&study->program);
    arena_free(study->program_arena);
}

Baseline study_baseline(const Study *study) {
    const Session *session = study->session;
    Map passing = {0};
    for (size_t probe = 0; probe < study->baseline.total; probe++)
        if (session_verdict(session, probe) == VERDICT_PASS)
            map_add(study->arena, &passing, str_of(session_probe(session, probe)->name));
    Strings failed = study->baseline.failing;
    Baseline baseline = study->baseline;
    baseline.failing = (Strings){0};
    for (size_t i = 0; i < failed.count; i++)
        if (i >= failed.count - baseline.violated || !map_get(&passing, str_of(failed.items[i])))
            array_push(study->arena, &baseline.failing, failed.items[i]);
    return baseline;
}

Ground study_ground(Study *study) {
    return (Ground){study->session,   &study->program, study->arena,
                    &study->excluded, &study->unbuilt, .shares = true};
}
