// darn explain with a subject: the ways to name a change, what counts as a difference, and oracles.
#include "support/repository.h"
#include "text/diff.h"

static Arena *arena;

static const char *mid_with(const char *slip) {
    return format(
        arena,
        "#include <stdio.h>\nint mid(int x, int y, int z) {\n    int m = z;\n"
        "    if (y < z) {\n        if (x < y) m = y;\n        else if (x < z) m = %s;\n"
        "    } else if (x > y) m = y;\n    else if (x > z) m = x;\n    return m;\n}\n"
        "int main(void) {\n    int x, y, z;\n"
        "    if (scanf(\"%%d %%d %%d\", &x, &y, &z) == 3) printf(\"%%d\\n\", mid(x, y, z));\n}\n",
        slip);
}

// Writes the old text, and change.diff, which turns it into the new.
static void put_change(const char *folder, const char *path, const char *old, const char *new) {
    Buffer diff = {.arena = arena};
    diff_write(&diff, path, str_of(old), str_of(new));
    folder_put(arena, folder, path, old);
    folder_put(arena, folder, "change.diff", buffer_str(&diff).data);
}

// So few inputs keep a slow subject quick.
static void put_few_inputs(const char *folder) {
    folder_put(arena, folder, "few.bnf", "<start> ::= <n>\n<n> ::= \"1\" | \"2\" | \"3\"\n");
}

static void a_patch_is_explained_and_saved(void **state) {
    put_change(*state, "mid.c", mid_with("y"), mid_with("x"));
    folder_put(arena, *state, "darn.yml",
               "subject: {program: mid.c}\ninputs: {fields: {x: int, y: int, z: int}}\n");
    const char *before = project_contents(*state);
    Ran ran = darn(*state, "explain", "change.diff", "--json");
    assert_status(ran, 0);
    assert_string_equal(project_contents(*state), before);
    assert_field(ran.json, "/status", "explained");
    assert_field(ran.json, "/english", "y < x < z");
    assert_field(ran.json, "/precision", "1.0000");
    assert_string_not_equal(darn_field(ran.json, "/examples/0/old"),
                            darn_field(ran.json, "/examples/0/new"));
    assert_field(ran.json, "/pairs/0/same/old", darn_field(ran.json, "/pairs/0/same/new"));
    ran = darn(*state, "explain", "change.diff", "--save", "why.json", "--expect-same");
    assert_status(ran, 1);
    assert_contains(ran.output, "changed only when y < x < z\n  e.g.  ");
    assert_contains(folder_get(arena, *state, "why.json"), "y < x < z");
}

static void revisions_are_compared_whatever_the_tree_holds(void **state) {
    folder_put(arena, *state, "mid.c", mid_with("y"));
    repository_commit(*state);
    git_in(*state, "checkout", "--quiet", "-b", "topic");
    folder_put(arena, *state, "mid.c", mid_with("x"));
    repository_commit(*state);
    folder_put(arena, *state, "mid.c", mid_with("x + 0"));
    Ran ran = darn(*state, "explain", "--json", "--function", "mid.c:mid", "--base", "main", "--to",
                   "topic");
    assert_field(ran.json, "/english", "y < x < z");
    assert_contains(darn_field(ran.json, "/examples/0/input"), "[");
    ran = darn(*state, "explain", "--json", "--function", "mid.c:mid");
    assert_status(ran, 1);
    assert_field(ran.json, "/status", "no-difference");
}

static void code_that_did_not_run_is_never_the_same(void **state) {
    static const char pattern[] =
        "def f(n: int):\n    if n != n:\n        return %d\n    return n\n";
    put_change(*state, "f.py", format(arena, pattern, 1), format(arena, pattern, 2));
    put_few_inputs(*state);
    Ran ran = darn(*state, "explain", "change.diff", "--json", "--expect-same", "--function",
                   "f.py:f", "--grammar", "few.bnf");
    assert_status(ran, 1);
    assert_field(ran.json, "/status", "not-exercised");
    assert_field(ran.json, "/unreached", "[\"f.py:3\"]");
    // Through a shell, each input starts Python anew.
    const char *command = "python3 -S -c 'import f, sys; print(f.f(sys.argv[1]))' {input} | cat";
    ran = darn(*state, "explain", "change.diff", "--json", "--command", command, "--grammar",
               "few.bnf");
    assert_field(ran.json, "/status", "not-exercised");
    put_change(*state, "f.py", "def f(n):\n    return n\n", "def f(n):\n    return n + ''\n");
    assert_status(darn(*state, "explain", "change.diff", "--expect-same", "--command", command,
                       "--grammar", "few.bnf"),
                  0);
}

static void a_constant_of_the_diff_is_tried(void **state) {
    put_change(*state, "f.c", "#define MAGIC 73519\nint f(int n) { return n == MAGIC; }\n",
               "#define MAGIC 73519000\nint f(int n) { return n == MAGIC; }\n");
    Ran ran = darn(*state, "explain", "change.diff", "--json", "--function", "f.c:f");
    assert_contains(darn_field(ran.json, "/examples/0/input"), "73519");
}

static void assert_old_and_new(const char *folder, const char *program, const char *old,
                               const char *new) {
    put_few_inputs(folder);
    Ran ran = darn(folder, "explain", "change.diff", "--json", "--program", program, "--grammar",
                   "few.bnf");
    assert_field(ran.json, "/differing", "1");
    assert_field(ran.json, "/examples/0/old", old);
    assert_field(ran.json, "/examples/0/new", new);
}

static void each_way_to_end_is_seen(void **state) {
    static const char python[] =
        "n = int(input())\nif n == 2:\n    raise %s(n)\nraise OSError('%s')\n";
    put_change(*state, "p.py", format(arena, python, "KeyError", "a"),
               format(arena, python, "ValueError", "b"));
    assert_old_and_new(*state, "p.py", "raises KeyError", "raises ValueError");
    static const char node[] = "if (require('fs').readFileSync(0) == 2) throw new %s('x');\n";
    put_change(*state, "p.js", format(arena, node, "TypeError"), format(arena, node, "RangeError"));
    assert_old_and_new(*state, "p.js", "raises TypeError", "raises RangeError");
    static const char c[] =
        "#include <stdio.h>\nint main(void) {\n    int n = getchar();\n    %s\n    return 0;\n}\n";
    put_change(*state, "p.c", format(arena, c, "while (n == '2') ;"),
               format(arena, c, "if (n == '2') *(volatile int *)0 = 0;"));
    assert_old_and_new(*state, "p.c", "hangs", "crashes (Segmentation fault)");
}

static void noise_is_no_difference(void **state) {
    static const char pattern[] =
        "import os, time\nn = int(input())\n"
        "print('at', time.time_ns(), 'in process', os.getpid(), 'as', object())\n"
        "print('gives', %s)\n";
    put_change(*state, "p.py", format(arena, pattern, "n"), format(arena, pattern, "min(n, 2)"));
    put_few_inputs(*state);
    Ran ran = darn(*state, "explain", "change.diff", "--json", "--grammar", "few.bnf");
    assert_field(ran.json, "/differing", "1");
    assert_field(ran.json, "/examples/0/input", "3");
    assert_contains(darn_field(ran.json, "/notes"), "varies from run to run");
}

static void stderr_and_files_count_on_request(void **state) {
    const char *old = "echo {file}; echo $(cat {file}) >&2; cp {file} kept";
    const char *new = "echo {file}; sed s/1/one/ {file} >&2; echo >&2; sed s/2/two/ {file} > kept";
    const char *observed[][2] = {{"stderr", "1"}, {"files", "2"}};
    put_few_inputs(*state);
    assert_status(darn(*state, "explain", "--old", old, "--new", new, "--grammar", "few.bnf",
                       "--expect-same"),
                  0);
    for (size_t i = 0; i < COUNT_OF(observed); i++) {
        Ran ran = darn(*state, "explain", "--json", "--old", old, "--new", new, "--grammar",
                       "few.bnf", "--observe", observed[i][0]);
        assert_field(ran.json, "/differing", "1");
        assert_field(ran.json, "/examples/0/input", observed[i][1]);
    }
    Ran ran = darn(*state, "explain", "--old", "echo a", "--new", "echo b", "--grammar", "few.bnf");
    assert_contains(ran.output, "Every input differs");
}

static void a_partial_patch_has_its_failures_explained(void **state) {
    folder_put(arena, *state, "right.c", "int f(int n) { return n < 0 ? -n : n; }\n");
    put_change(*state, "f.c", "int f(int n) { return n; }\n",
               "int f(int n) { return n < -5 ? -n : n == 7 ? 0 : n; }\n");
    const char *subject = "subject: {function: 'f.c:f'}\ninputs: {fields: {n: int(-50..50)}}\n";
    folder_put(arena, *state, "darn.yml", subject);
    Ran ran = darn(*state, "explain", "change.diff", "--json", "--reference", "right.c");
    assert_field(ran.json, "/still_failing/differing", "5");
    assert_field(ran.json, "/newly_failing/english", "n == 7");
    folder_put(arena, *state, "darn.yml",
               format(arena, "%srelations: [{name: even, follow_up: [-n], holds: out2 == out}]\n",
                      subject));
    ran = darn(*state, "explain", "change.diff", "--json");
    assert_field(ran.json, "/still_failing/examples/0/remark", "violates even");
    assert_field(ran.json, "/newly_failing/status", "no-difference");
}

static void crashes_that_remain_are_explained(void **state) {
    put_change(*state, "f.py", "def f(n: int):\n    return 1 / n + 1 / (n - 3)\n",
               "def f(n: int):\n    return n and 1 / n + 1 / (n - 3)\n");
    folder_put(arena, *state, "darn.yml",
               "subject: {function: 'f.py:f'}\ninputs: {fields: {n: int(-20..20)}}\n");
    Ran ran = darn(*state, "explain", "change.diff", "--oracle", "crash");
    assert_contains(ran.output, "changed only when n == 0");
    assert_contains(ran.output, "still   fails when n == 3");
    assert_contains(ran.output, "newly   fails on none");
}

static void assert_refused(Ran ran, int status, const char *message) {
    assert_status(ran, status);
    assert_contains(darn_field(ran.json, "/error/message"), message);
}

static void bad_input_is_named(void **state) {
#define explain(...) darn(*state, "explain", "--json", __VA_ARGS__)
    put_few_inputs(*state);
    put_change(*state, "mid.c", mid_with("y"), mid_with("nothing"));
    assert_refused(explain("change.diff", "--program", "mid.c"), 3,
                   "in the new version, the C program does not build");
    assert_refused(
        explain("change.diff", "--program", "mid.c", "--grammar", "few.bnf", "--example", "14"), 2,
        "column 2");
    assert_refused(explain("change.diff", "--from", "HEAD"), 2, "two ways");
    assert_refused(explain("--old", "cat"), 2, "--new");
    assert_refused(explain("--program", "mid.c"), 2, "not in a git repository");
    assert_refused(explain("change.diff", "--save", "absent/why.json"), 2,
                   "cannot write ./absent/why.json");
    assert_refused(explain("change.diff", "--min-recall", "90"), 2, "from 0 to 1");
    folder_put(arena, *state, "mid.c", mid_with("z"));
    assert_refused(explain("change.diff", "--program", "mid.c"), 2, "change.diff");
    put_change(*state, "p.py", "print(1)\n", "print(1\n");
    assert_refused(explain("change.diff", "--program", "p.py"), 3, "in the new version");
    assert_refused(explain("change.diff"), 3, "p.py:1 has a syntax error");
    put_change(*state, "p.js", "function g() {}\n", "function f() {}\n");
    assert_refused(explain("change.diff", "--function", "p.js:f"), 3, "in the old version");
#undef explain
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(a_patch_is_explained_and_saved),
        test_in_folder(revisions_are_compared_whatever_the_tree_holds),
        test_in_folder(code_that_did_not_run_is_never_the_same),
        test_in_folder(a_constant_of_the_diff_is_tried),
        test_in_folder(each_way_to_end_is_seen),
        test_in_folder(noise_is_no_difference),
        test_in_folder(stderr_and_files_count_on_request),
        test_in_folder(a_partial_patch_has_its_failures_explained),
        test_in_folder(crashes_that_remain_are_explained),
        test_in_folder(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
