// Sets aside the tests that the box kept from passing, and tells which setting each needs.
#pragma once

#include "oracle/session.h"

// Call it before the run that one of the others is to look into.
void hindrance_listen(const Session *session);

// For the baseline that was just taken, or could not be because of `error`. It sets `set_aside` and
// `hindrances`, and gives the probes that it sets aside the verdict of session_set_aside. Returns
// `error`, whose hint then names the denials, or an error of its own.
MUST_CHECK Error *hindrance_conclude(Session *session, Arena *arena, Error *error);
// Sets aside more of the baseline, after some of its probes have run again.
MUST_CHECK Error *hindrance_reconsider(Session *session, Arena *arena);
// Does the same to the failures of an examination of the first lane. The output of
// each that is set aside becomes the reason.
MUST_CHECK Error *hindrance_sift(const Session *session, Arena *arena, Examination *examination);
// Does the same to all failing probes that darn has made, if anything was denied meanwhile.
void hindrance_sift_duties(Session *session, Arena *arena);
