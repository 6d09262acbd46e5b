// Which tests an edit selects, in a live session and in `darn affected`.
#include "os/file.h"
#include "support/repository.h"
#include "support/typist.h"

#include <string.h>

typedef struct {
    const char *path, *from, *to;
    const char *selected; // the end of each test's name, in the suite's order
} Row;

static const char *last_word(const char *name) {
    const char *word = name;
    for (; *name; name++)
        word = strchr(" :/", *name) ? name + 1 : word;
    return word;
}

static const char *words_of(const TestSelection *selection) {
    Buffer words = {.arena = test_arena()};
    array_each (test, &selection->tests)
        buffer_format(&words, "%s%s", words.size ? " " : "", last_word(test->name));
    return buffer_str(&words).data;
}

// No edit breaks a test, so each follows the last without being undone.
static void check_rows(const char *root, const Row *rows, size_t count) {
    Typist typist;
    typist_open(&typist, root);
    assert_int_equal(typist_run(&typist, LIVE_FIX_CHANGED).status, FIX_PASSING);
    for (const Row *row = rows; row < rows + count; row++) {
        folder_put(test_arena(), root, row->path,
                   typist_type(&typist, row->path, row->from, row->to).data);
        FixResult result = typist_run(&typist, LIVE_FIX_CHANGED);
        assert_string_equal(format(test_arena(), "%s: %s", row->to, words_of(&result.selection)),
                            format(test_arena(), "%s: %s", row->to, row->selected));
        assert_int_equal(result.status, *row->selected ? FIX_PASSING : result.status);
        assert_int_equal(result.failures.count, 0);
    }
    live_close(typist.live);
}

static const char *copy_js(const char *folder) {
    const char *root = project_copy("live/js", folder, "js");
    project_link_modules(root);
    return root;
}

static void javascript_edits_select_what_depends_on_them(void **state) {
    static const char shapes[] = "square strip even first second loaded";
    static const Row rows[] = {
        {"shapes.js", "side * side", "side ** 2", "square"},
        {"shapes.js", "side ** 2", "side  ** 2 /* why */", ""},
        {"rates.js", "value * RATE", "RATE * value", "callback strip"},
        {"rates.js", "RATE = 2", "RATE = 2.0", "callback strip"},
        {"shapes.js", "count !== 0", "count > 0", "even"},
        {"shapes.js", "return 42", "return 40 + 2", "first second"},
        {"shapes.js", "return 7", "return 3 + 4", shapes},
        {"shapes.js", "./rates.js", "./rates", shapes},
        {"test/shapes.test.js", "isEven(2)", "isEven(4)", "even"},
        {"test/shapes.test.js", "'ar' + 'ea'", "'a' + 'rea'", shapes},
    };
    check_rows(copy_js(*state), rows, COUNT_OF(rows));
}

static void python_edits_select_what_depends_on_them(void **state) {
    static const Row rows[] = {
        {"rates.py", "value + 1", "1 + value", "test_shift[1] test_shift[2]"},
        {"rates.py", "RATE = 2", "RATE = 0x2", "test_area"},
        {"shapes.py", "enlarge(side)", "enlarge(side) + 0", "test_area"},
        {"shapes.py", "(Shape):\n", "(Shape):\n    def name(self):\n        return 'shape'\n",
         "test_area test_name"},
        {"tests/test_shapes.py", "== \"shape\"", "!= ''", "test_name"},
        {"tests/conftest.py", "return 3", "return 1 + 2",
         "test_shift[1] test_shift[2] test_area test_name"},
    };
    check_rows(project_copy("live/python", *state, "python"), rows, COUNT_OF(rows));
}

// Defining a function runs a statement, but none of the function.
static void a_function_that_loading_only_defines_selects_its_own_tests(void **state) {
    static const Row javascript[] = {
        {"lib.js", "a + 1", "1 + a", "next"},
        {"lib.js", "a * 2", "2 * a", "twice"},
        {"lib.js", "a - 1", "-1 + a", "less"},
    };
    const char *root = path_join(test_arena(), *state, "js");
    folder_put(test_arena(), root, "package.json", "{\"scripts\": {\"test\": \"mocha\"}}");
    folder_put(test_arena(), root, "lib.js",
               "const next = (a) => a + 1;\nexports.next = next;\n"
               "exports.twice = function (a) { return a * 2; };\n"
               "function Box() {}\nBox.prototype.less = function (a) {\n  return a - 1;\n};\n"
               "exports.Box = Box;\n");
    folder_put(
        test_arena(), root, "test/a.js",
        "const lib = require('../lib.js');\nit('next', () => void lib.next(1));\n"
        "it('twice', () => void lib.twice(1));\nit('less', () => void new lib.Box().less(1));\n");
    project_link_modules(root);
    check_rows(root, javascript, COUNT_OF(javascript));

    static const Row python[] = {
        {"lib.py", "a + step", "step + a", "test_next"},
        {"lib.py", "step=1", "step=0x1", "test_next test_names"},
        {"lib.py", "NAME = 'n'", "NAME = 'm'", "test_next test_names"},
    };
    root = path_join(test_arena(), *state, "python");
    folder_put(test_arena(), root, "lib.py",
               "NAME = 'n'\nnames = []\ndef register(name):\n    names.append(name)\n"
               "    return lambda function: function\n"
               "@register(NAME)\ndef unused(a):\n    return a\n"
               "def following(a, step=1):\n    return a + step\n");
    folder_put(test_arena(), root, "test_lib.py",
               "import lib\ndef test_next():\n    assert lib.following(1) == 2\n"
               "def test_names():\n    assert len(lib.names) == 1\n");
    check_rows(root, python, COUNT_OF(python));
}

// The first test fails when it runs again, and has filled a cache for the second.
static void a_test_that_runs_only_once_selects_no_more_and_hides_no_cache(void **state) {
    static const Row rows[] = {
        {"lib.js", "a + 1", "1 + a", "once"},
        {"lib.js", "return 42", "return 40 + 2", "once first second"},
    };
    const char *root = path_join(test_arena(), *state, "js");
    folder_put(test_arena(), root, "package.json", "{\"scripts\": {\"test\": \"mocha\"}}");
    folder_put(test_arena(), root, "lib.js",
               "function next(a) {\n  return a + 1;\n}\nfunction expensive() {\n  return 42;\n}\n"
               "let cache;\nfunction cached() {\n  return (cache ||= expensive());\n}\n"
               "const steps = Object.freeze([next]);\nmodule.exports = { steps, cached };\n");
    folder_put(test_arena(), root, "test/a.js",
               "const lib = require('../lib.js');\nconst left = [lib.steps[0]];\n"
               "it('once', () => void (left.pop()(1) + lib.cached()));\n"
               "it('first', () => void lib.cached());\nit('second', () => void lib.cached());\n"
               "it('apart', () => {});\n");
    project_link_modules(root);
    check_rows(root, rows, COUNT_OF(rows));
}

// The whole command cannot be measured, so it is always among them.
static void c_edits_select_what_depends_on_them(void **state) {
    static const Row rows[] = {
        {"rates.c", "value + STEP", "STEP + value", "test_shift test"},
        {"rates.h", "RATE 2", "RATE (1 + 1)", "test_scale test"},
        {"test_scale.c", "(3) != 6", "(4) != 8", "test_scale test_shift test"},
    };
    check_rows(project_copy("live/c", *state, "c"), rows, COUNT_OF(rows));
}

static void code_that_has_not_been_measured_is_followed_by_name(void **state) {
    Typist typist;
    typist_open(&typist, copy_js(*state));
    typist_stop_at_result(&typist);
    typist_run(&typist, LIVE_FIX_CHANGED);
    typist_type(&typist, "shapes.js", "count !== 0", "count > 0");
    TestSelection selection = typist_run(&typist, LIVE_FIX_CHANGED).selection;
    assert_string_equal(words_of(&selection), "square strip even first second loaded");
    assert_string_equal(selection.tests.items[2].why, "can reach isOdd");
    assert_contains(selection.tests.items[0].why, "has no measured coverage");
    live_close(typist.live);
}

static void affected_lists_changes_and_reasons(void **state) {
    const char *root = project_copy("live/python", *state, "python");
    assert_status(darn(root, "affected"), 2);
    repository_commit(root);
    folder_put(test_arena(), root, "rates.py",
               "RATE = 3\n# why\ndef scale(value):\n    return value*RATE\n"
               "def shift(value):\n    return value + 1\n");
    repository_commit(root);
    Ran ran = darn(root, "affected", "--since", "HEAD~1", "--json");
    assert_status(ran, 0);
    assert_field(ran.json, "/changed", "[{\"file\":\"rates.py\",\"function\":\"RATE\"}]");
    assert_field(ran.json, "/tests/0/name", "tests/test_shapes.py::test_area");
    assert_field(ran.json, "/tests/0/why", "runs scale, which depends on RATE");
    assert_int_equal(json_object_array_length(json_object_object_get(ran.json, "tests")), 1);
    assert_field(ran.json, "/total_tests", "4");
    ran = darn(root, "affected");
    assert_status(ran, 0);
    assert_contains(ran.output, "0 of 4 tests");
    assert_status(darn(root, "affected", "--since", "nowhere"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(javascript_edits_select_what_depends_on_them),
        test_in_folder(python_edits_select_what_depends_on_them),
        test_in_folder(a_function_that_loading_only_defines_selects_its_own_tests),
        test_in_folder(a_test_that_runs_only_once_selects_no_more_and_hides_no_cache),
        test_in_folder(c_edits_select_what_depends_on_them),
        test_in_folder(code_that_has_not_been_measured_is_followed_by_name),
        test_in_folder(affected_lists_changes_and_reasons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
