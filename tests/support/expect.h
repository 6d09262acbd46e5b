// Assertions on text and errors, and an arena for a whole test program.
#pragma once

#include "support/folder.h"

#define assert_str(actual, expected) assert_str_at(actual, STR(expected), __FILE__, __LINE__)
#define assert_same(actual, expected) assert_str_at(actual, expected, __FILE__, __LINE__)
#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
// The error is of this kind, and its message and hint hold these parts.
#define assert_error(error, kind, message, hint)                                                   \
    assert_error_at(error, kind, message, hint, __FILE__, __LINE__)

void assert_str_at(Str actual, Str expected, const char *file, int line);
void assert_contains_at(const char *text, const char *part, const char *file, int line);
void assert_error_at(const Error *error, ErrorKind kind, const char *message, const char *hint,
                     const char *file, int line);

// Lives until the test program ends.
Arena *test_arena(void);

// A cmocka test whose state is the path of an empty folder of its own.
#define test_in_folder(test) cmocka_unit_test_setup_teardown(test, folder_set_up, folder_tear_down)
int folder_set_up(void **state);
int folder_tear_down(void **state);
