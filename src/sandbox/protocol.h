// What darn and a box's init process tell each other. That process holds the box: it confines
// itself, starts the commands, and ends them all when darn's end of its socket closes. A back end
// forks it from darn, so pointers to constants and to the BoxLayout mean the same on both sides.
#pragma once

#include "os/process.h"
#include "sandbox/attempts.h"
#include "sandbox/bounds.h"
#include "sandbox/confinement.h"
#include "sandbox/private_folders.h"

#include <stdatomic.h>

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
    HiddenPaths hidden;
    HiddenPaths hidden_inside, hidden_outside; // those beneath the root, and the others
} BoxLayout;

typedef enum { BOUND_MEMORY, BOUND_PROCESSES, BOUND_DISK, BOUND_COUNT } BoxBound;

// What darn and the init process tell each other without being asked, in memory that they share.
typedef struct {
    // From the init process, before it replies: the layers that the kernel gave it.
    bool is_sealed, has_own_network, has_filter, has_monitor, has_task_limit;

    // From darn.
    _Atomic uint64_t copied_bytes; // what the copy of the project takes on disk
    atomic_bool records_denials;   // darn will ask for the attempts

    // From the init process, at any time.
    atomic_bool broke[BOUND_COUNT];
    atomic_bool is_overfull; // every command has been killed for what is on disk
    atomic_bool has_taken_port, has_asked_for_port; // by its number, and for any that is free
    atomic_size_t kills;       // commands that ended by SIGKILL before darn ended them
    atomic_size_t bound_kills; // commands that the monitor has killed
    BoxAttempts attempts;
} BoxIncidents;

// A command, in memory that darn shares with the init process.
typedef struct {
    char **arguments;
    char **environment;
    const char *search_path;
    const char *folder;
    size_t memory_limit;
    bool fixed_addresses;
    bool records_denials; // the filter records its writes too
    bool skips_syncs;     // the filter answers fsync for the box's own files
    _Alignas(char *) char storage[LARGEST_COMMAND];
} BoxLaunch;

typedef struct {
    BoxIncidents incidents;
    BoxLaunch launch;
} BoxShared;

// What a service has printed: a ring, in memory that darn shares with the service's reaper. It is
// larger than the part that darn reads, so that the reaper need not pause for that.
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
    REQUEST_RUN,    // carries three standard streams; answered when the BoxLaunch has ended
    REQUEST_CANCEL, // ends a run early; has no reply of its own
    // Carries a socket and a ServiceLog; answered on that socket when the BoxLaunch has started.
    // From then on, each byte sent there is echoed once the log is up to date. Closing it ends the
    // service, and it is closed when the service has ended.
    REQUEST_SERVE,
} BoxRequest;

typedef struct {
    const char *failed; // what could not be done, to follow "cannot"; or NULL
    int cause;          // its errno
    int status;         // of a run, as from wait
} BoxReply;

// The values of BoxReply.failed that are the command's own fault.
extern const char SPAWN_NO_PROGRAM[];
extern const char SPAWN_NO_FOLDER[];

// A Reply for `failed`, with errno as its cause.
BoxReply reply_failure(const char *failed);

typedef struct {
    pid_t process;
    int socket;
} BoxInit;

// Tells the init process to end, without waiting for it.
void init_dismiss(const BoxInit *init);
// False when the init process was killed, and so may have left processes.
bool init_close(BoxInit *init);

// An init process that is gone gives a failed BoxReply.
void init_send(const BoxInit *init, BoxRequest request, Descriptors descriptors);
BoxReply init_receive(int socket, Descriptors *descriptors);
