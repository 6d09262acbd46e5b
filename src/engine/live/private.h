// What the files of the live loop share.
#pragma once

#include "engine/live/roster.h"
#include "repair/round.h"
#include "repair/vetter.h"

#include <stdatomic.h>

// All that is dropped when the project has to be opened again.
typedef struct {
    Arena *arena;
    Config config;
    Session *session; // it takes no baseline, so its suite has no test and no relation
    Session *current; // the fork of it that last found tests, which lives in the roster's arena
    Vetter vetter;
    Program whole; // for the vetter
    Texts texts;
    Roster roster;
    Sightings sightings;
    Exclusions excluded; // what switched builds have to leave out
    Indexes likely;      // the tests that ran first last time, for which workers are prepared
    size_t runs;         // since the workers were last replaced
    bool is_warm;        // the workers have loaded the program as it is
    bool needs_search;   // no search has ended since the code changed
    Arena *offer_arena;  // that holds the offers
    Patches offers;      // as the last search left them
} Project;

struct Live {
    LiveOptions options;
    Arena *arena;
    Inbox inbox;
    Stop *stop; // that the boxes watch; it follows each run's own
    Project *project;
    Arena *run_arena; // the last run's
    Sources unsaved;
    atomic_bool has_new_dependencies;
};

// One run of the loop.
typedef struct {
    Live *live;
    Project *project;
    Session *session;
    Arena *arena;
    const LiveRequest *request;
    FixResult *result;
    double started;
    SessionWork work; // before the run
    Graph graph;
    bool *has_run; // by probe
} Run;

// project.c
// Opens the project and runs no test. Close it even when this fails.
MUST_CHECK Error *project_open(Live *live, Arena *arena);
void project_close(Live *live);
// Starts the runners for the next plain runs.
void project_prepare_spares(Project *project);

// Adds a document's unit to a program, and returns it; NULL when it is not to be edited.
const Unit *project_add_unit(const Project *project, Arena *arena, Document *document,
                             Program *program);

// loop.c
// Opens the project or brings it up to date with the texts, and makes the session follow the Stop
// of the run's request.
MUST_CHECK Error *run_begin(Run *run);

// examine.c
void run_tell_progress(const Run *run, const char *activity);
void run_tell_failures(Run *run);
// Finds and runs every test, or those of the documents that need it.
MUST_CHECK Error *run_discover(Run *run);
// The nearest tests that are due, as many as run in about `seconds`.
Indexes run_choose_wave(const Run *run, double seconds);
// Runs tests plainly and enters their verdicts. Code that does not build sets the result's
// `incomplete`, and leaves them due.
MUST_CHECK Error *run_examine(Run *run, Indexes probes, bool is_urgent);
// Likewise, all that are due, the nearest first. With `stops_early`, only until one fails anew.
MUST_CHECK Error *run_examine_due(Run *run, bool stops_early);
bool run_has_regression(const Run *run);

// scout.c
// Makes a test that is due the nearest, if it fails in the warm worker and a first wave of
// `wave_seconds` might miss it.
MUST_CHECK Error *run_scout(Run *run, double wave_seconds);

// measure.c
// Brings the map up to date. What a stopped run has measured stays.
MUST_CHECK Error *run_measure(Run *run);

// mend.c
// Searches for fixes, offers them and checks them in full.
MUST_CHECK Error *run_mend(Run *run);

// offers.c
void run_tell_fixes(Run *run);
// Moves the last search's fixes to texts that differ only in comments and spacing. False when one
// does not fit.
bool run_move_offers(Run *run);
