// Syntax that a grammar lacks costs at most its own statement, which is then named.
#include "lang/language.h"
#include "lang/outline/outline.h"
#include "support/expect.h"

typedef struct {
    const char *path, *text;
    uint32_t line; // that is not understood, or 0
} Sample;

#define PYTHON(head, line)                                                                         \
    { "a.py", head "    return age > 18\n", line }
#define SCRIPT(path, head, line)                                                                   \
    { path, head "\n  return age > 18;\n}\n", line }

static const Sample known[] = {
    PYTHON("def f[T: (int, str) = int, *Ts = *tuple[int], **P = [int]](age: T):\n", 0),
    PYTHON("class A[T = int]:\n  type B[U = str] = list[U]\n  def f(self, age):\n", 0),
    PYTHON("lazy import json\nlazy from os import path\ndef f(age):\n", 0),
    PYTHON("def f(age):\n    a = [*b for b in age], {**b for b in age}\n", 0),
    PYTHON("def f(age):\n    a = t'{age!r}'\n    try: pass\n    except A, B: pass\n", 0),
    PYTHON("def f(age):\n    a = f\"{age[\"(\"]:'>3}\" + (age +  # why\n1)\n", 0),
    PYTHON("def f(age):\n match age:\n  case +1:\n", 0),
    SCRIPT("a.js", "import defer * as a from 'a';\nfunction f(age) {", 0),
    SCRIPT("a.js", "export {a} from 'a' with {type: 'json'}\nfunction f(age) {", 0),
    SCRIPT("a.js", "class A { accessor b = 1; }\nfunction f(age) {", 0),
    SCRIPT("a.ts", "export type * from 'a';\nclass A<in out T> {}\nfunction f(age) {", 0),
    SCRIPT("a.ts", "function f(age) {\n  for (using a of age) g<typeof import('a')>();", 0),
};

static const Sample unknown[] = {
    PYTHON("def f(age):\n    a = age ?? (1,\n        2)\n", 2),
    PYTHON("def f(age, a => 1):\n", 1),
    PYTHON("def f(age):\n  for a in age?.b:\n", 2),
    PYTHON("def f(age):\n  if a: a = $\n  elif age:\n", 2),
    PYTHON("def f(age):\n match age:\n  case ?1:\n", 3),
    PYTHON("@a?\ndef f(age):\n", 1),
    SCRIPT("a.js", "function f(age) {\n  const a = do { if (age) 1; else 2 };", 2),
    SCRIPT("a.ts", "function f(age) {\n  age |> g(%);", 2),
    SCRIPT("a.js", "function f(age: number): ?boolean {\n  const a: {| b: 1 |} = age;", 0),
};

static void check(const Sample *sample) {
    Arena *arena = test_arena();
    Source source = {sample->path, str_of(sample->text)};
    const Unit *unit;
    assert_ok(language_parse(arena, &(ParseRequest){"/nowhere", source}, &unit));
    bool is_editable = false;
    array_each (statement, &unit->marked)
        is_editable |= str_starts_with((*statement)->text, STR("return age > 18"));
    uint32_t line =
        unit->unparsed.count ? text_line_number(source.bytes, unit->unparsed.items[0]) : 0;
    if (!is_editable || line != sample->line)
        fail_msg("editable: %d, line: %u, in\n%s", is_editable, line, sample->text);
}

static void current_syntax_is_read(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        check(&known[i]);
        if (outline_of(test_arena(), (Source){known[i].path, str_of(known[i].text)}).errors)
            fail_msg("the outline has errors in\n%s", known[i].text);
    }
}

static void unknown_syntax_costs_one_statement(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        check(&unknown[i]);
}

static uint64_t hash_of(const char *text) {
    Outline outline = outline_of(test_arena(), (Source){"a.js", str_of(text)});
    uint64_t hash = 0;
    array_each (definition, &outline.definitions)
        hash += definition->hash;
    return hash;
}

static void an_outline_sees_a_change_in_what_was_respelt(void **state) {
    (void)state;
    assert_true(hash_of("import defer * as a from 'a';") != hash_of("import * as a from 'a';"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(current_syntax_is_read),
        cmocka_unit_test(unknown_syntax_costs_one_statement),
        cmocka_unit_test(an_outline_sees_a_change_in_what_was_respelt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
