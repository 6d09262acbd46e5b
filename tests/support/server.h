// A listener of the test's own, on loopback or a socket file, that shows whether it was reached.
#pragma once

#include "support/folder.h"

typedef struct {
    int socket;
    int port;
} Server;

// `type` is SOCK_STREAM or SOCK_DGRAM. The kernel chooses the port.
Server server_on_loopback(int type);
Server server_on_file(const char *path);
// Whether a connection or a datagram has come since the last call.
bool server_was_reached(Server server);
void server_close(Server server);
