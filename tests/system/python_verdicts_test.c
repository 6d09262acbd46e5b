// darn's verdict on a Python test is that of its runner.
#include "support/darn.h"

#define PYTEST_9                                                                                   \
    "--test-command", release_paths("PYTHONPATH=" DARN_SOURCE_DIR                                  \
                                    "/tests/python/site-packages /usr/bin/python3 -m pytest")
#define UNITTEST "--test-command", release_paths(SYSTEM_PYTHON " -m unittest")
#define FIX "fix", "--json", "--jobs", "1", "--top", "1", "--first"

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

static void put_ages(const char *folder) {
    put(folder, "ages.py", "def is_adult(age):\n    return age > 18\n");
}

static void assert_tests(Ran ran, const char *passed, const char *failed) {
    assert_field(ran.json, "/results/0/failed_tests", failed);
    assert_field(ran.json, "/results/0/passed_tests", passed);
}

static void assert_fixed(Ran ran) {
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
}

static void a_skipped_subtest_leaves_the_verdict_to_the_others(void **state) {
    put_ages(*state);
    put(*state, "test_a.py",
        "import pytest\nfrom ages import is_adult\n"
        "def test_ages(subtests):\n"
        "    with subtests.test('unknown'):\n        pytest.skip()\n"
        "    for age in (17, 18, 40):\n"
        "        with subtests.test(age=age):\n            assert is_adult(age) == (age != 17)\n");
    assert_fixed(darn(*state, FIX, PYTEST_9));
}

static void pytest_and_its_plug_ins_have_the_last_word(void **state) {
    put(*state, "pytest.ini",
        "[pytest]\naddopts = --randomly-seed=7 --continue-on-collection-errors\n");
    put(*state, "test_a.py",
        "import pytest, time\ntries = []\n"
        "@pytest.fixture\ndef sore():\n    yield\n    raise OSError\n"
        "@pytest.mark.xfail(strict=True)\ndef test_strict(): pass\n"
        "@pytest.mark.xfail\ndef test_lenient(): pass\n"
        "@pytest.mark.xfail(reason='known')\ndef test_known(): assert False\n"
        "def test_teardown(sore): pass\n"
        "@pytest.mark.flaky(reruns=1)\ndef test_again():\n    tries.append(1)\n    assert "
        "tries[1:]\n"
        "@pytest.mark.timeout(0.1)\ndef test_late(): time.sleep(3)\n");
    put(*state, "test_b.py", "import absent_package\n");
    put(*state, "test_c.py", "import pytest\npytest.importorskip('absent_package')\n");
    Ran ran = darn(*state, "check", "--json", PYTEST_9);
    assert_tests(ran, "[\"test_a.py::test_lenient\",\"test_a.py::test_again\"]",
                 "[\"test_b.py\",\"test_a.py::test_strict\",\"test_a.py::test_teardown\","
                 "\"test_a.py::test_late\"]");
    assert_contains(darn_field(ran.json, "/results/0/skipped_tests"), "test_known");
    assert_contains(darn_field(ran.json, "/results/0/skipped_tests"), "test_c.py");
}

static void the_last_failures_do_not_stand_for_the_suite(void **state) {
    put(*state, "pytest.ini", "[pytest]\naddopts = --lf\n");
    put(*state, ".pytest_cache/v/cache/lastfailed", "{\"test_a.py::test_old\": true}");
    put(*state, "test_a.py", "def test_old(): pass\ndef test_new(): assert False\n");
    assert_tests(darn(*state, "check", "--json", PYTEST_9), "[\"test_a.py::test_old\"]",
                 "[\"test_a.py::test_new\"]");
}

static void a_session_that_fails_is_no_pass(void **state) {
    put(*state, "conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 1\n");
    put(*state, "test_a.py", "def test_a(): pass\n");
    assert_tests(darn(*state, "check", "--json", PYTEST_9), "[]", "[\"test_a.py::test_a\"]");
}

static void unittest_has_the_last_word(void **state) {
    put(*state, "test_a.py",
        "import unittest\nclass A(unittest.TestCase):\n"
        "    @unittest.expectedFailure\n    def test_lucky(self): pass\n"
        "    def test_parts(self):\n"
        "        with self.subTest(): pass\n        with self.subTest(): self.skipTest('no')\n"
        "class B(unittest.TestCase):\n"
        "    @classmethod\n    def tearDownClass(cls): raise OSError\n"
        "    def test_first(self): pass\n"
        "    @unittest.skip('not today')\n    def test_second(self): pass\n");
    Ran ran = darn(*state, "check", "--json", UNITTEST);
    assert_tests(ran, "[\"test_a.A.test_parts\"]",
                 "[\"test_a.A.test_lucky\",\"test_a.B.test_first\"]");
    assert_contains(darn_field(ran.json, "/results/0/skipped_tests"), "test_second");
}

static void spawned_processes_run_the_candidate(void **state) {
    put_ages(*state);
    put(*state, "test_a.py",
        "import multiprocessing, unittest\nfrom ages import is_adult\n"
        "class A(unittest.TestCase):\n    def test_pools(self):\n"
        "        for method in ('spawn', 'forkserver'):\n"
        "            with multiprocessing.get_context(method).Pool(1) as pool:\n"
        "                self.assertEqual(pool.map(is_adult, [17, 18, 40]), [False, True, "
        "True])\n");
    assert_fixed(darn(*state, FIX, UNITTEST));
}

static void pytest_and_a_function_may_spawn_processes(void **state) {
    put(*state, "sums.py",
        "import multiprocessing\nfrom concurrent.futures import ProcessPoolExecutor\n"
        "def total(items):\n"
        "    with ProcessPoolExecutor(1, multiprocessing.get_context('spawn')) as pool:\n"
        "        return pool.submit(sum, items).result()\n");
    put(*state, "test_a.py", "from sums import total\ndef test_a(): assert total([1, 2]) == 3\n");
    assert_status(darn(*state, "check", PYTEST_9), 0);
    put(*state, "cases/a.in", "[[1, 2]]\n");
    put(*state, "cases/a.out", "3\n");
    assert_status(darn(*state, "check", "--function", "sums.py:total", "--cases", "cases"), 0);
}

static void a_test_finds_the_programs_of_the_virtualenv(void **state) {
    Strings make = WORDS("/usr/bin/python3", "-m", "venv", "--without-pip", ".venv");
    assert_status(launch((Launch){*state, make}), 0);
    assert_status(launch((Launch){*state, WORDS("cp", "/bin/true", ".venv/bin/ages-tool")}), 0);
    put_ages(*state);
    put(*state, "test_a.py",
        "import subprocess, unittest\nclass A(unittest.TestCase):\n"
        "    def test_tool(self): subprocess.run(['ages-tool'], check=True)\n");
    assert_tests(darn(*state, "check", "--json"), "[\"test_a.A.test_tool\"]", "[]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(a_skipped_subtest_leaves_the_verdict_to_the_others),
        test_in_folder(pytest_and_its_plug_ins_have_the_last_word),
        test_in_folder(the_last_failures_do_not_stand_for_the_suite),
        test_in_folder(a_session_that_fails_is_no_pass),
        test_in_folder(unittest_has_the_last_word),
        test_in_folder(spawned_processes_run_the_candidate),
        test_in_folder(pytest_and_a_function_may_spawn_processes),
        test_in_folder(a_test_finds_the_programs_of_the_virtualenv),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
