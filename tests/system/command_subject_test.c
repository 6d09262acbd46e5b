// Any command as the subject: how it gets its input, is built, and is repaired.
#include "os/file.h"
#include "support/darn.h"

static Arena *arena;

static void put_case(const char *folder, int number, const char *input, const char *output) {
    folder_put(arena, folder, format(arena, "cases/%d.in", number), input);
    folder_put(arena, folder, format(arena, "cases/%d.out", number), output);
}

static void assert_prints(const char *folder, const char *command, const char *output) {
    put_case(folder, 1, "$(echo no) 'b  c' *;\n", output);
    assert_status(darn(folder, "check", "--command", command, "--cases", "cases"), 0);
}

static void the_input_is_never_shell_text(void **state) {
    const char *whole = "$(echo no) 'b  c' *;";
    assert_prints(*state, "cat", whole);
    assert_prints(*state, "cat {file}", whole);
    assert_prints(*state, "cat < '{file}.txt' | cat", whole);
    assert_prints(*state, "/bin/echo {input}", whole);
    assert_prints(*state, "echo '{input}'", whole);
    assert_prints(*state, "A={input} printenv A", whole);
    assert_prints(*state, "echo \"{input}\"; cat", whole);
    assert_prints(*state, "/usr/bin/printf '<%s>' {args}", "<$(echo><no)><b  c><*;>");
    assert_prints(*state, "printf '<%s>' {args} | cat", "<$(echo><no)><b  c><*;>");
}

static void no_run_sees_what_another_wrote(void **state) {
    put_case(*state, 1, "a\n", "a\nbuilt\n");
    put_case(*state, 2, "b\n", "b\nbuilt\n");
    folder_put(arena, *state, "darn.yml",
               "subject: {command: 'cat >> log; cat log made; rm made'}\ncases: cases\n"
               "tests: {build: echo built > made}\n");
    assert_status(darn(*state, "check"), 0);
    assert_false(file_exists(path_join(arena, *state, "made")));
}

static void a_missing_command_is_named(void **state) {
    put_case(*state, 1, "", "");
    const char *commands[] = {"./absent {file}", "./absent < {file}"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Ran ran = darn(*state, "check", "--command", commands[i], "--cases", "cases");
        assert_status(ran, 3);
        assert_contains(ran.errors, "./absent");
    }
}

// The subject should print the larger of two numbers.
static void assert_repaired(const char *folder, const char *command) {
    put_case(folder, 1, "1 2\n", "2\n");
    put_case(folder, 2, "5 3\n", "5\n");
    put_case(folder, 3, "4 4\n", "4\n");
    const char *before = project_contents(folder);
    Ran ran = darn(folder, "fix", "--json", "--top", "1", "--command", command, "--cases", "cases");
    assert_status(ran, 0);
    assert_string_equal(project_contents(folder), before);
    // Candidates were switched, not built one by one.
    assert_true(strtol(darn_field(ran.json, "/stats/builds"), NULL, 10) * 2 <
                strtol(darn_field(ran.json, "/stats/candidates"), NULL, 10));
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "+    ");
}

static void c_is_built_and_repaired(void **state) {
    folder_put(arena, *state, "Makefile", "tool: tool.c\n\t$(CC) -o $@ tool.c\n");
    folder_put(arena, *state, "tool.c",
               "#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **words) {\n"
               "    int a = 0, b = 0;\n"
               "    if (n > 2) a = atoi(words[1]), b = atoi(words[2]);\n"
               "    else fscanf(fopen(words[1], \"r\"), \"%d %d\", &a, &b);\n"
               "    printf(\"%d\\n\", a < b ? a : b);\n}\n");
    assert_repaired(*state, "./tool {args}");
    assert_repaired(*state, "./tool {file}");
}

static void cmake_builds_where_the_command_looks(void **state) {
    folder_put(arena, *state, "CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.13)\nproject(p C)\nadd_executable(tool tool.c)\n");
    folder_put(arena, *state, "tool.c", "#include <stdio.h>\nint main(void) { puts(\"x\"); }\n");
    assert_prints(*state, "out/tool {input}", "x");
}

static void python_is_repaired_warm(void **state) {
    folder_put(arena, *state, "tool/__init__.py", "def larger(a, b):\n    return min(a, b)\n");
    folder_put(arena, *state, "tool/__main__.py",
               "import sys\nfrom . import larger\nprint(larger(*map(int, sys.argv[1:])))\n");
    assert_repaired(*state, "python3 -m tool {args}");
}

static void javascript_is_repaired_warm(void **state) {
    folder_put(arena, *state, "tool.js",
               "function larger(a, b) {\n    return a < b ? a : b;\n}\n"
               "console.log(larger(...process.argv[2].split(' ').map(Number)));\n");
    assert_repaired(*state, "node tool.js {input}");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(the_input_is_never_shell_text),
        test_in_folder(no_run_sees_what_another_wrote),
        test_in_folder(a_missing_command_is_named),
        test_in_folder(c_is_built_and_repaired),
        test_in_folder(cmake_builds_where_the_command_looks),
        test_in_folder(python_is_repaired_warm),
        test_in_folder(javascript_is_repaired_warm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
