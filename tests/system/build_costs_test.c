// How much building and running a C project costs. Each project logs its own compiles and runs to a
// folder that it is allowed to write.
#include "os/file.h"
#include "os/thread.h"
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

// Puts a script in the place of the compiler, which logs each call and runs `before` it.
// It reaches the log through /proc, or the build would depend on that and not be stored.
static void watch_compiler(const char *before) {
    Arena *arena = test_arena();
    assert_ok(file_write_program(arena, path_join(arena, folder, "logs/bin/cc"),
                                 str_of(format(arena,
                                               "#!/bin/sh\nlogs=%s/logs\n"
                                               "echo \"cc $* .\" >>/proc/self/root$logs/log\n"
                                               "%s\nexec %s \"$@\"\n",
                                               folder, before, path_find_program(arena, "cc")))));
}

static Ran run_fix(const char *jobs) {
    return launch((Launch){
        project, WORDS(DARN_BINARY, "fix", "--json", "--no-vetting", "--top", "1", "--jobs", jobs),
        format(test_arena(), "PATH=%s/logs/bin:%s", folder, getenv("PATH"))});
}

static Ran fix(void) {
    Ran ran = run_fix("1");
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

// Ten more sources in a library, which only other_test uses.
static void lay_out_library(const char *other_test) {
    enum { PARTS = 10 };
    Buffer calls = {.arena = test_arena()};
    for (int i = 0; i < PARTS; i++) {
        put(format(test_arena(), "src/part%d.c", i),
            format(test_arena(), "int part%d(int a) { return a + %d; }\n", i, i));
        buffer_format(&calls, "int part%d(int); part%d(1);\n", i, i);
    }
    put("tests/other_test.c", format(test_arena(),
                                     "#include \"span.h\"\n#include <unistd.h>\n"
                                     "int main(void) {\n%s%s\n}\n",
                                     buffer_str(&calls).data, other_test));
    put("Makefile", "CFLAGS = -Isrc\nall: assert_test other_test\n"
                    "libspan.a: $(patsubst %.c,%.o,$(wildcard src/*.c))\n\t$(AR) rc $@ $^\n"
                    "%_test: tests/%_test.c libspan.a\n\t$(CC) $(CFLAGS) $^ -o $@\n"
                    "test: all\n\t./other_test\n\t./assert_test\n");
    watch_compiler("");
}

// A switched call has -g0.
static void only_what_a_failure_needs_is_instrumented(void **state) {
    (void)state;
    lay_out_library("return span_width(1, 1) - 1;");
    fix();
    assert_int_equal(count_logged("src/part", "-g0"), 0);
    assert_int_equal(count_logged("src/span.c", "-g0"), 1);
    assert_int_equal(count_logged("src/part", ""), 10);
}

// The likeliest patch, `value <= high`, passes all but the long test, which then filters the rest.
static void a_program_is_linked_once_it_is_needed(void **state) {
    (void)state;
    lay_out_library("char *getenv(const char *);\n"
                    "if (span_holds(2, 9, 9)) return 1;\n"
                    "if (!getenv(\"DARN_TESTS\")) usleep(1100000);");
    Ran ran = run_fix("1");
    assert_status(ran, 0);
    assert_null(strstr(darn_field(ran.json, "/patches/0/diff"), "value <= high;"));
    // It is not linked with the failing test, but only after the first patch.
    const char *log = folder_get(test_arena(), folder, "logs/log");
    const char *linked = strstr(log, "-o other_test -O0");
    const char *patched = strstr(strstr(log, "-o assert_test -O0"), "src/span.c .");
    assert_true(patched && linked > patched);
}

static void switched_builds_start_from_earlier_ones(void **state) {
    (void)state;
    lay_out_library("");
    // So much code that coverage has a build of its own.
    Buffer text = {.arena = test_arena()};
    buffer_add_string(&text, "int ballast(int a) {\n");
    for (int i = 0; i < 200; i++)
        buffer_format(&text, "    a = a * 3 + %d;\n", i);
    put("src/ballast.c", format(test_arena(), "%s    return a;\n}\n", buffer_str(&text).data));
    put("tests/assert_test.c",
        format(test_arena(), "%sint ballast(int);\nint (*kept)(int) = ballast;\n",
               folder_get(test_arena(), project, "tests/assert_test.c")));
    fix();
    assert_int_equal(count_logged("src/ballast.c", "-g0"), 1);
    assert_int_equal(count_logged("src/span.c", "-g0"), 2);

    size_t switched = count_logged("cc ", "-g0");
    assert_status(
        launch((Launch){project, WORDS(DARN_BINARY, "locate"),
                        format(test_arena(), "PATH=%s/logs/bin:%s", folder, getenv("PATH"))}),
        0);
    assert_int_equal(count_logged("cc ", "-g0"), switched);
    put("src/span.c",
        format(test_arena(), "// Spans.\n%s", folder_get(test_arena(), project, "src/span.c")));
    fix();
    assert_int_equal(count_logged("src/ballast.c", "-g0"), 1);
}

static void a_script_runs_once_and_in_no_switched_build(void **state) {
    (void)state;
    put("Makefile", "src/span.o:\n"
                    "tool: tests/tool.c src/span.o\n\t$(CC) -Isrc $^ -o $@\n"
                    "test: tool\n\t./tool | grep 1\n");
    put("tests/tool.c", "#include \"note.h\"\n#include \"span.h\"\n#include <stdlib.h>\n"
                        "int main(void) {\n"
                        "    note(getenv(\"DARN_TESTS\") ? \"trial\" : \"other\");\n"
                        "    printf(\"%d\\n\", span_holds(2, 4, 4) > span_holds(2, 4, 5));\n}\n");
    assert_status(darn(project, "check"), 1);
    assert_int_equal(count_logged("other", ""), 1);
    // Once more for the baseline, and once for the patch.
    fix();
    assert_int_equal(count_logged("other", ""), 3);
}

// With -j, two.o would be compiled before its header is written, and the test linked too early.
static void a_serial_makefile_builds_as_it_does_for_the_user(void **state) {
    (void)state;
    put("src/one.c", "int one(void) { return 1; }\n");
    put("src/two.c", "#include \"value.h\"\nint two(void) { return VALUE; }\n");
    put("src/value.h", "#define VALUE 0\n");
    put("tests/all_test.c", "int one(void), two(void);\n"
                            "int main(void) { return one() + two() != 3; }\n");
    put("Makefile", "all: src/one.o src/span.o ignored header src/two.o link\n"
                    "ignored:\n\t-$(CC) -c missing.c -o missing.o\n"
                    "header:\n\tsleep 0.1; echo '#define VALUE 2' >src/value.h\n"
                    "link:\n\t$(CC) tests/all_test.c src/one.o src/two.o -o all_test\n"
                    "test:\n\t./all_test\n");
    Ran ran = run_fix("3");
    assert_status(ran, 0);
    assert_field(ran.json, "/status", "passing");

    put("src/one.c", "int one(void) { return }\n");
    ran = run_fix("3");
    assert_status(ran, 3);
    assert_non_null(strstr(darn_field(ran.json, "/error/message"), "src/one.c:1:"));
}

static void a_safe_makefile_runs_in_parallel(void **state) {
    (void)state;
    lay_out_library("");
    watch_compiler("echo \"$MAKEFLAGS\" >>/proc/self/root$logs/log");
    fix();
    assert_int_equal(count_logged(" -j", ""),
                     thread_core_count() > 1 ? count_logged("cc ", "-o ") : 0);
    assert_int_equal(count_logged("src/part", ""), 10);
}

static void it_does_in_a_copy_too(void **state) {
    setenv("DARN_WORKSPACE", "copy", 1);
    a_safe_makefile_runs_in_parallel(state);
    unsetenv("DARN_WORKSPACE");
}

// Each succeeds with -j, and leaves a program that is wrong. `value` is 2 after a serial build.
static void jobs_that_race_are_run_again_in_turn(void **state) {
    (void)state;
    static const char *const rules[] = {
        // The header is written after it is read.
        "all: header value.o\nheader:\n\tsleep 0.3; echo '#define VALUE 2' >value.h\n",
        // It is read while it is half written.
        "all: header value.o\nvalue.o: pause\npause:\n\tsleep 0.1\n"
        "header:\n\t{ echo '#define VALUE 0'; sleep 0.5; printf '#undef VALUE\\n#define VALUE "
        "2\\n'; } "
        ">value.h\n",
        // Two jobs use one temporary file.
        "all: value.o other\nvalue.o: header\nother:\n\tsleep 0.1; echo '#define VALUE 0' "
        ">temporary\n"
        "header:\n\techo '#define VALUE 2' >temporary; sleep 0.3; cp temporary value.h\n",
        // make takes the copy for up to date, since another make has yet to renew the original.
        "all: inner value.o\nvalue.o: value.h\nvalue.h: inner.h\n\tcp inner.h $@\n"
        "inner:\n\tsleep 0.3; $(MAKE) -B -f inner.mk\n",
    };
    lay_out_library("");
    put("value.c", "#include \"value.h\"\nint main(void) { return VALUE != 2; }\n");
    put("inner.mk", "inner.h:\n\techo '#define VALUE 2' >$@\n");
    put("inner.h", "#define VALUE 0\n");
    put("value.h", "#define VALUE 0\n");
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        put("Makefile",
            format(test_arena(), "%stest:\n\t$(CC) value.o -o value_test\n\t./value_test\n",
                   rules[i]));
        assert_status(darn(project, "check"), 0);
    }
}

// The first build has no race, since `tool` waits for its own object, which is slow to compile.
static void a_race_in_a_later_build_is_seen_too(void **state) {
    (void)state;
    lay_out_library("");
    put("tests/assert_test.c", "#include \"span.h\"\nint main(void) {\n"
                               "    return !span_holds(2, 4, 4) || span_holds(2, 4, 5) || "
                               "!span_holds(2, 4, 2) || span_holds(2, 4, 1);\n}\n");
    put("Makefile", "all: src/span.o tool\ntool: tool.o\n\t$(CC) tool.o src/span.o -o $@\n"
                    "tool.o: tests/assert_test.c FORCE\n"
                    "\ttest -e $@ || { sleep 0.5; $(CC) -Isrc -c $< -o $@; }; touch $@\n"
                    "src/span.o: src/span.c src/part0.o src/part1.o src/part2.o src/part3.o\n"
                    "\ttest ! -e $@ || sleep 0.3; $(CC) -c $< -o $@\n"
                    "FORCE:\ntest:\n\t./tool\n");
    fix();
}

// To open the log is to turn to a file, and the second sleep has a descriptor open.
static void a_trial_sleeps_only_where_that_could_be_seen(void **state) {
    (void)state;
    put("Makefile", "all: sleep_test\nsleep_test: tests/sleep_test.c src/span.o\n"
                    "\t$(CC) -Isrc $^ -o $@\ntest: all\n\t./sleep_test\n");
    put("tests/sleep_test.c",
        "#include \"note.h\"\n#include \"span.h\"\n#include <sys/syscall.h>\n#include <time.h>\n"
        "#include <sys/time.h>\n#include <unistd.h>\n"
        "static long now(int is_real) {\n    struct timespec at;\n"
        "    is_real ? syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &at)\n"
        "            : clock_gettime(CLOCK_MONOTONIC, &at);\n"
        "    return at.tv_sec * 1000 + at.tv_nsec / 1000000;\n}\n"
        "int main(void) {\n    struct timeval days[2];\n    gettimeofday(days, 0);\n"
        "    long start = now(1);\n    usleep(20000);\n    gettimeofday(days + 1, 0);\n"
        "    timersub(days + 1, days, days);\n"
        "    if ((!days->tv_sec && days->tv_usec < 20000) || time(0) < days[1].tv_sec - 1)\n"
        "        note(\"wrong\");\n"
        "    long real = now(1) - start, seen = now(0) - start;\n"
        "    note(real < 20 ? \"skipped\" : \"slept\");\n"
        "    note(seen < 20 || now(1) - start < 20 ? \"wrong\" : \"right\");\n"
        "    dup(0);\n    start = now(1);\n    usleep(2000);\n"
        "    note(now(1) - start < 2 ? \"wrong\" : \"right\");\n"
        "    return !span_holds(2, 4, 4) || span_holds(2, 4, 5) || span_holds(2, 4, 1);\n}\n");
    fix();
    assert_true(count_logged("skipped", "") > 0);
    assert_int_equal(count_logged("wrong", ""), 0);
}

// It crashes in the first of two million turns, and before it has printed anything.
static void a_repair_may_run_far_longer_than_the_crash(void **state) {
    (void)state;
    put("Makefile", two_programs);
    put("tests/other_test.c", "int main(void) { return 0; }\n");
    put("src/span.c", "long count(const int *item, long turns) {\n    long sum = 0;\n"
                      "    for (long turn = 0; turn < turns; turn++) {\n"
                      "        if (!item)\n            sum += *item;\n"
                      "        sum += 1;\n    }\n    return sum;\n}\n");
    put("tests/assert_test.c",
        "#include <stdio.h>\nlong count(const int *, long);\nint main(void) {\n"
        "    printf(\"%50000ld\\n\", count(0, 1));\n"
        "    return count(0, 2000000) != 2000000 || count(&(int){3}, 2) != 8;\n}\n");
    Ran ran = run_fix("1");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "if (item");
    assert_field(ran.json, "/stats/builds", "3");
}

// Both programs run the header's function, and only the failing one runs the slip.
static void a_header_that_is_less_suspicious_gets_no_switches(void **state) {
    (void)state;
    lay_out_library("return span_plus(1, 2) - 3;");
    put("src/span.h", "int span_holds(int, int, int);\n"
                      "static inline int span_plus(int a, int b) { return a + b; }\n");
    Buffer test = {.arena = test_arena()};
    buffer_add_string(&test, "#include \"span.h\"\nint main(void) {\n");
    for (int i = 0; i < 10; i++) {
        Buffer part = {.arena = test_arena()};
        buffer_format(&part, "#include \"span.h\"\nint part%d(int a) { return a; }\n", i);
        buffer_format(&part, "int ballast%d(int a) {\n", i);
        for (int line = 0; line < 20; line++)
            buffer_format(&part, "    a = a * 3 + %d;\n", line);
        put(format(test_arena(), "src/part%d.c", i),
            format(test_arena(), "%s    return a;\n}\n", buffer_str(&part).data));
        buffer_format(&test, "    int part%d(int);\n    void *volatile kept%d = part%d;\n", i, i,
                      i);
    }
    put("tests/assert_test.c",
        format(test_arena(),
               "%s    return !span_holds(2, span_plus(2, 2), 4) || span_holds(2, 4, 5) ||\n"
               "           span_holds(2, 4, 1) || !span_holds(2, 4, 2);\n}\n",
               buffer_str(&test).data));
    fix();
    assert_int_equal(count_logged("src/part0.c", "-g0"), 1);
}

// One file runs the header's code, and another has it as text.
static void code_that_is_also_text_is_left_as_it_is(void **state) {
    (void)state;
    put("Makefile", two_programs);
    put("src/both.h", "#ifndef BODY\n#define BODY(...) __VA_ARGS__\n#endif\n"
                      "BODY(\nstatic int same(int a) {\n    return a;\n}\n)\n");
    put("tests/other_test.c", "#include \"both.h\"\nint main(void) { return same(0); }\n");
    put("tests/assert_test.c",
        format(test_arena(),
               "#define BODY(...) static const char text[] = #__VA_ARGS__;\n#include \"both.h\"\n"
               "_Static_assert(sizeof text < 40, \"\");\n%s",
               folder_get(test_arena(), project, "tests/assert_test.c")));
    Ran ran = fix();
    assert_field(ran.json, "/notes", "[]");
    assert_field(ran.json, "/stats/builds", "3");
}

// grep stands for a compiler that the project makes.
static void a_standard_header_of_the_project_is_left_as_it_is(void **state) {
    (void)state;
    put("Makefile", "all: assert_test\nassert_test: tests/assert_test.c src/span.o\n"
                    "\t! grep -q darn_ include/stdarg.h\n\t$(CC) -Isrc $^ -o $@\n"
                    "test: all\n\t./assert_test\n");
    put("include/stdarg.h", "static int next(int at) {\n    return at + 8;\n}\n");
    Ran ran = fix();
    assert_field(ran.json, "/notes", "[]");
    assert_field(ran.json, "/stats/builds", "3");
}

// Taken for a plain failure, a test that is only slow would seem mended by any patch.
static void a_script_whose_program_runs_out_of_time_has_timed_out(void **state) {
    (void)state;
    put("darn.yml", "timeout: 0.5\n");
    put("tests/spin.c", "int main(void) { for (;;) {} }\n");
    put("CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(span C)\n"
                          "enable_testing()\nadd_executable(spin tests/spin.c src/span.c)\n"
                          "add_test(NAME script COMMAND sh -c \"./spin || exit $?\")\n");
    Ran check = darn(project, "check", "--json");
    assert_status(check, 1);
    assert_field(check.json, "/results/0/failures/0/how", "did not end in time");
}

// An edit that takes LEAST past its #undef compiles as a call, and does not link.
static void a_name_that_does_not_link_costs_one_build(void **state) {
    (void)state;
    put("Makefile", two_programs);
    put("tests/other_test.c", "int main(void) { return 0; }\n");
    put("src/span.c", "int span_width(int low, int high) { return high - low + 1; }\n"
                      "int same(int a, int b) { return b + 0 * a; }\n"
                      "int span_holds(int low, int high, int value) {\n"
                      "#define LEAST(a, b) ((a) < (b) ? (a) : (b))\n"
                      "    low = LEAST(low, high);\n"
                      "    const int first = LEAST(low, high);\n"
                      "#undef LEAST\n"
                      "    int last = same(low, high);\n"
                      "    if (value < first)\n"
                      "        return 0;\n"
                      "    return value < last;\n"
                      "}\n");
    Ran ran = run_fix("1");
    assert_status(ran, 0);
    assert_field(ran.json, "/stats/builds", "4");
}

int main(void) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_program_runs_once),
        cmocka_unit_test(a_long_test_only_confirms),
        cmocka_unit_test(a_test_that_is_slow_when_instrumented_is_cut_short),
        cmocka_unit_test(the_test_in_which_greatest_crashes_runs_alone),
        cmocka_unit_test(only_what_a_failure_needs_is_instrumented),
        cmocka_unit_test(a_program_is_linked_once_it_is_needed),
        cmocka_unit_test(switched_builds_start_from_earlier_ones),
        cmocka_unit_test(a_script_runs_once_and_in_no_switched_build),
        cmocka_unit_test(a_serial_makefile_builds_as_it_does_for_the_user),
        cmocka_unit_test(a_safe_makefile_runs_in_parallel),
        cmocka_unit_test(it_does_in_a_copy_too),
        cmocka_unit_test(a_repair_may_run_far_longer_than_the_crash),
        cmocka_unit_test(jobs_that_race_are_run_again_in_turn),
        cmocka_unit_test(a_race_in_a_later_build_is_seen_too),
        cmocka_unit_test(a_trial_sleeps_only_where_that_could_be_seen),
        cmocka_unit_test(a_name_that_does_not_link_costs_one_build),
        cmocka_unit_test(a_script_whose_program_runs_out_of_time_has_timed_out),
        cmocka_unit_test(a_standard_header_of_the_project_is_left_as_it_is),
        cmocka_unit_test(code_that_is_also_text_is_left_as_it_is),
        cmocka_unit_test(a_header_that_is_less_suspicious_gets_no_switches),
    };
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        tests[i].setup_func = set_up;
        tests[i].teardown_func = tear_down;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
