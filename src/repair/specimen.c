#include "repair/specimen.h"

#include "repair/switched.h"
#include "run/mixed.h"

// Generated inputs are small, so a subject that needs this many times its least steps is stuck.
enum { HANG_FACTOR = 200 };

static Error *open_warm(Arena *arena, Sources files, const Node *statement, Nodes atoms,
                        Specimen *specimen) {
    const Session *session = specimen->session;
    Exclusions excluded = {0};
    specimen->board = switchboard_new(arena, specimen->units);
    Site *site = statement ? switchboard_find(&specimen->board, statement, SITE_STATEMENT) : NULL;
    for (size_t i = 0; site && i < atoms.count; i++)
        site_add_formula(arena, site, atoms.items[i]);
    SwitchedRequest request = {specimen->session, specimen->units, files, .excluded = &excluded,
                               .lasting = arena};
    TRY(switched_build(&request, arena, &specimen->board, &specimen->build));
    specimen->trial = (Trial){&specimen->build,
                              specimen->board.sites.count,
                              .step_limit = session_runner(session)->least_steps * HANG_FACTOR,
                              .seconds = session_hasty_limit(session),
                              .output_limit = INPUT_OUTPUT_LIMIT,
                              .covers = true};
    if (site && site->has_formula)
        switched_watch(arena, site, &specimen->trial);
    Trial load = specimen->trial;
    load.probe = &(Probe){.host = mixed_subject_host(session_target(session))};
    Error *error = specimen->build.succeeded ? lane_load_unedited(session_lane(session, 0), arena,
                                                                  &load, &specimen->loaded)
                                             : NULL;
    specimen->is_plain = !specimen->build.succeeded || error;
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}

Error *specimen_open(Arena *arena, const Session *session, Lane *lane, Sources files, Units units,
                     Specimen *specimen) {
    return specimen_open_watching(arena, session, lane, files, units, NULL, (Nodes){0}, specimen);
}

Error *specimen_open_watching(Arena *arena, const Session *session, Lane *lane, Sources files,
                              Units units, const Node *statement, Nodes atoms, Specimen *specimen) {
    *specimen = (Specimen){session_on_lane(session, arena, lane), units,
                           .build.flavour = session_flavour(session), .is_plain = true};
    if (units.count && (session_runner(session)->worker || session_runner(session)->worker_for))
        TRY(open_warm(arena, files, statement, atoms, specimen));
    if (!specimen->is_plain)
        return NULL;
    lane_rest(lane);
    specimen->build = (Build){.files = files};
    TRY(lane_build(lane, arena, &specimen->build));
    return specimen->build.succeeded ? NULL : session_build_error(session, arena, &specimen->build);
}

Error *specimen_run(Specimen *specimen, Arena *arena, Str input, Observation *observation) {
    const Session *session = specimen->session;
    Probe probe;
    const Error *unfit = subject_probe(arena, session_target(session), input, &probe);
    *observation = (Observation){{.is_broken = true}};
    if (unfit) {
        observation->outcome.output = str_of(unfit->message);
        return NULL;
    }
    if (specimen->is_plain)
        return session_run_input(session, session_lane(session, 0), arena, &specimen->build, &probe,
                                 &observation->outcome);
    Trial trial = specimen->trial;
    trial.probe = &probe;
    TRY(lane_run(session_lane(session, 0), arena, &trial, false, &observation->outcome));
    observation->path = outcome_path(&observation->outcome);
    return NULL;
}
