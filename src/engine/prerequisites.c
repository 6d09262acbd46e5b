#include "engine/prerequisites.h"

#include "os/file.h"
#include "run/missing.h"

enum { MOST_NOTES = 5, LONGEST_FAILURE = 4000 };

// The editable files, and the test's own where it can be found.
static Sources code_of(Arena *arena, const Study *study, const Probe *test) {
    Sources code = study->program.originals;
    code.capacity = code.count;
    const char *path = test->file ? path_join(arena, study->request->config->root, test->file) : "";
    Source own = {path};
    if (!file_read(arena, path, SOURCE_SIZE_LIMIT, &own.bytes))
        array_push(arena, &code, own);
    return code;
}

// As in "the program git", or NULL.
static const char *find_lack(const Study *study, size_t probe) {
    Arena *scratch = arena_new();
    Str failure = study->lab.baseline.outcomes[probe].output;
    failure.size = MIN(failure.size, LONGEST_FAILURE);
    Missing missing = missing_dependency(scratch, failure);
    if (!missing.kind)
        missing = missing_variable(scratch, failure,
                                   code_of(scratch, study, &study->lab.suite.probes.items[probe]));
    const char *lack = missing.kind ? missing_describe(study->arena, missing) : NULL;
    arena_free(scratch);
    return lack;
}

static void add_notes(Study *study, Strings names, bool are_searched) {
    Arena *arena = study->arena;
    Map told = {0};
    array_each (name, &names) {
        const char *lack = map_get(&study->lacking, str_of(*name));
        if (told.count == MOST_NOTES || !map_add(arena, &told, str_of(lack)))
            continue;
        size_t others = 0;
        array_each (other, &names)
            others +=
                other != name && str_is(str_of(lack), map_get(&study->lacking, str_of(*other)));
        array_push(arena, &study->notes,
                   format(arena, "%s%s fails because %s is missing%s.", *name,
                          others ? format(arena, ", like %zu more,", others) : "", lack,
                          are_searched ? ", so the fault may not be in the code"
                                       : ", so no repair was sought for it"));
    }
}

void prerequisites_check(Study *study) {
    Lab *lab = &study->lab;
    Strings names = {0};
    bool has_other = false;
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++) {
        const Probe *test = &lab->suite.probes.items[probe];
        if (!lab_was_failing(lab, probe))
            continue;
        const char *lack = suite_duty(&lab->suite, probe) ? NULL : find_lack(study, probe);
        has_other |= !lack && !test->is_plain_only;
        if (!lack)
            continue;
        map_put(study->arena, &study->lacking, str_of(test->name), lack);
        array_push(study->arena, &names, test->name);
    }
    if (has_other)
        lab->unsearched = study->lacking;
    add_notes(study, names, !has_other);
}
