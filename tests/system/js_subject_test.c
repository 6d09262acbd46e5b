// JavaScript and TypeScript subjects: a warm worker does what a fresh process does, trial after
// trial, and what cannot run is refused with a remedy.
#include "engine/run.h"
#include "oracle/schema/build.h"
#include "os/file.h"
#include "support/darn.h"

#include <string.h>

enum { STEP_LIMIT = 100000, OUTPUT_LIMIT = 4096, TRIALS = 3 };

typedef struct {
    const char *subject; // FILE or FILE:NAME
    const char *source, *input, *output;
    int code;
    const char *exception; // or NULL
} Snippet;

static const char counter[] = "let count = 0;\nexports.next = () => ++count;\n";

// clang-format off
static const Snippet programs[] = {
    {"main.js", "console.log(require('fs').readFileSync(0, 'utf8') * 2)", "4", "8\n"},
    {"main.js", "#!/usr/bin/env node\nconst fs = require('fs');\nfs.writeSync(1, fs.readFileSync('/dev/stdin'))", "a\n", "a\n"},
    {"main.js", "let s = '';\nprocess.stdin.on('data', (d) => s += d).on('end', () => process.stdout.write(s + s))", "ab", "abab"},
    {"main.js", "require('readline').createInterface({ input: process.stdin }).on('line', (l) => console.log(l.length))", "a\nbcd\n", "1\n3\n"},
    {"main.js", "try { console.log(1); process.exit(4) } finally { console.log(2) }", "", "1\n", 4},
    {"main.js", "setInterval(() => { console.log(1); process.exit() }, 1)", "", "1\n"},
    {"main.js", "process.on('exit', () => console.log('bye'));\nprocess.exitCode = 2", "", "bye\n", 2},
    {"main.js", "console.log(1);\nPromise.reject(new Error('lost'))", "", "1\n", 1},
    {"main.js", "console.log(typeof total, require('./counter.cjs').next(), require.main === module);\ntotal = 1", "", "undefined 1 true\n"},
    {"main.mjs", "import { readFileSync } from 'node:fs';\nimport { next } from './counter.cjs';\nconsole.log(await readFileSync(0, 'utf8'), next())", "x", "x 1\n"},
    {"main.ts", "import { next } from './counter.cjs';\nenum Size { Small = 5 }\nconsole.log(Size.Small + (next() as number))", "", "6\n"},
};

static const Snippet functions[] = {
    {"main.js:add", "function add(a, b) { console.log('noise'); return a + b }", "[1, 2]", "3\n"},
    {"main.js:nothing", "const nothing = () => {}", "[]", "null\n"},
    {"main.js:fail", "function fail(a) { return a.b.c }", "[{}]", "raises TypeError\n", .exception = "TypeError"},
    {"main.js:quit", "function quit() { process.exit(124) }", "[]", "", 124},
    {"main.js:Text.twice", "class Text { static n = 2; static twice(s) { return s.repeat(this.n) } }", "[\"a\"]", "\"aa\"\n"},
    {"main.js:kinds", "exports.kinds = () => [new Set([1]), new Map([['a', 2n]])]", "[]", "[[1],{\"a\":2}]\n"},
    {"main.js:count", "let n = 0;\nconst count = () => ++n;\nif (require.main === module) n = 9", "[]", "1\n"},
    {"main.js:wait", "const wait = () => new Promise(() => {})", "[]", "", 13},
    {"main.mjs:default", "export default async (a) => new Promise((done) => setTimeout(done, 1, [a]))", "[1]", "[1]\n"},
};
// clang-format on

static const char *write_project(const char *folder, const Snippet *example) {
    Arena *arena = test_arena();
    size_t size = strcspn(example->subject, ":");
    folder_put(arena, folder, format(arena, "%.*s", (int)size, example->subject), example->source);
    folder_put(arena, folder, "counter.cjs", counter);
    folder_put(arena, folder, "darn.yml",
               format(arena, "subject:\n  %s: %s\ncases: cases\n",
                      example->subject[size] ? "function" : "program", example->subject));
    folder_put(arena, folder, "cases/1.in", example->input);
    folder_put(arena, folder, "cases/1.out", "something else");
    return folder;
}

// Fills in the plain outcome, then those of the trials.
static void run_example(const char *folder, const Snippet *example, Outcome *outcomes) {
    Arena *arena = test_arena();
    Config config;
    assert_ok(config_load(arena, &(Flags){.folder = write_project(folder, example)}, &config));
    EngineRequest request = {&config, .jobs = 1};
    assert_ok(stop_open(arena, &request.stop));
    EngineRun engine;
    assert_ok(engine_run_start(arena, &request, &engine));
    outcomes[0] = *session_outcome(engine.session, 0);
    outcomes[0].output = str_copy(arena, outcomes[0].output);
    outcomes[0].exception = str_copy(arena, outcomes[0].exception);
    MutantSchema schema = mutant_schema_new(arena, engine.program.units);
    Build build = {0};
    SwitchedRequest switched = {engine.session, engine.program.units, .excluded = &engine.excluded,
                                .lasting = arena};
    assert_ok(switched_build(&switched, arena, &schema, &build));
    assert_true(build.succeeded);
    Trial trial = {&build, schema.sites.count,

                   .step_limit = STEP_LIMIT, .seconds = 20, .output_limit = OUTPUT_LIMIT};
    for (size_t i = 1; i <= TRIALS; i++) {
        // An example with no output of its own misbehaves on this input.
        Probe probe = {.input = i == 2 && !example->output ? STR("!") : str_of(example->input)};
        trial.probe = &probe;
        assert_ok(lane_run(session_lane(engine.session, 0), arena, &trial, false, &outcomes[i]));
    }
    engine_run_close(&engine);
    stop_close(request.stop);
}

static void check_examples(const char *folder, const Snippet *examples, size_t count) {
    for (const Snippet *example = examples; example < examples + count; example++) {
        Outcome outcomes[TRIALS + 1];
        run_example(folder, example, outcomes);
        for (size_t i = 0; i <= TRIALS; i++)
            if (outcomes[i].ending != ENDING_EXIT || outcomes[i].code != example->code ||
                !str_is(outcomes[i].output, example->output) ||
                !str_is(outcomes[i].exception, example->exception ? example->exception : ""))
                fail_msg("run %zu of\n%s\nended with %d, %d and printed\n%.*s", i, example->source,
                         outcomes[i].ending, outcomes[i].code, STR_ARG(outcomes[i].output));
    }
}

static void programs_run_warm_as_they_do_fresh(void **state) {
    project_link_modules(*state);
    check_examples(*state, programs, COUNT_OF(programs));
}

static void functions_run_warm_as_they_do_fresh(void **state) {
    check_examples(*state, functions, COUNT_OF(functions));
}

// Loading the compiler in a run would count against the time limit of its case.
static void only_the_build_loads_typescript(void **state) {
    folder_put(test_arena(), *state, "node_modules/typescript/index.js",
               "if (process.argv[2] !== 'check') throw new Error('loaded by a run');\n"
               "module.exports = require('" DARN_SOURCE_DIR
               "/tests/node/node_modules/typescript');");
    Snippet example = {"main.ts:twice", "const twice = (n: number) => 2 * n // end", "[4]", "8\n"};
    check_examples(*state, &example, 1);
}

static void a_runaway_costs_only_its_trial(void **state) {
    static const struct {
        const char *code;
        Ending ending;
    } runaways[] = {
        {"for (;;) try { while (true); } catch {}", ENDING_TIMEOUT},
        {"(async () => { for (;;) await null })()", ENDING_TIMEOUT},
        {"(function again() { setImmediate(() => { while (again) again.n++ }) })()",
         ENDING_TIMEOUT},
        {"for (;;) console.log('more')", ENDING_OVERFLOW},
        {"(function deeper() { deeper() })()", ENDING_EXIT},
    };
    for (size_t i = 0; i < COUNT_OF(runaways); i++) {
        const char *source =
            format(test_arena(), "if (require('fs').readFileSync(0) == '!') %s\nconsole.log('ok')",
                   runaways[i].code);
        Outcome outcomes[TRIALS + 1];
        run_example(*state, &(Snippet){"main.js", source, ""}, outcomes);
        assert_int_equal(outcomes[2].ending, runaways[i].ending);
        assert_true(outcomes[2].ending != ENDING_EXIT || outcomes[2].code == 1);
        assert_true(outcomes[2].seconds < 10);
        assert_str(outcomes[3].output, "ok\n");
    }
}

static void an_imported_module_is_repaired(void **state) {
    Arena *arena = test_arena();
    write_project(*state, &(Snippet){"main.mjs",
                                     "import { last } from './lib/last.mjs';\n"
                                     "console.log(last(['a', 'b', 'c']));\n",
                                     ""});
    folder_put(arena, *state, "lib/last.mjs", "export const last = (xs) => xs[xs.length];\n");
    folder_put(arena, *state, "cases/1.out", "c\n");
    Ran ran = darn(*state, "fix", "--json", "--jobs", "1");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "xs[xs.length - 1]");
}

static void what_cannot_run_is_refused(void **state) {
    static const Snippet refused[] = {
        {"main.js", "console.log(1 +)", "", "SyntaxError", 3},
        {"main.js", "require('not-installed')", "", "Cannot find module 'not-installed'", 3},
        {"main.js:absent", "function present() {}", "[]", "defines no function absent", 3},
        {"main.js:a", "function a() {}", "1, 2", "is no array of arguments", 2},
        {"main.js:a();b", "function a() {}", "[]", "is not the name of a function", 2},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        Ran ran = darn(write_project(*state, &refused[i]), "check", "--json");
        assert_status(ran, refused[i].code);
        assert_contains(darn_field(ran.json, "/error/message"), refused[i].output);
    }
    write_project(*state, &programs[0]);
    Ran ran = launch((Launch){*state, WORDS(DARN_BINARY, "check"), "PATH=/nonexistent"});
    assert_status(ran, 3);
    assert_contains(ran.errors, "install Node.js");
}

// Which of the two holds depends on the version of Node.
static void typescript_needs_a_compiler_or_a_new_node(void **state) {
    write_project(*state, &(Snippet){"main.ts", "console.log('something else' as string)", ""});
    Ran strips = launch(
        (Launch){*state, WORDS("node", "-p", "typeof module.constructor.stripTypeScriptTypes")});
    Ran ran = darn(*state, "check");
    bool can_strip = strcmp(strips.output, "function\n") == 0;
    assert_status(ran, can_strip ? 0 : 3);
    assert_true(can_strip || strstr(ran.errors, "npm install --save-dev typescript"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(programs_run_warm_as_they_do_fresh),
        test_in_folder(functions_run_warm_as_they_do_fresh),
        test_in_folder(only_the_build_loads_typescript),
        test_in_folder(a_runaway_costs_only_its_trial),
        test_in_folder(an_imported_module_is_repaired),
        test_in_folder(what_cannot_run_is_refused),
        test_in_folder(typescript_needs_a_compiler_or_a_new_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
