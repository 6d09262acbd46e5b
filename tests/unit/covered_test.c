// Which parts of a change count as covered, once some functions have been compared.
#include "engine/change/covered.h"
#include "project/revision.h"
#include "support/repository.h"

static Arena *arena;

// The function `f` of the first file was compared. Returns the rest, each followed by ";".
static const char *left_over(const char *folder, Strings files) {
    static int serial;
    Config config = {format(arena, "%s/%d", folder, serial++)};
    Changeset changeset;
    ComparedCode compared = {0};
    repository_change(config.root, files);
    assert_ok(revision_changes(arena, config.root, NULL, "HEAD", NULL, &changeset));
    compared_add(arena, &compared, files.items[0], "f");
    ChangeParts parts = parts_of(arena, &config, &changeset);
    Strings names = parts_not_covered(arena, &parts, &compared);
    Buffer text = {.arena = arena};
    array_each (name, &names)
        buffer_format(&text, "%s;", *name);
    return buffer_str(&text).data;
}

#define assert_left(expected, ...)                                                                 \
    assert_string_equal(left_over(*state, WORDS(__VA_ARGS__)), expected)

static void comments_documentation_and_tests_are_no_parts(void **state) {
    assert_left("", "a.py",
                "'''<<A|>B>>'''\ndef g():\n    '''<<A|>B>>'''\n    return 1<<|> # x>>\n",
                "README.md", "<<a|>b>>", "docs/use.rst", "<<a|>b>>", "tests/data.json", "<<1|>2>>",
                "Makefile", "<<|># Builds.\n>>all:\n");
}

static void data_and_build_files_are_parts(void **state) {
    assert_left("Makefile;mail/hello.md;rates.json;terms.md;vendor/b.py;", "a.py",
                "def f():\n    return open('terms.md')\n", "rates.json", "<<1|>2>>", "Makefile",
                "CFLAGS = -O<<1|>2>>\n", "mail/hello.md", "<<a|>b>>", "terms.md", "<<a|>b>>",
                "vendor/b.py", "X = <<1|>2>>\n");
}

static void other_functions_and_top_level_code_are_parts(void **state) {
    assert_left("the top-level code of a.py;g (a.py:2);", "a.py",
                "def f(): return <<1|>2>>\ndef g(): return <<1|>2>>\nprint(<<1|>2>>)\n");
}

static void a_value_is_covered_by_all_its_users(void **state) {
    static const char text[] = "A = <<1|>2>>\nB = A + 1\ndef f(): return B\n";
    assert_left("", "a.py", text);
    assert_left("A (a.py:1);", "a.py", text, "b.py", "from a import B as C\ndef g(): return C\n");
    assert_left("N (a.h:2);", "a.c", "#include \"a.h\"\nint f(void) { return M; }\n", "a.h",
                "#define M <<1|>2>>\n#define N <<1|>2>>\n");
}

static void an_import_is_covered_by_all_its_users(void **state) {
    assert_left("", "a.py", "from m import a<<|>, b>>\ndef f(): return <<1|>b>>\ndef g(): a\n");
    assert_left("an import or export (a.py:1);", "a.py",
                "from <<m|>n>> import a\ndef f(): return a\ndef g(): return a\n");
    assert_left("an import or export (a.py:1);", "a.py", "<<|>import hooks\n>>def f(): return 1\n");
    assert_left("an import or export (a.js:1);", "a.js",
                "const { a } = require('./<<m|>n>>');\nfunction f() {}\nfunction g() { a(); }\n");
    assert_left("an import or export (a.js:3);", "a.js",
                "function f() {}\nfunction g() {}\nmodule.exports = { f<<, g|>>> };\n");
    assert_left("an import or export (a.c:2);", "a.c",
                "#include <string.h>\n#include \"<<a|>b>>.h\"\nint f(void) { return 1; }\n");
    assert_left("", "a.c", "<<|>#include <string.h>\n>>int f(void) { return 1; }\n");
}

static void new_and_removed_functions(void **state) {
    assert_left("", "a.py", "<<|>def h(): return 1\n>>def f(): return <<1|>h()>>\n");
    assert_left("__eq__ (a.py:1);", "a.py", "<<|>def __eq__(a): return 1\n>>def f(): return 1\n");
    assert_left("abs (a.py:1);", "a.py",
                "<<|>def abs(a): return 1\n>>def f(): return abs(1)\ndef g(): return abs(2)\n");
    assert_left("the removal of g (a.c:2);", "a.c",
                "<<static int h(void) { return 1; }\nint g(void) { return 1; }\n|>>>"
                "int f(void) { return <<h()|>1>>; }\n");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(comments_documentation_and_tests_are_no_parts),
        test_in_folder(data_and_build_files_are_parts),
        test_in_folder(other_functions_and_top_level_code_are_parts),
        test_in_folder(a_value_is_covered_by_all_its_users),
        test_in_folder(an_import_is_covered_by_all_its_users),
        test_in_folder(new_and_removed_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
