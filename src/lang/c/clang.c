#include "lang/c/clang.h"

#include "os/library.h"

#include <stdio.h>
#include <threads.h>

enum { OLDEST_VERSION = 14, NEWEST_VERSION = 30 };

static Clang loaded;
static bool is_loaded;

static bool load_from(const char *name) {
    void *library = library_open(name);
    bool complete = library != NULL;
#define FIND(function)                                                                             \
    loaded.function =                                                                              \
        complete ? (__typeof__(loaded.function))library_function(library, "clang_" #function)      \
                 : NULL;                                                                           \
    complete = loaded.function != NULL;
    CLANG_FUNCTIONS(FIND)
#undef FIND
    return complete;
}

static void load(void) {
    const char *chosen = getenv("DARN_LIBCLANG");
    if (chosen) {
        is_loaded = load_from(chosen);
        return;
    }
    is_loaded = load_from(DARN_LIBCLANG_PATH) || load_from("libclang.so");
    for (int version = NEWEST_VERSION; !is_loaded && version >= OLDEST_VERSION; version--) {
        char debian[32];
        char others[32];
        snprintf(debian, sizeof debian, "libclang-%d.so.1", version);
        snprintf(others, sizeof others, "libclang.so.%d", version);
        is_loaded = load_from(debian) || load_from(others);
    }
}

Error *clang_load(Arena *arena, const Clang **clang) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, load);
    *clang = &loaded;
    if (is_loaded)
        return NULL;
    return error_new(
        arena, ERROR_PROJECT,
        "install libclang 14 or later (Debian: libclang-dev), or set DARN_LIBCLANG to its path",
        "libclang, which darn needs to read C, cannot be loaded");
}

Str clang_take_string(const Clang *clang, Arena *arena, CXString string) {
    const char *text = clang->getCString(string);
    Str copy = str_copy(arena, str_of(text ? text : ""));
    clang->disposeString(string);
    return copy;
}
