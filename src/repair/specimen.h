// One version of a subject, kept warm on a lane of its own, so that it can run on any input.
#pragma once

#include "oracle/session.h"
#include "repair/program.h"

// What a subject did on one input.
typedef struct {
    Outcome outcome; // `covered` holds marks of the specimen's board; none when it runs plainly
    uint64_t path;   // equal for runs that reach the same statements
} Observation;

typedef struct {
    Session *session; // with the one lane
    Units units;
    Switchboard board;
    Build build;
    bool is_plain;  // it could not be instrumented, so each run is a fresh process
    Outcome loaded; // what it did as it loaded
    Trial trial;    // how it runs when it is warm; its limits and `hears` may be changed
} Specimen;

// Builds the subject with `files` laid over the project, on a lane that nothing else uses until
// lane_rest. `units` are its parsed sources, with those files' text; with none it runs plainly. A
// version that does not build is an ERROR_PROJECT. `specimen` must not move afterwards.
MUST_CHECK Error *specimen_open(Arena *arena, const Session *session, Lane *lane, Sources files,
                                Units units, Specimen *specimen);

// Likewise, and each outcome has a record of the values that `atoms` had before each run of
// `statement`, unless it turns out that they cannot be read there.
MUST_CHECK Error *specimen_open_watching(Arena *arena, const Session *session, Lane *lane,
                                         Sources files, Units units, const Node *statement,
                                         Nodes atoms, Specimen *specimen);

// `input` is as in inputs/domain.h. One that the subject cannot be given makes a broken outcome. A
// run that takes far more steps than small inputs need counts as hanging.
MUST_CHECK Error *specimen_run(Specimen *specimen, Arena *arena, Str input,
                               Observation *observation);
