// The part of a Language table that reads what the language's compilers and interpreters print. The
// language of a message is seldom known, so a reader asks each in turn. Any field may be NULL, and
// a list ends in NULL.
#pragma once

#include "base/str.h"

// By their indexes, the line with which a traceback starts and the one that names the exception.
typedef struct {
    size_t start, name;
} MessageTraceback;

// What one line of a build's log says.
typedef struct {
    Str undeclared; // the name that the compiler does not know, or empty
    Str undefined;  // the name that the linker does not find, or empty
    bool is_aside;  // the place that it names is not at fault
} MessageBuildLine;

typedef struct LanguageMessages {
    // Finds the traceback of the exception that a program died of, in the lines of its stderr.
    bool (*find_traceback)(Strs lines, MessageTraceback *traceback);
    // Whether such an exception kept the program from starting, as a syntax error does.
    bool (*stops_loading)(Str type, Str errors);
    // Whether a test's failure shows that some file does not parse.
    bool (*is_syntax_error)(Str failure);
    // The line of the innermost frame in the first stack of a message; empty when it has none.
    Str (*innermost_frame)(Str message);
    // Each shows a bug in the code of that frame, rather than an error that it only passed on.
    const char *const *bug_signs;

    // Patterns that capture the name of a package, or of a program, that is not installed.
    const char *const *missing_packages, *const *missing_programs;
    const char *package_noun;   // as in "module"
    const char *package_remedy; // a hint, with %s for the name

    // A line of a build's log that holds one of these is an error.
    const char *const *build_errors;
    // Fills in what it can read.
    void (*read_build_line)(Str line, MessageBuildLine *read);
} LanguageMessages;

// Whether the text holds one of a list of signs, which may be NULL.
static inline bool message_has_any(Str text, const char *const *signs) {
    while (signs && *signs && !str_contains(text, str_of(*signs)))
        signs++;
    return signs && *signs;
}
