#include "lang/language.h"

#include "lang/js/component.h"
#include "os/file.h"

static const Language *const languages[] = {
    &language_c,   &language_javascript, &language_typescript,
    &language_tsx, &language_python,     &language_component,
};

const Language *language_of(const char *path) {
    Str extension = str_of(path_extension(path));
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (str_is_one_of(extension, languages[i]->extensions))
            return languages[i];
    return NULL;
}

const char *language_extensions(Arena *arena) {
    Buffer all = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        buffer_format(&all, "%s%s", i ? " " : "", languages[i]->extensions);
    return buffer_str(&all).data;
}

Error *language_parse(Arena *arena, const ParseRequest *request, const Unit **unit) {
    const Language *language = language_of(request->source.path);
    if (!language)
        return error_new(arena, ERROR_INPUT, "name a C, JavaScript, TypeScript or Python file",
                         "%s is in no language that darn knows", request->source.path);
    Unit *parsed = NEW(arena, Unit);
    *parsed = (Unit){.language = language, .source = request->source};
    *unit = parsed;
    return language->parse(arena, request, parsed);
}
