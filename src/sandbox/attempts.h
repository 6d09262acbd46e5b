// What commands have tried in vain. The init process and its reapers record it in shared memory,
// and darn works out which of it would have succeeded outside the box.
#pragma once

#include "os/listener.h"
#include "sandbox/denial.h"

#include <stdatomic.h>

enum { KEPT_ATTEMPTS = 256, KEPT_PATH = 512 };

typedef enum {
    ATTEMPT_REFUSED,       // `address` was refused
    ATTEMPT_UNANSWERED,    // nobody in the box listens at `address`
    ATTEMPT_WRITE,         // to `path`, which needs `place` to be writable
    ATTEMPT_RENAME_FOLDER, // `place`, in an overlay that can rename only the folders made in it
    ATTEMPT_CROSS_MOUNTS,  // a rename or a link, from the folder `place` into the folder `path`
    ATTEMPT_PRIVILEGE,     // to do `place`
    ATTEMPT_ALLOCATION,    // past RLIMIT_DATA
} BoxAttemptKind;

typedef struct {
    BoxAttemptKind kind;
    SocketAddress address;
    char place[KEPT_PATH], path[KEPT_PATH];
    size_t count;
} BoxAttempt;

typedef struct {
    atomic_size_t count; // of all time; the latest are kept
    BoxAttempt items[KEPT_ATTEMPTS];
} BoxAttempts;

// Neither allocates.
void attempts_add_address(BoxAttempts *attempts, BoxAttemptKind kind, const SocketAddress *address);
void attempts_add_path(BoxAttempts *attempts, BoxAttemptKind kind, const char *place,
                       const char *path);

// In darn: adds those that failed only because of the box.
void attempts_report(const BoxAttempts *attempts, Arena *arena, Denials *denials);
