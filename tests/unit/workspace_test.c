#include "os/file.h"
#include "os/process_tree.h"
#include "sandbox/obstacle.h"
#include "support/boxes.h"
#include "support/expect.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t count_names(Boxes *boxes, const char *folder) {
    Strings names = {0};
    assert_ok(folder_list(boxes->arena, folder, &names));
    return names.count;
}

static bool copy_is_forced(void) {
    const char *setting = getenv("DARN_WORKSPACE");
    return setting && strcmp(setting, "copy") == 0;
}

static void describes_its_confinement(void **state) {
    Boxes *boxes = boxes_open(*state);
    Confinement confinement = box_confinement(boxes->box);
    assert_int_equal(confinement.overlay, confinement.why_copy == NULL);
    assert_int_equal(confinement.overlay, strcmp(box_tree(boxes->box), boxes->root) == 0);
    assert_int_equal(confinement.pid_namespace,
                     strcmp(boxes_output(boxes, "echo $PPID"), "1\n") == 0);
    // Only the system's refusal is a reason not to overlay this project.
    if (copy_is_forced())
        assert_string_equal(confinement.why_copy, "DARN_WORKSPACE is copy");
    else if (confinement.why_copy)
        assert_true(str_starts_with(str_of(confinement.why_copy), STR("cannot ")));
}

static void refuses_an_unknown_setting(void **state) {
    Boxes *boxes = *state;
    const char *before = copy_is_forced() ? "copy" : "auto";
    setenv("DARN_WORKSPACE", "cpoy", 1);
    Error *error = boxes_try_open(boxes);
    setenv("DARN_WORKSPACE", before, 1);
    assert_true(error && error->kind == ERROR_INPUT && strstr(error->message, "cpoy"));
}

static void closing_leaves_nothing(void **state) {
    Boxes *boxes = *state;
    size_t descriptors = count_names(boxes, "/proc/self/fd");
    boxes_open(boxes);
    struct stat scratch;
    const char *lane = path_folder(boxes->arena, box_shelf(boxes->box));
    assert_int_equal(stat(path_folder(boxes->arena, lane), &scratch), 0);
    assert_int_equal(scratch.st_mode & ACCESSPERMS, S_IRWXU);
    boxes_output(boxes, "mkdir -p \"$SHELF/a/b\"; chmod 0 \"$SHELF/a\"");
    assert_ok(box_reset(boxes->box, boxes->arena));
    boxes_close(boxes);
    assert_int_equal(count_names(boxes, boxes->base), 0);
    assert_int_equal(count_names(boxes, "/proc/self/fd"), descriptors);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

// Plays darn. Sends its shelf once a service and its stray are up, and then runs a command.
static _Noreturn void own_a_workspace(Boxes *boxes, int report) {
    if (boxes_try_open(boxes))
        _exit(EXIT_FAILURE);
    Command serve =
        boxes_shell(boxes, format(boxes->arena, "%s echo >\"$DARN_CHANNEL/replies\"; sleep 100",
                                  boxes_stray(boxes, "service")));
    Command run = boxes_shell(boxes, format(boxes->arena, "%s : >\"$SHELF/ready\"; sleep 100",
                                            boxes_stray(boxes, "run")));
    const char *shelf = box_shelf(boxes->box);
    Service *service;
    Finished finished;
    char byte;
    _exit(service_open(boxes->box, boxes->arena, &serve, &service) ||
          service_receive(service, &byte, 1, clock_now() + PATIENCE) != TRANSFER_DONE ||
          write(report, shelf, strlen(shelf)) < 0 ||
          box_run(boxes->box, boxes->arena, &run, STR(""), (RunLimits){0}, &finished));
}

static void await_existence(const char *path, bool wanted) {
    for (double end = clock_now() + PATIENCE; file_exists(path) != wanted; usleep(1000))
        assert_true(clock_now() < end);
}

static bool collect(void *processes, pid_t process) {
    array_push(test_arena(), (Indexes *)processes, (size_t)process);
    return true;
}

static bool is_darns(Boxes *boxes, size_t process, const char *names) {
    const char *name = folder_get(boxes->arena, "/proc", format(boxes->arena, "%zu/comm", process));
    return name && str_is_one_of(str_trim(str_of(name)), names);
}

// Kills the owner, and at the same moment those of its own processes that have one of `names`.
static void kill_with(Boxes *boxes, pid_t owner, const char *names) {
    Indexes family = {0};
    Indexes victims = {0};
    process_tree_visit(owner, collect, &family);
    array_each (process, &family)
        if (*process == (size_t)owner || is_darns(boxes, *process, names))
            array_push(boxes->arena, &victims, *process);
    array_each (process, &victims)
        kill((pid_t)*process, SIGSTOP);
    array_each (process, &victims)
        kill((pid_t)*process, SIGKILL);
    waitpid(owner, NULL, 0);
}

static void nothing_is_left_after_killing(Boxes *boxes, const char *names) {
    Arena *arena = boxes->arena;
    int report[2];
    assert_int_equal(pipe(report), 0);
    pid_t owner = fork();
    assert_true(owner >= 0);
    if (owner == 0)
        own_a_workspace(boxes, report[1]);
    close(report[1]);
    char shelf[4096] = {0};
    assert_true(read(report[0], shelf, sizeof shelf - 1) > 0);
    close(report[0]);
    await_existence(path_join(arena, shelf, "ready"), true);
    int locks[] = {open(path_join(arena, shelf, "service"), O_RDONLY),
                   open(path_join(arena, shelf, "run"), O_RDONLY)};
    for (size_t i = 0; i < COUNT_OF(locks); i++)
        assert_int_equal(flock(locks[i], LOCK_EX | LOCK_NB), -1);
    const char *scratch = path_folder(arena, path_folder(arena, shelf));
    kill_with(boxes, owner, names);
    // The lock is free once the sweeper has died. Then the next darn sweeps.
    for (double end = clock_now() + PATIENCE; strstr(names, "sweeper") && file_exists(scratch);) {
        assert_true(clock_now() < end);
        boxes_close(boxes_open(boxes));
    }
    await_existence(scratch, false);
    for (size_t i = 0; i < COUNT_OF(locks); i++) {
        for (double end = clock_now() + PATIENCE; flock(locks[i], LOCK_EX | LOCK_NB) != 0;
             usleep(1000))
            assert_true(clock_now() < end);
        close(locks[i]);
    }
}

static void a_killed_owner_leaves_nothing(void **state) {
    nothing_is_left_after_killing(*state, "");
    nothing_is_left_after_killing(*state, "darn-init darn-reaper");
    nothing_is_left_after_killing(*state, "darn-init darn-reaper darn-sweeper");
}

static void sweeps_only_the_folders_of_the_dead(void **state) {
    Boxes *boxes = boxes_open(*state);
    Arena *arena = boxes->arena;
    const char *dead = folder_put(arena, boxes->base, "darn-scratch-dead/.darn-scratch", "");
    const char *foreign = folder_put(arena, boxes->base, "darn-scratch-mine/notes", "");
    const char *unmarked[] = {path_join(arena, boxes->base, "darn-scratch-old"),
                              path_join(arena, boxes->base, "darn-scratch-new")};
    for (size_t i = 0; i < COUNT_OF(unmarked); i++)
        assert_ok(folder_make(arena, unmarked[i]));
    assert_int_equal(utimensat(AT_FDCWD, unmarked[0], (struct timespec[2]){0}, 0), 0);
    Boxes second = *boxes;
    boxes_close(boxes_open(&second));
    assert_false(file_exists(path_folder(arena, dead)));
    assert_true(file_exists(foreign));
    assert_false(file_exists(unmarked[0]));
    assert_true(file_exists(unmarked[1]));
    assert_string_equal(boxes_output(boxes, "touch \"$SHELF/a\" && cat main.txt"), "main\n");
}

static void keeps_its_scratch_out_of_the_project(void **state) {
    Boxes *boxes = *state;
    boxes->root = boxes->folder;
    boxes_open(boxes);
    assert_null(path_beneath(boxes->root, box_shelf(boxes->box)));
    assert_string_equal(boxes_output(boxes, "cat outside/*; touch \"$TMPDIR/a\""), "precious\n");
}

static void edits_a_read_only_project(void **state) {
    Boxes *boxes = *state;
    const char *paths[] = {"src/deep/code.txt", "src/deep", "src"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_int_equal(chmod(path_join(boxes->arena, boxes->root, paths[i]), 0555), 0);
    boxes_open(boxes);
    assert_ok(box_put(boxes->box, boxes->arena, "src/deep/code.txt", STR("put\n")));
    assert_string_equal(boxes_output(boxes, "cat src/deep/code.txt; touch new"), "put\n");
    assert_ok(box_reset(boxes->box, boxes->arena));
    assert_string_equal(boxes_output(boxes, "ls; touch new \"$TMPDIR/a\""), "main.txt\nsrc\n");
    assert_true(geteuid() == 0 || !box_confinement(boxes->box).overlay);
}

static void finds_obstacles_to_an_overlay(void **state) {
    Boxes *boxes = *state;
    assert_non_null(obstacle_mount(boxes->arena, "/"));
    assert_null(obstacle_mount(boxes->arena, boxes->root));
    assert_null(obstacle_ownership(boxes->arena, boxes->root, (Strings){0}));
    const char *foreign = "/";
    if (geteuid() == 0) {
        foreign = boxes->outside;
        assert_int_equal(chown(foreign, 0, 1), 0);
    }
    assert_string_equal(obstacle_ownership(boxes->arena, foreign, (Strings){0}),
                        format(boxes->arena, "%s has another owner or group", foreign));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        box_test(describes_its_confinement),
        box_test(refuses_an_unknown_setting),
        box_test(closing_leaves_nothing),
        box_test(a_killed_owner_leaves_nothing),
        box_test(sweeps_only_the_folders_of_the_dead),
        box_test(keeps_its_scratch_out_of_the_project),
        box_test(edits_a_read_only_project),
        box_test(finds_obstacles_to_an_overlay),
    };
    return boxes_run_tests(tests, COUNT_OF(tests));
}
