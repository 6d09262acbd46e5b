#include "base/json.h"
#include "support/expect.h"

static void a_tools_file_may_be_lenient(void **state) {
    (void)state;
    Str text = STR("\xEF\xBB\xBF{/* it's */ \"a\": {\"b\": [1, \"x\",]}, \"c\": null,} // end");
    Json *json = json_read(test_arena(), text);
    assert_int_equal(json_get_items(json, "a.b").count, 2);
    assert_string_equal(json_get_texts(test_arena(), json, "a.b").items[0], "x");
    JsonMembers members = json_get_members(test_arena(), json, "");
    assert_int_equal(members.count, 2);
    assert_string_equal(members.items[1].key, "c");
    assert_null(json_read(test_arena(), STR("{\"a\": ")));
    assert_null(json_read(test_arena(), (Str){0}));
    assert_non_null(json_parse(STR("[1,]"), &json));
    assert_non_null(json_parse(STR("[1] 2"), &json));
    assert_null(json);
}

static void a_member_of_another_type_is_missing(void **state) {
    (void)state;
    Json *json = json_read(test_arena(), STR("{\"n\": 2.0, \"s\": \"a\\u0000\", \"l\": [true]}"));
    assert_int_equal(json_get_integer(json, "n", -1), 2);
    assert_int_equal(json_get_integer(json, "s", -1), -1);
    assert_null(json_get_text(json, "s"));
    assert_int_equal(json_get_bytes(json, "s").size, 2);
    assert_string_equal(json_get_text_or_empty(json, "n"), "");
    assert_null(json_get(json, "l.x.y"));
    assert_int_equal(json_get_members(test_arena(), json, "l").count, 0);
    assert_int_equal(json_get_items(NULL, "l").count, 0);
}

static void a_value_is_read_from_a_longer_text(void **state) {
    (void)state;
    Json *json;
    size_t size;
    assert_null(json_read_first(test_arena(), STR("[1],[2]"), &json, &size));
    assert_int_equal(size, 3);
    assert_string_equal(json_read_first(test_arena(), STR("[1,"), &json, &size),
                        "it ends too soon");
}

static void any_bytes_are_written_safely_and_read_back(void **state) {
    (void)state;
    // NOLINTNEXTLINE(misc-misleading-bidirectional): the mark that reorders text is what is tested
    Str bytes = STR("a/\x1b\x7f\xc2\x9b\xe2\x80\xae\xc3\xa9\xff\0");
    Str line = json_finish(test_arena(), json_with("\xfe", json_verbatim(bytes)));
    assert_str(line, "{\"\\udcfe\":\"a/\\u001b\\u007f\\u009b\\u202e\xc3\xa9\\udcff\\u0000\"}\n");
    Json *json;
    assert_null(json_parse(line, &json));
    assert_same(json_get_bytes(json, "\xfe"), bytes);
    assert_same(json_finish(test_arena(), json), line);
}

static void lenient_json_is_made_strict(void **state) {
    (void)state;
    const char *pairs[][2] = {
        {"['a', True, 2.0,]", "[\"a\", true, 2.0]"},
        {"[{'k': 1}] // why", "[{\"k\": 1}]"},
        {"[{'k': 1}]", "[{\"k\": 1}]"},
        {"[1.50, \"\\udc80\"]\n", "[1.50, \"\\udc80\"]\n"},
        {"[123456789012345678901234567890]", "[123456789012345678901234567890]"},
        {"[123456789012345678901234567890,]", "[123456789012345678901234567890]"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_same(json_make_strict(test_arena(), str_of(pairs[i][0])), str_of(pairs[i][1]));
}

static void count_release(void *count) {
    ++*(int *)count;
}

static void an_arena_releases_what_it_owns_once(void **state) {
    (void)state;
    int count = 0;
    Arena *arena = arena_new();
    arena_own(arena, &count, count_release);
    arena_own(arena_child(arena), &count, count_release);
    arena_reset(arena);
    assert_int_equal(count, 2);
    arena_own(arena, &count, count_release);
    arena_free(arena);
    assert_int_equal(count, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tools_file_may_be_lenient),
        cmocka_unit_test(a_member_of_another_type_is_missing),
        cmocka_unit_test(a_value_is_read_from_a_longer_text),
        cmocka_unit_test(any_bytes_are_written_safely_and_read_back),
        cmocka_unit_test(lenient_json_is_made_strict),
        cmocka_unit_test(an_arena_releases_what_it_owns_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
