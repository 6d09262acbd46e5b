#include "os/tool.h"

#include "os/descriptor.h"
#include "os/process.h"
#include "os/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    int input, errors; // files in memory, so that neither can fill up and block the tool
    int output[2];     // a pipe
} Streams;

static bool open_streams(Streams *streams, Str input) {
    streams->input = memfd_create("stdin", MFD_CLOEXEC);
    streams->errors = memfd_create("stderr", MFD_CLOEXEC);
    return streams->input >= 0 && streams->errors >= 0 && descriptor_write(streams->input, input) &&
           lseek(streams->input, 0, SEEK_SET) == 0 && pipe2(streams->output, O_CLOEXEC) == 0;
}

// Returns 0, or the cause as an errno.
static int start(Arena *arena, Strings arguments, const Streams *streams, pid_t *process) {
    char **words = NEW_ARRAY(arena, char *, arguments.count + 1);
    memcpy(words, arguments.items, arguments.count * sizeof *words);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, streams->input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams->output[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams->errors, STDERR_FILENO);
    int cause = posix_spawnp(process, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

// False when `stop` or an error came before the end.
static bool read_to_end(int descriptor, const Stop *stop, Buffer *bytes) {
    struct pollfd watched[2] = {{.fd = descriptor, .events = POLLIN}};
    while (stop_wait(stop, watched, 1, (double)INFINITY) == WAIT_READY) {
        char chunk[64 << 10];
        ssize_t size = read(descriptor, chunk, sizeof chunk);
        if (size > 0)
            buffer_add_bytes(bytes, chunk, (size_t)size);
        else if (size == 0 || errno != EINTR)
            return size == 0;
    }
    return false;
}

static Error *follow(Arena *arena, Streams *streams, pid_t process, const Stop *stop,
                     Finished *finished) {
    Buffer output = {.arena = arena};
    Buffer errors = {.arena = arena};
    descriptor_close(&streams->output[1]);
    bool has_ended = read_to_end(streams->output[0], stop, &output);
    int cause = errno;
    if (!has_ended)
        kill(process, SIGKILL);
    int status = 0;
    process_reap(process, &status, 0);
    if (!has_ended)
        return stop_is_due(stop) ? stop_error(stop, arena)
                                 : error_new(arena, ERROR_MACHINE, "try again",
                                             "cannot read a program's output: %s", strerror(cause));
    if (lseek(streams->errors, 0, SEEK_SET) == 0)
        read_to_end(streams->errors, NULL, &errors);
    *finished = (Finished){WIFSIGNALED(status) ? ENDING_SIGNAL : ENDING_EXIT,
                           WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status),
                           buffer_str(&output), buffer_str(&errors)};
    return NULL;
}

Error *tool_run(Arena *arena, Strings arguments, Str input, const Stop *stop, Finished *finished) {
    Streams streams = {-1, -1, {-1, -1}};
    pid_t process = 0;
    int cause = open_streams(&streams, input) ? start(arena, arguments, &streams, &process) : errno;
    const char *name = arguments.items[0];
    Error *error = cause ? error_new(arena, ERROR_PROJECT,
                                     format(arena, "install %s, and put it on PATH", name),
                                     "cannot run %s: %s", name, strerror(cause))
                         : follow(arena, &streams, process, stop, finished);
    descriptor_close(&streams.input);
    descriptor_close(&streams.errors);
    descriptor_close(&streams.output[0]);
    descriptor_close(&streams.output[1]);
    return error;
}
