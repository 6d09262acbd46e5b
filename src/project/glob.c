#include "project/glob.h"

#include "base/str.h"

#include <fnmatch.h>
#include <stdio.h>

enum { NAME_SIZE = 1024 };

static bool next_name(Str *rest, Str *name) {
    while (str_next(rest, '/', name))
        if (name->size && !str_is(*name, "."))
            return true;
    return false;
}

static bool name_matches(Str pattern, Str name) {
    if (str_equal(pattern, name))
        return true;
    char pattern_string[NAME_SIZE];
    char name_string[NAME_SIZE];
    return snprintf(pattern_string, NAME_SIZE, "%.*s", STR_ARG(pattern)) < NAME_SIZE &&
           snprintf(name_string, NAME_SIZE, "%.*s", STR_ARG(name)) < NAME_SIZE &&
           fnmatch(pattern_string, name_string, 0) == 0;
}

bool glob_matches(const char *pattern, const char *path) {
    Str patterns = str_of(pattern);
    Str names = str_of(path);
    // Only the last `**` need ever take more names, so the time is at most quadratic.
    bool can_retry = false;
    Str retry_patterns = {0};
    Str retry_names = {0};
    for (Str wanted, name; next_name(&patterns, &wanted);) {
        if (str_is(wanted, "**")) {
            can_retry = true;
            retry_patterns = patterns;
            retry_names = names;
        } else if (!next_name(&names, &name) || !name_matches(wanted, name)) {
            if (!can_retry || !next_name(&retry_names, &name))
                return false;
            patterns = retry_patterns;
            names = retry_names;
        }
    }
    return true;
}
