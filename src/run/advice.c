#include "run/advice.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/guess.h"
#include "project/manifests.h"
#include "project/sources.h"
#include "run/missing.h"
#include "run/node/manifest.h"

#include <string.h>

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

// The files in darn's languages. A header may be of C++.
static size_t count_own(Arena *arena, const char *root) {
    Strings files = sources_find_with_generated(arena, root, language_extensions(arena));
    size_t count = 0;
    array_each (file, &files)
        count += strcmp(path_extension(*file), ".h") != 0;
    return count;
}

// NULL unless more files are in another language than in darn's.
static const char *other_language(Arena *arena, const char *root) {
    Buffer extensions = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(other_languages); i++)
        buffer_format(&extensions, "%s%s", i ? " " : "", other_languages[i].extensions);
    Strings files = sources_find_with_generated(arena, root, buffer_str(&extensions).data);
    size_t most = files.count ? count_own(arena, root) : 0;
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(other_languages); i++) {
        size_t count = 0;
        array_each (file, &files)
            count += str_is_one_of(str_of(path_extension(*file)), other_languages[i].extensions);
        name = count > most ? other_languages[i].name : name;
        most = MAX(most, count);
    }
    return name;
}

static const char *joined(Arena *arena, Strings words, const char *separator) {
    Buffer all = {.arena = arena};
    array_each (word, &words)
        buffer_format(&all, "%s%s", all.size ? separator : "", *word);
    return buffer_str(&all).data;
}

static Error *language_error(Arena *arena, const char *root, const char *language) {
    Strings parts = {0};
    Strings beneath = manifests_beneath(arena, root);
    array_each (folder, &beneath)
        if (count_own(arena, path_join(arena, root, *folder)))
            array_push(arena, &parts, *folder);
    return error_new(arena, ERROR_PROJECT,
                     format(arena, "darn repairs only C, JavaScript, TypeScript and Python%s%s",
                            parts.count ? "; for the part in those, run it in " : "",
                            joined(arena, parts, " or ")),
                     "the project in %s is written in %s, which darn does not support", root,
                     language);
}

static const char *first_test_file(Arena *arena, const char *root) {
    Strings files =
        sources_find_all(arena, root, format(arena, "%s .sh .bats .t", language_extensions(arena)));
    const char *found = NULL;
    array_each (file, &files) {
        if (sources_is_test(path_name(*file)))
            return *file;
        found = !found && sources_is_test(*file) ? *file : found;
    }
    return found;
}

static Error *no_tests(Arena *arena, const char *root, const char *detail, const char *hint) {
    return error_new(arena, ERROR_PROJECT, hint, "no tests were found in %s%s", root, detail);
}

static Error *explain_folder(Arena *arena, const char *root) {
    Flags guess = {0};
    guess_subject(arena, root, &guess);
    if (guess.cases)
        return no_tests(arena, root, ", but there are cases",
                        format(arena, "run `darn fix %s --cases %s`",
                               joined(arena, guess.programs, " "), guess.cases));
    const char *language = other_language(arena, root);
    if (language)
        return language_error(arena, root, language);
    const char *enclosing = manifests_enclosing(arena, root);
    if (enclosing)
        return no_tests(arena, root, ", which is only a part of a project",
                        format(arena, "run darn in the project's folder, %s", enclosing));
    Strings beneath = manifests_beneath(arena, root);
    const char *test = first_test_file(arena, root);
    if (beneath.count && (!test || path_beneath_any(beneath, test)))
        return no_tests(
            arena, root, ", but there are projects beneath it",
            format(arena, "run darn in the project's folder: %s", joined(arena, beneath, " or ")));
    if (test)
        return error_new(arena, ERROR_PROJECT,
                         "give the command that runs them with --test-command, or as "
                         "`tests.command` in darn.yml",
                         "there are tests, such as %s, but nothing in %s says how to run them",
                         test, root);
    if (count_own(arena, root) == 0)
        return no_tests(arena, root, ", and no C, JavaScript, TypeScript or Python",
                        "run darn in the project's folder");
    return no_tests(arena, root, "",
                    "write a test that fails, or name a program and its cases, as in "
                    "`darn fix prog.c --cases DIR`");
}

Error *advice_undetected(Arena *arena, const Config *config) {
    if (config->function_file)
        return error_new(arena, ERROR_INPUT,
                         "name a function in a C, Python, JavaScript or TypeScript file",
                         "darn cannot call a function in %s", config->function_file);
    if (config->programs.count)
        return error_new(arena, ERROR_INPUT, "name a C, Python, JavaScript or TypeScript file",
                         "darn cannot run %s as a program", config->programs.items[0]);
    if (config->cases)
        return error_new(arena, ERROR_INPUT,
                         "name the program, as in `darn fix prog.c --cases DIR`",
                         "there are cases, but no subject to run on them");
    return explain_folder(arena, config->root);
}

Error *advice_check_language(Arena *arena, const Target *target) {
    const Config *config = target->config;
    if (!target->runner->runs_tests || target->editable.count || config->files.count ||
        config->sources.count)
        return NULL;
    const char *language = other_language(arena, config->root);
    return language ? language_error(arena, config->root, language) : NULL;
}

// Whether the innermost frame of the first stack in a message is in darn's own code. Python prints
// that frame last, and Node first.
static bool is_adapter_at_fault(const char *message, const char *runtime) {
    Str innermost = STR("");
    Str rest = str_of(message);
    for (Str line; str_next(&rest, '\n', &line);) {
        line = str_trim(line);
        if (str_starts_with(line, STR("File \"")))
            innermost = line;
        if (str_starts_with(line, STR("at ")) && str_contains(line, STR("/")) &&
            !str_contains(line, STR("node:")))
            return str_contains(line, str_of(runtime));
    }
    return str_contains(innermost, str_of(runtime));
}

// An adapter also passes on the errors of what it loads, but these kinds are slips of its own.
static bool names_slip(const char *message) {
    return strstr(message, "TypeError") || strstr(message, "ReferenceError") ||
           strstr(message, "AttributeError") || strstr(message, "NameError") ||
           strstr(message, "cannot import name") ||
           strstr(message, "ERR_PACKAGE_PATH_NOT_EXPORTED");
}

static bool lacks_node_modules(Arena *arena, const char *root) {
    const char *manifest = path_join(arena, root, "package.json");
    Strings above = manifests_folders_above(arena, manifest, "/");
    array_each (folder, &above)
        if (manifests_find(arena, *folder, "node_modules .pnp.cjs"))
            return false;
    return manifest_members(arena, manifest, "dependencies").count ||
           manifest_members(arena, manifest, "devDependencies").count;
}

Error *advice_on_first_run(Arena *arena, const Target *target, Error *error) {
    if (!error || error->kind > ERROR_PROJECT || !target->runner->runs_tests)
        return error;
    if (names_slip(error->message) && is_adapter_at_fault(error->message, target->runtime))
        return error_new(arena, ERROR_PROJECT,
                         format(arena,
                                "this is a fault of darn's, not of your tests: please report it "
                                "with the version of %s. An earlier version may work",
                                target->title),
                         "darn's adapter for %s failed.\n%s", target->title, error->message);
    const char *root = target->config->root;
    MissingKind missing = missing_dependency(arena, str_of(error->message)).kind;
    if ((missing == MISSING_NODE_PACKAGE || missing == MISSING_PROGRAM) &&
        lacks_node_modules(arena, root))
        error->hint =
            "there is no node_modules: install the project's dependencies, as with `npm install`";
    const char *enclosing = manifests_enclosing(arena, root);
    Strings beneath =
        manifests_has_any(arena, root) ? (Strings){0} : manifests_beneath(arena, root);
    if (enclosing)
        error->hint = format(arena,
                             "if this folder is only a part of the project in %s, run darn "
                             "there\notherwise, %s",
                             enclosing, error->hint);
    else if (beneath.count)
        error->hint = format(arena, "if the project is in %s, run darn there\notherwise, %s",
                             joined(arena, beneath, " or "), error->hint);
    return error;
}
