// Whatever befalls darn, it gives a right result or a clear error, harms nothing and leaves
// nothing. The argument `all` makes the seeded samples of faults and kills larger.
#include "base/random.h"
#include "os/file.h"
#include "os/kernel.h"
#include "os/process_tree.h"
#include "support/faults.h"
#include "support/ordeal.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIX "fix", "--json", "--first", "--no-vetting"

enum {
    FEW_FAULTS = 2,
    MANY_FAULTS = 40,
    FEW_KILLINGS = 1,
    MANY_KILLINGS = 15,
    LONGEST_PAUSE = 400000,
    SURVIVED_KILLS = 7, // in one run, wherever they fall
};

static Ordeal ordeal;

// Returns whether it is the result. With --apply the slip is then put back.
static bool assert_right_or_clear(Ran ran) {
    if (ran.status == 2 || ran.status == 3) {
        assert_true(*darn_field(ran.json, "/error/message") &&
                    *darn_field(ran.json, "/error/hint"));
        ordeal_assert_unharmed(&ordeal);
        return false;
    }
    assert_status(ran, 0);
    assert_field(ran.json, "/status", "fixed");
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "+    if (age >= 18)");
    if (strcmp(darn_field(ran.json, "/applied"), "1") == 0) {
        const char *text = folder_get(test_arena(), ordeal.root, "main.c");
        const char *mend = strstr(text, ">= 18");
        assert_non_null(mend);
        FILE *file = fopen(path_join(test_arena(), ordeal.root, "main.c"), "we");
        fprintf(file, "%.*s>%s", (int)(mend - text), text, mend + 2);
        fclose(file);
    }
    ordeal_assert_unharmed(&ordeal);
    return true;
}

static FaultPlan fail_call(size_t number, Ran *ran) {
    Arena *arena = test_arena();
    const char *path = path_join(arena, ordeal.folder, "plan");
    FaultPlan plan = {number};
    assert_ok(file_write(arena, path, (Str){(const char *)&plan, sizeof plan}));
    assert_int_equal(chown(path, ordeal.way & WAY_NOBODY ? NOBODY : geteuid(), (gid_t)-1), 0);
    setenv(FAULT_VARIABLE, path, 1);
    *ran = ordeal_run(&ordeal, WORDS(FIX, "--apply", "--jobs", "1"));
    Str bytes;
    assert_ok(file_read(arena, path, sizeof plan, &bytes));
    memcpy(&plan, bytes.data, sizeof plan);
    return plan;
}

static void a_system_call_fails(void **state) {
    (void)state;
    ordeal.binary = DARN_BINARY "_faulty";
    Ran ran;
    FaultPlan whole = fail_call(0, &ran);
    size_t calls = whole.calls;
    assert_true(assert_right_or_clear(ran));
    Random random = {ordeal.way};
    size_t faults = 0;
    size_t results = 0;
    for (size_t i = 0; i < (ordeal.is_thorough ? MANY_FAULTS : FEW_FAULTS); i++) {
        FaultPlan plan = fail_call(1 + random_below(&random, calls), &ran);
        printf("call %zu of %zu, %s: status %d\n", plan.failing, calls, plan.name, ran.status);
        faults += plan.name[0] != '\0';
        results += assert_right_or_clear(ran) && plan.name[0];
    }
    printf("%zu faults: %zu right results, %zu clear errors\n", faults, results, faults - results);
    assert_true(faults > 0);
}

static bool has_ended(pid_t darn) {
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)darn, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid;
}

static bool is_named(pid_t process, const char *names) {
    KernelFile file;
    kernel_file_open(&file, "/proc/%d/comm", process);
    const char *name = kernel_file_next(&file, '\n');
    close(file.file);
    return name && str_is_one_of(str_of(name), names);
}

static bool add_process(void *list, pid_t process) {
    array_push(test_arena(), (Indexes *)list, (size_t)process);
    return true;
}

// The reapers, the commands and workers, and with `has_inits` the init processes.
static Indexes workers_of(pid_t darn, bool has_inits) {
    Indexes family = {0};
    Indexes workers = {0};
    process_tree_visit(darn, add_process, &family);
    array_each (process, &family) {
        if (is_named((pid_t)*process, "darn-init darn-reaper"))
            process_visit_children((pid_t)*process, add_process, &workers);
        if (has_inits && is_named((pid_t)*process, "darn-init"))
            add_process(&workers, (pid_t)*process);
    }
    return workers;
}

// Each kill leaves a byte in a file.
static void kill_workers(const Ordeal *own, pid_t darn) {
    Random random = {own->seed};
    FILE *tally = fopen(path_join(test_arena(), own->folder, "kills"), "ae");
    for (size_t pause = LONGEST_PAUSE / 16; tally && !has_ended(darn);) {
        usleep((useconds_t)random_below(&random, pause));
        Indexes workers = workers_of(darn, own->seed % 5 == 4);
        if (workers.count &&
            kill((pid_t)workers.items[random_below(&random, workers.count)], SIGKILL) == 0) {
            fputc('x', tally);
            fflush(tally);
            pause = MIN(pause * 2, (size_t)LONGEST_PAUSE);
        }
    }
}

static void workers_are_killed_at_random(void **state) {
    (void)state;
    ordeal.meddle = kill_workers;
    size_t runs = ordeal.is_thorough ? MANY_KILLINGS : FEW_KILLINGS;
    size_t results = 0;
    size_t kills = 0;
    for (size_t run = 0; run < runs; run++) {
        ordeal.seed = ordeal.way * runs + run;
        bool is_right = assert_right_or_clear(ordeal_run(&ordeal, WORDS(FIX, "--jobs", "2")));
        size_t before = kills;
        kills = strlen(folder_get(test_arena(), ordeal.folder, "kills"));
        assert_true(is_right || kills - before > SURVIVED_KILLS);
        results += is_right;
    }
    printf("%zu kills in %zu runs: %zu right results, %zu clear errors\n", kills, runs, results,
           runs - results);
    assert_true(kills > 0);
}

static bool lacks_reaper(void *context, pid_t process) {
    (void)context;
    return !is_named(process, "darn-reaper");
}

static void kill_boxes_during_the_search(const Ordeal *own, pid_t darn) {
    while (!has_ended(darn) && process_tree_visit(darn, lacks_reaper, NULL))
        usleep(1000);
    Indexes family = {0};
    process_tree_visit(darn, add_process, &family);
    array_each (process, &family)
        if (is_named((pid_t)*process, "darn-init") && kill((pid_t)*process, SIGKILL) == 0)
            folder_put(test_arena(), own->folder, "kills", "x");
}

static void killed_boxes_are_started_again(void **state) {
    (void)state;
    ordeal.meddle = kill_boxes_during_the_search;
    assert_true(assert_right_or_clear(ordeal_run(&ordeal, WORDS(FIX, "--jobs", "2"))));
    assert_non_null(folder_get(test_arena(), ordeal.folder, "kills"));
}

// gcc outlives its compiler proper, which the kernel would choose for want of memory.
static Ran fix_with_wrapper(const char *script) {
    folder_put(test_arena(), ordeal.root, "wrapper.sh", script);
    ordeal_configure(&ordeal, "");
    setenv("CC", "gcc -wrapper sh,wrapper.sh", 1);
    Ran ran = ordeal_run(&ordeal, WORDS(FIX, "--jobs", "1"));
    unsetenv("CC");
    return ran;
}

static void a_killed_compiler_is_no_compile_error(void **state) {
    (void)state;
    assert_true(assert_right_or_clear(fix_with_wrapper(
        "[ -e \"$TMPDIR/killed\" ] && exec \"$@\"\n: >\"$TMPDIR/killed\"\nkill -9 $$\n")));
    Ran ran = fix_with_wrapper("kill -9 $$\n");
    assert_false(assert_right_or_clear(ran));
    assert_contains(darn_field(ran.json, "/error/message"), "keeps killing");
}

// The seed is the signal.
static void signal_during_the_search(const Ordeal *own, pid_t darn) {
    while (!has_ended(darn) && process_tree_visit(darn, lacks_reaper, NULL))
        usleep(1000);
    kill(darn, (int)own->seed);
}

static void darn_is_interrupted_or_killed(void **state) {
    (void)state;
    ordeal.meddle = signal_during_the_search;
    // With a case that cannot pass, the search does not end before the signal.
    folder_put(test_arena(), ordeal.root, "cases/18.out", "no edit prints this\n");
    ordeal_aim_the_slip(&ordeal, false);
    const int signals[] = {SIGINT, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        ordeal.seed = (uint64_t)signals[i];
        assert_status(ordeal_run(&ordeal, WORDS(FIX, "--apply")), 128 + signals[i]);
        ordeal_assert_unharmed(&ordeal);
    }
}

// From too small for darn's runtime to large enough for all.
static void the_disk_is_full(void **state) {
    (void)state;
    size_t results = 0;
    size_t runs = 0;
    for (size_t size = 32; size <= 8192; size += ordeal.is_thorough ? size / 4 : 3 * size, runs++) {
        ordeal.disk = format(test_arena(), "size=%zuk,mode=1777", size);
        Ran ran = ordeal_run(&ordeal, WORDS(FIX, "--jobs", "1"));
        if (assert_right_or_clear(ran))
            results++;
        else
            assert_contains(darn_field(ran.json, "/error/hint"), "TMPDIR");
    }
    assert_in_range(results, 1, runs - 1);
}

static void run_a_second_darn(const Ordeal *own, pid_t darn) {
    (void)darn;
    pid_t second = fork();
    if (second == 0) {
        if (freopen("/dev/null", "w", stdout) && chdir(own->root) == 0)
            execl(own->program, "darn", FIX, NULL);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    if (waitpid(second, &status, 0) != second || status != 0)
        abort();
}

static void two_darns_share_a_project(void **state) {
    (void)state;
    ordeal.meddle = run_a_second_darn;
    ordeal_aim_the_slip(&ordeal, false);
    assert_true(assert_right_or_clear(ordeal_run(&ordeal, WORDS(FIX))));
}

static void the_kernel_refuses_layers(void **state) {
    (void)state;
    ordeal.lacks = WITHOUT_NAMESPACES | WITHOUT_SECCOMP;
    ordeal_aim_the_slip(&ordeal, false);
    Ran fix = ordeal_run(&ordeal, WORDS(FIX));
    assert_true(assert_right_or_clear(fix));
    assert_contains(fix.errors, "candidates are bounded");
    assert_contains(ordeal_run(&ordeal, WORDS("doctor")).output, "can reach the network");

    ordeal.lacks |= WITHOUT_LANDLOCK;
    fix = ordeal_run(&ordeal, WORDS(FIX));
    assert_false(assert_right_or_clear(fix));
    assert_contains(darn_field(fix.json, "/error/hint"), "--unconfined");
    assert_status(ordeal_run(&ordeal, WORDS("doctor")), 1);
    Ran doctor = ordeal_run(&ordeal, WORDS("doctor", "--json", "--unconfined"));
    assert_status(doctor, 0);
    assert_field(doctor.json, "/confinement/weaker/0/promise", "nothing is lost");
    assert_contains(darn_field(doctor.json, "/confinement/weaker/0/how"), "all your files");

    // This shows too that the hazard is real.
    ordeal_aim_the_slip(&ordeal, true);
    ordeal_run(&ordeal, WORDS("check", "--unconfined"));
    assert_false(file_exists(ordeal.outside));
}

#define MISHAP(test)                                                                               \
    { #test, "deletes_files", test }
// For those that run darn many times.
#define LIGHT_MISHAP(test)                                                                         \
    { #test, "writes_temporary_files", test }

int main(int count, char **arguments) {
    const OrdealTest tests[] = {
        LIGHT_MISHAP(a_system_call_fails),
        LIGHT_MISHAP(workers_are_killed_at_random),
        LIGHT_MISHAP(the_disk_is_full),
        MISHAP(darn_is_interrupted_or_killed),
        MISHAP(two_darns_share_a_project),
        MISHAP(the_kernel_refuses_layers),
        LIGHT_MISHAP(killed_boxes_are_started_again),
        LIGHT_MISHAP(a_killed_compiler_is_no_compile_error),
    };
    return ordeal_run_tests(tests, COUNT_OF(tests), &ordeal, count, arguments);
}
