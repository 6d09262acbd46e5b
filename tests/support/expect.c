#include "support/expect.h"

#include <string.h>

void assert_str_at(Str actual, Str expected, const char *file, int line) {
    if (str_equal(actual, expected))
        return;
    print_error("expected %zu bytes:\n%.*s\ngot %zu:\n%.*s\n", expected.size, STR_ARG(expected),
                actual.size, STR_ARG(actual));
    _fail(file, line);
}

void assert_contains_at(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("expected `%s` in:\n%s\n", part, text ? text : "(null)");
    _fail(file, line);
}

void assert_error_at(const Error *error, ErrorKind kind, const char *message, const char *hint,
                     const char *file, int line) {
    assert_contains_at(error ? error->message : NULL, message, file, line);
    if (!error)
        return;
    assert_contains_at(error->hint, hint, file, line);
    _assert_int_equal(error->kind, kind, file, line);
}

Arena *test_arena(void) {
    static Arena *arena;
    if (!arena)
        arena = arena_new();
    return arena;
}

int folder_set_up(void **state) {
    *state = (void *)folder_new(test_arena());
    return 0;
}

int folder_tear_down(void **state) {
    folder_remove(*state);
    return 0;
}
