#include "base/random.h"
#include "lang/outline/outline.h"
#include "support/expect.h"

#include <string.h>

static Arena *arena;

static const char c_text[] = "#include \"shape.h\"\n"
                             "#define AREA(w, h) ((w) * (h)) // of a box\n"
                             "enum colour { RED, GREEN };\n"
                             "static const int limit = 10;\n"
                             "typedef struct { int x; } Point;\n"
                             "#ifdef FAST\n"
                             "static char *name(void) { return \"a b\"; }\n"
                             "#endif\n"
                             "int area(int w) {\n"
                             "    return AREA(w, limit); /* why */\n"
                             "}\n";

static const char js_text[] = "import { a as b } from './a.js';\n"
                              "const { c } = require('../c');\n"
                              "export const LIMIT = 10;\n"
                              "const table = build();\n"
                              "export function parse(text) {\n"
                              "  const inner = () => `x ${text} y`;\n"
                              "  return inner(); // why\n"
                              "}\n"
                              "const twice = (x) => x * 2;\n"
                              "export class Parser {\n"
                              "  size = 1;\n"
                              "  get done() { return false; }\n"
                              "  next() { return this.size; }\n"
                              "}\n"
                              "Old.prototype.step = function () { return 3; };\n"
                              "const tools = { saw() { return 4; }, axe: () => 5 };\n"
                              "describe('parser', () => {\n"
                              "  it('parses', () => { expect(parse(6)); });\n"
                              "});\n"
                              "module.exports = { twice, other: tools };\n";

static const char python_text[] = "from .util import helper as aid, other\n"
                                  "import os.path\n"
                                  "LIMIT = 10\n"
                                  "@cache\n"
                                  "def walk(n, step=1):\n"
                                  "    if n:  # why\n"
                                  "        n += 2\n"
                                  "        n += 3\n"
                                  "    return 'a\\tb c'\n"
                                  "class Stack:\n"
                                  "    size = 4\n"
                                  "    def push(self):\n"
                                  "        return 5\n"
                                  "print(6)\n";

static Outline outline(const char *path, const char *text) {
    return outline_of(arena, (Source){path, str_of(text)});
}

static const char *label(const Definition *definition) {
    if (!definition)
        return "(none)";
    return definition->name                        ? definition->name
           : definition->kind == DEFINITION_IMPORT ? "(import)"
                                                   : "(other)";
}

static const char *listed(const Outline *made) {
    Buffer names = {.arena = arena};
    array_each (definition, &made->definitions)
        buffer_format(&names, "%s%s", names.size ? ", " : "", label(definition));
    return buffer_str(&names).data;
}

static const char *replaced(const char *text, const char *from, const char *to) {
    const char *at = strstr(text, from);
    assert_non_null(at);
    return format(arena, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
}

// A "!" follows a change that matters to code which does not name the definition.
static const char *changed(const char *path, const char *text, const char *from, const char *to) {
    Outline before = outline(path, text);
    Outline after = outline(path, replaced(text, from, to));
    assert_int_equal(after.errors, 0);
    DefinitionChanges changes = outline_changes(arena, &before, &after);
    Buffer names = {.arena = arena};
    array_each (change, &changes) {
        bool is_pair = change->before && change->after;
        buffer_format(&names, "%s%s%s%s", names.size ? " " : "",
                      is_pair         ? ""
                      : change->after ? "+"
                                      : "-",
                      label(change->after ? change->after : change->before),
                      is_pair && change->before->outward_hash != change->after->outward_hash ? "!"
                                                                                             : "");
    }
    return buffer_str(&names).data;
}

static void definitions_are_named(void **state) {
    (void)state;
    Outline c = outline("a.c", c_text);
    assert_string_equal(listed(&c), "(other), (import), AREA, colour, limit, Point, name, area");
    assert_str(c.definitions.items[3].also_defines.items[1], "GREEN");
    const char *js_names = "(other), (import), (import), LIMIT, table, parse, twice, Parser, "
                           "Parser.done, Parser.next, Old.step, tools, tools.saw, tools.axe, "
                           "parser > parses, (import)";
    Outline js = outline("a.js", js_text);
    Outline ts = outline("a.ts", js_text);
    assert_string_equal(listed(&js), js_names);
    assert_string_equal(listed(&ts), js_names);
    Outline python = outline("a.py", python_text);
    assert_string_equal(listed(&python),
                        "(other), (import), (import), LIMIT, walk, Stack, Stack.push");
    uint32_t inside = (uint32_t)(strstr(python_text, "return 5") - python_text);
    assert_string_equal(outline_at(&python, inside)->name, "Stack.push");
}

static void imports_and_renamings_are_found(void **state) {
    (void)state;
    Outline js = outline("a.js", js_text);
    assert_int_equal(js.imports.count, 2);
    assert_str(js.imports.items[1], "../c");
    assert_int_equal(js.renamings.count, 2);
    assert_str(js.renamings.items[0].alias, "b");
    assert_str(js.renamings.items[1].original, "tools");
    Outline python = outline("a.py", python_text);
    assert_int_equal(python.imports.count, 4);
    assert_str(python.imports.items[1], ".util.helper");
    assert_str(python.imports.items[3], "os.path");
    assert_str(python.renamings.items[0].alias, "aid");
    assert_str(outline("a.c", c_text).imports.items[0], "shape.h");
}

static void comments_and_spacing_change_nothing(void **state) {
    (void)state;
    assert_string_equal(changed("a.c", c_text, "/* why */", "\n\n// other\n"), "");
    assert_string_equal(changed("a.c", c_text, "(w) * (h)) // of a", "(w)*\\\n (h)) // the"), "");
    assert_string_equal(changed("a.c", c_text, "#endif\n", "#endif\n\n\n"), "");
    assert_string_equal(changed("a.js", js_text, "inner(); // why", "inner( /* a */ ) ;"), "");
    assert_string_equal(changed("a.js", js_text, "  next()", "  /** a */\n  next()"), "");
    assert_string_equal(changed("a.py", python_text, "  # why", "\n        # other\n"), "");
    assert_string_equal(changed("a.py", python_text, "n += 2", "n  += \\\n 2"), "");
}

static void a_change_is_laid_at_its_definition(void **state) {
    (void)state;
    assert_string_equal(changed("a.c", c_text, "(w) * (h)", "(w) + (h)"), "AREA");
    assert_string_equal(changed("a.c", c_text, "\"a b", "\"a  b"), "name");
    assert_string_equal(changed("a.c", c_text, "int x;", "char x;"), "Point!");
    assert_string_equal(changed("a.c", c_text, "FAST", "SLOW"), "(other)!");
    assert_string_equal(changed("a.js", js_text, "x ${text}", "x  ${text}"), "parse");
    assert_string_equal(changed("a.js", js_text, "return inner", "return\ninner"), "parse");
    assert_string_equal(changed("a.js", js_text, "export function", "function"), "parse!");
    assert_string_equal(changed("a.js", js_text, "= 10", "= 11"), "LIMIT");
    assert_string_equal(changed("a.js", js_text, "= 10", "= ten"), "LIMIT!");
    assert_string_equal(changed("a.js", js_text, "size = 1", "size = 2"), "Parser!");
    assert_string_equal(changed("a.js", js_text, "this.size", "0"), "Parser.next");
    assert_string_equal(changed("a.js", js_text, "parse(6)", "parse(7)"), "parser > parses");
    assert_string_equal(changed("a.js", js_text, "twice =", "double ="), "+double -twice");
    assert_string_equal(changed("a.js", js_text, "./a.js", "./b.js"), "(import)!");
    assert_string_equal(changed("a.py", python_text, "        n += 3", "    n += 3"), "walk");
    assert_string_equal(changed("a.py", python_text, "b c", "b  c"), "walk");
    assert_string_equal(changed("a.py", python_text, "step=1", "step=one"), "walk!");
    assert_string_equal(changed("a.py", python_text, "print(6)", "print(7)"), "(other)!");
    assert_string_equal(changed("a.py", "A = 1\nB = A\n", "A = 1\nB = A", "B = A\nA = 1"), "A");
    assert_string_equal(changed("a.txt", "a b", " ", "  "), "(other)");
}

static void half_typed_code_has_errors(void **state) {
    (void)state;
    assert_true(outline("a.js", "function f() { return (1 + ; }").errors > 0);
    assert_true(outline("a.py", "def f(:\n    pass\n").errors > 0);
    assert_int_equal(outline_of(arena, (Source){"a.py"}).definitions.count, 0);
}

static void parsing_again_gives_the_same_outline(void **state) {
    (void)state;
    static const char *const pieces[] = {"", " ", "\n", "x", "(", "}", "'", "1 + ", "/*", "#"};
    const Source sources[] = {
        {"a.c", str_of(c_text)}, {"a.ts", str_of(js_text)}, {"a.py", str_of(python_text)}};
    Random random = {7};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        OutlineMemory memory = {0};
        Source last = {sources[i].path, STR("")};
        for (int edit = 0; edit < 200; edit++) {
            Source next = edit % 3 ? last : sources[i];
            uint32_t at = (uint32_t)random_below(&random, next.bytes.size - 2);
            Splice splice = {{at, at + (uint32_t)random_below(&random, 3)},
                             str_of(pieces[random_below(&random, COUNT_OF(pieces))])};
            assert_true(splices_apply(arena, next.bytes, (Splices){&splice, 1}, &next.bytes));
            Outline again = outline_again(arena, &memory, last.bytes, next);
            Outline fresh = outline_of(arena, next);
            assert_int_equal(again.errors, fresh.errors);
            assert_int_equal(outline_changes(arena, &fresh, &again).count, 0);
            last = next;
        }
        outline_forget(&memory);
    }
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(definitions_are_named),
        cmocka_unit_test(imports_and_renamings_are_found),
        cmocka_unit_test(comments_and_spacing_change_nothing),
        cmocka_unit_test(a_change_is_laid_at_its_definition),
        cmocka_unit_test(half_typed_code_has_errors),
        cmocka_unit_test(parsing_again_gives_the_same_outline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
