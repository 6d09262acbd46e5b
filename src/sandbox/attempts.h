// What commands have tried in vain. The keeper and its minders record it in shared memory, and darn
// works out which of it would have succeeded outside the box.
#pragma once

#include "sandbox/denial.h"
#include "sandbox/listener.h"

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
} AttemptKind;

typedef struct {
    AttemptKind kind;
    Address address;
    char place[KEPT_PATH], path[KEPT_PATH];
    size_t count;
} Attempt;

typedef struct {
    atomic_size_t count; // of all time; the latest are kept
    Attempt items[KEPT_ATTEMPTS];
} Attempts;

// Neither allocates.
void attempts_add_address(Attempts *attempts, AttemptKind kind, const Address *address);
void attempts_add_path(Attempts *attempts, AttemptKind kind, const char *place, const char *path);

// In darn: adds those that failed only because of the box.
void attempts_report(const Attempts *attempts, Arena *arena, Denials *denials);
