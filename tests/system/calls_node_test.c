// Capturing and replaying the calls of JavaScript functions under the real runners, and writing
// them as code.
#include "inputs/signature.h"
#include "lang/calls.h"
#include "lang/language.h"
#include "oracle/schema/build.h"
#include "os/file.h"
#include "support/darn.h"
#include "support/hooked.h"

#include <string.h>
#include <unistd.h>

#define USE "const use = require('../use.js');\n"

enum { WARM_EFFORT = 4 }; // the most that a trial costs before its first step, with no new process

typedef struct {
    const char *title, *script, *modules;
    const char *test;
    size_t stride; // where each call costs a process, only every so many rows are tried
} Runners;

static const Runners runners[] = {
    {"Mocha", "mocha test", PINNED_MODULES, USE "it('all', use);\n", 1},
    {"Jest", "jest --env=node", PINNED_MODULES, USE "test('all', use);\n", 1},
    {"node:test", "node --test test/all.test.js", PINNED_MODULES,
     USE "require('node:test')('all', use);\n", 1},
    {"tape", "tape test/all.test.js", PINNED_HARNESSES,
     USE "require('tape')('all', async (t) => { await use(); t.pass(); });\n", 2},
    {"AVA", "ava test/all.test.js", PINNED_HARNESSES,
     USE "require('ava').default('all', async (t) => { await use(); t.pass(); });\n", 25},
};

typedef struct {
    const char *function;
    size_t origin;
    const char *from, *to; // how the captured JSON is varied; NULL to leave it
    const char *call;      // as code
    const char *reply;     // a part of it, as code
} Row;

static const Row rows[] = {
    {"Wallet.pay", 2, "[2]", "[7]", "Wallet {history: [3], #balance: 7}.pay(7)",
     "Wallet {history: [3, 7], #balance: 0}; return {self: self, arguments: [7], result: self}"},
    {"Wallet.pay", 1, "10", "2", NULL, "raises: \"RangeError\", message: \"too much\""},
    {"echo", 1,
     .call = "echo([null, undefined, NaN, -0, 1.1805916207174113e+21, "
             "931322574615478515625n, [1, , 3], \"\\ud83d\"])"},
    {"echo", 2, "\"a\"", "\"b\"",
     "echo([new Map([[1, \"b\"]]), new Set([2]), new Date(\"1970-01-01T00:00:00.000Z\"), "
     "/a\\/b/gi, "
     "new URL(\"http://a.test/\")])"},
    {"echo", 3, "0.5", "1.5",
     "echo([Buffer.from(\"hi\"), new Float64Array([1.5]), new TypeError(\"no\"), "
     "Symbol.iterator])"},
    {"echo", 4, "\"a\": 1", "\"a\": 2",
     "echo([Object.create(null), Object.freeze({a: 2}), Object.assign([\"b\"], {index: 1, input: "
     "\"ab\", groups: undefined}), x => x + 1])"},
    {"echo", 5, "\"loop\"", "\"ring\"",
     "const item = {name: \"ring\", self: null}; const item2 = [1]; item.self = item; "
     "echo([item, item2, item2])"},
    {"echo", 6, .call = "echo([{trap: <getter>}, <Array Iterator>, <Proxy>])"},
    {"echo", 7, .call = "echo(<Array>)"},
    {"clamp", 1, "[3]", "[11]", "clamp(11)", "result: 10"},
    {"area", 1, "2}", "2, \"height\": 5}", "area({width: 2, height: 5}, 3)", "result: 30"},
    {"isEnd", 1, .reply = "result: true"},
    {"nextTicket", 1, "\"ticket\": ", "\"ticket\": 70, \"unknown\": ", NULL,
     "\"a\"], ticket: 71}, result: 71"},
    {"sortInPlace", 1, "1, 2", "9, 2", "sortInPlace([3, 9, 2])",
     "arguments: [[2, 3, 9]], result: undefined"},
    {"Wallet.constructor", 1, "10", "4", "new Wallet(4)",
     "result: Wallet {history: [], #balance: 4}"},
    {"Wallet.balance", 1, "5}", "6}", NULL, "result: 6"},
    {"Wallet.limit", 1, "[4]", "[1]", NULL, "most: 1"},
    {"Purse.isEmpty", 1, "0}", "1}", NULL, "result: false"},
    {"Stack", 1, "2]", "5]", "new Stack([1, 5])", "result: Stack {items: item}"},
    {"Stack.pop", 1, "2]", "5]",
     "Object.assign(Object.create(Stack.prototype), {items: [1, 5]}).pop()",
     "self: Stack {items: [1]}, arguments: [], result: 5"},
    {"advance", 2, "\"count\": 2", "\"count\": 5", NULL, "result: 7"},
    {"matcher", 1, "\"a\"", "\"b\"", "matcher(\"b\")",
     "result: <function: (\"ab\") gives false, (\"b\") gives true, (null) throws TypeError>"},
    {"addTwice", 1, "\"#count\": 0", "\"#count\": 5", NULL, "[Tally {#count: 7}, 1], result: 7"},
    {"reopen", 1, .call = "reopen({stream: PassThrough {...}}, {warn: <function>})",
     "\"the former PassThrough\": PassThrough {"},
    {"reopen", 1, .reply = ", [\"closed\"]]]"},
    {"upTo", 1, "2", "3", "upTo(3)", "result: [1, 2, 3]"},
    {"upTo", 1, "2", "Infinity", "upTo(Infinity)", "200, <more items>]"},
    {"slowly", 1, "1", "2", "slowly(2)", "result: [1, 2], awaited: true"},
    {"greet", 1, "you", "me", "greet(\"me\")", "printed: \"hello me\\n\""},
    {"later", 1, "1", "4", "later(4)", "result: 5, awaited: true"},
    {"later", 1, "1", "-1", "later(-1)", "result: <Promise>"},
    {"lookUp", 1, "key", "", "lookUp(\"\", <function>)",
     "callbacks: [[1, [new TypeError(\"no key\"), 0]]]"},
};

static const LanguageCalls *calls(void) {
    return language_of("a.js")->calls;
}

static const char *new_project(const char *script, const char *modules, const char *name,
                               const char *test) {
    Arena *arena = test_arena();
    const char *root = project_copy("calls_node", folder_new(arena), "project");
    folder_put(arena, root, "package.json",
               format(arena, "{\"scripts\": {\"test\": \"%s\"}}", script));
    folder_put(arena, root, name, test);
    assert_int_equal(symlink(release_paths(modules), path_join(arena, root, "node_modules")), 0);
    return root;
}

static Hooked *open_with_all_hooks(const char *root, const char *path, const char *name) {
    Arena *arena = test_arena();
    Hooked *hooked = hooked_open(root, path, name);
    const Unit *unit = hooked->function->unit;
    Nodes nodes = {0};
    node_collect(arena, unit->root, &nodes);
    array_each (node, &nodes)
        if ((*node)->kind == NODE_FUNCTION) {
            assert_null(hook_obstacle(arena, *node));
            hook_add(arena, &hooked->schema, *node);
        }
    SwitchedRequest request = {
        hooked->session, {&unit, 1}, .excluded = NEW(arena, Exclusions), .lasting = arena};
    assert_ok(switched_build(&request, arena, &hooked->schema, &hooked->build));
    assert_true(hooked->build.succeeded);
    return hooked;
}

static void choose(Hooked *hooked, const char *name) {
    hooked->function = signature_find(test_arena(), hooked->function->unit, name);
    assert_non_null(hooked->function);
    hooked->site = mutant_schema_find(&hooked->schema, hooked->function, SITE_CALL);
}

static Value decoded(const char *text) {
    Value value;
    assert_true(value_decode(test_arena(), str_of(text), &value));
    return value;
}

static const char *as_code(const Value *value) {
    return calls()->write_value(test_arena(), value, &(bool){true});
}

static const char *call_as_code(const Hooked *hooked, const Value *call) {
    CallCode code = calls()->write_call(test_arena(), hooked->function, "f", call);
    array_push(test_arena(), &code.setup, code.expression);
    return strings_join(test_arena(), code.setup, " ");
}

static const char *captured(const HookCapture *capture, size_t number) {
    array_each (call, &capture->calls)
        if (call->number == number)
            return hooked_text(&call->call);
    fail_msg("call %zu was not captured", number);
    return NULL;
}

static const char *reply_to(Hooked *hooked, size_t origin, const char *call, bool is_anew) {
    HookAnswer answer = hooked_call(hooked, "all", origin, call, is_anew);
    if (answer.stage != HOOK_REPLIED)
        fail_msg("stage %d for %s: %.*s", answer.stage, call, STR_ARG(answer.why));
    return hooked_text(&answer.reply);
}

static void check_row(Hooked *hooked, const Row *row, const HookCapture *capture, bool is_warm) {
    const char *text = captured(capture, row->origin);
    if (row->from) {
        assert_contains(text, row->from);
        size_t at = (size_t)(strstr(text, row->from) - text);
        text = str_splice(test_arena(), str_of(text), at, at + strlen(row->from), str_of(row->to))
                   .data;
    }
    Value call = decoded(text);
    if (row->call)
        assert_string_equal(call_as_code(hooked, &call), row->call);
    const char *first = reply_to(hooked, row->origin, text, false);
    Value reply = decoded(first);
    if (row->reply) {
        assert_contains(as_code(&reply), row->reply);
    } else {
        Value given = value_relink(test_arena(),
                                   &value_member(&call, STR("arguments"))->items.items[0], &call);
        Value result = value_relink(test_arena(), value_member(&reply, STR("result")), &reply);
        assert_string_equal(as_code(&result), as_code(&given));
    }
    // A call leaves nothing behind, and is the same within its test.
    for (int is_anew = 0; is_warm && is_anew < 2; is_anew++)
        assert_string_equal(reply_to(hooked, row->origin, text, is_anew), first);
}

static void check_limits(Hooked *hooked) {
    choose(hooked, "halvings");
    hooked_capture(hooked, "all", NULL);
    HookAnswer answer = hooked_call(hooked, "all", 1, "{\"arguments\": [0]}", false);
    assert_int_equal(answer.stage, HOOK_BEGUN);
    assert_int_equal(answer.outcome.ending, ENDING_TIMEOUT);
    answer = hooked_call(hooked, "all", 1, "{\"arguments\": [0]}", true);
    assert_int_equal(answer.outcome.ending, ENDING_TIMEOUT);
    answer = hooked_call(hooked, "all", 1, "{\"arguments\": [16]}", false);
    assert_int_equal(answer.outcome.steps, 5);
    assert_int_equal(answer.outcome.covered_count, 4);
    assert_int_equal(hooked_call(hooked, "all", 9, "{\"arguments\": [1]}", false).stage,
                     HOOK_UNREACHED);
    answer = hooked_call(
        hooked, "all", 1,
        "{\"arguments\": [{\"$kind\": \"object\", \"class\": \"Wallet\", \"value\": {}}]}", false);
    assert_int_equal(answer.stage, HOOK_UNFIT);
    assert_contains(answer.why.data, "only its constructor");

    choose(hooked, "sortInPlace");
    HookCapture sorted = hooked_capture(hooked, "all", NULL);
    assert_contains(reply_to(hooked, 2, captured(&sorted, 2), false), "\"digest\"");

    choose(hooked, "untested");
    assert_contains(reply_to(hooked, 0, "{\"arguments\": [\" a \"]}", false), "\"result\": \"a\"");
    choose(hooked, "clamp");
    HookCapture capture = hooked_capture(hooked, "all", "return most");
    assert_int_equal(capture.count, 92);
    assert_int_equal(capture.hits.count, 1);
    assert_int_equal(capture.hits.items[0], 92);
    assert_string_equal(captured(&capture, 64), "{\"arguments\": [62, 100]}");
}

static void calls_are_captured_and_replayed(void **state) {
    const Runners *runner = *state;
    const char *root =
        new_project(runner->script, runner->modules, "test/all.test.js", runner->test);
    Hooked *hooked = open_with_all_hooks(root, "lib.js", "echo");
    assert_int_equal(session_probe(hooked->session, 0)->start_effort <= WARM_EFFORT,
                     runner->stride <= 2);
    assert_string_equal(session_target(hooked->session)->title, runner->title);
    HookCapture capture = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i += runner->stride) {
        choose(hooked, rows[i].function);
        if (capture.site != hooked->site)
            capture = hooked_capture(hooked, "all", NULL);
        check_row(hooked, &rows[i], &capture, runner->stride <= 2);
    }
    if (runner->stride <= 2)
        check_limits(hooked);
    hooked_close(hooked);
}

static void a_held_call_runs_no_test(void **state) {
    (void)state;
    const char *test = "const lib = require('../');\nlet runs = 0;\nlib.halvings(4);\n"
                       "it('all', () => { if (++runs === 1) lib.echo(1); });\n";
    const char *root = new_project("mocha test", PINNED_MODULES, "test/all.test.js", test);
    folder_put(test_arena(), root, "index.js", "module.exports = require('./lib.js');\n");
    // Reading the tests' imports must not lead to a file beside the project.
    folder_put(test_arena(), root, "../project.json", "{}");
    Hooked *hooked = open_with_all_hooks(root, "lib.js", "echo");
    assert_int_equal(hooked_capture(hooked, "all", NULL).count, 1);
    assert_contains(reply_to(hooked, 1, "{\"arguments\": [2]}", false), "\"result\": 2");
    assert_int_equal(hooked_call(hooked, "all", 1, "{\"arguments\": [2]}", true).stage,
                     HOOK_UNREACHED);
    choose(hooked, "halvings");
    HookCapture capture = hooked_capture(hooked, "all", NULL);
    assert_string_equal(captured(&capture, 0), "{\"arguments\": [4]}");
    hooked_close(hooked);
}

static void typescript_is_replayed_under_vitest(void **state) {
    (void)state;
    const char *test =
        "import { test, vi } from 'vitest';\nimport pick, { Box } from '../shapes';\n"
        "test('all', async () => {\n  vi.useFakeTimers();\n  const box = new Box(1);\n"
        "  box.put('a');\n  box.put('b');\n  await pick([vi.fn(), 5]);\n  "
        "vi.useRealTimers();\n});\n";
    Hooked *hooked =
        open_with_all_hooks(new_project("vitest run", PINNED_MODULES, "test/all.test.ts", test),
                            "shapes.ts", "Box.put");
    static const Row typed[] = {
        {"Box.put", 2, "\"b\"", "\"b\", {\"force\": true}", NULL, "#items: [\"a\", \"b\"]"},
        {"Box.constructor", 1, "1", "3", "new Box(3)", "size: 3"},
        {"default", 1, "5]]", "5], 1]", "shapes([<function>, 5], 1)", "result: 5, awaited: true"},
    };
    for (size_t i = 0; i < COUNT_OF(typed); i++) {
        if (i < 2)
            choose(hooked, typed[i].function);
        else
            hooked->function = (hooked->site = array_last(&hooked->schema.sites))->node;
        HookCapture capture = hooked_capture(hooked, "all", NULL);
        check_row(hooked, &typed[i], &capture, true);
    }
    hooked_close(hooked);
}

static void a_subject_takes_orders(void **state) {
    const char *root = project_copy("calls_node", *state, "project");
    folder_put(test_arena(), root, "darn.yml", "subject:\n  function: lib.js:area\n");
    Hooked *hooked = hooked_open(root, "lib.js", "area");
    HookAnswer answer = hooked_call(hooked, NULL, 0, "{\"arguments\": [{\"width\": -0.0}]}", false);
    assert_string_equal(hooked_member(&answer, "result"), "-0.0");
    answer = hooked_call(hooked, NULL, 0, "{\"arguments\": []}", false);
    assert_string_equal(hooked_member(&answer, "raises"), "\"TypeError\"");
    hooked_close(hooked);
}

static const char *place_of(const Hooked *hooked, const char *call, const char *path) {
    Value whole = decoded(call);
    return calls()->write_place(test_arena(), hooked->function, &whole, decoded(path).items);
}

static CallExample example_of(Hooked *hooked, const char *name, const char *changed) {
    Arena *arena = test_arena();
    choose(hooked, name);
    HookCapture capture = hooked_capture(hooked, "all", NULL);
    HookOrder order = {hooked->site, 1, decoded(captured(&capture, 1)), 1000, .describes = true};
    Trial trial = {&hooked->build,
                   hooked->schema.sites.count,
                   .probe = session_probe(hooked->session, 0),
                   .step_limit = UINT64_MAX,
                   .seconds = 20,
                   .output_limit = 1 << 20};
    HookAnswer answer;
    assert_ok(hook_call(arena, session_lane(hooked->session, 0), trial, &order, &answer));
    CallExample example = {hooked->function, name, *value_member(&answer.reply, STR("described")),
                           answer.reply};
    Values change = decoded(changed).items;
    if (change.count)
        array_push(arena, &example.changes, (CallChange){change.items[0].items, change.items[1]});
    return example;
}

static void examples_are_tests_that_pass(void **state) {
    (void)state;
    Arena *arena = test_arena();
    const char *root =
        new_project("mocha test", PINNED_MODULES, "test/all.test.js", runners[0].test);
    Hooked *hooked = open_with_all_hooks(root, "lib.js", "area");
    assert_string_equal(place_of(hooked, "{}", "[\"arguments\", 0, \"height\"]"), "height");
    assert_string_equal(place_of(hooked, "{}", "[\"arguments\", 2]"), "scales[1]");
    assert_string_equal(place_of(hooked, "{}", "[\"self\", \"#a\", \"b c\", 1]"),
                        "this.#a[\"b c\"][1]");
    Value mixed =
        decoded("{\"self\": {\"$kind\": \"object\", \"class\": \"Stack\", \"value\": {\"next\": "
                "{\"$kind\": \"opaque\", \"class\": \"Socket\"}}}, \"arguments\": []}");
    choose(hooked, "Stack.pop");
    assert_string_equal(call_as_code(hooked, &mixed), "Stack {next: <Socket>}.pop()");
    CallTests tests = {root, "test/written.test.js", .sample = "test/all.test.js"};
    static const char *const wanted[][2] = {
        {"Wallet.pay", "[[\"self\", \"history\"], [3]]"},
        {"sortInPlace", "[[\"arguments\", 0], [1, 2, 3]]"},
        {"echo", "[]"},
        {"matcher", "[]"},
        {"Stack", "[]"},
        {"upTo", "[]"},
        {"slowly", "[]"},
        {"later", "[]"},
        {"clamp", "[]"},
        {"lookUp", "[]"}}; // no other file can make the last two calls
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        array_push(arena, &tests.examples, example_of(hooked, wanted[i][0], wanted[i][1]));
    CallExample failing = tests.examples.items[0];
    assert_string_equal(call_as_code(&(Hooked){.function = failing.function}, &failing.call),
                        "new Wallet(10).pay(3)");
    failing.call = decoded(
        str_replace(arena, str_of(hooked_text(&failing.call)), STR("[3]"), STR("[11]")).data);
    failing.reply = decoded("{\"raises\": \"RangeError\", \"message\": \"too much\"}");
    failing.changes.count = 0;
    array_push(arena, &tests.examples, failing);
    CallExample keyed = tests.examples.items[2];
    keyed.call = decoded("{\"arguments\": [{\"#f f\": 1, \"€\": 2}]}");
    keyed.reply = decoded("{\"result\": {\"#f f\": 1, \"€\": 2}}");
    array_push(arena, &tests.examples, keyed);
    // These get no test either: no assertion fits the first, and the second has no end.
    CallExample thrown = tests.examples.items[0], endless = tests.examples.items[5];
    thrown.reply = decoded("{\"self\": {\"history\": [3]}, \"raises\": \"string\"}");
    array_push(arena, &tests.examples, thrown);
    choose(hooked, "upTo");
    endless.call = decoded("{\"arguments\": [Infinity]}");
    endless.reply = decoded(reply_to(hooked, 1, hooked_text(&endless.call), false));
    array_push(arena, &tests.examples, endless);
    hooked_close(hooked);

    static const char *const commands[][2] = {{"Mocha", PINNED_MODULES "/.bin/mocha"},
                                              {"Jest", PINNED_MODULES "/.bin/jest"},
                                              {"node:test", "node"},
                                              {"tape", "node"},
                                              {"uvu", "node"},
                                              {"Jasmine", PINNED_HARNESSES "/.bin/jasmine"}};
    assert_int_equal(
        symlink(release_paths(PINNED_HARNESSES), path_join(arena, root, "test/node_modules")), 0);
    folder_put(arena, root, "jest.config.json",
               "{\"cacheDirectory\": \"cache\", \"transform\": {}}");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        size_t written;
        tests.runner = commands[i][0];
        folder_put(arena, root, tests.path, calls()->write_tests(arena, &tests, &written).data);
        assert_int_equal(written, tests.examples.count - 4);
        assert_status(launch((Launch){root, WORDS(release_paths(commands[i][1]), tests.path)}), 0);
    }
    Str source = str_of(folder_get(arena, root, "lib.js"));
    folder_put(arena, root, "lib.js", str_replace(arena, source, STR("a - b"), STR("b - a")).data);
    assert_int_not_equal(
        launch(
            (Launch){root, WORDS(release_paths(commands[COUNT_OF(commands) - 1][1]), tests.path)})
            .status,
        0);
}

int main(void) {
    struct CMUnitTest tests[4 + COUNT_OF(runners)] = {
        cmocka_unit_test(a_held_call_runs_no_test),
        cmocka_unit_test(typescript_is_replayed_under_vitest),
        test_in_folder(a_subject_takes_orders),
        cmocka_unit_test(examples_are_tests_that_pass),
    };
    for (size_t i = 0; i < COUNT_OF(runners); i++)
        tests[4 + i] = (struct CMUnitTest){runners[i].title, calls_are_captured_and_replayed,
                                           .initial_state = (void *)&runners[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
