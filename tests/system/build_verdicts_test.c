// A test of a project with a build system gets that project's own verdict, whatever it prints and
// whatever the cache holds.
#include "os/file.h"
#include "support/darn.h"
#include "support/stored.h"

#include <string.h>

static const char *folder, *project;

static int set_up(void **state) {
    (void)state;
    folder = folder_new(test_arena());
    project = project_copy("builds/common", folder, "project");
    return setenv("DARN_CACHE", path_join(test_arena(), folder, "cache"), 1);
}

static int tear_down(void **state) {
    (void)state;
    folder_remove(folder);
    return 0;
}

static void put(const char *path, const char *text) {
    folder_put(test_arena(), project, path, text);
}

static Ran check(void) {
    return darn(project, "check", "--json");
}

static Ran check_with(const char *setting) {
    return launch((Launch){project, WORDS(DARN_BINARY, "check", "--json"), setting});
}

// `names` has a space after each.
static void assert_failing(Ran ran, const char *names) {
    assert_status(ran, *names != '\0');
    Buffer failing = {.arena = test_arena()};
    json_object *failures = json_object_object_get(
        json_object_array_get_idx(json_object_object_get(ran.json, "results"), 0), "failed_tests");
    for (size_t i = 0; i < json_object_array_length(failures); i++)
        buffer_format(&failing, "%s ",
                      json_object_get_string(json_object_array_get_idx(failures, i)));
    assert_string_equal(buffer_str(&failing).data, names);
}

static void assert_says(Ran ran, const char *text) {
    if (!strstr(ran.output, text))
        fail_msg("no \"%s\" in:\n%s", text, ran.output);
}

static int cache_entries(void) {
    return stored_entries(store_of_user(test_arena()), "build");
}

static void logged_words_are_no_verdict(void **state) {
    (void)state;
    put("test_log.c", "#include <stdio.h>\nint main(void) {\n"
                      "    puts(\"FAIL: retry\\n[  FAILED  ] mount\\nnot ok\\n2 failed\");\n}\n");
    put("Makefile", "test: test_log\n\t./test_log\n");
    Ran ran = check();
    assert_failing(ran, "");
    assert_says(ran, "FAIL: retry");
}

static void a_failure_that_the_makefile_allows_is_none(void **state) {
    (void)state;
    put("test_ends.c", "int main(int count, char **words) { return *words[1] - '0'; }\n");
    put("Makefile", "check: test_ends\n\t-./test_ends 1\n\t./test_ends 2 || true\n"
                    "\t./test_ends 0\n\t! ./test_ends 3\n");
    assert_failing(check(), "");
    put("Makefile", "check: test_ends\n\t-./test_ends 1\n\t./test_ends 4\n");
    assert_failing(check(), "test_ends 4 make check ");
    put("Makefile", "check: test_ends\n\t! ./test_ends 3\n\t./test_ends 4\n");
    assert_failing(check(), "make check ");
}

static void an_allowed_failure_is_none_beside_a_failing_script(void **state) {
    (void)state;
    put("test_ends.c", "int main(int count, char **words) { return *words[1] - '0'; }\n");
    put("Makefile", "check: test_ends\n\t-./test_ends 1\n\t./test_ends 2 || true\n\tfalse\n");
    assert_failing(check(), "make check ");
    put("Makefile", "check: test_ends\n\t! ./test_ends 3\n\tfalse\n");
    assert_failing(check(), "make check ");
    put("Makefile", "check: test_ends\n\t./test_ends 4 || failed=1; false || failed=1; "
                    "exit $$failed\n");
    assert_failing(check(), "test_ends 4 make check ");
}

static void a_program_that_needs_its_recipe_is_no_failure(void **state) {
    (void)state;
    put("test_file.c", "#include <stdio.h>\n"
                       "int main(int count, char **words) { return !fopen(words[1], \"r\"); }\n");
    put("Makefile", "check: test_file\n\ttouch a\n\t./test_file a\n\trm a\n\t./test_file b\n");
    assert_failing(check(), "test_file b make check ");
    put("Makefile", "check: test_file\n\ttouch a\n\t./test_file a\n\trm test_file a\n");
    assert_failing(check(), "");
}

static void compared_output_keeps_its_order(void **state) {
    (void)state;
    put("say.c",
        "#include <stdio.h>\nint main(void) { puts(\"out\"); fputs(\"error\", stderr); }\n");
    put("Makefile", "test: say\n\t[ $$(./say 2>&1) = errorout ]\n");
    assert_failing(check(), "");
}

static void a_compiler_that_refuses_a_test_fails_no_build(void **state) {
    (void)state;
    put("Makefile", "test: src/span.o\n\t-$(CC) -V\n\techo wrong >made.s\n\t$(CC) -c made.s\n");
    assert_failing(check(), "make test ");
}

static void a_stamp_does_not_hide_a_failure(void **state) {
    (void)state;
    put("test_ends.c", "int main(void) { return 1; }\n");
    put("Makefile", "all: test_ends\ncheck: ran\n\t@echo all done\n"
                    "ran: test_ends\n\t./test_ends && touch ran\n");
    assert_failing(check(), "test_ends ");
    assert_failing(check(), "test_ends ");
}

static void the_projects_own_sanitizer_keeps_its_options(void **state) {
    (void)state;
    put("test_leak.c",
        "#include <stdlib.h>\nint main(int count, char **words) {\n"
        "    while (--count)\n        for (int i = 0; i < 9; i++) words[0] = malloc(8);\n}\n");
    put("Makefile", "CFLAGS = -fsanitize=address\ntest: test_leak\n"
                    "\tASAN_OPTIONS=halt_on_error=1 ./test_leak\n\t./test_leak leaks\n");
    assert_failing(check(), "test_leak leaks make test ");
}

static void ctest_decides(void **state) {
    (void)state;
    put("gtest.cpp", "#include <gtest/gtest.h>\nTEST(Sum, Wrong) { EXPECT_EQ(1, 2); }\n");
    put("CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.14)\nproject(span C CXX)\nenable_testing()\n"
        "add_executable(gtest gtest.cpp)\ntarget_link_libraries(gtest gtest_main -lgtest)\n"
        "add_test(NAME gtest COMMAND gtest)\n"
        "add_test(NAME says COMMAND printf \"1..1\\\\nnot ok 1\\\\n\")\n"
        "add_test(NAME late COMMAND sleep 3)\nset_tests_properties(late PROPERTIES TIMEOUT 0.1)\n"
        "add_test(NAME off COMMAND false)\nset_tests_properties(off PROPERTIES DISABLED ON)\n"
        "add_test(NAME near COMMAND test -e ../src/span.c)\n"
        "add_test(NAME away COMMAND test -d bin WORKING_DIRECTORY /usr)\n"
        "add_test(NAME data COMMAND true)\nadd_test(NAME source COMMAND true)\n"
        "set_tests_properties(data PROPERTIES REQUIRED_FILES absent)\n"
        "set_tests_properties(source PROPERTIES REQUIRED_FILES ../src/span.c)\n"
        "add_test(NAME unbuilt COMMAND absent)\n"
        "add_test(NAME start COMMAND false)\nadd_test(NAME use COMMAND true)\n"
        "add_test(NAME stop COMMAND true)\n"
        "set_tests_properties(start PROPERTIES FIXTURES_SETUP db)\n"
        "set_tests_properties(use PROPERTIES FIXTURES_REQUIRED db)\n"
        "set_tests_properties(stop PROPERTIES FIXTURES_CLEANUP db)\n");
    Ran ran = check();
    assert_failing(ran, "gtest late data unbuilt start use ");
    assert_says(ran, "not run: the fixture db failed");
    assert_int_equal(cache_entries(), 1);
}

// A copy refuses writes to the folder that holds the project.
static void a_test_that_a_denial_makes_skip_is_set_aside(void **state) {
    (void)state;
    put("test_log.c", format(test_arena(),
                             "#include <stdio.h>\n"
                             "int main(void) { return fopen(\"%s/log\", \"w\") ? 0 : 77; }\n",
                             folder));
    put("CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.14)\nproject(span C)\nenable_testing()\n"
        "add_executable(test_log test_log.c)\nadd_test(NAME fine COMMAND true)\n"
        "add_test(NAME log COMMAND test_log)\nadd_test(NAME off COMMAND missing)\n"
        "set_tests_properties(log PROPERTIES SKIP_RETURN_CODE 77)\n"
        "set_tests_properties(off PROPERTIES DISABLED ON)\n");
    Ran ran = check_with("DARN_WORKSPACE=copy");
    assert_failing(ran, "");
    assert_field(ran.json, "/results/0/set_aside/0/name", "log");
    assert_field(ran.json, "/results/0/skipped_tests", "[\"off\"]");
}

static void meson_decides(void **state) {
    (void)state;
    put("meson.build",
        "project('span', 'c')\nlibrary('span', 'src/span.c')\nsh = find_program('sh')\n"
        "add_test_setup('usual', is_default: true, env: ['MODE=on'], exclude_suites: 'slow',\n"
        "               timeout_multiplier: 30)\n"
        "more = environment()\nmore.prepend('PATH', '/nowhere')\n"
        "test('setup', sh, args: ['-c', 'test $MODE = on && sleep 1.1'], timeout: 1)\n"
        "test('path', sh, args: ['-c', 'ls'], env: more)\n"
        "test('excluded', sh, args: ['-c', 'false'], suite: 'slow')\n"
        "test('words', sh, args: ['-c', 'echo 1..1; echo not ok'])\n"
        "test('tap', sh, args: ['-c', 'echo not ok'], protocol: 'tap')\n"
        "test('errors', sh, args: ['-c', 'echo ok; echo not ok >&2'], protocol: 'tap')\n"
        "test('expected', sh, args: ['-c', 'echo not ok'], protocol: 'tap', should_fail: true)\n"
        "test('surprise', sh, args: ['-c', 'true'], should_fail: true)\n");
    assert_failing(check(), "tap surprise ");
    assert_int_equal(cache_entries(), 1);
}

static const char optional_tests[] =
    "cmake_minimum_required(VERSION 3.14)\nproject(span C)\nenable_testing()\n"
    "add_library(span src/span.c)\nadd_test(NAME core COMMAND test -e ${UP}../src)\n"
    "option(WITH_MORE \"\" OFF)\noption(SPAN_WITHOUT_TESTS \"\" OFF)\n"
    "option(SPAN_TESTS \"\" OFF)\noption(SPAN_NETWORK_TESTS \"\" OFF)\n"
    "foreach(name WITH_MORE SPAN_WITHOUT_TESTS SPAN_TESTS SPAN_NETWORK_TESTS)\n"
    "  if(${name})\n    add_test(NAME ${name} COMMAND false)\n  endif()\nendforeach()\n";

static void the_users_cmake_options_are_taken(void **state) {
    (void)state;
    put("CMakeLists.txt", optional_tests);
    Ran unconfigured = check();
    assert_failing(unconfigured, "SPAN_TESTS ");
    assert_says(unconfigured, "SPAN_NETWORK_TESTS are left out");
    assert_status(
        launch((Launch){project, WORDS("cmake", "-B", "out/debug", "-DWITH_MORE=ON", "-DUP=../")}),
        0);
    assert_failing(check(), "WITH_MORE ");
}

static void the_users_meson_options_are_taken(void **state) {
    (void)state;
    put("meson_options.txt", "option('more', type: 'boolean', value: false)\n");
    put("meson.build",
        "project('span', 'c')\nlibrary('span', 'src/span.c')\n"
        "test('more', find_program(get_option('more').to_string('false', 'true')))\n");
    assert_status(launch((Launch){project, WORDS("meson", "setup", "builddir", "-Dmore=true")}), 0);
    assert_failing(check(), "more ");
}

static void the_users_configure_options_are_taken(void **state) {
    (void)state;
    put("configure.ac", "AC_INIT([span], [1])\nAC_ARG_WITH([end], [], [END=$withval], [END=true])\n"
                        "AC_SUBST([END])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n");
    put("Makefile.in", "all: src/span.o\ncheck:\n\t@END@\n");
    assert_status(launch((Launch){project, WORDS("sh", "-c",
                                                 "autoconf && mkdir build && cd build && "
                                                 "../configure --with-end='exit 1'")}),
                  0);
    assert_failing(check(), "make check ");
}

// The test passes when LIMIT is 10. `outside` is a folder beside the project.
static void put_limited(const char *flags) {
    put("test_limit.c", "#include <limit.h>\nint main(void) { return LIMIT != 10; }\n");
    put("Makefile", format(test_arena(),
                           "outside = %s/outside\nCFLAGS = -I$(outside)/first -I$(outside) %s\n"
                           "all: test_limit\ntest: test_limit\n\t./test_limit\n",
                           folder, flags));
}

static void put_outside(const char *path, const char *text) {
    folder_put(test_arena(), folder, path_join(test_arena(), "outside", path), text);
}

// Its number, which rises when it is written again.
static int only_entry(void) {
    assert_int_equal(cache_entries(), 1);
    const char *path = store_path(test_arena(), store_of_user(test_arena()));
    assert_int_equal(file_facts(path_folder(test_arena(), path)).mode, 0700);
    return stored_query(store_of_user(test_arena()), "SELECT id FROM entries WHERE kind = 'build'");
}

static void the_cache_follows_the_environment(void **state) {
    (void)state;
    put_limited("-DLIMIT=$(or $(BOUND),10)");
    put_outside("limit.h", "");
    assert_status(check_with("SSH_TTY=/dev/pts/1"), 0);
    int stored = only_entry();
    assert_status(check_with("SSH_TTY=/dev/pts/2"), 0);
    assert_int_equal(only_entry(), stored);
    assert_status(check_with("BOUND=11"), 1);
    assert_status(check(), 0);
}

static void the_cache_follows_what_the_build_reads(void **state) {
    (void)state;
    put_limited("$(shell sh $(outside)/flags)");
    put_outside("flags", "echo -DMORE=0");
    put_outside("limit.h", "#define LIMIT (10 + MORE)\n");
    assert_status(check(), 0);
    assert_int_equal(cache_entries(), 1);
    put_outside("limit.h", "#define LIMIT (11 + MORE)\n");
    assert_status(check(), 1);
    put_outside("flags", "echo -DMORE=-1");
    assert_status(check(), 0);
    put_outside("first/limit.h", "#define LIMIT 12\n");
    assert_status(check(), 1);
}

static void the_cache_holds_no_secret(void **state) {
    (void)state;
    put_limited("-DLIMIT=10 -DTOKEN=$(API_TOKEN)");
    put_outside("limit.h", "");
    assert_status(check_with("API_TOKEN=k8Zq2vX7mP4wR9tL"), 0);
    assert_int_equal(cache_entries(), 0);
}

static void a_build_that_knows_its_temporary_folder_is_not_kept(void **state) {
    (void)state;
    put("test_file.c",
        "#include <stdio.h>\nint main(void) { return !fopen(TMP \"/a\", \"w\"); }\n");
    put("Makefile", "CFLAGS = -DTMP='\"$(TMPDIR)\"'\ntest: test_file\n\t./test_file\n");
    assert_failing(check(), "");
    assert_failing(check(), "");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(logged_words_are_no_verdict),
        TEST(a_failure_that_the_makefile_allows_is_none),
        TEST(an_allowed_failure_is_none_beside_a_failing_script),
        TEST(a_program_that_needs_its_recipe_is_no_failure),
        TEST(compared_output_keeps_its_order),
        TEST(a_compiler_that_refuses_a_test_fails_no_build),
        TEST(a_stamp_does_not_hide_a_failure),
        TEST(the_projects_own_sanitizer_keeps_its_options),
        TEST(ctest_decides),
        TEST(a_test_that_a_denial_makes_skip_is_set_aside),
        TEST(meson_decides),
        TEST(the_users_cmake_options_are_taken),
        TEST(the_users_meson_options_are_taken),
        TEST(the_users_configure_options_are_taken),
        TEST(the_cache_follows_the_environment),
        TEST(the_cache_follows_what_the_build_reads),
        TEST(the_cache_holds_no_secret),
        TEST(a_build_that_knows_its_temporary_folder_is_not_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
