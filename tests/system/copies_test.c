// A C project in plain copies, each at a path of its own. Its build records that path in every way
// that it can, and its test passes only where all of them name the tree that it runs in.
#include "os/file.h"
#include "support/darn.h"

#include <string.h>

static const char cmake[] = "cmake_minimum_required(VERSION 3.13)\nproject(p C)\nenable_testing()\n"
                            "string(RANDOM LENGTH 16 id)\nadd_definitions(-DCONFIGURED=\"${id}\")\n"
                            "add_library(span SHARED src/span.c)\n"
                            "add_executable(run_tests test.c ${CMAKE_SOURCE_DIR}/../beside.c)\n"
                            "target_link_libraries(run_tests span)\n"
                            "add_test(NAME bounds COMMAND run_tests ${CMAKE_SOURCE_DIR} "
                            "WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})\n";

// As a configure step would write it, with the user's path.
static const char makefile[] = "top = %s\n"
                               "run_tests: test.o beside.o $(top)/libspan.so\n"
                               "\t$(CC) -o $@ $^\n"
                               "test.o: test.c\n\t$(CC) -DCONFIGURED=0 -c $(top)/test.c\n"
                               "beside.o: ../beside.c\n\t$(CC) -c ../beside.c\n"
                               "$(top)/libspan.so: $(top)/src/span.c\n"
                               "\t$(CC) -shared -fPIC -o $@ $<\n"
                               "test: run_tests\n\t./run_tests $(top)\n";

static const char span[] = "int holds(int low, int high, int value) {\n"
                           "    return low <= value && value < high;\n}\n"
                           "const char *span_file(void) { return __FILE__; }\n";

// gcc puts the bytes of `file` among the instructions. Each start is logged with its tree.
static const char test[] =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
    "int holds(int, int, int);\nconst char *span_file(void);\n"
    "int main(int count, char **words) {\n"
    "    char file[] = __FILE__, here[999], *paths[] = {file, words[1], (char *)span_file()};\n"
    "    FILE *log = fopen(getenv(\"LOG\"), \"a\");\n"
    "    fprintf(log, \"%s %s\\n\", CONFIGURED ? CONFIGURED : \"\", getcwd(here, sizeof here));\n"
    "    for (int i = 0; i < 3; i++)\n"
    "        if (*paths[i] == '/' && strncmp(paths[i], here, strlen(here)))\n"
    "            fprintf(log, \"foreign %s\\n\", paths[i]);\n"
    "    fclose(log);\n"
    "    return !(holds(1, 3, 3) && holds(1, 3, 1) && !holds(1, 3, 4) && !holds(1, 3, 0));\n}\n";

static const char *lay_out(const char *folder) {
    Arena *arena = test_arena();
    const char *project = path_join(arena, folder, "code/project");
    const char *log = folder_put(arena, folder, "log", "");
    folder_put(arena, project, "../beside.c", "int beside;\n");
    folder_put(arena, project, "src/span.c", span);
    folder_put(arena, project, "test.c", test);
    folder_put(arena, project, "darn.yml", format(arena, "allow: {writes: ['%s']}\n", log));
    assert_ok(folder_make(arena, path_join(arena, folder, "temporary")));
    setenv("LOG", log, 1);
    setenv("DARN_CACHE", path_join(arena, folder, "cache"), 1);
    setenv("DARN_WORKSPACE", "copy", 1);
    return project;
}

// Every run has one TMPDIR, as a user's runs do.
#define darn_in(folder, project, ...)                                                              \
    launch((Launch){project, WORDS("env", format(test_arena(), "TMPDIR=%s/temporary", folder),     \
                                   DARN_BINARY, __VA_ARGS__)})

static void assert_repaired_in_two_trees(const char *folder, const char *project) {
    Ran fix = darn_in(folder, project, "fix", "--json", "--no-vetting", "--jobs", "2", "--edits=1");
    assert_status(fix, 0);
    assert_contains(darn_field(fix.json, "/patches/0/diff"), "value <= high");
    assert_field(fix.json, "/notes", "[]");
    const char *log = folder_get(test_arena(), folder, "log");
    assert_contains(log, "/0000/");
    assert_contains(log, "/0001/");
    if (strstr(log, "foreign"))
        fail_msg("%.300s", strstr(log, "foreign"));
}

static void each_lane_runs_its_own_build(void **state) {
    const char *folder = *state;
    Arena *arena = test_arena();
    const char *project = lay_out(folder);
    folder_put(arena, project, "Makefile", format(arena, makefile, project));
    assert_status(launch((Launch){project, WORDS("make")}), 0);
    assert_repaired_in_two_trees(folder, project);
}

static void a_cached_build_serves_another_copy(void **state) {
    const char *folder = *state;
    Arena *arena = test_arena();
    const char *project = lay_out(folder);
    folder_put(arena, project, "CMakeLists.txt", cmake);
    assert_status(darn_in(folder, project, "check"), 1);
    Str first = str_before(str_of(folder_get(arena, folder, "log")), " ");
    assert_int_equal(first.size, 16);
    assert_repaired_in_two_trees(folder, project);
    Strs lines = str_split(arena, str_of(folder_get(arena, folder, "log")), '\n');
    array_each (line, &lines)
        assert_same(str_before(*line, " "), first);
    folder_put(arena, project, "../beside.c", "#error it has changed\n");
    assert_status(darn_in(folder, project, "check"), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(each_lane_runs_its_own_build),
        test_in_folder(a_cached_build_serves_another_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
