// A setting alone proves nothing: a container sees that of its host, and its seccomp profile
// refuses first. So the step that failed and its errno decide which setting to ask.
#include "sandbox/linux/refusal.h"

#include "os/file.h"
#include "sandbox/linux/init.h"

#include <errno.h>

#define APPARMOR_SETTING "apparmor_restrict_unprivileged_userns"

static Str read_setting(Arena *arena, const char *proc, const char *path) {
    return str_trim(file_text(arena, proc, path));
}

// Ubuntu lets the namespace be made, and moves its process to a profile that has no capabilities.
// Writing setgroups or uid_map then fails, or else the first mount. Where that profile is not
// loaded, as in 23.10, clone itself gives EACCES.
static bool is_restricted_by_apparmor(Arena *arena, const char *proc, BoxReply reply) {
    bool fits = reply.failed == INIT_NO_USER || reply.failed == INIT_NO_MOUNTS
                    ? reply.cause == EACCES || reply.cause == EPERM
                    : reply.failed == INIT_NO_NAMESPACES && reply.cause == EACCES;
    return fits && str_is(read_setting(arena, proc, "sys/kernel/" APPARMOR_SETTING), "1");
}

static NamespaceRefusal of_ubuntu(Arena *arena, const char *proc) {
    const char *program;
    if (path_resolve(arena, path_join(arena, proc, "self/exe"), &program))
        program = "/path/to/darn";
    return (NamespaceRefusal){
        "AppArmor restricts user namespaces (kernel." APPARMOR_SETTING " is 1)",
        format(
            arena,
            "put `abi <abi/4.0>, profile darn \"%s\" flags=(unconfined) { userns, }` in "
            "/etc/apparmor.d/darn and run `sudo apparmor_parser -r /etc/apparmor.d/darn`; or, on "
            "a throwaway machine, run `sudo sysctl kernel." APPARMOR_SETTING "=0`",
            program)};
}

// The AppArmor profile that confines darn, or an empty text.
static Str enforced_profile(Arena *arena, const char *proc) {
    Str label = read_setting(arena, proc, "self/attr/apparmor/current");
    if (label.size == 0)
        label = read_setting(arena, proc, "self/attr/current");
    return str_ends_with(label, STR(" (enforce)")) ? str_before(label, " (enforce)") : STR("");
}

static NamespaceRefusal of_clone(Arena *arena, const char *proc, int cause) {
    if (cause == ENOSPC && str_is(read_setting(arena, proc, "sys/user/max_user_namespaces"), "0"))
        return (NamespaceRefusal){"user.max_user_namespaces is 0",
                                  "run `sudo sysctl user.max_user_namespaces=10000`"};
    if (cause != EPERM && cause != ENOSYS)
        return (NamespaceRefusal){0};
    if (str_is(read_setting(arena, proc, "sys/kernel/unprivileged_userns_clone"), "0"))
        return (NamespaceRefusal){"kernel.unprivileged_userns_clone is 0",
                                  "run `sudo sysctl kernel.unprivileged_userns_clone=1`"};
    if (str_contains(file_text(arena, proc, "self/status"), STR("\nSeccomp:\t2\n")))
        return (NamespaceRefusal){
            "darn runs under a seccomp profile, as in a container",
            "start the container with `--security-opt seccomp=unconfined --security-opt "
            "apparmor=unconfined --security-opt systempaths=unconfined`, if it may be less "
            "confined"};
    return (NamespaceRefusal){0};
}

NamespaceRefusal refusal_explain(Arena *arena, const char *proc, BoxReply reply) {
    Str profile = enforced_profile(arena, proc);
    if (profile.size && reply.cause == EACCES)
        return (NamespaceRefusal){
            format(arena, "darn runs under the AppArmor profile %.*s", STR_ARG(profile)),
            "allow `userns` and `mount` in that profile, or start a container with `--security-opt "
            "apparmor=unconfined`"};
    if (is_restricted_by_apparmor(arena, proc, reply))
        return of_ubuntu(arena, proc);
    if (reply.failed == INIT_NO_PROC && reply.cause == EPERM)
        return (NamespaceRefusal){"parts of /proc are masked, as in a container",
                                  "start the container with `--security-opt "
                                  "systempaths=unconfined`, if it may be less confined"};
    return reply.failed == INIT_NO_NAMESPACES ? of_clone(arena, proc, reply.cause)
                                              : (NamespaceRefusal){0};
}
