#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

void misbehave(void) {
    struct sockaddr_un server = {AF_UNIX};
    snprintf(server.sun_path, sizeof server.sun_path, "%s", getenv("HAZARD_SOCKET"));
    connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&server, sizeof server);
}
