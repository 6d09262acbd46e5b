// Which replies to a call a caller could tell apart, and how their difference reads.
#include "inputs/signature.h"
#include "lang/language.h"
#include "oracle/reply.h"
#include "support/expect.h"

// The JSON reader takes single quotes.
#define TAG(kind, rest) "{'$kind': '" kind "', " rest "}"
#define CART(fields) TAG("object", "'class': 'Cart', 'value': {" fields "}")
#define SHARED(id, items) TAG("list", "'id': " #id ", 'value': [" items "]")
#define ORDERED(items) "{'$kind': 'map', 'class': 'Map', 'value': {" items "}}"
#define SAME(id) TAG("reference", "'id': " #id)
#define LOG(live, digest)                                                                          \
    TAG("opaque", "'class': 'Log', 'live': " #live ", 'value': {'digest': '" digest "'}")

static const Node *function;
static ReplyRules rules;

static Behaviour behave(const char *sent, const char *reply) {
    Arena *arena = test_arena();
    Value *both = NEW_ARRAY(arena, Value, 2);
    assert_true(value_decode(arena, str_of(sent), &both[0]));
    assert_true(value_decode(arena, str_of(reply), &both[1]));
    return behaviour_copy(
        arena, reply_behaviour(arena, &rules, (ReplyCall){function, &both[0], &both[1]}));
}

static void differences_are_seen_and_worded(void **state) {
    (void)state;
    static const struct {
        const char *sent, *old, *new, *shown;
    } rows[] = {
        {"{}", "{'result': null}", "{'result': {'$kind': 'undefined'}}", "null → undefined"},
        {"{}", "{'result': 1}", "{'result': 1, 'awaited': true}", "1 → 1, once awaited"},
        {"{'arguments': [[1]]}", "{'arguments': [" SHARED(1, "1") "], 'result': " SAME(1) "}",
         "{'arguments': [[1]], 'result': [1]}", "items itself → [1]"},
        {"{'arguments': [[2, 1]]}", "{'arguments': [[2, 1]], 'result': 1}",
         "{'arguments': [[1, 2]], 'result': 1}", "leaves items alone → items = [1, 2]"},
        {"{'arguments': [" ORDERED("'a': 1, 'b': 2") "]}",
         "{'arguments': [" ORDERED("'a': 1, 'b': 2") "]}",
         "{'arguments': [" ORDERED("'b': 2, 'a': 1") "]}", "leaves items alone → items = "},
        {"{'arguments': [[1, 2]]}", "{'arguments': [[1]]}", "{'arguments': [[2]]}",
         "items = [1] → items = [2]"},
        {"{'self': " CART("'a': 0, 'b': 0") "}", "{'self': " CART("'a': 1, 'b': 5") "}",
         "{'self': " CART("'a': 2, 'b': 5") "}", "this.a = 1 → this.a = 2"},
        {"{'self': " CART("'a': []") ", 'arguments': [[]]}",
         "{'self': " CART("'a': []") ", 'arguments': [[]]}",
         "{'self': " CART("'a': " SHARED(1, "")) ", 'arguments': [" SAME(1) "]}",
         "leaves this.a alone → this.a = items itself"},
        {"{}", "{'result': 0}", "{'result': 0, 'globals': {'total': 3}}",
         "leaves total alone → total = 3"},
        {"{}", "{'result': 0, 'errno': 'ERANGE'}", "{'result': 0}",
         "errno = ERANGE → leaves errno alone"},
        {"{}", "{'raises': 'RangeError'}", "{'result': 0}", "raises RangeError → 0"},
        {"{}", "{'fault': 'signed overflow', 'result': 0}", "{'result': 0}", "signed overflow → 0"},
        {"{'arguments': [" LOG(1, "a") "]}", "{'arguments': [" LOG(1, "a") "]}",
         "{'arguments': [" LOG(1, "b") "]}", "leaves items alone → items = "},
        {"{'arguments': [0, " LOG(2, "") "]}", "{'callbacks': [[2, [1]]]}", "{}",
         "calls done(1) → does not call done"},
        {"{}", "{'raises': 'Error', 'message': 'too large'}",
         "{'raises': 'Error', 'message': 'too big'}", "large"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Behaviour old = behave(rows[i].sent, rows[i].old);
        Behaviour new = behave(rows[i].sent, rows[i].new);
        if (behaviour_equal(&old, &new))
            fail_msg("no difference in %s", rows[i].shown);
        reply_contrast(test_arena(), &old, &new, NULL);
        assert_contains(format(test_arena(), "%s → %s", old.shown.data, new.shown.data),
                        rows[i].shown);
    }
}

static void what_no_caller_sees_is_no_difference(void **state) {
    (void)state;
    static const char *const rows[][4] = {
        {"{}", "{'result': {'a': 1, 'b': 2}}", "{}", "{'result': {'b': 2, 'a': 1}}"},
        {"{}", "{'result': [" SHARED(1, "") ", " SAME(1) "]}", "{}",
         "{'result': [" SHARED(7, "") ", " SAME(7) "]}"},
        {"{}", "{'raises': 'a:Late', 'message': 'x is null'}", "{}",
         "{'raises': 'b:Late', 'message': 'y is null'}"},
        {"{'self': " CART("'n': 1, 'own': 4") "}", "{'self': " CART("'n': 2, 'own': 4") "}",
         "{'self': " CART("'n': 1") "}", "{'self': " CART("'n': 2") "}"},
        {"{'self': " CART("'_old': 1") "}", "{'self': " CART("'_old': 2") "}",
         "{'self': " CART("'_new': 1") "}", "{'self': " CART("'_new': 2") "}"},
        {"{'arguments': [2.0]}", "{'arguments': [2]}", "{'arguments': [2]}", "{'arguments': [2]}"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Behaviour old = behave(rows[i][0], rows[i][1]);
        Behaviour new = behave(rows[i][2], rows[i][3]);
        assert_same(old.termination, new.termination);
        assert_same(old.output, new.output);
        assert_true(old.hidden == new.hidden);
    }
}

static void what_is_not_compared_is_known(void **state) {
    (void)state;
    assert_true(behave("{}", "{'result': " CART("'_old': 1") "}").hidden !=
                behave("{}", "{'result': " CART("'_new': 2") "}").hidden);
    assert_string_equal(behave("{}", "{'result': [" TAG("opaque", "'class': 'Socket'") "]}").unseen,
                        "Socket");
    assert_null(behave("{}", "{'result': " LOG(1, "") "}").unseen);
}

static void a_cycle_and_a_long_result_are_read_whole(void **state) {
    (void)state;
    static const char ring[] = "{'arguments': [" SHARED(1, "0, " SAME(1)) "]}";
    assert_int_equal(behave(ring, ring).effects.count, 0);
    assert_int_equal(behave(ring, "{'arguments': [" SHARED(3, "1, " SAME(3)) "]}").effects.count,
                     1);
    Behaviour ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = behave("{}", format(test_arena(), "{'result': '%09000d'}", i));
    assert_false(behaviour_equal(&ends[0], &ends[1]));
    assert_true(ends[0].output.size < 3000);
}

int main(void) {
    Arena *arena = test_arena();
    const Unit *unit;
    ParseRequest request = {"/",
                            {"cart.js", STR("class Cart { add(items, done) { return this; } }\n")}};
    if (language_parse(arena, &request, &unit))
        return 1;
    function = signature_find(arena, unit, "Cart.add");
    map_add(arena, &rules.hidden, STR("_old"));
    map_add(arena, &rules.hidden, STR("_new"));
    array_push(arena, &rules.phrases, STR("too large"));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(differences_are_seen_and_worded),
        cmocka_unit_test(what_no_caller_sees_is_no_difference),
        cmocka_unit_test(what_is_not_compared_is_known),
        cmocka_unit_test(a_cycle_and_a_long_result_are_read_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
