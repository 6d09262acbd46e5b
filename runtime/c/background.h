// A Makefile that was never run with -j may not be safe for it. So make runs one job at a time, and
// the shim lets the compiler go on in the background, as long as nothing could tell: any other
// command first waits for those calls to end.
//
// Each call holds a lock on one byte of a file, which stands for its output.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// That file, and how many calls may run at once.
#define BACKGROUND_VARIABLE "DARN_BACKGROUND"
#define BACKGROUND_JOBS_VARIABLE "DARN_BACKGROUND_JOBS"

// The file has a part of this size for the jobs, the objects and the programs.
enum { BACKGROUND_PART = 1 << 28 };
enum { BACKGROUND_OBJECTS = BACKGROUND_PART, BACKGROUND_PROGRAMS = 2 * BACKGROUND_PART };

// Negative when calls do not go to the background.
static inline int background_open(void) {
    const char *path = getenv(BACKGROUND_VARIABLE);
    return path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
}

// The lock lasts until all processes that share the descriptor have closed it.
static inline bool background_lock(int file, int command, short type, off_t start, off_t size) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = size};
    int result;
    while ((result = fcntl(file, command, &lock)) != 0 && errno == EINTR)
        continue;
    return result == 0;
}

// Waits for the calls that hold any of these bytes; with a size of 0, all from `start` on.
static inline void background_wait(int file, off_t start, off_t size) {
    background_lock(file, F_OFD_SETLKW, F_RDLCK, start, size);
    background_lock(file, F_OFD_SETLK, F_UNLCK, start, size);
}

// Whether these are the arguments of a shell that starts one command, and looks at no file itself.
static inline bool background_is_simple_shell(const char *program, const char *option,
                                              const char *script) {
    const char *name = strrchr(program, '/') ? strrchr(program, '/') + 1 : program;
    return (strcmp(name, "sh") == 0 || strcmp(name, "bash") == 0) && strcmp(option, "-c") == 0 &&
           !strpbrk(script, ";&|<>$`*?[\n") && strncmp(script, "test ", strlen("test ")) != 0 &&
           strncmp(script, ". ", strlen(". ")) != 0;
}
