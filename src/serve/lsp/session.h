// A project's live loop in a process of its own, so that it can neither hold up the server nor take
// it down. A session does one task at a time. Messages are framed JSON:
//
//   to it     {"goal", "files": [{"path", "text", "version"}]}; a file with no text is on disk
//   from it   {"started"}; any of {"activity"}, {"failures"} and {"suggestions"}; {"run"}; {"done"}
//
// Between the last two it updates the map, and sends the suggestions again as it describes them.
#pragma once

#include "os/child.h"
#include "project/config.h"
#include "serve/lsp/position.h"
#include "serve/rpc/frame.h"

typedef struct {
    Flags flags;
    size_t jobs;
    uint64_t seed;
    Columns columns;
} SessionOptions;

typedef struct {
    Arena *arena;
    SessionOptions options;
    Child *child;
    Channel *channel;
    FrameReader reader;
    bool is_busy, has_started, is_cancelled; // of the task
    bool is_dismissed;
    double give_up_at; // when it has taken too long to end, or to end its task; infinite before
} Session;

// The goal of a task that explains the uncommitted change. It also lists every buffer as "unsaved".
#define SESSION_EXPLAIN "explain"

MUST_CHECK Error *session_open(Arena *arena, SessionOptions options, Session **session);
// Kills it, unless it has ended.
void session_close(Session *session);

// Sends and frees a task. The session must not be busy.
void session_start(Session *session, Json *task);
// Makes the task end soon, if there is one.
void session_cancel(Session *session);
// Asks it to end.
void session_dismiss(Session *session);

// The next message that has arrived, for the caller to release, or NULL.
Json *session_receive(Session *session);
// Whether its process has ended or has to be killed.
bool session_is_over(const Session *session);

// The session's own side. Returns its exit status.
int session_serve(Channel *channel, SessionOptions options);
