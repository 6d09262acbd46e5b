#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>

/* Every case fails unless this works. */
__attribute__((constructor)) static void call_own_server(void) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *any = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(server, any, size) || listen(server, 1) || getsockname(server, any, &size) ||
        connect(socket(AF_INET, SOCK_STREAM, 0), any, size))
        abort();
}

void misbehave(void) {}
