// Stands in for libFuzzer: runs a target on each file of a folder, and on the file cut short in
// many places.
#include "fuzz/fuzz.h"
#include "os/file.h"

#include <stdio.h>

enum { LARGEST_INPUT = 1 << 20, CUTS = 40 };

static Error *replay(Arena *arena, const char *folder) {
    Strings names;
    TRY(folder_list(arena, folder, &names));
    if (names.count == 0)
        return error_new(arena, ERROR_INPUT, "add an input", "%s is empty", folder);
    array_each (name, &names) {
        Str input;
        TRY(file_read(arena, path_join(arena, folder, *name), LARGEST_INPUT, &input));
        fprintf(stderr, "%s\n", *name);
        for (size_t cut = 0; cut <= CUTS; cut++)
            LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size * cut / CUTS);
    }
    return NULL;
}

int main(int count, char **arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: %s FOLDER\n", arguments[0]);
        return 2;
    }
    Arena *arena = arena_new();
    const Error *error = replay(arena, arguments[1]);
    if (error)
        fprintf(stderr, "%s\n", error->message);
    int status = error != NULL;
    arena_free(arena);
    return status;
}
