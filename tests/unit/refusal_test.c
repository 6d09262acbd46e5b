// Each machine is a folder that stands for its /proc, and the step at which it refuses.
#include "sandbox/linux/refusal.h"

#include "sandbox/linux/init.h"
#include "support/expect.h"

#include <errno.h>

#define RESTRICTION "sys/kernel/apparmor_restrict_unprivileged_userns"

typedef struct {
    BoxReply reply;
    const char *cause, *remedy;
    const char *files[3][2];
} Machine;

static const Machine machines[] = {
    // Ubuntu 24.04, at each step at which it is known to refuse, and 23.10.
    {{INIT_NO_USER, EACCES}, "AppArmor restricts", "userns,", {{RESTRICTION, "1\n"}}},
    {{INIT_NO_USER, EPERM}, "AppArmor restricts", "userns=0", {{RESTRICTION, "1\n"}}},
    {{INIT_NO_MOUNTS, EACCES}, "AppArmor restricts", "apparmor_parser", {{RESTRICTION, "1\n"}}},
    {{INIT_NO_NAMESPACES, EACCES},
     "AppArmor restricts",
     "userns,",
     {{RESTRICTION, "1\n"}, {"self/attr/current", "unconfined\n"}}},
    // A container on such a host: as it comes, without its seccomp profile, and without either.
    {{INIT_NO_NAMESPACES, EPERM},
     "seccomp",
     "seccomp=unconfined",
     {{RESTRICTION, "1\n"},
      {"self/attr/current", "docker-default (enforce)\n"},
      {"self/status", "Name:\tdarn\nSeccomp:\t2\nSeccomp_filters:\t1\n"}}},
    {{INIT_NO_MOUNTS, EACCES},
     "AppArmor profile docker-default",
     "apparmor=unconfined",
     {{RESTRICTION, "1\n"}, {"self/attr/apparmor/current", "docker-default (enforce)\n"}}},
    {{INIT_NO_PROC, EPERM}, "masked", "systempaths", {{RESTRICTION, "1\n"}}},
    {{INIT_NO_NAMESPACES, EPERM},
     "unprivileged_userns_clone",
     "clone=1",
     {{"sys/kernel/unprivileged_userns_clone", "0\n"}}},
    {{INIT_NO_NAMESPACES, ENOSPC},
     "max_user_namespaces",
     "sysctl",
     {{"sys/user/max_user_namespaces", "0\n"}}},
    // Nothing is blamed without a sign of it.
    {{INIT_NO_USER, EACCES}, .files = {{RESTRICTION, "0\n"}}},
    {{INIT_NO_NAMESPACES, EPERM},
     .files = {{RESTRICTION, "1\n"}, {"self/status", "Name:\tdarn\nSeccomp:\t0\n"}}},
    {{INIT_NO_NAMESPACES, ENOMEM},
     .files = {{RESTRICTION, "1\n"}, {"self/status", "Name:\tdarn\nSeccomp:\t2\n"}}},
};

static void names_who_refuses_and_the_remedy(void **state) {
    Arena *arena = test_arena();
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        const Machine *machine = &machines[i];
        const char *proc = format(arena, "%s/%zu", (const char *)*state, i);
        for (size_t j = 0; j < COUNT_OF(machine->files) && machine->files[j][0]; j++)
            folder_put(arena, proc, machine->files[j][0], machine->files[j][1]);
        NamespaceRefusal refusal = refusal_explain(arena, proc, machine->reply);
        assert_int_equal(refusal.cause != NULL, machine->cause != NULL);
        if (!machine->cause)
            continue;
        assert_contains(refusal.cause, machine->cause);
        assert_contains(refusal.remedy, machine->remedy);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(names_who_refuses_and_the_remedy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
