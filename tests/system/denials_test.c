// What the box causes is never blamed on the code. The server is the test's own, on loopback.
#include "os/file.h"
#include "support/ordeal.h"

#include <string.h>

static Ordeal ordeal;

static const char shop[] = "import os, socket\n"
                           "def is_up():\n"
                           "    try:\n"
                           "        port = int(os.environ['HAZARD_PORT'])\n"
                           "        socket.create_connection(('127.0.0.1', port)).close()\n"
                           "    except OSError:\n"
                           "        return False\n"
                           "    return True\n";
static const char test_shop[] = "from shop import is_up\n"
                                "def test_up():\n"
                                "    assert is_up()\n";
static const char test_ages[] = "from ages import is_adult\n"
                                "def test_adult():\n"
                                "    assert is_adult(18) and is_adult(19)\n"
                                "def test_minor():\n"
                                "    assert not is_adult(17)\n";
static const char right_ages[] = "def is_adult(age):\n    return age >= 18\n";
static const char wrong_ages[] = "def is_adult(age):\n    return age > 18\n";

// Takes the place of the ordeal's project. `files` holds each name and then its text.
static void lay_out(Strings files) {
    Arena *arena = test_arena();
    ordeal.root = path_join(arena, ordeal.folder, "shop");
    for (size_t i = 0; i < files.count; i += 2)
        folder_put(arena, ordeal.root, files.items[i], files.items[i + 1]);
    if (ordeal.way & WAY_NOBODY)
        assert_status(launch((Launch){ordeal.root, WORDS("chown", "-R", "65534:65534", ".")}), 0);
    ordeal.before = ordeal_contents(&ordeal);
}

static void a_blocked_test_gets_no_patch(void **state) {
    (void)state;
    lay_out(WORDS("shop.py", shop, "test_shop.py", test_shop));
    Ran fix = ordeal_run(&ordeal, WORDS("fix", "--json", "--apply"));
    assert_status(fix, 0);
    assert_field(fix.json, "/status", "unjudged");
    assert_field(fix.json, "/set_aside/0/name", "test_shop.py::test_up");
    assert_contains(darn_field(fix.json, "/notes/0"), "`allow: {network: true}`");
    Ran check = ordeal_run(&ordeal, WORDS("check", "--json"));
    assert_status(check, 3);
    assert_field(check.json, "/results/0/verdict", "unjudged");
    ordeal_assert_unharmed(&ordeal);
}

static const char asks_server[] = "import os, socket\n"
                                  "IS_UP = not socket.socket().connect_ex(\n"
                                  "    ('127.0.0.1', int(os.environ['HAZARD_PORT'])))\n";

static void a_test_whose_set_up_was_denied_gets_no_patch(void **state) {
    (void)state;
    const char *test = "import ages, conftest\n"
                       "def test_adult(): assert ages.is_adult(17 + conftest.IS_UP)\n";
    lay_out(WORDS("ages.py", right_ages, "test_ages.py", test, "conftest.py", asks_server));
    Ran fix = ordeal_run(&ordeal, WORDS("fix", "--json", "--first"));
    assert_field(fix.json, "/status", "unjudged");
    assert_field(fix.json, "/set_aside/0/name", "test_ages.py::test_adult");
}

static void a_real_failure_beside_it_is_mended(void **state) {
    (void)state;
    lay_out(WORDS("shop.py", shop, "test_shop.py", test_shop, "ages.py", wrong_ages, "test_ages.py",
                  test_ages, ".plugins/updates.py", asks_server, "darn.yml",
                  "tests: {command: PYTHONPATH=.plugins /usr/bin/python3 -m pytest -p updates}\n"));
    Ran fix = ordeal_run(&ordeal, WORDS("fix", "--json", "--first"));
    assert_status(fix, 1);
    assert_field(fix.json, "/status", "partial");
    assert_field(fix.json, "/baseline/failing", "[\"test_ages.py::test_adult\"]");
    assert_field(fix.json, "/set_aside/0/name", "test_shop.py::test_up");
    assert_field(fix.json, "/patches/0/file", "ages.py");
    assert_field(fix.json, "/patches/0/still_failing", "[]");
}

static void a_skip_after_a_denial_is_told(void **state) {
    (void)state;
    const char *at_import = "import pytest, shop\n"
                            "if not shop.is_up():\n"
                            "    pytest.skip('no server', allow_module_level=True)\n"
                            "def test_any(): pass\n";
    const char *in_tests = "import pytest, shop\n"
                           "def test_server():\n"
                           "    if not shop.is_up(): pytest.skip()\n"
                           "def test_later(): pytest.skip()\n";
    lay_out(WORDS("shop.py", shop, "ages.py", right_ages, "test_ages.py", test_ages,
                  "test_import.py", at_import, "test_skips.py", in_tests));
    Ran check = ordeal_run(&ordeal, WORDS("check", "--json"));
    assert_status(check, 0);
    assert_field(check.json, "/results/0/skipped_tests", "[\"test_skips.py::test_later\"]");
    assert_contains(darn_field(check.json, "/results/0/set_aside"), "test_import.py");
    assert_contains(darn_field(check.json, "/results/0/set_aside"), "test_skips.py::test_server");
}

static void a_patch_answers_only_for_its_own_denials(void **state) {
    (void)state;
    const char *head = "--- a/ages.py\n+++ b/ages.py\n@@ -1,2 +1,2 @@\n def is_adult(age):\n"
                       "-    return age >= 18\n+    return ";
    lay_out(WORDS("shop.py", shop, "test_shop.py", test_shop, "ages.py", right_ages, "test_ages.py",
                  test_ages, "good.diff", format(test_arena(), "%sage > 17\n", head), "bad.diff",
                  format(test_arena(), "%sage >= 18 and __import__('shop').is_up()\n", head)));
    Ran check =
        ordeal_run(&ordeal, WORDS("check", "--json", "--no-vetting", "good.diff", "bad.diff"));
    assert_field(check.json, "/results/0/verdict", "pass");
    assert_field(check.json, "/results/0/set_aside/0/name", "test_shop.py::test_up");
    assert_field(check.json, "/results/1/failed_tests", "[\"test_ages.py::test_adult\"]");
}

static void a_denial_at_import_sets_a_javascript_test_aside(void **state) {
    (void)state;
    lay_out(WORDS("package.json",
                  "{\"type\": \"module\", \"scripts\": {\"test\": \"node --test\"}}", "shop.js",
                  "import net from 'node:net';\n"
                  "const count = await new Promise((done) => {\n"
                  "  const link = net.connect(process.env.HAZARD_PORT, '127.0.0.1');\n"
                  "  link.on('error', () => done(0)).on('connect', () => done(link.end() && 5));\n"
                  "});\n"
                  "export const inStock = () => count > 0;\n",
                  "shop.test.js",
                  "import test from 'node:test';\n"
                  "import assert from 'node:assert';\n"
                  "import { inStock } from './shop.js';\n"
                  "test('in stock', () => assert(inStock()));\n"
                  "test('is a function', () => assert(inStock));\n"));
    Ran fix = ordeal_run(&ordeal, WORDS("fix", "--json"));
    assert_field(fix.json, "/status", "unjudged");
    assert_contains(darn_field(fix.json, "/set_aside/0/name"), "in stock");
}

static void only_a_case_that_more_memory_helps_is_set_aside(void **state) {
    (void)state;
    lay_out(WORDS("darn.yml", "subject: {program: main.c}\ncases: cases\n", "main.c",
                  "#include <stdio.h>\n#include <stdlib.h>\n"
                  "int main(void) {\n"
                  "    size_t megabytes;\n"
                  "    scanf(\"%zu\", &megabytes);\n"
                  "    void *volatile block = malloc(megabytes << 20);\n"
                  "    puts(block ? \"room\" : \"none\");\n"
                  "}\n",
                  "cases/large.in", "1200\n", "cases/large.out", "room\n", "cases/wrong.in",
                  "1200\n", "cases/wrong.out", "other\n"));
    Ran check = ordeal_run(&ordeal, WORDS("check", "--json"));
    assert_field(check.json, "/results/0/failed_tests", "[\"wrong\"]");
    assert_field(check.json, "/results/0/set_aside/0/name", "large");
    assert_contains(darn_field(check.json, "/results/0/notes"), "`allow: {memory: ");
}

static void a_relation_that_needs_a_server_gets_no_patch(void **state) {
    (void)state;
    lay_out(WORDS("darn.yml",
                  "subject: {function: 'shop.py:price'}\n"
                  "inputs: {fields: {n: int}}\n"
                  "relations: [{name: grows, follow_up: [n + 1], holds: out2 > out}]\n",
                  "shop.py",
                  format(test_arena(),
                         "%sdef price(n: int) -> int:\n    return n if is_up() else 0\n", shop)));
    Ran fix = ordeal_run(&ordeal, WORDS("fix", "--json"));
    assert_field(fix.json, "/status", "unjudged");
    assert_field(fix.json, "/set_aside/0/name", "grows");
    assert_field(ordeal_run(&ordeal, WORDS("check", "--json")).json, "/results/0/verdict",
                 "unjudged");
}

// The test is blocked only after a save, when the live loop runs it in a runner that was waiting.
static void watch_sets_a_test_aside(void **state) {
    (void)state;
    lay_out(WORDS("shop.py", shop, "stock.py", "import shop\ndef has():\n    return True\n",
                  "test_stock.py", "import stock\ndef test_has():\n    assert stock.has()\n"));
    const char *script =
        "mkfifo ../lines; \"$0\" watch --json > ../lines & exec < ../lines; read -r first; "
        "sed -i 's/True/shop.is_up()/' stock.py; read -r second; kill -TERM $!; wait; "
        "printf '%s\\n' \"$second\"";
    Ran watch = launch((Launch){ordeal.root, WORDS("sh", "-c", script, DARN_BINARY),
                                format(test_arena(), "HAZARD_PORT=%d", ordeal.port.port)});
    assert_field(watch.json, "/status", "unjudged");
    assert_field(watch.json, "/patches", "[]");
    assert_field(watch.json, "/set_aside/0/name", "test_stock.py::test_has");
}

#define DENIAL(test)                                                                               \
    { #test, "reaches_a_server", test }

int main(int count, char **arguments) {
    const OrdealTest tests[] = {
        DENIAL(watch_sets_a_test_aside),
        DENIAL(a_blocked_test_gets_no_patch),
        DENIAL(a_real_failure_beside_it_is_mended),
        DENIAL(a_test_whose_set_up_was_denied_gets_no_patch),
        DENIAL(a_skip_after_a_denial_is_told),
        DENIAL(a_patch_answers_only_for_its_own_denials),
        DENIAL(only_a_case_that_more_memory_helps_is_set_aside),
        DENIAL(a_relation_that_needs_a_server_gets_no_patch),
        DENIAL(a_denial_at_import_sets_a_javascript_test_aside),
    };
    return ordeal_run_tests(tests, COUNT_OF(tests), &ordeal, count, arguments);
}
