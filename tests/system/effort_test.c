// How much work `darn fix` does before it gives up, and after it has a patch.
#include "support/darn.h"

#include <stdlib.h>
#include <string.h>

static const char *folder;

static int set_up(void **state) {
    (void)state;
    folder = folder_new(test_arena());
    folder_put(test_arena(), folder, "package.json", "{\"scripts\": {\"test\": \"mocha\"}}\n");
    project_link_modules(folder);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    folder_remove(folder);
    return 0;
}

static void write_tests(const char *tests) {
    folder_put(test_arena(), folder, "test/lib.js",
               format(test_arena(),
                      "const assert = require('assert');\nconst lib = require('../lib');\n%s",
                      tests));
}

static long count_of(Ran ran, const char *name) {
    return strtol(darn_field(ran.json, format(test_arena(), "/stats/%s", name)), NULL, 10);
}

// Its many conditions have many edits, which share their verdicts and so need few runs.
static void write_conditions(void) {
    Buffer text = {.arena = test_arena()};
    buffer_add_string(&text, "exports.grade = function (a, b, c, d) {\n");
    for (int i = 0; i < 16; i++)
        buffer_format(&text, "  if (a > b + %d && c < d || a === c - %d) return 'grade';\n", i, i);
    buffer_add_string(&text, "  return 'none';\n};\n");
    folder_put(test_arena(), folder, "lib.js", text.data);
}

static void a_hopeless_search_stops_early_unless_it_has_a_budget(void **state) {
    (void)state;
    write_conditions();
    write_tests("it('grades', () => assert.ok(lib.grade(1, 50, 70, 90) instanceof Date));\n");
    Ran early = darn(folder, "fix", "--json", "--jobs", "1");
    assert_status(early, 1);
    assert_field(early.json, "/stopped_early", "true");
    assert_field(early.json, "/cut_short", "false");
    assert_field(early.json, "/suspicious/0/file", "lib.js");

    Ran whole = darn(folder, "fix", "--json", "--jobs", "1", "--budget", "600");
    assert_field(whole.json, "/stopped_early", "false");
    assert_field(whole.json, "/cut_short", "false");
    assert_true(count_of(early, "candidates") < count_of(whole, "candidates"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
        TEST(a_hopeless_search_stops_early_unless_it_has_a_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
