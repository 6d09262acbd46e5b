// darn's own background processes. They are forked and never exec, so they must not allocate:
// another thread may have held the allocator's lock.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// Like fork, with the flags of clone. The child has a session of its own, every signal blocked and
// at its default action, /dev/null as its standard streams, and no other descriptors than the
// `count` in `kept`, which are renumbered there.
pid_t process_fork(const char *name, unsigned long flags, int *kept, size_t count);
// Like waitpid, but no signal interrupts it.
pid_t process_reap(pid_t process, int *status, int options);
// The child, `process` or any with -1, that has ended, which is not reaped. It is 0 while none has,
// and -1 when there is no such child.
pid_t process_peek(pid_t process, int options);
// False when a signal ended it.
bool process_wait(pid_t process);

// Zeroed memory that this process will share with those that it forks, or NULL.
void *process_share(size_t size);
void process_unshare(void *memory, size_t size);

// Kills and reaps all descendants of this process, which must be a subreaper. Children forked
// without SIGCHLD in their flags, and their descendants, are spared unless `all` is set.
void process_end_descendants(bool all);

// Kills every process that was started with a TMPDIR beneath `folder`. That finds the commands of
// an init process that was itself killed.
void process_end_orphans(const char *folder);

enum { MOST_DESCRIPTORS = 4 };

// Descriptors that travel with a message.
typedef struct {
    int items[MOST_DESCRIPTORS];
    size_t count;
} Descriptors;

// A connected pair of sockets that keep messages whole.
bool message_pair(int ends[2]);
bool message_send(int socket, const void *message, size_t size, Descriptors descriptors);
// False when the other end has closed. `descriptors` may be NULL when none are expected.
bool message_receive(int socket, void *message, size_t size, Descriptors *descriptors);
void descriptors_close(Descriptors *descriptors);
