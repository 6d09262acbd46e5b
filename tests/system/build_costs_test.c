// How much building and running a C project costs. Each project logs its own compiles and runs to a
// folder that it is allowed to write.
#include "os/file.h"
#include "support/darn.h"

#include <string.h>

static const char *folder, *project;

static int set_up(void **state) {
    (void)state;
    Arena *arena = test_arena();
    folder = folder_new(arena);
    project = project_copy("builds/common", folder, "project");
    const char *log = folder_put(arena, folder, "logs/log", "");
    folder_put(arena, project, "darn.yml",
               format(arena, "allow:\n  writes: [%s]\n", path_folder(arena, log)));
    folder_put(arena, project, "tests/note.h",
               format(arena,
                      "#include <stdio.h>\n"
                      "static void note(const char *text) {\n"
                      "    FILE *log = fopen(\"%s\", \"a\");\n"
                      "    fprintf(log, \"%%s\\n\", text);\n"
                      "    fclose(log);\n"
                      "}\n",
                      log));
    return setenv("DARN_CACHE", path_join(arena, folder, "cache"), 1);
}

static int tear_down(void **state) {
    (void)state;
    folder_remove(folder);
    return 0;
}

static void put(const char *path, const char *text) {
    folder_put(test_arena(), project, path, text);
}

// How many lines of the log hold both parts.
static size_t count_logged(const char *part, const char *other) {
    size_t count = 0;
    Str log = str_of(folder_get(test_arena(), folder, "logs/log"));
    for (Str line; str_next(&log, '\n', &line);)
        count += str_contains(line, str_of(part)) && str_contains(line, str_of(other));
    return count;
}

static Ran fix(void) {
    Ran ran = darn(project, "fix", "--json", "--no-vetting", "--top", "1", "--jobs", "1");
    assert_status(ran, 0);
    assert_non_null(strstr(darn_field(ran.json, "/patches/0/diff"), "value <= high"));
    return ran;
}

static const char two_programs[] = "CFLAGS = -Isrc\n"
                                   "all: other_test assert_test\n"
                                   "%_test: tests/%_test.c src/span.o\n"
                                   "\t$(CC) $(CFLAGS) $^ -o $@\n"
                                   "test: all\n"
                                   "\t./other_test\n"
                                   "\t./assert_test\n";

static void a_slow_program_runs_once(void **state) {
    (void)state;
    put("Makefile", two_programs);
    put("tests/other_test.c",
        "#include \"note.h\"\n#include <unistd.h>\n"
        "int main(void) { note(\"other\"); puts(\"FAIL: by 2\"); usleep(300000); return 3; }\n");
    Ran check = darn(project, "check");
    assert_status(check, 1);
    assert_non_null(strstr(check.output, "FAIL: by 2"));
    assert_null(strstr(check.output, "darn-end"));
    assert_int_equal(count_logged("other", ""), 1);
}

// It runs for the baseline and for the patch.
static void a_long_test_only_confirms(void **state) {
    (void)state;
    put("Makefile", two_programs);
    put("tests/other_test.c", "#include \"note.h\"\n#include <unistd.h>\n"
                              "int main(void) { note(\"other\"); usleep(1100000); }\n");
    fix();
    assert_int_equal(count_logged("other", ""), 2);
}

// Only a switched build is without the project's -O.
static void a_test_that_is_slow_when_instrumented_is_cut_short(void **state) {
    (void)state;
    put("Makefile", format(test_arena(), "%sCFLAGS += -O1\n", two_programs));
    put("tests/other_test.c", "#include \"note.h\"\n#include <time.h>\n"
                              "int main(void) {\n#ifndef __OPTIMIZE__\n"
                              "    note(\"begun\");\n"
                              "    while (clock() < 3 * CLOCKS_PER_SEC) {}\n"
                              "    note(\"ended\");\n#endif\n}\n");
    assert_field(fix().json, "/notes", "[]");
    assert_int_equal(count_logged("begun", ""), 1);
    assert_int_equal(count_logged("ended", ""), 0);
}

// No package has greatest, so this prints and takes options as its release 1.3 does.
static const char greatest[] =
    "#include <stdio.h>\n#include <string.h>\n"
    "static int lists, is_verbose;\nstatic const char *filter = \"\";\n"
    "static void begin(int count, char **words, const char *suite) {\n"
    "    for (int i = 1; i < count; i++) {\n"
    "        lists |= words[i][1] == 'l', is_verbose |= words[i][1] == 'v';\n"
    "        filter = words[i][1] == 't' ? words[++i] : filter;\n    }\n"
    "    printf(\"\\n* Suite %s:\\n\", suite);\n}\n"
    "#define RUN_TEST(name) if (lists) puts(\"  \" #name); else if (strstr(#name, filter)) "
    "name(), fputs(is_verbose ? \"PASS \" #name \":  (1 ticks, 0.000 sec)\\n\" : \".\", stdout)\n"
    "#define END() if (!lists) puts(\"Pass: 2, fail: 0, skip: 0.\")\n";

static void the_test_in_which_greatest_crashes_runs_alone(void **state) {
    (void)state;
    put("Makefile", two_programs);
    put("tests/greatest.h", greatest);
    put("tests/other_test.c",
        "#include \"greatest.h\"\n#include \"note.h\"\n#include \"span.h\"\n#include <assert.h>\n"
        "#include <unistd.h>\n"
        "static void waits(void) { note(\"waits\"); usleep(300000); }\n"
        "static void ends(void) { note(\"ends\"); assert(span_holds(2, 4, 4)); }\n"
        "int main(int count, char **words) {\n    begin(count, words, \"span\");\n"
        "    RUN_TEST(waits);\n    RUN_TEST(ends);\n    END();\n}\n");
    Ran check = darn(project, "check");
    assert_non_null(strstr(check.output, "other_test > ends"));
    assert_int_equal(count_logged("waits", ""), 1);
    assert_field(fix().json, "/baseline/failing/0", "other_test > ends");
    assert_true(count_logged("ends", "") > count_logged("waits", ""));
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_program_runs_once),
        cmocka_unit_test(a_long_test_only_confirms),
        cmocka_unit_test(a_test_that_is_slow_when_instrumented_is_cut_short),
        cmocka_unit_test(the_test_in_which_greatest_crashes_runs_alone),
    };
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        tests[i].setup_func = set_up;
        tests[i].teardown_func = tear_down;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
