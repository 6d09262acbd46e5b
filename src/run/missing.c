#include "run/missing.h"

#include "lang/language.h"
#include "lang/messages.h"
#include "os/file.h"
#include "text/regex.h"

#include <assert.h>

// What comes later in a failure is a stack or a listing, and no longer its cause.
enum { HEADLINE_BYTES = 600 };

// Each pattern captures the name.
static const struct {
    MissingKind kind;
    const char *pattern;
} signs[] = {
    {MISSING_LIBRARY, "(lib[\\w.+-]+): cannot open shared object file"},
    {MISSING_LIBRARY, "(?:cannot find|unable to find library) -l([\\w.+-]+)"},
    {MISSING_LIBRARY, "(?|Could NOT find (\\w+)|Dependency \"([^\"]+)\" not found"
                      "|package configuration file provided by\\s+\"([^\"]+)\""
                      "|Package '?([\\w.+-]+)'?,? (?:required by .*, |was )not found)"},
    {MISSING_HEADER, "fatal error: '?([\\w./+-]+)(?:: No such file or directory|' file not found)"},
    {MISSING_PROGRAM, "(?:sh|env): (?:(?:line )?\\d+: )?([\\w.+-]+): (?:command )?not found"},
    {MISSING_PROGRAM, "^make(?:\\[\\d+\\])?: ([\\w.+-]+): (?:No such file or|Command not found)"},
};

// Leaves `missing` as it is unless it is still empty and the pattern finds a name.
static void find_missing(Arena *arena, Str message, const char *pattern, Missing sought,
                         Missing *missing) {
    Str rest = missing->kind ? STR("") : regex_captures(arena, pattern, message);
    for (Str found; !missing->kind && str_next(&rest, '\n', &found);) {
        sought.name = str_terminated(arena, found);
        if (sought.kind != MISSING_PROGRAM || !path_find_program(arena, sought.name))
            *missing = sought;
    }
}

Missing missing_dependency(Arena *arena, Str message) {
    Missing missing = {0};
    array_each (language, &languages)
        for (const char *const *at = (*language)->messages->missing_packages; at && *at; at++)
            find_missing(arena, message, *at, (Missing){MISSING_PACKAGE, NULL, *language},
                         &missing);
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        find_missing(arena, message, signs[i].pattern, (Missing){signs[i].kind}, &missing);
    array_each (language, &languages)
        for (const char *const *at = (*language)->messages->missing_programs; at && *at; at++)
            find_missing(arena, message, *at, (Missing){MISSING_PROGRAM}, &missing);
    return missing;
}

static bool any_matches(Arena *arena, const char *pattern, const char *name, Sources code) {
    array_each (file, &code)
        if (str_contains(file->bytes, str_of(name)) &&
            regex_captures(arena, pattern, file->bytes).size)
            return true;
    return false;
}

static bool is_unset_variable(Arena *arena, const char *name, Str message, Sources code) {
    const char *reads = format(arena, "(?i:env)[\\w.]*\\W{1,3}%s\\b", name);
    const char *sets =
        format(arena, "(?i:(?:set|put|stub)env)\\W{1,3}%s\\b|%s['\"\\]]*\\s*=[^=]", name, reads);
    if (getenv(name) || any_matches(arena, sets, name, code))
        return false;
    return regex_captures(arena, "(?i)\\benv(?:ironment)? var", message).size ||
           regex_captures(arena, reads, message).size || any_matches(arena, reads, name, code);
}

Missing missing_variable(Arena *arena, Str message, Sources code) {
    static const char complaint[] =
        "(?i)KeyError|\\b(?:un)?set\\b|missing|requir|need|defined|falsy|environ";
    message.size = MIN(message.size, HEADLINE_BYTES);
    if (regex_captures(arena, complaint, message).size == 0)
        return (Missing){0};
    Str rest = regex_captures(arena, "\\b(?!ERR|FAIL)[A-Z][A-Z0-9_]{2,}\\b", message);
    for (Str word; str_next(&rest, '\n', &word);) {
        const char *name = str_terminated(arena, word);
        if (is_unset_variable(arena, name, message, code))
            return (Missing){MISSING_VARIABLE, name};
    }
    return (Missing){0};
}

const char *missing_remedy(Arena *arena, Missing missing) {
    const char *name = missing.name;
    switch (missing.kind) {
    case MISSING_PACKAGE: return format(arena, missing.language->messages->package_remedy, name);
    case MISSING_LIBRARY:
        return format(arena, "install the library %s with its development files", name);
    case MISSING_HEADER:
        return format(arena,
                      "install the development package that has %s; if it is the project's own, "
                      "fetch its submodules or correct the include path",
                      name);
    case MISSING_PROGRAM: return format(arena, "install %s, or put it on PATH", name);
    default: return format(arena, "set %s", name);
    }
}

const char *missing_describe(Arena *arena, Missing missing) {
    static const char *const nouns[] = {[MISSING_LIBRARY] = "library",
                                        [MISSING_HEADER] = "header",
                                        [MISSING_PROGRAM] = "program",
                                        [MISSING_VARIABLE] = "environment variable"};
    assert(missing.kind != MISSING_NOTHING);
    const char *noun =
        missing.language ? missing.language->messages->package_noun : nouns[missing.kind];
    return format(arena, "the %s %s", noun, missing.name);
}
