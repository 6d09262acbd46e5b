#include "engine/session.h"

enum { NAMES_SHOWN = 3 };

Error *engine_session_open(Arena *arena, const EngineRequest *request, SessionOptions options,
                           Session **session) {
    options.config = options.config ? options.config : request->config;
    options.seed = request->seed;
    options.stop = request->stop;
    return session_open(arena, &options, session);
}

void engine_session_close(Session *session, EngineStats *stats) {
    SessionWork work = session_work(session);
    stats->executions += work.executions;
    stats->builds += work.builds;
    session_close(session);
}

void engine_tell_progress(const EngineListener *listener, const char *activity,
                          const EngineStats *stats) {
    if (listener->on_progress)
        listener->on_progress(listener->context, activity, stats);
}

const char *engine_list_names(Arena *arena, Strings names) {
    Strings first = {names.items, MIN(names.count, NAMES_SHOWN)};
    const char *shown = strings_join(arena, first, "; ");
    size_t more = names.count - first.count;
    return more ? format(arena, "%s; and %zu more", shown, more) : shown;
}
