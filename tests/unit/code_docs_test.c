// The pages for contributors name only files and folders that exist.
#include "os/file.h"
#include "support/expect.h"

// The paths in backquotes that are neither in the repository nor in src/. A NAME stands for any.
static Str missing_paths(Str page, size_t *count) {
    Arena *arena = test_arena();
    Buffer missing = {.arena = arena};
    for (Str line; str_next(&page, '\n', &line);)
        for (Str text, quoted; str_next(&line, '`', &text) && str_next(&line, '`', &quoted);) {
            if (!str_contains(quoted, STR("/")) || str_contains_any(quoted, " |NAME"))
                continue;
            const char *path = str_terminated(arena, quoted);
            ++*count;
            if (!file_exists(path_join(arena, DARN_SOURCE_DIR, path)) &&
                !file_exists(path_join(arena, DARN_SOURCE_DIR "/src", path)))
                buffer_format(&missing, "%s\n", path);
        }
    return buffer_str(&missing);
}

static void each_path_exists(void **state) {
    (void)state;
    const char *const pages[] = {"ARCHITECTURE.md", "CONTRIBUTING.md"};
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        size_t count = 0;
        Str page = file_text(test_arena(), DARN_SOURCE_DIR, pages[i]);
        assert_same(missing_paths(page, &count), STR(""));
        assert_true(count > 0);
    }
}

static void a_missing_path_is_found(void **state) {
    (void)state;
    size_t count = 0;
    assert_same(missing_paths(STR("See `base/arena.h`, `base/none.h` and `a / b`."), &count),
                STR("base/none.h\n"));
    assert_int_equal(count, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_path_exists),
        cmocka_unit_test(a_missing_path_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
