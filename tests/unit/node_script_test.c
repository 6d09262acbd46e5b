#include "os/file.h"
#include "run/node/build.h"
#include "run/node/script.h"
#include "support/expect.h"

#include <unistd.h>

// Each call as "FOLDER PREAMBLE[TITLE LAUNCHER WRAPPER NODE_FLAGS]ARGUMENTS;".
static const char *calls_in(const char *folder, const char *script) {
    TestScript found = {0};
    script_read(test_arena(), folder, script, &found);
    Buffer text = {.arena = test_arena()};
    array_each (call, &found.invocations)
        buffer_format(&text, "%s%s[%s%s%s%s]%s;", path_beneath(folder, call->folder),
                      call->preamble, call->framework->title, call->launcher ? call->launcher : "",
                      call->wrapper ? call->wrapper : "", call->node_flags, call->arguments);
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
        {"tsc && mocha dist", "[Mocha] dist;"},
        {"react-scripts test --env=jsdom --watchAll", "[Jest react-scripts test] --env=jsdom;"},
        {"nyc ts-mocha -p t.json -R dot a.ts", "[Mocha ts-mocha] -p t.json a.ts;"},
        {"vue-cli-service test:unit", ""},
        {"dotenv -e ci.env -- jest a", "[Jest dotenv -e ci.env --] a;"},
        {"nyc -i esm --all mocha",
         "export NODE_OPTIONS=\"$NODE_OPTIONS --require "
         "\\\"$(NODE_OPTIONS= node -p 'require.resolve(\"esm\")')\\\"\" && [Mocha];"},
        {"istanbul cover _mocha --report lcov -- -R dot t", "[Mocha] t;"},
        {"(export A=1 && mocha) && jest", " export A=1 && [Mocha];[Jest];"},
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

#define UNIT "export npm_lifecycle_event=unit && "

static void follows_other_scripts(void **state) {
    folder_put(test_arena(), *state, "package.json",
               "{\"scripts\": {\"pretest\": \"npm run build\", \"build\": \"tsc -p .\","
               " \"test\": \"npm run lint && npm run unit -- --exit\", \"lint\": \"eslint .\","
               " \"unit\": \"mocha dist\", \"again\": \"npm run again\", \"odd\": 1}}");
    assert_string_equal(calls_in(*state, "npm test"), UNIT "[Mocha] dist --exit;");
    assert_string_equal(calls_in(*state, "run-s lint unit"), UNIT "[Mocha] dist;");
    assert_string_equal(calls_in(*state, "yarn unit"), UNIT "[Mocha] dist;");
    assert_string_equal(calls_in(*state, "node --run unit -- a"), UNIT "[Mocha] dist a;");
    assert_string_equal(calls_in(*state, "npm run unit --silent"), UNIT "[Mocha] dist;");
    assert_string_equal(calls_in(*state, "pnpm exec vitest"), "[Vitest];");
    assert_string_equal(calls_in(*state, "npm run again; npm run odd"), "");
}

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

static void follows_scripts_into_other_packages(void **state) {
    put(*state, "package.json", "{\"workspaces\": {\"packages\": [\"p/*\"]}}");
    put(*state, "p/a/package.json", "{\"name\": \"@x/one\", \"scripts\": {\"test\": \"mocha\"}}");
    put(*state, "p/b/package.json", "{\"name\": \"@x/two\", \"scripts\": {\"test\": \"jest\"}}");
    static const char *const examples[][2] = {
        {"npm test --workspaces --if-present", "p/a[Mocha];p/b[Jest];"},
        {"npm test -w @x/two", "p/b[Jest];"},
        {"npm --prefix p/a test -- x", "p/a[Mocha] x;"},
        {"cd p/b && yarn test && cd ../a && npm t", "p/b[Jest];p/a[Mocha];"},
        {"pnpm -r --filter '!one' run test", "p/b[Jest];"},
        {"pnpm --filter=./p/a test", "p/a[Mocha];"},
        {"yarn workspace @x/one test x", "p/a[Mocha] x;"},
        {"lerna run test --concurrency 1", "p/a[Mocha];p/b[Jest];"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_string_equal(calls_in(*state, examples[i][0]), examples[i][1]);
}

// Each step as "+COMMAND;" when it is a test, as "=COMMAND;" when it is of the build, and as
// "-COMMAND;" when it is left out.
static const char *steps_in(const char *folder, const char *script) {
    TestScript found = {0};
    script_read(test_arena(), folder, script, &found);
    Target target = {&(Config){folder}, &runner_node};
    if (found.invocations.count)
        node_plan_build(test_arena(), &target, &found);
    Buffer text = {.arena = test_arena()};
    array_each (step, &found.steps)
        buffer_format(&text, "%c%s%.*s;", "+=-"[step->kind], step -> command,
                      step -> kind == STEP_BUILD ? (int)str_trim(str_of(step->tail)).size : 0,
                      str_trim(str_of(step->tail)).data);
    return buffer_str(&text).data;
}

static void builds_only_what_the_tests_need(void **state) {
    put(*state, "src/a.js", "");
    put(*state, "lib/own.js", "");
    put(*state, "package.json",
        "{\"name\": \"me\", \"exports\": {\"types\": \"./src/a.js\", \"default\": \"./dist/a.js\"},"
        " \"scripts\": {\"prebuild\": \"npm run lint\", \"lint\": \"tsc -p lint.json\","
        " \"build\": \"rimraf dist && node make.js && echo {} >dist/package.json\"}}");
    static const char build[] = "=rimraf dist;=node make.js;=echo {}>dist/package.json;";
    static const char *const imports[] = {"../dist/a", "..", "me", "../lib/a.js"};
    for (size_t i = 0; i < COUNT_OF(imports); i++) {
        put(*state, "test/a.js", "require('./helper');");
        put(*state, "test/helper.js", format(test_arena(), "import a from '%s';", imports[i]));
        assert_string_equal(steps_in(*state, "jest"), build);
        assert_string_equal(steps_in(*state, "eslint . && webpack && jest"), "-eslint .;=webpack;");
    }
    put(*state, "test/helper.js", "require('..'); require('../src/a'); require('../src/a');");
    assert_string_equal(steps_in(*state, "jest"), "");
    put(*state, "test/helper.js", "require('../src/a'); require('../lib/own'); f('../dist/x.js');");
    assert_string_equal(steps_in(*state, "jest"), "");
    assert_string_equal(steps_in(*state, "mocha dist/test"), build);
    assert_string_equal(steps_in(*state, "webpack && cp a dist && jest"), "-webpack;-cp a dist;");
    assert_string_equal(steps_in(*state, "cp a b && jest && rm b"), "=cp a b;-rm b;");
    assert_string_equal(steps_in(*state, "node gen.js && tsc && mocha"), "=node gen.js;=tsc;");
}

static void names_a_linked_package_outside_the_root(void **state) {
    Arena *arena = test_arena();
    put(*state, "b/package.json", "{}");
    put(*state, "a/a.test.js", "require('b');");
    assert_ok(folder_make(arena, path_join(arena, *state, "node_modules")));
    assert_int_equal(symlink("../b", path_join(arena, *state, "node_modules/b")), 0);
    Target target = {&(Config){path_join(arena, *state, "a")}, &runner_node};
    TestScript found = {0};
    script_read(arena, target.config->root, "mocha", &found);
    node_plan_build(arena, &target, &found);
    assert_int_equal(target.notes.count, 1);
    assert_contains(target.notes.items[0], path_join(arena, *state, "b"));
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
        {"mocha && node test/format.js && node format.js", "+node test/format.js;-node format.js;"},
        {"tsc && mocha", "=tsc;"},
        {"tsc -w & mocha", "-tsc -w;"},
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
        test_in_folder(follows_scripts_into_other_packages),
        test_in_folder(builds_only_what_the_tests_need),
        test_in_folder(names_a_linked_package_outside_the_root),
        test_in_folder(sorts_the_other_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
