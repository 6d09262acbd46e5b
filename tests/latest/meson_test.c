// What only current releases of Meson have.
#include "support/darn.h"

static void a_test_may_expect_an_exit_status(void **state) {
    const char *root = project_copy("builds/common", *state, "project");
    folder_put(
        test_arena(), root, "meson.build",
        "project('span', 'c')\nlibrary('span', 'src/span.c')\nsh = find_program('sh')\n"
        "usage = 64\n"
        "test('right', sh, args: ['-c', 'exit 3'], expected_exitcode: 3)\n"
        "test('zero', sh, args: ['-c', 'true'], expected_exitcode: 3)\n"
        "test('variable', sh, args: ['-c', 'exit $((8*8))'], expected_exitcode: usage)\n"
        "test('no_skip', sh, args: ['-c', 'exit 77'], expected_exitcode: 77)\n"
        "test('known', sh, args: ['-c', 'false'], expected_exitcode: 3, expected_fail: true)\n"
        "test('plain', sh, args: ['-c', 'exit 3'])\n");
    Ran ran = darn(root, "check", "--json");
    assert_status(ran, 1);
    assert_field(ran.json, "/results/0/failed_tests", "[\"zero\",\"plain\"]");
    assert_field(ran.json, "/results/0/skipped_tests", "[]");
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(a_test_may_expect_an_exit_status)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
