// Turns a Command into the BoxLaunch that the init process reads.
#include "sandbox/box_private.h"

#include "os/file.h"
#include "sandbox/redirect.h"
#include "sandbox/relocate.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

// Whether `setting` is a "NAME=value" for the name in `change`.
static bool has_name_of(const char *setting, const char *change) {
    size_t size = strcspn(change, "=");
    return strncmp(setting, change, size) == 0 && setting[size] == '=';
}

static void apply(Arena *arena, Strings *environment, const char *change) {
    size_t kept = 0;
    array_each (setting, environment)
        if (!has_name_of(*setting, change))
            environment->items[kept++] = *setting;
    environment->count = kept;
    if (strchr(change, '='))
        array_push(arena, environment, change);
}

static Strings environment_for(const Box *box, Arena *arena, const Command *command,
                               const char *folder, const char *channel) {
    Strings environment = {0};
    for (char **setting = environ; setting && *setting; setting++)
        array_push(arena, &environment, *setting);
    apply(arena, &environment, format(arena, "PWD=%s", folder));
    apply(arena, &environment, format(arena, "TMPDIR=%s", box->layout.temporary));
    apply(arena, &environment,
          channel ? format(arena, "DARN_CHANNEL=%s", channel) : "DARN_CHANNEL");
    array_each (setting, &box->settings)
        apply(arena, &environment, *setting);
    Strings changes = command->environment;
    array_each (change, &changes)
        apply(arena, &environment, *change);
    return environment;
}

static const char *relocated(const Box *box, Arena *arena, const char *text) {
    return relocate_text(box, arena, str_of(text)).data;
}

static Strings own_arguments(const Box *box, Arena *arena, Strings arguments) {
    Strings own = {0};
    array_each (argument, &arguments)
        array_push(arena, &own, relocated(box, arena, *argument));
    return own;
}

// As after LD_LIBRARY_PATH=$PWD/lib. darn's own variables mean the paths that they give.
static void make_settings_own(const Box *box, Arena *arena, Strings environment) {
    array_each (setting, &environment) {
        if (!box->confinement.overlay && !str_starts_with(str_of(*setting), STR("DARN_")))
            *setting = redirect_text(arena, str_of(*setting), box->layout.root, box_tree(box)).data;
        *setting = relocated(box, arena, *setting);
    }
}

static size_t stored_size(Strings strings) {
    size_t size = (strings.count + 1) * sizeof(char *);
    array_each (string, &strings)
        size += strlen(*string) + 1;
    return size;
}

static char *store(char **next, const char *string) {
    char *stored = *next;
    *next = stpcpy(stored, string) + 1;
    return stored;
}

static void store_all(char **next, char **vector, Strings strings) {
    array_each (string, &strings)
        *vector++ = store(next, *string);
    *vector = NULL;
}

Error *launch_fill(Box *box, Arena *arena, const Command *command, const char *channel) {
    assert(command->arguments.count > 0);
    TRY(box_prepare(box, arena));
    bool at_root = !command->folder || strcmp(command->folder, ".") == 0;
    const char *folder =
        path_join(arena, box_tree(box), at_root ? "" : relocated(box, arena, command->folder));
    Strings environment = environment_for(box, arena, command, folder, channel);
    make_settings_own(box, arena, environment);
    if (stored_size(command->arguments) + stored_size(environment) + strlen(folder) >=
        LARGEST_COMMAND)
        return error_new(arena, ERROR_PROJECT, "shorten its arguments or the environment",
                         "cannot run %s: %s", command->arguments.items[0], strerror(E2BIG));
    BoxLaunch *launch = box->launch;
    launch->arguments = (char **)launch->storage;
    launch->environment = launch->arguments + command->arguments.count + 1;
    char *next = (char *)(launch->environment + environment.count + 1);
    store_all(&next, launch->arguments, own_arguments(box, arena, command->arguments));
    store_all(&next, launch->environment, environment);
    launch->folder = store(&next, folder);
    launch->search_path = DEFAULT_PATH;
    for (char **setting = launch->environment; *setting; setting++)
        if (has_name_of(*setting, "PATH"))
            launch->search_path = *setting + strlen("PATH=");
    launch->memory_limit = command->memory_limit && box->has_own_memory ? box->layout.permits.memory
                                                                        : command->memory_limit;
    if (launch->memory_limit && box->has_wide_heaps)
        launch->memory_limit = MAX(launch->memory_limit, box->layout.permits.memory / 4 * 3);
    launch->fixed_addresses = command->fixed_addresses;
    launch->skips_syncs = !box->confinement.overlay;
    launch->records_denials = box->shared->incidents.records_denials;
    return NULL;
}

static const char *remedy_for(int cause) {
    switch (cause) {
    case ENOENT: return "install it, or check its name, PATH and any #! line";
    case EACCES: return "make it executable (chmod +x)";
    case ENOEXEC: return "give it a #! line, or build it for this machine";
    case E2BIG: return "shorten its arguments or the environment";
    default: return "check that the command runs by hand";
    }
}

Error *launch_error(const Box *box, Arena *arena, BoxReply reply) {
    const char *program = box->launch->arguments[0];
    if (reply.failed == SPAWN_NO_PROGRAM)
        return error_new(arena, ERROR_PROJECT, remedy_for(reply.cause), "cannot run %s: %s",
                         program, strerror(reply.cause));
    if (reply.failed == SPAWN_NO_FOLDER)
        return error_new(arena, ERROR_PROJECT, "check that the folder exists in the project",
                         "cannot run %s in %s: %s", program, box->launch->folder,
                         strerror(reply.cause));
    return box_error(arena, reply);
}
