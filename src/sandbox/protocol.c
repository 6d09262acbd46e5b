#include "sandbox/protocol.h"

#include "os/descriptor.h"

#include <errno.h>
#include <sys/socket.h>

const char SPAWN_NO_PROGRAM[] = "run";
const char SPAWN_NO_FOLDER[] = "enter";

BoxReply reply_failure(const char *failed) {
    return (BoxReply){.failed = failed, .cause = errno};
}

void init_dismiss(const BoxInit *init) {
    if (init->socket >= 0)
        shutdown(init->socket, SHUT_WR);
}

bool init_close(BoxInit *init) {
    init_dismiss(init);
    descriptor_close(&init->socket);
    bool is_orderly = init->process <= 0 || process_wait(init->process);
    init->process = 0;
    return is_orderly;
}

void init_send(const BoxInit *init, BoxRequest request, Descriptors descriptors) {
    // Nobody must wait for the reply to a request that was lost.
    if (!message_send(init->socket, &request, sizeof request, descriptors))
        init_dismiss(init);
}

BoxReply init_receive(int socket, Descriptors *descriptors) {
    BoxReply reply;
    if (!message_receive(socket, &reply, sizeof reply, descriptors))
        return (BoxReply){.failed = "reach the process that keeps the workspace", .cause = ESRCH};
    return reply;
}
