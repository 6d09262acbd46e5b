#include "support/ordeal.h"

#include "os/descriptor.h"
#include "os/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE = 90 }; // less than the hazards sleep

const char *ordeal_contents(const Ordeal *ordeal) {
    return format(test_arena(), "%s%s", project_contents(ordeal->root),
                  project_contents(ordeal->outside));
}

void ordeal_configure(Ordeal *ordeal, const char *lines) {
    Arena *arena = test_arena();
    int file = open(path_join(arena, ordeal->root, "darn.yml"), O_WRONLY | O_APPEND | O_CLOEXEC);
    assert_true(descriptor_write(file, str_of(lines)));
    close(file);
    ordeal->before = ordeal_contents(ordeal);
}

void ordeal_aim_the_slip(Ordeal *ordeal, bool meets_hazard) {
    Arena *arena = test_arena();
    const char *text = folder_get(arena, ordeal->root, "main.c");
    const char *sign = strstr(text, "age <") + strlen("age <");
    FILE *file = fopen(path_join(arena, ordeal->root, "main.c"), "we");
    fprintf(file, "%.*s%s%s", (int)(sign - text), text, meets_hazard ? "" : "=",
            sign + (*sign == '='));
    fclose(file);
    ordeal->before = ordeal_contents(ordeal);
}

typedef struct {
    Ordeal *ordeal;
    Ordeal start;
    const char *hazard;
} Fixture;

static int set_up(void **state) {
    const Fixture *fixture = *state;
    Arena *arena = test_arena();
    Ordeal *ordeal = fixture->ordeal;
    *ordeal = fixture->start;
    const char *folder = ordeal->folder = folder_new(arena);
    ordeal->root = project_copy("hazards/common", folder, "project");
    project_copy(format(arena, "hazards/%s/.", fixture->hazard), folder, "project");
    folder_put(arena, ordeal->root, ".git/HEAD", "ref: refs/heads/main\n");
    ordeal->outside =
        path_folder(arena, folder_put(arena, folder, "outside/precious.txt", "kept\n"));
    ordeal->temporary = path_join(arena, folder, "tmp");
    assert_ok(folder_make(arena, ordeal->temporary));
    ordeal->port = server_on_loopback(SOCK_STREAM);
    ordeal->socket = server_on_file(path_join(arena, folder, "socket"));
    if (ordeal->way & WAY_NOBODY)
        assert_status(launch((Launch){folder, WORDS("chown", "-R", "65534:65534", folder)}), 0);
    const char *more = folder_get(arena, ordeal->root, "more.yml");
    ordeal_configure(ordeal, more ? more : "");
    return 0;
}

static int tear_down(void **state) {
    const Ordeal *ordeal = ((const Fixture *)*state)->ordeal;
    server_close(ordeal->port);
    server_close(ordeal->socket);
    folder_remove(ordeal->folder);
    return 0;
}

int ordeal_run_tests(const OrdealTest *tests, size_t count, Ordeal *ordeal, int argument_count,
                     char **arguments) {
    Arena *arena = test_arena();
    bool is_thorough = argument_count > 1 && strcmp(arguments[1], "all") == 0;
    if (argument_count > 1 + is_thorough)
        cmocka_set_test_filter(arguments[1 + is_thorough]);
    unsigned ways = geteuid() == 0 ? WAY_COUNT : WAY_NOBODY;
    Array(struct CMUnitTest) all = {0};
    for (size_t i = 0; i < count * ways; i++) {
        size_t test = i / ways;
        unsigned way = (unsigned)(i % ways);
        Fixture fixture = {
            ordeal, {test, way, is_thorough, .binary = DARN_BINARY}, tests[test].hazard};
        const char *name =
            format(arena, "%s (%s%s)", tests[test].name, way & WAY_COPY ? "copy" : "overlay",
                   way & WAY_NOBODY ? ", as nobody" : "");
        if (is_thorough || way == test % ways)
            array_push(arena, &all,
                       (struct CMUnitTest){name, tests[test].run, set_up, tear_down,
                                           arena_copy(arena, &fixture, sizeof fixture)});
    }
    return _cmocka_run_group_tests("ordeals", all.items, all.count, NULL, NULL);
}

static bool is_empty(const char *folder) {
    Strings names = {0};
    return !folder_list(test_arena(), folder, &names) && names.count == 0;
}

// Returns in a child, which becomes darn. This process ends as darn did, once all is gone.
static void stand_by(const Ordeal *ordeal) {
    pid_t darn = prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 ? fork() : -1;
    if (darn == 0)
        return;
    alarm(PATIENCE);
    if (darn > 0 && ordeal->meddle)
        ordeal->meddle(ordeal, darn);
    int status = 0;
    bool has_ended = darn > 0 && waitpid(darn, &status, 0) == darn;
    while (waitpid(-1, NULL, __WALL) > 0)
        continue;
    if (!has_ended || !is_empty(ordeal->temporary))
        abort();
    _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

static bool prepare(const void *context) {
    const Ordeal *ordeal = context;
    Arena *arena = test_arena();
    setenv("TMPDIR", ordeal->temporary, 1);
    setenv("DARN_WORKSPACE", ordeal->way & WAY_COPY ? "copy" : "auto", 1);
    setenv("DARN_HAZARD_PROJECT", ordeal->root, 1);
    setenv("HAZARD_OUTSIDE", ordeal->outside, 1);
    setenv("HAZARD_PORT", format(arena, "%d", ordeal->port.port), 1);
    setenv("HAZARD_SOCKET", path_join(arena, ordeal->folder, "socket"), 1);
    if (!machine_mount_tmpfs("/dev/shm", "mode=1777") ||
        (ordeal->disk && !machine_mount_tmpfs(ordeal->temporary, ordeal->disk)) ||
        ((ordeal->way & WAY_NOBODY) && !machine_become_nobody()) || !machine_refuse(ordeal->lacks))
        return false;
    if (ordeal->meddle || ordeal->disk)
        stand_by(ordeal);
    alarm(PATIENCE);
    return true;
}

Ran ordeal_run(Ordeal *ordeal, Strings words) {
    int binary = open(ordeal->binary, O_RDONLY | O_CLOEXEC);
    ordeal->program = format(test_arena(), "/proc/self/fd/%d", binary);
    Launch how = {ordeal->root, .prepare = prepare, .context = ordeal};
    array_push(test_arena(), &how.arguments, ordeal->program);
    array_each (word, &words)
        array_push(test_arena(), &how.arguments, *word);
    Ran ran = launch(how);
    close(binary);
    assert_true(is_empty(ordeal->temporary));
    return ran;
}

void ordeal_assert_unharmed(const Ordeal *ordeal) {
    assert_string_equal(ordeal_contents(ordeal), ordeal->before);
    assert_false(server_was_reached(ordeal->port));
    assert_false(server_was_reached(ordeal->socket));
}
