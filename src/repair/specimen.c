#include "repair/specimen.h"

#include "repair/switched.h"
#include "run/mixed.h"

// Generated inputs are small, so a subject that needs this many times its least steps is stuck.
enum { HANG_FACTOR = 200 };

static Error *open_warm(Arena *arena, Sources files, const Node *statement, Nodes atoms,
                        Specimen *specimen) {
    const Lab *lab = &specimen->lab;
    Exclusions excluded = {0};
    specimen->board = switchboard_new(arena, specimen->units);
    Site *site = statement ? switchboard_find(&specimen->board, statement, SITE_STATEMENT) : NULL;
    for (size_t i = 0; site && i < atoms.count; i++)
        site_add_formula(arena, site, atoms.items[i]);
    SwitchedRequest request = {&specimen->lab, specimen->units, files, .excluded = &excluded,
                               .lasting = arena};
    TRY(switched_build(&request, arena, &specimen->board, &specimen->build));
    specimen->trial = (Trial){&specimen->build,
                              specimen->board.sites.count,
                              .step_limit = lab->target.runner->least_steps * HANG_FACTOR,
                              .seconds = lab_hasty_limit(lab),
                              .output_limit = INPUT_OUTPUT_LIMIT,
                              .covers = true};
    if (site && site->has_formula)
        switched_watch(arena, site, &specimen->trial);
    Trial load = specimen->trial;
    load.probe = &(Probe){.host = mixed_subject_host(&lab->target)};
    Error *error = specimen->build.succeeded
                       ? lane_load_unedited(lab->lanes, arena, &load, &specimen->loaded)
                       : NULL;
    specimen->is_plain = !specimen->build.succeeded || error;
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}

Error *specimen_open(Arena *arena, const Lab *lab, Lane *lane, Sources files, Units units,
                     Specimen *specimen) {
    return specimen_open_watching(arena, lab, lane, files, units, NULL, (Nodes){0}, specimen);
}

Error *specimen_open_watching(Arena *arena, const Lab *lab, Lane *lane, Sources files, Units units,
                              const Node *statement, Nodes atoms, Specimen *specimen) {
    *specimen = (Specimen){*lab, units, .build.flavour = lab->flavour, .is_plain = true};
    specimen->lab.lanes = lane;
    specimen->lab.lane_count = 1;
    if (units.count && (lab->target.runner->worker || lab->target.runner->worker_for))
        TRY(open_warm(arena, files, statement, atoms, specimen));
    if (!specimen->is_plain)
        return NULL;
    lane_rest(lane);
    specimen->build = (Build){.files = files};
    TRY(lane_build(lane, arena, &specimen->build));
    return specimen->build.succeeded ? NULL : lab_build_error(lab, arena, &specimen->build);
}

Error *specimen_run(Specimen *specimen, Arena *arena, Str input, Observation *observation) {
    const Lab *lab = &specimen->lab;
    Probe probe;
    const Error *unfit = subject_probe(arena, &lab->target, input, &probe);
    *observation = (Observation){{.is_broken = true}};
    if (unfit) {
        observation->outcome.output = str_of(unfit->message);
        return NULL;
    }
    if (specimen->is_plain)
        return lab_run_input(lab, lab->lanes, arena, &specimen->build, &probe,
                             &observation->outcome);
    Trial trial = specimen->trial;
    trial.probe = &probe;
    TRY(lane_run(lab->lanes, arena, &trial, false, &observation->outcome));
    observation->path = outcome_path(&observation->outcome);
    return NULL;
}
