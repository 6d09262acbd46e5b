// darn's verdict on a JavaScript test is that of its runner.
#include "os/file.h"
#include "support/darn.h"

#include <string.h>
#include <unistd.h>

#define FIX "fix", "--json", "--jobs", "1", "--top", "1", "--first"

static const char ages[] = "exports.isAdult = (age) => {\n  return age > 18;\n};\n";

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

static void put_script(const char *folder, const char *script) {
    put(folder, "package.json", format(test_arena(), "{\"scripts\": {\"test\": \"%s\"}}", script));
    put(folder, "ages.js", ages);
}

static void assert_tests(Ran ran, const char *passed, const char *failed) {
    assert_field(ran.json, "/results/0/failed_tests", failed);
    assert_field(ran.json, "/results/0/passed_tests", passed);
}

static void check_jest(const char *root) {
    put_script(root, "jest");
    put(root, "a.test.js",
        "const { isAdult } = require('./ages.js');\n"
        "const pause = (time) => new Promise((done) => setTimeout(done, time));\n"
        "jest.retryTimes(1);\nlet tries = 0;\n"
        "test.concurrent('18', async () => { await pause(30); expect(isAdult(18)).toBe(true); });\n"
        "test.concurrent('30', async () => expect(isAdult(30)).toBe(true));\n"
        "test('retried', () => expect(++tries).toBe(2));\n"
        "test.failing('known', () => expect(1).toBe(2));\n"
        "test('new', () => expect(1).toMatchSnapshot());\n"
        "test.todo('later');\n");
    put(root, "empty.test.js", "");
    Ran ran = darn(root, "check", "--json", "--test-command", "jest --ci=false");
    assert_status(ran, 1);
    static const char *const passed[] = {"> 30", "> retried", "> known", "> new"};
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        assert_contains(darn_field(ran.json, "/results/0/passed_tests"), passed[i]);
    assert_field(ran.json, "/results/0/failed_tests", "[\"a.test.js > 18\",\"empty.test.js\"]");
    assert_contains(darn_field(ran.json, "/results/0/skipped_tests"), "a.test.js > later");
    assert_null(folder_get(test_arena(), root, "__snapshots__/a.test.js.snap"));
}

static void jest_29_judges_each_concurrent_test(void **state) {
    project_link_modules(*state);
    check_jest(*state);
}

static void jest_30_does_too_and_is_repaired(void **state) {
    assert_int_equal(symlink(DARN_SOURCE_DIR "/tests/node/jest30/node_modules",
                             path_join(test_arena(), *state, "node_modules")),
                     0);
    check_jest(*state);
    Ran ran = darn(*state, FIX, "--test", "a.test.js > 18");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
}

static void vitest_judges_concurrent_tests_and_unhandled_errors(void **state) {
    project_link_modules(*state);
    put_script(*state, "vitest --globals");
    put(*state, "a.test.js",
        "const pause = (time) => new Promise((done) => setTimeout(done, time));\n"
        "test.concurrent('wrong', async () => { await pause(30); throw new Error('no'); });\n"
        "test.concurrent('right', async () => {});\n"
        "test('leaks', async () => { Promise.reject(new Error('lost')); await pause(30); });\n"
        "test('listens', () => new Promise((done) => {\n"
        "  process.once('unhandledRejection', done);\n  Promise.reject(new Error('heard'));\n}));\n"
        "test('skips', ({ skip }) => skip('no reason to'));\n"
        "describe('empty', () => {});\n");
    Ran ran = darn(*state, "check", "--json");
    assert_tests(ran, "[\"a.test.js > right\",\"a.test.js > listens\"]",
                 "[\"a.test.js > wrong\",\"a.test.js > leaks\",\"a.test.js\"]");
    assert_contains(darn_field(ran.json, "/results/0/skipped_tests"), "a.test.js > skips");
}

static void vitest_keeps_a_runner_of_the_projects_own(void **state) {
    project_link_modules(*state);
    put_script(*state, "vitest --globals");
    put(*state, "vitest.config.mjs", "export default { test: { runner: './runner.ts' } };\n");
    put(*state, "runner.ts",
        "import * as vitest from 'vitest';\nconst old: string = 'vitest/runners';\n"
        "const Base = vitest.TestRunner ?? (await import(old)).VitestTestRunner;\n"
        "enum Mark { Own = 7 }\nglobalThis.mark = Mark.Own;\n"
        "export default class extends Base {}\n");
    put(*state, "a.test.js", "test('marked', () => expect(mark).toBe(7));\n");
    assert_tests(darn(*state, "check", "--json"), "[\"a.test.js > marked\"]", "[]");
}

static void mocha_keeps_parallel_files_apart_and_hears_late_errors(void **state) {
    project_link_modules(*state);
    put_script(*state, "mocha --parallel");
    put(*state, "test/a.js", "beforeEach(() => { global.mark = 1; });\nit('marks', () => {});\n");
    put(*state, "test/b.js", "it('is alone', () => require('assert')(!global.mark));\n");
    assert_tests(darn(*state, "check", "--json"),
                 "[\"test/a.js > marks\",\"test/b.js > is alone\"]", "[]");
    put(*state, "late.js",
        "it('ends', () => { setTimeout(() => { throw new Error('late'); }, 100); });\n");
    assert_tests(darn(*state, "check", "--json", "--test-command", "mocha late.js"), "[]",
                 "[\"late.js > ends\"]");
}

static void of_tests_that_run_at_once_the_one_that_ends_the_process_fails(void **state) {
    put_script(*state, "node --test");
    put(*state, "a.test.js",
        "const { describe, it } = require('node:test');\n"
        "const pause = require('node:timers/promises').setTimeout;\n"
        "describe('both', { concurrency: true }, () => {\n"
        "  it('dies', async () => { await pause(100); process.kill(process.pid, 'SIGKILL'); });\n"
        "  it('lives', () => pause(300));\n});\n");
    put(*state, "b.test.js", "require('node:test')('spoils', () => { process.exitCode = 3; });\n");
    assert_tests(darn(*state, "check", "--json"), "[\"a.test.js > both > lives\"]",
                 "[\"a.test.js > both > dies\",\"b.test.js > spoils\"]");
}

static void processes_and_threads_run_the_candidate(void **state) {
    project_link_modules(*state);
    put_script(*state, "jest");
    put(*state, "test/ask.cjs",
        "const answer = require('../ages.js').isAdult(18) && !require('../ages.js').isAdult(17);\n"
        "const { parentPort } = require('worker_threads');\n"
        "parentPort ? parentPort.postMessage(answer) : process.send(answer);\n");
    put(*state, "test/a.test.js",
        "const { once } = require('events');\nconst path = `${__dirname}/ask.cjs`;\n"
        "const ask = async (child) => expect((await once(child, 'message'))[0]).toBe(true);\n"
        "test('fork', () => ask(require('child_process').fork(path)));\n"
        "test('thread', () => ask(new (require('worker_threads').Worker)(path)));\n");
    Ran ran = darn(*state, FIX);
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
}

static void a_step_of_the_script_counts_or_is_named(void **state) {
    put_script(*state, "eslint . && node --test a.test.js && node test/journey.js");
    put(*state, "a.test.js",
        "require('node:test')('30', () => require('assert')(require('./ages.js').isAdult(30)));\n");
    put(*state, "test/journey.js",
        "const { isAdult } = require('../ages.js');\nrequire('assert')(isAdult(18) && "
        "!isAdult(17));\n");
    Ran ran = darn(*state, "check", "--json");
    assert_tests(ran, "[\"a.test.js > 30\"]", "[\"package.json > node test/journey.js\"]");
    assert_contains(ran.output, "were not run: `eslint .`");
    ran = darn(*state, FIX);
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
}

static void steps_may_write_a_file_and_judge_it(void **state) {
    put_script(*state, "test -f ages.js && node --test a.test.js && node show.js >got && "
                       "diff got expected && test -s absent");
    put(*state, "a.test.js", "require('node:test')('30', () => {});\n");
    put(*state, "show.js", "console.log(require('./ages.js').isAdult(30));\n");
    put(*state, "expected", "true\n");
    Ran ran = darn(*state, "check", "--json");
    assert_field(ran.json, "/results/0/failed_tests", "[\"package.json > test -s absent\"]");
    assert_contains(ran.output, "were not run: `test -f ages.js`");
    assert_status(darn(*state, "check", "--test", "diff got"), 0);

    put_script(*state, "node --test a.test.js && node show.js | diff - expected");
    assert_status(darn(*state, "check"), 0);
    put(*state, "expected", "false\n");
    ran = darn(*state, "check", "--json");
    assert_field(ran.json, "/results/0/failed_tests", "[\"package.json > node show.js\"]");
    assert_null(strstr(ran.output, "were not run"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(jest_29_judges_each_concurrent_test),
        test_in_folder(jest_30_does_too_and_is_repaired),
        test_in_folder(vitest_judges_concurrent_tests_and_unhandled_errors),
        test_in_folder(vitest_keeps_a_runner_of_the_projects_own),
        test_in_folder(mocha_keeps_parallel_files_apart_and_hears_late_errors),
        test_in_folder(of_tests_that_run_at_once_the_one_that_ends_the_process_fails),
        test_in_folder(processes_and_threads_run_the_candidate),
        test_in_folder(a_step_of_the_script_counts_or_is_named),
        test_in_folder(steps_may_write_a_file_and_judge_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
