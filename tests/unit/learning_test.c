// What is learnt about made-up conditions: the words, and that the formula is right on other
// inputs.
#include "base/utf8.h"
#include "explain/isla/constraint.h"
#include "support/expect.h"
#include "support/made_up.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define CONDITION(name, expression)                                                                \
    static bool name(const MadeUpInput *in) {                                                      \
        return expression;                                                                         \
    }
#define INT(index) (in->values[index].integer)
#define TEXT(index) (in->values[index].text)
#define LIST(index) (in->values[index].items)

static double real(const MadeUpInput *in, size_t index) {
    double number = NAN;
    value_number(&in->values[index], &number);
    return number;
}

CONDITION(middle, INT(1) < INT(0) && INT(0) < INT(2))
CONDITION(not_positive, INT(0) <= 0)
CONDITION(far_threshold, INT(0) > 4711)
CONDITION(hidden_threshold, INT(0) >= 37 && INT(1) < 0)
CONDITION(magic, INT(0) == 31337)
CONDITION(range, INT(0) >= 10 && INT(0) <= 20)
CONDITION(outside, INT(0) < 0 || INT(0) > 100)
CONDITION(tie, INT(0) == INT(1) && INT(2) != INT(0))
CONDITION(two_ways, (INT(0) < 0 && INT(1) > 5) || (INT(2) == 0 && INT(0) > INT(1)))
CONDITION(odd_negative, INT(0) < 0 && INT(0) % 2 != 0)
CONDITION(century, INT(0) % 100 == 0 && INT(0) % 400 != 0)
CONDITION(triangle, INT(0) + INT(1) == INT(2))
CONDITION(divides, INT(1) != 0 && INT(0) % INT(1) == 0)
CONDITION(opposite_signs, (INT(0) < 0 && INT(1) > 0) || (INT(0) > 0 && INT(1) < 0))
CONDITION(flagged, INT(0) && INT(1) > 3)
CONDITION(real_threshold, real(in, 0) > 2.5)
CONDITION(real_sign, real(in, 0) <= 0)
CONDITION(real_near, fabs(real(in, 0) - real(in, 1)) < 0.5)
CONDITION(fractional, real(in, 0) < 0 && real(in, 0) != floor(real(in, 0)))
CONDITION(empty_text, TEXT(0).size == 0)
CONDITION(long_text, utf8_length(TEXT(0)) > 12)
CONDITION(large_text, TEXT(0).size > 12)
CONDITION(prefixed, str_starts_with(TEXT(0), STR("--")))
CONDITION(has_word, str_contains(TEXT(0), STR("../")) && INT(1) > 0)
CONDITION(same_text, str_equal(TEXT(0), TEXT(1)))
CONDITION(ends_in_space, TEXT(0).size > 0 && isspace((unsigned char)TEXT(0).data[TEXT(0).size - 1]))
CONDITION(empty_list, LIST(0).count == 0)
CONDITION(even_list, LIST(0).count > 0 && LIST(0).count % 2 == 0)
CONDITION(index_at_end, INT(1) == (int64_t)LIST(0).count)
CONDITION(last_is_key, LIST(0).count > 0 && array_last(&LIST(0)).integer == INT(1))
CONDITION(always, in != NULL)

static bool has_capital(const MadeUpInput *in) {
    for (size_t i = 0; i < TEXT(0).size; i++)
        if (isupper((unsigned char)TEXT(0).data[i]))
            return true;
    return false;
}

#define SOME_ITEM(name, expression)                                                                \
    static bool name(const MadeUpInput *in) {                                                      \
        const Value *xs = LIST(0).items;                                                           \
        for (size_t i = 0; i < LIST(0).count; i++)                                                 \
            if (expression)                                                                        \
                return true;                                                                       \
        return false;                                                                              \
    }

SOME_ITEM(has_negative, xs[i].integer < 0)
SOME_ITEM(has_not_negative, xs[i].integer >= 0)
SOME_ITEM(has_key, xs[i].integer == INT(1))
SOME_ITEM(unsorted, i > 0 && xs[i - 1].integer > xs[i].integer)
SOME_ITEM(large_even, xs[i].integer > 7 && xs[i].integer % 2 == 0)
SOME_ITEM(has_empty_word, xs[i].text.size == 0)
CONDITION(all_negative, LIST(0).count > 0 && !has_not_negative(in))

static bool has_repeat(const MadeUpInput *in) {
    for (size_t i = 0; i < LIST(0).count; i++)
        for (size_t j = 0; j < i; j++)
            if (LIST(0).items[i].integer == LIST(0).items[j].integer)
                return true;
    return false;
}

#define DIGITS "<digits> ::= <digit> | <digit> <digits>\n<digit> ::= \"0\"..\"9\"\n"
#define LETTERS "<letters> ::= <letter> | <letter> <letters>\n<letter> ::= \"a\"..\"z\"\n"

static const char call[] = "<start> ::= <unit> \" \" <amount>\n"
                           "<unit> ::= \"kg\" | \"lb\" | \"oz\"\n"
                           "<amount> ::= <sign> <digits> | <sign> <digits> \".\" <digits>\n"
                           "<sign> ::= \"\" | \"-\"\n" DIGITS;
static const char query[] =
    "<start> ::= <pairs> <anchor>\n"
    "<pairs> ::= <pair> | <pair> \"&\" <pairs>\n"
    "<pair> ::= <key> \"=\" <value>\n"
    "<key> ::= \"page\" | \"size\" | \"sort\"\n"
    "<value> ::= <digits>\n"
    "<anchor> ::= \"\" | \"#\" <name>\n<name> ::= <letters>\n" DIGITS LETTERS;
static const char nested[] = "<start> ::= <item>\n<item> ::= <word> | <number> | <list>\n"
                             "<list> ::= \"[]\" | \"[\" <items> \"]\"\n"
                             "<items> ::= <item> | <item> \",\" <items>\n"
                             "<word> ::= <letters>\n<number> ::= <digits>\n" DIGITS LETTERS;
static const char line[] = "<start> ::= <chars>\n<chars> ::= \"\" | <char> <chars>\n"
                           "<char> ::= \"a\"..\"e\" | \" \" | \"#\" | \"'\" | \"\\\\\"\n";
static const char sums[] = "<start> ::= <term>\n"
                           "<term> ::= <digit> | \"(\" <term> <op> <term> \")\"\n"
                           "<op> ::= \"+\" | \"-\" | \"%\"\n<digit> ::= \"0\"..\"9\"\n";

static const char ratio[] = "<start> ::= <sum> \"/\" <sum> | <sum>\n"
                            "<sum> ::= <digit> | \"(\" <sum> <sign> <sum> \")\"\n"
                            "<sign> ::= \"+\" | \"-\"\n<digit> ::= \"0\"..\"3\"\n";
static const char powers[] =
    "<start> ::= <product>\n"
    "<product> ::= <factor> | <product> \"*\" <factor> | <product> \"^\" <factor>\n"
    "<factor> ::= \"1\" | \"2\" | \"x\" | \"(\" <product> \")\"\n";

static size_t count_of(const MadeUpInput *in, const char *rule, size_t least_depth) {
    size_t count = 0;
    array_each (place, &in->places)
        count += place->depth >= least_depth && strcmp(place->tree->rule->name, rule) == 0;
    return count;
}

CONDITION(light_pounds, in->text[0] == 'l' && strtod(in->text + 3, NULL) < 0.25)
CONDITION(has_anchor, strchr(in->text, '#') != NULL)
CONDITION(many_pairs, count_of(in, "<pair>", 0) >= 3)
CONDITION(sorts_first, strncmp(in->text, "sort", 4) == 0 && !has_anchor(in))
CONDITION(nested_list, count_of(in, "<list>", 3) > 0)

CONDITION(raises_to_x, strstr(in->text, "^(") || strstr(in->text, "^x"))

static bool large_size(const MadeUpInput *in) {
    for (const char *at = in->text; (at = strstr(at, "size=")); at++)
        if (strtod(at + 5, NULL) > 50)
            return true;
    return false;
}

static bool has_comment(const MadeUpInput *in) {
    bool is_quoted = false;
    for (const char *at = in->text; *at; at++) {
        is_quoted ^= *at == '\'';
        if (*at == '#' && !is_quoted)
            return true;
    }
    return false;
}

static double evaluate(const char **at) {
    if (*(*at)++ != '(')
        return (*at)[-1] - '0';
    double left = evaluate(at);
    char op = *(*at)++;
    double right = evaluate(at);
    (*at)++;
    return op == '+' ? left + right : op == '-' ? left - right : fmod(left, right);
}

static bool divides_by_zero(const MadeUpInput *in) {
    const char *at = in->text;
    double result = evaluate(&at);
    if (*at++ == '/' && evaluate(&at) == 0)
        result = NAN;
    in->comparison->old.kind = isnan(result) ? BEHAVIOUR_RAISES : BEHAVIOUR_RETURNS;
    in->comparison->old.output = str_of(format(in->arena, "%g", result));
    return isnan(result);
}

static bool mixes_to_seven(const MadeUpInput *in) {
    int64_t mixed = (INT(0) * 31 + INT(1) * 17) % 11;
    array_push(in->arena, &in->comparison->sightings,
               (ComparisonValue){"slot", {VALUE_INTEGER, .integer = mixed}});
    return mixed == 7;
}

typedef struct {
    MadeUp made_up;
    const char *english;
} Expectation;

#define SMALL "int(-100000..100000)"

static const Expectation expectations[] = {
    {{"x: int, y: int, z: int", middle}, "y < x < z"},
    {{"x: int", not_positive}, "x <= 0"},
    {{"x: int", far_threshold, "[4711]"}, "x > 4711"},
    {{"x: int, y: int", hidden_threshold}, "x > 36 and y < 0"},
    {{"x: int", magic, "[31337]"}, "x == 31337"},
    {{"x: int", range, "[10, 20]"}, "10 <= x <= 20"},
    {{"x: int", outside, "[100]"}, "x < 0 or x > 100"},
    {{"a: int, b: int, c: int", tie}, "a == b and a != c"},
    {{"a: int, b: int, c: int", two_ways}, "(a > b and c == 0) or (a < 0 and b > 5)"},
    {{"n: int", odd_negative}, "n < 0 and n is odd"},
    {{"year: int", century, "[100, 400]"},
     "year is a multiple of 100 and is not a multiple of 400"},
    {{"a: " SMALL ", b: " SMALL ", c: " SMALL, triangle}, "a + b == c"},
    {{"a: " SMALL ", b: " SMALL, divides}, "a is a multiple of b"},
    {{"a: int, b: int", opposite_signs}, "a * b < 0"},
    {{"strict: bool, n: int", flagged}, "strict is true and n > 3"},
    {{"x: float", real_threshold}, "x > 2.5"},
    {{"x: float", real_sign}, "x <= 0"},
    {{"a: float, b: float", real_near}, "|a - b| < 0.5"},
    {{"x: float", fractional}, "x < 0 and x is not a whole number"},
    {{"s: string", empty_text}, "s is empty"},
    {{"s: word", long_text, "[12]"}, "len(s) > 12"},
    {{"s: word", large_text, "[12]"}, "the number of bytes in s > 12"},
    {{"s: string", prefixed, "[\"--\"]"}, "s starts with \"--\""},
    {{"path: string, n: int", has_word, "[\"../\"]"}, "path contains \"../\" and n > 0"},
    {{"a: string, b: string", same_text}, "a equals b"},
    {{"s: string", ends_in_space}, "s ends with white space"},
    {{"s: string", has_capital}, "s contains a capital letter"},
    {{"xs: list(int)", empty_list}, "xs is empty"},
    {{"xs: list(int)", even_list}, "xs is not empty and len(xs) is even"},
    {{"xs: list(int), i: int", index_at_end}, "i == len(xs)"},
    {{"xs: list(int), key: int", last_is_key}, "key == xs[-1]"},
    {{"xs: list(int)", has_negative}, "xs[i] < 0 for some i"},
    {{"xs: list(int)", all_negative}, "xs is not empty and (xs[i] < 0 for every i)"},
    {{"xs: list(int), key: int", has_key}, "xs[i] == key for some i"},
    {{"xs: list(int)", unsorted}, "xs[i] > xs[i + 1] for some i"},
    {{"xs: list(int)", large_even}, "xs[i] > 6 and xs[i] is even for some i"},
    {{"xs: list(int)", has_repeat}, "xs[i] equals an earlier one for some i"},
    {{"words: list(string)", has_empty_word}, "words[i] is empty for some i"},
    {{"x: int", always}, "always"},
    {{call, light_pounds}, "unit is \"lb\" and amount < 0.25"},
    {{query, has_anchor}, "there is a <name>"},
    {{query, many_pairs}, "the number of <pair> > 2"},
    {{query, sorts_first}, "the first <key> is \"sort\" and anchor is empty"},
    {{query, large_size}, "the <key> of some <pair> is \"size\" and its <value> > 50"},
    {{nested, nested_list}, "the number of <list> > 1"},
    {{line, has_comment}, "the input matches /^([^#']|'[^']*')*#/"},
    {{sums, divides_by_zero}, "some <op> is \"%\" and the <term> after it evaluates to 0"},
    {{ratio, divides_by_zero}, "some <sum> follows \"/\" and evaluates to 0"},
    {{powers, raises_to_x}, "some <factor> follows \"^\" and does not start with a digit"},
    {{"a: " SMALL ", b: " SMALL, mixes_to_seven}, "slot at the changed line == 7"},
};

enum { OTHER_INPUTS = 40 };

static const Formula *saved_and_read(MadeUpSubject *subject, const Formula *formula) {
    Arena *arena = subject->arena;
    Value written = formula_write(arena, formula);
    Value json;
    assert_true(value_parse(arena, value_print(arena, &written), &json));
    assert_null(formula_read(arena, "saved", &json, subject->question.grammar, &formula));
    return formula;
}

// On other inputs, and on some from directed mutation, the formula and its ISLa are right.
static void check_elsewhere(MadeUpSubject *subject, const Formula *formula, const char *isla) {
    Arena *arena = subject->arena;
    const Grammar *grammar = subject->question.grammar;
    const Comparator *comparator = &subject->question.comparator;
    Constraint *constraint = NULL;
    if (isla)
        assert_null(constraint_open(arena, "isla", str_of(isla), grammar, NULL, &constraint));
    Random random = {99};
    size_t steered = 0;
    for (size_t i = 0; i < OTHER_INPUTS; i++) {
        Str input = domain_generate(&subject->domain, arena, &random).text;
        bool is_found = false;
        if (i % 4 > 0)
            assert_null(formula_mutate_until(formula, arena, &random, comparator, i % 2, &input,
                                             &is_found));
        steered += is_found && i % 2;
        const GrammarTree *tree = grammar_parse(grammar, arena, input, NULL);
        if (!tree)
            continue;
        bool differs = made_up_differs(subject, input);
        bool holds = false;
        assert_null(formula_holds(formula, arena, tree, comparator, &holds));
        if (holds != differs || (is_found && holds != i % 2))
            fail_msg("`%s` is wrong on %.*s", formula_english(arena, formula), STR_ARG(input));
        if (constraint)
            assert_null(constraint_holds(constraint, arena, tree, &holds));
        if (holds != differs)
            fail_msg("`%s` is wrong on %.*s", isla, STR_ARG(input));
    }
    assert_true(steered >= OTHER_INPUTS / 8);
    constraint_close(constraint);
}

static void each_condition_is_found(void **state) {
    (void)state;
    size_t in_isla = 0;
    for (size_t i = 0; i < COUNT_OF(expectations); i++) {
        Arena *arena = arena_new();
        MadeUpSubject *subject = made_up_open(arena, &expectations[i].made_up, i);
        Explanation explanation;
        assert_null(explain(arena, &subject->question, &explanation));
        assert_string_equal(explanation.english, expectations[i].english);
        assert_int_equal(explanation.status, EXPLAINED);
        assert_int_equal(explanation.counterexamples.count, 0);
        assert_true(explanation.precision == 1 && explanation.recall == 1);
        const Formula *formula = saved_and_read(subject, explanation.formula);
        assert_string_equal(formula_english(arena, formula), explanation.english);
        check_elsewhere(subject, formula, explanation.isla);
        in_isla += explanation.isla != NULL;
        arena_free(arena);
    }
    assert_true(in_isla >= 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_condition_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
