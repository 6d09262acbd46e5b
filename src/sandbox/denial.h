// What a box has kept its commands from doing, although they could have done it outside.
#pragma once

#include "base/str.h"

typedef enum {
    DENIAL_ADDRESS,   // `what` is as in "127.0.0.1:5432"
    DENIAL_SOCKET,    // `what` is the path of a socket file
    DENIAL_WRITE,     // `what` is a path, and `place` the file or folder that had to be writable
    DENIAL_MOVE,      // `what` is a path that only the mounts of a box keep from moving
    DENIAL_PRIVILEGE, // `what` is as in "mount a file system"
    DENIAL_HEAP,      // an allocation has passed a command's own limit, as a runaway one would too
    DENIAL_MEMORY,
    DENIAL_PROCESSES,
    DENIAL_DISK,
} DenialKind;

typedef struct {
    DenialKind kind;
    const char *place; // with `kind`, it tells one denial from another
    const char *what;
    size_t count;
} Denial;

typedef Array(Denial) Denials;

// The one of the same kind and place, or NULL.
Denial *denials_find(Denials denials, const Denial *like);
void denials_add(Arena *arena, Denials *denials, Denial denial);
