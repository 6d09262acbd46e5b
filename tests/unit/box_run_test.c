#include "os/file.h"
#include "os/thread.h"
#include "support/boxes.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <string.h>
#include <sys/personality.h>
#include <unistd.h>

static const RunLimits ample = {PATIENCE, 1 << 24};

static Finished run(Boxes *boxes, Command command, Str input, RunLimits limits) {
    Finished finished = {0};
    assert_ok(box_run(boxes->box, boxes->arena, &command, input, limits, &finished));
    return finished;
}

static const Error *refusal(Boxes *boxes, Command command, ErrorKind kind) {
    Finished finished;
    Error *error = box_run(boxes->box, boxes->arena, &command, STR(""), ample, &finished);
    assert_non_null(error);
    assert_int_equal(error->kind, kind);
    return error;
}

static Command program(Boxes *boxes, const char *name) {
    Command command = {0};
    array_push(boxes->arena, &command.arguments, name);
    return command;
}

static void reports_streams_status_and_signal(void **state) {
    Boxes *boxes = boxes_open(*state);
    Finished finished =
        run(boxes, boxes_shell(boxes, "cat; echo oops >/dev/stderr; exit 3"), STR("a\0b"), ample);
    assert_true(str_equal(finished.output, STR("a\0b")));
    assert_string_equal(finished.errors.data, "oops\n");
    assert_int_equal(finished.ending, ENDING_EXIT);
    assert_int_equal(finished.code, 3);
    finished = boxes_run(boxes, "kill -SEGV $$");
    assert_int_equal(finished.ending, ENDING_SIGNAL);
    assert_int_equal(finished.code, SIGSEGV);
}

static void input_is_a_file_that_need_not_be_read(void **state) {
    Boxes *boxes = boxes_open(*state);
    Str input = {NEW_ARRAY(boxes->arena, char, 4 << 20), 4 << 20};
    assert_int_equal(run(boxes, boxes_shell(boxes, "test -f /dev/stdin"), input, ample).code, 0);
    assert_true(str_equal(run(boxes, program(boxes, "cat"), input, ample).output, input));
}

static void sets_folder_and_environment(void **state) {
    Boxes *boxes = boxes_open(*state);
    Command command = program(boxes, "printenv");
    command.folder = "src/deep";
    array_push(boxes->arena, &command.environment, "PROJECT");
    array_push(boxes->arena, &command.environment, "OUTSIDE=a=b");
    const char *seen =
        format(boxes->arena, "\n%s", run(boxes, command, STR(""), ample).output.data);
    assert_null(strstr(seen, "\nPROJECT="));
    assert_non_null(strstr(seen, "\nOUTSIDE=a=b\n"));
    assert_null(strstr(seen, boxes->outside));
    assert_non_null(
        strstr(seen, format(boxes->arena, "\nPWD=%s/src/deep\n", box_tree(boxes->box))));
    command = boxes_shell(boxes, "cat code.txt");
    command.folder = "src/deep";
    assert_string_equal(run(boxes, command, STR(""), ample).output.data, "code\n");
}

static void searches_the_commands_own_path_inside_the_box(void **state) {
    Boxes *boxes = boxes_open(*state);
    boxes_output(boxes, "printf '#!/bin/sh\\necho made' >src/tool; chmod +x src/tool");
    Command command = program(boxes, "tool");
    array_push(boxes->arena, &command.environment, "PATH=/nowhere:src");
    assert_string_equal(run(boxes, command, STR(""), ample).output.data, "made\n");
}

static void says_why_a_command_cannot_start(void **state) {
    Boxes *boxes = boxes_open(*state);
    assert_string_equal(refusal(boxes, program(boxes, "darn-absent"), ERROR_PROJECT)->message,
                        "cannot run darn-absent: No such file or directory");
    assert_non_null(
        strstr(refusal(boxes, program(boxes, "./main.txt"), ERROR_PROJECT)->hint, "chmod"));
    Command command = program(boxes, "true");
    command.folder = "absent";
    assert_non_null(strstr(refusal(boxes, command, ERROR_PROJECT)->message, "/absent"));
    command = program(boxes, "true");
    array_push(boxes->arena, &command.arguments, format(boxes->arena, "%*s", 5 << 20, ""));
    assert_non_null(strstr(refusal(boxes, command, ERROR_PROJECT)->message, "too long"));
    assert_string_equal(boxes_output(boxes, "echo fine"), "fine\n");
}

static void commands_inherit_nothing_of_darns(void **state) {
    void (*before)(int) = signal(SIGPIPE, SIG_IGN);
    int leaked = fcntl(STDOUT_FILENO, F_DUPFD, 50);
    Boxes *boxes = boxes_open(*state);
    close(leaked);
    signal(SIGPIPE, before);
    assert_int_equal(boxes_run(boxes, "kill -PIPE $$").code, SIGPIPE);
    assert_string_equal(boxes_output(boxes, "ls /proc/$$/fd; true"), "0\n1\n2\n");
    assert_string_equal(boxes_output(boxes, "exec grep -E 'SigBlk|NoNewP' /proc/self/status"),
                        "SigBlk:\t0000000000000000\nNoNewPrivs:\t1\n");
}

static void even_root_cannot_mount(void **state) {
    Boxes *boxes = boxes_open(*state);
    const char *held = boxes_output(boxes, "grep CapPrm /proc/self/status | cut -f2");
    assert_int_equal(strtoull(held, NULL, 16) & 1ULL << CAP_SYS_ADMIN, 0);
}

static void applies_limits(void **state) {
    Boxes *boxes = boxes_open(*state);
    Command command = boxes_shell(boxes, "ulimit -d; ulimit -c; [ $(ulimit -f) != unlimited ]");
    command.memory_limit = 64 << 20;
    Finished finished = run(boxes, command, STR(""), ample);
    assert_string_equal(finished.output.data, "65536\n0\n");
    assert_int_equal(finished.code, 0);
}

static void fixes_addresses_where_the_system_allows(void **state) {
    Boxes *boxes = boxes_open(*state);
    int before = personality(0xffffffff);
    bool allowed = personality((unsigned)before | ADDR_NO_RANDOMIZE) >= 0;
    personality((unsigned)before);
    Command command = boxes_shell(boxes, "exec cat /proc/self/personality");
    command.fixed_addresses = true;
    long flags = strtol(run(boxes, command, STR(""), ample).output.data, NULL, 16);
    assert_int_equal((flags & ADDR_NO_RANDOMIZE) != 0, allowed);
}

static void stops_at_the_time_limit(void **state) {
    Boxes *boxes = boxes_open(*state);
    const char *scripts[] = {"trap '' TERM; while :; do :; done", "kill -STOP $$", "yes >&2"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        Finished finished =
            run(boxes, boxes_shell(boxes, scripts[i]), STR(""), (RunLimits){.02, 9});
        assert_int_equal(finished.ending, ENDING_TIMEOUT);
    }
    assert_string_equal(boxes_output(boxes, "echo fine"), "fine\n");
}

static void stops_at_the_output_limit(void **state) {
    Boxes *boxes = boxes_open(*state);
    RunLimits limits = {PATIENCE, 4};
    Finished finished = run(boxes, program(boxes, "yes"), STR(""), limits);
    assert_int_equal(finished.ending, ENDING_OVERFLOW);
    assert_string_equal(finished.output.data, "y\ny\n");
    assert_int_equal(run(boxes, program(boxes, "cat"), STR("1234"), limits).ending, ENDING_EXIT);
    assert_int_equal(run(boxes, program(boxes, "cat"), STR("12345"), limits).ending,
                     ENDING_OVERFLOW);
}

static void keeps_both_ends_of_long_errors(void **state) {
    Boxes *boxes = boxes_open(*state);
    Finished finished = boxes_run(boxes, "seq 200000 >&2");
    assert_int_equal(finished.ending, ENDING_EXIT);
    assert_true(finished.errors.size < 100000);
    assert_true(str_starts_with(finished.errors, STR("1\n2\n")));
    assert_true(str_contains(finished.errors, STR("bytes left out")));
    assert_true(str_ends_with(finished.errors, STR("199999\n200000\n")));
}

static void ends_what_a_command_leaves(void **state) {
    Boxes *boxes = boxes_open(*state);
    const char *script =
        format(boxes->arena, "%s sleep 1000 & flock -n \"$SHELF/a\" true || echo alive",
               boxes_stray(boxes, "a"));
    assert_string_equal(boxes_output(boxes, script), "alive\n");
    assert_false(boxes_stray_lives(boxes, "a"));
    Command flood = boxes_shell(boxes, format(boxes->arena, "%s yes", boxes_stray(boxes, "b")));
    assert_int_equal(run(boxes, flood, STR(""), (RunLimits){PATIENCE, 1}).ending, ENDING_OVERFLOW);
    assert_false(boxes_stray_lives(boxes, "b"));
}

static void a_command_that_kills_its_group_spares_the_box(void **state) {
    Boxes *boxes = boxes_open(*state);
    assert_int_equal(boxes_run(boxes, "kill -KILL 0").code, SIGKILL);
    assert_string_equal(boxes_output(boxes, "echo fine"), "fine\n");
}

static void obeys_the_deadline_of_the_stop(void **state) {
    Boxes *boxes = boxes_open(*state);
    stop_set_deadline(boxes->stop, clock_now() + .02);
    refusal(boxes, boxes_shell(boxes, "sleep 1000"), ERROR_STOPPED);
    refusal(boxes, program(boxes, "true"), ERROR_STOPPED);
    stop_set_deadline(boxes->stop, clock_now() + PATIENCE);
    assert_string_equal(boxes_output(boxes, "echo fine"), "fine\n");
}

typedef struct {
    Boxes *boxes;
    Command command;
    const char *started;
    Error *error;
} Race;

static void run_or_cancel(void *context, size_t task, size_t lane) {
    (void)lane;
    Race *race = context;
    Boxes *boxes = race->boxes;
    Finished finished;
    if (task == 0) {
        race->error = box_run(boxes->box, boxes->arena, &race->command, STR(""), ample, &finished);
        return;
    }
    for (double end = clock_now() + PATIENCE; !file_exists(race->started) && clock_now() < end;)
        usleep(1000);
    stop_cancel(boxes->stop);
}

static void is_cancelled_from_another_thread(void **state) {
    Boxes *boxes = boxes_open(*state);
    Race race = {.boxes = boxes,
                 .command = boxes_shell(boxes, ": >\"$SHELF/started\"; sleep 1000"),
                 .started = path_join(boxes->arena, box_shelf(boxes->box), "started")};
    thread_run_tasks(2, 2, run_or_cancel, &race);
    assert_true(race.error && race.error->kind == ERROR_STOPPED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        box_test(reports_streams_status_and_signal),
        box_test(input_is_a_file_that_need_not_be_read),
        box_test(sets_folder_and_environment),
        box_test(searches_the_commands_own_path_inside_the_box),
        box_test(says_why_a_command_cannot_start),
        box_test(commands_inherit_nothing_of_darns),
        box_test(even_root_cannot_mount),
        box_test(applies_limits),
        box_test(fixes_addresses_where_the_system_allows),
        box_test(stops_at_the_time_limit),
        box_test(stops_at_the_output_limit),
        box_test(keeps_both_ends_of_long_errors),
        box_test(ends_what_a_command_leaves),
        box_test(a_command_that_kills_its_group_spares_the_box),
        box_test(obeys_the_deadline_of_the_stop),
        box_test(is_cancelled_from_another_thread),
    };
    return boxes_run_tests(tests, COUNT_OF(tests));
}
