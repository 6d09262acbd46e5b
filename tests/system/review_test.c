// darn explain with no subject: each changed function, by generated arguments or the tests' calls.
#include "support/repository.h"

#include <string.h>

static Arena *arena;

static Ran review(const char *folder, const char *path, const char *text) {
    repository_change(folder, WORDS(path, text));
    const char *before = project_contents(folder);
    Ran ran = darn(folder, "explain", "--json");
    assert_string_equal(project_contents(folder), before);
    return ran;
}

static const char *field_of(Ran ran, const char *function, const char *field) {
    for (size_t i = 0;; i++)
        if (strcmp(darn_field(ran.json, format(arena, "/functions/%zu/function", i)), function) ==
            0)
            return darn_field(ran.json, format(arena, "/functions/%zu/%s", i, field));
}

#define assert_function(ran, function, field, expected)                                            \
    assert_string_equal(field_of(ran, function, field), expected)

static void python_functions_and_methods(void **state) {
    folder_put(arena, *state, "test_shop.py",
               "import unittest\nfrom shop import *\nclass Shop(unittest.TestCase):\n"
               "    def test_all(self):\n        label({'count': 1})\n        cart = Cart()\n"
               "        cart.add(1)\n        cart.add(price=20)\n        list(cart.prices())\n"
               "        cart.total()\n");
    Ran ran =
        review(*state, "shop.py",
               "\"\"\"A shop.\"\"\"\nfrom __future__ import annotations\nimport time\n"
               "def label(item):\n    return 'many' if item['count'] > <<3|>4>> else 'few'\n"
               "class Cart:\n    def __init__(self):\n        self.items = []\n        self.made = "
               "time.time()\n"
               "    def add(self, price):\n        self.items.append(<<price|>min(price, 10)>>)\n"
               "    def prices(self):\n        for item in self.items:\n            yield "
               "<<item|>+item>>\n"
               "    @(lambda f: f)\n    def total(self):\n        if not self.items: return "
               "<<0|>1>>\n        return 5\n"
               "<<|>def helper():\n    pass\n>>");
    assert_status(ran, 0);
    assert_function(ran, "label", "english", "item.count == 4");
    assert_function(ran, "Cart.add", "english", "price > 10");
    assert_function(ran, "Cart.add", "examples/0/code/call", "cart.add(11)");
    assert_function(ran, "Cart.add", "examples/0/new", "self.items[0] = 10");
    assert_function(ran, "Cart.prices", "status", "no-difference");
    assert_function(ran, "Cart.total", "may_be_unreachable", "true");
    assert_function(ran, "helper", "status", "added");
}

static void javascript_methods_and_promises(void **state) {
    folder_put(arena, *state, "package.json",
               "{\"type\": \"module\", \"scripts\": {\"test\": \"node --test\"}}\n");
    folder_put(
        arena, *state, "test/counter.test.js",
        "import test from 'node:test';\nimport { Counter } from '../counter.js';\n"
        "test('counts', async () => {\n  const counter = new Counter(1);\n  counter.add(7);\n"
        "  await counter.later();\n  [...counter.twice()];\n  counter.half();\n});\n");
    Ran ran =
        review(*state, "counter.js",
               "const STEP = <<1|>2>>;\nexport class Counter extends Object {\n  #count = 0;\n"
               "  constructor(start) { super(); this.start = <<start|>+start>>; }\n"
               "  add(n) { var n = n || 1; this.#count += n * STEP }\n"
               "  async later() { return Promise.resolve(<<this.start|>-this.start>>); }\n"
               "  *twice() { yield this.start; yield <<this.start|>0>>; }\n"
               "  half = () => (<<this.start / 2|>this.start * 0.5>>);\n}\n");
    assert_function(ran, "Counter.constructor", "status", "no-difference");
    assert_function(ran, "Counter.add", "examples/0/new", "this.#count = 2");
    assert_function(ran, "Counter.later", "examples/0/new", "-1");
    assert_function(ran, "Counter.twice", "examples/0/new", "[1, 0]");
    assert_function(ran, "Counter.half", "status", "no-difference");
}

static void c_structures_buffers_and_crashes(void **state) {
    folder_put(arena, *state, "Makefile",
               "CFLAGS = -std=c89 -pedantic -Werror\ntest: check_list\n\t./check_list\ncheck_list: "
               "check_list.o list.o base.o\n");
    folder_put(arena, *state, "list.h",
               "struct node { int value; struct node *next; };\nint base(void);\nint sum(const "
               "struct node *list);\n"
               "int second(struct node *list);\nvoid bump(struct node *node, int *old);\n");
    folder_put(arena, *state, "base.c", "int base(void) { return 10; }\n");
    folder_put(arena, *state, "check_list.c",
               "#include \"list.h\"\nint main(void) {\n    struct node a = {1, 0}, b = {2, 0};\n   "
               " int old;\n"
               "    a.next = &b;\n    sum(&a);\n    bump(&a, &old);\n    return second(&b);\n}\n");
    Ran ran = review(
        *state, "list.c",
        "#include \"list.h\"\nint sum(const struct node *list) {\n"
        "    if (!list) return 0;\n    return <<list->value + sum(list->next)|>sum(list->next) + "
        "list->value>>;\n}\n"
        "void bump(struct node *node, int *old) { *old = node->value<<++|>-->>; }\n"
        "int second(struct node *list) { return <<|>!list->next ? 0 : >>list->next->value; }\n"
        "int digit(int n, char *out) { *out = n<< <|> <=>> base() ? 'y' : 'n'; return 0; }\n");
    assert_function(ran, "sum", "status", "no-difference");
    assert_function(ran, "bump", "examples/0/new", "node->value = 0");
    assert_function(ran, "second", "examples/0/old", "crashes (Segmentation fault)");
    assert_function(ran, "digit", "english", "n == 10");
}

static void a_refactoring_passes_only_when_it_ran(void **state) {
    static const char text[] =
        "def shout(word):\n    return <<word.upper() + '!'|>f'{word.upper()}!'>>\n";
    assert_field(review(*state, "words.py", text).json, "/status", "no-difference");
    Ran ran = review(*state, "words.py", "def shout(word):<<|> # loudly>>\n    return word\n");
    assert_field(ran.json, "/functions", "[]");
    assert_status(darn(*state, "explain", "--expect-same"), 0);
    review(*state, "words.py", "class Voice:\n    def shout(self):\n        return <<1|>0 + 1>>\n");
    ran = darn(*state, "explain", "--expect-same");
    assert_status(ran, 1);
    assert_contains(
        ran.output,
        "unknown Voice.shout (words.py:2): not exercised: it is a method, and no tests were found");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(python_functions_and_methods),
        test_in_folder(javascript_methods_and_promises),
        test_in_folder(c_structures_buffers_and_crashes),
        test_in_folder(a_refactoring_passes_only_when_it_ran),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
