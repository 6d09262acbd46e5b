// Each limit of docs/limits.md is met by a message that names it. bench/limits.py has the costs.
#include "support/darn.h"

#include <string.h>

enum { MIB = 1 << 20 };

static const char *repeated(const char *start, const char *part, size_t count, const char *end) {
    Buffer out = {.arena = test_arena()};
    buffer_add_string(&out, start);
    for (size_t i = 0; i < count; i++)
        buffer_add_string(&out, part);
    buffer_add_string(&out, end);
    return buffer_str(&out).data;
}

static Ran feed(const char *folder, const char *words, const char *input) {
    folder_put(test_arena(), folder, "input", input);
    return launch((Launch){
        folder, WORDS("sh", "-c", format(test_arena(), "\"$0\" %s <input", words), DARN_BINARY)});
}

static void assert_refused(const char *folder, const char *grammar, const char *constraint,
                           const char *input, const char *message) {
    folder_put(test_arena(), folder, "g.bnf", grammar);
    folder_put(test_arena(), folder, "c.isla", constraint);
    Ran ran = feed(folder, "inputs match --grammar g.bnf --constraint c.isla",
                   format(test_arena(), "\"%s\"\n", input));
    assert_status(ran, 2);
    assert_contains(ran.errors, message);
}

static void grammars_constraints_and_inputs(void **state) {
    const char *letters = "<start> ::= \"a\"+";
    assert_refused(*state, repeated(letters, "+", 5000, ""), "true", "a", "at most 5000 rules");
    assert_refused(*state, repeated("<start> ::= \"", "b", MIB, "\""), "true", "a",
                   "at most 1000000 nonterminals and bytes");
    assert_refused(*state, repeated("<start> ::= ", "(", 101, ""), "true", "a", "100 deep");
    assert_refused(*state, "<start> ::= <e>\n<e> ::= <e> \"+\" <e> | \"1\"", "true",
                   repeated("1", "+1", 5000, ""), "too ambiguous");
    assert_refused(*state, letters, "true", repeated("a", "a", MIB, ""), "longer than 1 MiB");
    assert_refused(*state, letters, repeated("", " ", 4 * (size_t)MIB, "true"), "a", "4 MiB");
    assert_refused(*state, letters, repeated("", "(", MIB, ""), "a", "at most 200000 words");
}

static Ran fix_beside(const char *folder, const char *more) {
    Arena *arena = test_arena();
    folder_put(arena, folder, "cases/1.in", "");
    folder_put(arena, folder, "cases/1.out", "true\n");
    folder_put(arena, folder, "main.js", format(arena, "console.log(1 > 1);\n%s\n", more));
    return darn(folder, "fix", "main.js", "--cases", "cases", "--first", "--json");
}

static void sources(void **state) {
    Ran large = fix_beside(*state, repeated("//", " ", 16 * (size_t)MIB, ""));
    assert_status(large, 2);
    assert_contains(darn_field(large.json, "/error/message"), "limit of 16 MiB");
    assert_null(strstr(large.errors, "found")); // which follows the first run

    Ran deep = fix_beside(*state, repeated("let a = 0", " + 1", 600, ";"));
    assert_status(deep, 0);
    assert_contains(darn_field(deep.json, "/notes"), "main.js:2: code that is nested over 500");
}

static void messages_of_an_editor(void **state) {
    const char *contents[] = {
        repeated("", " ", 32 * (size_t)MIB, "{}"), repeated("[", "0,", 500000, "0]"),
        "{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"initialize\",\"params\":{}}"};
    Buffer input = {.arena = test_arena()};
    for (size_t i = 0; i < COUNT_OF(contents); i++)
        buffer_format(&input, "Content-Length: %zu\r\n\r\n%s", strlen(contents[i]), contents[i]);
    Ran ran = feed(*state, "lsp", buffer_str(&input).data);
    assert_contains(ran.output, "limit of 32 MiB");
    assert_contains(ran.output, "limit of 500,000 values");
    assert_contains(ran.output, "\"capabilities\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(grammars_constraints_and_inputs),
        test_in_folder(sources),
        test_in_folder(messages_of_an_editor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
