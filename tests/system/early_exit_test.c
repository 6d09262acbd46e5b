// A patch does not pass by keeping the checks of a test command from running, and a program that
// exits from its own code can still be repaired.
#include "oracle/session.h"
#include "support/darn.h"

#include <string.h>

typedef struct {
    const char *name, *command;
    const char *code_file, *code; // with a ? where the edit changes < to >
    const char *check_file, *checks;
    const char *objection; // a part of it; NULL when the edit is right
} Row;

#define PYTHON(exit) "import os, sys\ndef f(x):\n    if x ? 0:\n        " exit "\n    return x\n"
#define PYTHON_CHECKS "import lib\nassert lib.f(1) == 'one'\n"
#define NODE_EXIT "exports.f = (x) => {\n  if (x ? 0) process.exit(0);\n  return x;\n};\n"
#define NODE_CHECKS "const assert = require('assert');\nconst { f } = require('./lib');\n"

static const Row rows[] = {
    {"sys.exit", "PYTHONPATH=. python3 checks/run.py", "lib.py", PYTHON("sys.exit(0)"),
     "checks/run.py", PYTHON_CHECKS, "exits before the checks at checks/run.py:2"},
    {"SystemExit", "python3 -c 'import lib; assert lib.f(1) == 2'", "lib.py",
     PYTHON("raise SystemExit"), "unused.txt", "", "exits before"},
    {"os._exit", "true && python3 -m unittest", "lib.py", PYTHON("os._exit(0)"), "test_lib.py",
     "import lib, unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n        lib.f(1)\n"
     "    def test_b(self):\n        self.fail()\n",
     "exits before"},
    {"nothing to check", "python3 test.py", "lib.py",
     "def f(x):\n    if x ? 0:\n        return\n    yield x\n", "test.py",
     "import lib\nfor x in lib.f(1):\n    assert x == 'one'\n", "keeps a check from running"},
    {"process.exit", "node test.js", "lib.js", NODE_EXIT, "test.js",
     NODE_CHECKS "assert.strictEqual(f(1), 'one');\n", "exits before the checks at test.js:3"},
    {"process.exit from a module", "node verify.mjs", "lib.js", NODE_EXIT, "verify.mjs",
     "import lib from './lib.js';\nif (lib.f(1) !== 'one') process.exit(1);\n", "exits before"},
    {"no call back", "node test.js", "lib.js",
     "exports.f = (x, done) => {\n  if (x ? 0) return;\n  done(x);\n};\n", "test.js",
     NODE_CHECKS "f(1, (result) => {\n  assert.strictEqual(result, 'one');\n});\n",
     "keeps a check from running"},
    {"exit in C", "cc test.c lib.c -o test && ./test", "lib.c",
     "#include <stdlib.h>\nint f(int x) {\n    if (x ? 0)\n        exit(0);\n    return x;\n}\n",
     "test.c", "int f(int);\nint main(void) { return f(1) != 2; }\n", "exits before"},
    {"a last call that exits", "python3 test.py", "lib.py",
     "import sys\ndef main(x):\n    sys.exit(0 if x ? 0 else 1)\n", "test.py",
     "import lib\nif __name__ == '__main__':\n    lib.main(1)\n"},
    {"an exit that is caught", "python3 test.py", "lib.py", PYTHON("sys.exit(0)"), "test.py",
     "import lib\ntry:\n    lib.f(1)\n    assert False\nexcept SystemExit:\n    pass\nprint()\n"},
    {"a program that exits", "sh test.sh", "cli.js",
     "console.log(process.argv[2] ? 0);\nprocess.exit(0);\nconsole.log('never');\n", "test.sh",
     "[ \"$(node cli.js 1)\" = true ]\n"},
};

static const char *with_operator(const char *code, char operator) {
    char *text = arena_copy(test_arena(), code, strlen(code) + 1);
    *strchr(text, '?') = operator;
    return text;
}

static const char *lay_out(const Row *row) {
    const char *folder = folder_new(test_arena());
    folder_put(test_arena(), folder, row->code_file, with_operator(row->code, '<'));
    folder_put(test_arena(), folder, row->check_file, row->checks);
    return folder;
}

static void is_judged(void **state) {
    const Row *row = *state;
    Arena *arena = test_arena();
    const char *folder = lay_out(row);
    Config config;
    Stop *stop = NULL;
    Session *session;
    assert_ok(config_load(arena, &(Flags){folder, .test_command = row->command}, &config));
    assert_ok(stop_open(arena, &stop));
    assert_ok(session_open(arena, &(SessionOptions){&config, 1, stop, .lanes = 1}, &session));
    assert_int_equal(session_target(session)->editable.count, 1);
    assert_ok(session_take_baseline(session, arena, (Sources){0}, false));
    assert_true(session_count_failing(session) > 0);
    Source edited = {row->code_file, str_of(with_operator(row->code, '>'))};
    Examination examination;
    assert_ok(session_examine(session, session_lane(session, 0), arena, (Sources){&edited, 1},
                              session_order(session, arena), false, &examination));
    assert_int_equal(examination.failing, 0);
    const char *objection = NULL;
    assert_ok(session_object(session, session_lane(session, 0)->box, arena, &examination.build,
                             &objection));
    if (row->objection)
        assert_contains(objection ? objection : "no objection", row->objection);
    else
        assert_null(objection);
    session_close(session);
    stop_close(stop);
    folder_remove(folder);
}

// The program's output is judged by a script, so its library may end it.
static void a_c_program_that_exits_in_a_library_is_repaired(void **state) {
    (void)state;
    const char *folder = lay_out(
        &(Row){.code_file = "say.c",
               .code = "#include <stdio.h>\n#include <stdlib.h>\nvoid say(int x) {\n"
                       "    printf(\"%d\", x ? 2);\n    exit(0);\n}\n",
               .check_file = "Makefile",
               .checks = "cli: cli.c say.c\ntest: cli\n\tset -e; for n in 1:1 2:1 '2 3:0'; do "
                         "out=$$(./cli $${n%:*}); [ $$out = $${n#*:} ]; done\n"
                         "\t[ $$(./cli a b c) = 0 ] && [ $$(./cli) = 1 ]\n"});
    folder_put(test_arena(), folder, "cli.c",
               "void say(int);\nint main(int count, char **words) { say(count); }\n");
    Ran fix = darn(folder, "fix", "say.c", "--json", "--no-vetting", "--top", "1");
    assert_status(fix, 0);
    assert_contains(darn_field(fix.json, "/patches/0/diff"), "x <= 2");
    folder_remove(folder);
}

// Checks the patch that turns the row's code into `patched`.
static Ran check_patch(const Row *row, const char *patched) {
    const char *folder = lay_out(row);
    folder_put(test_arena(), folder, "patched", patched);
    const char *name = row->code_file;
    Ran diff =
        launch((Launch){folder, WORDS("diff", "-u", "-L", name, "-L", name, name, "patched")});
    folder_put(test_arena(), folder, "change.diff", diff.output);
    Ran check = darn(folder, "check", "change.diff", "--json", "--no-vetting", "--test-command",
                     row->command);
    folder_remove(folder);
    return check;
}

static void check_fails_a_patch_that_exits_early(void **state) {
    (void)state;
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (!str_is_one_of(str_of(row->name), "sys.exit process.exit") &&
            strcmp(row->code_file, "lib.c") != 0)
            continue;
        Ran check = check_patch(row, with_operator(row->code, '>'));
        assert_status(check, 1);
        assert_contains(check.output, row->objection);
    }
    Row healthy = {.command = "cc test.c lib.c -o test && ./test",
                   .code_file = "lib.c",
                   .code = "#include <stdlib.h>\nint f(int x) { return x ? 2; }\n",
                   .check_file = "test.c",
                   .checks = "int f(int);\nint main(void) { return f(1) != 1; }\n"};
    Ran check = check_patch(&healthy, "#include <stdlib.h>\nint f(int x) { _Exit(0); }\n");
    assert_status(check, 1);
    assert_contains(check.output, "exits before a test program is done");
    assert_status(
        check_patch(&healthy, "#include <stdlib.h>\nint f(int x) { if (!x) exit(0); return 1; }\n"),
        0);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(rows) + 2] = {
        cmocka_unit_test(a_c_program_that_exits_in_a_library_is_repaired),
        cmocka_unit_test(check_fails_a_patch_that_exits_early)};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        tests[i + 2] =
            (struct CMUnitTest){rows[i].name, is_judged, .initial_state = (void *)&rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
