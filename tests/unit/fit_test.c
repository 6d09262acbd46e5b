// A call that was captured in one version, as another must be given it.
#include "difftest/fit.h"
#include "support/expect.h"

// The JSON reader takes single quotes.
#define CART(fields) "{'self': {'$kind': 'object', 'class': 'Cart', 'value': {" fields "}}}"
#define SOCKET(live) "{'$kind': 'opaque', 'class': 'socket', 'live': " #live ", 'value': {}}"

static const Value *decoded(const char *text) {
    Value *value = text ? NEW(test_arena(), Value) : NULL;
    assert_true(!text || value_decode(test_arena(), str_of(text), value));
    return value;
}

static CallFit fit_with(const char *source, const char *own, bool is_aligned) {
    Map *lone = NEW(test_arena(), Map);
    map_add(test_arena(), lone, STR("_old"));
    map_add(test_arena(), lone, STR("_new"));
    CallFit fit = {decoded(source), decoded(own), is_aligned, lone, "/box"};
    fit_prepare(test_arena(), &fit);
    return fit;
}

static CallFit fit_of(const char *source, const char *own) {
    return fit_with(source, own, true);
}

static void a_call_gets_the_versions_own_parts(void **state) {
    (void)state;
    static const struct {
        const char *source, *own, *given, *fitted;
    } rows[] = {
        {CART("'n': 1"), CART("'n': 2"), CART("'n': 7"), CART("'n': 7")},
        {CART("'n': 1, '_new': 2"), CART("'n': 1, '_old': 3"), CART("'n': 1, '_new': 2"),
         CART("'n': 1, '_old': 3")},
        {CART("'n': [1]"), CART("'n': {'1': true}"), CART("'n': [1]"), CART("'n': {'1': true}")},
        {"[[" SOCKET(1) ", " SOCKET(2) "]]", "[[" SOCKET(5) ", " SOCKET(4) "]]",
         "[[" SOCKET(2) "]]", "[[" SOCKET(4) "]]"},
        {"['/tmp/a1/in']", "['/tmp/b2/in']", "['/tmp/a1/in']", "['/tmp/b2/in']"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        CallFit fit = fit_of(rows[i].source, rows[i].own);
        Value fitted;
        assert_null(fit_call(test_arena(), &fit, decoded(rows[i].given), &fitted));
        assert_same(value_encode(test_arena(), &fitted),
                    value_encode(test_arena(), decoded(rows[i].fitted)));
    }
}

static void a_call_that_cannot_fit_says_why(void **state) {
    (void)state;
    static const char *const rows[][4] = {
        {CART("'_new': 2"), CART("'_old': 2"), CART("'_new': 3"), "varies"},
        {CART("'n': [1]"), CART("'n': {'1': true}"), CART("'n': [2]"), "different forms"},
        {"[" SOCKET(1) "]", NULL, "[" SOCKET(1) "]", "socket"},
        {"['/box/in']", NULL, "['/box/in']", "file"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        CallFit fit = fit_of(rows[i][0], rows[i][1]);
        const char *why = fit_call(test_arena(), &fit, decoded(rows[i][2]), &(Value){0});
        assert_non_null(why);
        assert_contains(why, rows[i][3]);
    }
}

static void another_call_stands_in_only_with_a_file_of_its_own(void **state) {
    (void)state;
    static const struct {
        const char *own;
        bool fits;
    } rows[] = {{"['/tmp/b2']", true}, {"['/tmp/a1']", true}, {"['a']", false}, {"[null]", false}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        CallFit fit = fit_with("['/tmp/a1']", rows[i].own, false);
        assert_int_equal(!fit_call(test_arena(), &fit, fit.source, &(Value){0}), rows[i].fits);
    }
}

static void a_reply_is_put_in_the_terms_of_the_source(void **state) {
    (void)state;
    CallFit fit = fit_of("['/tmp/a1', " SOCKET(1) "]", "['/tmp/b2', " SOCKET(3) "]");
    Value reply = *decoded("{'result': ['/tmp/b2/out', " SOCKET(3) "], 'callbacks': [[3, []]]}");
    fit_back(test_arena(), &fit, &reply);
    assert_true(value_equal(
        &reply, decoded("{'result': ['/tmp/a1/out', " SOCKET(1) "], 'callbacks': [[1, []]]}")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_gets_the_versions_own_parts),
        cmocka_unit_test(a_call_that_cannot_fit_says_why),
        cmocka_unit_test(another_call_stands_in_only_with_a_file_of_its_own),
        cmocka_unit_test(a_reply_is_put_in_the_terms_of_the_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
