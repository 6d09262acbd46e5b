// A task is cancelled with SIGTERM, which reaches the session while it runs. The signal is sent
// only between "started" and "done", so it can be neither missed nor taken for the next task's.
#include "serve/lsp/session.h"

#include "report/field.h"

#include <assert.h>
#include <math.h>

static const double CANCEL_SECONDS = 20;
static const double DISMISS_SECONDS = 3;

typedef struct {
    Channel *ends[2];
    SessionOptions options;
} Start;

static int run_child(Arena *arena, void *context, Str *output) {
    (void)arena;
    (void)output;
    const Start *start = context;
    channel_close(start->ends[0]);
    return session_serve(start->ends[1], start->options);
}

Error *session_open(Arena *arena, SessionOptions options, Session **session) {
    Arena *own = arena_new();
    Start start = {.options = options};
    Child *child = NULL;
    Error *error = channel_open_pair(own, start.ends);
    if (!error)
        error = child_open(own, run_child, &start, &child);
    channel_close(start.ends[1]);
    if (error) {
        channel_close(start.ends[0]);
        error = error_copy(arena, error);
        arena_free(own);
        return error;
    }
    *session = NEW(own, Session);
    **session = (Session){
        own, options, child, start.ends[0], .reader.limit = INT32_MAX, .give_up_at = INFINITY};
    return NULL;
}

void session_close(Session *session) {
    child_close(session->child);
    channel_close(session->channel);
    arena_free(session->arena);
}

void session_start(Session *session, Json *task) {
    assert(!session->is_busy);
    session->is_busy = true;
    session->has_started = session->is_cancelled = false;
    frame_send(session->channel, task);
}

void session_cancel(Session *session) {
    if (!session->is_busy || session->is_cancelled)
        return;
    session->is_cancelled = true;
    session->give_up_at = clock_now() + CANCEL_SECONDS;
    if (session->has_started)
        child_ask_to_end(session->child);
}

void session_dismiss(Session *session) {
    session_cancel(session);
    channel_hang_up(session->channel);
    session->give_up_at = clock_now() + DISMISS_SECONDS;
    session->is_dismissed = true;
}

Json *session_receive(Session *session) {
    for (Frame frame; frame_receive(&session->reader, session->channel, &frame);) {
        Json *message = NULL;
        if (!frame.is_whole || field_parse(frame.content, &message))
            continue;
        if (field(message, "started")) {
            session->has_started = true;
            if (session->is_cancelled)
                child_ask_to_end(session->child);
        } else if (field(message, "done") && !session->is_dismissed) {
            session->is_busy = false;
            session->give_up_at = INFINITY;
        }
        return message;
    }
    return NULL;
}

bool session_is_over(const Session *session) {
    return channel_has_ended(session->channel) || clock_now() >= session->give_up_at;
}
