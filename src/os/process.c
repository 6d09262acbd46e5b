#include "os/process.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "os/kernel.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_FREE_DESCRIPTOR = 3 };

static void close_from(int first) {
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
    FolderReader listing = {.folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY)};
    for (const char *name; (name = folder_reader_next(&listing));) {
        int descriptor = (int)strtol(name, NULL, 10);
        if (descriptor >= first && descriptor != listing.folder)
            close(descriptor);
    }
    descriptor_close(&listing.folder);
}

static void keep_only(int *kept, size_t count) {
    int end = FIRST_FREE_DESCRIPTOR + (int)count;
    for (size_t i = 0; i < count; i++)
        if (kept[i] >= 0 && kept[i] < end && (kept[i] = fcntl(kept[i], F_DUPFD, end)) < 0)
            _exit(EXIT_FAILURE);
    for (size_t i = 0; i < count; i++) {
        int place = FIRST_FREE_DESCRIPTOR + (int)i;
        close(place);
        if (kept[i] >= 0)
            kept[i] = dup3(kept[i], place, O_CLOEXEC);
    }
    close_from(end);
    for (int stream = 0; stream < FIRST_FREE_DESCRIPTOR; stream++) {
        close(stream);
        if (open("/dev/null", O_RDWR) != stream)
            _exit(EXIT_FAILURE);
    }
}

pid_t process_fork(const char *name, unsigned long flags, int *kept, size_t count) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t child = (pid_t)syscall(SYS_clone, flags, NULL, NULL, NULL, NULL);
    if (child != 0) {
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        return child;
    }
    setsid();
    prctl(PR_SET_NAME, name);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    keep_only(kept, count);
    return 0;
}

pid_t process_reap(pid_t process, int *status, int options) {
    pid_t reaped;
    while ((reaped = waitpid(process, status, options)) < 0 && errno == EINTR)
        continue;
    return reaped;
}

pid_t process_peek(pid_t process, int options) {
    siginfo_t ended = {0};
    while (waitid(process < 0 ? P_ALL : P_PID, (id_t)process, &ended,
                  WEXITED | WNOHANG | WNOWAIT | options) != 0)
        if (errno != EINTR)
            return -1;
    return ended.si_pid;
}

bool process_wait(pid_t process) {
    int status = 0;
    process_reap(process, &status, __WALL);
    return !WIFSIGNALED(status);
}

void *process_share(size_t size) {
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void process_unshare(void *memory, size_t size) {
    if (memory)
        munmap(memory, size);
}

// Only children are signalled, with their groups: until it is reaped, a child's number cannot
// pass to a stranger. The children of those that die are ours in the next check.
static bool kill_children(int which) {
    bool found = false;
    FolderReader listing = {.folder = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    for (const char *name; (name = folder_reader_next(&listing));) {
        pid_t process = (pid_t)strtol(name, NULL, 10);
        if (process <= 0 || process_peek(process, which) < 0)
            continue;
        pid_t group = getpgid(process);
        if (group > 1 && group != getpgrp())
            kill(-group, SIGKILL);
        found |= kill(process, SIGKILL) == 0;
    }
    descriptor_close(&listing.folder);
    return found;
}

void process_end_descendants(bool all) {
    int which = all ? __WALL : 0;
    for (pid_t reaped; (reaped = process_reap(-1, NULL, WNOHANG | which)) >= 0;) {
        if (reaped > 0)
            continue;
        if (!kill_children(which))
            return;
        process_reap(-1, NULL, which);
    }
}

static bool is_orphan(const char *process, const char *folder) {
    KernelFile environment;
    kernel_file_open(&environment, "/proc/%s/environ", process);
    const char *setting;
    while ((setting = kernel_file_next(&environment, '\0')) &&
           !str_starts_with(str_of(setting), STR("TMPDIR=")))
        continue;
    descriptor_close(&environment.file);
    return setting && path_beneath(folder, setting + strlen("TMPDIR="));
}

void process_end_orphans(const char *folder) {
    // They may fork meanwhile, and one may be stuck in the kernel.
    enum { MOST_PASSES = 100, PAUSE_MICROSECONDS = 2000 };
    bool found = true;
    for (size_t pass = 0; found && pass < MOST_PASSES; pass++) {
        found = false;
        FolderReader listing = {.folder = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
        for (const char *name; (name = folder_reader_next(&listing));) {
            pid_t process = (pid_t)strtol(name, NULL, 10);
            found |= process > 0 && is_orphan(name, folder) && kill(process, SIGKILL) == 0;
        }
        descriptor_close(&listing.folder);
        if (found)
            usleep(PAUSE_MICROSECONDS);
    }
}

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int) * MOST_DESCRIPTORS)];
} Rights;

bool message_pair(int ends[2]) {
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
}

bool message_send(int socket, const void *message, size_t size, Descriptors descriptors) {
    assert(descriptors.count <= MOST_DESCRIPTORS);
    struct iovec part = {(void *)message, size};
    struct msghdr header = {.msg_iov = &part, .msg_iovlen = 1};
    Rights rights = {.bytes = {0}};
    size_t bytes = descriptors.count * sizeof(int);
    if (bytes > 0) {
        rights.header.cmsg_len = CMSG_LEN(bytes);
        rights.header.cmsg_level = SOL_SOCKET;
        rights.header.cmsg_type = SCM_RIGHTS;
        memcpy(rights.bytes + CMSG_LEN(0), descriptors.items, bytes);
        header.msg_control = &rights;
        header.msg_controllen = CMSG_SPACE(bytes);
    }
    // MSG_EOR changes nothing on these sockets, and takes a command past a filter that is not
    // served yet.
    return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL | MSG_EOR)) == (ssize_t)size;
}

bool message_receive(int socket, void *message, size_t size, Descriptors *descriptors) {
    struct iovec part = {message, size};
    Rights rights = {.bytes = {0}};
    struct msghdr header = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = &rights, .msg_controllen = sizeof rights};
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_CMSG_CLOEXEC)) != (ssize_t)size)
        return false;
    if (descriptors) {
        size_t bytes = header.msg_controllen ? rights.header.cmsg_len - CMSG_LEN(0) : 0;
        memcpy(descriptors->items, rights.bytes + CMSG_LEN(0), bytes);
        descriptors->count = bytes / sizeof(int);
    }
    return true;
}

void descriptors_close(Descriptors *descriptors) {
    while (descriptors->count > 0)
        descriptor_close(&descriptors->items[--descriptors->count]);
}
