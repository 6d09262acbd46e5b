#include "oracle/load_failures.h"

#include <ctype.h>

enum { MOST_NOTES = 5 };

static void add_notes(Lab *lab, Arena *arena, SetAsides files) {
    Map told = {0};
    array_each (file, &files) {
        if (!map_add(arena, &told, str_of(file->reason)) || told.count > MOST_NOTES)
            continue;
        size_t others = 0;
        array_each (other, &files)
            others += other != file && str_is(str_of(other->reason), file->reason);
        array_push(arena, &lab->hindrances,
                   format(arena, "%s %s, so it was set aside%s.%s", file->name, file->reason,
                          others ? format(arena, ", with %zu more", others) : "", file->remedy));
    }
}

Error *load_failures_set_aside(Lab *lab, Arena *arena) {
    SetAsides files = {0};
    const Outcome *first = NULL;
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++) {
        const Outcome *outcome = &lab->baseline.outcomes[probe];
        if (!outcome->remedy || !lab_was_failing(lab, probe))
            continue;
        first = first ? first : outcome;
        const char *cause = suite_explain(&lab->suite, arena, probe, outcome);
        array_push(arena, &files,
                   (SetAside){lab->suite.probes.items[probe].name,
                              format(arena, "cannot be loaded (%s)", cause),
                              format(arena, " %c%s.", toupper((unsigned char)*outcome->remedy),
                                     outcome->remedy + 1),
                              .fails_anywhere = true});
        array_push(arena, &lab->set_aside, array_last(&files));
        lab_set_aside(lab, probe);
        lab->baseline.failing--;
    }
    if (first && lab_count_failing(lab) == 0 && lab->target.config->relations.count == 0)
        return error_new(arena, ERROR_PROJECT, first->remedy,
                         "%s cannot load %s, and no other test fails:\n%.*s", lab->target.title,
                         files.items[0].name, STR_ARG(str_trim(first->output)));
    add_notes(lab, arena, files);
    return NULL;
}
