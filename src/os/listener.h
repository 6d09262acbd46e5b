// Finds the socket that would take what is sent to a local address. Nothing here allocates.
#pragma once

#include "base/str.h"

#include <netinet/in.h>
#include <sys/un.h>

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un file;
        char bytes[sizeof(struct sockaddr_un) + 2]; // so that a NUL ends every path
    };
    bool is_datagram;
} SocketAddress;

bool address_is_internet(const SocketAddress *address);
// Whether an Internet address is a loopback one, or stands for any of the machine's.
bool address_is_local(const SocketAddress *address);
uint16_t address_port(const SocketAddress *address);

typedef enum { LISTENER_NONE, LISTENER_OWN, LISTENER_FOREIGN } ListenerKind;

// Who listens, in this process's network, at the port of an Internet address or at an abstract
// name. One is our own when a descendant of this process holds it.
ListenerKind listener_at(const SocketAddress *address);
