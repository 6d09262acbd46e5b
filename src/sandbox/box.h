// A box is a private, writable view of the project in which foreign code runs. Nothing that runs
// in it changes the user's files, and nothing outlives it, even when darn is killed.
// A box belongs to one thread at a time; different boxes work at once.
#pragma once

#include "os/finished.h"
#include "os/scratch.h"
#include "os/stop.h"
#include "sandbox/confinement.h"
#include "sandbox/denial.h"

typedef struct Box Box;

typedef struct {
    const char *root; // absolute, with no links
    Strings editable; // files that darn will put, relative to the root
    const Scratch *scratch;
    size_t lane;               // unique among the boxes of `scratch`
    const char *no_namespaces; // why to do without namespaces, or NULL to try them
    const Stop *stop;          // watched by every wait in the box
    Permits permits;           // its lists must outlast the box
    // An open box with the same other options, or NULL. The box is then of the same kind, and makes
    // its tree only when it is first used, on the thread that uses it.
    const Box *like;
} BoxOptions;

MUST_CHECK Error *box_open(Arena *arena, const BoxOptions *options, Box **box);
// Ends every process in the box. Its shelf stays until the Scratch is closed.
void box_close(Box *box);

// The project's path as commands in the box see it.
const char *box_tree(const Box *box);
// A folder for build products and logs. It has the same path for darn and in every box of the
// workspace; only darn and this box can write it. It outlasts box_reset.
const char *box_shelf(const Box *box);
// The shelves of all boxes of the workspace, this one's first. Each box can read the others.
Strings box_shelves(const Box *box, Arena *arena);
Confinement box_confinement(const Box *box);
// When the box first had its tree, as FileFacts gives times. A copy's files have changed before
// that.
int64_t box_ready_time(const Box *box);
// Whether a command has taken a port of the machine by its number, as only one box at a time can.
bool box_has_taken_port(const Box *box);
// Forgets the denials so far, and records the next. Refused writes and privileges are known only of
// the commands that start while darn listens, whose writes take some microseconds longer.
void box_listen(Box *box);
// Adds what the box has kept its commands from doing since box_listen, and stops listening.
void box_take_denials(Box *box, Arena *arena, Denials *denials);

// While this is on, a command's `memory_limit` is most of the bound on all its processes.
void box_widen_heaps(Box *box, bool is_on);

typedef enum {
    DISTURBANCE_NONE,
    DISTURBANCE_BOUND, // a command was killed for passing a bound
    DISTURBANCE_KILL,  // one ended by a SIGKILL that was not darn's
    DISTURBANCE_LOSS,  // see box_is_lost
} Disturbance;

// What has happened since the last call.
Disturbance box_take_disturbance(Box *box);
// Whether a call has failed because a process that keeps the box was killed. What commands wrote
// may be gone, and none can run until box_reset.
bool box_is_lost(const Box *box);

// Commands that start from now on give way to the user's own work.
void box_lower_priority(Box *box);

// Gives `path`, relative to the project, these bytes in this box alone, as a new file with the
// mode of the old one. Never writes through a link. It outlasts box_reset.
MUST_CHECK Error *box_put(Box *box, Arena *arena, const char *path, Str bytes);
// Removes `path` in this box alone. It outlasts box_reset.
MUST_CHECK Error *box_delete(Box *box, Arena *arena, const char *path);
// Takes back every box_put and box_delete. Services keep running. The files count as newly
// modified, so that `make` rebuilds what it built from the puts.
MUST_CHECK Error *box_restore(Box *box, Arena *arena);

// Whether a command has changed the tree, TMPDIR or a private folder since the last box_reset or
// box_accept_writes. It takes about a microsecond, so it can follow every trial.
bool box_was_written(Box *box);
void box_accept_writes(Box *box);
// Discards those writes if they are only temporary files, and spares the services. Returns whether
// the box is now unwritten.
bool box_tidy(Box *box);
// Whether its commands have written all that they may. Only box_reset makes room.
bool box_is_full(Box *box);
// An ERROR_MACHINE when the scratch folder's disk is full, so that no failure means anything.
MUST_CHECK Error *box_check_disk(const Box *box, Arena *arena);
// Ends every process in the box, and discards all that commands wrote, except to the shelf.
// It starts a lost box again. Services must still be closed.
MUST_CHECK Error *box_reset(Box *box, Arena *arena);

// A path in another box's tree, in any part of a command, stands for the same in this box.
typedef struct {
    Strings arguments;    // the first is searched for on PATH
    Strings environment;  // changes to darn's own: "NAME=value" sets, "NAME" unsets
    const char *folder;   // relative to the project; NULL for its root
    size_t memory_limit;  // RLIMIT_DATA in bytes; 0 for none
    bool merges_errors;   // for box_run: stderr goes where stdout does
    bool fixed_addresses; // without address randomisation
} Command;

typedef struct {
    double seconds;      // 0 for none
    size_t output_bytes; // on stdout; 0 for none
} RunLimits;

// Runs a command to its end with `input` on stdin, then ends whatever it left running. A program
// that cannot be started is an ERROR_PROJECT; a due Stop is an ERROR_STOPPED.
MUST_CHECK Error *box_run(Box *box, Arena *arena, const Command *command, Str input,
                          RunLimits limits, Finished *finished);

// A command that stays running beside others in the box, and exchanges bytes with darn. It finds
// two named pipes at "$DARN_CHANNEL/requests" and "$DARN_CHANNEL/replies", and neither blocks on
// opening. Its stdin is empty, and its stdout and stderr go to a bounded log.
typedef struct Service Service;

typedef enum { TRANSFER_DONE, TRANSFER_TIMEOUT, TRANSFER_ENDED, TRANSFER_STOPPED } Transfer;

MUST_CHECK Error *service_open(Box *box, Arena *arena, const Command *command, Service **service);
// Both move exactly the bytes asked for, and wait until `deadline`, a time of clock_now, at most.
// Replies are read ahead, so that many small reads cost one system call.
Transfer service_send(Service *service, Str bytes, double deadline);
Transfer service_receive(Service *service, void *bytes, size_t size, double deadline);
// How much later than `deadline` its wait could have ended, because the machine was busy. Every
// time limit of a box is stretched so; see sandbox/lag.h.
double service_lag(const Service *service, double deadline);
// The end of what the service has printed.
Str service_log(Service *service, Arena *arena);
// Ends the service and all that it started. Takes NULL.
void service_close(Service *service);
