// A seccomp filter that has a command's supervisor judge each address to which the command connects
// or sends. Without namespaces it is what keeps commands off the network. With them it guards
// socket files, and tells what a test tried to reach. While darn listens, it also shows the
// supervisor the calls of sandbox/denied_calls.h.
#pragma once

#include "sandbox/mounts.h"

typedef struct {
    int requests; // readable when a command waits to be judged; otherwise -1
    const Layout *layout;
    Incidents *incidents;
    const Mounts *mounts;
} Gate;

// As the fourth argument of execve, this takes the call past the gate.
enum { GATE_PASS = 0x6461726e };

// Whether the kernel allows a gate. It needs no_new_privs.
bool gate_is_possible(void);
// Puts this process and its descendants behind a gate, and returns its `requests`, or -1. The
// process may then send only with MSG_EOR until another serves the gate. `launch` may be NULL.
int gate_enter(const Launch *launch);
// Answers one request after poll has given `events`, or closes a gate that has no process left.
void gate_serve(Gate *gate, short events);

// The sockets through which the C library looks up users and groups. All commands may reach them.
extern const Strings gate_name_services;
