// cmake/Tests.cmake has the linker wrap each function that a FAULT line names. Left out are the
// calls that cannot fail with sound arguments, such as getpid, kill and sigprocmask, and vfork,
// which no function can wrap. All of these take at most six words and return one.
#include "support/faults.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

FaultPlan *fault_plan;

__attribute__((constructor)) static void read_plan(void) {
    const char *path = getenv(FAULT_VARIABLE);
    if (!path)
        return;
    int file = open(path, O_RDWR | O_CLOEXEC);
    FaultPlan *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        abort();
    close(file);
    fault_plan = shared;
}

long __real_prctl(long a, long b, long c, long d, long e, long f);

static bool fails(const char *name, int cause) {
    FaultPlan *plan = fault_plan;
    if (!plan || ++plan->calls != plan->failing)
        return false;
    char process[16] = "";
    __real_prctl(PR_GET_NAME, (long)process, 0, 0, 0, 0);
    snprintf(plan->name, sizeof plan->name, "%s in %s", name, process);
    errno = cause;
    return true;
}

#define FAULT(name, cause, result)                                                                 \
    long __real_##name(long a, long b, long c, long d, long e, long f);                            \
    long __wrap_##name(long a, long b, long c, long d, long e, long f);                            \
    long __wrap_##name(long a, long b, long c, long d, long e, long f) {                           \
        return fails(#name, cause) ? (result) : __real_##name(a, b, c, d, e, f);                   \
    }

// NOLINTBEGIN(readability-redundant-declaration): that of prctl is needed above
FAULT(access, EIO, -1)
FAULT(chdir, EIO, -1)
FAULT(chmod, EIO, -1)
FAULT(chown, EIO, -1)
FAULT(copy_file_range, ENOSPC, -1)
FAULT(dup2, EMFILE, -1)
FAULT(dup3, EMFILE, -1)
FAULT(execve, ENOMEM, -1)
FAULT(faccessat, EIO, -1)
FAULT(fchmod, EIO, -1)
FAULT(fchmodat, EIO, -1)
FAULT(fchown, EIO, -1)
FAULT(fcntl, EMFILE, -1)
FAULT(flock, ENOLCK, -1)
FAULT(fork, ENOMEM, -1)
FAULT(fremovexattr, EIO, -1)
FAULT(fsetxattr, ENOSPC, -1)
FAULT(fstat, EIO, -1)
FAULT(fstatat, EIO, -1)
FAULT(fstatfs, EIO, -1)
FAULT(fstatvfs, EIO, -1)
FAULT(fsync, EIO, -1)
FAULT(ftruncate, ENOSPC, -1)
FAULT(futimens, EIO, -1)
FAULT(getxattr, EIO, -1)
FAULT(inotify_add_watch, ENOSPC, -1)
FAULT(inotify_init1, EMFILE, -1)
FAULT(ioctl, EIO, -1)
FAULT(listxattr, EIO, -1)
FAULT(lseek, EIO, -1)
FAULT(lstat, EIO, -1)
FAULT(memfd_create, EMFILE, -1)
FAULT(mkdir, ENOSPC, -1)
FAULT(mkdirat, ENOSPC, -1)
FAULT(mkdtemp, ENOSPC, 0)
FAULT(mkfifo, ENOSPC, -1)
FAULT(mknod, ENOSPC, -1)
FAULT(mkostemp, EMFILE, -1)
FAULT(mmap, ENOMEM, -1)
FAULT(mount, ENOMEM, -1)
FAULT(open, EMFILE, -1)
FAULT(openat, EMFILE, -1)
FAULT(personality, EPERM, -1)
FAULT(pipe2, EMFILE, -1)
FAULT(poll, ENOMEM, -1)
FAULT(posix_spawnp, EAGAIN, EAGAIN)
FAULT(ppoll, ENOMEM, -1)
FAULT(prctl, EPERM, -1)
FAULT(process_vm_readv, ENOMEM, -1)
FAULT(pthread_create, EAGAIN, EAGAIN)
FAULT(read, EIO, -1)
FAULT(readlink, EIO, -1)
FAULT(readlinkat, EIO, -1)
FAULT(realpath, EIO, 0)
FAULT(recvmsg, ENOMEM, -1)
FAULT(rename, ENOSPC, -1)
FAULT(renameat, ENOSPC, -1)
FAULT(rmdir, EIO, -1)
FAULT(sendfile, ENOSPC, -1)
FAULT(sendmsg, ENOMEM, -1)
FAULT(setpriority, EPERM, -1)
FAULT(setrlimit, EPERM, -1)
FAULT(setxattr, ENOSPC, -1)
FAULT(signalfd, EMFILE, -1)
FAULT(socket, EMFILE, -1)
FAULT(socketpair, EMFILE, -1)
FAULT(stat, EIO, -1)
FAULT(statfs, EIO, -1)
FAULT(statvfs, EIO, -1)
FAULT(symlink, ENOSPC, -1)
FAULT(symlinkat, ENOSPC, -1)
FAULT(syscall, ENOMEM, -1)
FAULT(timerfd_create, EMFILE, -1)
FAULT(umount2, ENOMEM, -1)
FAULT(unlink, EIO, -1)
FAULT(unlinkat, EIO, -1)
FAULT(unshare, ENOSPC, -1)
FAULT(utimensat, EIO, -1)
FAULT(waitid, EINTR, -1)
FAULT(waitpid, EINTR, -1)
FAULT(write, ENOSPC, -1)
// NOLINTEND(readability-redundant-declaration)
