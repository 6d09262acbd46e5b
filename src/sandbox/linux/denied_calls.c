// Nothing here protects anything, so a call that cannot be followed is simply not recorded.
#include "sandbox/linux/denied_calls.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "os/kernel.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

typedef enum {
    USE_OPEN,     // the argument after the path holds the flags
    USE_CREATE,   // as by creat
    USE_WRITE,    // to a file that exists
    USE_METADATA, // which only a read-only mount refuses
    USE_ACCESS,   // as USE_METADATA; the argument after the path holds the mode
    USE_MAKE,
    USE_BIND,
    USE_REMOVE,
    USE_RENAME, // a second path follows the first, in the same form
    USE_LINK,   // with two paths, as USE_RENAME
    USE_EXECUTE,
    USE_ALLOCATE, // `path` is the size, and the protection follows it
    USE_RAW_SOCKET,
    USE_PRIVILEGE,
} Use;

typedef struct {
    unsigned number;
    Use use;
    unsigned path;   // which argument it is
    bool has_folder; // the argument before it is the descriptor of a folder
    const char *privilege;
} WatchedCall;

static const WatchedCall calls[] = {
    {SYS_openat, USE_OPEN, 1, true},
    {SYS_truncate, USE_WRITE},
    {SYS_fchmodat, USE_METADATA, 1, true},
    {SYS_fchownat, USE_METADATA, 1, true},
    {SYS_utimensat, USE_METADATA, 1, true},
    {SYS_setxattr, USE_METADATA},
    {SYS_faccessat, USE_ACCESS, 1, true},
    {SYS_faccessat2, USE_ACCESS, 1, true},
    {SYS_mkdirat, USE_MAKE, 1, true},
    {SYS_mknodat, USE_MAKE, 1, true},
    {SYS_symlinkat, USE_MAKE, 2, true},
    {SYS_bind, USE_BIND, 1},
    {SYS_unlinkat, USE_REMOVE, 1, true},
    {SYS_renameat2, USE_RENAME, 1, true},
    {SYS_linkat, USE_LINK, 1, true},
#ifdef SYS_renameat
    {SYS_renameat, USE_RENAME, 1, true},
#endif
#ifdef SYS_open
    {SYS_open, USE_OPEN},
    {SYS_creat, USE_CREATE},
    {SYS_chmod, USE_METADATA},
    {SYS_chown, USE_METADATA},
    {SYS_access, USE_ACCESS},
    {SYS_mkdir, USE_MAKE},
    {SYS_symlink, USE_MAKE, 1},
    {SYS_unlink, USE_REMOVE},
    {SYS_rmdir, USE_REMOVE},
    {SYS_rename, USE_RENAME},
    {SYS_link, USE_LINK},
#endif
    {SYS_execve, USE_EXECUTE},
    {SYS_mmap, USE_ALLOCATE, 1},
    {SYS_socket, USE_RAW_SOCKET, .privilege = "open a raw socket"},
    {SYS_mount, USE_PRIVILEGE, .privilege = "mount a file system"},
    {SYS_chroot, USE_PRIVILEGE, .privilege = "change its root folder"},
    {SYS_unshare, USE_PRIVILEGE, .privilege = "create a namespace"},
    {SYS_setns, USE_PRIVILEGE, .privilege = "enter a namespace"},
    {SYS_sethostname, USE_PRIVILEGE, .privilege = "set the host name"},
};

enum { STEPS_PER_CALL = 5, WRITING = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC };
_Static_assert(COUNT_OF(calls) * STEPS_PER_CALL < FILTER_MOST_STEPS - 50,
               "room for the filter's own");

// The call matters only if the argument after its path has one of these; 0 when it always does.
static uint32_t telling_bits(Use use) {
    static const uint32_t bits[USE_PRIVILEGE + 1] = {
        [USE_OPEN] = WRITING, [USE_ACCESS] = W_OK, [USE_ALLOCATE] = PROT_WRITE};
    return bits[use];
}

size_t denied_calls_filter(const BoxLaunch *launch, struct sock_filter *steps) {
    const uint32_t show = SECCOMP_RET_USER_NOTIF;
    const uint32_t allow = SECCOMP_RET_ALLOW;
    size_t count = 0;
    for (const WatchedCall *call = calls; call < calls + COUNT_OF(calls); call++) {
        if (call->use == USE_ALLOCATE && !launch->memory_limit)
            continue;
        uint32_t bits = telling_bits(call->use);
        struct sock_filter by_bits[] = {FILTER_FOR_CALL(call->number, call->path + 1, BPF_JSET,
                                                        bits, show, bits ? allow : show)};
        struct sock_filter by_pass[] = {
            FILTER_FOR_CALL(call->number, 3, BPF_JEQ, FILTER_PASS, allow, show)};
        memcpy(steps + count, call->use == USE_EXECUTE ? by_pass : by_bits, sizeof by_bits);
        count += STEPS_PER_CALL;
    }
    return count;
}

ssize_t filter_read(pid_t process, uint64_t from, void *to, size_t size) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process
    struct iovec theirs = {(void *)(uintptr_t)from, size};
    return process_vm_readv(process, &(struct iovec){to, size}, 1, &theirs, 1, 0);
}

// A file that a command has named, found as the command would find it.
typedef struct {
    bool exists;
    struct statx status;
    char path[PATH_MAX];
} Found;

static void find(const char *path, int flags, Found *found) {
    int file = open(path, O_PATH | O_CLOEXEC | flags);
    ssize_t size = file >= 0 && statx(file, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_MNT_ID,
                                      &found->status) == 0
                       ? readlink(descriptor_path(file).text, found->path, sizeof found->path - 1)
                       : 0;
    descriptor_close(&file);
    found->path[MAX(size, 0)] = '\0';
    found->exists = found->path[0] == '/';
}

typedef struct {
    Found file, folder;
    char name[NAME_MAX + 1];
} NamedFile;

static bool read_path(const struct seccomp_notif *request, const WatchedCall *call,
                      unsigned argument, char path[PATH_MAX]) {
    const __u64 *arguments = request->data.args;
    memset(path, 0, PATH_MAX);
    if (call->use != USE_BIND)
        return filter_read((pid_t)request->pid, arguments[argument], path, PATH_MAX - 1) > 0;
    SocketAddress address = {.bytes = {0}};
    filter_read((pid_t)request->pid, arguments[argument], &address,
                MIN((uint32_t)arguments[argument + 1], sizeof address.file));
    memcpy(path, address.file.sun_path, sizeof address.file.sun_path);
    return address.any.sa_family == AF_UNIX;
}

// Some paths mean another file in each process.
static bool names_own_file(const char *path) {
    return path_beneath("/proc/self", path) || path_beneath("/proc/thread-self", path) ||
           path_beneath("/dev/fd", path) || str_starts_with(str_of(path), STR("/dev/std"));
}

static bool look_up(const struct seccomp_notif *request, const WatchedCall *call, unsigned argument,
                    NamedFile *named) {
    char given[PATH_MAX];
    if (!read_path(request, call, argument, given) || !*given || names_own_file(given))
        return false;
    int folder = call->has_folder ? (int)request->data.args[argument - 1] : AT_FDCWD;
    char path[PATH_MAX + 64];
    int size = *given == '/' || folder == AT_FDCWD
                   ? snprintf(path, sizeof path, "/proc/%u/%s/%s", request->pid,
                              *given == '/' ? "root" : "cwd", given)
                   : snprintf(path, sizeof path, "/proc/%u/fd/%d/%s", request->pid, folder, given);
    while (path[size - 1] == '/')
        path[--size] = '\0';
    bool follows = call->use <= USE_ACCESS || call->use == USE_EXECUTE;
    find(path, follows ? 0 : O_NOFOLLOW, &named->file);
    char *slash = strrchr(path, '/');
    snprintf(named->name, sizeof named->name, "%.*s", NAME_MAX, slash + 1);
    *slash = '\0';
    find(path, O_DIRECTORY, &named->folder);
    return named->folder.exists;
}

static bool is_users_overlay(const SyscallFilter *filter, const char *path) {
    return filter->mounts->namespaces == NAMESPACES_USER && mounts_cover(filter->mounts, path) &&
           !path_beneath(filter->layout->scratch, path);
}

static bool is_writable(const SyscallFilter *filter, const Found *found) {
    const BoxLayout *layout = filter->layout;
    const Mounts *mounts = filter->mounts;
    const char *path = found->path;
    if (path_beneath_any(layout->permits.writes, path) || path_beneath_any(harmless_devices, path))
        return true;
    // Such an overlay cannot copy up what has another owner or group.
    if (is_users_overlay(filter, path))
        return found->status.stx_uid == geteuid() && found->status.stx_gid == getegid();
    if (path_beneath("/dev/shm", path) &&
        (mounts->namespaces == NAMESPACES_NONE ? layout->shares_shm : mounts->covers_shm))
        return true;
    return mounts_cover(mounts, path) || path_beneath(layout->scratch, path) ||
           !(mounts->sealed || layout->landlock_abi);
}

static void need_writable(const SyscallFilter *filter, const NamedFile *named, const Found *place) {
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", named->folder.path[1] ? named->folder.path : "",
             named->name);
    // Python goes on without the bytecode that it cannot store.
    if (place->exists && !is_writable(filter, place) && !strstr(path, "/__pycache__"))
        attempts_add_path(&filter->incidents->attempts, ATTEMPT_WRITE, place->path,
                          place == &named->file ? place->path : path);
}

static void record_move(const SyscallFilter *filter, const struct seccomp_notif *request,
                        const WatchedCall *call, const NamedFile *from) {
    BoxAttempts *attempts = &filter->incidents->attempts;
    NamedFile to;
    if (!from->file.exists || !look_up(request, call, call->path + 1 + call->has_folder, &to))
        return;
    need_writable(filter, &to, &to.folder);
    need_writable(filter, from, &from->folder);
    if (from->folder.status.stx_mnt_id != to.folder.status.stx_mnt_id)
        attempts_add_path(attempts, ATTEMPT_CROSS_MOUNTS, from->folder.path, to.folder.path);
    else if (S_ISDIR(from->file.status.stx_mode) && is_users_overlay(filter, from->file.path))
        attempts_add_path(attempts, ATTEMPT_RENAME_FOLDER, from->file.path, "");
}

static void record_open(const SyscallFilter *filter, const NamedFile *named, uint64_t flags) {
    if (named->file.exists && (flags & (WRITING & ~O_CREAT)) &&
        (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL))
        need_writable(filter, named, &named->file);
    else if (!named->file.exists && (flags & O_CREAT))
        need_writable(filter, named, &named->folder);
}

static void record_execution(const SyscallFilter *filter, const Found *program) {
    char what[PATH_MAX + 32];
    snprintf(what, sizeof what, "run the setuid program %s", program->path);
    if (program->exists && (program->status.stx_mode & S_ISUID) &&
        program->status.stx_uid != geteuid())
        attempts_add_path(&filter->incidents->attempts, ATTEMPT_PRIVILEGE, what, "");
}

static void record_use(const SyscallFilter *filter, const struct seccomp_notif *request,
                       const WatchedCall *call, const NamedFile *named) {
    switch (call->use) {
    case USE_OPEN: record_open(filter, named, request->data.args[call->path + 1]); break;
    case USE_CREATE: record_open(filter, named, O_CREAT | O_WRONLY); break;
    case USE_WRITE: need_writable(filter, named, &named->file); break;
    case USE_METADATA:
    case USE_ACCESS:
        if (filter->mounts->sealed)
            need_writable(filter, named, &named->file);
        break;
    case USE_RENAME:
    case USE_LINK: record_move(filter, request, call, named); break;
    case USE_EXECUTE: record_execution(filter, &named->file); break;
    default:
        if (named->file.exists == (call->use == USE_REMOVE))
            need_writable(filter, named, &named->folder);
    }
}

// Landlock refuses a mount even in a user namespace, where anyone may make one. Only root has the
// other privileges to lose.
static bool loses_privilege(const WatchedCall *call, const __u64 *arguments) {
    enum { SOCKET_TYPE = 0xf };
    if (call->use == USE_RAW_SOCKET &&
        (arguments[0] == AF_NETLINK ||
         (arguments[0] != AF_PACKET && (arguments[1] & SOCKET_TYPE) != SOCK_RAW)))
        return false;
    return geteuid() == 0 || call->number == SYS_mount;
}

// An allocator turns to mmap when brk or mremap has failed, and then asks for a megabyte or more.
static bool passes_heap_limit(pid_t process, uint64_t size) {
    enum { LEAST_SIZE = 1 << 20, STATM_DATA = 5 };
    struct rlimit limit;
    if (size < LEAST_SIZE || prlimit(process, RLIMIT_DATA, NULL, &limit) != 0)
        return false;
    KernelFile file;
    kernel_file_open(&file, "/proc/%d/statm", process);
    const char *line = kernel_file_next(&file, '\n');
    descriptor_close(&file.file);
    uint64_t pages = line ? strtoull(words_skip(line, STATM_DATA), NULL, 10) : 0;
    return size <= DEFAULT_MEMORY && size + pages * (uint64_t)getpagesize() > limit.rlim_cur;
}

void denied_calls_record(const SyscallFilter *filter, const struct seccomp_notif *request) {
    const WatchedCall *call = calls;
    while (call + 1 < calls + COUNT_OF(calls) && call->number != (unsigned)request->data.nr)
        call++;
    BoxAttempts *attempts = &filter->incidents->attempts;
    NamedFile named;
    if (call->privilege) {
        if (loses_privilege(call, request->data.args))
            attempts_add_path(attempts, ATTEMPT_PRIVILEGE, call->privilege, "");
    } else if (call->use == USE_ALLOCATE) {
        if (passes_heap_limit((pid_t)request->pid, request->data.args[call->path]))
            attempts_add_path(attempts, ATTEMPT_ALLOCATION, "", "");
    } else if (look_up(request, call, call->path, &named)) {
        record_use(filter, request, call, &named);
    }
}
