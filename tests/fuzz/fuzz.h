// What a fuzz target defines. It reads one input, and asserts what must hold of any.
#pragma once

#include "base/str.h"

#include <assert.h>

void fuzz_one(Arena *arena, Str input);

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Where an input has several parts, a form feed ends each. The part is a copy with nothing after
// it, so that AddressSanitizer sees a read past its end.
Str fuzz_part(Arena *arena, Str *input);
