// A test that is expected to fail, and passes, gets no patch.
#include "support/darn.h"

#define PYTEST "--test-command", "/usr/bin/python3 -m pytest"
#define UNITTEST "--test-command", "/usr/bin/python3 -m unittest"
#define FIX "fix", "--json", "--jobs", "1", "--top", "1", "--first"

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

static void no_patch_makes_an_expected_failure_fail_again(void **state) {
    put(*state, "ages.py", "def is_adult(age):\n    return age >= 18\n");
    put(*state, "test_a.py",
        "import pytest, unittest\nfrom ages import is_adult\n"
        "@pytest.mark.xfail(strict=True)\ndef test_strict(): assert is_adult(18)\n"
        "class A(unittest.TestCase):\n"
        "    @unittest.expectedFailure\n    def test_lucky(self): assert is_adult(18)\n");
    Ran ran = darn(*state, FIX, PYTEST);
    assert_field(ran.json, "/status", "unfixed");
    assert_contains(ran.output, "test_strict passes, but is marked as expected to fail");
    assert_contains(ran.output, "test_lucky passes, but is marked as expected to fail");
    assert_field(darn(*state, FIX, UNITTEST).json, "/patches", "[]");
}

// The other failure is still mended.
static void no_patch_makes_a_failing_jest_test_fail_again(void **state) {
    const char *root = *state;
    project_link_modules(root);
    put(root, "package.json", "{\"scripts\": {\"test\": \"jest\"}}");
    put(root, "ages.js", "exports.isAdult = (age) => {\n  return age > 18;\n};\n");
    put(root, "twice.js", "exports.twice = (n) => {\n  return 2 * n;\n};\n");
    put(root, "a.test.js",
        "const { isAdult } = require('./ages.js');\nconst { twice } = require('./twice.js');\n"
        "test('18', () => expect([17, 18].map(isAdult)).toEqual([false, true]));\n"
        "test.failing('mended', () => expect(twice(3)).toBe(6));\n");
    Ran ran = darn(root, FIX);
    assert_field(ran.json, "/status", "partial");
    assert_contains(darn_field(ran.json, "/patches/0/still_failing"), "mended");
    assert_contains(ran.output, "mended passes, but is marked as expected to fail");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(no_patch_makes_an_expected_failure_fail_again),
        test_in_folder(no_patch_makes_a_failing_jest_test_fail_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
