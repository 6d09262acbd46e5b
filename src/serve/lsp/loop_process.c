// A task is cancelled with SIGTERM, which reaches the process while it runs. The signal is sent
// only between "started" and "done", so it can be neither missed nor taken for the next task's.
#include "serve/lsp/loop_process.h"

#include <assert.h>
#include <math.h>

static const double CANCEL_SECONDS = 20;
static const double DISMISS_SECONDS = 3;

typedef struct {
    Channel *ends[2];
    LoopProcessOptions options;
} LoopProcessStart;

static int run_child(Arena *arena, void *context, Str *output) {
    (void)arena;
    (void)output;
    const LoopProcessStart *start = context;
    channel_close(start->ends[0]);
    return loop_process_serve(start->ends[1], start->options);
}

Error *loop_process_open(Arena *arena, LoopProcessOptions options, LoopProcess **process) {
    Arena *own = arena_new();
    LoopProcessStart start = {.options = options};
    ChildProcess *child = NULL;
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
    *process = NEW(own, LoopProcess);
    **process = (LoopProcess){
        own, options, child, start.ends[0], .reader.limit = INT32_MAX, .give_up_at = INFINITY};
    return NULL;
}

void loop_process_close(LoopProcess *process) {
    child_close(process->child);
    channel_close(process->channel);
    arena_free(process->arena);
}

void loop_process_start(LoopProcess *process, Json *task) {
    assert(!process->is_busy);
    process->is_busy = true;
    process->has_started = process->is_cancelled = false;
    frame_send(process->channel, task);
}

void loop_process_cancel(LoopProcess *process) {
    if (!process->is_busy || process->is_cancelled)
        return;
    process->is_cancelled = true;
    process->give_up_at = clock_now() + CANCEL_SECONDS;
    if (process->has_started)
        child_ask_to_end(process->child);
}

void loop_process_dismiss(LoopProcess *process) {
    loop_process_cancel(process);
    channel_hang_up(process->channel);
    process->give_up_at = clock_now() + DISMISS_SECONDS;
    process->is_dismissed = true;
}

Json *loop_process_receive(LoopProcess *process) {
    for (RpcFrame frame; frame_receive(&process->reader, process->channel, &frame);) {
        Json *message = NULL;
        if (!frame.is_whole || json_parse(frame.content, &message))
            continue;
        if (json_get(message, "started")) {
            process->has_started = true;
            if (process->is_cancelled)
                child_ask_to_end(process->child);
        } else if (json_get(message, "done") && !process->is_dismissed) {
            process->is_busy = false;
            process->give_up_at = INFINITY;
        }
        return message;
    }
    return NULL;
}

bool loop_process_is_over(const LoopProcess *process) {
    return channel_has_ended(process->channel) || clock_now() >= process->give_up_at;
}
