#include "repair/localise/loops.h"

#include "oracle/schema/build.h"
#include "repair/localise/loop_analysis.h"
#include "repair/program.h"

enum { STEP_FACTOR = 40, WATCHED_STEP_FACTOR = 4 };
static const double trial_seconds = 1;

static bool ran_out_of_steps(const Trial *trial, const Outcome *outcome) {
    return outcome->ending == ENDING_TIMEOUT && outcome->steps >= trial->step_limit;
}

static Error *try_probe(const Session *session, Arena *arena, const MutantSchema *schema,
                        Trial trial, LoopFinding *finding, LoopAnalysis *analysis) {
    Outcome *outcome = &finding->outcome;
    TRY(lane_run(session_lane(session, 0), arena, &trial, false, outcome));
    // The turns of a loop may be slow, as when a number doubles in each.
    if (outcome->ending == ENDING_TIMEOUT && !ran_out_of_steps(&trial, outcome)) {
        trial.step_limit /= STEP_FACTOR;
        TRY(lane_run(session_lane(session, 0), arena, &trial, false, outcome));
    }
    finding->has_ended = outcome->ending != ENDING_TIMEOUT && !outcome->is_broken;
    bool has_short_input =
        !session_runner(session)->runs_tests && trial.probe->input.size < trial.step_limit / 4;
    if (ran_out_of_steps(&trial, outcome))
        *analysis = loop_analyse(arena, schema, outcome, has_short_input);
    finding->seems_endless = analysis->seems_endless;
    finding->is_endless = analysis->is_endless;
    return NULL;
}

static Trial trial_of(const Session *session, const Build *build, const MutantSchema *schema,
                      const Probe *probe, uint64_t step_factor) {
    return (Trial){build,
                   schema->sites.count,
                   .probe = probe,
                   .step_limit = session_runner(session)->least_steps * step_factor,
                   .seconds = trial_seconds + session_runner(session)->least_seconds,
                   .output_limit = TEST_OUTPUT_LIMIT};
}

// Another build records the state of the loops that have one.
static Error *watch_states(const SwitchedRequest *request, Arena *arena, MutantSchema *schema,
                           Probes probes, const LoopAnalysis *analyses, LoopFinding *findings) {
    Site **sites = NEW_ARRAY(arena, Site *, probes.count);
    bool has_site = false;
    for (size_t i = 0; i < probes.count; i++) {
        if (!analyses[i].statement)
            continue;
        sites[i] = mutant_schema_find(schema, analyses[i].statement, SITE_STATEMENT);
        array_each (name, &analyses[i].state)
            site_add_formula(arena, sites[i], *name);
        has_site = true;
    }
    Build *build = NEW(arena, Build);
    if (has_site)
        TRY(switched_build(request, arena, schema, build));
    for (size_t i = 0; build->succeeded && i < probes.count; i++) {
        if (!sites[i] || !sites[i]->has_formula || sites[i]->atoms.count == WIRE_MAX_ATOMS)
            continue;
        Trial trial =
            trial_of(request->session, build, schema, &probes.items[i], WATCHED_STEP_FACTOR);
        Outcome outcome;
        switched_watch(arena, sites[i], &trial);
        TRY(lane_run(session_lane(request->session, 0), arena, &trial, false, &outcome));
        findings[i].is_endless = loop_state_repeats(outcome.record);
    }
    return NULL;
}

static Error *try_probes(const Session *session, Arena *arena, Units units, Sources files,
                         Probes probes, LoopFinding *findings) {
    Exclusions excluded = {0};
    MutantSchema schema = mutant_schema_new(arena, units);
    SwitchedRequest request = {session, units, files, .excluded = &excluded, .lasting = arena};
    Build *build = NEW(arena, Build);
    TRY(switched_build(&request, arena, &schema, build));
    LoopAnalysis *analyses = NEW_ARRAY(arena, LoopAnalysis, probes.count);
    for (size_t i = 0; build->succeeded && i < probes.count; i++) {
        Trial trial = trial_of(session, build, &schema, &probes.items[i], STEP_FACTOR);
        trial.covers = trial.covers_late = true;
        if (!trial.probe->is_plain_only)
            TRY(try_probe(session, arena, &schema, trial, &findings[i], &analyses[i]));
    }
    return watch_states(&request, arena, &schema, probes, analyses, findings);
}

Error *loops_find_endless(const Session *session, Arena *arena, Sources files, Probes probes,
                          LoopFinding **findings) {
    *findings = NEW_ARRAY(arena, LoopFinding, probes.count);
    Target version = *session_target(session);
    version.unsaved = build_with_unsaved(arena, session_target(session), &(Build){files}).files;
    Program program;
    Error *error = program_load(arena, &version, session_lane_count(session), &program);
    session_rest(session);
    if (!error)
        error = try_probes(session, arena, program.units, files, probes, *findings);
    session_rest(session);
    error = error_copy(arena, error);
    program_close(&program);
    return error && error->kind != ERROR_PROJECT && error->kind != ERROR_INPUT ? error : NULL;
}
