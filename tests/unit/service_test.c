#include "support/boxes.h"

#include <string.h>

#define CONNECT "exec <\"$DARN_CHANNEL/requests\" >\"$DARN_CHANNEL/replies\"; "

static double soon(void) {
    return clock_now() + PATIENCE;
}

static Service *serve(Boxes *boxes, const char *before, const char *script) {
    Command command = boxes_shell(boxes, format(boxes->arena, "%s" CONNECT "%s", before, script));
    Service *service = NULL;
    assert_ok(service_open(boxes->box, boxes->arena, &command, &service));
    return service;
}

static void assert_echoes(Service *service) {
    char reply[5] = {0};
    assert_int_equal(service_send(service, STR("ping"), soon()), TRANSFER_DONE);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(service_receive(service, reply + i, 1, soon()), TRANSFER_DONE);
    assert_string_equal(reply, "ping");
}

static void moves_more_than_a_pipe_holds(void **state) {
    Boxes *boxes = boxes_open(*state);
    Service *service = serve(boxes, "", "cat");
    size_t size = 1 << 20;
    char *sent = NEW_ARRAY(boxes->arena, char, size);
    char *received = NEW_ARRAY(boxes->arena, char, size);
    for (size_t i = 0; i < size; i++)
        sent[i] = (char)(i % 127);
    assert_int_equal(service_send(service, (Str){sent, size}, soon()), TRANSFER_DONE);
    assert_int_equal(service_receive(service, received, size, soon()), TRANSFER_DONE);
    assert_memory_equal(sent, received, size);
    assert_echoes(service);
    assert_false(box_was_written(boxes->box));
    service_close(service);
}

static void delivers_the_last_replies_then_the_end(void **state) {
    Boxes *boxes = boxes_open(*state);
    Service *service = serve(boxes, boxes_stray(boxes, "stray"), "printf ab; echo why >&2");
    char reply[3] = {0};
    assert_int_equal(service_receive(service, reply, 2, soon()), TRANSFER_DONE);
    assert_string_equal(reply, "ab");
    assert_int_equal(service_receive(service, reply, 1, soon()), TRANSFER_ENDED);
    assert_int_equal(service_send(service, STR("x"), soon()), TRANSFER_ENDED);
    assert_string_equal(service_log(service, boxes->arena).data, "why\n");
    assert_false(boxes_stray_lives(boxes, "stray"));
    service_close(service);
}

static void obeys_the_deadline_and_the_stop(void **state) {
    Boxes *boxes = boxes_open(*state);
    Service *service = serve(boxes, "", "sleep 1000");
    Str large = {NEW_ARRAY(boxes->arena, char, 2 << 20), 2 << 20};
    char reply;
    assert_int_equal(service_receive(service, &reply, 1, clock_now() + .01), TRANSFER_TIMEOUT);
    assert_int_equal(service_send(service, large, clock_now() + .01), TRANSFER_TIMEOUT);
    stop_set_deadline(boxes->stop, clock_now() + .01);
    assert_int_equal(service_receive(service, &reply, 1, soon()), TRANSFER_STOPPED);
    assert_int_equal(service_send(service, STR("x"), soon()), TRANSFER_STOPPED);
    service_close(service);
}

static void keeps_the_end_of_a_long_log(void **state) {
    Boxes *boxes = boxes_open(*state);
    Service *service = serve(boxes, "cat; seq 200000; ", "cat");
    assert_echoes(service);
    Str log = service_log(service, boxes->arena);
    assert_true(log.size < 100000);
    assert_true(str_ends_with(log, STR("199999\n200000\n")));
    service_close(service);
}

static void answers_while_printing_without_end(void **state) {
    Boxes *boxes = boxes_open(*state);
    Service *service = serve(boxes, "echo y; yes & ", "cat");
    assert_echoes(service);
    assert_true(str_contains(service_log(service, boxes->arena), STR("y\n")));
    service_close(service);
}

static void outlives_runs_puts_and_other_services(void **state) {
    Boxes *boxes = boxes_open(*state);
    Service *first = serve(boxes, boxes_stray(boxes, "first"), "cat");
    Service *second = serve(boxes, boxes_stray(boxes, "second"), "cat");
    assert_echoes(first);
    assert_echoes(second);
    boxes_output(boxes, boxes_stray(boxes, "run"));
    assert_ok(box_put(boxes->box, boxes->arena, "main.txt", STR("put")));
    assert_ok(box_restore(boxes->box, boxes->arena));
    service_close(second);
    assert_false(boxes_stray_lives(boxes, "run"));
    assert_false(boxes_stray_lives(boxes, "second"));
    assert_true(boxes_stray_lives(boxes, "first"));
    assert_echoes(first);
    service_close(first);
}

static void is_ended_by_a_reset(void **state) {
    Boxes *boxes = boxes_open(*state);
    Service *service = serve(boxes, boxes_stray(boxes, "stray"), "echo said >&2; cat");
    assert_echoes(service);
    // Asking brings the log up to date, which a reset does not wait for.
    assert_string_equal(service_log(service, boxes->arena).data, "said\n");
    assert_ok(box_reset(boxes->box, boxes->arena));
    assert_false(boxes_stray_lives(boxes, "stray"));
    char reply;
    assert_int_equal(service_receive(service, &reply, 1, soon()), TRANSFER_ENDED);
    assert_string_equal(service_log(service, boxes->arena).data, "said\n");
    service_close(service);
    service = serve(boxes, "", "cat");
    assert_echoes(service);
    service_close(service);
}

static void says_why_it_cannot_start(void **state) {
    Boxes *boxes = boxes_open(*state);
    Command command = {0};
    array_push(boxes->arena, &command.arguments, "darn-absent");
    Service *service = NULL;
    Error *error = service_open(boxes->box, boxes->arena, &command, &service);
    assert_true(error && error->kind == ERROR_PROJECT && strstr(error->message, "darn-absent"));
    assert_null(service);
    service_close(service);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        box_test(moves_more_than_a_pipe_holds),
        box_test(delivers_the_last_replies_then_the_end),
        box_test(obeys_the_deadline_and_the_stop),
        box_test(keeps_the_end_of_a_long_log),
        box_test(answers_while_printing_without_end),
        box_test(outlives_runs_puts_and_other_services),
        box_test(is_ended_by_a_reset),
        box_test(says_why_it_cannot_start),
    };
    return boxes_run_tests(tests, COUNT_OF(tests));
}
