// Captured calls as fields, and the calls that are made from them.
#include "inputs/call.h"
#include "inputs/edges.h"
#include "inputs/shrink.h"
#include "inputs/values.h"
#include "support/expect.h"
#include "support/function_domain.h"

static Arena *arena;

static const char *fields_of(const Domain *domain) {
    static const char *const marks[] = {[FIELD_ARGUMENT] = "",
                                        [FIELD_REST] = "*",
                                        [FIELD_KEYWORD] = "=",
                                        [FIELD_RECEIVER] = "@",
                                        [FIELD_GLOBAL] = "$"};
    Buffer text = {.arena = arena};
    array_each (field, &domain->fields)
        buffer_format(&text, "%s%s%s%s: %s", text.size ? ", " : "", marks[field->role], field->name,
                      field->shape->is_optional ? "?" : "",
                      field->shape->is_fixed ? "fixed" : shape_name(arena, field->shape));
    return buffer_str(&text).data;
}

static void fields_have_the_names_of_the_code(void **state) {
    (void)state;
    // NOLINTBEGIN(bugprone-suspicious-missing-comma): long texts take several lines
    static const char *const table[][5] = {
        {"f.py", NULL,
         "class A:\n  def f(me, a, b=2, *more, c='', **options):\n    return options.get('d', "
         "1.5)\n",
         "[{'origin': 1, 'self': {'$kind': 'object', 'class': 'A', 'value': {}}, 'arguments': "
         "[[1]],"
         " 'keywords': {'e': true}, 'globals': {'LIMIT': 3}}]",
         "a: list(int), b?: int, *more: list(any), =c?: string, =d?: float, =e: bool, @me: record, "
         "$LIMIT: int"},
        {"f.py", "def f(a): pass\n", "def f(a, extra=1, *, key=2): pass\n", "[[1]]",
         "a: int, extra?: fixed, =key?: fixed"},
        {"f.py", NULL, "def f(a, *, key=2): pass\n", "[[1], ['x'], [2]]", "a: int, =key?: int"},
        {"f.js", NULL, "function f(text, {width = 3} = {}, done) { if (done) done(); }",
         "[{'origin': 1, 'arguments': ['a', {}, {'$kind': 'opaque', 'class': 'f', 'live': 1, "
         "'value': {}}, 4]}]",
         "text: string, arg2: record, done?: any, arg4: int"},
        {"f.js", NULL, "function f(text, options) { if (text) return options.width; }", "[]",
         "text: any, options: record"},
        {"f.c", NULL, "int f(const int *a, const int *b, int n, int count) { return 0; }",
         "[[[1, 2], [3, 4], 2, 7]]", "a: list(int), b: list(int), n: length(a), count: int"},
    };
    // NOLINTEND(bugprone-suspicious-missing-comma)
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        Domain domain = function_domain(arena, table[i][0], table[i][1], table[i][2], table[i][3]);
        assert_string_equal(fields_of(&domain), table[i][4]);
        array_each (example, &domain.examples) {
            Values values;
            assert_true(domain_split(&domain, arena, *example, &values));
            assert_same(domain_join(&domain, arena, values).text, example->text);
        }
    }
}

static const char shop[] = "class Shop:\n"
                           "  def f(self, order, note=None, strict=False):\n"
                           "    if order['amount'] %s self.balance and len(self.rows) < LIMIT:\n"
                           "      return note\n";
static const char shop_calls[] =
    "[{'origin': 1, 'self': {'$kind': 'object', 'class': 'm:Shop', 'id': 1, 'live': 1, 'value': {"
    "   'balance': 40, 'me': {'$kind': 'reference', 'id': 1}, '$new': 5, 'unread': 'x', 'rows': ["
    "   {'$kind': 'tuple', 'value': ['a', 1]}], 'tags': {'$kind': 'list', 'class': 'set', 'value': "
    "[1]},"
    "   'log': {'$kind': 'opaque', 'class': 'socket', 'live': 2, 'value': {}},"
    "   'day': {'$kind': 'text', 'class': 'date', 'value': '2020-01-02'}}},"
    "  'arguments': [{'amount': 15, 'raw': {'$kind': 'bytes', 'value': '00ff'}}],"
    "  'globals': {'LIMIT': 9}},"
    " {'origin': 2, 'self': {'$kind': 'object', 'class': 'm:Shop', 'live': 1, 'value': {"
    "   'balance': 10.5, '$new': 5, 'rows': [], 'tags': {'$kind': 'list', 'id': 4, 'value': [2, "
    "'b']},"
    "   'log': {'$kind': 'opaque', 'class': 'socket', 'live': 2, 'value': {}},"
    "   'day': {'$kind': 'text', 'class': 'date', 'value': '2020-01-02'}}},"
    "  'arguments': [{'amount': 70, 'tags': {'$kind': 'reference', 'id': 4}}],"
    "  'keywords': {'note': 'gift'}}]";

static Domain shop_domain(void) {
    return function_domain(arena, "f.py", format(arena, shop, ">"), format(arena, shop, ">="),
                           shop_calls);
}

static void assert_keeps_form(const Domain *domain, Input input) {
    Value self = function_domain_field(arena, domain, input, "self");
    assert_in_range(call_origin(input), 1, 2);
    assert_true(self.kind == VALUE_OBJECT && self.live == 1);
    assert_int_equal(value_member(&self, STR("log"))->live, 2);
    assert_int_equal(value_member(&self, STR("$new"))->integer, 5);
    assert_str(value_member(&self, STR("day"))->text, "2020-01-02");
    assert_false(str_contains_any(input.text, "undefined|left out"));
    assert_same(domain_read(domain, arena, input.text).text, call_input(arena, input.value).text);
}

static void variations_keep_classes_sharing_and_opaque_parts(void **state) {
    (void)state;
    Domain domain = shop_domain();
    Edges *edges = edges_open(arena, &domain, 1);
    Random random = {1};
    size_t reachable = 0;
    size_t ties = 0;
    for (size_t i = 0; i < 200; i++) {
        Input input = domain_generate(&domain, arena, &random);
        assert_keeps_form(&domain, input);
        assert_keeps_form(&domain, domain_mutate(&domain, arena, &random, input));
        assert_keeps_form(&domain, edges_vary(edges, arena, input, EDGE_STATE));
        reachable += domain_is_reachable(&domain, arena, input);
        ties += str_contains(input.text, STR("\"amount\": 40"));

        input =
            edges_vary(edges, arena, domain.examples.items[i % 2], i % 8 ? EDGE_CALLER : EDGE_FAR);
        assert_keeps_form(&domain, input);
        assert_true(domain_is_reachable(&domain, arena, input));
    }
    assert_in_range(reachable, 130, 195);
    assert_true(ties > 0);
}

static Error *has_large_balance(void *context, Input input, ShrinkVerdict *verdict) {
    assert_keeps_form(context, input);
    Value self = function_domain_field(arena, context, input, "self");
    double balance;
    value_number(value_member(&self, STR("balance")), &balance);
    *verdict = balance >= 100 ? SHRINK_ACCEPT : SHRINK_REJECT;
    return NULL;
}

static void a_call_shrinks_towards_the_captured_one(void **state) {
    (void)state;
    Domain domain = shop_domain();
    Str text = domain.examples.items[0].text;
    text = str_replace(arena, text, STR("\"balance\": 40"), STR("\"balance\": 123456789"));
    text = str_replace(arena, text, STR("\"unread\": \"x\""), STR("\"unread\": \"other\""));
    text = str_replace(arena, text, STR("\"LIMIT\": 9"), STR("\"LIMIT\": 2"));
    Input input = domain_read(&domain, arena, text);
    assert_false(domain_is_reachable(&domain, arena, input));
    assert_ok(shrink_input(&(Shrinker){&domain, &domain, has_large_balance, 400}, arena, &input));
    assert_contains(input.text.data, "\"balance\": 100.0,");
    assert_contains(input.text.data, "\"unread\": \"x\"");
    assert_contains(input.text.data,
                    "\"arguments\": [{\"amount\": 0}], \"globals\": {\"LIMIT\": 9}");
}

static void a_length_follows_its_buffer(void **state) {
    (void)state;
    Domain domain = function_domain(
        arena, "f.c", NULL,
        "enum mode { A, B = 5 };\n"
        "struct s { int *items; unsigned count, capacity; char name[4]; enum mode mode; int "
        "pair[2]; };\n"
        "int f(struct s *s, const unsigned char *p, unsigned short len) { return s->count; }",
        "[{'origin': 1, 'arguments': [{'$kind': 'object', 'class': 's', 'value': {'items': [1, 2], "
        "'count': 2, 'capacity': 3, 'name': 'ab', 'mode': 0, 'pair': [1, 2]}}, {'$kind': 'bytes', "
        "'value': "
        "'0102'}, 2]}]");
    Edges *edges = edges_open(arena, &domain, 1);
    size_t resized[2] = {0};
    size_t others = 0;
    for (size_t i = 0; i < 300; i++) {
        Input input = edges_vary(edges, arena, domain.examples.items[0], EDGE_STATE);
        Value s = function_domain_field(arena, &domain, input, "s");
        size_t size = function_domain_field(arena, &domain, input, "p").text.size;
        size_t count = value_member(&s, STR("items"))->items.count;
        int64_t mode = value_member(&s, STR("mode"))->integer;
        assert_int_equal(function_domain_field(arena, &domain, input, "len").integer, size);
        assert_int_equal(value_member(&s, STR("count"))->integer, count);
        assert_true(value_member(&s, STR("capacity"))->integer >= (int64_t)count);
        assert_in_range(value_member(&s, STR("name"))->text.size, 0, 3);
        assert_int_equal(value_member(&s, STR("pair"))->items.count, 2);
        assert_true(mode == 0 || mode == 5);
        resized[0] += size != 2;
        resized[1] += count != 2;
        others += mode == 5;
    }
    assert_true(resized[0] && resized[1] && others);
}

// Whether any of some edges of the first call has this in its text.
static bool is_made(const Domain *domain, const char *part) {
    Edges *edges = edges_open(arena, domain, 1);
    bool is_found = false;
    for (size_t i = 0; i < 300 && !is_found; i++) {
        Input input = edges_vary(edges, arena, domain->examples.items[0], EDGE_CALLER);
        assert_true(domain_split(domain, arena, input, &(Values){0}));
        is_found = str_contains(input.text, str_of(part));
    }
    return is_found;
}

static void the_code_suggests_what_no_test_passes(void **state) {
    (void)state;
    static const struct {
        const char *file, *old, *new, *calls, *made, *never;
    } table[] = {
        {"f.py", "def f(a, b=5): pass\n", "def f(a, b=50): pass\n", "[[1, 1]]", "[1]", "null"},
        {"f.py", "def f(a, b='x'): pass\n", "def f(a, b=b'x'): pass\n", "[[1, 'y']]", "[1]", "[]"},
        {"f.c", NULL, "int f(const int *prices, int discount) { return *prices - discount; }",
         "[[[7], 1]]", "[[7], -1]", "null"},
        {"f.py", "def f(a, b=5): pass\n", "def f(a, b=5432): pass\n", "[[1, 1]]", "[1, 5432]",
         "[]"},
        {"f.py", NULL, "def f(a, b=1, c=False): pass\n", "[[1]]", "\"keywords\": {\"c\": true}",
         "undefined"},
        {"f.py", "def f(a): pass\n", "def f(a, b=1): pass\n", "[[1]]", "[0]", ","},
        {"f.py", NULL, "def f(s):\n  return s is None or s\n", "[['a']]", "[null]", "[1]"},
        {"f.py", NULL, "def f(s):\n  return s.lower()\n", "[['a']]", "\u00df", "null"},
        {"f.py", NULL, "def f(xs):\n  return isinstance(xs, tuple)\n", "[[[1, 2]]]",
         "\"tuple\", \"value\": [1, 2]", "null"},
        {"f.js", NULL,
         "function f(s, options) { const o = options || {}; return o.strict ? s : 1; }", "[['a']]",
         "{\"strict\": true}", "keywords"},
        {"f.js", NULL, "function f(o) { const {mode} = o; return mode === 'fast'; }",
         "[[{'a': 1}]]", "\"mode\": \"fast\"", "null"},
        {"f.js", "function f(a = 0, b = 2) {}", "function f(a = 1, b = 2) {}", "[[3, 4]]",
         "[{\"$kind\": \"undefined\"}, 4]", "null"},
        {"f.js", NULL, "function f(x) { return Math.floor(x); }", "[[3]]", "[3.5]", "null"},
        {"f.js", NULL, "const R = /^v\\d{4}-(rc|beta)$/;\nfunction f(s) { return R.test(s); }",
         "[['a']]", "-beta", "null"},
        {"f.js", NULL,
         "const g = (r) => r.skip; function f(rules) { for (const x of rules) g(x); }",
         "[[[{'a': 1}]]]", "\"skip\": true", "null"},
        {"f.py", NULL, "def f(rows):\n  return [r.get('n', 7) for r in rows]\n", "[[[{'n': 1}]]]",
         "[[{}]]", "null"},
        {"f.js", NULL, "function f(m, k) { return (m[k] || '').trim(); }", "[[{'a': 'b'}, 'a']]",
         "{\"a\": {\"$kind\": \"undefined\"}}", "null"},
        {"f.js", NULL, "function f(p) { return p instanceof Path; }",
         "[{'origin': 1, 'arguments': [{'$kind': 'object', 'class': 'Path', 'live': 1, 'value': "
         "{'n': 3}}]}]",
         "[{\"n\": 3}]", "null"},
        {"f.js", "function f(a) { return g(a).x; }", "function f(a) { return g(a).type === 'k'; }",
         "[[{'a': 1}]]", "\"type\": \"k\"", "null"},
        {"f.c", NULL, "int f(const char *s) { return s ? *s == '#' : 0; }", "[['a']]", "[null]",
         "\\u0000"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        Domain domain =
            function_domain(arena, table[i].file, table[i].old, table[i].new, table[i].calls);
        if (!is_made(&domain, table[i].made) || is_made(&domain, table[i].never))
            fail_msg("%s should get %s, and never %s", table[i].new, table[i].made, table[i].never);
    }
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_have_the_names_of_the_code),
        cmocka_unit_test(variations_keep_classes_sharing_and_opaque_parts),
        cmocka_unit_test(a_call_shrinks_towards_the_captured_one),
        cmocka_unit_test(a_length_follows_its_buffer),
        cmocka_unit_test(the_code_suggests_what_no_test_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
