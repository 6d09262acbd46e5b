// What the interpreter prints.
#include "lang/python/python.h"

static bool find_traceback(Strs lines, MessageTraceback *traceback) {
    traceback->start = traceback->name = lines.count;
    for (size_t i = 0; i < lines.count; i++) {
        Str line = lines.items[i];
        // A script that does not compile has a place, but no traceback.
        if (str_starts_with(line, STR("Traceback (most recent call last):")) ||
            (i == 0 && str_starts_with(line, STR("  File \"")))) {
            traceback->start = MIN(traceback->start, i);
            for (traceback->name = i + 1;
                 traceback->name < lines.count && lines.items[traceback->name].data[0] == ' ';)
                traceback->name++;
        }
    }
    return traceback->name < lines.count;
}

static Str innermost_frame(Str message) {
    Str frame = STR("");
    for (Str line; str_next(&message, '\n', &line);) {
        str_skip(&line, "INTERNALERROR>"); // as pytest prints the error of a plug-in
        frame = str_starts_with(str_trim(line), STR("File \"")) ? line : frame;
    }
    return frame;
}

// A SyntaxError may also be about data, as from eval.
static bool stops_loading(Str type, Str errors) {
    Str place = innermost_frame(errors);
    if (str_is_one_of(type, "SyntaxError IndentationError TabError"))
        return place.size && !str_contains(place, STR("\"<")) && !str_contains(place, STR(", in "));
    return str_is(type, "ModuleNotFoundError");
}

static bool is_syntax_error(Str failure) {
    return str_contains_any(failure, "IndentationError|TabError") ||
           (str_contains(failure, STR("SyntaxError")) && str_contains(failure, STR("^")));
}

const LanguageMessages python_messages = {
    .find_traceback = find_traceback,
    .stops_loading = stops_loading,
    .is_syntax_error = is_syntax_error,
    .innermost_frame = innermost_frame,
    .bug_signs = (const char *const[]){"TypeError", "AttributeError", "NameError", "SyntaxError",
                                       "KeyError", "IndexError", "cannot import name", NULL},
    .missing_packages = (const char *const[]){"No module named '?([\\w.]+)",
                                              "No package metadata was found for (\\S+)", NULL},
    .missing_programs =
        (const char *const[]){
            "FileNotFoundError: \\[Errno 2\\] No such file or directory: '([\\w+-]+)'",
            "Command '([\\w.+-]+).* returned non-zero exit status 127", NULL},
    .package_noun = "module",
    .package_remedy =
        "install the project's dependencies, which should provide %s, or activate its environment",
};
