#include "sandbox/redirect.h"

#include "os/file.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static bool is_one_of(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

// A project at /src must not be seen in $(top)/src or "$top"/src, but in -I/src and
// -DDATA=\"/src\".
static bool starts_path(Str before) {
    while (before.size && is_one_of(before.data[before.size - 1], "\"'\\"))
        before.size--;
    if (str_ends_with(before, STR("-I")) || str_ends_with(before, STR("-L")))
        before.size -= 2;
    return before.size == 0 || is_one_of(before.data[before.size - 1], " \t\n=:,;([");
}

static bool ends_name(Str after) {
    return after.size == 0 || is_one_of(after.data[0], "/ \t\r\n\"'\\:,;)]");
}

Str redirect_text(Arena *arena, Str text, const char *root, const char *tree) {
    Str old = str_of(root);
    Buffer out = {.arena = arena};
    size_t done = 0;
    for (size_t at = 0, found;
         old.size > 1 && (found = str_find(str_from(text, at), old)) != STR_NOT_FOUND;) {
        size_t start = at + found;
        at = start + old.size;
        if (!starts_path(str_head(text, start)) || !ends_name(str_from(text, at)))
            continue;
        buffer_add(&out, str_slice(text, done, start));
        buffer_add_string(&out, tree);
        done = at;
    }
    if (done == 0)
        return text;
    buffer_add(&out, str_from(text, done));
    return buffer_str(&out);
}

static int by_name(const void *name, const void *item) {
    return strcmp(name, *(const char *const *)item);
}

bool redirect_applies_to(const char *name, Strings siblings) {
    if (str_is_one_of(str_of(name), "Makefile makefile GNUmakefile libtool config.status config.h "
                                    "CMakeCache.txt Makefile2 link.txt") ||
        path_has_extension(name, ".mk .mak .make .cmake .ninja .la .pc .d .Po .Plo"))
        return true;
    char template[NAME_MAX + sizeof ".in"];
    snprintf(template, sizeof template, "%s.in", name);
    return bsearch(template, siblings.items, siblings.count, sizeof *siblings.items, by_name);
}
