// Splices, lines, encodings, quoted paths and spelling.
#include "support/expect.h"
#include "text/encoding.h"
#include "text/quote.h"
#include "text/source.h"
#include "text/spelling.h"

static Arena *arena;

static void splices_apply_in_span_order(void **state) {
    (void)state;
    Splice list[] = {{{4, 6}, STR("")},
                     {{1, 3}, STR("X")},
                     {{1, 1}, STR("1")},
                     {{1, 1}, STR("2")},
                     {{3, 3}, STR("3")}};
    Str result;
    assert_true(splices_apply(arena, STR("abcdef"), (Splices){list, COUNT_OF(list), 0}, &result));
    assert_str(result, "a12X3d");
}

static void overlapping_splices_are_refused(void **state) {
    (void)state;
    Splice overlap[] = {{{1, 3}, STR("X")}, {{2, 4}, STR("Y")}};
    Splice inside[] = {{{1, 3}, STR("X")}, {{2, 2}, STR("Y")}};
    Str result;
    assert_false(splices_apply(arena, STR("abcdef"), (Splices){overlap, 2, 0}, &result));
    assert_false(splices_apply(arena, STR("abcdef"), (Splices){inside, 2, 0}, &result));
}

static void lines_keep_their_own_ends(void **state) {
    (void)state;
    Str text = STR("a\n\t b\r\nlast");
    assert_int_equal(text_line_number(text, 1), 1);
    assert_int_equal(text_line_number(text, (uint32_t)text.size), 3);
    for (uint32_t offset = 2; offset <= 6; offset++)
        assert_str(span_text(text, text_line_at(text, offset)), "\t b");
    assert_str(text_indent_at(text, 4), "\t ");
    assert_str(text_newline_at(text, 0), "\n");
    assert_str(text_newline_at(text, 3), "\r\n");
    assert_str(text_newline_at(text, 9), "\r\n");
    assert_str(text_newline_at(STR(""), 0), "\n");
}

static void every_character_survives_utf8(void **state) {
    (void)state;
    Buffer out = {.arena = arena};
    for (uint32_t code = 0; code <= 0x10FFFF; code++) {
        out.size = 0;
        utf8_encode(&out, code);
        uint32_t decoded;
        bool is_surrogate = code >= 0xD800 && code < 0xE000;
        assert_int_equal(utf8_decode(buffer_str(&out), &decoded), out.size);
        assert_int_equal(decoded, is_surrogate ? 0xFFFD : code);
        char surrogate[] = {'\xED', (char)(0x80 | (code >> 6 & 0x3F)),
                            (char)(0x80 | (code & 0x3F))};
        assert_true(!is_surrogate || !utf8_decode((Str){surrogate, sizeof surrogate}, &decoded));
    }
}

static void malformed_utf8_is_seen(void **state) {
    (void)state;
    const char *bad[] = {"\x80",    "\xC0\xAF", "\xE0\x80\x80", "\xE2\x82", "\xF4\x90\x80\x80",
                         "caf\xE9", "\xFF"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(utf8_is_valid(str_of(bad[i])));
    assert_true(utf8_is_valid(STR("caf\xC3\xA9\0")));
}

static void slices_are_split_skipped_and_replaced(void **state) {
    (void)state;
    Str rest = STR("Key: a,,b");
    assert_true(str_starts_in_any_case(rest, "kEY") && !str_starts_in_any_case(STR("k"), "key"));
    assert_true(!str_skip(&rest, "key") && str_skip(&rest, "Key: "));
    Strs pieces = str_split(arena, rest, ',');
    assert_int_equal(pieces.count, 3);
    assert_true(strs_contain(pieces, STR("b")) && !strs_contain(pieces, STR("c")));
    assert_int_equal(str_words(arena, STR(" a \n b ")).count, 2);
    assert_str(str_replace(arena, STR("aaab"), STR("aa"), STR("aaa")), "aaaab");
    assert_int_equal(str_differing_size(STR("abab"), STR("ab")), 2);
}

static void offsets_are_rounded_to_whole_characters(void **state) {
    (void)state;
    Str text = STR("a😀\xA9é");
    static const size_t down[] = {0, 1, 1, 1, 1, 5, 6, 6, 8, 8};
    static const size_t up[] = {0, 1, 5, 5, 5, 5, 6, 8, 8, 8};
    for (size_t offset = 0; offset < COUNT_OF(down); offset++) {
        assert_int_equal(utf8_round_down(text, offset), down[offset]);
        assert_int_equal(utf8_round_up(text, offset), up[offset]);
    }
    assert_int_equal(utf8_length(text), 4);
    assert_int_equal(utf8_column(STR("ab\né!"), 5), 2);
}

static void other_encodings_become_utf8(void **state) {
    (void)state;
    assert_str(encoding_from_utf16(arena, STR("\xFF\xFEx\0\xE9\0\x3D\xD8\x00\xDE")), "xé😀");
    assert_str(encoding_to_utf8(arena, STR("\xFE\xFF\0x\xD8\x3D\xDE\x00")), "x😀");
    assert_str(encoding_to_utf8(arena, STR("\xFE\xFF\x4E\x2D\xD8\x3D")),
               "\xFE\xFF\x4E\x2D\xD8\x3D");
    assert_str(encoding_to_utf8(arena, STR("\xFF\xFE")), "");
    assert_str(encoding_to_utf8(arena, (Str){0}), "");
    assert_str(encoding_from_utf16(arena, STR("caf\xE9")), "caf\xE9");
    assert_str(encoding_as_text(arena, STR("\xEF\xBB\xBF\xE9\r\n")), "é\n");
    assert_str(encoding_from_utf16(arena, STR("\xFF\xFEx")), "\xFF\xFEx");
    assert_str(encoding_to_utf8(arena, STR("caf\xE9")), "café");
    assert_str(encoding_to_utf8(arena, STR("café")), "café");
    assert_str(encoding_without_mark(STR("\xEF\xBB\xBFx")), "x");
    assert_str(encoding_with_lf(arena, STR("a\r\nb\rc\r")), "a\nb\rc\r");
}

static void quoted_paths_read_back(void **state) {
    (void)state;
    Buffer out = {.arena = arena};
    quote_write(&out, STR("é\t\"\\.c"));
    Str rest = buffer_str(&out);
    assert_str(rest, "\"\\303\\251\\t\\\"\\\\.c\"");
    Str path;
    assert_true(quote_read(arena, &rest, &path));
    assert_str(path, "é\t\"\\.c");
    assert_false(quote_read(arena, &STR("\"open"), &path));
    assert_false(quote_read(arena, &STR("\"\\9\""), &path));
}

static void only_near_words_are_suggested(void **state) {
    (void)state;
    const char *words = "cases compare extract fix";
    assert_string_equal(spelling_nearest(arena, STR("case"), words), "cases");
    assert_string_equal(spelling_nearest(arena, STR("Compair"), words), "compare");
    assert_string_equal(spelling_nearest(arena, STR("fxi"), words), "fix");
    assert_null(spelling_nearest(arena, STR("timeout"), words));
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splices_apply_in_span_order),
        cmocka_unit_test(overlapping_splices_are_refused),
        cmocka_unit_test(lines_keep_their_own_ends),
        cmocka_unit_test(every_character_survives_utf8),
        cmocka_unit_test(malformed_utf8_is_seen),
        cmocka_unit_test(slices_are_split_skipped_and_replaced),
        cmocka_unit_test(offsets_are_rounded_to_whole_characters),
        cmocka_unit_test(other_encodings_become_utf8),
        cmocka_unit_test(quoted_paths_read_back),
        cmocka_unit_test(only_near_words_are_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
