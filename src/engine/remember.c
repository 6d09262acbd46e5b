#include "engine/remember.h"

#include "oracle/history.h"
#include "repair/program.h"
#include "store/store.h"

enum { WORD_BITS = 64 };

static bool has_mark(const uint64_t *bits, size_t mark) {
    return bits[mark / WORD_BITS] >> (mark % WORD_BITS) & 1;
}

// By mark, its position in the history's lines. A unit that no test reaches is not outlined.
static size_t *add_lines(History *history, Units units, const Spectrum *spectrum) {
    Arena *scratch = arena_new();
    size_t *lines = NEW_ARRAY(history->arena, size_t, spectrum->marks);
    uint64_t *reached = NEW_ARRAY(history->arena, uint64_t, spectrum->marks / WORD_BITS + 1);
    for (size_t probe = 0; probe < spectrum->probes; probe++)
        for (size_t i = 0; i * WORD_BITS < spectrum->marks; i++)
            reached[i] |= spectrum->profiles[probe].reached[i];
    size_t end = 0;
    array_each (unit, &units) {
        size_t start = end;
        end += (*unit)->marked.count;
        size_t mark = start;
        while (mark < end && !has_mark(reached, mark))
            mark++;
        if (mark == end)
            continue;
        arena_reset(scratch);
        Outline outline = outline_of(scratch, (*unit)->source);
        Indexes added = history_add_lines(history, &outline, *unit);
        array_each (line, &added)
            lines[start++] = *line;
    }
    arena_free(scratch);
    return lines;
}

static void add_reach(History *history, const Session *session, Units units,
                      const Spectrum *spectrum) {
    const size_t *lines = add_lines(history, units, spectrum);
    // A passing test may then run files that report nothing.
    bool is_partial = program_is_partial(units);
    Indexes reached = {0};
    for (size_t probe = 0; probe < spectrum->probes; probe++) {
        HistoryTest *test = history_find(history, session_probe(session, probe)->name);
        if (!test || spectrum->profiles[probe].covered == 0 ||
            (is_partial && !session_was_failing(session, probe)))
            continue;
        reached.count = 0;
        for (size_t mark = 0; mark < spectrum->marks; mark++)
            if (has_mark(spectrum->profiles[probe].reached, mark))
                array_push(history->arena, &reached, lines[mark]);
        history_set_reach(history, test, reached);
    }
}

void engine_remember(const Session *session, Units units, const Spectrum *spectrum, bool is_whole) {
    const Config *config = session_config(session);
    Arena *arena = arena_new();
    if (store_of_user(arena).folder && session_runner(session)->runs_tests &&
        session_target(session)->unsaved.count == 0 &&
        session_baseline(session)->build.files.count == 0) {
        History history = history_load(arena, config);
        history_add_baseline(&history, session, is_whole && config->test_patterns.count == 0);
        if (spectrum && !spectrum->failure)
            add_reach(&history, session, units, spectrum);
        history_save(&history);
    }
    arena_free(arena);
}
