#include "sandbox/confinement.h"

static const char *loss(const Confinement *has) {
    if (has->sealed)
        return NULL;
    if (has->landlock_abi == 0)
        return has->overlay ? "a command can change your files outside the project"
                            : "a command can change all your files, the project's too";
    return has->landlock_abi < LANDLOCK_TRUNCATE_ABI
               ? "a command can truncate your files, and change their modes, owners and times"
               : "a command can change the modes, owners and times of your files";
}

static const char *reach(const Confinement *has) {
    bool has_network = !has->filter && !has->own_network && !has->permits.network;
    bool has_sockets = !has->filter && has->landlock_abi < LANDLOCK_SOCKET_FILE_ABI;
    if (has_network)
        return has_sockets ? "a command can reach the network and socket files"
                           : "a command can reach the network";
    return has_sockets ? "a command can reach socket files" : NULL;
}

Weaknesses confinement_weaknesses(Arena *arena, const Confinement *has) {
    static const char lost[] = "nothing is lost";
    static const char left[] = "nothing is left";
    static const char bounded[] = "candidates are bounded";
    const Weakness all[] = {
        {lost, loss(has)},
        {lost, has->pid_namespace || has->landlock_abi >= LANDLOCK_SCOPE_ABI
                   ? NULL
                   : "a command can signal your other processes"},
        {left, has->pid_namespace ? NULL
                                  : "if all of darn's processes are killed at once, a detached "
                                    "command runs until the next darn starts"},
        {left, has->shares_shm ? "what a command leaves in /dev/shm stays there" : NULL},
        {bounded, reach(has)},
        {bounded, has->monitor ? NULL : "the memory and processes of a command are not counted"},
        {bounded, has->filter && !has->monitor && !has->own_network && !has->permits.network
                      ? "a command can reach other servers on loopback"
                      : NULL},
        {bounded, has->hard_task_limit || !has->monitor
                      ? NULL
                      : "a flood of processes grows until darn next counts them"},
        {"no false answers",
         has->filter ? NULL : "a test that darn denies something counts as failing"},
    };
    Weaknesses found = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].how)
            array_push(arena, &found, all[i]);
    return found;
}
