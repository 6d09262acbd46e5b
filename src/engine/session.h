// What every command does alike: opening and closing its sessions, and talking to the user.
#pragma once

#include "engine/engine.h"
#include "oracle/session.h"

// Opens a session with the request's seed and Stop, and with its configuration unless `options` has
// one. It runs no test. Close the session even when this fails.
MUST_CHECK Error *engine_session_open(Arena *arena, const EngineRequest *request,
                                      SessionOptions options, Session **session);
// Adds the session's runs and builds to `stats`, and closes it. Takes a NULL session.
void engine_session_close(Session *session, EngineStats *stats);

// Calls the listener's `on_progress`, if it has one. `stats` may be NULL.
void engine_tell_progress(const EngineListener *listener, const char *activity,
                          const EngineStats *stats);
// As in "a; b; c; and 2 more".
const char *engine_list_names(Arena *arena, Strings names);
