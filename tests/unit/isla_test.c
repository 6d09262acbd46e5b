// ISLa: what constraints mean, what is refused, and what the solver finds.
#include "explain/isla/constraint.h"
#include "explain/isla/regular.h"
#include "support/grammars.h"
#include "text/regex.h"

#include <string.h>

static Arena *arena;
static const Grammar *grammar;

static const char statements[] =
    "<start> ::= <stmt>\n"
    "<stmt> ::= <assgn> | <assgn> \";\" <stmt>\n"
    "<assgn> ::= <var> \"=\" <rhs>\n"
    "<rhs> ::= <var> | <num> | \"(\" <stmt> \")\" | <var> \"+\" <var> | \"'\" <text> \"'\"\n"
    "<var> ::= \"a\"..\"z\"\n"
    "<num> ::= \"-\"? <digits> (\".\" <digits>)?\n"
    "<digits> ::= <d> | <d> <digits>\n"
    "<d> ::= \"0\"..\"9\"\n"
    "<text> ::= (\"a\"..\"z\" | \" \" | \"\xc3\xa9\")*";

static const char defined_before_use[] =
    "exists <assgn> decl: (before(decl, <assgn>) and <assgn>.<rhs>.<var> = decl.<var>)";

static Constraint *constraint_of(const char *text) {
    Constraint *constraint = NULL;
    assert_ok(constraint_open(arena, "c.isla", str_of(text), grammar, NULL, &constraint));
    return constraint;
}

static bool holds(Constraint *constraint, Arena *scratch, const char *input) {
    bool result;
    assert_ok(constraint_holds(constraint, scratch, tree_of(grammar, scratch, input), &result));
    return result;
}

static void constraints_mean_what_the_specification_says(void **state) {
    (void)state;
    // A constraint, an input that satisfies it, and one that does not.
    static const char *const cases[][3] = {
        {defined_before_use, "a=1;b=a", "a=1;b=b"},
        {"forall <assgn> use=\"<var>={<var> rhs}\" in start:\n"
         "  exists <assgn> decl=\"{<var> lhs}=<rhs>\" in start: # core\n"
         "    (before(decl, use) and (= lhs rhs))",
         "a=1;b=a", "b=a;a=1"},
        {"const all: <start>; exists <var> in all: <var> = \"q\"", "a=q", "a=b"},
        {"<d> = \"1\"", "a=b", "a=12"},
        {"not <d> = \"1\"", "a=23", "a=12"},
        {"<d> = \"1\" and <var> = \"a\"", "a=a", "b=b"},
        {"<d> = \"1\" or <var> = \"a\"", "b=b", "b=2"},
        {"exists <var> v: v = \"c\" or <d> = \"1\"", "b=1", "b=2"},
        {"exists <assgn> x: (x.<rhs>.<var> = \"c\" or x.<var> = \"b\")", "b=a+a", "b=1"},
        {"<rhs>.<var>[2] = \"a\"", "b=c;b=c+a", "b=a+c"},
        {"<assgn>.<rhs>..<d> = \"1\"", "a=11;b=c", "a=(b=12)"},
        {"exists <assgn> x: (x.<var> = \"a\" and x..<d> = \"7\")", "a=77;b=1", "a=71;b=7"},
        {"exists <d> x in <num>: x = \"1\"", "a=21;b=1", "a=21;b=2"},
        {"start.<stmt>.<assgn> = \"a=1\"", "a=1;b=2", "b=2;a=1"},
        {"exists <stmt> s=\"{<var> l}=1[;<assgn>]\": l = \"b\"", "b=1;a=2", "b=1;a=2;a=3"},
        {"exists <rhs> r=\"'{<text> t}'\": t = \"\"", "a=''", "a='b'"},
        {"exists <num> n=\"{<digits> a}.{<digits> b}\": a = b", "a=12.12", "a=12.1"},
        {"<var> = \"a\" implies false", "b=c", "b=a"},
        {"(exists <d>: true) xor (exists <text>: true)", "a=1", "a=1;b=''"},
        {"(exists <d>: true) iff (exists <text>: true)", "a=b", "a=1"},
        {"str.to.int(<num>) = -1", "a=-1.9", "a=1"},
        {"exists <rhs> r: str.to.int(r) < 1", "a=-0.5", "a=b"},
        {"not exists <rhs> r: str.to.int(r) = 1", "a=2", "a=b"},
        {"forall <var> v: (v = \"c\" and <d> = \"1\")", "c=c", "a=a"},
        {"str.to.int(<num>) -1 - 2 * 3 = 4", "a=11", "a=12"},
        {"(= (mod (str.to.int <num>) 7) 6)", "a=-1", "a=1"},
        {"str.to.int(<num>) div 2 = (- 2)", "a=-3", "a=-2"},
        {"(< 1 (abs (str.to.int <num>)) 5)", "a=-4", "a=5"},
        {"str.to.int(<num>) > 99999999999999999999999", "a=100000000000000000000000",
         "a=99999999999999999999999"},
        {"exists <num> a: exists <num> b: (before(a, b) and str.to.int(a) * str.to.int(a) = "
         "str.to.int(b) * str.to.int(b))",
         "a=3;b=-3", "a=30000000000000000000;b=40000000000000000000"},
        {"(distinct <var> \"a\" \"b\")", "c=d", "c=b"},
        {"(= (ite (= <var> \"a\") 1 2) 1)", "a=a", "a=b"},
        {"str.len(<text>) = 2", "a='\xc3\xa9z'", "a='\xc3\xa9'"},
        {"str.at(<text>, 1) = \"\\xe9\"", "a='z\xc3\xa9'", "a='z'"},
        {"str.substr(start, 1, 2) = \"=\" str.++ \"1\"", "a=12", "a=21"},
        {"str.indexof(start, \"=\", 2) = 5", "a=1;b=2", "a=1"},
        {"str.replace(start, \"1\", \"\") = \"a=1\"", "a=11", "a=111"},
        {"str.replace_all(start, \"1\", \"\") = \"a=\"", "a=111", "a=12"},
        {"str.prefixof(\"a=\", start) and str.suffixof(\"2\", start)", "a=12", "b=12"},
        {"(str.contains start \";\")", "a=1;b=1", "a=1"},
        {"<var> str.<= \"c\" and str.to_code(<var>) > 97", "b=c", "b=a"},
        {"str.is_digit(<rhs>) and <rhs> = str.from_int(7)", "a=7", "a=77"},
        {"(str.in_re <rhs> ((_ re.loop 2 3) (re.range \"1\" \"2\")))", "a=121", "a=1212"},
        {"str.in_re(<rhs>, re.+(str.to_re(\"1\")) re.++ re.opt(re.allchar))", "a=112", "a=122"},
        {"(str.in_re <rhs> (re.diff (re.++ re.all (str.to_re \"0\")) (str.to_re \"10\")))", "a=20",
         "a=10"},
        {"exists <var> v: (str.in_re start (re.++ re.all (str.to_re v) (str.to_re v) re.all))",
         "a='baa'", "a='bb'"},
        {"count(start, \"<assgn>\", \"2\")", "a=(b=1)", "a=1"},
        {"exists int n: (str.to.int(n) >= 2 and forall <num> x: count(x, \"<d>\", n))",
         "a=12;b=3.4", "a=12;b=345"},
        {"exists int n: str.to.int(n) * 7 + 1 = str.to.int(<num>)", "a=7000001", "a=7000002"},
        {"forall int n: (not count(start, \"<d>\", n) or str.to.int(n) mod 2 = 0)", "a=12", "a=1"},
        {"exists int i: str.at(start, str.to.int(i)) = \"7\"", "a=1234567", "a=123456"},
        {"exists <d> x: exists <d> y: (x = \"1\" and y = \"2\" and consecutive(x, y))", "a=12",
         "a=102"},
        {"exists <d> x: exists <var> y: after(y, x)", "a=1;b=2", "a=b;b=2"},
        {"exists <d> x: exists <d> y: (x = y and different_position(x, y))", "a=11", "a=12"},
        {"forall <d> x: forall <d> y: same_position(x, y)", "a=1", "a=11"},
        {"exists <var> v: exists <rhs> r: direct_child(v, r)", "a=b", "a=(b=1)"},
        {"exists <var> v: exists <rhs> r: inside(v, r)", "a=(b=1)", "a=1"},
        {"exists <var> v: (v = \"b\" and nth(\"2\", v, start))", "a=b", "b=a"},
        {"exists <var> x: exists <var> y: (x = \"b\" and y = \"c\" and level(\"GT\", \"<rhs>\", x, "
         "y))",
         "b=(c=1)", "a=(b=1);a=(c=1)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Constraint *constraint = constraint_of(cases[i][0]);
        bool is_right =
            holds(constraint, arena, cases[i][1]) && !holds(constraint, arena, cases[i][2]);
        constraint_close(constraint);
        if (!is_right)
            fail_msg("%s", cases[i][0]);
    }
}

static Error *refusal_of(const char *text) {
    Constraint *constraint = NULL;
    Error *error = constraint_open(arena, "c.isla", str_of(text), grammar, NULL, &constraint);
    constraint_close(constraint);
    return error;
}

static void what_is_wrong_or_unsupported_is_named(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"\n  checksum(<var>, <d>)", "c.isla:2:3: darn does not support `checksum`", "grammars.md"},
        {"(= (str.replace_re <var> re.all \"\") \"\")", "does not support `str.replace_re`", ""},
        {"((_ extract 1 2) <var>)", "does not support `extract`", ""},
        {"<var> != \"a\"", "ISLa has no `!=`", "not a = b"},
        {"str.to.int(<num>) > 0.5", "real numbers", ""},
        {"const s: <stmt>; true", "`const` of another type", ""},
        {"<vaar> = \"a\"", "the grammar has no <vaar>", "did you mean <var>?"},
        {"exists <var> v: v = \"a\" and v = \"b\"", "no quantifier binds `v`", "brackets"},
        {"<num> > 3", "must be an integer, not a string; str.to.int", ""},
        {"<assgn>.<d> = \"1\"", "<assgn> has no child <d>", "`..`"},
        {"exists <assgn> a=\"<var>:<rhs>\": true", "<assgn> derives nothing like", ""},
        {"count(start, \"<none>\", \"1\")", "must be a nonterminal", ""},
        {"count(start, \"<d>\", \"many\")", "needs a number", ""},
        {"before(<var>)", "`before` takes 2 arguments, not 1", ""},
        {"str.len(<var>)", "expected a condition", ""},
        {"(<var> = \"a\"", "expected `)`, not the end", ""},
        {" # nothing", "there is no constraint", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_error(refusal_of(cases[i][0]), ERROR_INPUT, cases[i][1], cases[i][2]);
    char deep[5000] = {0};
    assert_error(refusal_of(memset(deep, '(', sizeof deep - 1)), ERROR_INPUT, "at most 200", "");
}

static const char *pick(Random *random, const char *choices) {
    Str chosen = {0};
    Str rest = str_of(choices);
    size_t seen = 0;
    for (Str choice; str_next(&rest, '~', &choice);)
        chosen = random_below(random, ++seen) ? chosen : choice;
    return str_terminated(arena, chosen);
}

// Over the variables `x` and `y`.
static const char *random_condition(Random *random, size_t depth) {
    if (!depth)
        return pick(random, "x = y~before(x, y)~inside(y, x)~str.len(x) > 2~y = \"1\"~"
                            "str.to_code(x) mod 3 = 1~count(x, \"<d>\", \"2\")~str.contains(x, y)~"
                            "(str.in_re y (re.+ (re.range \"a\" \"m\")))~str.len(x) < str.len(y)");
    const char *inner = random_condition(random, depth - 1);
    switch (random_below(random, 4)) {
    case 0: return format(arena, "not (%s)", inner);
    case 1:
        return format(arena, "%s %s %s: (%s)", pick(random, "forall~exists"),
                      pick(random, "<var>~<rhs>~<d>~<num>"), pick(random, "x~y~y in x"), inner);
    default:
        return format(arena, "(%s) %s (%s)", inner, pick(random, "and~or~xor~implies~iff"),
                      random_condition(random, random_below(random, depth)));
    }
}

static void the_laws_of_logic_hold_and_distances_agree(void **state) {
    (void)state;
    Random random = {1};
    size_t answers[2] = {0};
    for (size_t round = 0; round < 300; round++) {
        const char *a = random_condition(&random, 3);
        const char *b = random_condition(&random, 1);
        Constraint *plain =
            constraint_of(format(arena, "forall <rhs> x: exists <var> y: ((%s) or (%s))", a, b));
        Constraint *dual = constraint_of(
            format(arena, "exists <rhs> x: forall <var> y: (not (%s) and not (%s))", a, b));
        Arena *scratch = arena_new();
        for (size_t i = 0; i < 8; i++) {
            Str text = grammar_generate(grammar, scratch, &random, grammar->start)->text;
            if (text.size > 40)
                continue;
            const char *input = str_terminated(scratch, text);
            bool answer = holds(plain, scratch, input);
            answers[answer]++;
            assert_int_equal(holds(dual, scratch, input), !answer);
            SolveGoal goal = constraint_goal(plain, scratch, i % 2);
            double distance;
            const GrammarTree *tree = tree_of(grammar, scratch, input);
            assert_ok(goal.distance(goal.context, scratch, tree, &distance));
            assert_int_equal(distance == 0, answer == i % 2);
            if (distance > 0)
                assert_ok(goal.improve(goal.context, scratch, &random, tree, &text));
        }
        arena_free(scratch);
        constraint_close(plain);
        constraint_close(dual);
    }
    assert_true(answers[0] > 300 && answers[1] > 300);
}

static void damaged_constraints_are_read_or_refused(void **state) {
    (void)state;
    Str source =
        STR("forall <stmt> s=\"{<var> l}=<rhs>[;<stmt>]\" in start: exists int n: (count(s, "
            "\"<d>\", n) or s.<assgn>[1]..<d> = str.at(l, -1) and (str.in_re l ((_ re.^ 2) "
            "re.allchar)))");
    Random random = {2};
    size_t read = 0;
    for (size_t round = 0; round < 3000; round++) {
        size_t start = random_below(&random, source.size);
        size_t end = MIN(source.size, start + round % 8);
        const char *text =
            format(arena, "%.*s%.*s%s", (int)start, source.data, (int)(round % 3),
                   source.data + random_below(&random, source.size), source.data + end);
        Constraint *constraint;
        Error *error = constraint_open(arena, "c", str_of(text), grammar, NULL, &constraint);
        if (error) {
            assert_contains(error->message, "c:1:");
            continue;
        }
        read += holds(constraint, arena, "a=12;b=c");
        constraint_close(constraint);
    }
    assert_true(read > 50);
}

static const Regular *random_regular(Regulars *regulars, Random *random, size_t depth,
                                     const char **pattern) {
    if (!depth) {
        *pattern = pick(random, "a~b~ab");
        return regular_text(regulars, str_of(*pattern));
    }
    const char *left;
    const char *right;
    const Regular *a = random_regular(regulars, random, depth - 1, &left);
    const Regular *b = random_regular(regulars, random, random_below(random, depth), &right);
    uint32_t least = (uint32_t)random_below(random, 3);
    switch (random_below(random, 4)) {
    case 0: *pattern = format(arena, "%s%s", left, right); return regular_concat(regulars, a, b);
    case 1:
        *pattern = format(arena, "(?:%s|%s)", left, right);
        return regular_union(regulars, a, b);
    case 2:
        *pattern = format(arena, "(?:%s){%u,2}", left, least);
        return regular_loop(regulars, a, least, 2);
    default:
        *pattern = format(arena, "(?:%s){%u,}", left, least);
        return regular_loop(regulars, a, least, REGULAR_UNBOUNDED);
    }
}

static void regular_expressions_agree_with_pcre(void **state) {
    (void)state;
    Random random = {3};
    Regulars regulars = {arena};
    const Regular *even = regular_loop(
        &regulars, regular_loop(&regulars, regular_range(&regulars, 'a', 'b'), 2, 2), 0, 9);
    for (size_t round = 0; round < 200; round++) {
        const char *pattern;
        const Regular *regular = random_regular(&regulars, &random, 3, &pattern);
        const Regular *rest =
            regular_inter(&regulars, even, regular_complement(&regulars, regular));
        Regex *regex;
        assert_ok(regex_open(arena, "test", format(arena, "^%s!", pattern), &regex));
        for (unsigned bits = 1; bits < 128; bits++) {
            Buffer text = {.arena = arena};
            for (unsigned left = bits; left > 1; left /= 2)
                buffer_add_byte(&text, "ab"[left % 2]);
            Str word = {text.data, text.size};
            buffer_add_byte(&text, '!');
            Buffer found = {.arena = arena};
            assert_true(regex_capture_all(regex, buffer_str(&text), &found));
            assert_int_equal(regular_matches(&regulars, regular, word), found.size > 0);
            assert_int_equal(regular_matches(&regulars, rest, word),
                             !found.size && word.size % 2 == 0);
        }
        regex_close(regex);
    }
}

// Counts the trees that the solver looks at, and ends it after too many.
typedef struct {
    SolveGoal inner;
    size_t left;
} Meter;

static Error *metered_distance(void *context, Arena *scratch, const GrammarTree *tree,
                               double *distance) {
    Meter *meter = context;
    if (!meter->left--)
        return error_new(scratch, ERROR_STOPPED, "", "too many trees");
    return meter->inner.distance(meter->inner.context, scratch, tree, distance);
}

static Error *metered_improve(void *context, Arena *scratch, Random *random,
                              const GrammarTree *tree, Str *text) {
    const Meter *meter = context;
    return meter->inner.improve(meter->inner.context, scratch, random, tree, text);
}

static SolveResult solve_for(const Grammar *language, Constraint *constraint, bool wanted,
                             size_t count, size_t most_trees) {
    Meter meter = {constraint_goal(constraint, arena, wanted), most_trees};
    SolveProblem problem = {
        language, {&meter, metered_distance, metered_improve}, count, .seed = 1};
    SolveResult solutions;
    assert_ok(solve(arena, &problem, &solutions));
    return solutions;
}

static void the_solver_meets_rare_conditions_both_ways(void **state) {
    (void)state;
    static const char *const constraints[] = {
        "exists <num> n: str.to.int(n) = 918273645",
        "exists <num> n: (str.to.int(n) > 1000000 and str.to.int(n) < 1000010)",
        "exists <num> n: (str.to.int(n) mod 1009 = 77 and str.to.int(n) < -5000)",
        "exists <num> a: exists <num> b: (before(a, b) and str.to.int(a) > 500 and "
        "str.to.int(a) * 3 + 17 = str.to.int(b))",
        "exists <stmt> s=\"x={<num> x};y={<num> y}\": (str.to.int(x) + str.to.int(y) = 100000 and "
        "str.to.int(x) - str.to.int(y) = 2468)",
        "exists <text> t: t = \"needle in a haystack\"",
        "exists <text> t: (str.len(t) = 150 and str.prefixof(\"abc\", t) and str.contains(t, "
        "\"zyx\"))",
        "exists <text> t: (str.in_re t (re.++ (re.+ (str.to_re \"ab \")) ((_ re.^ 5) (re.range "
        "\"x\" \"z\"))))",
        "count(start, \"<assgn>\", \"25\")",
        "count(start, \"<assgn>\", \"6\") and forall <assgn> a: exists <num> n in a: "
        "str.to.int(n) = 42",
        "exists int n: (str.to.int(n) >= 5 and count(start, \"<num>\", n) and "
        "forall <num> x: count(x, \"<d>\", n))",
        "exists <assgn> a=\"q=(r=({<var> v}='<text>'))\": v = \"s\"",
        "exists <rhs> r: exists <rhs> s: (before(r, s) and r = s and str.len(r) > 12)",
        "count(start, \"<var>\", \"9\") and forall <rhs> r=\"{<var> v}\": exists <assgn> d: "
        "(before(d, r) and d.<var> = v) and exists <rhs> r=\"<var>\": true",
    };
    for (size_t i = 0; i < 2 * COUNT_OF(constraints); i++) {
        Constraint *constraint = constraint_of(constraints[i / 2]);
        Strs texts = solve_for(grammar, constraint, i % 2, 10, 20000).texts;
        Map seen = {0};
        array_each (text, &texts) {
            assert_int_equal(holds(constraint, arena, text->data), i % 2);
            map_add(arena, &seen, *text);
        }
        constraint_close(constraint);
        if (seen.count < 10)
            fail_msg("%zu for %s", seen.count, constraints[i / 2]);
    }
}

static void the_solver_knows_when_a_small_language_is_spent(void **state) {
    (void)state;
    const Grammar *small = grammar_of(arena, "<start> ::= <d> <d>\n<d> ::= \"0\"..\"9\"");
    Constraint *constraint;
    assert_ok(constraint_open(arena, "c", STR("str.to.int(start) > 96"), small, NULL, &constraint));
    SolveResult solutions = solve_for(small, constraint, true, 5, 1000);
    constraint_close(constraint);
    assert_int_equal(solutions.texts.count, 3);
    assert_true(solutions.is_complete);
}

static void a_stop_ends_a_long_check(void **state) {
    (void)state;
    Stop *stop;
    assert_ok(stop_open(arena, &stop));
    stop_cancel(stop);
    Constraint *constraint;
    assert_ok(constraint_open(arena, "c",
                              STR("forall <d> a: forall <d> b: forall <d> c: forall <d> d: "
                                  "forall <d> e: forall <d> f: forall <d> g: a = g"),
                              grammar, stop, &constraint));
    bool result;
    const GrammarTree *tree = tree_of(grammar, arena, format(arena, "a=%0100d", 0));
    assert_error(constraint_holds(constraint, arena, tree, &result), ERROR_STOPPED, "", "");
    constraint_close(constraint);
    stop_close(stop);
}

int main(void) {
    arena = test_arena();
    grammar = grammar_of(arena, statements);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constraints_mean_what_the_specification_says),
        cmocka_unit_test(what_is_wrong_or_unsupported_is_named),
        cmocka_unit_test(the_laws_of_logic_hold_and_distances_agree),
        cmocka_unit_test(damaged_constraints_are_read_or_refused),
        cmocka_unit_test(regular_expressions_agree_with_pcre),
        cmocka_unit_test(the_solver_meets_rare_conditions_both_ways),
        cmocka_unit_test(the_solver_knows_when_a_small_language_is_spent),
        cmocka_unit_test(a_stop_ends_a_long_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
