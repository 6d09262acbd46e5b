#include "run/project/compiler_calls.h"

#include "base/json.h"
#include "os/file.h"
#include "text/words.h"

#include <string.h>

LogEntries log_entries(Arena *arena, Str log) {
    LogEntries entries = {0};
    Strings entry = {0};
    for (Str field; str_next(&log, '\0', &field);) {
        if (field.size) {
            array_push(arena, &entry, str_terminated(arena, field));
        } else {
            array_push(arena, &entries, entry);
            entry = (Strings){0};
        }
    }
    return entries;
}

Compiles compiles_from_log(Arena *arena, Str log) {
    Compiles compiles = {0};
    LogEntries entries = log_entries(arena, log);
    array_each (entry, &entries)
        if (entry->count > 2)
            array_push(arena, &compiles,
                       (Compile){strcmp(entry->items[0], "0") != 0,
                                 entry->items[1],
                                 {entry->items + 2, entry->count - 2}});
    return compiles;
}

void compiles_from_database(Arena *arena, const char *path, Compiles *compiles) {
    enum { LARGEST_DATABASE = 1 << 30 };
    Str text;
    if (file_read(arena, path, LARGEST_DATABASE, &text))
        return;
    Jsons entries = json_get_items(json_read(arena, text), "");
    array_each (entry, &entries) {
        Compile compile = {.folder = json_get_text_or_empty(*entry, "directory"),
                           .arguments = json_get_texts(arena, *entry, "arguments")};
        if (compile.arguments.count == 0)
            words_split(arena, json_get_text_or_empty(*entry, "command"), &compile.arguments);
        array_push(arena, compiles, compile);
    }
}

Strings compile_sources(Arena *arena, const Compile *compile, const char *extensions) {
    Strings sources = {0};
    array_each (argument, &compile->arguments)
        if (**argument != '-' && path_has_extension(*argument, extensions))
            array_push(arena, &sources, path_without_dots(arena, compile->folder, *argument));
    return sources;
}

const char *compile_output(Arena *arena, const Compile *compile) {
    for (size_t i = 0; i + 1 < compile->arguments.count; i++)
        if (strcmp(compile->arguments.items[i], "-o") == 0)
            return path_without_dots(arena, compile->folder, compile->arguments.items[i + 1]);
    return NULL;
}

static void add_path(Arena *arena, const CompileView *view, const char *flag, const char *path,
                     Strings *flags) {
    const char *inside = path_beneath(view->tree, path);
    const char *places[] = {inside ? path_join(arena, view->root, inside) : path,
                            inside ? path_join(arena, view->generated, inside) : NULL};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i] && file_exists(places[i]))
            strings_add(arena, flags, flag, places[i]);
}

// Of the flags for the processor, only those that libclang knows too.
static bool changes_meaning(Str flag) {
    return str_starts_with_any(flag, "-std=|-O|-march=|-msse|-mssse|-mavx|-mbmi") ||
           str_is_one_of(flag,
                         "-ansi -pthread -fsigned-char -funsigned-char -fshort-enums "
                         "-fms-extensions -fpack-struct -ffreestanding -fshort-wchar -fopenmp "
                         "-m32 -mfma -mpopcnt -maes");
}

Strings compile_flags(Arena *arena, const Compile *compile, const CompileView *view) {
    static const char *const with_value[] = {"-D",      "-U",         "-I",       "-isystem",
                                             "-iquote", "-idirafter", "-include", "-imacros"};
    Strings flags = {0};
    for (size_t at = 1; at < compile->arguments.count; at++) {
        Str argument = str_of(compile->arguments.items[at]);
        if (changes_meaning(argument) && !str_contains(argument, STR("++")))
            array_push(arena, &flags, argument.data);
        for (size_t i = 0; i < COUNT_OF(with_value); i++) {
            if (!str_starts_with(argument, str_of(with_value[i])))
                continue;
            const char *value = argument.data + strlen(with_value[i]);
            if (!*value && at + 1 < compile->arguments.count)
                value = compile->arguments.items[++at];
            if (i < 2)
                array_push(arena, &flags, format(arena, "%s%s", with_value[i], value));
            else
                add_path(arena, view, with_value[i],
                         path_without_dots(arena, compile->folder, value), &flags);
            break;
        }
    }
    Strings sources = compile_sources(arena, compile, COMPILED_EXTENSIONS);
    array_each (source, &sources)
        add_path(arena, view, "-iquote", path_folder(arena, *source), &flags);
    return flags;
}
