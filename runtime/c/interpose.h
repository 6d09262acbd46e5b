// For a preloaded library: doing something before each call of a function of the C library.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// Each watched function takes at most six integers or pointers and returns one, so one type serves
// to pass the call on.
typedef void *Call(void *a, void *b, void *c, void *d, void *e, void *f);

#define WATCH(name, noting)                                                                        \
    Call watch_##name __asm__(#name);                                                              \
    void *watch_##name(void *a, void *b, void *c, void *d, void *e, void *f) {                     \
        static Call *real;                                                                         \
        if (!real)                                                                                 \
            real = (Call *)dlsym(RTLD_NEXT, #name);                                                \
        noting;                                                                                    \
        return real(a, b, c, d, e, f);                                                             \
    }
#define WATCH_BOTH(name, noting) WATCH(name, noting) WATCH(name##64, noting)
#define NUMBER(argument) ((int)(intptr_t)(argument))

// An `open` that nothing watches.
static inline int open_directly(const char *path, int flags) {
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

// Writes the folder that a relative path starts from, and a slash.
static inline bool name_folder(int folder, char name[PATH_MAX]) {
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
    long size = folder == AT_FDCWD ? syscall(SYS_getcwd, name, PATH_MAX - 1) - 1
                                   : readlink(link, name, PATH_MAX - 2);
    if (size > 0)
        memcpy(name + size, "/", sizeof "/");
    return size > 0;
}
