#include "support/machine.h"

#include "os/kernel.h"

#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// Fails a system call whose first argument has one of `bits`, or always when they are 0.
static bool refuse_call(unsigned number, unsigned bits, unsigned cause) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, bits != 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | cause),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){COUNT_OF(steps), steps}) == 0;
}

bool machine_refuse(unsigned lacks) {
    return (!(lacks & WITHOUT_NAMESPACES) || refuse_call(SYS_clone, CLONE_NEWNS, EPERM)) &&
           (!(lacks & WITHOUT_LANDLOCK) || refuse_call(SYS_landlock_create_ruleset, 0, ENOSYS)) &&
           (!(lacks & WITHOUT_SECCOMP) || refuse_call(SYS_seccomp, 0, EINVAL)) &&
           (!(lacks & WITHOUT_NETWORK_NAMESPACES) ||
            refuse_call(SYS_unshare, CLONE_NEWNET, ENOSPC));
}

bool machine_become_nobody(void) {
    // A change of user hides /proc/self from its own process, until the next exec.
    return setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0 &&
           prctl(PR_SET_DUMPABLE, 1, 0, 0, 0) == 0;
}

static bool enter_user_namespace(void) {
    char user[32];
    char group[32];
    snprintf(user, sizeof user, "%u %u 1", geteuid(), geteuid());
    snprintf(group, sizeof group, "%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
           kernel_set("/proc/self/setgroups", "deny") && kernel_set("/proc/self/uid_map", user) &&
           kernel_set("/proc/self/gid_map", group);
}

bool machine_mount_tmpfs(const char *folder, const char *options) {
    return (unshare(CLONE_NEWNS) == 0 || enter_user_namespace()) &&
           mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("tmpfs", folder, "tmpfs", 0, options) == 0;
}
