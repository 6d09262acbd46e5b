// The project's tests, run on both versions of a change with the changed functions traced.
#pragma once

#include "engine/altered.h"
#include "engine/explain.h"
#include "explain/call_pairs.h"

typedef struct {
    bool has_run;
    Recording old, again, new; // `again` only where a call seems to differ
    CallTally *tallies;        // by function
    Strings flipped;           // the tests that pass in one version only
} Rehearsal;

// Both versions run the same tests: the new ones, where the old code can. When no tests can run,
// that is a note and no error. `overlaps` is as versions_prepare says.
MUST_CHECK Error *rehearse(Arena *arena, const Request *request, const Session *session,
                           bool overlaps, const Changeset *changeset, AlteredList functions,
                           const Changed *changed, Strings *notes, Rehearsal *rehearsal);
