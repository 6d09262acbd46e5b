// Reading and writing grammars, and what is known of their rules.
#include "support/grammars.h"

static Arena *arena;

static Error *read_error(const char *text) {
    const Grammar *grammar;
    return grammar_read(arena, "g.bnf", str_of(text), &grammar);
}

static bool takes(const Grammar *grammar, const char *text) {
    return grammar_parse(grammar, arena, str_of(text), NULL) != NULL;
}

static void bnf_has_comments_escapes_and_semicolons(void **state) {
    (void)state;
    const Grammar *grammar =
        grammar_of(arena, "# first\n<start> ::= <a b> # \"not text\"\n"
                          "  | \"\" ;\n<a b> ::= \"#\\t\\\"\\\\\\x41\\xe9\\q\"");
    assert_str(grammar_write(arena, grammar),
               "<start> ::= <a b> | \"\"\n<a b> ::= \"#\\t\\\"\\\\A\xc3\xa9\\\\q\"\n");
}

static void any_byte_is_written_and_read_back(void **state) {
    (void)state;
    char bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)i;
    Buffer text = {.arena = arena};
    buffer_add_string(&text, "<start> ::= ");
    grammar_quote(&text, (Str){bytes, sizeof bytes});
    assert_same(grammar_of(arena, buffer_str(&text).data)->start->shortest->text,
                ((Str){bytes, sizeof bytes}));
}

static void repetition_and_brackets_become_rules(void **state) {
    (void)state;
    const Grammar *grammar = grammar_of(
        arena, "<s> ::= \"-\"? <d>+ (\",\" <d>* | \"x\") [\"!\"] {\"ab\"}\n<d> ::= \"0\"..\"2\"");
    assert_true(takes(grammar, "-012,!abab"));
    assert_true(takes(grammar, "1x"));
    assert_false(takes(grammar, "x"));
    assert_false(takes(grammar, "3x"));
    assert_false(takes(grammar, "1x!!"));
    assert_int_equal(grammar_rule(grammar, STR("<d>"))->alternatives.count, 3);
    Str plain = grammar_write(arena, grammar);
    assert_contains(plain.data, "<start> ::= <s>\n<s> ::= <s-1> <s-2> <s-3>");
    assert_same(grammar_write(arena, grammar_of(arena, plain.data)), plain);
}

static void json_reads_as_the_same_grammar(void **state) {
    (void)state;
    const Grammar *grammar =
        grammar_of(arena, "{\"<start>\": [\"<a>+<a>\", [\"(<a>)\", {\"prob\": 0.5}]],\n"
                          " \"<a>\": [\"\", \"< <a>>\", \"<a>*\"  , \"<a>?\"]}");
    assert_str(grammar_write(arena, grammar),
               "<start> ::= <a> \"+\" <a> | \"(\" <a> \")\"\n"
               "<a> ::= \"\" | \"< \" <a> \">\" | <a> \"*\" | <a> \"?\"\n");
    assert_null(grammar->note);
}

static void json_with_operators_is_noticed(void **state) {
    (void)state;
    const char *rules = "\"<start>\": [\"<n>(.<n>)?\"], \"<n>\": [\"<d>+\"], \"<d>\": [\"1\"]}";
    const Grammar *guessed = grammar_of(arena, format(arena, "{%s", rules));
    assert_true(takes(guessed, "11.1"));
    assert_contains(guessed->note, "\"ebnf\": false");
    const Grammar *plain = grammar_of(arena, format(arena, "{\"ebnf\": false, %s", rules));
    assert_true(takes(plain, "1+(.1+)?"));
    assert_null(plain->note);
}

static void marks_and_line_ends_of_windows_are_taken(void **state) {
    (void)state;
    assert_true(takes(grammar_of(arena, "\xEF\xBB\xBF<a> ::= <b>\r\n<b> ::= \"x\"\r\n"), "x"));
    const Grammar *grammar;
    assert_ok(grammar_read(arena, "g", STR("\xFF\xFE<\0a\0>\0:\0:\0=\0\"\0x\0\"\0"), &grammar));
    assert_true(takes(grammar, "x"));
}

static void faults_are_named_with_their_line(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"<start> ::= <digit>\n\n<x> ::= <digt>\n<digit> ::= \"1\"", "g.bnf:3: <digt> is used",
         "did you mean <digit>?"},
        {"<a> ::= \"1\"\n<a> ::= \"2\"", "g.bnf:2: <a> is defined twice, first on line 1", "join"},
        {"<start> ::= <a>\n<a> ::= \"x\" <a>+", "g.bnf:2: <a> never terminates", "alternative"},
        {"<a> ::= \"1\" |\n<b> ::= \"2\"", "g.bnf:2: expected a <nonterminal>", "looks like"},
        {"<a> ::= \"1\n\"", "g.bnf:1: a string has no closing quote", "\\n"},
        {"<a> ::= (\"1\"", "expected `)`, but the file ends", ""},
        {"<a> ::= [a-z]", "at `a-z]`", ""},
        {"<a> ::= \"z\"..\"a\"", "a range runs upwards", ""},
        {"a = b", "g.bnf:1: expected `<name> ::=`", ""},
        {"# nothing", "no rules", ""},
        {"{\"<a>\": [\"1\"],\n\"<a>\": [\"2\"]}", "g.bnf:2: <a> is defined twice", ""},
        {"{\"<a>\": [\"1\"],\n\"<b>\": [\"<c>\"]}", "g.bnf:2: <c> is used", ""},
        {"{\"<a>\":\n[\"1\",\n?]}", "g.bnf:3: this is not JSON", ""},
        {"{\"<a>\": []}", "<a> needs a list", ""},
        {"{\"a\": [\"1\"]}", "`a` is not a name", ""},
        {"{", "ends too soon", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_error(read_error(cases[i][0]), ERROR_INPUT, cases[i][1], cases[i][2]);
}

static void a_grammar_that_explodes_is_refused(void **state) {
    (void)state;
    Buffer text = {.arena = arena};
    for (int i = 0; i < 60; i++)
        buffer_format(&text, "<r%d> ::= <r%d> <r%d>\n", i, i + 1, i + 1);
    buffer_add_string(&text, "<r60> ::= \"\"");
    assert_error(read_error(buffer_str(&text).data), ERROR_INPUT, "over a million parts", "");
}

static void damaged_grammars_are_read_or_refused(void **state) {
    (void)state;
    static const char *const sources[] = {
        "<s> ::= (\"a\"..\"c\" | <t>?)+ [\"\\x41\"] ;\n<t> ::= {\"b\" <s>} # c\n",
        "{\"<s>\": [\"(<t>,)*\", [\"a\", {}]], \"ebnf\": true, \"<t>\": [\"<s>+\"]}"};
    Random random = {1};
    for (size_t round = 0; round < 3000; round++) {
        Str source = str_of(sources[round % 2]);
        char *text = arena_copy(arena, source.data, source.size);
        text[random_below(&random, source.size)] = source.data[random_below(&random, source.size)];
        const Grammar *grammar;
        Error *error = grammar_read(arena, "g", (Str){text, source.size - round % 3}, &grammar);
        if (error)
            assert_contains(error->message, "g:");
        else
            assert_derivation(arena, grammar_generate(grammar, arena, &random, grammar->start));
    }
}

static void rules_know_their_reach_numbers_and_simplest_text(void **state) {
    (void)state;
    const Grammar *grammar =
        grammar_of(arena, "<start> ::= <real> \" \" <word>\n<real> ::= <int> | <int> \".\" <d>+\n"
                          "<int> ::= \"-\"? <d>+\n<d> ::= \"9\" | \"0\"\n"
                          "<word> ::= \"Z\" | \"0\" | \"b\" | <word> <word>\n<some> ::= <d>*");
    const GrammarRule *real = grammar_rule(grammar, STR("<real>"));
    const GrammarRule *integer = grammar_rule(grammar, STR("<int>"));
    const GrammarRule *word = grammar_rule(grammar, STR("<word>"));
    assert_true(real->is_number && !real->is_integer && integer->is_integer);
    assert_false(word->is_number || grammar_rule(grammar, STR("<some>"))->is_number);
    assert_true(rule_reaches(real, integer) && !rule_reaches(integer, real));
    assert_true(word->is_recursive && !real->is_recursive);
    assert_str(grammar->start->shortest->text, "0 b");
}

static void built_in_grammars_take_what_their_names_say(void **state) {
    static const char *const cases[][3] = {
        {"numbers", "1 -2.50\n0", "1,2"},
        {"json", " {\"a\\n\": [1e-3, true, {}], \"\": null}", "{a: 1}"},
        {"csv", "a b,,\"x,\"\"y\"\"\"\n1,2", "a\"b"},
        {"argv", "-v --out=a/b.txt -n3 -- x-y", "a  b"},
        {"text", "Any, text!\n\tHere.", "\x01"},
    };
    const Grammar *grammar;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(BUILTIN_GRAMMARS, cases[i][0]);
        assert_ok(grammar_load(arena, cases[i][0], &grammar));
        assert_true(takes(grammar, cases[i][1]));
        assert_false(takes(grammar, cases[i][2]));
    }
    assert_ok(grammar_load(arena, folder_put(arena, *state, "json", "<a> ::= \"x\""), &grammar));
    assert_true(takes(grammar, "x"));
    assert_error(grammar_load(arena, "jsn", &grammar), ERROR_INPUT, "jsn", "numbers json");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bnf_has_comments_escapes_and_semicolons),
        cmocka_unit_test(any_byte_is_written_and_read_back),
        cmocka_unit_test(repetition_and_brackets_become_rules),
        cmocka_unit_test(json_reads_as_the_same_grammar),
        cmocka_unit_test(json_with_operators_is_noticed),
        cmocka_unit_test(marks_and_line_ends_of_windows_are_taken),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(a_grammar_that_explodes_is_refused),
        cmocka_unit_test(damaged_grammars_are_read_or_refused),
        cmocka_unit_test(rules_know_their_reach_numbers_and_simplest_text),
        test_in_folder(built_in_grammars_take_what_their_names_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
