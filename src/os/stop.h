// Time, and the one way that long work is told to end: a deadline, a cancellation or a signal.
#pragma once

#include "base/error.h"

// Seconds on a clock that only goes forward.
double clock_now(void);

// Safe to share between threads.
typedef struct Stop Stop;

MUST_CHECK Error *stop_open(Arena *arena, Stop **stop);
void stop_close(Stop *stop);

// From now on `stop` is due exactly when `leader` is, or on its own again with NULL. Nothing may
// be using `stop` meanwhile.
void stop_follow(Stop *stop, const Stop *leader);

// Work must end at `when`, a time of clock_now. There is no deadline at first.
void stop_set_deadline(Stop *stop, double when);
// Safe in a signal handler. Wakes every wait that watches `stop`.
void stop_cancel(Stop *stop);
// Whether it was cancelled or its deadline has passed.
bool stop_is_due(const Stop *stop);
// The seconds until the deadline: 0 when due, infinite without one.
double stop_seconds_left(const Stop *stop);
// An ERROR_STOPPED that says why.
Error *stop_error(const Stop *stop, Arena *arena);

// From now on SIGINT, SIGTERM and SIGHUP cancel `stop`, and SIGPIPE is ignored.
void stop_on_signals(Stop *stop);
// The signal that cancelled it, or 0.
int stop_signal(const Stop *stop);
