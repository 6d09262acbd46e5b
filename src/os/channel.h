// A two-way stream of bytes to another process, with a queue each way, so that neither side has to
// wait for the other.
#pragma once

#include "os/stop.h"

typedef struct Channel Channel;

// Takes over stdin and stdout. Whatever else reads stdin from now on gets nothing, and whatever
// else writes to stdout reaches stderr.
MUST_CHECK Error *channel_open_standard(Arena *arena, Channel **channel);
// Two connected ends, for a process and the child that it is about to fork. Each closes the
// other's.
MUST_CHECK Error *channel_open_pair(Arena *arena, Channel *ends[2]);
// Drops what is unsent. Takes NULL.
void channel_close(Channel *channel);

// Sends what can go at once, and queues the rest for channel_wait.
void channel_send(Channel *channel, Str bytes);
// Waits until all is sent, the other side has left or `deadline`, a time of clock_now, has passed.
void channel_flush(Channel *channel, double deadline);
// Tells the other side that nothing more will come. Only for a pair.
void channel_hang_up(Channel *channel);

// What has arrived and was not yet taken. It lasts until the next wait.
Str channel_received(const Channel *channel);
void channel_take(Channel *channel, size_t size);
// Whether the other side has left, or has stopped reading for so long that the queue overflowed.
bool channel_has_ended(const Channel *channel);

// Waits until bytes can move on one of the channels, and moves them. Also returns at `deadline`,
// and when `stop`, which may be NULL, is due.
void channel_wait(Channel *const *channels, size_t count, const Stop *stop, double deadline);

// Whether a process with this number runs, as far as this one can see.
bool channel_peer_is_alive(int64_t process);
