// What the tests of a history have reached. A test's `reach` holds runs of positions, each as how
// many lines it skips and how many it has.
#include "oracle/history.h"

#include "os/file.h"
#include "store/pack.h"

#include <string.h>

// Moves `run` to the next run of positions that exist.
static bool next_run(const History *history, Unpacker *in, Span *run) {
    size_t room = history->lines.count + 1;
    run->start = run->end + (uint32_t)unpack_below(in, room - run->end);
    run->end = run->start + (uint32_t)unpack_below(in, room - run->start);
    return !in->has_failed;
}

Indexes history_reach(Arena *arena, const History *history, const HistoryTest *test) {
    Indexes lines = {0};
    Unpacker in = {test->reach};
    for (Span run = {0}; next_run(history, &in, &run);)
        for (size_t line = run.start; line < run.end; line++)
            array_push(arena, &lines, line);
    return lines;
}

static void pack_run(Buffer *out, Span run, uint32_t *end) {
    pack_number(out, run.start - *end);
    pack_number(out, run.end - run.start);
    *end = run.end;
}

static int by_position(const void *a, const void *b) {
    return ORDER(*(const size_t *)a, *(const size_t *)b);
}

void history_set_reach(History *history, HistoryTest *test, Indexes lines) {
    array_sort(&lines, by_position);
    Buffer out = {.arena = history->arena};
    uint32_t end = 0;
    for (size_t i = 0; i < lines.count;) {
        Span run = {(uint32_t)lines.items[i], (uint32_t)lines.items[i]};
        for (; i < lines.count && lines.items[i] <= run.end; i++)
            run.end = (uint32_t)lines.items[i] + 1;
        pack_run(&out, run, &end);
    }
    test->reach = buffer_str(&out);
    test->has_reach = true;
    test->is_mapped = false;
}

// The position of what has that identity, which is `next` when it has none yet.
static size_t place(History *history, uint64_t first, uint64_t second, size_t next) {
    const uint64_t identity[] = {first, second};
    const size_t *at = map_get(&history->places, KEY_OF(identity));
    if (!at)
        map_put(history->arena, &history->places, KEY_OF(identity),
                arena_copy(history->arena, &next, sizeof next));
    return at ? *at : next;
}

static void index_places(History *history) {
    for (size_t i = 0; i < history->definitions.count; i++)
        place(history, history->definitions.items[i].key, history->definitions.items[i].hash, i);
    for (size_t i = 0; i < history->lines.count; i++)
        place(history, history->lines.items[i].key, history->lines.items[i].definition, i);
}

Indexes history_add_lines(History *history, const Outline *outline, const Unit *unit) {
    Arena *arena = history->arena;
    Source source = outline->source;
    if (history->places.count == 0)
        index_places(history);
    array_push(
        arena, &history->files,
        (HistoryFile){str_terminated(arena, str_of(source.path)), str_hash(source.bytes, 0)});
    Indexes lines = {0};
    array_each (node, &unit->marked) {
        const Definition *around = outline_running(outline, *node);
        HistoryDefinition definition = {outline_key(source.path, around), around ? around->hash : 0,
                                        history->files.count - 1};
        HistoryLine line = {
            outline_line_key(definition.key, source.bytes, (*node)->span.start),
            place(history, definition.key, definition.hash, history->definitions.count)};
        if (line.definition == history->definitions.count)
            array_push(arena, &history->definitions, definition);
        history->definitions.items[line.definition].file = definition.file;
        array_push(arena, &lines, place(history, line.key, line.definition, history->lines.count));
        if (array_last(&lines) == history->lines.count)
            array_push(arena, &history->lines, line);
    }
    return lines;
}

// `moved` is by position in the old history: one more than the new position, or 0.
typedef struct {
    const History *old;
    History kept;
    size_t *moved_files, *moved_definitions;
} Pruning;

static size_t keep_definition(Pruning *pruning, size_t at) {
    History *kept = &pruning->kept;
    HistoryDefinition definition = pruning->old->definitions.items[at];
    size_t *file = &pruning->moved_files[definition.file];
    if (!*file) {
        array_push(kept->arena, &kept->files, pruning->old->files.items[definition.file]);
        *file = kept->files.count;
    }
    if (!pruning->moved_definitions[at]) {
        definition.file = *file - 1;
        array_push(kept->arena, &kept->definitions, definition);
        pruning->moved_definitions[at] = kept->definitions.count;
    }
    return pruning->moved_definitions[at] - 1;
}

History history_without_unreached(Arena *arena, const History *history) {
    Pruning pruning = {history,
                       {arena, history->config, history->runner},
                       NEW_ARRAY(arena, size_t, history->files.count),
                       NEW_ARRAY(arena, size_t, history->definitions.count)};
    History *kept = &pruning.kept;
    bool *is_reached = NEW_ARRAY(arena, bool, history->lines.count + 1);
    array_each (test, &history->tests) {
        Unpacker in = {test->reach};
        for (Span run = {0}; next_run(history, &in, &run);)
            memset(is_reached + run.start, true, run.end - run.start);
    }
    uint32_t *kept_before = NEW_ARRAY(arena, uint32_t, history->lines.count + 1);
    for (size_t i = 0; i < history->lines.count; i++) {
        HistoryLine line = history->lines.items[i];
        if (is_reached[i])
            array_push(arena, &kept->lines,
                       (HistoryLine){line.key, keep_definition(&pruning, line.definition)});
        kept_before[i + 1] = (uint32_t)kept->lines.count;
    }
    array_append(arena, &kept->tests, history->tests);
    array_each (test, &kept->tests) {
        Unpacker in = {test->reach};
        Buffer out = {.arena = arena};
        uint32_t end = 0;
        for (Span run = {0}; next_run(history, &in, &run);)
            pack_run(&out, (Span){kept_before[run.start], kept_before[run.end]}, &end);
        test->reach = (Str){out.data, out.size};
    }
    return *kept;
}

// The set of each definition's key and hash together, and of the keys of its lines.
static Map parts_of(Arena *arena, Source source) {
    Outline outline = outline_of(arena, source);
    Map parts = {0};
    array_each (definition, &outline.definitions) {
        const uint64_t identity[] = {outline_key(source.path, definition), definition->hash};
        map_add(arena, &parts, KEY_OF(identity));
        Str rest = span_text(source.bytes, definition->span);
        for (Str line; str_next(&rest, '\n', &line);) {
            uint64_t key = outline_line_key(identity[0], source.bytes,
                                            (uint32_t)(line.data - source.bytes.data));
            map_add(arena, &parts, KEY_OF(key));
        }
    }
    return parts;
}

// By line, how much it differs in `other`. NULL when no line can.
static HistoryCloseness *compare_lines(Arena *arena, const History *history, Source other) {
    uint64_t hash = str_hash(other.bytes, 0);
    bool *may_differ = NEW_ARRAY(arena, bool, history->files.count);
    bool may_any_differ = false;
    for (size_t i = 0; i < history->files.count; i++) {
        const HistoryFile *file = &history->files.items[i];
        may_differ[i] = file->hash != hash && strcmp(file->path, other.path) == 0;
        may_any_differ |= may_differ[i];
    }
    if (!may_any_differ)
        return NULL;
    Map parts = parts_of(arena, other);
    HistoryCloseness *by_line = NEW_ARRAY(arena, HistoryCloseness, history->lines.count);
    for (size_t i = 0; i < history->lines.count; i++) {
        const HistoryLine *line = &history->lines.items[i];
        const HistoryDefinition *definition = &history->definitions.items[line->definition];
        const uint64_t identity[] = {definition->key, definition->hash};
        if (may_differ[definition->file] && !map_get(&parts, KEY_OF(identity)))
            by_line[i] = map_get(&parts, KEY_OF(line->key)) ? HISTORY_IN_FUNCTION : HISTORY_ON_LINE;
    }
    return by_line;
}

void history_compare(const History *history, Source other, HistoryCloseness *closeness) {
    Arena *scratch = arena_new();
    const HistoryCloseness *by_line = compare_lines(scratch, history, other);
    for (size_t test = 0; by_line && test < history->tests.count; test++) {
        Unpacker in = {history->tests.items[test].reach};
        for (Span run = {0}; next_run(history, &in, &run);)
            for (size_t line = run.start; line < run.end; line++)
                closeness[test] = MAX(closeness[test], by_line[line]);
    }
    arena_free(scratch);
}

HistoryCloseness *history_compare_disk(Arena *arena, const History *history) {
    HistoryCloseness *closeness = NEW_ARRAY(arena, HistoryCloseness, history->tests.count);
    Arena *scratch = arena_new();
    Map seen = {0};
    array_each (file, &history->files) {
        if (!map_add(arena, &seen, str_of(file->path)))
            continue;
        arena_reset(scratch);
        Source source = {file->path};
        if (file_read(scratch, path_join(scratch, history->config->root, file->path),
                      SOURCE_SIZE_LIMIT, &source.bytes))
            source.bytes = (Str){0};
        history_compare(history, source, closeness);
    }
    arena_free(scratch);
    return closeness;
}
