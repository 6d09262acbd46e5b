// Tests that fail because this machine lacks a variable, a program or a package.
#include "engine/result/notes.h"

#include "os/file.h"
#include "run/missing.h"

enum { MOST_NOTES = 5, LONGEST_FAILURE = 4000, NOT_FOUND_STATUS = 127 };

// The editable files, and the test's own where it can be found.
static Sources code_of(Arena *arena, const EngineRun *run, const Probe *test) {
    Sources code = run->program.originals;
    code.capacity = code.count;
    const char *path = test->file ? path_join(arena, run->request->config->root, test->file) : "";
    Source own = {path};
    if (!file_read(arena, path, SOURCE_SIZE_LIMIT, &own.bytes))
        array_push(arena, &code, own);
    return code;
}

static Missing find_lack(const EngineRun *run, size_t probe) {
    Arena *scratch = arena_new();
    Str failure = session_outcome(run->session, probe)->output;
    failure.size = MIN(failure.size, LONGEST_FAILURE);
    Missing missing = missing_dependency(scratch, failure);
    if (!missing.kind)
        missing = missing_variable(scratch, failure,
                                   code_of(scratch, run, session_probe(run->session, probe)));
    missing.name = missing.kind ? str_terminated(run->arena, str_of(missing.name)) : NULL;
    arena_free(scratch);
    return missing;
}

// A script may well complain of a program that it can do without, and fail for another reason.
static bool is_plainly_uninstalled(Arena *arena, const Outcome *outcome) {
    Str rest = str_trim(outcome->output);
    Str headline = {0};
    str_next(&rest, '\n', &headline);
    MissingKind kind = missing_dependency(arena, headline).kind;
    return kind == MISSING_PACKAGE ||
           (outcome->ending == ENDING_EXIT && outcome->code == NOT_FOUND_STATUS);
}

static void add_notes(EngineRun *run, Strings names, bool are_searched) {
    Arena *arena = run->arena;
    Map told = {0};
    array_each (name, &names) {
        const char *lack = map_get(&run->lacking, str_of(*name));
        if (told.count == MOST_NOTES || !map_add(arena, &told, str_of(lack)))
            continue;
        size_t others = 0;
        array_each (other, &names)
            others += other != name && str_is(str_of(lack), map_get(&run->lacking, str_of(*other)));
        array_push(arena, &run->notes,
                   format(arena, "%s%s fails because %s is missing%s.", *name,
                          others ? format(arena, ", like %zu more,", others) : "", lack,
                          are_searched ? ", so the fault may not be in the code"
                                       : ", so no repair was sought for it"));
    }
}

Error *prerequisites_check(EngineRun *run) {
    Session *session = run->session;
    Arena *arena = run->arena;
    Strings names = {0};
    Missing first = {0};
    size_t uninstalled = 0;
    bool has_other = false;
    for (size_t probe = 0; probe < session_probe_count(session); probe++) {
        const Probe *test = session_probe(session, probe);
        if (!session_was_failing(session, probe))
            continue;
        Missing missing =
            suite_oracle(session_suite(session), probe) ? (Missing){0} : find_lack(run, probe);
        has_other |= !missing.kind && !test->is_plain_only;
        if (!missing.kind)
            continue;
        first = first.kind ? first : missing;
        uninstalled += is_plainly_uninstalled(arena, session_outcome(session, probe));
        map_put(arena, &run->lacking, str_of(test->name), missing_describe(arena, missing));
        array_push(arena, &names, test->name);
    }
    if (uninstalled && uninstalled == session_probe_count(session))
        return error_new(arena, ERROR_PROJECT, missing_remedy(arena, first),
                         "no test can pass: %s fails because %s is missing", names.items[0],
                         missing_describe(arena, first));
    if (has_other)
        session_set_unsearched(session, run->lacking);
    add_notes(run, names, !has_other);
    return NULL;
}
