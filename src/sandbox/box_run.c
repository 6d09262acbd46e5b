// One command, from start to end. It is the init process that says when it has ended: the end of
// its output says nothing, since a child may hold the pipes open.
#include "sandbox/box_private.h"

#include "os/descriptor.h"
#include "sandbox/lag.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    int input;
    int output[2], errors[2]; // pipes
    size_t output_limit;
    bool merges_errors;
    bool overflowed;
    int read_error; // an errno, or 0
    Buffer printed;
    Buffer complaints; // the start of stderr, then its latest part
    size_t left_out;   // between those two
    Lag lag;
} BoxRun;

// Only our end is non-blocking.
static bool open_pipe(int ends[2]) {
    return pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0;
}

static bool open_streams(BoxRun *run, Str input) {
    run->input = memfd_create("stdin", MFD_CLOEXEC);
    return run->input >= 0 && descriptor_write(run->input, input) &&
           lseek(run->input, 0, SEEK_SET) == 0 && open_pipe(run->output) && open_pipe(run->errors);
}

static void close_streams(BoxRun *run) {
    descriptor_close(&run->input);
    for (int end = 0; end < 2; end++) {
        descriptor_close(&run->output[end]);
        descriptor_close(&run->errors[end]);
    }
}

static void add_output(BoxRun *run, Str bytes) {
    size_t room = run->output_limit - run->printed.size;
    run->overflowed |= bytes.size > room;
    buffer_add(&run->printed, str_head(bytes, room));
}

static void add_errors(BoxRun *run, Str bytes) {
    Buffer *kept = &run->complaints;
    buffer_add(kept, bytes);
    size_t most = 2 * (size_t)KEPT_ERRORS;
    if (kept->size <= most)
        return;
    memmove(kept->data + KEPT_ERRORS, kept->data + kept->size - KEPT_ERRORS, KEPT_ERRORS);
    run->left_out += kept->size - most;
    kept->size = most;
}

static bool read_some(BoxRun *run, int pipe, void (*add)(BoxRun *, Str)) {
    char bytes[64 << 10];
    ssize_t size = read(pipe, bytes, sizeof bytes);
    if (size > 0)
        add(run, (Str){bytes, (size_t)size});
    else if (size < 0 && errno != EAGAIN && errno != EINTR)
        run->read_error = errno;
    return size > 0;
}

// Reads until the init process has a reply, or the command must be ended.
static WaitResult follow(const Box *box, BoxRun *run, double deadline) {
    struct pollfd watched[4] = {{.fd = run->output[0], .events = POLLIN},
                                {.fd = run->errors[0], .events = POLLIN},
                                {.fd = box->init.socket, .events = POLLIN}};
    for (;;) {
        WaitResult wait = lag_wait(&run->lag, box->stop, watched, 3, deadline);
        if (wait != WAIT_READY || watched[2].revents)
            return wait;
        if (watched[0].revents)
            read_some(run, run->output[0], add_output);
        if (watched[1].revents)
            read_some(run, run->errors[0], add_errors);
        if (run->overflowed || clock_now() >= deadline + run->lag.seconds)
            return WAIT_TIMEOUT;
    }
}

static Str errors_of(BoxRun *run) {
    Str kept = buffer_str(&run->complaints);
    if (run->left_out == 0)
        return kept;
    Buffer joined = {.arena = run->complaints.arena};
    buffer_add(&joined, str_slice(kept, 0, KEPT_ERRORS));
    buffer_format(&joined, "\n[%zu bytes left out]\n", run->left_out);
    buffer_add(&joined, str_from(kept, KEPT_ERRORS));
    return buffer_str(&joined);
}

static Finished conclude(BoxRun *run, WaitResult wait, int status) {
    while (read_some(run, run->output[0], add_output))
        continue;
    while (read_some(run, run->errors[0], add_errors))
        continue;
    Finished finished = {.output = buffer_str(&run->printed), .errors = errors_of(run)};
    if (run->overflowed) {
        finished.ending = ENDING_OVERFLOW;
    } else if (wait == WAIT_TIMEOUT) {
        finished.ending = ENDING_TIMEOUT;
    } else {
        finished.ending = WIFSIGNALED(status) ? ENDING_SIGNAL : ENDING_EXIT;
        finished.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    }
    return finished;
}

static Error *run_launch(Box *box, Arena *arena, BoxRun *run, double seconds, Finished *finished) {
    double start = clock_now();
    init_send(
        &box->init, REQUEST_RUN,
        (Descriptors){
            {run->input, run->output[1], (run->merges_errors ? run->output : run->errors)[1]}, 3});
    WaitResult wait = follow(box, run, seconds > 0 ? start + seconds : (double)INFINITY);
    if (wait != WAIT_READY)
        init_send(&box->init, REQUEST_CANCEL, (Descriptors){0});
    BoxReply reply = box_receive(box, box->init.socket, NULL);
    if (wait == WAIT_STOPPED)
        return stop_error(box->stop, arena);
    TRY(launch_error(box, arena, reply));
    *finished = conclude(run, wait, reply.status);
    finished->seconds = clock_now() - start - run->lag.seconds;
    errno = run->read_error;
    return errno ? box_error(arena, reply_failure("read a command's output")) : NULL;
}

Error *box_run(Box *box, Arena *arena, const Command *command, Str input, RunLimits limits,
               Finished *finished) {
    if (stop_is_due(box->stop))
        return stop_error(box->stop, arena);
    TRY(launch_fill(box, arena, command, NULL));
    BoxRun run = {.output = {-1, -1},
                  .errors = {-1, -1},
                  .output_limit = limits.output_bytes ? limits.output_bytes : SIZE_MAX,
                  .merges_errors = command->merges_errors,
                  .printed.arena = arena,
                  .complaints.arena = arena,
                  .lag = {box->init.process}};
    Error *error = open_streams(&run, input)
                       ? run_launch(box, arena, &run, limits.seconds, finished)
                       : box_error(arena, reply_failure("open a command's streams"));
    close_streams(&run);
    return error;
}
