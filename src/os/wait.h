// The one way that src/os waits for foreign code.
#pragma once

#include "os/stop.h"

#include <poll.h>

typedef enum { WAIT_READY, WAIT_TIMEOUT, WAIT_STOPPED } WaitResult;

// Waits until one of `count` descriptors is ready, `deadline` passes or `stop` is due. `watched`
// has room for one more entry. What is ready wins over the deadline, and loses to `stop`, which
// may be NULL.
WaitResult stop_wait(const Stop *stop, struct pollfd *watched, size_t count, double deadline);
