// Calls as JavaScript, and tests that make them.
#pragma once

#include "lang/calls.h"
#include "lang/js/value_code.h"

typedef struct {
    const char *expression;
    const char *self; // these are names for the parts that change, and else any expressions
    Strings arguments;
} JsCall;

// The writer has the function, and gets what the call needs first.
JsCall js_write_call(JsWriter *writer, const char *name, const Value *call, CallChanges changes);
// Follows a path from step `from` on, given a value and its expression. `is_inside` is as for
// js_item_place. The value may be NULL, or lack the last step.
const char *js_follow_path(Arena *arena, const char *place, const Value *value, Values path,
                           size_t from, bool is_inside);

// test_file.c. As `write_tests` of LanguageCalls.
Str js_write_tests(Arena *arena, const CallTests *tests, size_t *written);
