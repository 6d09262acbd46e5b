// The parts: a diff, a file to apply it to, and another version of that file, which also serves as
// a binary delta.
#include "fuzz/fuzz.h"
#include "text/diff.h"
#include "text/patch.h"

#include <string.h>
#include <zlib.h>

static bool stays_inside(Arena *arena, const char *path) {
    return !path || (*path != '/' && !strstr(format(arena, "/%s/", path), "/../"));
}

static void check_own_diff(Arena *arena, Str before, Str after) {
    Buffer diff = {.arena = arena};
    diff_write(&diff, "é b.c", before, after);
    if (diff.size == 0)
        return;
    FilePatches patches;
    Str patched;
    const Error *error = patch_parse(arena, "own.diff", buffer_str(&diff), &patches);
    assert(!error && patches.count == 1 && strcmp(patches.items[0].new_path, "é b.c") == 0);
    error = patch_apply(arena, &patches.items[0], before, &patched);
    assert(!error && str_equal(patched, after));
}

// No mutation of a packed delta gets past its checksum, so it is packed here.
static void check_delta(Arena *arena, Str before, Str delta) {
    uLongf size = compressBound(delta.size);
    char *packed = arena_alloc(arena, size, 1);
    int status = compress2((Bytef *)packed, &size, (const Bytef *)delta.data, delta.size, 0);
    assert(status == Z_OK);
    Str after;
    if (binary_apply(arena, &(BinaryHunk){true, delta.size, {packed, size}}, before, &after) ==
        BINARY_DONE)
        assert(after.size <= delta.size * MAX(before.size, 1));
}

void fuzz_one(Arena *arena, Str input) {
    Str diff = fuzz_part(arena, &input);
    Str before = fuzz_part(arena, &input);
    check_own_diff(arena, before, input);
    check_delta(arena, before, input);

    FilePatches patches;
    if (patch_parse(arena, "p.diff", diff, &patches))
        return;
    array_each (patch, &patches) {
        assert(patch->old_path || patch->new_path);
        assert(stays_inside(arena, patch->old_path) && stays_inside(arena, patch->new_path));
        Str after;
        if (!patch_apply(arena, patch, patch->old_path ? before : STR(""), &after))
            assert(patch->new_path || after.size == 0);
    }
}
