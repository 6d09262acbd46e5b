// With no flag and no darn.yml, darn finds how a C project is built and tested. Each project is
// tests/projects/builds/common with a few more files.
#include "os/file.h"
#include "support/darn.h"

#include <string.h>

#define CMAKE "cmake_minimum_required(VERSION 3.15)\nproject(span C)\n"
#define CMAKE_PROGRAM(how, up)                                                                     \
    "add_executable(span_test " how " " up "tests/assert_test.c " up "src/span.c)\n"               \
    "target_include_directories(span_test PRIVATE " up "src)\n"
#define CMAKE_TEST "enable_testing()\nadd_test(NAME bounds COMMAND span_test)\n"
#define LINK "\t$(CC) -Isrc tests/assert_test.c src/span.c -o $@\n"
#define MAKE_PROGRAM "span_test: src/span.c\n" LINK
#define FILTER                                                                                     \
    "#include \"span.h\"\n#include <stdio.h>\nint main(void) {\n    int value;\n"                  \
    "    while (scanf(\"%d\", &value) == 1)\n        printf(\"%d\", span_holds(2, 4, "             \
    "value));\n}\n"

typedef struct {
    const char *name;
    const char *failing;   // all that fail, as JSON
    const char *files[12]; // each path, followed by its text
    const char *prepare;   // a command of the user's, or NULL
    const char *note;      // a part of the only note, or NULL
    const char *runner;    // what darn says that it found, or NULL
} Row;

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a file's text is written in parts
static const Row rows[] = {
    {"cmake_only_among_the_tests",
     "[\"bounds\"]",
     {"tests/CMakeLists.txt", CMAKE CMAKE_PROGRAM("", "../") CMAKE_TEST}},
    {"cmake_enables_tests_below_and_builds_them_on_request",
     "[\"bounds\"]",
     {"CMakeLists.txt", CMAKE "add_subdirectory(tests)\n", "tests/CMakeLists.txt",
      CMAKE_PROGRAM("EXCLUDE_FROM_ALL", "../") CMAKE_TEST}},
    {"cmake_without_ctest",
     "[\".darn-build/span_test\"]",
     {"CMakeLists.txt", CMAKE CMAKE_PROGRAM("", "")},
     .note = "CTest runs no tests"},
    {"cmake_in_the_sources",
     "[\"bounds\"]",
     {"CMakeLists.txt",
      CMAKE CMAKE_PROGRAM("", "") CMAKE_TEST "add_test(NAME here COMMAND test -e src/span.c)\n"},
     "cmake . && make"},
    {"cmake_beside_the_project_with_fetched_sources",
     "[\"bounds\"]",
     {"CMakeLists.txt",
      CMAKE "include(FetchContent)\nFetchContent_Declare(more URL ${ARCHIVE})\n"
            "FetchContent_MakeAvailable(more)\n" CMAKE_PROGRAM("", "") CMAKE_TEST},
     "tar cf ../more.tar src && cmake -B ../build -DARCHIVE=$PWD/../more.tar && rm ../more.tar"},
    {"cmake_option_named_after_the_project",
     "[\"bounds\"]",
     {"CMakeLists.txt", CMAKE "if(UNIX AND ${PROJECT_NAME}_BuildTests)\n" CMAKE_PROGRAM("", "")
                            CMAKE_TEST "endif()\n"}},
    {"cmake_fails_beside_a_makefile",
     "[\"span_test\",\"make test\"]",
     {"CMakeLists.txt", "cmake_minimum_required(VERSION 99)\nenable_testing()\n", "Makefile",
      MAKE_PROGRAM "test: span_test\n\t./span_test\n"},
     .note = "Configuring the project fails",
     .runner = "make"},
    {"ctest_as_the_command_with_options",
     "[\"bounds\"]",
     {"CMakeLists.txt",
      CMAKE "if(MORE)\n" CMAKE_PROGRAM("", "") CMAKE_TEST "endif()\nadd_test(slow false)\n",
      "darn.yml", "tests:\n  configure: -DMORE=ON\n  command: ctest --test-dir build -E slow\n"}},
    {"meson_with_a_named_setup",
     "[\"bounds\"]",
     {"meson.build",
      "project('span', 'c')\nadd_test_setup('quick', exclude_suites: 'slow')\n"
      "test('slow', find_program('false'), suite: 'slow')\n"
      "test('bounds', executable('t', 'tests/assert_test.c', 'src/span.c', "
      "include_directories: 'src'))\n",
      "darn.yml", "tests:\n  command: meson test -C build --setup quick\n"}},
    {"makefile_includes_its_rules_through_a_variable",
     "[\"span_test\",\"make test\"]",
     {"GNUmakefile", "TOP = .\ninclude $(TOP)/rules.mk\n", "rules.mk",
      MAKE_PROGRAM "test: span_test\n\t./span_test\n", "tests/Makefile", "all:\n\tfalse\n"}},
    {"makefile_among_the_tests_links_a_library",
     "[\"tests/span_test\"]",
     {"Makefile", "libspan.a: src/span.o\n\tar rcs $@ $^\n", "tests/Makefile",
      "span_test: assert_test.c\n\t$(CC) -I../src $< ../libspan.a -o $@\n"},
     .note = "`make -C tests` runs no tests"},
    {"makefile_in_a_sub_folder",
     "[\"ports/unix/span_test\",\"make -C ports/unix test\"]",
     {"ports/unix/Makefile", "include rules.mk\n", "ports/unix/rules.mk",
      "span_test: ../../src/span.c\n\t$(CC) -I../../src ../../tests/assert_test.c $< -o $@\n"
      "test: span_test\n\t./span_test\n"}},
    {"first_target_fails_and_check_only_lints",
     "[\"span_test\",\"make test\"]",
     {"Makefile",
      "all:\n\tfalse\ncheck:\n\tcppcheck src\ntest: span_test\n\t./span_test\n" MAKE_PROGRAM},
     .note = "A plain `make` fails"},
    {"test_target_only_builds",
     "[\"test\"]",
     {"Makefile", ".PHONY: test\ntest:\n" LINK},
     .note = "`make test` runs no tests"},
    {"recipe_removes_its_program",
     "[\"span_test\",\"make check\"]",
     {"Makefile", "check:\n\t$(CC) -Isrc tests/assert_test.c src/span.c -o "
                  "span_test\n\t./span_test\n\trm span_test\n"}},
    {"recipe_removes_a_program_of_the_first_target",
     "[\"span_test\",\"make check\"]",
     {"Makefile", MAKE_PROGRAM "check: span_test\n\t./span_test\n\trm span_test\n"}},
    {"other_linked_programs_are_no_tests",
     "[\"span_test\"]",
     {"Makefile",
      "all: span_test shortest bytestream test_client\n" MAKE_PROGRAM
      "shortest bytestream: tests/quiet.c\n\t$(CC) $< -o $@\n"
      "test_client: tests/client.c\n\t$(CC) $< -o $@\n",
      "tests/quiet.c", "int main(void) { return 1; }\n", "tests/client.c",
      "#include <stdio.h>\nint main(void) { return puts(\"Usage: client PORT\") != 0; }\n"},
     .note = "`make test` runs no tests"},
    {"script_that_starts_the_program_is_no_test",
     "[\"span_test\"]",
     {"Makefile", MAKE_PROGRAM, "scripts/run.sh", "exit 1\n"},
     .note = "`make test` runs no tests"},
    {"second_script_is_named",
     "[\"span_test\",\"run_tests_a.sh\"]",
     {"Makefile", MAKE_PROGRAM, "run_tests_a.sh", "./span_test\n", "run_tests_b.sh", "exit 1\n"},
     .note = "run_tests_b.sh is left out"},
    {"configure_script_writes_an_included_file",
     "[\"span_test\",\"make test\"]",
     {"configure.sh", "echo \"RUN = $1\" >config.mk\n", "Makefile",
      "include config.mk\n" MAKE_PROGRAM "test: span_test\n\t$(if $(RUN),./span_test,false)\n",
      "darn.yml", "tests:\n  configure: --enable-tests\n"}},
    {"automake_without_configure",
     "[\"told.sh\",\"bounds\",\"make check\"]",
     {"configure.ac",
      "AC_INIT([span], [1])\nAM_INIT_AUTOMAKE([foreign subdir-objects no-dependencies])\n"
      "AC_ARG_ENABLE([tests], [--enable-tests  run them])\n"
      "AM_CONDITIONAL([WANTED], [test \"$enable_tests\" = yes])\n"
      "AC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
      "Makefile.am",
      "AM_CPPFLAGS = -Isrc\ncheck_PROGRAMS = bounds\n"
      "bounds_SOURCES = tests/assert_test.c src/span.c\nTEST_EXTENSIONS = .sh\n"
      "SH_LOG_COMPILER = sh\nXFAIL_TESTS = known.sh\n"
      "if WANTED\nTESTS = skips.sh known.sh told.sh bounds\nendif\n",
      "told.sh", "test -n \"$srcdir\" && ./bounds\n", "skips.sh", "exit 77\n", "known.sh",
      "exit 1\n"}},
    {"script_of_golden_files",
     "[\"tests/run.sh\"]",
     {"src/main.c", FILTER, "Makefile", "holds: src/main.c src/span.c\n\t$(CC) $^ -o $@\n",
      "tests/run.sh", "for f in *.in; do ../holds <$f | diff - ${f%.in}.out || exit 1; done\n",
      "tests/a.in", "1 2 3 4 5", "tests/a.out", "01110"}},
};
// NOLINTEND(bugprone-suspicious-missing-comma)

static const char *folder;

static int set_up(void **state) {
    (void)state;
    folder = folder_new(test_arena());
    return setenv("DARN_CACHE", path_join(test_arena(), folder, "cache"), 1);
}

static int tear_down(void **state) {
    (void)state;
    folder_remove(folder);
    return 0;
}

static void is_repaired(void **state) {
    const Row *row = *state;
    const char *project = project_copy("builds/common", folder, "project");
    for (const char *const *file = row->files; *file; file += 2)
        folder_put(test_arena(), project, file[0], file[1]);
    if (row->prepare)
        assert_status(launch((Launch){project, WORDS("sh", "-c", row->prepare)}), 0);
    const char *before = project_contents(project);
    Ran fix = darn(project, "fix", "--json", "--no-vetting", "--top", "1");
    assert_status(fix, 0);
    assert_field(fix.json, "/baseline/failing", row->failing);
    assert_non_null(strstr(darn_field(fix.json, "/patches/0/diff"), "value <= high"));
    assert_in_range(strtol(darn_field(fix.json, "/stats/builds"), NULL, 10), 3, 4);
    if (row->runner)
        assert_field(fix.json, "/baseline/runner", row->runner);
    if (row->note)
        assert_non_null(strstr(darn_field(fix.json, "/notes/0"), row->note));
    else
        assert_field(fix.json, "/notes", "[]");
    assert_string_equal(project_contents(project), before);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(rows)];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        tests[i] =
            (struct CMUnitTest){rows[i].name, is_repaired, set_up, tear_down, (void *)&rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
