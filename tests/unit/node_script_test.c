#include "run/node/script.h"
#include "support/expect.h"

// Each call as "PREAMBLE[TITLE NODE_FLAGS]ARGUMENTS;".
static const char *calls_in(const char *folder, const char *script) {
    TestScript found = {0};
    script_read(test_arena(), folder, script, &found);
    Buffer text = {.arena = test_arena()};
    array_each (call, &found.invocations)
        buffer_format(&text, "%s[%s%s]%s;", call->preamble, call->framework->title,
                      call->node_flags, call->arguments);
    return buffer_str(&text).data;
}

static void finds_the_runner_and_its_arguments(void **state) {
    static const char *const examples[][2] = {
        {"mocha", "[Mocha];"},
        {"mocha -R spec --bail --check-leaks test/", "[Mocha] --check-leaks test/;"},
        {"eslint . && nyc --lines 90 mocha 'a b/**/*.js' x/*.js", "[Mocha] 'a b/**/*.js' x/*.js;"},
        {"cross-env TZ=UTC jest --coverage src", "export TZ=UTC && [Jest] src;"},
        {"A=1 eslint .; jest --bail 1 -w 2 -c j.js > log 2>&1", "[Jest] -c j.js;"},
        {"node --experimental-vm-modules node_modules/jest/bin/jest.js --watch",
         "[Jest --experimental-vm-modules];"},
        {"npx vitest run --globals --coverage.reporter text --reporter=dot", "[Vitest] --globals;"},
        {"c8 node --import tsx --test --test-reporter dot a.ts", "[node:test --import tsx] a.ts;"},
        {"jest --update-snapshot --max-workers 2 --changedSince main a-b", "[Jest] a-b;"},
        {"vitest --changed HEAD~1 --sequence.shuffle --output-file r.xml", "[Vitest];"},
        {"node --test --test-isolation none --disable-warning X t",
         "[node:test --disable-warning X] t;"},
        {"tsx --test", "[node:test --import=tsx];"},
        {"tsc && mocha dist", " tsc && [Mocha] dist;"},
        {"tsc --noEmit && mocha", "[Mocha];"},
        {"tsc && jest", "[Jest];"},
        {"mocha a && jest b", "[Mocha] a;[Jest] b;"},
        {"echo \"no jest here\" && exit 1", ""},
        {"node scripts/test.js", ""},
        {"pytest -q", ""},
        {"mocha 'unclosed", "[Mocha] 'unclosed;"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_string_equal(calls_in(*state, examples[i][0]), examples[i][1]);
}

static void follows_other_scripts(void **state) {
    folder_put(test_arena(), *state, "package.json",
               "{\"scripts\": {\"pretest\": \"npm run build\", \"build\": \"tsc -p .\","
               " \"test\": \"npm run lint && npm run unit -- --exit\", \"lint\": \"eslint .\","
               " \"unit\": \"mocha dist\", \"again\": \"npm run again\", \"odd\": 1}}");
    assert_string_equal(calls_in(*state, "npm test"), " tsc -p . && [Mocha] dist --exit;");
    assert_string_equal(calls_in(*state, "run-s lint unit"), "[Mocha] dist;");
    assert_string_equal(calls_in(*state, "yarn unit"), "[Mocha] dist;");
    assert_string_equal(calls_in(*state, "pnpm exec vitest"), "[Vitest];");
    assert_string_equal(calls_in(*state, "npm run again; npm run odd"), "");
}

// Each step as "+COMMAND;" when it is a test, and as "-COMMAND;" when it is left out.
static const char *steps_in(const char *folder, const char *script) {
    TestScript found = {0};
    script_read(test_arena(), folder, script, &found);
    Buffer text = {.arena = test_arena()};
    array_each (step, &found.steps)
        if (step->kind != STEP_IN_PREAMBLE)
            buffer_format(&text, "%c%s;", step->kind == STEP_TEST ? '+' : '-', step->command);
    return buffer_str(&text).data;
}

static void sorts_the_other_steps(void **state) {
    folder_put(
        test_arena(), *state, "package.json",
        "{\"scripts\": {\"test\": \"run-s lint test:*\", \"lint\": \"node rules.js\","
        " \"test:unit\": \"mocha\", \"test:cli\": \"./cli.sh\", \"posttest\": \"npm audit\"}}");
    static const char *const examples[][2] = {
        {"npm test", "-node rules.js;+./cli.sh;-npm audit;"},
        {"eslint . && mocha && node journey.js 2>&1", "-eslint .;+node journey.js;"},
        {"mocha && echo done && nyc report && npx tape t.js", "-nyc report;+tape t.js;"},
        {"mocha && node a.js || node b.js", "-node a.js;-node b.js;"},
        {"node server.js & mocha", "-node server.js;"},
        {"mocha && tape t.js | tap-spec", "+tape t.js;-tap-spec;"},
        {"tsc && mocha", ""},
        {"tsc && jest && tsc --noEmit", "-tsc;-tsc --noEmit;"},
        {"node scripts/test.js", "-node scripts/test.js;"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_string_equal(steps_in(*state, examples[i][0]), examples[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(finds_the_runner_and_its_arguments),
        test_in_folder(follows_other_scripts),
        test_in_folder(sorts_the_other_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
