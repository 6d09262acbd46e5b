// The one place where foreign code is started.
#pragma once

#include "sandbox/syscall_filter.h"

// The values of Reply.failed that are the command's own fault.
extern const char SPAWN_NO_PROGRAM[];
extern const char SPAWN_NO_FOLDER[];

bool spawn_lower_limit(int resource, uint64_t most);
// Sets the limits that are the same for all commands, on this process, for them to inherit.
bool spawn_limit_descendants(size_t largest_file);
// Starts `launch` in a session of its own, under the Landlock `rules` unless they are -1, and
// behind `gate` if the box has one. The caller must then serve that.
Reply spawn(const Launch *launch, const int streams[3], int rules, Gate *gate, pid_t *process);
