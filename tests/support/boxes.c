#include "support/boxes.h"

#include "os/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

int boxes_set_up(void **state) {
    Arena *arena = arena_new();
    Boxes *boxes = *state = NEW(arena, Boxes);
    boxes->arena = arena;
    assert_ok(stop_open(arena, &boxes->stop));
    boxes->folder = folder_new(arena);
    // These characters mean something in mount options and in the table of mounts.
    boxes->root = path_join(arena, boxes->folder, "my prøject, a:b");
    boxes->outside = path_join(arena, boxes->folder, "outside");
    boxes->base = path_join(arena, boxes->folder, "base");
    folder_put(arena, boxes->root, "main.txt", "main\n");
    folder_put(arena, boxes->root, "src/deep/code.txt", "code\n");
    folder_put(arena, boxes->outside, "precious.txt", "precious\n");
    assert_ok(folder_make(arena, boxes->base));
    setenv("TMPDIR", boxes->base, 1);
    setenv("PROJECT", boxes->root, 1);
    // A copy changes the project's path in every variable but darn's own.
    setenv("DARN_ORIGINAL", boxes->root, 1);
    setenv("OUTSIDE", boxes->outside, 1);
    return 0;
}

int boxes_tear_down(void **state) {
    Boxes *boxes = *state;
    boxes_close(boxes);
    stop_close(boxes->stop);
    setenv("TMPDIR", path_folder(boxes->arena, boxes->folder), 1);
    folder_remove(boxes->folder);
    arena_free(boxes->arena);
    return 0;
}

static bool become_nobody(void) {
    return machine_become_nobody() && chdir("/") == 0 && unsetenv("TMPDIR") == 0;
}

static bool run_group(const struct CMUnitTest *tests, size_t count, const char *mode,
                      bool as_nobody, unsigned lacks) {
    printf("DARN_WORKSPACE=%s%s, lacks %u\n", mode, as_nobody ? ", as nobody" : "", lacks);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        if ((as_nobody && !become_nobody()) || setenv("DARN_WORKSPACE", mode, 1) != 0 ||
            !machine_refuse(lacks))
            exit(EXIT_FAILURE);
        exit(_cmocka_run_group_tests(mode, tests, count, NULL, NULL) != 0);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int boxes_run_tests(const struct CMUnitTest *tests, size_t count) {
    return boxes_run_tests_without(0, tests, count);
}

int boxes_run_tests_without(unsigned lacks, const struct CMUnitTest *tests, size_t count) {
    bool passed = true;
    for (int as_nobody = 0; as_nobody <= (geteuid() == 0); as_nobody++) {
        passed &= run_group(tests, count, "auto", as_nobody, lacks);
        passed &= run_group(tests, count, "copy", as_nobody, lacks);
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

Error *boxes_try_open(Boxes *boxes) {
    WorkspaceOptions options = {
        .root = boxes->root, .lanes = 2, .stop = boxes->stop, .permits = boxes->permits};
    array_push(boxes->arena, &options.editable, "src/deep/code.txt");
    TRY(workspace_open(boxes->arena, &options, &boxes->workspace));
    boxes->box = workspace_box(boxes->workspace, 0);
    return NULL;
}

Boxes *boxes_open(Boxes *boxes) {
    assert_ok(boxes_try_open(boxes));
    return boxes;
}

void boxes_close(Boxes *boxes) {
    workspace_close(boxes->workspace);
    boxes->workspace = NULL;
}

Command boxes_shell(Boxes *boxes, const char *script) {
    Command command = {0};
    array_push(boxes->arena, &command.arguments, "sh");
    array_push(boxes->arena, &command.arguments, "-c");
    array_push(boxes->arena, &command.arguments, script);
    array_push(boxes->arena, &command.environment,
               format(boxes->arena, "SHELF=%s", box_shelf(boxes->box)));
    array_push(boxes->arena, &command.environment, "LC_ALL=C");
    return command;
}

Finished boxes_run(Boxes *boxes, const char *script) {
    Command command = boxes_shell(boxes, script);
    Finished finished = {0};
    assert_ok(box_run(boxes->box, boxes->arena, &command, STR(""), (RunLimits){PATIENCE, 1 << 20},
                      &finished));
    return finished;
}

const char *boxes_output(Boxes *boxes, const char *script) {
    Finished finished = boxes_run(boxes, script);
    if (finished.ending != ENDING_EXIT || finished.code != 0)
        fail_msg("`%s` failed with %d: %s", script, finished.code, finished.errors.data);
    return finished.output.data;
}

const char *boxes_stray(Boxes *boxes, const char *name) {
    return format(boxes->arena,
                  "exec 9>\"$SHELF/%s\"; flock 9; "
                  "(setsid sh -c 'echo; exec sleep %d >&2' &) | read _; exec 9>&-; ",
                  name, 2 * PATIENCE);
}

int boxes_stray_lock(Boxes *boxes, const char *name) {
    int file = open(path_join(boxes->arena, box_shelf(boxes->box), name), O_RDONLY | O_CLOEXEC);
    assert_true(file >= 0);
    return file;
}

bool boxes_stray_lives(Boxes *boxes, const char *name) {
    int file = boxes_stray_lock(boxes, name);
    bool locked = flock(file, LOCK_EX | LOCK_NB) != 0;
    close(file);
    return locked;
}
