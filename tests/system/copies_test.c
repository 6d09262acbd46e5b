// Projects in plain copies, each at a path of its own. The C project's build records that path in
// every way that it can, and its test passes only where all of them name the tree that it runs in.
#include "engine/run.h"
#include "os/file.h"
#include "support/darn.h"
#include "support/machine.h"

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
    "        if (strncmp(paths[i], here, strlen(here)))\n"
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
    setenv("LOG", log, 1);
    setenv("DARN_CACHE", path_join(arena, folder, "cache"), 1);
    setenv("DARN_WORKSPACE", "copy", 1);
    return project;
}

static EngineRun *start(const char *project) {
    Arena *arena = test_arena();
    Config *config = NEW(arena, Config);
    EngineRequest *request = NEW(arena, EngineRequest);
    EngineRun *run = NEW(arena, EngineRun);
    assert_ok(config_load(arena, &(Flags){.folder = project}, config));
    *request = (EngineRequest){config, .jobs = 2};
    assert_ok(stop_open(arena, &request->stop));
    assert_ok(engine_run_start(arena, request, run));
    return run;
}

static void finish(EngineRun *run) {
    engine_run_close(run);
    stop_close(run->request->stop);
}

// The second lane starts from the first one's builds, plain and switched, and must pass with an
// edit that the first does not have at that time.
static void assert_lanes_are_apart(const char *folder, const char *project) {
    Arena *arena = test_arena();
    EngineRun *run = start(project);
    const Session *session = run->session;
    assert_int_equal(session_lane_count(session), 2);
    assert_true(session_was_failing(session, 0));
    Source right = {"src/span.c", str_replace(arena, str_of(span), STR("< high"), STR("<= high"))};
    Examination plain;
    assert_ok(session_examine(session, session_lane(session, 1), arena, (Sources){&right, 1},
                              (Indexes){&(size_t){0}, 1}, false, &plain));
    assert_int_equal(plain.judgements[0].verdict, VERDICT_PASS);
    Build switched = {{&right, 1}, .switched = true};
    assert_ok(session_build_variant(session, session_lane(session, 0), arena, &switched));
    assert_ok(session_build_variant(session, session_lane(session, 0), arena, &(Build){0}));
    Trial trial = {&switched, .probe = session_probe(session, 0), .step_limit = UINT64_MAX,
                   .seconds = 60, .output_limit = 1 << 16};
    Outcome outcome;
    assert_ok(lane_run(session_lane(session, 1), arena, &trial, false, &outcome));
    assert_true(outcome_succeeded(&outcome));
    finish(run);
    const char *log = folder_get(arena, folder, "log");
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
    assert_lanes_are_apart(folder, project);
}

static void a_cached_build_serves_another_copy(void **state) {
    const char *folder = *state;
    Arena *arena = test_arena();
    const char *project = lay_out(folder);
    folder_put(arena, project, "CMakeLists.txt", cmake);
    finish(start(project));
    Str first = str_before(str_of(folder_get(arena, folder, "log")), " ");
    assert_int_equal(first.size, 16);
    assert_lanes_are_apart(folder, project);
    Strs lines = str_split(arena, str_of(folder_get(arena, folder, "log")), '\n');
    array_each (line, &lines)
        assert_same(str_before(*line, " "), first);
    folder_put(arena, project, "../beside.c", "int other;\n");
    folder_put(arena, folder, "log", "");
    finish(start(project));
    assert_false(str_contains(str_of(folder_get(arena, folder, "log")), first));
}

static void a_javascript_build_names_the_lane_that_has_it(void **state) {
    Arena *arena = test_arena();
    const char *project = path_join(arena, *state, "project");
    folder_put(arena, project, "package.json", "{\"scripts\": {\"test\": \"node --test\"}}");
    folder_put(arena, project, "darn.yml",
               "tests: {build: 'rm old && printf %s \"$PWD\" >where'}\n");
    folder_put(arena, project, "old", "");
    folder_put(arena, project, "one.js", "exports.one = 1;\n");
    folder_put(arena, project, "one.test.js", "require('node:test')('a', () => {});\n");
    setenv("DARN_WORKSPACE", "copy", 1);
    setenv("DARN_CACHE", "", 1);
    EngineRun *run = start(project);
    Build build = {0};
    Box *other = session_lane(run->session, 1)->box;
    assert_ok(session_build_variant(run->session, session_lane(run->session, 0), arena, &build));
    assert_ok(
        session_runner(run->session)->restore(arena, session_target(run->session), other, &build));
    assert_string_equal(folder_get(arena, box_tree(other), "where"), box_tree(other));
    assert_null(folder_get(arena, box_tree(other), "old"));
    finish(run);
}

static void tests_that_take_a_port_get_one_lane(void **state) {
    const char *folder = *state;
    Arena *arena = test_arena();
    const char *project = lay_out(folder);
    folder_put(arena, project, "Makefile", format(arena, makefile, project));
    folder_put(arena, project, "../beside.c",
               "#include <arpa/inet.h>\n__attribute__((constructor)) static void serve(void) {\n"
               "    struct sockaddr_in at = {AF_INET, htons(23917), {htonl(INADDR_LOOPBACK)}};\n"
               "    bind(socket(AF_INET, SOCK_STREAM, 0), (void *)&at, sizeof at);\n}\n");
    EngineRun *run = start(project);
    assert_int_equal(session_lane_count(run->session), 1);
    finish(run);
}

// pytest's record and the bulk of the tests have test_b run beside the whole suite, whose test_a
// then finds the port taken.
static void a_suite_that_lost_its_port_runs_again(void **state) {
    static const char serving[] =
        "import socket, time\ndef test_it():\n    time.sleep(%d)\n"
        "    with socket.socket() as own:\n"
        "        own.bind(('127.0.0.1', 23918))\n        time.sleep(%d)\n";
    Arena *arena = test_arena();
    folder_put(arena, *state, "one.py", "ONE = 1\n");
    folder_put(arena, *state, "tests/test_a.py", format(arena, serving, 1, 0));
    folder_put(arena, *state, "tests/test_b.py", format(arena, serving, 0, 2));
    folder_put(arena, *state, "tests/bulk.py", format(arena, "# %0150000d\n", 0));
    folder_put(arena, *state, ".pytest_cache/v/cache/lastfailed",
               "{\"tests/test_b.py::test_it\": true}");
    Ran fix = launch((Launch){*state,
                              WORDS("env", "DARN_WORKSPACE=copy", "DARN_CACHE=", DARN_BINARY, "fix",
                                    "--json", "--jobs", "2"),
                              release_paths("PATH=" SYSTEM_PROGRAMS)});
    assert_field(fix.json, "/status", "passing");
    assert_field(fix.json, "/baseline/failing", "[]");
    // The suite twice, and test_b if that came to its end.
    assert_in_range(strtol(darn_field(fix.json, "/stats/executions"), NULL, 10), 4, 5);
}

static bool enter_container(const void *context) {
    (void)context;
    return machine_refuse(WITHOUT_NAMESPACES);
}

static void doctor_names_a_seccomp_profile(void **state) {
    unsetenv("DARN_WORKSPACE");
    Ran ran = launch(
        (Launch){*state, WORDS(DARN_BINARY, "doctor", "--json"), .prepare = enter_container});
    assert_contains(darn_field(ran.json, "/confinement/why_copy"), "seccomp profile");
    assert_contains(darn_field(ran.json, "/confinement/remedy"), "seccomp=unconfined");
    ran = launch((Launch){*state, WORDS(DARN_BINARY, "doctor"), .prepare = enter_container});
    assert_contains(ran.output, "for an overlay, start the container with");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(each_lane_runs_its_own_build),
        test_in_folder(a_cached_build_serves_another_copy),
        test_in_folder(a_javascript_build_names_the_lane_that_has_it),
        test_in_folder(tests_that_take_a_port_get_one_lane),
        test_in_folder(a_suite_that_lost_its_port_runs_again),
        test_in_folder(doctor_names_a_seccomp_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
