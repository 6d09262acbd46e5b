#include "repair/search/screen.h"

#include "project/changeset.h"
#include "repair/search/reaching.h"

#include <string.h>

enum { MOST_TEXTS = 16 };

void screen_add_test(Arena *arena, const Session *session, size_t probe, Sources files,
                     Strs *texts) {
    const Case *item = suite_case(session_suite(session), probe);
    const char *path = session_probe(session, probe)->file;
    Str text = {0};
    if (texts->count >= MOST_TEXTS)
        return;
    if (item) {
        array_push(arena, texts, item->input);
        array_push(arena, texts, item->expected);
    } else if (path && !overlay_read(arena, session_config(session)->root, files, path, &text)) {
        array_push(arena, texts, text);
    }
}

static Strs failing_texts(Arena *arena, const Session *session) {
    Strs texts = {0};
    Map files = {0};
    for (size_t probe = 0; probe < session_probe_count(session); probe++) {
        const char *file = session_probe(session, probe)->file;
        if (session_was_failing(session, probe) && (!file || map_add(arena, &files, str_of(file))))
            screen_add_test(arena, session, probe, session_target(session)->unsaved, &texts);
    }
    return texts;
}

static bool removes_recent_code(Arena *arena, const Screen *screen, const Program *program,
                                Flaw flaw) {
    if (!flaw.path)
        return false;
    if (screen->is_recent && screen->is_recent(screen->context, flaw.path, flaw.removed))
        return true;
    array_each (original, &program->originals) {
        if (!screen->focus || strcmp(original->path, flaw.path) != 0)
            continue;
        VersionStep step = {original, {&(Splice){flaw.removed}, 1}};
        Indexes marks = reaching_marks(arena, program, &step);
        array_each (mark, &marks)
            if (screen->focus[*mark] == FOCUS_STATEMENT)
                return true;
    }
    return false;
}

static void release(void *arena) {
    arena_free(arena);
}

const Screening *screen_version(Arena *arena, Screen *screen, const Session *session,
                                const Program *program, const Version *version) {
    uint64_t hash = version_hash(version);
    Screening *screening = map_get(&screen->screenings, KEY_OF(hash));
    if (screening)
        return screening;
    if (screen->screenings.count == 0)
        screen->tests = failing_texts(arena, session);
    screening = NEW(arena, Screening);
    map_put(arena, &screen->screenings, KEY_OF(hash), screening);
    Arena *parsed = arena_new();
    Units units;
    bool is_parsed = !program_units(program, parsed, version, &units);
    Flaw flaw = is_parsed ? flaw_find(arena, program->units, units, screen->tests) : (Flaw){0};
    if (!removes_recent_code(parsed, screen, program, flaw))
        screening->flaw = flaw;
    if (is_parsed && !screening->flaw.kind) {
        screening->units = units;
        arena_own(arena, parsed, release);
    } else {
        arena_free(parsed);
    }
    return screening;
}
