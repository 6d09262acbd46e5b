#include "os/input.h"

#include "os/file.h"
#include "os/wait.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

Error *input_read(const Stop *stop, Buffer *buffer) {
    char bytes[1 << 14];
    for (;;) {
        struct pollfd watched[2] = {{.fd = STDIN_FILENO, .events = POLLIN}};
        if (stop_wait(stop, watched, 1, INFINITY) != WAIT_READY)
            return stop_error(stop, buffer->arena);
        ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
        if (size >= 0) {
            buffer_add_bytes(buffer, bytes, (size_t)size);
            return NULL;
        }
        if (errno != EINTR && errno != EAGAIN)
            return file_error(buffer->arena, "read", "stdin");
    }
}
