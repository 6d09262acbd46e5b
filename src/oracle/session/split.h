// Running some of a project's tests apart from the others.
#pragma once

#include "oracle/session.h"

// Whether a part of the session can work while the session does, and change none of its verdicts
// unless session_lanes_have_clashed says so afterwards.
bool session_can_split_lanes(const Session *session);
// Whether the tests of two lanes may have kept a port from each other.
bool session_lanes_have_clashed(const Session *session);
// A session of the same project with a suite of its own, which makes no objections. It borrows all
// the lanes, or with `is_concurrent` all but the first; the two may then work on two threads. It
// lives in `arena`.
Session *session_split(Session *session, Arena *arena, bool is_concurrent);
// Ends the part's workers, and gives the lanes back. What its baseline says can still be read.
void session_rejoin(Session *session, Session *part);
// The part's next baseline has only the tests that these patterns choose. The caller keeps them.
void session_guess_tests(Session *part, Strings patterns);

// When the build of the last baseline ended and its tests began; 0 before that. Safe on any thread.
double session_tests_started(const Session *session);

// A fork whose plain runs load no other test files than they have to.
Session *session_selective(const Session *session, Arena *arena);
