// No false answers: flaky, order-dependent, leaking and slow tests, and a busy machine.
#include "project/workspace.h"
#include "support/darn.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIX "fix", "--json", "--first"

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

static void put_unittest(const char *folder, const char *tests) {
    put(folder, "darn.yml", "timeout: 0.4\ntests: {command: /usr/bin/python3 -S -m unittest}\n");
    put(folder, "lib.py", "def is_adult(age):\n    return age > 18\n");
    put(folder, "test_a.py",
        format(test_arena(),
               "import os, subprocess, time, unittest\nfrom lib import is_adult\nseen = []\n"
               "class T(unittest.TestCase):\n%s",
               tests));
}

static void order_is_found_at_any_number_of_jobs(void **state) {
    put_unittest(*state,
                 "    def test_1(self): assert not os.path.exists('spoilt') and is_adult(30)\n"
                 "    def test_2(self): open('ready', 'w').close()\n"
                 "    def test_3(self): assert os.path.exists('ready') and is_adult(30)\n"
                 "    def test_4(self): open('spoilt', 'w').close()\n"
                 "    def test_5(self): assert is_adult(18) and not is_adult(17)\n");
    Ran one = darn(*state, FIX, "--jobs", "1");
    assert_status(one, 0);
    assert_contains(darn_field(one.json, "/patches/0/diff"), "age >= 18");
    assert_field(one.json, "/unsteady",
                 "[{\"name\":\"test_a.T.test_1\",\"kind\":\"order-dependent\",\"after\":null},"
                 "{\"name\":\"test_a.T.test_3\",\"kind\":\"order-dependent\","
                 "\"after\":\"test_a.T.test_2\"}]");
    Ran two = darn(*state, FIX, "--jobs", "2");
    assert_field(two.json, "/patches", darn_field(one.json, "/patches"));
    assert_field(two.json, "/unsteady", darn_field(one.json, "/unsteady"));
}

static void the_test_that_spoils_another_is_named(void **state) {
    put_unittest(*state, "    def test_1(self): pass\n"
                         "    def test_2(self): seen.append(1)\n"
                         "    def test_3(self): pass\n"
                         "    def test_4(self): assert is_adult(30) and not seen\n");
    Ran fix = darn(*state, FIX, "--jobs", "1");
    assert_status(fix, 1);
    assert_field(fix.json, "/patches", "[]");
    assert_field(fix.json, "/unsteady/0/after", "test_a.T.test_2");
    assert_contains(darn_field(fix.json, "/notes/0"), "test_a.T.test_4 is order-dependent");
}

static void a_test_that_leaks_is_named(void **state) {
    put_unittest(*state, "    turns = iter([1])\n"
                         "    def test_1(self): assert is_adult(30) and next(self.turns)\n"
                         "    def test_2(self): assert is_adult(18) and not is_adult(17)\n");
    Ran fix = darn(*state, FIX, "--jobs", "1");
    assert_status(fix, 0);
    assert_field(fix.json, "/unsteady/0/name", "test_a.T.test_1");
    assert_field(fix.json, "/unsteady/0/kind", "state-leaking");
}

// It passes on every fourth run, which would look like the work of a candidate.
static void a_flaky_failure_gets_no_patch(void **state) {
    put_unittest(*state, "    def test_1(self):\n"
                         "        time.sleep(0.02)\n"
                         "        with open('turns', 'a') as file: file.write('.')\n"
                         "        assert is_adult(30) and os.path.getsize('turns') % 4 == 0\n");
    Ran fix = darn(*state, FIX, "--jobs", "1");
    assert_status(fix, 1);
    assert_field(fix.json, "/patches", "[]");
    assert_field(fix.json, "/unsteady/0/kind", "flaky");
}

static void a_failed_tear_down_fails_its_own_test(void **state) {
    put_unittest(*state, "    @classmethod\n    def tearDownClass(cls): assert False\n"
                         "    def test_1(self): pass\n"
                         "class U(unittest.TestCase):\n    def test_2(self): pass\n");
    assert_field(darn(*state, "check", "--json").json, "/results/0/failed_tests",
                 "[\"test_a.T.test_1\"]");
}

// After the hang, the first run gives the second case only a glance.
static void a_case_that_is_only_slow_passes(void **state) {
    put(*state, "count.c",
        "#include <stdio.h>\n#include <unistd.h>\nint main(void) {\n    int n = 0;\n"
        "    scanf(\"%d\", &n);\n    if (n == 0)\n        usleep(300000);\n"
        "    while (n > 1)\n        n += 1;\n    printf(\"%d\\n\", n);\n}\n");
    put(*state, "darn.yml", "timeout: 0.5\nsubject: {program: count.c}\ncases: tests\n");
    put(*state, "tests/1.in", "2\n");
    put(*state, "tests/1.out", "1\n");
    put(*state, "tests/2.in", "0\n");
    put(*state, "tests/2.out", "0\n");
    Ran locate = darn(*state, "locate", "--json", "--jobs", "1");
    assert_field(locate.json, "/baseline/failing", "[\"1\"]");
}

enum { RIVALS = 6 };

typedef struct {
    cpu_set_t cores;
    pid_t rivals[RIVALS];
} Crowd;

static void keep_to_one_core(cpu_set_t *before) {
    assert_int_equal(sched_getaffinity(0, sizeof *before, before), 0);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
}

// Each rival has a session, since the kernel may share a core out by sessions.
static void crowd_open(Crowd *crowd) {
    keep_to_one_core(&crowd->cores);
    for (size_t i = 0; i < RIVALS; i++) {
        crowd->rivals[i] = fork();
        assert_true(crowd->rivals[i] >= 0);
        if (crowd->rivals[i] > 0)
            continue;
        setsid();
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        alarm(10);
        for (;;)
            getppid();
    }
}

static void crowd_close(Crowd *crowd) {
    for (size_t i = 0; i < RIVALS; i++) {
        kill(crowd->rivals[i], SIGKILL);
        waitpid(crowd->rivals[i], NULL, 0);
    }
    assert_int_equal(sched_setaffinity(0, sizeof crowd->cores, &crowd->cores), 0);
}

// Each command needs a third of its limit on the core, and over twice its limit on the clock.
static void waiting_for_a_core_is_not_charged(void **state) {
    static const double limit = 0.25;
    Arena *arena = test_arena();
    Command command = {WORDS("bash", "-c",
                             "until read -r ran _ </proc/$$/schedstat; ((ran > 80000000)); do :; "
                             "done; [[ -z $DARN_CHANNEL ]] || echo >$DARN_CHANNEL/replies")};
    Stop *stop = NULL;
    assert_ok(stop_open(arena, &stop));
    Crowd crowd;
    crowd_open(&crowd);
    Workspace *workspace = NULL;
    assert_ok(workspace_open(arena, &(WorkspaceOptions){*state, {0}, 1, stop}, &workspace));
    Box *box = workspace_box(workspace, 0);
    Finished finished;
    assert_ok(box_run(box, arena, &command, STR(""), (RunLimits){limit}, &finished));
    Service *service = NULL;
    assert_ok(service_open(box, arena, &command, &service));
    Transfer transfer = service_receive(service, &(char){0}, 1, clock_now() + limit);
    crowd_close(&crowd);
    service_close(service);
    workspace_close(workspace);
    stop_close(stop);
    assert_int_equal(finished.ending, ENDING_EXIT);
    assert_int_equal(transfer, TRANSFER_DONE);
}

// Python times each test itself. The rivals start with the test, to spare darn's own start.
static void nor_is_it_in_python(void **state) {
    put_unittest(*state,
                 "    def test_1(self):\n"
                 "        subprocess.run('for i in 1 2 3 4 5 6 7; do (while :; do :; done) & "
                 "done', shell=True)\n"
                 "        end = time.process_time() + 0.13\n"
                 "        while time.process_time() < end: pass\n");
    cpu_set_t cores;
    keep_to_one_core(&cores);
    Ran check = darn(*state, "check");
    assert_int_equal(sched_setaffinity(0, sizeof cores, &cores), 0);
    assert_status(check, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(order_is_found_at_any_number_of_jobs),
        test_in_folder(the_test_that_spoils_another_is_named),
        test_in_folder(a_test_that_leaks_is_named),
        test_in_folder(a_flaky_failure_gets_no_patch),
        test_in_folder(a_failed_tear_down_fails_its_own_test),
        test_in_folder(a_case_that_is_only_slow_passes),
        test_in_folder(waiting_for_a_core_is_not_charged),
        test_in_folder(nor_is_it_in_python),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
