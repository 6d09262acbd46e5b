// Sets aside the tests that the box kept from passing, and tells which setting each needs.
#pragma once

#include "oracle/session.h"

// Starts to record what the boxes of the first lane deny. Each of the other functions here examines
// what was recorded since, and ends the recording.
void denied_start_recording(const Session *session);

// Examines the baseline that was just taken, or could not be because of `error`. The output of each
// probe that it sets aside becomes the reason. Returns `error`, whose hint then names the denials,
// or an error of its own.
MUST_CHECK Error *denied_set_aside(Session *session, Arena *arena, Error *error);
// Sets aside more of the baseline, after some of its probes have run again.
MUST_CHECK Error *denied_set_aside_more(Session *session, Arena *arena);
// Sets aside all failing probes that darn has made, if anything was denied meanwhile.
void denied_set_aside_generated(Session *session, Arena *arena);
