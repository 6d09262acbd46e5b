// One command's run on a session: the set-up that the commands share, and what it has shown.
#pragma once

#include "engine/session.h"
#include "repair/search/findings.h"
#include "repair/search/round.h"

// It must not move once it is open.
typedef struct {
    const EngineRequest *request;
    Arena *arena; // the caller's
    Session *session;
    Program program; // empty until it is parsed
    Validator validator;

    // engine_run_start sets these.
    Baseline baseline;
    Strings notes;
    Strings presumed_hangs; // see hangs_settle_baseline
    Map lacking;            // by a failing test's name, what it misses, as in "the program git"
    Strings targets;        // if the caller names any, no other failing test counts
    Target detected;        // the session's target before the baseline, which may change that
    Arena *program_arena;   // parsing runs on a thread of its own
    bool is_parsed;
    Error *parse_error;

    // Switched builds set these; see SearchContext.
    Exclusions excluded;
    const char *unbuilt;
    TrialMemo *trials; // of an early search; may be NULL
} EngineRun;

// Opens the run's session as engine_session_open does. Close the run even when this fails.
MUST_CHECK Error *engine_run_open(Arena *arena, const EngineRequest *request,
                                  SessionOptions options, EngineRun *run);
// Opens a run for a search: it parses the project, takes the baseline and tells the listener. Close
// the run even when this fails.
MUST_CHECK Error *engine_run_start(Arena *arena, const EngineRequest *request, EngineRun *run);
// The two halves of engine_run_start.
MUST_CHECK Error *engine_run_prepare(Arena *arena, const EngineRequest *request, EngineRun *run);
MUST_CHECK Error *engine_run_take_baseline(EngineRun *run);
// The steps of engine_run_take_baseline. The first may be taken again after a due Stop. The second
// does nothing when it is taken again, and may run beside the first unless the runner has
// `compilations_of` or is mixed. The last takes it if that is still needed.
MUST_CHECK Error *engine_run_test(EngineRun *run);
void engine_run_parse(EngineRun *run);
// Parses at least what the failing tests of `session`, a part of the run's own, may run.
void engine_run_parse_for(EngineRun *run, const Session *session);
MUST_CHECK Error *engine_run_finish(EngineRun *run);
// Takes a zeroed one.
void engine_run_close(EngineRun *run);

// Adds the probes of the relations and the reference to a session that has its baseline, and sets
// aside those that the box keeps from passing.
MUST_CHECK Error *engine_run_add_checks(EngineRun *run);
// The baseline, without the failures that have since proved to be only slow.
Baseline engine_run_baseline(const EngineRun *run);
SearchContext engine_run_search_context(EngineRun *run);
// Takes the search's first step alone, which measures what each probe reaches. With `measures_all`
// it measures every test, even in a large suite. The spectrum lives in the run's arena.
MUST_CHECK Error *engine_run_measure(EngineRun *run, bool measures_all, const Spectrum **spectrum);

// Scores the relations of an open profile, or with `suggests` the patterns that mostly hold. It is
// in relations.c.
MUST_CHECK Error *engine_score_relations(Arena *arena, SubjectProfile *profile, bool suggests,
                                         struct RelationsResult *result);
