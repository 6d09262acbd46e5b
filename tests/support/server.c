#include "support/server.h"

#include <netinet/in.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static Server listen_at(const void *address, socklen_t size, int family, int type) {
    Server server = {socket(family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    assert_int_equal(bind(server.socket, address, size), 0);
    assert_true(type == SOCK_DGRAM || listen(server.socket, SOMAXCONN) == 0);
    return server;
}

Server server_on_loopback(int type) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    Server server = listen_at(&address, size, AF_INET, type);
    assert_int_equal(getsockname(server.socket, (struct sockaddr *)&address, &size), 0);
    server.port = ntohs(address.sin_port);
    return server;
}

Server server_on_file(const char *path) {
    struct sockaddr_un address = {AF_UNIX};
    assert_in_range(snprintf(address.sun_path, sizeof address.sun_path, "%s", path), 1,
                    sizeof address.sun_path - 1);
    Server server = listen_at(&address, sizeof address, AF_UNIX, SOCK_STREAM);
    assert_int_equal(chmod(path, ACCESSPERMS), 0);
    return server;
}

bool server_was_reached(Server server) {
    bool was_reached = false;
    char byte;
    for (int client; (client = accept4(server.socket, NULL, NULL, SOCK_CLOEXEC)) >= 0;
         close(client))
        was_reached = true;
    while (read(server.socket, &byte, 1) > 0)
        was_reached = true;
    return was_reached;
}

void server_close(Server server) {
    close(server.socket);
}
