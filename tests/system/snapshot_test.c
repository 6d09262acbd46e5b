// One worker serves all the trials of a C program that maps memory or has large arrays, and each
// trial finds the memory as the first did.
#include "oracle/session.h"
#include "support/expect.h"

// It prints whether it shares its parent's memory, which is when that has its newest mapping too.
static const char program[] =
    "#include <locale.h>\n#include <pthread.h>\n#include <stdio.h>\n#include <string.h>\n"
    "#include <sys/mman.h>\n#include <unistd.h>\n"
    "static int large[4 << 20];\n"
    "static void *spin(void *unused) { for (;;) __sync_fetch_and_add(&large[7], 1); }\n"
    "static long pages(int process) {\n"
    "    char path[64]; long size = 0;\n"
    "    sprintf(path, \"/proc/%d/statm\", process);\n"
    "    fscanf(fopen(path, \"r\"), \"%ld\", &size);\n"
    "    return size;\n"
    "}\n"
    "int main(void) {\n"
    "    int left = large[7] + large[2 << 20]++ + large[(4 << 20) - 1]++;\n"
    "    char *mapped = mmap(NULL, 1 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
    "    pthread_t thread;\n"
    "    setlocale(LC_ALL, \"C.UTF-8\");\n"
    "    left += pthread_create(&thread, NULL, spin, NULL);\n"
    "    int shares = pages(getpid()) == pages(getppid());\n"
    "    printf(\"left %d, shares %d, worker %d, at %p\", left, shares, getppid(), mapped);\n"
    "    return 0;\n"
    "}\n";

static void mapped_memory_is_taken_back(void **state) {
    Arena *arena = test_arena();
    folder_put(arena, *state, "main.c", program);
    folder_put(arena, *state, "darn.yml", "subject:\n  program: main.c\ncases: cases\n");
    folder_put(arena, *state, "cases/1.in", "");
    folder_put(arena, *state, "cases/1.out", "");
    setenv("CFLAGS", "-pthread", 1);
    Config config;
    Stop *stop = NULL;
    Session *session;
    assert_ok(config_load(arena, &(Flags){.folder = *state}, &config));
    assert_ok(stop_open(arena, &stop));
    assert_ok(session_open(arena, &(SessionOptions){&config, 1, stop, .lanes = 1}, &session));
    Lane *lane = session_lane(session, 0);
    Build build = {.switched = true};
    assert_ok(session_build_variant(session, lane, arena, &build));
    Trial trial = {&build, .probe = &(Probe){"empty"}, .step_limit = UINT64_MAX, .seconds = 20,
                   .output_limit = 1024};
    Outcome first;
    assert_ok(lane_run(lane, arena, &trial, false, &first));
    assert_contains(str_terminated(arena, first.output), "left 0, shares 1,");
    for (size_t i = 0; i < 20; i++) {
        Outcome later;
        assert_non_null(lane->worker);
        assert_ok(lane_run(lane, arena, &trial, false, &later));
        assert_same(later.output, first.output);
    }
    session_close(session);
    stop_close(stop);
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(mapped_memory_is_taken_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
