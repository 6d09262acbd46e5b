// A project's live loop in a process of its own, so that it can neither hold up the server nor take
// it down. It does one task at a time. Messages are framed JSON:
//
//   to it     {"goal", "files": [{"path", "text"}]}; a file with no text is on disk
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
    LspColumns columns;
} LoopProcessOptions;

typedef struct {
    Arena *arena;
    LoopProcessOptions options;
    ChildProcess *child;
    Channel *channel;
    RpcFrameReader reader;
    bool is_busy, has_started, is_cancelled; // of the task
    bool is_dismissed;
    double give_up_at; // when it has taken too long to end, or to end its task; infinite before
} LoopProcess;

// The goal of a task that explains the uncommitted change. It also lists every buffer as "unsaved".
#define LOOP_PROCESS_EXPLAIN "explain"

MUST_CHECK Error *loop_process_open(Arena *arena, LoopProcessOptions options,
                                    LoopProcess **process);
// Kills it, unless it has ended.
void loop_process_close(LoopProcess *process);

// Sends and frees a task. The process must not be busy.
void loop_process_start(LoopProcess *process, Json *task);
// Makes the task end soon, if there is one.
void loop_process_cancel(LoopProcess *process);
// Asks it to end.
void loop_process_dismiss(LoopProcess *process);

// The next message that has arrived, for the caller to release, or NULL.
Json *loop_process_receive(LoopProcess *process);
// Whether its process has ended or has to be killed.
bool loop_process_is_over(const LoopProcess *process);

// The side of the process itself. Returns its exit status.
int loop_process_serve(Channel *channel, LoopProcessOptions options);
