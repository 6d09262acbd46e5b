// A thread could change an address after it has been judged. That takes malice, which a box does
// not guard against.
#include "sandbox/linux/syscall_filter.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "os/kernel.h"
#include "sandbox/linux/denied_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

// All of these are little-endian, and have no socketcall.
#if defined(__x86_64__) && defined(__LP64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__AARCH64EL__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#elif defined(__riscv) && defined(__LP64__)
#define ARCHITECTURE AUDIT_ARCH_RISCV64
#else
#define ARCHITECTURE 0
#endif

enum { WAIT_UNINTERRUPTED = 1 << 5 }; // SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, of Linux 5.19
// SECCOMP_IOCTL_NOTIF_SET_FLAGS and SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP, of Linux 6.6.
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, __u64)
enum { WAKE_ON_SAME_CORE = 1 };

static const char *name_services[] = {"/run/nscd", "/run/systemd/userdb", "/var/lib/sss/pipes"};
const Strings filter_name_services = {name_services, COUNT_OF(name_services)};

int filter_enter(const BoxLaunch *launch) {
    const uint32_t allow = SECCOMP_RET_ALLOW;
    const uint32_t judge = SECCOMP_RET_USER_NOTIF;
    const struct sock_filter always[] = {
        FILTER_LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0),
        FILTER_ANSWER(allow),
        FILTER_LOAD(nr),
        FILTER_FOR_CALL(SYS_connect, 2, BPF_JEQ, 0, allow, judge),
        FILTER_FOR_CALL(SYS_bind, 2, BPF_JEQ, 0, allow, judge),
        FILTER_FOR_CALL(SYS_sendto, 5, BPF_JEQ, 0, allow, judge),
        FILTER_FOR_CALL(SYS_sendmmsg, 2, BPF_JEQ, 0, allow, judge),
        FILTER_FOR_CALL(SYS_sendmsg, 2, BPF_JSET, MSG_EOR, allow, judge),
        // -1 is what a failed fork returns, and to kill it means every process of the user.
        FILTER_FOR_CALL(SYS_kill, 0, BPF_JEQ, UINT32_MAX, SECCOMP_RET_ERRNO | EPERM, allow),
    };
    const struct sock_filter syncs[] = {
        FILTER_FOR_CALL(SYS_fsync, 0, BPF_JGE, 0, judge, judge),
        FILTER_FOR_CALL(SYS_fdatasync, 0, BPF_JGE, 0, judge, judge),
    };
    struct sock_filter steps[FILTER_MOST_STEPS];
    memcpy(steps, always, sizeof always);
    size_t count = COUNT_OF(always);
    if (launch && launch->skips_syncs) {
        memcpy(steps + count, syncs, sizeof syncs);
        count += COUNT_OF(syncs);
    }
    if (launch && launch->records_denials)
        count += denied_calls_filter(launch, steps + count);
    steps[count++] = (struct sock_filter)FILTER_ANSWER(allow);
    struct sock_fprog program = {(unsigned short)count, steps};
    // Without SPEC_ALLOW, older kernels slow a filtered process with defences against Spectre.
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
                          (kernel_is_at_least(5, 19) ? WAIT_UNINTERRUPTED : 0U);
    int requests = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
    if (requests >= 0)
        ioctl(requests, SET_LISTENER_FLAGS, (unsigned long)WAKE_ON_SAME_CORE);
    return requests;
}

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
bool filter_is_possible(void) {
    // Before 5.5 the filter is taken, but a call that it holds cannot be let through.
    if (!ARCHITECTURE || !kernel_is_at_least(5, 5))
        return false;
    volatile bool is_possible = false;
    pid_t child = vfork();
    if (child == 0) {
        is_possible = filter_enter(NULL) >= 0;
        _exit(EXIT_SUCCESS);
    }
    // For want of a process nothing is known, and no command may start without its filter.
    return child < 0 || (process_wait(child) && is_possible);
}
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)

static void note(const SyscallFilter *filter, const SocketAddress *address, bool is_refused) {
    attempts_add_address(&filter->incidents->attempts,
                         is_refused ? ATTEMPT_REFUSED : ATTEMPT_UNANSWERED, address);
}

// False unless a socket is there.
static bool resolve(pid_t process, const char *path, char resolved[PATH_MAX]) {
    snprintf(resolved, PATH_MAX, "/proc/%d/%s/%s", process, *path == '/' ? "root" : "cwd", path);
    errno = 0;
    int file = open(resolved, O_PATH | O_CLOEXEC);
    struct stat status;
    ssize_t size = file >= 0 && fstat(file, &status) == 0 && S_ISSOCK(status.st_mode)
                       ? readlink(descriptor_path(file).text, resolved, PATH_MAX - 1)
                       : 0;
    descriptor_close(&file);
    resolved[MAX(size, 0)] = '\0';
    return size > 0;
}

// This and each judge return the errno with which to refuse, or 0. A call that cannot be judged
// because it is wrong in itself is left to the kernel.
static int own_failure(void) {
    return errno == ENOMEM || errno == EMFILE || errno == ENFILE || errno == EIO ? errno : 0;
}

static int judge_file(const SyscallFilter *filter, pid_t process, const SocketAddress *address) {
    const BoxLayout *layout = filter->layout;
    char path[PATH_MAX];
    if (!resolve(process, address->file.sun_path, path))
        return own_failure();
    if (path_beneath(layout->scratch, path) || path_beneath_any(layout->permits.sockets, path) ||
        path_beneath_any(layout->permits.writes, path) ||
        path_beneath_any(filter_name_services, path) ||
        (filter->mounts->covers_shm && path_beneath("/dev/shm", path)))
        return 0;
    bool is_covered = mounts_cover(filter->mounts, path);
    SocketAddress resolved = {.file.sun_family = AF_UNIX};
    size_t size = strlen(path);
    if (size <= sizeof resolved.file.sun_path)
        memcpy(resolved.file.sun_path, path, size);
    note(filter, *resolved.file.sun_path ? &resolved : address, !is_covered);
    return is_covered ? 0 : EACCES;
}

static int judge_local(const SyscallFilter *filter, const SocketAddress *address) {
    if (filter->incidents->has_own_network) {
        if (filter->incidents->records_denials && listener_at(address) == LISTENER_NONE)
            note(filter, address, false);
        return 0;
    }
    if (listener_at(address) != LISTENER_FOREIGN)
        return 0;
    note(filter, address, true);
    return ECONNREFUSED;
}

static bool copy_from(pid_t process, uint64_t from, void *to, size_t size) {
    return filter_read(process, from, to, size) == (ssize_t)size;
}

static bool is_datagram(const struct seccomp_notif *request) {
    char path[64];
    char protocol[32] = "";
    snprintf(path, sizeof path, "/proc/%u/fd/%d", request->pid, (int)request->data.args[0]);
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    return str_starts_with(str_of(protocol), STR("UDP"));
}

static int judge(const SyscallFilter *filter, const struct seccomp_notif *request, uint64_t at,
                 uint64_t size) {
    pid_t process = (pid_t)request->pid;
    SocketAddress address = {.bytes = {0}};
    if (!at || (uint32_t)size == 0)
        return 0;
    if (!copy_from(process, at, &address, MIN((uint32_t)size, sizeof address.file)))
        return own_failure();
    bool is_unix = address.any.sa_family == AF_UNIX;
    if (is_unix && *address.file.sun_path)
        return judge_file(filter, process, &address);
    if (filter->layout->permits.network || !(is_unix || address_is_internet(&address)))
        return 0;
    address.is_datagram = is_datagram(request);
    if (is_unix || address_is_local(&address))
        return judge_local(filter, &address);
    note(filter, &address, true);
    return ENETUNREACH;
}

static int judge_messages(const SyscallFilter *filter, const struct seccomp_notif *request,
                          size_t count) {
    int refusal = 0;
    struct msghdr message;
    for (size_t i = 0; i < count && !refusal; i++)
        refusal = copy_from((pid_t)request->pid, request->data.args[1] + i * sizeof(struct mmsghdr),
                            &message, sizeof message)
                      ? judge(filter, request, (uintptr_t)message.msg_name, message.msg_namelen)
                      : own_failure();
    return refusal;
}

// Once the box has asked for any free port, a high one is likely what it was given.
static void note_port(const SyscallFilter *filter, const struct seccomp_notif *request) {
    enum { FIRST_EPHEMERAL_PORT = 32768 };
    BoxIncidents *incidents = filter->incidents;
    struct sockaddr_in address; // one of IPv6 starts alike
    if (incidents->has_own_network ||
        !copy_from((pid_t)request->pid, request->data.args[1], &address, sizeof address) ||
        (address.sin_family != AF_INET && address.sin_family != AF_INET6))
        return;
    if (address.sin_port == 0)
        incidents->has_asked_for_port = true;
    else if (ntohs(address.sin_port) < FIRST_EPHEMERAL_PORT || !incidents->has_asked_for_port)
        incidents->has_taken_port = true;
}

// A copy is on a disk, where each sync takes a millisecond or more, and it is thrown away.
static bool is_needless_sync(const SyscallFilter *filter, const struct seccomp_notif *request) {
    if (request->data.nr != SYS_fsync && request->data.nr != SYS_fdatasync)
        return false;
    char link[64];
    char path[PATH_MAX] = "";
    struct stat status;
    snprintf(link, sizeof link, "/proc/%u/fd/%d", request->pid, (int)request->data.args[0]);
    return readlink(link, path, sizeof path - 1) > 0 &&
           path_beneath(filter->layout->scratch, path) && stat(link, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static int judge_call(const SyscallFilter *filter, const struct seccomp_notif *request) {
    const __u64 *arguments = request->data.args;
    switch (request->data.nr) {
    case SYS_connect: return judge(filter, request, arguments[1], arguments[2]);
    case SYS_fsync:
    case SYS_fdatasync: return 0;
    case SYS_bind: note_port(filter, request); return 0;
    case SYS_sendto: return judge(filter, request, arguments[4], arguments[5]);
    case SYS_sendmsg: return judge_messages(filter, request, 1);
    case SYS_sendmmsg:
        return judge_messages(filter, request, MIN((uint32_t)arguments[2], (uint32_t)IOV_MAX));
    default: denied_calls_record(filter, request); return 0;
    }
}

void filter_serve(SyscallFilter *filter, short events) {
    if (!(events & POLLIN)) {
        descriptor_close(&filter->requests);
        return;
    }
    struct seccomp_notif request = {0};
    if (ioctl(filter->requests, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
        return;
    int refusal = judge_call(filter, &request);
    struct seccomp_notif_resp response = {.id = request.id,
                                          .error = -refusal,
                                          .flags =
                                              refusal || is_needless_sync(filter, &request)
                                                  ? 0U
                                                  : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    // Unanswered, the command would wait for ever. ENOENT says that it has stopped waiting.
    if (ioctl(filter->requests, SECCOMP_IOCTL_NOTIF_SEND, &response) != 0 && errno != ENOENT)
        ioctl(filter->requests, SECCOMP_IOCTL_NOTIF_SEND, &response);
}
