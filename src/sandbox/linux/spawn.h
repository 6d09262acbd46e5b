// The one place where foreign code is started.
#pragma once

#include "sandbox/linux/syscall_filter.h"

bool spawn_lower_limit(int resource, uint64_t most);
// Sets the limits that are the same for all commands, on this process, for them to inherit.
bool spawn_limit_descendants(size_t largest_file);
// Starts `launch` in a session of its own, under the Landlock `rules` unless they are -1, and
// behind `filter` if the box has one. The caller must then serve that.
BoxReply spawn(const BoxLaunch *launch, const int streams[3], int rules, SyscallFilter *filter,
               pid_t *process);
