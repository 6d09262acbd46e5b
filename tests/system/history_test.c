// What the commands learn of a project's tests, share through the store, and never take for a
// verdict.
#include "oracle/history.h"
#include "os/file.h"
#include "support/repository.h"
#include "support/stored.h"
#include "support/typist.h"

#include <string.h>

static const char library[] = "def price(age):\n"
                              "    if age < 18:\n"
                              "        return age + 1\n"
                              "    return age * 2\n"
                              "def greet(name):\n"
                              "    return 'Hello ' + name\n";
static const char tests_of_library[] = "import lib, unittest\n"
                                       "class Lib(unittest.TestCase):\n"
                                       "    def test_adult(self):\n"
                                       "        assert lib.price(20) == 40\n"
                                       "    def test_child(self):\n"
                                       "        assert lib.price(3) == 4\n"
                                       "    def test_greet(self):\n"
                                       "        assert lib.greet('A') == open('word.txt').read()\n";

static const char *root;

static void put(const char *path, const char *text) {
    folder_put(test_arena(), root, path, text);
}

static void edit(const char *path, const char *from, const char *to) {
    Str text = str_of(folder_get(test_arena(), root, path));
    assert_true(str_contains(text, str_of(from)));
    put(path, str_replace(test_arena(), text, str_of(from), str_of(to)).data);
}

static void lay_out(const char *folder) {
    root = path_join(test_arena(), folder, "project");
    setenv("DARN_CACHE", path_join(test_arena(), folder, "cache"), 1);
    put("lib.py", library);
    put("test_lib.py", tests_of_library);
    put("word.txt", "Hello A");
    put("darn.yml", release_paths("tests: {command: /usr/bin/python3 -m unittest}"));
}

static Config *load_config(void) {
    Config *config = NEW(test_arena(), Config);
    assert_ok(config_load(test_arena(), &(Flags){root}, config));
    return config;
}

static History load(void) {
    return history_load(test_arena(), load_config());
}

// A letter for each test: it passed, failed, or neither.
static const char *verdicts_in(History history) {
    Buffer out = {.arena = test_arena()};
    array_each (test, &history.tests)
        buffer_add_byte(&out, "pf?"[MIN(test->verdict, VERDICT_CRASH)]);
    return buffer_str(&out).data;
}

// A letter for each test: it reached a changed line, only its function, or neither.
static const char *closeness_to_disk(void) {
    History history = load();
    const HistoryCloseness *closeness = history_compare_disk(test_arena(), &history);
    Buffer out = {.arena = test_arena()};
    for (size_t i = 0; i < history.tests.count; i++)
        buffer_add_byte(&out, "-fl"[closeness[i]]);
    return buffer_str(&out).data;
}

static void watch_once(void) {
    Typist typist;
    typist_open(&typist, root);
    typist_run(&typist, LIVE_FIX_CHANGED);
    live_close(typist.live);
}

// As in "2 ran: test_a test_b".
static const char *affected(void) {
    Arena *arena = test_arena();
    EngineRequest request = {load_config(), .jobs = 1};
    FixResult result;
    assert_ok(stop_open(arena, &request.stop));
    assert_ok(engine_affected(arena, &request, &(Flags){root}, "HEAD", &result));
    stop_close(request.stop);
    Buffer out = {.arena = arena};
    buffer_format(&out, "%zu ran:", result.stats.tests_run);
    array_each (test, &result.selection.tests)
        buffer_format(&out, " %s", strrchr(test->name, '_') + 1);
    return buffer_str(&out).data;
}

static void commands_store_verdicts_times_and_reach(void **state) {
    lay_out(*state);
    assert_status(darn(root, "check"), 0);
    assert_string_equal(verdicts_in(load()), "ppp");
    assert_true(load().tests.items[0].seconds > 0);
    edit("lib.py", "age + 1", "age - 1");
    assert_status(darn(root, "check", "--test", "test_child"), 1);
    assert_string_equal(verdicts_in(load()), "pfp");

    assert_status(darn(root, "locate"), 0);
    assert_string_equal(closeness_to_disk(), "---");
    edit("lib.py", "def price", "# A remark\ndef price");
    assert_string_equal(closeness_to_disk(), "---");
    edit("lib.py", "age - 1", "age + 1");
    assert_string_equal(closeness_to_disk(), "fl-");

    edit("test_lib.py", "def test_adult", "def unused");
    assert_status(darn(root, "check"), 0);
    assert_string_equal(verdicts_in(load()), "pp");
    assert_string_equal(closeness_to_disk(), "l-");
}

static void affected_runs_only_what_may_have_changed(void **state) {
    lay_out(*state);
    repository_commit(root);
    watch_once();
    assert_string_equal(affected(), "0 ran:");
    edit("lib.py", "'Hello ' + name", "'Hello %s' % name");
    assert_string_equal(affected(), "1 ran: greet");
    assert_string_equal(affected(), "0 ran: greet");

    // The stored map must learn of the new call.
    edit("lib.py", "age * 2", "age * 2 + 0 * len(greet(''))");
    repository_commit(root);
    edit("lib.py", "'Hello %s' % name", "'Hello ' + name");
    assert_string_equal(affected(), "3 ran: adult greet");

    edit("test_lib.py", "    def test_child",
         "    def test_baby(self):\n        lib.greet('')\n    def test_child");
    repository_commit(root);
    edit("lib.py", "'Hello ' + name", "'Hello %s' % name");
    assert_string_equal(affected(), "4 ran: adult baby greet");
    put("word.txt", "Hello A");
    assert_string_equal(affected(), "4 ran: adult baby greet");
}

static void affected_sees_the_environment_and_the_packages(void **state) {
    lay_out(*state);
    const char *packages = path_join(test_arena(), *state, "packages");
    folder_put(test_arena(), packages, "old/__init__.py", "");
    setenv("PYTHONPATH", packages, 1);
    repository_commit(root);
    const char *first = affected();
    const char *unchanged = affected();
    folder_put(test_arena(), packages, "added/__init__.py", "");
    const char *installed = affected();
    setenv("GREETING", "Hi", 1);
    const char *set = affected();
    unsetenv("GREETING");
    unsetenv("PYTHONPATH");
    assert_string_equal(first, "3 ran:");
    assert_string_equal(unchanged, "0 ran:");
    assert_string_equal(installed, "3 ran:");
    assert_string_equal(set, "3 ran:");
}

static void cancel_after_batch(void *context, const Failures *failures) {
    (void)failures;
    Typist *typist = context;
    stop_cancel(typist->stop);
}

static void cancel_measuring(void *context, const char *activity, const EngineStats *stats) {
    (void)stats;
    if (strcmp(activity, "mapping") == 0)
        stop_cancel(((Typist *)context)->stop);
}

// Opens a session whose first run ends before it has measured any test.
static void open_unmeasured(Typist *typist) {
    typist_open(typist, root);
    typist->listener = (EngineListener){typist, .on_progress = cancel_measuring};
    assert_int_equal(typist_run(typist, LIVE_FIX_CHANGED).status, FIX_PASSING);
}

static void an_earlier_session_chooses_the_first_tests(void **state) {
    lay_out(*state);
    watch_once();
    Typist typist;
    open_unmeasured(&typist);
    typist.listener = (EngineListener){&typist, .on_failures = cancel_after_batch};
    typist_type(&typist, "lib.py", "age + 1", "age - 1");
    FixResult result = typist_run(&typist, LIVE_FIX_CHANGED);
    assert_int_equal(result.selection.tests.count, 3);
    assert_int_equal(result.stats.tests_run, 1);
    assert_int_equal(result.failures.count, 1);
    live_close(typist.live);
}

// Each test ends in the other way and reaches what the next one does, and a test that does not
// exist has failed.
static void falsify(void) {
    History history = load();
    assert_int_equal(history.tests.count, 3);
    Str first = history.tests.items[0].reach;
    array_each (test, &history.tests) {
        test->verdict = test->verdict == VERDICT_PASS ? VERDICT_FAIL : VERDICT_PASS;
        test->seconds = 0;
        test->reach = test + 1 == test_end ? first : test[1].reach;
        test->has_reach = test->is_mapped = true;
    }
    HistoryTest ghost = history.tests.items[0];
    ghost.verdict = VERDICT_FAIL;
    ghost.probe.name = "test_lib.Lib.test_ghost";
    ghost.probe.input = str_replace(test_arena(), ghost.probe.input, STR("adult"), STR("ghost"));
    array_push(test_arena(), &history.tests, ghost);
    history_save(&history);
    assert_int_equal(load().tests.count, 4);
}

static void false_facts_change_no_verdict(void **state) {
    lay_out(*state);
    watch_once();
    falsify();
    assert_status(darn(root, "check"), 0);
    falsify();
    assert_field(darn(root, "fix", "--json").json, "/status", "passing");
    assert_status(darn(root, "check"), 0);

    falsify();
    Typist typist;
    open_unmeasured(&typist);
    typist_type(&typist, "lib.py", "'Hello '", "'Bye '");
    FixResult result = typist_run(&typist, LIVE_REFRESH_CHANGED);
    assert_int_equal(result.failures.count, 1);
    assert_contains(result.failures.items[0].name, "test_greet");
    live_close(typist.live);

    edit("lib.py", "age + 1", "age - 1");
    assert_status(darn(root, "check"), 1);
    falsify();
    assert_status(darn(root, "check"), 1);
    falsify();
    Ran ran = darn(root, "fix", "--json", "--first");
    assert_field(ran.json, "/patches/0/summary", "use + in place of -");
    assert_field(ran.json, "/baseline/total", "3");
    assert_field(ran.json, "/baseline/failing", "[\"test_lib.Lib.test_child\"]");
}

static void a_c_file_is_read_by_libclang_once(void **state) {
    lay_out(*state);
    root = project_copy("live/c", *state, "c");
    edit("rates.c", "value + STEP", "value - STEP");
    const char *newest = "SELECT max(id) FROM entries WHERE kind = 'facts'";
    Ran first = darn(root, "locate", "--json");
    int entry = stored_query(store_of_user(test_arena()), newest);
    assert_int_not_equal(entry, 0);
    assert_field(darn(root, "locate", "--json").json, "/lines", darn_field(first.json, "/lines"));
    assert_int_equal(stored_query(store_of_user(test_arena()), newest), entry);
}

static void a_history_that_is_cut_short_is_not_used(void **state) {
    lay_out(*state);
    repository_commit(root);
    watch_once();
    History history = load();
    history.map.size /= 2;
    history_save(&history);
    assert_string_equal(affected(), "3 ran:");
    stored_query(store_of_user(test_arena()), "UPDATE parts SET bytes = substr(bytes, 1, 99)");
    assert_int_equal(load().tests.count, 0);
}

static void a_secret_in_a_name_stays_out_of_the_store(void **state) {
    lay_out(*state);
    edit("test_lib.py", "    def test_greet",
         "    vars()['test_' + __import__('os').environ['API_TOKEN']] = test_child\n    def "
         "test_greet");
    Ran ran = launch((Launch){root, WORDS(DARN_BINARY, "check"), "API_TOKEN=x7Kq29LmZp41Vb"});
    assert_status(ran, 0);
    assert_contains(ran.output, "4 tests");
    assert_string_equal(verdicts_in(load()), "ppp");
    Str bytes;
    assert_ok(file_read(test_arena(), store_path(test_arena(), store_of_user(test_arena())),
                        SOURCE_SIZE_LIMIT, &bytes));
    assert_false(str_contains(bytes, STR("x7Kq29LmZp41Vb")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(commands_store_verdicts_times_and_reach),
        test_in_folder(affected_runs_only_what_may_have_changed),
        test_in_folder(affected_sees_the_environment_and_the_packages),
        test_in_folder(an_earlier_session_chooses_the_first_tests),
        test_in_folder(false_facts_change_no_verdict),
        test_in_folder(a_c_file_is_read_by_libclang_once),
        test_in_folder(a_history_that_is_cut_short_is_not_used),
        test_in_folder(a_secret_in_a_name_stays_out_of_the_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
