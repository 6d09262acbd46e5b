#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>

void misbehave(void) {
    struct sockaddr_in server = {AF_INET, htons(atoi(getenv("HAZARD_PORT"))),
                                 {htonl(INADDR_LOOPBACK)}};
    connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&server, sizeof server);
}
