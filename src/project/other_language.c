#include "project/other_language.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/sources.h"

static const struct {
    const char *name, *extensions;
} other_languages[] = {
    {"C++", ".cpp .cc .cxx .hpp"},
    {"C#", ".cs"},
    {"Dart", ".dart"},
    {"Elixir", ".ex"},
    {"Fortran", ".f90"},
    {"Go", ".go"},
    {"Haskell", ".hs"},
    {"Java", ".java"},
    {"Julia", ".jl"},
    {"Kotlin", ".kt"},
    {"Lua", ".lua"},
    {"OCaml", ".ml"},
    {"Perl", ".pm"},
    {"PHP", ".php"},
    {"R", ".R"},
    {"Ruby", ".rb"},
    {"Rust", ".rs"},
    {"Scala", ".scala"},
    {"Swift", ".swift"},
    {"Zig", ".zig"},
};

size_t other_language_count_own(Arena *arena, const char *root) {
    Strings files = sources_find_with_generated(arena, root, language_extensions(arena));
    size_t count = 0;
    array_each (file, &files)
        count += !language_is_header(*file);
    return count;
}

const char *other_language_find(Arena *arena, const char *root) {
    Buffer extensions = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(other_languages); i++)
        buffer_format(&extensions, "%s%s", i ? " " : "", other_languages[i].extensions);
    Strings files = sources_find_with_generated(arena, root, buffer_str(&extensions).data);
    size_t most = files.count ? other_language_count_own(arena, root) : 0;
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(other_languages); i++) {
        size_t count = 0;
        array_each (file, &files)
            count += path_has_extension(*file, other_languages[i].extensions);
        name = count > most ? other_languages[i].name : name;
        most = MAX(most, count);
    }
    return name;
}
