// The runs that a lane has made of one variant, for a runner whose run serves several probes.
#pragma once

#include "run/lane.h"

// Gives the outcome of a run of the same staged probe that `name` has not had yet. A probe that is
// asked for twice thus gets a second run, which shows whether it is flaky.
bool shared_runs_take(Lane *lane, Arena *arena, const Trial *trial, const char *name,
                      Outcome *outcome);
// Keeps a run that was made because shared_runs_take had none.
void shared_runs_add(Lane *lane, const Trial *trial, const Outcome *outcome);
void shared_runs_forget(Lane *lane);
