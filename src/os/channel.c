// The descriptors stay in blocking mode, as stdin and stdout may share that with other processes.
// So every read and write follows a poll, and a write is no larger than what a poll guarantees.
#include "os/channel.h"

#include "os/descriptor.h"
#include "os/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10, LONGEST_QUEUE = 128 << 20, KEPT_ROOM = 256 << 10 };

typedef struct {
    Buffer bytes;
    size_t taken;
} Queue;

struct Channel {
    int input, output;
    Queue received, unsent;
    bool input_ended, output_ended;
};

static Str queue_content(const Queue *queue) {
    return str_from((Str){queue->bytes.data, queue->bytes.size}, queue->taken);
}

// Gives back the room of what was taken, once that is most of the queue.
static void queue_compact(Queue *queue) {
    if (queue->taken < KEPT_ROOM || queue->taken < queue->bytes.size / 2)
        return;
    Queue fresh = {.bytes = {.arena = arena_new()}};
    buffer_add(&fresh.bytes, queue_content(queue));
    arena_free(queue->bytes.arena);
    *queue = fresh;
}

static Channel *channel_new(Arena *arena, int input, int output) {
    Channel *channel = NEW(arena, Channel);
    *channel = (Channel){input, output, .received.bytes.arena = arena_new(),
                         .unsent.bytes.arena = arena_new()};
    return channel;
}

Error *channel_open_standard(Arena *arena, Channel **channel) {
    int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    bool is_open = input >= 0 && output >= 0 && nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
                   dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
    if (nothing > STDERR_FILENO)
        descriptor_close(&nothing);
    if (is_open) {
        *channel = channel_new(arena, input, output);
        return NULL;
    }
    descriptor_close(&input);
    descriptor_close(&output);
    return error_new(arena, ERROR_INPUT, "start darn with stdin and stdout open",
                     "cannot use stdin and stdout: %s", strerror(errno));
}

Error *channel_open_pair(Arena *arena, Channel *ends[2]) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return error_new(arena, ERROR_PROJECT, "raise the limit on open files (ulimit -n)",
                         "cannot connect to a new process: %s", strerror(errno));
    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        ends[i] = channel_new(arena, sockets[i], sockets[i]);
    return NULL;
}

void channel_close(Channel *channel) {
    if (!channel)
        return;
    if (channel->output != channel->input)
        descriptor_close(&channel->output);
    descriptor_close(&channel->input);
    arena_free(channel->received.bytes.arena);
    arena_free(channel->unsent.bytes.arena);
}

static bool has_unsent(const Channel *channel) {
    return !channel->output_ended && queue_content(&channel->unsent).size > 0;
}

static void write_some(Channel *channel) {
    struct pollfd room = {.fd = channel->output, .events = POLLOUT};
    while (has_unsent(channel) && poll(&room, 1, 0) > 0) {
        Str rest = queue_content(&channel->unsent);
        ssize_t written = write(channel->output, rest.data, MIN(rest.size, PIPE_BUF));
        if (written >= 0)
            channel->unsent.taken += (size_t)written;
        else
            channel->output_ended = errno != EINTR && errno != EAGAIN;
    }
    queue_compact(&channel->unsent);
}

static void read_some(Channel *channel) {
    char bytes[READ_SIZE];
    ssize_t size = read(channel->input, bytes, sizeof bytes);
    queue_compact(&channel->received);
    if (size > 0)
        buffer_add_bytes(&channel->received.bytes, bytes, (size_t)size);
    else
        channel->input_ended = size == 0 || (errno != EINTR && errno != EAGAIN);
}

void channel_send(Channel *channel, Str bytes) {
    channel->output_ended |= queue_content(&channel->unsent).size > LONGEST_QUEUE;
    if (channel->output_ended)
        return;
    buffer_add(&channel->unsent.bytes, bytes);
    write_some(channel);
}

void channel_flush(Channel *channel, double deadline) {
    struct pollfd watched[2] = {{.fd = channel->output, .events = POLLOUT}};
    while (has_unsent(channel) && stop_wait(NULL, watched, 1, deadline) == WAIT_READY)
        write_some(channel);
}

void channel_hang_up(Channel *channel) {
    channel->unsent.taken = channel->unsent.bytes.size;
    shutdown(channel->output, SHUT_WR);
}

Str channel_received(const Channel *channel) {
    return queue_content(&channel->received);
}

void channel_take(Channel *channel, size_t size) {
    channel->received.taken += size;
}

// What a peer sent before it left is still to be read from a pair, so there only that end counts.
bool channel_has_ended(const Channel *channel) {
    return channel->input_ended || (channel->output_ended && channel->output != channel->input);
}

void channel_wait(Channel *const *channels, size_t count, const Stop *stop, double deadline) {
    Arena *scratch = arena_new();
    struct pollfd *watched = NEW_ARRAY(scratch, struct pollfd, 2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        const Channel *channel = channels[i];
        watched[2 * i] = (struct pollfd){channel->input_ended ? -1 : channel->input, POLLIN};
        // With no events asked for, a poll still tells of a reader that has left.
        watched[2 * i + 1] = (struct pollfd){channel->output_ended ? -1 : channel->output,
                                             has_unsent(channel) ? POLLOUT : 0};
    }
    bool is_ready = stop_wait(stop, watched, 2 * count, deadline) == WAIT_READY;
    for (size_t i = 0; is_ready && i < count; i++) {
        if (watched[2 * i].revents)
            read_some(channels[i]);
        channels[i]->output_ended |= (watched[2 * i + 1].revents & ~POLLOUT) != 0;
        write_some(channels[i]);
    }
    arena_free(scratch);
}

bool channel_peer_is_alive(int64_t process) {
    return process > 0 && process <= INT_MAX && (kill((pid_t)process, 0) == 0 || errno == EPERM);
}
