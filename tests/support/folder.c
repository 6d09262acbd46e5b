#include "support/folder.h"

#include "os/file.h"

#include <string.h>

// Every test links this file.
__attribute__((constructor)) static void prepare_environment(void) {
    // None may write into the user's cache. A test of the cache names a folder of its own.
    setenv("DARN_CACHE", "", 1);
    // No test goes online, and reading certificates doubles the time that Node takes to start.
    unsetenv("NODE_EXTRA_CA_CERTS");
}

void assert_ok_at(const Error *error, const char *file, int line) {
    if (!error)
        return;
    print_error("error: %s\nhint: %s\n", error->message, error->hint);
    _fail(file, line);
}

const char *folder_new(Arena *arena) {
    const char *base = getenv("TMPDIR");
    char *path = (char *)path_join(arena, base && *base ? base : "/tmp", "darn-test-XXXXXX");
    assert_non_null(mkdtemp(path));
    const char *resolved = NULL;
    assert_ok(path_resolve(arena, path, &resolved));
    return resolved;
}

const char *folder_put(Arena *arena, const char *folder, const char *path, const char *text) {
    const char *full = path_join(arena, folder, path);
    assert_ok(file_write(arena, full, str_of(text)));
    return full;
}

const char *folder_get(Arena *arena, const char *folder, const char *path) {
    const char *full = path_join(arena, folder, path);
    if (!file_exists(full))
        return NULL;
    Str bytes = {0};
    assert_ok(file_read(arena, full, SIZE_MAX, &bytes));
    return bytes.data;
}

void folder_remove(const char *folder) {
    file_remove(folder);
}

void folder_put_version(Arena *arena, const char *folder, const char *path, const char *text,
                        bool is_new) {
    Buffer version = {.arena = arena};
    for (const char *start; (start = strstr(text, "<<"));) {
        const char *middle = strstr(start, "|>");
        const char *end = strstr(middle + 2, ">>");
        buffer_add_bytes(&version, text, (size_t)(start - text));
        buffer_add_bytes(&version, is_new ? middle + 2 : start + 2,
                         (size_t)(is_new ? end - middle : middle - start) - 2);
        text = end + 2;
    }
    buffer_add_string(&version, text);
    folder_put(arena, folder, path, buffer_str(&version).data);
}
