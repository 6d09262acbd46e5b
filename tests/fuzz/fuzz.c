#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    fuzz_one(arena, (Str){arena_copy(arena, data, size), size});
    arena_free(arena);
    return 0;
}

Str fuzz_part(Arena *arena, Str *input) {
    Str part = STR("");
    str_next(input, '\f', &part);
    return (Str){arena_copy(arena, part.data, part.size), part.size};
}
