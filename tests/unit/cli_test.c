// The commands, each run in a process of its own against a scripted engine. The engine's functions
// are defined here, so the linker takes none of the real ones. A program's name is its script.
#include "cli/cli.h"
#include "engine/engine.h"
#include "os/file.h"
#include "support/expect.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NAP_MICROSECONDS = 2000, MOST_NAPS = 30000 };

static Arena *arena;
static const char *out, *errors;

static void await_file(const char *folder, const char *name) {
    for (int naps = 0; !file_exists(path_join(arena, folder, name)); naps++) {
        assert_true(naps < MOST_NAPS);
        usleep(NAP_MICROSECONDS);
    }
}

static void act_out(const EngineRequest *request, Str script) {
    const char *root = request->config->root;
    if (str_is(script, "crash.c"))
        abort();
    if (str_is(script, "first.c")) // ends only after the next one has run
        await_file(root, "fixed.c.ran");
    folder_put(arena, root, format(arena, "%s.ran", script.data), "");
    while (str_is(script, "slow.c") && !stop_is_due(request->stop))
        usleep(NAP_MICROSECONDS);
}

Error *engine_fix(Arena *job, const EngineRequest *request, const FixOptions *options,
                  FixResult *result) {
    Str script = str_of(request->config->programs.items[0]);
    if (str_is(script, "broken.c"))
        return error_new(job, ERROR_PROJECT, "mend it", "broken.c:1: does not build");
    *result = (FixResult){.status = str_is(script, "partial.c") ? FIX_PARTIAL : FIX_FIXED,
                          .baseline = {.runner = "C program", .noun = "case", .total = 1}};
    Patch patch = {.summary = "mend", .path = script.data, .line = 1};
    array_push(job, &patch.files, (ChangedFile){script.data, STR("old\n"), STR("new\n")});
    array_push(job, &result->patches, patch);
    array_push(job, &result->notes,
               format(job, "top %zu, search %g, jobs %zu, cases %s", options->top,
                      options->search_seconds, request->jobs, request->config->cases));
    if (request->listener.on_baseline) {
        request->listener.on_baseline(request->listener.context, &result->baseline);
        request->listener.on_progress(request->listener.context, "searching", &result->stats);
        request->listener.on_patches(request->listener.context, &(Patches){&patch, 1},
                                     &result->stats);
    }
    act_out(request, script);
    result->cut_short = stop_is_due(request->stop);
    return NULL;
}

Error *engine_apply(Arena *job, const Config *config, const Patch *patch) {
    return file_write(job, path_join(job, config->root, patch->path), patch->files.items[0].after);
}

Error *engine_check(Arena *job, const EngineRequest *request, const CheckOptions *options,
                    CheckResults *results) {
    (void)request;
    array_each (patch, &options->patches) {
        CheckResult result = {.patch = *patch, .total = 1, .noun = "case"};
        if (strcmp(*patch, "good") != 0) {
            ErrorKind kind = strcmp(*patch, "stale") == 0 ? ERROR_INPUT : ERROR_PROJECT;
            result.verdict = CHECK_INVALID;
            result.invalid = error_new(job, kind, "mend it", "%s is bad", *patch);
        }
        array_push(job, results, result);
    }
    return NULL;
}

Error *engine_locate(Arena *job, const EngineRequest *request, LocateResult *result) {
    (void)request;
    result->baseline = (Baseline){.runner = "C program", .noun = "case", .total = 1};
    array_push(job, &result->baseline.failing, "1");
    for (uint32_t line = 1; line <= 2; line++)
        array_push(job, &result->lines, (SuspiciousLine){"x.c", line, STR("f();"), 1, 1, 0});
    return NULL;
}

Error *engine_diagnose(Arena *job, const EngineRequest *request, Diagnosis *diagnosis) {
    if (!request->config->cases)
        diagnosis->problem = error_new(job, ERROR_PROJECT, "add some", "there are no tests");
    array_push(job, &diagnosis->tools, (LanguageTool){"cc", NULL, "builds C"});
    return NULL;
}

Error *engine_detect(Arena *job, const EngineRequest *request, Diagnosis *diagnosis) {
    return engine_diagnose(job, request, diagnosis);
}

static pid_t start(const char *folder, const char *line) {
    Str files = STR("fixed.c first.c partial.c broken.c crash.c slow.c tests/1.in own/p.c");
    for (Str file; str_next(&files, ' ', &file);)
        folder_put(arena, folder, str_terminated(arena, file), "old\n");
    Strings words = {0};
    for (Str rest = str_of(line), word; str_next(&rest, ' ', &word);)
        array_push(arena, &words, str_terminated(arena, word));
    pid_t pid = fork();
    if (pid == 0) {
        int flags = O_WRONLY | O_CREAT | O_TRUNC;
        if (chdir(folder) != 0 || dup2(open("stdout", flags, 0600), STDOUT_FILENO) < 0 ||
            dup2(open("stderr", flags, 0600), STDERR_FILENO) < 0)
            _exit(127);
        crash_catch();
        _exit(cli_run(words));
    }
    return pid;
}

// Returns the exit status, or minus the signal.
static int finish(const char *folder, pid_t pid) {
    int status;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    out = folder_get(arena, folder, "stdout");
    errors = folder_get(arena, folder, "stderr");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static int run(const char *folder, const char *line) {
    return finish(folder, start(folder, line));
}

static int interrupt(const char *folder, const char *line, int signal) {
    pid_t pid = start(folder, line);
    await_file(folder, "slow.c.ran");
    kill(pid, signal);
    return finish(folder, pid);
}

static const char *line_of_output(size_t number) {
    Strs lines = text_lines(arena, str_of(out));
    return number <= lines.count ? str_terminated(arena, lines.items[number - 1]) : NULL;
}

static void results_and_messages_go_their_own_ways(void **state) {
    assert_int_equal(run(*state, "fix fixed.c --cases tests --extract (a)"), 0);
    assert_contains(out, "top 3, search 60,");
    assert_contains(out, "apply with: darn fix fixed.c --cases tests --extract '(a)' --apply\n");
    assert_string_equal(errors, "found   C program, 1 case, none failing\n"
                                "patch   mend at fixed.c:1 (provisional, after 0.0 s)\n"
                                "   -old\n   +new\n");
    assert_null(strchr(out, '\033'));
    assert_string_equal(folder_get(arena, *state, "fixed.c"), "old\n");
}

static void errors_have_their_status_and_json(void **state) {
    assert_int_equal(run(*state, "fix --nonsense --json"), 2);
    assert_contains(out, "{\"schema\":1,\"error\":{\"message\":\"unknown flag");
    assert_int_equal(run(*state, "fix broken.c --cases tests"), 3);
    assert_string_equal(out, "");
    assert_string_equal(errors, "error   broken.c:1: does not build\nhint    mend it\n");
    assert_int_equal(run(*state, "--version"), 0);
    assert_string_equal(out, "darn " DARN_VERSION "\n");
}

static void a_result_that_cannot_be_written_is_an_error(void **state) {
    assert_int_equal(symlink("/dev/full", path_join(arena, *state, "stdout")), 0);
    int status;
    waitpid(start(*state, "fix fixed.c --cases tests"), &status, 0);
    assert_int_equal(WEXITSTATUS(status), 2);
    assert_contains(folder_get(arena, *state, "stderr"), "cannot write the result");
}

static void a_partial_patch_is_applied_and_exits_1(void **state) {
    assert_int_equal(run(*state, "fix partial.c --cases tests --apply"), 1);
    assert_contains(out, "applied patch 1 to partial.c\n");
    assert_string_equal(folder_get(arena, *state, "partial.c"), "new\n");
}

static void applying_a_missing_patch_loses_nothing(void **state) {
    assert_int_equal(run(*state, "fix fixed.c --cases tests --apply=5 --json"), 2);
    assert_contains(out, "\"summary\":\"mend\"");
    assert_contains(out, "top 5");
    assert_contains(out, "\"error\":{\"message\":\"--apply=5 names no patch");
    assert_string_equal(folder_get(arena, *state, "fixed.c"), "old\n");
}

static void the_budget_ends_the_search(void **state) {
    assert_int_equal(run(*state, "fix slow.c --cases tests --budget 0.05 --json"), 0);
    assert_contains(out, "search 0,");
    assert_contains(out, "\"cut_short\":true");
}

static void an_interrupted_fix_prints_and_does_not_apply(void **state) {
    assert_int_equal(interrupt(*state, "fix slow.c --cases tests --json --apply", SIGINT), 130);
    assert_contains(out, "\"summary\":\"mend\"");
    assert_string_equal(folder_get(arena, *state, "slow.c"), "old\n");
}

static void a_crash_exits_70_unless_a_sanitizer_reports_it(void **state) {
    int status = run(*state, "fix crash.c --cases tests");
#ifdef __SANITIZE_ADDRESS__
    assert_int_equal(status, -SIGABRT);
#else
    assert_int_equal(status, 70);
    assert_contains(errors, "this is a bug in darn");
#endif
}

static void check_judges_every_patch(void **state) {
    assert_int_equal(run(*state, "check good"), 0);
    assert_int_equal(run(*state, "check good unbuildable"), 1);
    assert_string_equal(out, "pass    good: 1 case\ninvalid unbuildable: does not build\n");
    assert_contains(errors, "unbuildable is bad");
    assert_int_equal(run(*state, "check stale good --json"), 2);
    assert_contains(out, "{\"patch\":\"good\",\"verdict\":\"pass\",\"failed_tests\":[],");
    assert_contains(out, "\"violated_relations\":[]");
    assert_contains(out, "\"cut_short\":false,\"error\":{\"message\":\"stale is bad\"");
}

static void locate_and_doctor_report(void **state) {
    assert_int_equal(run(*state, "locate --top 1"), 0);
    assert_contains(out, "x.c:1  f();\n   and 1 more");
    assert_int_equal(run(*state, "locate --json"), 0);
    assert_contains(out, "{\"file\":\"x.c\",\"line\":2,");
    assert_int_equal(run(*state, "doctor"), 1);
    assert_contains(out, "missing cc: builds C\n");
    assert_contains(out, "problem there are no tests\n");
    assert_int_equal(run(*state, "doctor fixed.c --cases tests --json"), 0);
    assert_contains(out, "\"problem\":null");
}

static void a_batch_keeps_its_order_and_outlives_bad_paths(void **state) {
    assert_int_equal(run(*state, "batch first.c crash.c gone.c broken.c fixed.c --cases tests -j2"),
                     1);
    assert_contains(line_of_output(1), "\"path\":\"first.c\",\"status\":\"fixed\"");
    assert_contains(line_of_output(1), "search 10, jobs 1,");
    assert_contains(line_of_output(2), "\"path\":\"crash.c\",\"status\":\"error\"");
    assert_contains(line_of_output(3), "gone.c does not exist");
    assert_contains(line_of_output(4), "broken.c:1: does not build");
    assert_contains(line_of_output(5), "\"path\":\"fixed.c\",\"status\":\"fixed\"");
    assert_null(line_of_output(6));
}

static void a_shard_takes_every_nth_path_and_shares_the_cores(void **state) {
    folder_put(arena, *state, "own/darn.yml", "subject: {program: p.c}\n");
    assert_int_equal(run(*state, "batch gone own gone fixed.c --shard 2/2 --cases tests -j5"), 0);
    assert_contains(line_of_output(1), format(arena, "jobs 3, cases %s/tests", (char *)*state));
    assert_contains(line_of_output(1), "\"file\":\"p.c\"");
    assert_contains(line_of_output(2), "jobs 2,");
    assert_int_equal(run(*state, "batch gone --shard 2/2"), 0);
    assert_string_equal(out, "");
}

static void an_interrupted_batch_prints_what_it_started(void **state) {
    assert_int_equal(interrupt(*state, "batch slow.c fixed.c --cases tests -j1", SIGTERM), 143);
    assert_contains(line_of_output(1), "\"cut_short\":true");
    assert_null(line_of_output(2));
}

// The batch leaves two orphans, which end in either order: the child that works on the PATH, and
// the sweeper, which must live on to remove the scratch folder.
static void children_die_with_a_killed_batch(void **state) {
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    assert_int_equal(interrupt(*state, "batch slow.c --cases tests --budget 30", SIGKILL),
                     -SIGKILL);
    size_t killed = 0;
    size_t finished = 0;
    for (int status; wait(&status) > 0;) {
        killed += WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
        finished += WIFEXITED(status) && WEXITSTATUS(status) == 0;
    }
    assert_int_equal(killed, 1);
    assert_int_equal(finished, 1);
}

// Whether the engine has seen the program since this was last asked.
static bool has_run(const char *folder, const char *program) {
    const char *mark = format(arena, "%s/%s.ran", folder, program);
    return unlink(mark) == 0;
}

static void a_batch_resumes_after_a_signal(void **state) {
    const char *line = "batch fixed.c slow.c partial.c --cases tests -j1 -o r.jsonl";
    assert_int_equal(interrupt(*state, line, SIGINT), 130);
    assert_contains(errors, "the same command goes on from here");
    assert_true(has_run(*state, "fixed.c") && has_run(*state, "slow.c"));
    assert_int_equal(run(*state, format(arena, "%s --budget 0.05 --json", line)), 1);
    assert_contains(errors, "kept    1 result from r.jsonl; 2 to do\n");
    assert_true(!has_run(*state, "fixed.c") && has_run(*state, "slow.c"));
    assert_string_equal(folder_get(arena, *state, "r.jsonl"), out);
    assert_contains(line_of_output(3), "\"path\":\"partial.c\"");
    // What the time cut short runs again only with more time.
    assert_int_equal(run(*state, format(arena, "%s --budget 0.05", line)), 1);
    assert_string_equal(out, "");
    assert_false(has_run(*state, "slow.c"));
    assert_int_equal(run(*state, format(arena, "%s --budget 0.06", line)), 1);
    assert_true(has_run(*state, "slow.c"));
}

static void a_results_file_may_be_cut_at_any_byte(void **state) {
    const char *line = "batch fixed.c partial.c --cases tests -j1 -o r.jsonl";
    assert_int_equal(run(*state, line), 1);
    const char *whole = folder_get(arena, *state, "r.jsonl");
    size_t first = strcspn(whole, "\n");
    const size_t cuts[] = {0, 1, 14, 60, first - 1, first, first + 1, first + 9, strlen(whole) - 2};
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        folder_put(arena, *state, "r.jsonl", format(arena, "%.*s", (int)cuts[i], whole));
        has_run(*state, "fixed.c");
        assert_int_equal(run(*state, line), 1);
        assert_int_equal(has_run(*state, "fixed.c"), cuts[i] < first);
        assert_string_equal(folder_get(arena, *state, "r.jsonl"), whole);
    }
}

static void only_what_has_changed_runs_again(void **state) {
    const char *odd = "caf\xe9.c";
    folder_put(arena, *state, odd, "first");
    folder_put(arena, *state, "withdrawn.c", "");
    run(*state, "batch caf\xe9.c fixed.c withdrawn.c --cases tests -o r.jsonl");
    assert_true(has_run(*state, odd) && has_run(*state, "fixed.c"));
    file_remove(path_join(arena, *state, "withdrawn.c"));
    const char *line = "batch partial.c fixed.c caf\xe9.c --cases tests -o r.jsonl --json";
    run(*state, line);
    assert_true(has_run(*state, "partial.c") && !has_run(*state, "fixed.c") &&
                !has_run(*state, odd));
    assert_contains(line_of_output(3), "\"path\":\"caf\\udce9.c\"");
    assert_contains(line_of_output(3), "\"number\":3,\"paths\":3,");
    assert_string_equal(folder_get(arena, *state, "r.jsonl"), out);
    folder_put(arena, *state, odd, "second");
    run(*state, line);
    assert_true(has_run(*state, odd) && !has_run(*state, "fixed.c"));
    folder_put(arena, *state, "tests/1.out", "new");
    run(*state, line);
    assert_true(has_run(*state, odd) && has_run(*state, "fixed.c"));
}

static void a_change_to_what_a_path_depends_on_runs_it_again(void **state) {
    static const char *const files[][3] = {
        // A file, its text, and the PATH that depends on it.
        {"a.c", "#include \"lib/outer.h\"\nf(\"words.txt\");", "a.c"},
        {"lib/outer.h", "#include \"../inner.inc\"\n#include <lib/angled.h>", "a.c"},
        {"inner.inc", "", "a.c"},
        {"lib/angled.h", "", "a.c"},
        {"words.txt", "", "a.c"},
        {"b.py", "import os, helper\nfrom kit.part import f", "b.py"},
        {"helper.py", "", "b.py"},
        {"kit/part.py", "", "b.py"},
        {"c.js", "require('./util')", "c.js"},
        {"util/index.js", "", "c.js"},
        {"own/Makefile", "CFLAGS = -I../common", "own/p.c"},
        {"common/shared.h", "", "own/p.c"},
        {"tests/more/2.in", "", "all"},
        {"tests/more/2.out", "", "all"},
        {"log.txt", "", "none"},
    };
    static const char *const programs[] = {"a.c", "b.py", "c.js", "own/p.c"};
    const char *line = "batch a.c b.py c.js own --cases tests -o r.jsonl";
    folder_put(arena, *state, "own/darn.yml", "subject: {program: p.c}\n");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        folder_put(arena, *state, files[i][0], files[i][1]);
    run(*state, line);
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        assert_true(has_run(*state, programs[i]));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        folder_put(arena, *state, files[i][0], format(arena, "%s\n\n", files[i][1]));
        run(*state, line);
        for (size_t at = 0; at < COUNT_OF(programs); at++)
            assert_int_equal(has_run(*state, programs[at]),
                             strcmp(files[i][2], "all") == 0 ||
                                 strcmp(files[i][2], programs[at]) == 0);
    }
}

static void files_among_the_cases_that_are_passed_over_are_named_once(void **state) {
    folder_put(arena, *state, "tests/1.out", "");
    folder_put(arena, *state, "tests/two.question", "");
    run(*state, "locate fixed.c --cases tests");
    assert_contains(errors, "two.question");
    run(*state, "batch fixed.c partial.c --cases tests");
    assert_contains(errors, "two.question");
    assert_null(strstr(strstr(errors, "two.question") + 1, "two.question"));
}

static void a_bad_output_is_refused_before_the_work(void **state) {
    run(*state, "batch partial.c --cases tests -o r.jsonl");
    const char *results = folder_get(arena, *state, "r.jsonl");
    folder_put(arena, *state, "later.jsonl", "{\"schema\":2,\"path\":\"a.c\"}\n");
    const char *bad[][2] = {
        {"-o gone/r.jsonl", "cannot write gone/r.jsonl"},
        {"--csv gone/r.csv", "cannot write gone/r.csv"},
        {"-o tests", "cannot write tests"},
        {"-o /dev/null", "not a regular file"},
        {"-o r.csv", "--csv r.csv"},
        {"-o first.c", "first.c:1 is not a result"},
        {"--csv first.c", "is not a CSV file that darn wrote"},
        {"-o new --csv ./new", "both name"},
        {"-o later.jsonl", "install a later darn"},
        {"-o r.jsonl", "partial.c, which is not among the PATHs"},
        {"partial.c -o r.jsonl --hint", "made with other flags"},
        {"--hint --apply", "--hint"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(run(*state, format(arena, "batch fixed.c --cases tests %s", bad[i][0])),
                         2);
        assert_contains(errors, bad[i][1]);
        assert_false(has_run(*state, "fixed.c"));
        assert_string_equal(folder_get(arena, *state, "first.c"), "old\n");
        assert_string_equal(folder_get(arena, *state, "r.jsonl"), results);
    }
}

static void two_batches_do_not_share_a_file(void **state) {
    pid_t first = start(*state, "batch slow.c --cases tests -o r.jsonl");
    await_file(*state, "slow.c.ran");
    assert_int_equal(run(*state, "batch slow.c --cases tests -o r.jsonl"), 2);
    assert_contains(errors, "another darn is writing r.jsonl");
    kill(first, SIGTERM);
    assert_int_equal(finish(*state, first), 143);
}

static void merged_shards_equal_a_whole_run_and_a_lost_one_is_named(void **state) {
    const char *line = "batch fixed.c gone.c broken.c partial.c --cases tests -j1";
    for (int shard = 1; shard <= 3; shard++)
        run(*state, format(arena, "%s --shard %d/3 -o %d.jsonl", line, shard, shard));
    run(*state, line);
    const char *whole = out;
    assert_int_equal(run(*state, "merge 3.jsonl 1.jsonl 2.jsonl 1.jsonl"), 1);
    assert_string_equal(out, whole);

    const char *first = folder_get(arena, *state, "1.jsonl");
    folder_put(arena, *state, "cut.jsonl", format(arena, "%.*s", (int)strlen(first) - 9, first));
    assert_int_equal(run(*state, "merge cut.jsonl 3.jsonl -o all.jsonl"), 2);
    assert_contains(errors, "shard 1/3 lacks 1 of its 2 results\n        shard 2/3 is missing\n");
    assert_int_equal(run(*state, "merge 1.jsonl 2.jsonl -o all.jsonl"), 1);
    assert_string_equal(folder_get(arena, *state, "all.jsonl"), whole);

    run(*state, "batch partial.c --cases tests -o other.jsonl");
    assert_int_equal(run(*state, "merge 1.jsonl other.jsonl"), 2);
    assert_contains(errors, "batches with different PATHs");
    run(*state, format(arena, "%s --shard 2/3 --first -o first.jsonl", line));
    assert_int_equal(run(*state, "merge 1.jsonl first.jsonl"), 2);
    assert_contains(errors, "batches with different flags");
    folder_put(arena, *state, "tests/added.in", "1\n");
    folder_put(arena, *state, "tests/added.out", "1\n");
    run(*state, format(arena, "%s --shard 3/3 -o 3.jsonl", line));
    assert_int_equal(run(*state, "merge 1.jsonl 2.jsonl 3.jsonl"), 2);
    assert_contains(errors, "judged with different cases");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(results_and_messages_go_their_own_ways),
        test_in_folder(errors_have_their_status_and_json),
        test_in_folder(a_result_that_cannot_be_written_is_an_error),
        test_in_folder(a_partial_patch_is_applied_and_exits_1),
        test_in_folder(applying_a_missing_patch_loses_nothing),
        test_in_folder(the_budget_ends_the_search),
        test_in_folder(an_interrupted_fix_prints_and_does_not_apply),
        test_in_folder(a_crash_exits_70_unless_a_sanitizer_reports_it),
        test_in_folder(check_judges_every_patch),
        test_in_folder(locate_and_doctor_report),
        test_in_folder(a_batch_keeps_its_order_and_outlives_bad_paths),
        test_in_folder(a_shard_takes_every_nth_path_and_shares_the_cores),
        test_in_folder(an_interrupted_batch_prints_what_it_started),
        test_in_folder(a_batch_resumes_after_a_signal),
        test_in_folder(a_results_file_may_be_cut_at_any_byte),
        test_in_folder(only_what_has_changed_runs_again),
        test_in_folder(a_change_to_what_a_path_depends_on_runs_it_again),
        test_in_folder(files_among_the_cases_that_are_passed_over_are_named_once),
        test_in_folder(a_bad_output_is_refused_before_the_work),
        test_in_folder(two_batches_do_not_share_a_file),
        test_in_folder(merged_shards_equal_a_whole_run_and_a_lost_one_is_named),
        test_in_folder(children_die_with_a_killed_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
