// Making a switched build.
#pragma once

#include "oracle/schema/exclusion.h"
#include "oracle/session.h"

typedef struct {
    const Session *session;
    Units units;
    Sources changed;       // the version's files, for those that are not instrumented
    const bool *is_needed; // by mark: whether a failing probe reaches it; NULL when unknown
    Exclusions *excluded;  // what earlier builds had to leave out; more may be added, in `lasting`
    Arena *lasting;
    Probes wanted; // see Build
} SwitchedRequest;

// Instruments the units and builds them, in the flavour that `build` names. A switch that does not
// compile or link is dropped from its site, and a function or a file that does not is left as it
// is. The build may end in a later flavour. Rests every lane.
MUST_CHECK Error *switched_build(const SwitchedRequest *request, Arena *arena, MutantSchema *schema,
                                 Build *build);
// Has every lane forget the build; see lane_release.
void switched_release(const Session *session);

// Has the trial record the atoms of a SITE_STATEMENT with a formula, and change nothing.
void switched_watch(Arena *arena, const Site *site, Trial *trial);
