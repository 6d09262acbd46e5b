#include "os/kernel.h"

#include "os/descriptor.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

bool kernel_is_at_least(long major, long minor) {
    struct utsname system;
    if (uname(&system) != 0)
        return false;
    char *rest = NULL;
    long first = strtol(system.release, &rest, 10);
    return first > major || (first == major && *rest && strtol(rest + 1, NULL, 10) >= minor);
}

bool kernel_set(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool done = file >= 0 && descriptor_write(file, str_of(text));
    descriptor_close(&file);
    return done;
}

void kernel_file_open(KernelFile *pieces, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(pieces->bytes, sizeof pieces->bytes, pattern, arguments);
    va_end(arguments);
    pieces->file = open(pieces->bytes, O_RDONLY | O_CLOEXEC);
    pieces->next = pieces->size = 0;
}

const char *kernel_file_next(KernelFile *pieces, char separator) {
    for (;;) {
        char *start = pieces->bytes + pieces->next;
        size_t left = pieces->size - pieces->next;
        char *end = memchr(start, separator, left);
        if (end) {
            *end = '\0';
            pieces->next += (size_t)(end - start) + 1;
            return start;
        }
        memmove(pieces->bytes, start, left);
        ssize_t got = read(pieces->file, pieces->bytes + left, sizeof pieces->bytes - 1 - left);
        pieces->next = 0;
        pieces->size = got > 0 ? left + (size_t)got : 0;
        if (got <= 0) {
            pieces->bytes[left] = '\0';
            return left ? pieces->bytes : NULL;
        }
    }
}

const char *words_skip(const char *line, size_t count) {
    line += strspn(line, " ");
    while (count-- > 0) {
        line += strcspn(line, " ");
        line += strspn(line, " ");
    }
    return line;
}
