#include "sandbox/attempts.h"

#include "os/file.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add(BoxAttempts *attempts, const BoxAttempt *attempt) {
    size_t known = attempts->count;
    for (size_t i = 0; i < MIN(known, KEPT_ATTEMPTS); i++) {
        BoxAttempt *earlier = &attempts->items[i];
        if (earlier->kind == attempt->kind && strcmp(earlier->place, attempt->place) == 0 &&
            memcmp(earlier->address.bytes, attempt->address.bytes, sizeof attempt->address.bytes) ==
                0) {
            earlier->count++;
            return;
        }
    }
    attempts->items[attempts->count++ % KEPT_ATTEMPTS] = *attempt;
}

void attempts_add_address(BoxAttempts *attempts, BoxAttemptKind kind,
                          const SocketAddress *address) {
    add(attempts, &(BoxAttempt){kind, *address, .count = 1});
}

void attempts_add_path(BoxAttempts *attempts, BoxAttemptKind kind, const char *place,
                       const char *path) {
    BoxAttempt attempt = {kind, .count = 1};
    snprintf(attempt.place, sizeof attempt.place, "%s", place);
    snprintf(attempt.path, sizeof attempt.path, "%s", path);
    add(attempts, &attempt);
}

static bool is_socket_file(const SocketAddress *address) {
    return !address_is_internet(address) && *address->file.sun_path;
}

static const char *describe(Arena *arena, const SocketAddress *address) {
    if (is_socket_file(address))
        return format(arena, "%s", address->file.sun_path);
    if (!address_is_internet(address))
        return format(arena, "the abstract socket @%s", address->file.sun_path + 1);
    enum { DNS_PORT = 53 };
    if (address_port(address) == DNS_PORT)
        return "a name server";
    char host[INET6_ADDRSTRLEN] = "";
    bool is_wide = address->any.sa_family == AF_INET6;
    inet_ntop(address->any.sa_family,
              is_wide ? (const void *)&address->v6.sin6_addr : &address->v4.sin_addr, host,
              sizeof host);
    return format(arena, is_wide ? "[%s]:%d" : "%s:%d", host, address_port(address));
}

// A folder that exists only in the box would lie on the disk of the one above it.
static dev_t device_of(Arena *arena, const char *path) {
    struct stat status = {0};
    while (stat(path, &status) != 0 && *path_name(path))
        path = path_folder(arena, path);
    return status.st_dev;
}

static bool would_succeed(Arena *arena, const BoxAttempt *attempt) {
    switch (attempt->kind) {
    case ATTEMPT_UNANSWERED:
        return is_socket_file(&attempt->address) ? file_exists(attempt->address.file.sun_path)
                                                 : listener_at(&attempt->address) != LISTENER_NONE;
    case ATTEMPT_WRITE: return access(attempt->place, W_OK) == 0;
    case ATTEMPT_RENAME_FOLDER: return file_is_folder(attempt->place);
    case ATTEMPT_CROSS_MOUNTS:
        return device_of(arena, attempt->place) == device_of(arena, attempt->path);
    default: return true;
    }
}

static Denial denial_of(Arena *arena, const BoxAttempt *attempt) {
    const char *place = format(arena, "%s", attempt->place);
    switch (attempt->kind) {
    case ATTEMPT_WRITE:
        return (Denial){DENIAL_WRITE, place, format(arena, "%s", attempt->path), attempt->count};
    case ATTEMPT_RENAME_FOLDER:
        return (Denial){DENIAL_MOVE, place, format(arena, "the folder %s", place), attempt->count};
    case ATTEMPT_CROSS_MOUNTS:
        return (Denial){DENIAL_MOVE, place, format(arena, "a file into %s", attempt->path),
                        attempt->count};
    case ATTEMPT_ALLOCATION: return (Denial){DENIAL_HEAP, place, place, attempt->count};
    case ATTEMPT_PRIVILEGE: return (Denial){DENIAL_PRIVILEGE, place, place, attempt->count};
    default:
        place = describe(arena, &attempt->address);
        return (Denial){is_socket_file(&attempt->address) ? DENIAL_SOCKET : DENIAL_ADDRESS, place,
                        place, attempt->count};
    }
}

void attempts_report(const BoxAttempts *attempts, Arena *arena, Denials *denials) {
    size_t known = attempts->count;
    for (size_t i = 0; i < MIN(known, KEPT_ATTEMPTS); i++) {
        BoxAttempt attempt = attempts->items[i];
        if (would_succeed(arena, &attempt))
            denials_add(arena, denials, denial_of(arena, &attempt));
    }
}
