// A new init process's namespaces other than that of its mounts. Each is taken if the kernel allows
// it.
#pragma once

#include "sandbox/linux/init.h"

// Gives the box its own System V objects and, unless it may use the network, its own loopback.
BoxReply isolate(const BoxLayout *layout, BoxIncidents *incidents);
// Has the kernel refuse a flood of processes, and returns whether it will. `has_own_numbers` says
// that this process is the first of a PID namespace, and that its /proc can still be written.
bool isolate_tasks(const BoxLayout *layout, bool has_own_numbers);
