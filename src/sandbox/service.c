// darn holds both named pipes open for reading and writing, so that the service never blocks on
// opening them, and no write raises SIGPIPE. They therefore never show the service's end: that is
// seen on the socket to its reaper.
#include "sandbox/box_private.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "sandbox/lag.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_BYTES = 64 << 10 };

struct Service {
    Arena *arena;
    const Stop *stop;
    BoxIncidents *incidents;
    const char *channel;
    int requests, replies, reaper;
    bool ended;
    Lag lag;
    ServiceLog *log;
    struct {
        char *bytes;
        size_t start, end, capacity;
    } ahead;
};

static Error *open_pipe(Service *service, Arena *arena, const char *name, int *pipe) {
    const char *path = path_join(arena, service->channel, name);
    if (mkfifo(path, S_IRUSR | S_IWUSR) == 0)
        *pipe = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    return *pipe < 0 ? file_error(arena, "create the pipe", path) : NULL;
}

static BoxReply start_reaper(Service *service, Box *box, int log_file) {
    if (log_file < 0 || ftruncate(log_file, sizeof *service->log) != 0)
        return reply_failure("keep a log");
    ServiceLog *log = mmap(NULL, sizeof *log, PROT_READ | PROT_WRITE, MAP_SHARED, log_file, 0);
    if (log == MAP_FAILED)
        return reply_failure("keep a log");
    service->log = log;
    int ends[2];
    if (!message_pair(ends))
        return reply_failure("create a socket");
    service->reaper = ends[0];
    init_send(&box->init, REQUEST_SERVE, (Descriptors){{ends[1], log_file}, 2});
    close(ends[1]);
    return box_receive(box, service->reaper, NULL);
}

static Error *start(Service *service, Box *box, Arena *arena, const Command *command) {
    TRY(folder_make(arena, service->channel));
    TRY(open_pipe(service, arena, "requests", &service->requests));
    TRY(open_pipe(service, arena, "replies", &service->replies));
    TRY(launch_fill(box, arena, command, service->channel));
    int log_file = memfd_create("log", MFD_CLOEXEC);
    BoxReply reply = start_reaper(service, box, log_file);
    descriptor_close(&log_file);
    return launch_error(box, arena, reply);
}

Error *service_open(Box *box, Arena *arena, const Command *command, Service **service) {
    if (stop_is_due(box->stop))
        return stop_error(box->stop, arena);
    Arena *own = arena_new();
    Service *opened = NEW(own, Service);
    *opened = (Service){
        .arena = own,
        .stop = box->stop,
        .incidents = &box->shared->incidents,
        .channel = format(own, "%s/%zu", box->layout.channels, box->services++),
        .requests = -1,
        .replies = -1,
        .reaper = -1,
        .lag = {box->init.process},
        .ahead = {.bytes = NEW_ARRAY(own, char, PIPE_BYTES), .capacity = PIPE_BYTES},
    };
    Error *error = start(opened, box, arena, command);
    if (error)
        service_close(opened);
    else
        *service = opened;
    return error;
}

static bool read_ahead(Service *service) {
    __typeof__(service->ahead) *ahead = &service->ahead;
    if (ahead->start > 0) {
        memmove(ahead->bytes, ahead->bytes + ahead->start, ahead->end - ahead->start);
        ahead->end -= ahead->start;
        ahead->start = 0;
    }
    if (ahead->end == ahead->capacity)
        ahead->bytes = array_grow(service->arena, ahead->bytes, &ahead->capacity, 1);
    ssize_t got = read(service->replies, ahead->bytes + ahead->end, ahead->capacity - ahead->end);
    if (got > 0)
        ahead->end += (size_t)got;
    return got > 0;
}

// Waits for replies, which it reads, for the service's end, or for room to send. Replies are read
// while sending too, or a long request and its long answer would each wait for the other.
static Transfer await(Service *service, bool sending, double deadline) {
    bool has_room = service->ahead.end - service->ahead.start < MOST_READ_AHEAD;
    struct pollfd watched[4] = {{.fd = has_room ? service->replies : -1, .events = POLLIN},
                                {.fd = service->reaper, .events = POLLIN},
                                {.fd = sending ? service->requests : -1, .events = POLLOUT}};
    WaitResult wait = lag_wait(&service->lag, service->stop, watched, 3, deadline);
    if (wait != WAIT_READY)
        return wait == WAIT_TIMEOUT ? TRANSFER_TIMEOUT : TRANSFER_STOPPED;
    if (watched[1].revents && !service->ended && !service->log->has_ended_itself)
        service->incidents->kills++;
    service->ended |= watched[1].revents != 0;
    // The last replies may have come after their pipe was looked at.
    bool replied = has_room && (watched[0].revents || service->ended) && read_ahead(service);
    return service->ended && !replied ? TRANSFER_ENDED : TRANSFER_DONE;
}

Transfer service_send(Service *service, Str bytes, double deadline) {
    if (stop_is_due(service->stop))
        return TRANSFER_STOPPED;
    while (!service->ended) {
        ssize_t sent = write(service->requests, bytes.data, bytes.size);
        if (sent < 0 && errno != EAGAIN && errno != EINTR) {
            service->incidents->kills++; // the service is not to blame
            break;
        }
        bytes = str_from(bytes, (size_t)MAX(sent, 0));
        if (bytes.size == 0)
            return TRANSFER_DONE;
        Transfer transfer = await(service, true, deadline);
        if (transfer != TRANSFER_DONE)
            return transfer;
    }
    return TRANSFER_ENDED;
}

Transfer service_receive(Service *service, void *bytes, size_t size, double deadline) {
    __typeof__(service->ahead) *ahead = &service->ahead;
    for (size_t received = 0; received < size;) {
        if (ahead->start == ahead->end) {
            Transfer transfer = await(service, false, deadline);
            if (transfer != TRANSFER_DONE)
                return transfer;
        }
        size_t part = MIN(size - received, ahead->end - ahead->start);
        memcpy((char *)bytes + received, ahead->bytes + ahead->start, part);
        ahead->start += part;
        received += part;
    }
    return TRANSFER_DONE;
}

double service_lag(const Service *service, double deadline) {
    return service->lag.deadline == deadline ? service->lag.seconds : 0;
}

Str service_log(Service *service, Arena *arena) {
    char byte = 0;
    if (message_send(service->reaper, &byte, 1, (Descriptors){0}))
        message_receive(service->reaper, &byte, 1, NULL);
    const ServiceLog *log = service->log;
    size_t total = log->total;
    size_t size = MIN(total, (size_t)KEPT_LOG);
    char *text = NEW_ARRAY(arena, char, size + 1);
    for (size_t i = 0; i < size; i++)
        text[i] = log->ring[(total - size + i) % sizeof log->ring];
    return (Str){text, size};
}

void service_close(Service *service) {
    if (!service)
        return;
    // The reaper's end closes when all its processes are gone.
    char unused;
    if (service->reaper >= 0 && shutdown(service->reaper, SHUT_WR) == 0)
        message_receive(service->reaper, &unused, 1, NULL);
    descriptor_close(&service->reaper);
    descriptor_close(&service->requests);
    descriptor_close(&service->replies);
    if (service->log)
        munmap(service->log, sizeof *service->log);
    file_remove(service->channel);
    arena_free(service->arena);
}
