// Serves trials of any command. It is linked with the runtime, so `main` runs once for each trial.
// Switched C that the command starts shares the trial's memory. Switched scripts read the request
// from a file and append their replies to another, which is merged into the trial here. Each first
// appends a WIRE_WAIT, to say that it has joined.
#include "../names.h"
#include "../runtime.h"
#include "replay.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_FOUND = 127 };

static int open_in(const char *folder, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

static bool read_all(int file, void *into, size_t size) {
    return size == 0 || read(file, into, size) == (ssize_t)size;
}

// Rows from two processes are no one sequence, so they are kept only as a sample.
static bool merge_reply(DarnTrial *trial, int replies, long *awaited) {
    WireReply reply;
    if (!read_all(replies, &reply, sizeof reply) ||
        lseek(replies, WIRE_PADDED((off_t)reply.output_size), SEEK_CUR) < 0)
        return false;
    *awaited += reply.flags == WIRE_WAIT ? 1 : -1;
    uint32_t *covered = calloc(WIRE_PADDED((size_t)reply.covered_count * sizeof *covered) + 1, 1);
    bool is_whole = covered && read_all(replies, covered,
                                        WIRE_PADDED((size_t)reply.covered_count * sizeof *covered));
    for (size_t i = 0; is_whole && i < reply.covered_count; i++)
        trial->reached[covered[i] % WIRE_MAX_SITES] = 1;
    free(covered);
    size_t values = (size_t)reply.row_count * (trial->request.atom_count + 1);
    trial->truncated |= (reply.flags & WIRE_TRUNCATED) || (trial->row_count && values);
    trial->out_of_steps |= reply.ending == WIRE_TIMEOUT;
    trial->steps += reply.steps;
    trial->row_count = values && values <= WIRE_MAX_VALUES ? reply.row_count : trial->row_count;
    return is_whole && values <= WIRE_MAX_VALUES &&
           read_all(replies, trial->rows, values * sizeof(WireValue));
}

// NULL when the file cannot be read.
static char **read_arguments(const char *path) {
    FILE *file = fopen(path, "re");
    char **arguments = NULL;
    for (size_t count = 0, size = 0; file; count++) {
        char **grown = realloc(arguments, (count + 1) * sizeof *arguments);
        if (!grown)
            abort();
        arguments = grown;
        arguments[count] = NULL;
        if (getdelim(&arguments[count], &size, '\0', file) < 0) {
            arguments[count] = NULL;
            fclose(file);
            break;
        }
    }
    return arguments;
}

// Returns a status as `wait` gives it, or -1 when the command could not be started.
static int run_command(char **command, bool logs_runs) {
    pid_t child;
    int status = -1;
    if (logs_runs)
        replay_begin_log();
    if (posix_spawnp(&child, *command, NULL, NULL, command, environ) != 0 ||
        waitpid(child, &status, 0) != child)
        return -1;
    if (logs_runs)
        replay_end_log();
    return status;
}

int main(int count, char **arguments) {
    DarnTrial *trial = darn_trial;
    const char *guests = getenv(GUEST_VARIABLE);
    int requests = guests ? open_in(guests, "requests") : -1;
    int replies = guests ? open_in(guests, "replies") : -1;
    const char *staged = getenv(ARGUMENTS_VARIABLE);
    static char **command; // it lasts as long as the process
    command = count > 1 ? arguments + 1 : staged ? read_arguments(staged) : NULL;
    if (!command || !*command ||
        (guests && write(requests, trial->message, sizeof(WireRequest) + trial->request.size) < 0))
        return NOT_FOUND;
    const WireRequest *request = &trial->request;
    bool replays = request->flags & WIRE_REPLAY;
    int status = replays
                     ? replay_run(request->milliseconds, request->output_limit)
                     : run_command(command, (request->flags & WIRE_LOG_RUNS) && !*trial->selection);
    if (status < 0)
        return NOT_FOUND;
    long awaited = 0;
    size_t merged = 0;
    while (guests && merge_reply(trial, replies, &awaited))
        merged++;
    // A script that died could not say what it did.
    trial->truncated |=
        guests && ((merged == 0 && !replays) || awaited != 0 || WIFSIGNALED(status));
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    return WEXITSTATUS(status);
}
