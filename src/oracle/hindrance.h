// Sets aside the tests that the box kept from passing, and tells which setting each needs.
#pragma once

#include "oracle/blame.h"

// Call blame_listen before the run that one of these is to look into.

// For the baseline that was just taken, or could not be because of `error`. It sets
// session_tests_set_aside and session_hindrances. The output of each probe that it sets aside
// becomes the reason. Returns `error`, whose hint then names the denials, or an error of its own.
MUST_CHECK Error *hindrance_conclude(Session *session, Arena *arena, Error *error);
// Sets aside more of the baseline, after some of its probes have run again.
MUST_CHECK Error *hindrance_reconsider(Session *session, Arena *arena);
// Sets aside all failing probes that darn has made, if anything was denied meanwhile.
void hindrance_sift_duties(Session *session, Arena *arena);
