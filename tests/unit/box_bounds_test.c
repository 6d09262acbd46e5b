// Every excess here is finite, and harmless if its bound fails.
#include "os/file.h"
#include "support/boxes.h"
#include "support/expect.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

static void assert_broke_only(Boxes *boxes, DenialKind bound) {
    Denials denials = {0};
    box_take_denials(boxes->box, boxes->arena, &denials);
    assert_int_equal(denials.count, 1);
    assert_int_equal(denials.items[0].kind, bound);
    assert_int_equal(box_take_disturbance(boxes->box), DISTURBANCE_BOUND);
    assert_int_equal(box_take_disturbance(boxes->box), DISTURBANCE_NONE);
}

static void assert_killed(Finished finished) {
    assert_int_equal(finished.ending, ENDING_SIGNAL);
    assert_int_equal(finished.code, SIGKILL);
}

static Service *serve(Boxes *boxes, const char *script) {
    Command command = boxes_shell(boxes, script);
    Service *service = NULL;
    assert_ok(service_open(boxes->box, boxes->arena, &command, &service));
    return service;
}

static Service *serve_echoes(Boxes *boxes) {
    return serve(boxes, "exec cat \"$DARN_CHANNEL/requests\" >\"$DARN_CHANNEL/replies\"");
}

static Transfer ask(Service *service) {
    char byte;
    service_send(service, STR("x"), clock_now() + PATIENCE);
    return service_receive(service, &byte, 1, clock_now() + PATIENCE);
}

static void too_many_processes_end_their_command_and_no_other(void **state) {
    Boxes *boxes = *state;
    boxes->permits.processes = 4;
    boxes_open(boxes);
    const char *flood = "for i in 1 2 3 4 5; do setsid sleep 100 & done; sleep 100";
    Service *innocent = serve_echoes(boxes);
    assert_killed(boxes_run(boxes, flood));
    Service *guilty = serve(boxes, flood);
    assert_int_equal(ask(guilty), TRANSFER_ENDED);
    assert_int_equal(ask(innocent), TRANSFER_DONE);
    assert_broke_only(boxes, DENIAL_PROCESSES);
    service_close(guilty);
    service_close(innocent);
}

static void the_kernel_has_a_limit_on_tasks_where_darn_says_so(void **state) {
    Boxes *boxes = *state;
    boxes->permits.processes = 4;
    const char *machine = folder_get(boxes->arena, "/proc", "sys/kernel/pid_max");
    Confinement confinement = box_confinement(boxes_open(boxes)->box);
    bool has_numbers = strcmp(boxes_output(boxes, "cat /proc/sys/kernel/pid_max"), "716\n") == 0;
    bool has_rlimit = !strstr(folder_get(boxes->arena, "/proc", "self/limits"),
                              boxes_output(boxes, "grep 'Max processes' /proc/self/limits"));
    assert_int_equal(has_numbers || has_rlimit, confinement.hard_task_limit);
    assert_true(confinement.hard_task_limit || geteuid() == 0);
    assert_string_equal(folder_get(boxes->arena, "/proc", "sys/kernel/pid_max"), machine);
}

// Each dd holds its block while it waits for a reader.
static void the_memory_of_a_commands_processes_counts_together(void **state) {
    Boxes *boxes = *state;
    boxes->permits.memory = (size_t)20 * MEGABYTE;
    boxes_open(boxes);
    assert_killed(boxes_run(
        boxes, "for i in 1 2 3; do dd if=/dev/zero bs=8M count=1 | sleep 100 & done; wait"));
    assert_broke_only(boxes, DENIAL_MEMORY);
    Command command = boxes_shell(boxes, "ulimit -d");
    command.memory_limit = (size_t)8 * MEGABYTE;
    Finished finished;
    assert_ok(box_run(boxes->box, boxes->arena, &command, STR(""), (RunLimits){0}, &finished));
    assert_str(finished.output, "20480\n");
}

static void what_a_box_writes_is_bounded(void **state) {
    Boxes *boxes = *state;
    boxes->permits.disk = MEGABYTE;
    boxes_open(boxes);
    Finished finished = boxes_run(boxes, "head -c 700k /dev/zero >a && "
                                         "head -c 700k /dev/zero >\"$TMPDIR/b\" && sleep 100");
    if (box_confinement(boxes->box).overlay)
        assert_contains(finished.errors.data, strerror(ENOSPC));
    else
        assert_killed(finished);
    assert_true(box_is_full(boxes->box));
    assert_ok(box_reset(boxes->box, boxes->arena));
    assert_false(box_is_full(boxes->box));
    assert_killed(boxes_run(boxes, "head -c 2M /dev/zero >\"$SHELF/a\" && sleep 100"));
    assert_broke_only(boxes, DENIAL_DISK);
    assert_error(box_reset(boxes->box, boxes->arena), ERROR_MACHINE, "over 1 MB", "allow: {disk");
}

static void only_a_kill_that_is_not_darns_disturbs(void **state) {
    Boxes *boxes = boxes_open(*state);
    Service *service = serve(boxes, "exit 3");
    assert_int_equal(ask(service), TRANSFER_ENDED);
    service_close(service);
    service_close(serve_echoes(boxes));
    Command command = boxes_shell(boxes, "sleep 100");
    Finished finished;
    assert_ok(box_run(boxes->box, boxes->arena, &command, STR(""), (RunLimits){0.01}, &finished));
    assert_int_equal(box_take_disturbance(boxes->box), DISTURBANCE_NONE);
    boxes_run(boxes, "kill -9 $$");
    assert_int_equal(box_take_disturbance(boxes->box), DISTURBANCE_KILL);
    service = serve(boxes, "kill -9 $$");
    assert_int_equal(ask(service), TRANSFER_ENDED);
    service_close(service);
    assert_int_equal(box_take_disturbance(boxes->box), DISTURBANCE_KILL);
}

static void temporary_files_go_without_a_reset(void **state) {
    Boxes *boxes = boxes_open(*state);
    assert_ok(box_put(boxes->box, boxes->arena, "main.txt", STR("put\n")));
    Service *service = serve_echoes(boxes);
    boxes_output(boxes, "echo x >\"$TMPDIR/a\"; rmdir \"$(mktemp -d)\"");
    assert_true(box_was_written(boxes->box));
    assert_true(box_tidy(boxes->box));
    assert_string_equal(boxes_output(boxes, "ls -A \"$TMPDIR\""), "");
    assert_int_equal(ask(service), TRANSFER_DONE);
    service_close(service);
    const char *others[] = {"echo x >src/deep/code.txt", "echo pot >main.txt",
                            "mkdir \"$TMPDIR/d\""};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        boxes_output(boxes, format(boxes->arena, "touch \"$TMPDIR/a\"; %s", others[i]));
        assert_false(box_tidy(boxes->box));
        assert_ok(box_reset(boxes->box, boxes->arena));
    }
    boxes_output(boxes, "touch \"$TMPDIR/kept\"");
    box_accept_writes(boxes->box);
    boxes_output(boxes, "touch \"$TMPDIR/a\"");
    assert_false(box_tidy(boxes->box));
}

static void writes_outside_go_only_where_they_are_allowed(void **state) {
    Boxes *boxes = *state;
    Arena *arena = boxes->arena;
    array_push(arena, &boxes->permits.writes,
               path_folder(arena, folder_put(arena, boxes->outside, "cache/old", "")));
    array_push(arena, &boxes->permits.writes, folder_put(arena, boxes->outside, "log", "a\n"));
    boxes_open(boxes);
    boxes_output(boxes, "cd \"${OUTSIDE:?}\" && mv cache/old cache/new && echo b >>log && "
                        "{ rm precious.txt; true; }");
    assert_non_null(folder_get(arena, boxes->outside, "cache/new"));
    assert_string_equal(folder_get(arena, boxes->outside, "log"), "a\nb\n");
    assert_non_null(folder_get(arena, boxes->outside, "precious.txt"));
}

static void namespaces_keep_system_v_memory_in_the_box(void **state) {
    Boxes *boxes = boxes_open(*state);
    int segment = shmget(IPC_PRIVATE, 1, 0600);
    Finished finished =
        boxes_run(boxes, format(boxes->arena, "grep -E '^ *0 +%d ' /proc/sysvipc/shm", segment));
    assert_int_equal(shmctl(segment, IPC_RMID, NULL), 0);
    assert_int_equal(finished.code, box_confinement(boxes->box).pid_namespace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        box_test(too_many_processes_end_their_command_and_no_other),
        box_test(the_kernel_has_a_limit_on_tasks_where_darn_says_so),
        box_test(the_memory_of_a_commands_processes_counts_together),
        box_test(what_a_box_writes_is_bounded),
        box_test(only_a_kill_that_is_not_darns_disturbs),
        box_test(temporary_files_go_without_a_reset),
        box_test(writes_outside_go_only_where_they_are_allowed),
        box_test(namespaces_keep_system_v_memory_in_the_box),
    };
    return boxes_run_tests(tests, COUNT_OF(tests));
}
