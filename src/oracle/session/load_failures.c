#include "oracle/session/load_failures.h"
#include "oracle/session/private.h"

#include <ctype.h>

enum { MOST_NOTES = 5 };

static void add_notes(Session *session, Arena *arena, SetAsides files) {
    Map told = {0};
    array_each (file, &files) {
        if (!map_add(arena, &told, str_of(file->reason)) || told.count > MOST_NOTES)
            continue;
        size_t others = 0;
        array_each (other, &files)
            others += other != file && str_is(str_of(other->reason), file->reason);
        array_push(arena, &session->denial_notes,
                   format(arena, "%s %s, so it was set aside%s.%s", file->name, file->reason,
                          others ? format(arena, ", with %zu more", others) : "", file->remedy));
    }
}

Error *load_failures_set_aside(Session *session, Arena *arena) {
    SetAsides files = {0};
    const Outcome *first = NULL;
    for (size_t probe = 0; probe < session_probe_count(session); probe++) {
        const Outcome *outcome = session_outcome(session, probe);
        if (!outcome->remedy || !session_was_failing(session, probe))
            continue;
        first = first ? first : outcome;
        const char *cause = suite_explain(session_suite(session), arena, probe, outcome);
        array_push(arena, &files,
                   (SetAside){session_probe(session, probe)->name,
                              format(arena, "cannot be loaded (%s)", cause),
                              format(arena, " %c%s.", toupper((unsigned char)*outcome->remedy),
                                     outcome->remedy + 1),
                              .fails_anywhere = true});
        array_push(arena, &session->set_aside, array_last(&files));
        session_set_aside(session, probe);
        session->baseline.failing--;
    }
    if (first && session_count_failing(session) == 0 &&
        session_config(session)->relations.count == 0)
        return error_new(arena, ERROR_PROJECT, first->remedy,
                         "%s cannot load %s, and no other test fails:\n%.*s",
                         session_target(session)->title, files.items[0].name,
                         STR_ARG(str_trim(first->output)));
    add_notes(session, arena, files);
    return NULL;
}
