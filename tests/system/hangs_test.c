// A test or case that is only slow does not fail, and one that loops for ever is not waited for.
#include "repair/localise/loops.h"
#include "support/darn.h"

#define FIX "fix", "--json", "--jobs", "1", "--top", "1", "--first"
#define UNITTEST "--test-command", "/usr/bin/python3 -m unittest"

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

// The subject runs loop N on the Nth input, and `expected` has an E for each that is endless, and
// an S for each that only seems so.
static void assert_loops(Flags flags, const char *input_format, const char *expected) {
    Arena *arena = test_arena();
    Config config;
    Stop *stop = NULL;
    Session *session;
    assert_ok(config_load(arena, &flags, &config));
    assert_ok(stop_open(arena, &stop));
    assert_ok(session_open(arena, &(SessionOptions){&config, 1, stop, .lanes = 1}, &session));
    Probes probes = {0};
    for (int i = 0; expected[i]; i++) {
        Probe probe;
        assert_ok(subject_probe(arena, session_target(session),
                                input_of_text(str_of(format(arena, input_format, i))), &probe));
        array_push(arena, &probes, probe);
    }
    LoopFinding *findings;
    assert_ok(loops_find_endless(session, arena, (Sources){0}, probes, &findings));
    Buffer found = {.arena = arena};
    for (size_t i = 0; i < probes.count; i++)
        buffer_add_string(&found, findings[i].is_endless      ? "E"
                                  : findings[i].seems_endless ? "S"
                                                              : "-");
    session_close(session);
    stop_close(stop);
    assert_string_equal(buffer_str(&found).data, expected);
}

static void tells_endless_loops_in_c(void **state) {
    put(*state, "p.c",
        "#include <stdio.h>\n#include <time.h>\nint main(void) {\n"
        "  long n = 0, x = 1, far = 1L << 50;\n  if (scanf(\"%ld\", &n) != 1) return 1;\n"
        "  if (n == 0) while (x) x ^= x - 1;\n"
        "  if (n == 1) for (long i = 0; i < 5; i--) x++;\n"
        "  if (n == 2) while (getchar() != 'z');\n"
        "  if (n == 3) for (;;) x++;\n"
        "  if (n == 4) for (long i = 0; i < far; i++) { x = 9; while (x != 1) x = x / 2; }\n"
        "  if (n == 5) while (time(NULL) > 0) x++;\n"
        "  if (n == 6) for (long i = 0; i != far; i++) x += i;\n"
        "  if (n == 7) while (1) { if (++x == far) break; }\n"
        "  if (n == 8) for (char c; (c = getchar()) != 'z';) x += c;\n"
        "  if (n == 9) while (x < far) { long half = x / 2; printf(\"%s\", \"\"); x = half + 1; }\n"
        "  return 0;\n}\n");
    assert_loops((Flags){.folder = *state, .programs = WORDS("p.c")}, "%d\n", "EEEE--SSEE");
}

static void tells_endless_loops_in_python(void **state) {
    put(*state, "f.py",
        "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
        "def f(n):\n    low, high, x = 0, 1, 0\n"
        "    while n == 0 and low < high:\n        low = (low + high) // 2\n"
        "    if n == 1:\n        while x < 9:\n            if high == 2:\n                x += 1\n"
        "    if n == 2:\n        for i in range(10 ** 15):\n            x += i\n"
        "    if n == 3:\n        while x < 10 ** 15:\n            low += 1\n"
        "            if low % 7 == 0:\n                x += 1\n"
        "    if n == 4:\n        queue = [0]\n        while queue:\n"
        "            queue.append(queue.pop() + 1)\n"
        "    if n == 5:\n        while abs(x - 5) > 0.1:\n"
        "            x = (x + 2) / 2\n            high += 1\n"
        "    items = [1]\n"
        "    if n == 6:\n        while x < len(items):\n            fib(items[x])\n"
        "    if n == 7:\n        while x < len(items):\n            items.reverse()\n"
        "    if n == 8:\n        while low != -1:\n            low, x = x // 10 ** 12, x + 1\n"
        "    if n == 9:\n        while x < high:\n            x, low = low // 10 ** 12, low + 1\n"
        "    return fib(99)\n");
    assert_loops((Flags){.folder = *state, .function = "f.py:f"}, "[%d]", "EE--SEESSS");
}

static void tells_endless_loops_in_javascript(void **state) {
    put(*state, "f.js",
        "exports.f = function (n) {\n  let x = 1;\n"
        "  if (n === 0) do { x = x / 2; } while (x !== 3);\n"
        "  if (n === 1) for (let i = 1e15; i > 0; i -= 2) x++;\n"
        "  if (n === 2) while (Date.now() > 0) x++;\n"
        "  if (n === 3) while (x !== 1e15) x++;\n"
        "  if (n === 4) while (x < 9) { const next = x | 1; x = next; }\n"
        "  return x;\n};\n");
    assert_loops((Flags){.folder = *state, .function = "f.js:f"}, "[%d]", "E--SE");
}

static void a_slow_case_gets_no_patch(void **state) {
    put(*state, "p.c",
        "#include <stdio.h>\n#include <unistd.h>\nint main(void) {\n"
        "  usleep(2300000);\n  puts(\"done\");\n  return 0;\n}\n");
    put(*state, "cases/a.in", "\n");
    put(*state, "cases/a.out", "done\n");
    Ran ran = darn(*state, FIX, "p.c", "--cases", "cases");
    assert_field(ran.json, "/status", "passing");
}

static void a_slow_loop_that_seems_endless_gets_no_patch(void **state) {
    put(*state, "p.c",
        "#include <stdio.h>\n#include <unistd.h>\nint main(void) {\n  long n = 0;\n"
        "  while (n != 460) {\n    for (int i = 0; i < 5000; i++) continue;\n"
        "    usleep(5000);\n    n++;\n  }\n  puts(\"done\");\n  return 0;\n}\n");
    put(*state, "cases/a.in", "\n");
    put(*state, "cases/a.out", "done\n");
    assert_field(darn(*state, FIX, "p.c", "--cases", "cases").json, "/status", "passing");
}

static void a_hang_that_is_not_proven_is_said_to_be_presumed(void **state) {
    put(*state, "p.c",
        "#include <stdio.h>\nint main(void) {\n  long sum = 0;\n"
        "  for (long i = 1; i != 10; i += 2) sum += i;\n  printf(\"%ld\\n\", sum);\n  return "
        "0;\n}\n");
    put(*state, "cases/a.in", "\n");
    put(*state, "cases/a.out", "25\n");
    Ran ran = darn(*state, FIX, "p.c", "--cases", "cases");
    assert_field(ran.json, "/patches/0/evidence/reason", "what it mends may be only slow");
    assert_contains(ran.output, "only presumed to hang");
}

// The tests that follow a hang get little time at first.
static void a_slow_test_passes_beside_one_that_hangs(void **state) {
    put(*state, "darn.yml", "timeout: 1.5\n");
    put(*state, "sums.py",
        "import time\ndef digits(n):\n    count = 0\n    while n >= 0:\n"
        "        n //= 10\n        count += 1\n    return count\n"
        "def rest():\n    time.sleep(0.4)\n");
    put(*state, "test_a.py",
        "import sums, unittest\nclass A(unittest.TestCase):\n"
        "    def test_digits(self): self.assertEqual(sums.digits(120), 3)\n"
        "    def test_rest(self): sums.rest()\n");
    Ran ran = darn(*state, "check", "--json", UNITTEST);
    assert_field(ran.json, "/results/0/failed_tests", "[\"test_a.A.test_digits\"]");
    ran = darn(*state, FIX, UNITTEST);
    assert_field(ran.json, "/baseline/failing", "[\"test_a.A.test_digits\"]");
    assert_field(ran.json, "/status", "fixed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(tells_endless_loops_in_c),
        test_in_folder(tells_endless_loops_in_python),
        test_in_folder(tells_endless_loops_in_javascript),
        test_in_folder(a_slow_case_gets_no_patch),
        test_in_folder(a_slow_loop_that_seems_endless_gets_no_patch),
        test_in_folder(a_hang_that_is_not_proven_is_said_to_be_presumed),
        test_in_folder(a_slow_test_passes_beside_one_that_hangs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
