#include "run/results/reports.h"

#include <string.h>

bool reports_want(const Config *config, const char *name) {
    array_each (pattern, &config->test_patterns)
        if (strstr(name, *pattern))
            return true;
    return config->test_patterns.count == 0;
}

const char *reports_unique_name(Arena *arena, Map *taken, const char *name, const char *before,
                                const char *after) {
    const char *unique = name;
    for (size_t count = 2; !map_add(arena, taken, str_of(unique)); count++)
        unique = format(arena, "%s%s%zu%s", name, before, count, after);
    return unique;
}

void reports_add(Arena *arena, const PlainRun *run, Report report, bool is_skipped,
                 Reports *reports) {
    Reports *list = is_skipped ? run->skipped : reports;
    if (list)
        array_push(arena, list, report);
}

void reports_note(Arena *arena, const PlainRun *run, const char *note) {
    if (run->notes)
        array_push(arena, run->notes, note);
}

bool reports_have_failure(const Reports *reports) {
    array_each (report, reports)
        if (!outcome_succeeded(&report->outcome))
            return true;
    return false;
}

Str reports_exception_line(Str log) {
    for (Str line; str_next(&log, '\n', &line);)
        if (str_contains_any(line, "Error: |Error ["))
            return str_trim(line);
    return STR("");
}

Error *reports_stopped(Arena *arena) {
    return error_new(arena, ERROR_STOPPED, "give it a larger --budget",
                     "darn was stopped while the tests ran");
}
