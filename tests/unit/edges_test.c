// Inputs at the edges, and the search that uses them.
#include "difftest/corpus.h"
#include "explain/learn/experiment.h"
#include "inputs/derive.h"
#include "inputs/vary/vary.h"
#include "support/expect.h"
#include "support/function_domain.h"
#include "support/made_up.h"
#include "text/regex.h"

#include <math.h>

static Arena *arena;

static void samples_match_their_pattern_unless_they_slip(void **state) {
    (void)state;
    static const char *const patterns[] = {"^v?(\\d+)\\.(\\d{1,3})(?:-([0-9A-Za-z-]+))?$",
                                           "^(?P<tag>[a-z]+)\\s*=\\s*(['\"])[^'\"]*\\2$",
                                           "^(?:=+|-+)[ ]*\\x41[\\]\\\\(]{2}$",
                                           "^#(?i:[a-f]{3}|[\\d]{6})\\b$"};
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        Regex *regex;
        size_t matches[2] = {0};
        assert_ok(regex_open(arena, "test", patterns[i], &regex));
        for (size_t n = 0; n < 200; n++)
            matches[n % 2] +=
                regex_find(arena, regex, pattern_sample(arena, &random, str_of(patterns[i]), n % 2),
                           0, &(Span){0});
        regex_close(regex);
        assert_int_equal(matches[0], 100);
        assert_in_range(matches[1], 20, 90);
    }
}

static void any_pattern_gives_a_short_text(void **state) {
    (void)state;
    static const char marks[] = "()[]{}\\^$|?*+.-,<>=!:19axuP\xc3";
    Random random = {1};
    for (size_t i = 0; i < 3000; i++) {
        size_t size = random_below(&random, 14);
        char *pattern = NEW_ARRAY(arena, char, size);
        for (size_t at = 0; at < size; at++)
            pattern[at] = marks[random_below(&random, sizeof marks - 1)];
        assert_in_range(pattern_sample(arena, &random, (Str){pattern, size}, i % 2).size, 0, 500);
    }
}

static void declared_bounds_hold(void **state) {
    (void)state;
    static const char *const forms[] = {"x: int(3..9), y: float(-0.5..0.25), w: word",
                                        "n: length(xs), xs: list(int(0..70000)), s: string",
                                        "<start> ::= <d> | <d> <start>\n<d> ::= \"1\" | \"a\"\n"};
    for (size_t i = 0; i < 2 * COUNT_OF(forms); i++) {
        Domain domain = made_up_open(arena, &(MadeUp){forms[i / 2]}, i)->domain;
        domain.is_arguments &= i % 2;
        Edges *edges = edges_open(arena, &domain, i);
        Random random = {i};
        size_t varied = 0;
        for (size_t n = 0; n < 100; n++) {
            Input from = domain_generate(&domain, arena, &random);
            Input input = edges_vary(edges, arena, from, n % 2 ? EDGE_FAR : EDGE_CALLER);
            assert_true(domain_admits(&domain, arena, input));
            assert_true(domain_admits(&domain, arena, edges_steer(edges, arena, from, 4, 1e9)));
            assert_false(str_contains_any(input.text, "\n|\\n"));
            varied += !str_equal(input.text, from.text);
        }
        assert_in_range(varied, 40, 100);
    }
}

static void far_inputs_have_every_magnitude(void **state) {
    (void)state;
    Domain domain =
        function_domain(arena, "f.py", NULL, "def f(x: float, s: str): pass\n", "[[1.5, 'a']]");
    Edges *edges = edges_open(arena, &domain, 1);
    Inputs tried = {0};
    uint32_t powers = 0;
    for (size_t i = 0; i < 300; i++) {
        array_push(arena, &tried, edges_vary(edges, arena, domain.examples.items[0], EDGE_FAR));
        double x = fabs(function_domain_field(arena, &domain, array_last(&tried), "x").real);
        powers |= x >= 1e2 && x < 1e13 ? 1U << (int)log10(x) : 0;
    }
    assert_int_equal(powers, (1 << 13) - (1 << 2));
    assert_contains(edges_range(arena, &domain, tried), "e+300");
    assert_contains(edges_range(arena, &domain, tried), "characters");
    assert_null(edges_range(arena, &domain, domain.examples));
}

// A pair of versions that a function of the test's decides about.
typedef struct {
    Domain domain;
    void (*run)(const Value *fields, Comparison *comparison);
    size_t hangs;
    uint64_t steps;
} Pair;

static Error *compare(void *context, Input input, const Comparison **result) {
    Pair *pair = context;
    Comparison *comparison = NEW(arena, Comparison);
    Values values;
    *comparison = (Comparison){.is_valid = true, .reaches_change = true};
    assert_true(domain_split(&pair->domain, arena, input, &values));
    pair->run(values.items, comparison);
    pair->hangs += comparison->old.kind == BEHAVIOUR_HANGS;
    pair->steps += comparison->old.steps;
    *result = comparison;
    return NULL;
}

// The last input that the search found to differ, or NULL.
static const EvidenceSample *search(Pair *pair, uint64_t seed, ExplainEffort effort) {
    ExplainRequest request = {EXPLAIN_DEFAULTS, .domain = &pair->domain,
                              .comparator = {pair, compare}, .seed = seed, .effort = effort};
    Evidence *evidence = NEW(arena, Evidence);
    evidence_open(arena, &request, evidence);
    experiment_fuzz(evidence);
    evidence_close(evidence);
    return evidence->sides[true].count ? array_last(&evidence->sides[true]) : NULL;
}

static void overflows(const Value *fields, Comparison *comparison) {
    assert_true(fields[0].integer >= INT32_MIN && fields[0].integer <= INT32_MAX);
    comparison->differs = fields[0].integer + fields[1].integer > INT32_MAX;
}

static void is_long(const Value *fields, Comparison *comparison) {
    comparison->differs = fields[0].text.size > UINT8_MAX;
}

static void has_high_byte(const Value *fields, Comparison *comparison) {
    comparison->differs = str_contains_any(fields[0].text, "\xff|\x80");
}

static void has_fraction(const Value *fields, Comparison *comparison) {
    const char *text = str_terminated(arena, fields[0].text);
    comparison->differs = fmod(strtod(text, NULL), 1) > 0;
}

// Neither part alone shows anything.
static void needs_two_parts(const Value *fields, Comparison *comparison) {
    const Value *option = value_member(&fields[1], STR("native"));
    comparison->differs = option && option->kind == VALUE_BOOLEAN && option->integer &&
                          str_contains(fields[0].text, STR("\\"));
}

// Only the watched value can lead there.
static void meets_a_sum(const Value *fields, Comparison *comparison) {
    int64_t sum = fields[0].integer % 1000000000 + 77123;
    array_push(arena, &comparison->sightings, (ComparisonValue){"sum", value_integer(sum)});
    array_push(arena, &comparison->sightings, (ComparisonValue){"limit", value_integer(912345)});
    comparison->differs = sum == 912345;
}

static void the_search_finds_the_edge(void **state) {
    (void)state;
    static const struct {
        const char *file, *code, *calls;
        void (*run)(const Value *fields, Comparison *comparison);
    } table[] = {
        {"f.c", "int f(int a, int b) { return a + b; }", "[]", overflows},
        {"f.c", "int f(const char *s) { return 0; }", "[]", is_long},
        {"f.c", "int f(const char *s) { return 0; }", "[['ab']]", has_high_byte},
        {"f.js", "function f(text) {}", "[['12 people']]", has_fraction},
        {"f.py", "def f(n): pass\n", "[[3]]", meets_a_sum},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        Pair pair = {function_domain(arena, table[i].file, NULL, table[i].code, table[i].calls),
                     table[i].run};
        for (uint64_t seed = 1; seed <= 5; seed++)
            if (!search(&pair, seed, EFFORT_QUICK))
                fail_msg("row %zu, seed %d", i, (int)seed);
    }
}

static void an_option_is_tried_with_other_edges(void **state) {
    (void)state;
    Pair pair = {function_domain(arena, "f.js", "function f(path, o) { return g(path); }",
                                 "function f(path, o) { return g(path, o && o.native ? 1 : 0); }",
                                 "[['a/b.js']]"),
                 needs_two_parts};
    for (uint64_t seed = 1; seed <= 5; seed++)
        assert_non_null(search(&pair, seed, EFFORT_QUICK));
}

static void loops_in_one_version(const Value *fields, Comparison *comparison) {
    comparison->differs = fields[0].integer > 50000;
    comparison->old.kind = comparison->differs ? BEHAVIOUR_HANGS : BEHAVIOUR_RETURNS;
}

static void a_huge_count_hangs_once_and_is_no_difference(void **state) {
    (void)state;
    Pair pair = {function_domain(arena, "f.py", NULL, "def f(n, m): pass\n", "[[3, 4]]"),
                 loops_in_one_version};
    assert_null(search(&pair, 1, EFFORT_QUICK));
    assert_in_range(pair.hangs, 1, 3);
}

static void counts_up(const Value *fields, Comparison *comparison) {
    comparison->old.steps = (uint64_t)MAX(0, MIN(fields[0].integer, 1000000));
    array_push(arena, &comparison->sightings, (ComparisonValue){"n", fields[0]});
}

static void large_counts_are_few(void **state) {
    (void)state;
    Pair pair = {function_domain(arena, "f.py", NULL, "def f(n, m): pass\n", "[[3, 4]]"),
                 counts_up};
    assert_null(search(&pair, 1, EFFORT_FULL));
    assert_in_range(pair.steps, 30 * 1000, 4 * 1000 * 1000);
}

static void meets_the_balance(const Value *fields, Comparison *comparison) {
    comparison->differs = fields[0].integer == value_member(&fields[1], STR("balance"))->integer;
}

static void is_overdrawn(const Value *fields, Comparison *comparison) {
    comparison->differs = value_member(&fields[1], STR("balance"))->integer < 0;
}

static void a_state_is_varied_only_when_no_caller_differs(void **state) {
    (void)state;
    Pair pair = {function_domain(
        arena, "f.py", NULL, "class A:\n  def f(self, amount):\n    return amount > self.balance\n",
        "[{'origin': 1, 'self': {'$kind': 'object', 'class': 'A', 'value': "
        "{'balance': 4017}}, 'arguments': [15]}]")};
    for (uint64_t seed = 1; seed <= 5; seed++) {
        pair.run = meets_the_balance;
        assert_true(search(&pair, seed, EFFORT_FULL)->is_reachable);
        pair.run = is_overdrawn;
        assert_false(search(&pair, seed, EFFORT_QUICK)->is_reachable);
    }
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_match_their_pattern_unless_they_slip),
        cmocka_unit_test(any_pattern_gives_a_short_text),
        cmocka_unit_test(declared_bounds_hold),
        cmocka_unit_test(far_inputs_have_every_magnitude),
        cmocka_unit_test(the_search_finds_the_edge),
        cmocka_unit_test(an_option_is_tried_with_other_edges),
        cmocka_unit_test(a_huge_count_hangs_once_and_is_no_difference),
        cmocka_unit_test(large_counts_are_few),
        cmocka_unit_test(a_state_is_varied_only_when_no_caller_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
