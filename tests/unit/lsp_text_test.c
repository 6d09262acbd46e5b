// The parts of the language server that need no client: frames, positions, URIs, settings, roots.
#include "base/random.h"
#include "os/file.h"
#include "report/json.h"
#include "serve/lsp/position.h"
#include "serve/lsp/preferences.h"
#include "serve/lsp/root.h"
#include "serve/lsp/uri.h"
#include "serve/rpc/frame.h"
#include "support/expect.h"

#include <math.h>

// The contents of the frames, and a "!" for each problem, when `step` bytes arrive at a time.
static const char *frames_of(Str input, size_t step) {
    Buffer seen = {.arena = test_arena()};
    RpcFrameReader reader = {0};
    size_t taken = 0;
    for (size_t arrived = 0; arrived < input.size;) {
        arrived = MIN(arrived + step, input.size);
        RpcFrame frame;
        do {
            frame = frame_read(&reader, str_slice(input, taken, arrived));
            taken += frame.size;
            if (frame.problem)
                buffer_add_string(&seen, "!");
            if (frame.is_whole)
                buffer_format(&seen, "<%.*s>", STR_ARG(frame.content));
        } while (frame.problem || frame.is_whole);
    }
    return buffer_str(&seen).data;
}

#define GOOD "Content-Length: 2\r\n\r\n{}"

static void frames_survive_bad_headers_however_they_arrive(void **state) {
    (void)state;
    static const char *const samples[][2] = {
        {GOOD GOOD, "<{}><{}>"},
        {"content-length:1\n\n1\r\n" GOOD, "<1><{}>"},
        {"Content-Type: application/vscode-jsonrpc; charset=utf8\r\n" GOOD, "<{}>"},
        {"Content-Length: 0\r\n\r\n" GOOD, "<><{}>"},
        {"Content-Length: 2\r\nContent-Type: x; charset=latin1\r\n\r\n[]" GOOD, "!<{}>"},
        {"Content-Length: -2\r\n\r\n[]" GOOD, "!<{}>"},
        {"Content-Length:\r\n\r\n" GOOD, "!<{}>"},
        {"Content-Length: 33554433\r\n\r\n[\"Content-Length: 1\\r\\n\\r\\n\"]" GOOD, "!<{}>"},
        {"Content-Length: 99999999999999999999999\r\n\r\n" GOOD, "!<{}>"},
        {"Other: 1\r\n\r\n[]" GOOD, "!<{}>"},
        {"{\"id\": 1}\n" GOOD "junk" GOOD, "!<{}>!<{}>"},
        {"Content-Length: 1\r\n\r\n[1]" GOOD, "<[>!<{}>"},
        {"Content-Length: 5\r\n\r\n[]" GOOD GOOD, "<[]Con>!<{}>"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        for (size_t step = 1; step < 200; step += step)
            assert_string_equal(frames_of(str_of(samples[i][0]), step), samples[i][1]);
    assert_string_equal(frames_of(str_of(format(test_arena(), "X: %9000d" GOOD, 1)), 700), "!<{}>");
}

static void json_keeps_every_byte(void **state) {
    (void)state;
    Str bytes = STR("a\0\xff\\udc80 \xf0\x9f\x92\x80 \xed\xb2\x80\r\n");
    Json *json = NULL;
    assert_null(json_parse(json_finish(test_arena(), json_bytes(bytes)), &json));
    assert_same(json_get_bytes(json, ""), bytes);
    assert_null(json_get_text(json, ""));
    json_release(json);
    assert_null(json_parse(STR("\"\\ud83d\\udc80\""), &json));
    assert_str(json_get_bytes(json, ""), "\xf0\x9f\x92\x80");
    json_release(json);
    Str malformed[] = {STR(""), STR("{"), STR("{} {}"), STR("{}\0x"), STR("[1,]"), STR("\"\\")};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_non_null(json_parse(malformed[i], &json));
}

static void columns_follow_the_encoding(void **state) {
    (void)state;
    Str text = STR("a\r\nb\rc\n\xc3\xa9\xf0\x9f\x98\x80\xffx\r\n");
    static const uint32_t columns_of_x[] = {
        [COLUMNS_UTF16] = 4, [COLUMNS_UTF8] = 7, [COLUMNS_UTF32] = 3};
    for (LspColumns columns = 0; columns < COLUMNS_COUNT; columns++) {
        LspPosition x = {3, columns_of_x[columns]};
        assert_int_equal(position_offset(text, x, columns), 14);
        assert_int_equal(position_order(position_at(text, 14, columns), x), 0);
    }
    assert_int_equal(position_offset(text, (LspPosition){0, 99}, COLUMNS_UTF16), 1);
    assert_int_equal(position_offset(text, (LspPosition){3, 2}, COLUMNS_UTF16), 9);
    assert_int_equal(position_offset(text, (LspPosition){99, 0}, COLUMNS_UTF16), text.size);
}

static void a_widened_span_comes_back_from_its_range(void **state) {
    (void)state;
    static const char *const pieces[] = {
        "a", "\r", "\n", "\r\n", "\xc3\xa9", "\xf0\x9f\x98\x80", "\xff", "\xe2\x82"};
    Random random = {7};
    for (int round = 0; round < 3000; round++) {
        Buffer buffer = {.arena = test_arena()};
        for (int i = 0; i < 8; i++)
            buffer_add_string(&buffer, pieces[random_below(&random, COUNT_OF(pieces))]);
        Str text = buffer_str(&buffer);
        uint32_t at = (uint32_t)random_below(&random, text.size + 1);
        LspColumns columns = (LspColumns)random_below(&random, COLUMNS_COUNT);
        Span span = range_widen(text, (Span){at, at});
        LspRange range = range_at(text, span, columns);
        assert_true(span_contains(span, (Span){at, at}) && span.end - span.start <= 4);
        assert_int_equal(position_offset(text, range.start, columns), span.start);
        assert_int_equal(position_offset(text, range.end, columns), span.end);
    }
}

static void uris_name_paths(void **state) {
    (void)state;
    Arena *arena = test_arena();
    assert_string_equal(uri_to_path(arena, "file:///a%20b/%c3%A9%23.c"), "/a b/\xc3\xa9#.c");
    assert_string_equal(uri_to_path(arena, "FILE://localhost/100%/a+b#1.c"), "/100%/a+b#1.c");
    assert_string_equal(uri_to_path(arena, "file:/a"), "/a");
    assert_string_equal(uri_from_path(arena, "/a b/\xc3\xa9%#.c"), "file:///a%20b/%C3%A9%25%23.c");
    static const char *const foreign[] = {
        "untitled:1", "file://other/a", "file:a", "file:///a%00", "file://", "", NULL};
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        assert_null(uri_to_path(arena, foreign[i]));
}

static LspPreferences settings(const char *initial, const char *current, const char *complaint) {
    Json *layers[2];
    assert_null(json_parse(str_of(initial), &layers[0]));
    assert_null(json_parse(str_of(current), &layers[1]));
    Buffer complaints = {.arena = test_arena()};
    LspPreferences preferences = preferences_read(preferences_section(layers[0]),
                                                  preferences_section(layers[1]), &complaints);
    assert_string_equal(buffer_str(&complaints).data, complaint);
    json_release(layers[0]);
    json_release(layers[1]);
    return preferences;
}

static void settings_are_layered_and_checked(void **state) {
    (void)state;
    LspPreferences usual = settings("null", "{\"python\": {}}", "");
    assert_true(usual.trigger == TRIGGER_IDLE && usual.idle_seconds == 0.3 && usual.runs_on_open);
    assert_true(usual.jobs == 0 && usual.refresh_seconds == 240);
    LspPreferences both = settings("{\"idleMs\": 50, \"jobs\": 2}",
                                   "{\"darn\": {\"jobs\": 3, \"mapRefreshMinutes\": 0}}", "");
    assert_true(both.idle_seconds == 0.05 && both.jobs == 3 && isinf(both.refresh_seconds));
    assert_false(settings("{\"trigger\": \"manual\"}", "null", "").runs_on_open);
    assert_true(settings("{\"runOnOpen\": true}", "{\"trigger\": \"manual\"}", "").runs_on_open);
    LspPreferences kept =
        settings("{\"trigger\": \"save\"}", "{\"trigger\": 1, \"idleMs\": -1}",
                 "The setting darn.trigger is ignored: it takes idle, save or manual. "
                 "The setting darn.idleMs is ignored: it takes a number from 0 up.");
    assert_true(kept.trigger == TRIGGER_SAVE && kept.idle_seconds == 0.3);
}

// Relative to `top`, or "none". `workspace` may be NULL.
static const char *root_of(const char *top, const char *workspace, const char *file) {
    Arena *arena = test_arena();
    Strings folders = {0};
    if (workspace)
        array_push(arena, &folders, path_join(arena, top, workspace));
    const char *root = root_find(arena, folders, path_join(arena, top, file));
    return root ? path_beneath(top, root) : "none";
}

static void a_file_finds_its_project(void **state) {
    const char *top = *state;
    static const char *const files[][2] = {
        {"repo/.git/HEAD", ""},
        {"repo/package.json", "{\"scripts\": {\"test\": \"vitest\"}}"},
        {"repo/packages/plain/package.json", "{}"},
        {"repo/packages/tested/package.json", "{\"devDependencies\": {\"jest\": \"29\"}}"},
        {"repo/tool/pyproject.toml", ""},
        {"repo/new/pytest.toml", ""},
        {"repo/native/Makefile", ""},
        {"repo/native/src/Makefile", ""},
        {"repo/native/sample/darn.yml", ""},
        {"loose/tests/test_a.py", ""},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        folder_put(test_arena(), top, files[i][0], files[i][1]);
    setenv("HOME", top, 1);
    static const char *const expected[][3] = {
        {"repo", "repo/packages/plain/a.ts", "repo"},
        {"repo", "repo/packages/tested/src/a.js", "repo/packages/tested"},
        {"repo", "repo/packages/tested/a.py", "repo"},
        {"repo", "repo/new/src/a.py", "repo/new"},
        {NULL, "repo/tool/src/a.py", "repo/tool"},
        {NULL, "repo/scripts/a.py", "repo"},
        {NULL, "repo/native/src/a.c", "repo/native"},
        {NULL, "repo/native/sample/cases/1.in", "repo/native/sample"},
        {"repo/native/src", "repo/native/src/a.c", "repo/native/src"},
        {NULL, "loose/package/a.py", "loose"},
        {NULL, "alone/a.py", "alone"},
        {NULL, "a.py", "none"},
        {"", "alone/a.py", "none"},
        {"repo", "repo/README.md", "none"},
        {"repo", "repo/node_modules/x/a.js", "none"},
        {"repo", "loose/a.py", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(root_of(top, expected[i][0], expected[i][1]), expected[i][2]);
}

static void settings_and_cases_are_watched(void **state) {
    (void)state;
    const char *watched[] = {"pytest.toml", "a/.pytest.toml", "cases/1.ans", "inputs/1.txt"};
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        assert_true(root_is_watched(test_arena(), watched[i]));
    assert_false(root_is_watched(test_arena(), "notes.txt"));
    assert_contains(root_watch_pattern(test_arena()), ",pytest.toml,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_and_cases_are_watched),
        cmocka_unit_test(frames_survive_bad_headers_however_they_arrive),
        cmocka_unit_test(json_keeps_every_byte),
        cmocka_unit_test(columns_follow_the_encoding),
        cmocka_unit_test(a_widened_span_comes_back_from_its_range),
        cmocka_unit_test(uris_name_paths),
        cmocka_unit_test(settings_are_layered_and_checked),
        test_in_folder(a_file_finds_its_project),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
