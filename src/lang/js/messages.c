// What Node and the compilers before it print.
#include "lang/js/js.h"

static bool is_caret(Str line) {
    line = str_trim(line);
    return str_starts_with(line, STR("^")) && str_ends_with(line, STR("^"));
}

// Node shows the place, the line that threw, a caret, and then what was thrown.
static bool find_traceback(Strs lines, MessageTraceback *traceback) {
    if (lines.count == 0 || !str_starts_with(array_last(&lines), STR("Node.js v")))
        return false;
    size_t caret = lines.count - 1;
    while (caret > 0 && !is_caret(lines.items[caret]))
        caret--;
    traceback->start = caret - MIN(caret, 2);
    traceback->name = caret + is_caret(lines.items[caret]);
    while (str_trim(lines.items[traceback->name]).size == 0)
        traceback->name++;
    return true;
}

// A SyntaxError may also be about data, as from JSON.parse or eval.
static bool stops_loading(Str type, Str errors) {
    static const char compilers[] =
        "at wrapSafe|at compileSourceTextModule|"
        "at internalCompileFunction|ModuleJob._instantiate|moduleStrategy";
    return str_is(type, "SyntaxError") ? str_contains_any(errors, compilers)
                                       : str_contains(errors, STR("MODULE_NOT_FOUND"));
}

static bool is_syntax_error(Str failure) {
    return str_contains(failure, STR("Transform failed")) ||
           (str_contains(failure, STR("SyntaxError")) && str_contains(failure, STR("^")));
}

static Str innermost_frame(Str message) {
    for (Str line; str_next(&message, '\n', &line);)
        if (str_starts_with(str_trim(line), STR("at ")) && str_contains(line, STR("/")) &&
            !str_contains(line, STR("node:")))
            return line;
    return STR("");
}

static const char missing_package[] = "(?:Cannot find (?:module|package)|Failed to resolve import) "
                                      "['\"]((?:@[\\w.-]+/)?\\w[\\w.-]*)[^'\":]*['\"]";

const LanguageMessages js_messages = {
    .find_traceback = find_traceback,
    .stops_loading = stops_loading,
    .is_syntax_error = is_syntax_error,
    .innermost_frame = innermost_frame,
    .bug_signs =
        (const char *const[]){"TypeError", "ReferenceError", "ERR_PACKAGE_PATH_NOT_EXPORTED", NULL},
    .missing_packages = (const char *const[]){missing_package, NULL},
    .missing_programs = (const char *const[]){"\\bspawn(?:Sync)? ([\\w.+-]+) ENOENT", NULL},
    .package_noun = "package",
    .package_remedy = "install the project's dependencies, %s among them, as with `npm install`",
};
