#include "lang/language.h"

#include "os/file.h"

#include <assert.h>

static const Language *const all[] = {&language_c, &language_javascript, &language_python};

const struct LanguageList languages = {all, COUNT_OF(all)};

const Language *language_of(const char *path) {
    Str extension = str_of(path_extension(path));
    array_each (language, &languages)
        if (str_is_one_of(extension, (*language)->extensions))
            return *language;
    return NULL;
}

bool language_is_header(const char *path) {
    const Language *language = language_of(path);
    return language && path_has_extension(path, language->modules.header_extensions);
}

bool language_is_linked(const char *path) {
    const Language *language = language_of(path);
    return language && language->modules.are_linked;
}

bool language_is_package_folder(Str name) {
    array_each (language, &languages)
        if (str_is_one_of(name, (*language)->modules.package_folders))
            return true;
    return false;
}

bool language_is_cache_folder(Str name) {
    array_each (language, &languages)
        if (str_is_one_of(name, (*language)->modules.cache_folders))
            return true;
    return false;
}

bool language_is_mutator(const Language *language, Str name) {
    static const char in_any[] = "append extend insert add update pop clear remove push set delete";
    return str_is_one_of(name, in_any) || str_is_one_of(name, language->idioms.mutators);
}

const char *language_extensions(Arena *arena) {
    Buffer text = {.arena = arena};
    array_each (language, &languages)
        buffer_format(&text, "%s%s", text.size ? " " : "", (*language)->extensions);
    return buffer_str(&text).data;
}

const char *language_names(Arena *arena, const char *conjunction) {
    Strs names = {0};
    array_each (language, &languages)
        array_append(arena, &names, str_words(arena, str_of((*language)->names)));
    assert(names.count > 0);
    Buffer text = {.arena = arena};
    for (size_t i = 0; i + 1 < names.count; i++)
        buffer_format(&text, "%s%.*s", i ? ", " : "", STR_ARG(names.items[i]));
    buffer_format(&text, " %s %.*s", conjunction, STR_ARG(array_last(&names)));
    return buffer_str(&text).data;
}

Error *language_parse(Arena *arena, const ParseRequest *request, const Unit **unit) {
    const Language *language = language_of(request->source.path);
    if (!language)
        return error_new(arena, ERROR_INPUT,
                         format(arena, "name a %s file", language_names(arena, "or")),
                         "%s is in no language that darn knows", request->source.path);
    Unit *parsed = NEW(arena, Unit);
    *parsed = (Unit){.language = language, .source = request->source};
    *unit = parsed;
    return language->parse(arena, request, parsed);
}
