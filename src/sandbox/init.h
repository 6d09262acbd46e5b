// The keeper is the process that holds a box: it makes the mounts, starts the commands, and ends
// them all when darn's end of its socket closes. It is a fork of darn, so pointers to constants
// and to the Layout mean the same on both sides.
#pragma once

#include "os/process.h"
#include "sandbox/attempts.h"
#include "sandbox/bounds.h"
#include "sandbox/confinement.h"
#include "sandbox/private_folders.h"

#include <stdatomic.h>

typedef enum {
    NAMESPACES_NONE,
    NAMESPACES_PRIVILEGED, // mounts and processes
    NAMESPACES_USER,       // the same inside a user namespace, which knows only our user and group
} Namespaces;

// Absolute paths, and what can be done with them.
typedef struct {
    const char *root; // the user's project
    const char *scratch;
    const char *mirror; // without an overlay, it stands for "/"; see sandbox/copy.h
    const char *copy;   // of the project, in that
    const char *temporary;
    const char *shelf;
    const char *channels;
    Strings private_folders; // that an overlay box covers too
    bool can_cover_shm;      // nothing that commands need would be hidden
    bool shares_shm;         // without namespaces, commands may keep files there
    int landlock_abi;
    Permits permits; // with the defaults
    size_t largest_file;
    Veils veils;
    Veils inner_veils, outer_veils; // those beneath the root, and the others
} Layout;

typedef enum { BOUND_MEMORY, BOUND_PROCESSES, BOUND_DISK, BOUND_COUNT } Bound;

// The devices that every command may write.
extern const Strings harmless_devices;

// What darn and the keeper tell each other without being asked, in memory that they share.
typedef struct {
    // From the keeper, before it replies: the layers that the kernel gave it.
    bool is_sealed, has_own_network, has_gate, has_warden, has_task_limit;

    // From darn.
    _Atomic uint64_t copied_bytes; // what the copy of the project takes on disk
    atomic_bool is_heard;          // darn will ask for the attempts

    // From the keeper, at any time.
    atomic_bool broke[BOUND_COUNT];
    atomic_bool is_overfull; // every command has been killed for what is on disk
    atomic_size_t kills;     // commands that ended by SIGKILL before darn ended them
    atomic_size_t culls;     // commands that the warden has killed
    Attempts attempts;
} Incidents;

// A command, in memory that darn shares with the keeper.
typedef struct {
    char **arguments;
    char **environment;
    const char *search_path;
    const char *folder;
    size_t memory_limit;
    bool fixed_addresses;
    bool is_heard; // the gate records its writes too
    _Alignas(char *) char storage[LARGEST_COMMAND];
} Launch;

typedef struct {
    Incidents incidents;
    Launch launch;
} Shared;

// What a service has printed: a ring, in memory that darn shares with the service's minder. It is
// larger than the part that darn reads, so that the minder need not pause for that.
typedef struct {
    atomic_bool has_ended_itself; // the service has ended, and not by SIGKILL
    atomic_size_t total;
    char ring[4 * KEPT_LOG];
} ServiceLog;

typedef enum {
    // Makes the box ready for commands. The reply carries the tree and the layers' file system.
    REQUEST_OVERLAY,
    REQUEST_COPY,   // the same, for a copy; the reply carries nothing
    REQUEST_CLEAR,  // ends every process and undoes either of those
    REQUEST_RUN,    // carries three standard streams; answered when the Launch has ended
    REQUEST_CANCEL, // ends a run early; has no reply of its own
    // Carries a socket and a ServiceLog; answered on that socket when the Launch has started.
    // From then on, each byte sent there is echoed once the log is up to date. Closing it ends the
    // service, and it is closed when the service has ended.
    REQUEST_SERVE,
} Request;

typedef struct {
    const char *failed; // what could not be done, to follow "cannot"; or NULL
    int cause;          // its errno
    int status;         // of a run, as from wait
} Reply;

// A Reply for `failed`, with errno as its cause.
Reply reply_failure(const char *failed);

typedef struct {
    pid_t process;
    int socket;
    Namespaces namespaces;
} Keeper;

// The keeper holds `lifeline` until the last process of the box has ended.
Reply keeper_open(Keeper *keeper, const Layout *layout, Shared *shared, Namespaces namespaces,
                  int lifeline);
// Tells the keeper to end, without waiting for it.
void keeper_dismiss(const Keeper *keeper);
// False when the keeper was killed, and so may have left processes.
bool keeper_close(Keeper *keeper);

// A keeper that is gone gives a failed Reply.
void keeper_send(const Keeper *keeper, Request request, Descriptors descriptors);
Reply keeper_receive(int socket, Descriptors *descriptors);
