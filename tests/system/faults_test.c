// One pass through what src/os does, in which the Nth system call fails. Without an argument N is
// a seeded sample; with `all`, it is every number in turn.
#include "base/random.h"
#include "os/child.h"
#include "os/file.h"
#include "os/process.h"
#include "os/replace.h"
#include "os/tool.h"
#include "support/boxes.h"
#include "support/darn.h"
#include "support/faults.h"
#include "support/server.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SAMPLED = 8 };
enum { RIGHT, CLEAR_ERROR, WRONG };

static bool is_thorough;

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d does not hold\n", __LINE__);                                  \
            _exit(WRONG);                                                                          \
        }                                                                                          \
    } while (0)

static Error *run(Boxes *boxes, const char *script, const char *expected) {
    Command command = boxes_shell(boxes, script);
    command.arguments.items[0] = "/bin/bash";
    command.memory_limit = 1 << 30;
    Finished finished;
    TRY(box_run(boxes->box, boxes->arena, &command, STR("input\n"), (RunLimits){0}, &finished));
    REQUIRE(finished.ending == ENDING_EXIT && finished.code == 3);
    REQUIRE(str_is(finished.output, expected));
    return NULL;
}

// A service may seem to have ended, provided that the box knows of a disturbance.
static Error *serve(Boxes *boxes) {
    Command command = boxes_shell(boxes, "exec cat $DARN_CHANNEL/requests >$DARN_CHANNEL/replies");
    Service *service = NULL;
    TRY(service_open(boxes->box, boxes->arena, &command, &service));
    char byte = 0;
    double deadline = clock_now() + PATIENCE;
    bool is_echoed = service_send(service, STR("x"), deadline) == TRANSFER_DONE &&
                     service_receive(service, &byte, 1, deadline) == TRANSFER_DONE && byte == 'x';
    service_log(service, boxes->arena);
    service_close(service);
    REQUIRE(is_echoed || box_take_disturbance(boxes->box) == DISTURBANCE_KILL);
    return NULL;
}

static Error *use_a_box(Boxes *boxes, Server server) {
    Arena *arena = boxes->arena;
    WorkspaceOptions options = {boxes->root, .lanes = 1, .stop = boxes->stop};
    TRY(workspace_open(arena, &options, &boxes->workspace));
    Box *box = boxes->box = workspace_box(boxes->workspace, 0);
    TRY(box_put(box, arena, "main.txt", STR("put\n")));
    Confinement has = box_confinement(box);
    TRY(run(boxes,
            format(arena,
                   "cat - main.txt; %s </dev/tcp/127.0.0.1/%d; sleep 100 & "
                   "rm -r src \"${OUTSIDE:?}\" \"${PROJECT:?}/main.txt\"; exit 3",
                   has.filter || has.own_network ? ":" : "true || :", server.port),
            "input\nput\n"));
    REQUIRE(!box_tidy(box));
    TRY(box_reset(box, arena));
    TRY(serve(boxes));
    TRY(box_restore(box, arena));
    return run(boxes, "cat main.txt src/deep/code.txt; exit 3", "main\ncode\n");
}

static int answer(Arena *arena, void *context, Str *output) {
    (void)arena;
    (void)context;
    *output = STR("answer");
    return 0;
}

static Error *use_processes(Boxes *boxes) {
    Finished finished;
    TRY(tool_run(boxes->arena, WORDS("cat"), STR("input"), boxes->stop, &finished));
    REQUIRE(finished.code == 0 && str_is(finished.output, "input"));
    ChildProcess *child = NULL;
    TRY(child_open(boxes->arena, answer, NULL, &child));
    while (!child_state(child).ended)
        child_wait_any(&child, 1, PATIENCE);
    REQUIRE(child_state(child).status != 0 || str_is(child_state(child).output, "answer"));
    return NULL;
}

static Error *swap_files(Boxes *boxes, Str from, Str to) {
    FileReplacement files[] = {{path_join(boxes->arena, boxes->root, "a"), from, to},
                               {path_join(boxes->arena, boxes->root, "linked"), from, to},
                               {path_join(boxes->arena, boxes->root, "z"), from, to}};
    return files_replace(boxes->arena, files, COUNT_OF(files));
}

static int pass(Boxes *boxes, Server server) {
    Error *error = use_a_box(boxes, server);
    boxes_close(boxes);
    error = error ? error : use_processes(boxes);
    error = error ? error : swap_files(boxes, STR("old"), STR("newer"));
    return !error ? RIGHT : *error->message && *error->hint ? CLEAR_ERROR : WRONG;
}

static int pass_with_fault(Boxes *boxes, Server server, FaultPlan *plan, size_t failing) {
    const char *before = project_contents(boxes->folder);
    *plan = (FaultPlan){failing};
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE / 2);
        fault_plan = plan;
        _exit(pass(boxes, server));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    bool has_strays = false;
    while (waitpid(-1, NULL, __WALL) > 0)
        has_strays = true;
    int result = WIFEXITED(status) ? WEXITSTATUS(status) : WRONG;
    if (result == RIGHT)
        assert_ok(swap_files(boxes, STR("newer"), STR("old")));
    bool is_harmed = strcmp(project_contents(boxes->folder), before) != 0;
    if (result >= WRONG || has_strays || is_harmed || server_was_reached(server)) {
        print_error("call %zu, %s: status %#x, strays %d, harm %d\n", failing, plan->name, status,
                    has_strays, is_harmed);
        assert_false(is_harmed);
        return WRONG;
    }
    return result;
}

static void any_system_call_may_fail(void **state) {
    Boxes *boxes = *state;
    Arena *arena = boxes->arena;
    folder_put(arena, boxes->root, "a", "old");
    folder_put(arena, boxes->root, "z", "old");
    assert_int_equal(link(folder_put(arena, boxes->root, "linked", "old"),
                          path_join(arena, boxes->root, "twin")),
                     0);
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    Server server = server_on_loopback(SOCK_STREAM);
    FaultPlan *plan = process_share(sizeof *plan);
    assert_int_equal(pass_with_fault(boxes, server, plan, 0), RIGHT);
    size_t calls = plan->calls;
    Random random = {geteuid()};
    size_t counts[WRONG + 1] = {0};
    // The number of calls varies a little, so the sweep goes on until a pass has too few.
    for (size_t i = 1; is_thorough ? i <= calls || plan->name[0] : i <= SAMPLED; i++) {
        int result = pass_with_fault(boxes, server, plan,
                                     is_thorough ? i : 1 + random_below(&random, calls));
        counts[result] += plan->name[0] || result == WRONG;
    }
    printf("%zu right results, %zu clear errors, %zu wrong\n", counts[RIGHT], counts[CLEAR_ERROR],
           counts[WRONG]);
    assert_int_equal(counts[WRONG], 0);
    assert_true(counts[RIGHT] + counts[CLEAR_ERROR] > 0);
    process_unshare(plan, sizeof *plan);
    server_close(server);
}

int main(int count, char **arguments) {
    is_thorough = count > 1 && strcmp(arguments[1], "all") == 0;
    const struct CMUnitTest tests[] = {box_test(any_system_call_may_fail)};
    return boxes_run_tests(tests, COUNT_OF(tests));
}
