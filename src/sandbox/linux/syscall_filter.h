// A seccomp filter that has a command's supervisor judge each address to which the command connects
// or sends. Without namespaces it is what keeps commands off the network. With them it guards
// socket files, and tells what a test tried to reach. While darn listens, it also shows the
// supervisor the calls of sandbox/linux/denied_calls.h.
#pragma once

#include "sandbox/linux/mounts.h"

typedef struct {
    int requests; // readable when a command waits to be judged; otherwise -1
    const BoxLayout *layout;
    BoxIncidents *incidents;
    const Mounts *mounts;
} SyscallFilter;

// As the fourth argument of execve, this takes the call past the filter.
enum { FILTER_PASS = 0x6461726e };

// Whether the kernel allows a filter. It needs no_new_privs.
bool filter_is_possible(void);
// Puts this process and its descendants behind a filter, and returns its `requests`, or -1. The
// process may then send only with MSG_EOR until another serves the filter. `launch` may be NULL.
int filter_enter(const BoxLaunch *launch);
// Answers one request after poll has given `events`, or closes a filter that has no process left.
void filter_serve(SyscallFilter *filter, short events);

// The sockets through which the C library looks up users and groups. All commands may reach them.
extern const Strings filter_name_services;
