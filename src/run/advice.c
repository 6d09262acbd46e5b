#include "run/advice.h"

#include "lang/language.h"
#include "lang/messages.h"
#include "os/file.h"
#include "project/guess.h"
#include "project/manifests.h"
#include "project/other_language.h"
#include "project/sources.h"
#include "run/missing.h"
#include "run/results/reports.h"

#include <string.h>

static Error *language_error(Arena *arena, const char *root, const char *language) {
    Strings parts = {0};
    Strings beneath = manifests_beneath(arena, root);
    array_each (folder, &beneath)
        if (other_language_count_own(arena, path_join(arena, root, *folder)))
            array_push(arena, &parts, *folder);
    return error_new(arena, ERROR_PROJECT,
                     format(arena, "darn repairs only %s%s%s", language_names(arena, "and"),
                            parts.count ? "; for the part in those, run it in " : "",
                            strings_join(arena, parts, " or ")),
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
                               strings_join(arena, guess.programs, " "), guess.cases));
    const char *language = other_language_find(arena, root);
    if (language)
        return language_error(arena, root, language);
    const char *enclosing = manifests_enclosing(arena, root);
    if (enclosing)
        return no_tests(arena, root, ", which is only a part of a project",
                        format(arena, "run darn in the project's folder, %s", enclosing));
    Strings beneath = manifests_beneath(arena, root);
    const char *test = first_test_file(arena, root);
    if (beneath.count && (!test || path_beneath_any(beneath, test)))
        return no_tests(arena, root, ", but there are projects beneath it",
                        format(arena, "run darn in the project's folder: %s",
                               strings_join(arena, beneath, " or ")));
    if (test)
        return error_new(arena, ERROR_PROJECT,
                         "give the command that runs them with --test-command, or as "
                         "`tests.command` in darn.yml",
                         "there are tests, such as %s, but nothing in %s says how to run them",
                         test, root);
    if (other_language_count_own(arena, root) == 0)
        return no_tests(arena, root, format(arena, ", and no %s", language_names(arena, "or")),
                        "run darn in the project's folder");
    return no_tests(arena, root, "",
                    "write a test that fails, or name a program and its cases, as in "
                    "`darn fix PROGRAM --cases DIR`");
}

Error *advice_undetected(Arena *arena, const Config *config) {
    if (config->function_file)
        return error_new(arena, ERROR_INPUT,
                         format(arena, "name a function in a %s file", language_names(arena, "or")),
                         "darn cannot call a function in %s", config->function_file);
    if (config->programs.count)
        return error_new(arena, ERROR_INPUT,
                         format(arena, "name a %s file", language_names(arena, "or")),
                         "darn cannot run %s as a program", config->programs.items[0]);
    if (config->cases)
        return error_new(arena, ERROR_INPUT,
                         "name the program, as in `darn fix PROGRAM --cases DIR`",
                         "there are cases, but no subject to run on them");
    return explain_folder(arena, config->root);
}

Error *advice_check_language(Arena *arena, const Target *target) {
    const Config *config = target->config;
    if (!target->runner->runs_tests || target->editable.count || config->files.count ||
        config->sources.count)
        return NULL;
    const char *language = other_language_find(arena, config->root);
    return language ? language_error(arena, config->root, language) : NULL;
}

// Whether one of darn's files could not be found, read or compiled, as by a hook of the project's.
// A syntax error has its place on a line before it.
static bool is_about_runtime(Str message, const char *runtime) {
    Str cause = reports_exception_line(message);
    Str before = cause.size ? str_head(message, (size_t)(cause.data - message.data)) : cause;
    for (Str line; str_starts_with(cause, STR("SyntaxError")) && str_next(&before, '\n', &line);) {
        str_skip(&line, "file://");
        if (str_starts_with(line, str_of(runtime)))
            return true;
    }
    // Node also says from which file something of the project's was asked for.
    return str_contains(str_before(cause, " from "), str_of(runtime));
}

// Whether the error is a bug of darn's own. An adapter also passes on the errors of what it loads.
static bool is_adapter_at_fault(Str message, const char *runtime) {
    array_each (language, &languages) {
        const LanguageMessages *messages = (*language)->messages;
        Str frame = messages->innermost_frame ? messages->innermost_frame(message) : STR("");
        if (frame.size)
            return str_contains(frame, str_of(runtime)) &&
                   message_has_any(message, messages->bug_signs);
    }
    return false;
}

Error *advice_on_first_run(Arena *arena, const Target *target, Error *error) {
    if (!error || error->kind > ERROR_PROJECT || !target->runner->runs_tests)
        return error;
    Str message = str_of(error->message);
    if (is_about_runtime(message, target->runtime) || is_adapter_at_fault(message, target->runtime))
        return error_new(arena, ERROR_PROJECT,
                         format(arena,
                                "this is a fault of darn's, not of your tests: please report it "
                                "with the version of %s. An earlier version may work",
                                target->title),
                         "darn's adapter for %s failed.\n%s", target->title, error->message);
    const char *root = target->config->root;
    const char *install = runners_install_hint(arena, root, missing_dependency(arena, message));
    error->hint = install ? install : error->hint;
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
                             strings_join(arena, beneath, " or "), error->hint);
    return error;
}
