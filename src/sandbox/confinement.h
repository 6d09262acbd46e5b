// Which layers of confinement a box has, and what they have stopped.
#pragma once

#include "sandbox/permits.h"

// The versions of Landlock that first stop these.
enum { LANDLOCK_TRUNCATE_ABI = 3, LANDLOCK_SCOPE_ABI = 6, LANDLOCK_SOCKET_FILE_ABI = 9 };

typedef struct {
    bool overlay;         // an overlay at the project's own path; otherwise a copy elsewhere
    bool pid_namespace;   // otherwise a subreaper ends stray processes
    bool user_namespace;  // it knows only our user and group
    int landlock_abi;     // 0 without Landlock
    const char *why_copy; // NULL with an overlay
    const char *remedy;   // how the user can have an overlay, where that is known
    bool sealed;          // the machine's mounts are read-only
    bool own_network;     // a network namespace
    bool filter;          // each connection is judged, and the refused ones are known
    bool monitor;         // memory and processes are measured
    bool hard_task_limit; // the kernel itself refuses a flood of processes
    bool shares_shm;      // commands may write in the machine's /dev/shm
    bool hides;           // Permits.hidden is enforced
    Permits permits;      // with the defaults
} Confinement;

typedef struct {
    const char *promise; // as in "nothing is lost"
    const char *how;     // what can happen, and for want of what
} Weakness;

typedef Array(Weakness) Weaknesses;

// The promises of docs/safety.md that are weaker than with every layer.
Weaknesses confinement_weaknesses(Arena *arena, const Confinement *has);
