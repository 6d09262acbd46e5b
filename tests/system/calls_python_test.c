// Capturing the calls of Python functions, making them again, and writing them as code.
#include "inputs/signature.h"
#include "lang/calls.h"
#include "lang/language.h"
#include "oracle/schema/build.h"
#include "os/file.h"
#include "support/darn.h"
#include "support/hooked.h"

#include <string.h>

// One session on tests/projects/python_calls, with every function of shop.py hooked.
static struct {
    const char *folder, *root;
    Hooked *hooked;
    const char *name; // of the function in use
    CallExamples examples;
} job;

static void open_project(const char *settings) {
    Arena *arena = test_arena();
    memset(&job, 0, sizeof job);
    job.folder = folder_new(arena);
    job.root = project_copy("python_calls", job.folder, "copy");
    folder_put(arena, job.root, "darn.yml", release_paths(settings));
    Hooked *hooked = job.hooked = hooked_open(job.root, "shop.py", "same");
    const Unit *unit = hooked->function->unit;
    Nodes nodes = {0};
    node_collect(arena, unit->root, &nodes);
    array_each (node, &nodes)
        if ((*node)->kind == NODE_FUNCTION && *node != hooked->function)
            hook_add(arena, &hooked->schema, *node);
    SwitchedRequest request = {hooked->session, (Units){&unit, 1},
                               .excluded = NEW(arena, Exclusions), .lasting = arena};
    assert_ok(switched_build(&request, arena, &hooked->schema, &hooked->build));
}

static int open_unittest(void **state) {
    (void)state;
    open_project("tests: {command: " SYSTEM_PYTHON " -m unittest}\n");
    return 0;
}

static int close_project(void **state) {
    (void)state;
    if (job.hooked->session)
        hooked_close(job.hooked);
    folder_remove(job.folder);
    return 0;
}

// Turns to the first function whose text starts so.
static void use(const char *name, const char *start) {
    array_each (site, &job.hooked->schema.sites)
        if ((*site)->kind == SITE_CALL && str_starts_with((*site)->node->text, str_of(start))) {
            job.hooked->site = *site;
            job.hooked->function = (*site)->node;
            job.name = name;
            return;
        }
    fail_msg("no function starts with %s", start);
}

static void use_def(const char *name) {
    const char *dot = strrchr(name, '.');
    use(name, format(test_arena(), "def %s(", dot ? dot + 1 : name));
}

static const Value *captured(const char *test, size_t number) {
    HookCapture capture = hooked_capture(job.hooked, test, NULL);
    array_each (call, &capture.calls)
        if (call->number == number)
            return &call->call;
    fail_msg("%s makes no call %zu of %s", test, number, job.name);
    return NULL;
}

static const char *shown(const Value *value) {
    bool is_code = true;
    assert_non_null(value);
    return language_python.calls->write_value(test_arena(), value, &is_code);
}

// A member of the reply, as it is shown.
static const char *member(HookAnswer answer, const char *key) {
    hooked_member(&answer, key);
    return shown(value_member(&answer.reply, str_of(key)));
}

static HookAnswer call(const char *test, size_t number, const char *text) {
    return hooked_call(job.hooked, test, number, text, false);
}

// The test's own call, with `new` in place of `old` in its JSON.
static HookAnswer vary(const char *test, size_t number, const char *old, const char *new) {
    const char *text = hooked_text(captured(test, number));
    assert_contains(text, old);
    return call(test, number,
                str_replace(test_arena(), str_of(text), str_of(old), str_of(new)).data);
}

// The code for a call, with "; " between its statements. It is kept for `examples_pass_as_tests`.
static const char *code_of(const char *test, size_t number, const char *text, const char *changed) {
    Arena *arena = test_arena();
    job.hooked->describes = true;
    HookAnswer answer = call(test, number, text ? text : hooked_text(captured(test, number)));
    job.hooked->describes = false;
    hooked_member(&answer, "described");
    CallExample example = {job.hooked->function, job.name,
                           value_copy(arena, value_member(&answer.reply, STR("described"))),
                           answer.reply, .remark = "an example"};
    Value path;
    if (changed && value_decode(arena, str_of(changed), &path))
        array_push(arena, &example.changes, (CallChange){path.items});
    CallCode code =
        language_python.calls->write_call(arena, example.function, job.name, &example.call);
    if (code.is_code)
        array_push(arena, &job.examples, example);
    array_push(arena, &code.setup, code.expression);
    return format(arena, "%s%s",
                  code.is_code ? "" : "no code: ", strings_join(arena, code.setup, "; "));
}

// Each value comes back as it went, is shown so, and can be written as code.
static void assert_values(const char *test, Strings expected) {
    use_def("same");
    HookCapture capture = hooked_capture(job.hooked, test, NULL);
    assert_int_equal(capture.calls.count, expected.count);
    for (size_t i = 0; i < expected.count; i++) {
        const Value *sent = &capture.calls.items[i].call;
        HookAnswer answer = call(test, i + 1, hooked_text(sent));
        hooked_member(&answer, "result");
        assert_true(value_equal(value_member(sent, STR("arguments")),
                                value_member(&answer.reply, STR("arguments"))));
        assert_string_equal(code_of(test, i + 1, hooked_text(sent), NULL), expected.items[i]);
    }
}

static void built_in_values_keep_their_types(void **state) {
    (void)state;
    assert_values(
        "test_built_in",
        STRINGS(("same((True, 1, 1.0, -0.0, float(\"nan\"), float(\"-inf\"), "
                 "1208925819614629174706176, None))"),
                ("same([\"é\\x00\\\"\\n\\xa0\", \"\\udcff\", '\\ud800', b\"\\x00\\xff\", "
                 "bytearray(b\"a\")])"),
                "same([{1, 2, 3}, frozenset([\"a\"]), set(), (), (1,)])",
                "same({1: \"a\", (2, 3): {\"$kind\": \"list\"}})",
                "items = [1]; same([items, items])",
                "value = []; value.extend([1, {\"all\": value}]); same(value)",
                "same([range(1, 9, 2), slice(None, 2, None), complex(0.0, 1.0), Ellipsis])",
                "same([len, dict, os, join, re.compile('a+', re.I), re.compile('b').search('ab')])",
                "same([lambda n: n + 1, lambda n: abs(n) > 2])", "no code: same([<function>])"));
}

static void values_of_the_library_are_rebuilt(void **state) {
    (void)state;
    assert_values("test_library",
                  STRINGS("same([OrderedDict({\"b\": 2, \"a\": 1}), Counter({\"a\": 2}), "
                          "defaultdict(list, {\"a\": [1]}), deque([1], 3), SimpleNamespace(a=1)])",
                          "same([date(2020, 2, 29), timedelta(seconds=5), time(0, 5), "
                          "datetime(2020, 1, 1, 3, tzinfo=timezone.utc)])",
                          "same([Decimal(\"1.10\"), Fraction(1, 3), PosixPath(\"a/b\")])",
                          "same([StringIO(\"text\"), _array_reconstructor(array, \"i\", 8, "
                          "b\"\\x01\\x00\\x00\\x00\"), KeyError(\"key\")])",
                          "value = Element.__new__(Element); value.__setstate__({\"tag\": \"a\", "
                          "\"_children\": [Element(\"e\")], \"attrib\": {\"b\": \"c\"}, \"text\": "
                          "\"d\", \"tail\": None}); same(value)"));
}

static void objects_are_rebuilt_without_their_own_code(void **state) {
    (void)state;
    assert_values(
        "test_classes",
        STRINGS("same([Point(x=1, y=2), Colour.RED, Price(cents=5, currency=\"EUR\"), "
                "NOTHING])",
                "same(Slotted(2))", "same(Document({\"a\": 1}, 7))", "same(Name(\"Ann\"))",
                "value = object.__new__(Link); next = object.__new__(Link); next.next = value; "
                "value.next = next; same(value)",
                "same(Refusal(4, \"no\"))", "same(Touchy())"));
    assert_contains(member(vary("test_classes", 1, "\"cents\": 5", "\"cents\": 6"), "arguments"),
                    "Price(cents=6,");
    assert_contains(hooked_text(captured("test_classes", 2)), "\"__call__\": ");
    assert_int_equal(vary("test_library", 2, "\"day\": 29", "\"day\": 30").stage, HOOK_UNFIT);
}

static void what_is_too_large_is_taken_from_the_test(void **state) {
    (void)state;
    use_def("same");
    assert_in_range(strlen(hooked_text(captured("test_large", 1))), 100, 1500);
    assert_contains(member(vary("test_large", 1, "[7, ", "[8, "), "arguments"),
                    "[[8, <list>, <str>, <int>, [[");
    assert_int_equal(call("test_large", 0, hooked_text(captured("test_large", 1))).stage,
                     HOOK_UNFIT);
}

static void a_call_is_captured_as_it_was_passed(void **state) {
    (void)state;
    use_def("grade");
    HookCapture capture = hooked_capture(job.hooked, "test_grade", NULL);
    assert_int_equal(capture.count, 2);
    assert_int_equal(array_last(&capture.calls).number, 0);
    assert_string_equal(hooked_text(&array_last(&capture.calls).call), "{\"arguments\": [45]}");
    assert_string_equal(code_of("test_grade", 1, NULL, NULL), "grade(1)");
    assert_string_equal(code_of("test_grade", 2, NULL, NULL),
                        "grade(1, 2, 3, scale=2, **{\"by-name\": 0})");
    assert_string_equal(member(call("test_grow", 0, "{\"arguments\": [2]}"), "result"), "7");
    assert_int_equal(call("test_grade", 3, "{\"arguments\": [2]}").stage, HOOK_UNREACHED);
}

static void capturing_changes_no_verdict(void **state) {
    (void)state;
    Arena *arena = test_arena();
    Hooked *hooked = job.hooked;
    Array(HookCapture) captures = {0};
    array_each (site, &hooked->schema.sites)
        if ((*site)->kind == SITE_CALL)
            array_push(arena, &captures, (HookCapture){*site, 24});
    for (size_t i = 0; i < session_probe_count(hooked->session); i++) {
        Trial trial = {&hooked->build, hooked->schema.sites.count, .step_limit = UINT64_MAX,
                       .seconds = 20, .output_limit = 1 << 20};
        trial.probe = session_probe(hooked->session, i);
        Outcome outcome;
        assert_ok(hooks_capture(arena, session_lane(hooked->session, 0), trial, captures.items,
                                captures.count, &outcome));
        assert_str(outcome.output, "");
    }
}

static void the_rare_call_that_reaches_a_mark_is_found(void **state) {
    (void)state;
    use_def("is_prime");
    HookCapture capture = hooked_capture(job.hooked, "test_many", "return False");
    assert_int_equal(capture.count, 1000);
    assert_int_equal(capture.hits.count, 1);
    assert_int_equal(capture.hits.items[0], 778);
    // The steps are the call's alone, whether or not its test runs.
    for (int is_anew = 0; is_anew < 2; is_anew++)
        assert_int_equal(hooked_call(job.hooked, "test_many", 778, "{\"arguments\": [4]}", is_anew)
                             .outcome.steps,
                         1);
}

static void methods_of_every_kind_are_called(void **state) {
    (void)state;
    use_def("Wallet.pay");
    HookAnswer answer = vary("test_wallet", 1, "[15]", "[40]");
    assert_string_equal(member(answer, "self"), "<Wallet balance=0, _owner=None, refused=[]>");
    assert_int_equal(value_member(&answer.reply, STR("result"))->kind, VALUE_REFERENCE);
    assert_string_equal(code_of("test_wallet", 1, NULL, NULL), "Wallet(40).pay(15)");
    assert_string_equal(code_of("test_wallet", 1,
                                "{\"self\": {\"$kind\": \"object\", \"class\": \"shop:Wallet\", "
                                "\"value\": {\"balance\": 1, \"_owner\": null, \"refused\": [3]}}, "
                                "\"arguments\": [2]}",
                                "[\"self\", \"refused\", 1]"),
                        "wallet = Wallet(1); wallet.refused = [3]; wallet.pay(2)");
    assert_string_equal(code_of("test_wallet", 2, NULL, NULL), "Wallet.pay(Stingy(0, \"bo\"), 0)");
    use_def("Wallet.__init__");
    assert_string_equal(code_of("test_wallet", 1, NULL, NULL), "Wallet(40)");
    use("Wallet.owner", "def owner(self)");
    assert_string_equal(code_of("test_wallet", 1, NULL, NULL), "Wallet(25, owner=\"Ann\").owner");
    use("Wallet.owner", "def owner(self, name)");
    assert_string_equal(code_of("test_wallet", 1, NULL, "[\"self\", \"_owner\"]"),
                        "setattr(Wallet(25), \"owner\", \"ann\")");
    use_def("Wallet.empty");
    assert_string_equal(code_of("test_wallet", 1, NULL, "[\"globals\", \"Wallet.made\"]"),
                        "shop.Wallet.made = 0; Stingy.empty(\"bo\")");
    assert_contains(member(call("test_grow", 0, "{\"arguments\": [\"al\"]}"), "result"), "<Wallet");
    use_def("Wallet.fee");
    assert_string_equal(code_of("test_wallet", 1, NULL, NULL), "Wallet.fee(250)");
}

static void generators_are_drained_and_coroutines_awaited(void **state) {
    (void)state;
    use_def("halves");
    HookAnswer answer = call("test_lazy", 1, "{\"arguments\": [12]}");
    assert_string_equal(member(answer, "result"), "<generator [12, 6]>");
    assert_string_equal(member(answer, "raises"), "\"Empty\"");
    assert_contains(member(call("test_lazy", 1, "{\"arguments\": [-1]}"), "result"),
                    "-1, <items>]");
    for (int number = -1; number <= 6; number += number < 0 ? 5 : 2)
        code_of("test_lazy", 1, format(test_arena(), "{\"arguments\": [%d]}", number), NULL);
    use("later", "async def later");
    for (int round = 0; round < 2; round++)
        assert_string_equal(member(call("test_lazy", 1, "{\"arguments\": [7]}"), "result"), "8");
    assert_string_equal(code_of("test_lazy", 1, NULL, NULL), "asyncio.run(later(1))");
    use("ticks", "async def ticks");
    assert_string_equal(member(call("test_lazy", 1, "{\"arguments\": [3]}"), "result"),
                        "<generator [0, 1, 2]>");
    assert_string_equal(code_of("test_lazy", 1, NULL, NULL), "ticks(2)");
    use_def("opened");
    assert_string_equal(code_of("test_lazy", 1, NULL, NULL), "opened.__wrapped__(\"a\")");
}

static void nested_functions_have_their_variables(void **state) {
    (void)state;
    use_def("scale");
    assert_string_equal(member(vary("test_nested", 1, "\"factor\": 3", "\"factor\": 5"), "result"),
                        "10");
    assert_string_equal(member(call("test_nested", 1, "{\"arguments\": [1]}"), "result"), "3");
    assert_string_equal(code_of("test_nested", 1, NULL, NULL), "no code: factor = 3; scale(2)");
    use("double", "lambda number");
    assert_string_equal(code_of("test_nested", 1, NULL, NULL), "double(1)");
}

static void globals_are_set_reported_and_put_back(void **state) {
    (void)state;
    use_def("note");
    for (int round = 0; round < 3; round++) {
        HookAnswer answer = vary("test_note", 1, "\"LIMIT\": 10", "\"LIMIT\": 0");
        assert_string_equal(member(answer, "result"), "True");
        answer = call("test_note", 1, "{\"arguments\": [\"b\"]}");
        assert_string_equal(member(answer, "result"), "False");
        assert_string_equal(member(answer, "globals"), "{\"count\": 1, \"LOG\": [\"b\"]}");
    }
    assert_string_equal(code_of("test_note", 1, NULL, "[\"globals\", \"LOG\", 0]"),
                        "shop.count = 0; shop.LOG = []; shop.LIMIT = 10; note(\"a\")");
}

static void output_and_warnings_are_reported(void **state) {
    (void)state;
    use_def("announce");
    HookAnswer answer = call("test_announce", 1, "{\"arguments\": [\"hi\"]}");
    assert_string_equal(member(answer, "printed"), "\"hi\\n\"");
    assert_string_equal(member(answer, "errors"), "\"done\"");
    assert_string_equal(member(answer, "warns"), "[\"DeprecationWarning\"]");
    assert_string_equal(code_of("test_announce", 1, NULL, NULL), "announce(\"hello\")");
    code_of("test_announce", 1, format(test_arena(), "{\"arguments\": [\"%05000d\"]}", 1), NULL);
}

static void an_endless_or_huge_call_is_stopped(void **state) {
    (void)state;
    use_def("grow");
    assert_int_equal(call("test_grow", 1, "{\"arguments\": [-1]}").stage, HOOK_BEGUN);
    assert_int_equal(call("test_grow", 1, "{\"arguments\": [1000000000]}").stage, HOOK_BEGUN);
    assert_string_equal(member(call("test_grow", 1, "{\"arguments\": [5]}"), "result"), "5");
}

static void each_call_gets_an_iterator_that_is_not_used_up(void **state) {
    (void)state;
    use_def("total");
    const char *text = hooked_text(captured("test_iterator", 1));
    for (int round = 0; round < 3; round++)
        assert_string_equal(member(call("test_iterator", 1, text), "result"), "3");
    assert_string_equal(code_of("test_iterator", 1, text, NULL), "no code: total(<generator>)");
}

// Two variations of a call leave its opaque argument in different states, the same each time.
static void assert_effect_shows(const char *test, size_t number, size_t index, const char *old,
                                const char *new) {
    Value states[4];
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        HookAnswer answer = vary(test, number, old, i % 2 ? new : old);
        hooked_member(&answer, "result");
        states[i] = value_member(&answer.reply, STR("arguments"))->items.items[index];
    }
    assert_false(value_equal(&states[0], &states[1]));
    assert_true(value_equal(&states[0], &states[2]) && value_equal(&states[1], &states[3]));
}

static void effects_through_callbacks_mocks_and_files_show(void **state) {
    (void)state;
    use_def("total");
    assert_effect_shows("test_reports", 1, 1, "[[1]", "[[2]");
    assert_effect_shows("test_reports", 2, 1, "[[1]", "[[2]");
    use_def("save");
    assert_effect_shows("test_save", 1, 0, "\"a\"]", "\"b\"]");
}

static void each_change_of_a_large_argument_shows(void **state) {
    (void)state;
    use_def("wipe");
    for (size_t number = 1; number <= 2; number++) {
        assert_effect_shows("test_wipe", number, 0, "0, 300]", "1, 301]");
        assert_effect_shows("test_wipe", number, 0, "0, 300]", "0, 301]");
    }
}

static void a_call_that_needs_its_mocks_is_made_in_its_test(void **state) {
    (void)state;
    use_def("stamp");
    for (int round = 0; round < 3; round++)
        assert_string_equal(member(call("test_mocked", 1, "{\"arguments\": [\"b\"]}"), "result"),
                            "\"b at 5\"");
}

static void a_child_process_takes_part(void **state) {
    (void)state;
    use_def("grow");
    assert_string_equal(member(vary("test_child", 1, "[8]", "[9]"), "result"), "9");
}

static void places_have_the_names_of_the_code(void **state) {
    (void)state;
    Arena *arena = test_arena();
    static const char *const places[][2] = {
        {"[\"arguments\", 0, 0, 1, \"a\"]", "score[(1,)][\"a\"]"},
        {"[\"arguments\", 1, \"__content__\", 0]", "bonus[0]"},
        {"[\"arguments\", 3]", "more[1]"},
        {"[\"keywords\", \"scale\"]", "scale"},
        {"[\"keywords\", \"other\"]", "options[\"other\"]"},
        {"[\"globals\", \"LIMIT\"]", "LIMIT"}};
    Value given, path;
    assert_true(value_decode(
        arena,
        STR("{\"arguments\": [{\"$kind\": \"list\", \"class\": \"dict\", \"value\": [{\"$kind\": "
            "\"tuple\", \"value\": [{\"$kind\": \"tuple\", \"value\": [1]}, {\"a\": 2}]}]}, "
            "{\"$kind\": \"object\", \"class\": \"a:B\", \"value\": {\"__content__\": [1]}}]}"),
        &given));
    use_def("grade");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        assert_true(value_decode(arena, str_of(places[i][0]), &path));
        assert_string_equal(
            language_python.calls->write_place(arena, job.hooked->function, &given, path.items),
            places[i][1]);
    }
}

// All that the tests before this one have written as code.
static void examples_pass_as_tests(void **state) {
    (void)state;
    Arena *arena = test_arena();
    hooked_close(job.hooked);
    job.hooked->session = NULL;
    Strings runners = STRINGS("pytest", "unittest");
    array_each (runner, &runners) {
        size_t written;
        CallTests tests = {job.root, "test_examples.py", *runner, .examples = job.examples};
        Str text = language_python.calls->write_tests(arena, &tests, &written);
        assert_int_equal(written, job.examples.count);
        folder_put(arena, job.root, tests.path, text.data);
        Ran ran = launch(
            (Launch){job.root, WORDS(release_paths(SYSTEM_PYTHON), "-B", "-m", *runner, tests.path),
                     "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"});
        assert_status(ran, 0);
        assert_contains(
            format(arena, "%s%s", ran.output, ran.errors),
            format(arena, runner == runners.items ? "%zu passed" : "Ran %zu tests", written));
    }
    const char *source = folder_get(arena, job.root, "shop.py");
    Str other =
        str_replace(arena, str_of(source), STR("refused.append(amount)"), STR("refused.pop()"));
    other = str_replace(arena, other, STR("return value"), STR("return [value]"));
    folder_put(arena, job.root, "shop.py", other.data);
    Ran ran = launch((Launch){
        job.root, WORDS(release_paths(SYSTEM_PYTHON), "-B", "-m", "unittest", "test_examples")});
    assert_contains(ran.errors, "FAIL: test_wallet_pay_");
    assert_contains(ran.errors, "FAIL: test_same_3 ");
}

// The first replay runs the test, and the later ones are served from what is held.
static void assert_runner_serves(const char *settings, const char *test) {
    open_project(settings);
    use_def("grade");
    assert_contains(hooked_text(captured(test, 1)), "{\"arguments\": [1]");
    for (int score = 0; score < 3; score++) {
        HookAnswer answer = call(test, 1, format(test_arena(), "{\"arguments\": [%d]}", score));
        assert_string_equal(member(answer, "result"), format(test_arena(), "%d", score + 5));
    }
    close_project(NULL);
}

static void pytest_and_doctest_serve(void **state) {
    (void)state;
    assert_runner_serves("tests: {command: " SYSTEM_PYTHON " -m pytest -k grade}\n", "test_grade");
    assert_runner_serves("tests: {command: " SYSTEM_PYTHON " -m doctest shop.py}\n", "grade");
}

static void what_is_written_into_tmp_path_shows(void **state) {
    Arena *arena = test_arena();
    folder_put(arena, *state, "notes.py",
               "def save(folder, text):\n    (folder / 'notes').write_text(text)\n");
    folder_put(arena, *state, "test_notes.py",
               "import notes\ndef test_save(tmp_path):\n    notes.save(tmp_path, 'a')\n");
    folder_put(arena, *state, "darn.yml",
               release_paths("tests: {command: " SYSTEM_PYTHON " -m pytest}\n"));
    job.hooked = hooked_open(*state, "notes.py", "save");
    assert_effect_shows("test_save", 1, 0, "\"a\"]", "\"b\"]");
    hooked_close(job.hooked);
}

static void a_subject_serves_with_no_test(void **state) {
    (void)state;
    open_project("subject: {function: 'shop.py:grade'}\n");
    use_def("grade");
    assert_string_equal(
        member(call(NULL, 0, "{\"arguments\": [1], \"keywords\": {\"scale\": 0.5}}"), "result"),
        "3.0");
    close_project(NULL);
}

static void django_makes_each_call_with_the_rows_of_its_test(void **state) {
    Arena *arena = test_arena();
    folder_put(arena, *state, "settings.py",
               "SECRET_KEY = 'none'\nINSTALLED_APPS = ['people']\n"
               "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}\n");
    folder_put(arena, *state, "people/__init__.py", "");
    folder_put(arena, *state, "people/models.py",
               "from django.db import models\nclass Person(models.Model):\n"
               "    age = models.IntegerField()\n    def add(self, years):\n"
               "        Person.objects.create(age=self.age + years)\n"
               "        return [person.age for person in Person.objects.order_by('id')]\n");
    folder_put(arena, *state, "people/tests.py",
               "from django.test import TestCase\nfrom people.models import Person\n"
               "class Ages(TestCase):\n    def test_add(self):\n"
               "        Person.objects.create(age=30).add(1)\n");
    folder_put(arena, *state, "darn.yml",
               release_paths("tests: {command: PYTHONPATH=" PINNED_DJANGO " " SYSTEM_PYTHON
                             " -m django test --settings settings}\n"));
    job.hooked = hooked_open(*state, "people/models.py", "Person.add");
    for (int round = 0; round < 3; round++)
        assert_string_equal(member(vary("test_add", 1, "\"age\": 30", "\"age\": 40"), "result"),
                            "[30, 41]");
    // With no origin, no test takes the new row back.
    const char *text = hooked_text(captured("test_add", 1));
    for (int round = 0; round < 2; round++)
        assert_string_equal(member(call("test_add", 0, text), "result"), "[31]");
    hooked_close(job.hooked);
}

int main(void) {
    const struct CMUnitTest shared[] = {
        cmocka_unit_test(a_call_is_captured_as_it_was_passed),
        cmocka_unit_test(built_in_values_keep_their_types),
        cmocka_unit_test(values_of_the_library_are_rebuilt),
        cmocka_unit_test(objects_are_rebuilt_without_their_own_code),
        cmocka_unit_test(what_is_too_large_is_taken_from_the_test),
        cmocka_unit_test(capturing_changes_no_verdict),
        cmocka_unit_test(the_rare_call_that_reaches_a_mark_is_found),
        cmocka_unit_test(methods_of_every_kind_are_called),
        cmocka_unit_test(generators_are_drained_and_coroutines_awaited),
        cmocka_unit_test(nested_functions_have_their_variables),
        cmocka_unit_test(globals_are_set_reported_and_put_back),
        cmocka_unit_test(output_and_warnings_are_reported),
        cmocka_unit_test(an_endless_or_huge_call_is_stopped),
        cmocka_unit_test(each_call_gets_an_iterator_that_is_not_used_up),
        cmocka_unit_test(effects_through_callbacks_mocks_and_files_show),
        cmocka_unit_test(each_change_of_a_large_argument_shows),
        cmocka_unit_test(a_call_that_needs_its_mocks_is_made_in_its_test),
        cmocka_unit_test(a_child_process_takes_part),
        cmocka_unit_test(places_have_the_names_of_the_code),
        cmocka_unit_test(examples_pass_as_tests),
    };
    const struct CMUnitTest runners[] = {
        cmocka_unit_test(pytest_and_doctest_serve),
        test_in_folder(what_is_written_into_tmp_path_shows),
        cmocka_unit_test(a_subject_serves_with_no_test),
        test_in_folder(django_makes_each_call_with_the_rows_of_its_test),
    };
    return cmocka_run_group_tests(shared, open_unittest, close_project) +
           cmocka_run_group_tests(runners, NULL, NULL);
}
