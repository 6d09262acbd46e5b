// A thread could change an address after it has been judged. That takes malice, which a box does
// not guard against.
#include "os/gate.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "os/kernel.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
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

static const char *name_services[] = {"/run/nscd", "/run/systemd/userdb", "/var/lib/sss/pipes"};
const Strings gate_name_services = {name_services, COUNT_OF(name_services)};

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define SKIP_UNLESS(test, value, count) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, count)
#define ANSWER(action) BPF_STMT(BPF_RET | BPF_K, action)
// For one system call: `then` when an argument passes a test, and else `otherwise`.
#define FOR_CALL(number, argument, test, value, then, otherwise)                                   \
    SKIP_UNLESS(BPF_JEQ, number, 4), LOAD(args[argument]), SKIP_UNLESS(test, value, 1),            \
        ANSWER(then), ANSWER(otherwise)

void gate_open(Gate *gate, const Layout *layout, Incidents *incidents) {
    struct sock_filter steps[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0),
        ANSWER(SECCOMP_RET_ALLOW),
        LOAD(nr),
        FOR_CALL(SYS_connect, 2, BPF_JEQ, 0, SECCOMP_RET_ALLOW, SECCOMP_RET_USER_NOTIF),
        FOR_CALL(SYS_sendto, 5, BPF_JEQ, 0, SECCOMP_RET_ALLOW, SECCOMP_RET_USER_NOTIF),
        FOR_CALL(SYS_sendmmsg, 2, BPF_JEQ, 0, SECCOMP_RET_ALLOW, SECCOMP_RET_USER_NOTIF),
        FOR_CALL(SYS_sendmsg, 2, BPF_JSET, MSG_EOR, SECCOMP_RET_ALLOW, SECCOMP_RET_USER_NOTIF),
        // -1 is what a failed fork returns, and to kill it means every process of the user.
        FOR_CALL(SYS_kill, 0, BPF_JEQ, UINT32_MAX, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW),
        ANSWER(SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {COUNT_OF(steps), steps};
    // Without SPEC_ALLOW, older kernels slow a filtered process with defences against Spectre.
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
                          (kernel_is_at_least(5, 19) ? WAIT_UNINTERRUPTED : 0U);
    *gate = (Gate){-1, layout, incidents};
    // Before 5.5 the filter is taken, but a call that it holds cannot be let through.
    if (ARCHITECTURE && kernel_is_at_least(5, 5))
        gate->requests = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

static void note(const Gate *gate, const Address *address, bool is_certain) {
    Incidents *incidents = gate->incidents;
    for (size_t i = 0; i < MIN(incidents->attempt_count, KEPT_ATTEMPTS); i++)
        if (memcmp(incidents->attempts[i].address.bytes, address->bytes, sizeof address->bytes) ==
            0)
            return;
    incidents->attempts[incidents->attempt_count % KEPT_ATTEMPTS] = (Attempt){*address, is_certain};
    incidents->attempt_count++;
}

static bool is_beneath_any(Strings places, const char *path) {
    array_each (place, &places)
        if (path_beneath(*place, path))
            return true;
    return false;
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

static int judge_file(const Gate *gate, pid_t process, const Address *address) {
    const Layout *layout = gate->layout;
    char path[PATH_MAX];
    if (!resolve(process, address->file.sun_path, path))
        return own_failure();
    if (path_beneath(layout->scratch, path) || is_beneath_any(layout->permits.sockets, path) ||
        is_beneath_any(layout->permits.writes, path) || is_beneath_any(gate_name_services, path) ||
        (gate->incidents->has_own_shm && path_beneath("/dev/shm", path)))
        return 0;
    bool is_covered = (gate->covers_project && path_beneath(layout->root, path)) ||
                      (gate->covers_tmp && path_beneath("/tmp", path));
    Address resolved = {.file.sun_family = AF_UNIX};
    size_t size = strlen(path);
    if (size <= sizeof resolved.file.sun_path)
        memcpy(resolved.file.sun_path, path, size);
    note(gate, *resolved.file.sun_path ? &resolved : address, !is_covered);
    return is_covered ? 0 : EACCES;
}

static int judge_local(const Gate *gate, const Address *address) {
    if (gate->incidents->has_own_network) {
        if (gate->incidents->is_heard && listener_at(address) == LISTENER_NONE)
            note(gate, address, false);
        return 0;
    }
    if (listener_at(address) != LISTENER_FOREIGN)
        return 0;
    note(gate, address, true);
    return ECONNREFUSED;
}

static bool copy_from(pid_t process, uint64_t from, void *to, size_t size) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process
    struct iovec theirs = {(void *)(uintptr_t)from, size};
    return process_vm_readv(process, &(struct iovec){to, size}, 1, &theirs, 1, 0) == (ssize_t)size;
}

static bool is_datagram(const struct seccomp_notif *request) {
    char path[64];
    char protocol[32] = "";
    snprintf(path, sizeof path, "/proc/%u/fd/%d", request->pid, (int)request->data.args[0]);
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    return str_starts_with(str_of(protocol), STR("UDP"));
}

static int judge(const Gate *gate, const struct seccomp_notif *request, uint64_t at,
                 uint64_t size) {
    pid_t process = (pid_t)request->pid;
    Address address = {.bytes = {0}};
    if (!at || (uint32_t)size == 0)
        return 0;
    if (!copy_from(process, at, &address, MIN((uint32_t)size, sizeof address.file)))
        return own_failure();
    bool is_unix = address.any.sa_family == AF_UNIX;
    if (is_unix && *address.file.sun_path)
        return judge_file(gate, process, &address);
    if (gate->layout->permits.network || !(is_unix || address_is_internet(&address)))
        return 0;
    address.is_datagram = is_datagram(request);
    if (is_unix || address_is_local(&address))
        return judge_local(gate, &address);
    note(gate, &address, true);
    return ENETUNREACH;
}

static int judge_messages(const Gate *gate, const struct seccomp_notif *request, size_t count) {
    int refusal = 0;
    struct msghdr message;
    for (size_t i = 0; i < count && !refusal; i++)
        refusal = copy_from((pid_t)request->pid, request->data.args[1] + i * sizeof(struct mmsghdr),
                            &message, sizeof message)
                      ? judge(gate, request, (uintptr_t)message.msg_name, message.msg_namelen)
                      : own_failure();
    return refusal;
}

static int judge_call(const Gate *gate, const struct seccomp_notif *request) {
    const __u64 *arguments = request->data.args;
    switch (request->data.nr) {
    case SYS_connect: return judge(gate, request, arguments[1], arguments[2]);
    case SYS_sendto: return judge(gate, request, arguments[4], arguments[5]);
    case SYS_sendmsg: return judge_messages(gate, request, 1);
    default: return judge_messages(gate, request, MIN((uint32_t)arguments[2], (uint32_t)IOV_MAX));
    }
}

void gate_serve(const Gate *gate) {
    struct seccomp_notif request = {0};
    if (ioctl(gate->requests, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
        return;
    int refusal = judge_call(gate, &request);
    struct seccomp_notif_resp response = {
        .id = request.id,
        .error = -refusal,
        .flags = refusal ? 0U : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    // Unanswered, the command would wait for ever. ENOENT says that it has stopped waiting.
    if (ioctl(gate->requests, SECCOMP_IOCTL_NOTIF_SEND, &response) != 0 && errno != ENOENT)
        ioctl(gate->requests, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static const char *describe(Arena *arena, const Address *address) {
    if (!address_is_internet(address))
        return format(arena, "the abstract socket @%s", address->file.sun_path + 1);
    enum { DNS_PORT = 53 };
    if (address_port(address) == DNS_PORT)
        return "a name server";
    char host[INET6_ADDRSTRLEN] = "";
    bool is_wide = address->any.sa_family == AF_INET6;
    inet_ntop(address->any.sa_family,
              is_wide ? (const void *)&address->v6.sin6_addr : &address->v4.sin_addr, host,
              sizeof host);
    return format(arena, is_wide ? "[%s]:%d" : "%s:%d", host, address_port(address));
}

static void add_once(Arena *arena, Strings *list, const char *text) {
    array_each (earlier, list)
        if (strcmp(*earlier, text) == 0)
            return;
    array_push(arena, list, text);
}

// What found nobody inside the box was hindered only if somebody is there outside it.
void gate_report(const Incidents *incidents, Arena *arena, Hindrances *hindrances) {
    for (size_t i = 0; i < MIN(incidents->attempt_count, KEPT_ATTEMPTS); i++) {
        Attempt attempt = incidents->attempts[i];
        const char *path = attempt.address.file.sun_path;
        if (!address_is_internet(&attempt.address) && *path) {
            if (attempt.is_certain || file_exists(path))
                add_once(arena, &hindrances->sockets, format(arena, "%s", path));
        } else if (attempt.is_certain || listener_at(&attempt.address) != LISTENER_NONE) {
            add_once(arena, &hindrances->addresses, describe(arena, &attempt.address));
        }
    }
}
