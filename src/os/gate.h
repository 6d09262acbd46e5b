// A seccomp filter that has the keeper judge each address to which a command connects or sends.
// Without namespaces it is what keeps commands off the network. With them it guards socket files,
// and tells what a test tried to reach.
#pragma once

#include "os/keeper.h"

typedef struct {
    int requests; // readable when a command waits to be judged; -1 without a gate
    const Layout *layout;
    Incidents *incidents;
    bool covers_project, covers_tmp; // with an overlay, through which no older socket connects
} Gate;

// Puts this process and its descendants behind the gate, if the kernel allows. This process must
// then not connect, and send only with MSG_EOR. It needs no_new_privs.
void gate_open(Gate *gate, const Layout *layout, Incidents *incidents);
// Answers one request.
void gate_serve(const Gate *gate);

// The sockets through which the C library looks up users and groups. All commands may reach them.
extern const Strings gate_name_services;

// In darn: adds what commands have failed to reach because of the box.
void gate_report(const Incidents *incidents, Arena *arena, Hindrances *hindrances);
