// The test map in the project's history. What each test reaches is there for every command. The
// history's `map` adds what selection needs in order to go on from there: the code for which the
// map was true, as outlines, and the other files, the environment and the installed packages of
// that time.
#include "engine/live/private.h"
#include "engine/live/select.h"

#include "oracle/history.h"
#include "store/pack.h"
#include "store/store.h"

#include <string.h>

// Other commands change the history's tests, and then `map` no longer describes them.
static uint64_t hash_of_tests(const History *history) {
    uint64_t hash = 0;
    array_each (test, &history->tests)
        hash = str_hash(str_of(test->probe.name), hash + test->verdict);
    return hash;
}

static bool exists(const LiveDocument *document) {
    return document->selected->outline.source.bytes.data != NULL;
}

// Which documents there are, and which of them may be edited.
static uint64_t hash_of_documents(const LiveTexts *texts) {
    uint64_t hash = 0;
    array_each (document, &texts->documents)
        if (exists(*document))
            hash = str_hash(str_of((*document)->path), hash + (*document)->is_editable);
    return hash;
}

static bool is_other_file(const LiveTexts *texts, const SnapshotEntry *file) {
    return file->facts.is_regular && !map_get(&texts->by_path, str_of(file->path));
}

static void write_definition(const Definition *definition, Buffer *out) {
    pack_number(out, definition->kind);
    pack_string(out, definition->name);
    pack_bytes(out, definition->word);
    pack_number(out, definition->hash);
    pack_number(out, definition->outward_hash);
    pack_number(out, definition->is_member);
    pack_number(out, definition->is_inert);
    pack_number(out, definition->also_defines.count);
    array_each (name, &definition->also_defines)
        pack_bytes(out, *name);
}

static Definition read_definition(Arena *arena, Unpacker *in) {
    Definition definition = {(DefinitionKind)unpack_below(in, DEFINITION_OTHER + 1)};
    definition.name = unpack_string(in);
    definition.word = unpack_bytes(in);
    definition.hash = unpack_number(in);
    definition.outward_hash = unpack_number(in);
    definition.is_member = unpack_below(in, 2) && definition.name;
    definition.is_inert = unpack_below(in, 2);
    for (size_t left = unpack_count(in); left && !in->has_failed; left--)
        array_push(arena, &definition.also_defines, unpack_bytes(in));
    return definition;
}

// Empty when the map may lack tests.
static Str describe(const LiveProject *project, const History *history) {
    const LiveTexts *texts = &project->texts;
    Buffer out = {.arena = history->arena};
    pack_number(&out, project->surroundings);
    pack_number(&out, hash_of_tests(history));
    pack_number(&out, hash_of_documents(texts));
    array_each (each, &texts->documents) {
        const Outline *outline = &(*each)->selected->outline;
        if ((*each)->needs_discovery)
            return STR("");
        if (exists(*each))
            pack_number(&out, outline->definitions.count);
        array_each (definition, &outline->definitions) {
            write_definition(definition, &out);
            pack_number(&out, definition_flags_get(&project->seen_flags,
                                                   definition_key(*each, definition)));
        }
    }
    array_each (file, &texts->snapshot.entries) {
        if (!is_other_file(texts, file))
            continue;
        pack_bytes(&out, str_of(file->path));
        pack_number(&out, snapshot_hash_facts(file->facts, false, 0));
    }
    return project->config.test_patterns.count ? STR("") : buffer_str(&out);
}

// By a statement's key, its position in the history's lines.
static Map add_lines(History *history, const LiveTexts *texts) {
    Map positions = {0};
    array_each (each, &texts->documents) {
        DocumentState *state = (*each)->selected;
        const Unit *unit = (*each)->is_editable ? texts_unit(texts, state) : NULL;
        Indexes lines = unit ? history_add_lines(history, &state->outline, unit) : (Indexes){0};
        array_each (line, &lines)
            map_put(history->arena, &positions, KEY_OF(history->lines.items[*line].key), line);
    }
    return positions;
}

// With `is_own`, what the history has mapped is what this session stored or resumed.
static void add_reach(History *history, const LiveProject *project, bool is_own) {
    Map positions = {0};
    Indexes lines = {0};
    for (size_t probe = 0; probe < project->map.probes.count; probe++) {
        const TestEntry *entry = &project->map.tests[probe];
        HistoryTest *test = history_find(history, project->map.probes.items[probe].name);
        if (!test)
            continue;
        if (entry->is_mapped && !(is_own && test->is_mapped)) {
            positions = positions.count ? positions : add_lines(history, &project->texts);
            lines.count = 0;
            array_each (key, &entry->reached) {
                const size_t *line = map_get(&positions, KEY_OF(*key));
                if (line)
                    array_push(history->arena, &lines, *line);
            }
            history_set_reach(history, test, lines);
        }
        test->is_mapped = entry->is_mapped;
        test->is_opaque = entry->is_opaque;
        test->verdict = entry->is_missing ? VERDICT_BROKEN : test->verdict;
    }
}

void live_remember(LiveRun *run) {
    LiveProject *project = run->project;
    Arena *arena = arena_new();
    if (store_of_user(arena).folder && session_runner(run->session)->runs_tests) {
        History history = history_load(arena, &project->config);
        // A search sets aside the tests that take no part in it.
        test_map_restore(&project->map, run->arena, run->session);
        history_add_baseline(&history, run->session, project->config.test_patterns.count == 0);
        add_reach(&history, project,
                  history.map.size && str_hash(history.map, 0) == project->stored_map);
        history.map = describe(project, &history);
        project->stored_map = str_hash(history.map, 0);
        history_save(&history);
    }
    arena_free(arena);
}

static void recall(const History *history, const HistoryTest *test, Arena *arena,
                   TestEntry *entry) {
    Arena *scratch = arena_new();
    Indexes lines = history_reach(scratch, history, test);
    size_t last = SIZE_MAX;
    array_each (at, &lines) {
        const HistoryLine *line = &history->lines.items[*at];
        array_push(arena, &entry->reached, line->key);
        if (line->definition != last)
            array_push(arena, &entry->reached, history->definitions.items[line->definition].key);
        last = line->definition;
    }
    test_entry_sort_reached(entry);
    arena_free(scratch);
}

void live_recall_reach(LiveRun *run) {
    TestMap *map = &run->project->map;
    Arena *scratch = arena_new();
    History history = history_load(scratch, &run->project->config);
    for (size_t probe = 0; probe < map->probes.count; probe++) {
        const HistoryTest *test = history_find(&history, map->probes.items[probe].name);
        if (test)
            recall(&history, test, map->arena, &map->tests[probe]);
    }
    arena_free(scratch);
}

// Cases, and tests with a host, have probes that the history cannot give.
static bool has_all_probes(const LiveRun *run, const History *history) {
    const Config *config = &run->project->config;
    array_each (test, &history->tests)
        if (test->has_host || test->verdict == VERDICT_BROKEN)
            return false;
    return history->tests.count && !session_spare_lane(run->session) &&
           config->test_patterns.count == 0 &&
           strcmp(history->runner, session_target(run->session)->title) == 0;
}

static DocumentEdits read_outlines(LiveRun *run, Unpacker *in, DefinitionFlags *seen_flags) {
    DocumentEdits edits = {0};
    array_each (document, &run->project->texts.documents) {
        Outline *before = NEW(run->arena, Outline);
        for (size_t left = exists(*document) ? unpack_count(in) : 0; left && !in->has_failed;
             left--) {
            Definition definition = read_definition(run->arena, in);
            array_push(run->arena, &before->definitions, definition);
            definition_flags_add(seen_flags, definition_key(*document, &definition),
                                 (unsigned)unpack_number(in));
        }
        array_push(run->arena, &edits, (DocumentEdit){*document, before});
    }
    return edits;
}

// Whether no file has been made, changed or removed that is no document and that a test may read.
static bool has_same_files(const LiveTexts *texts, Arena *arena, Unpacker *in) {
    Map known = {0};
    while (in->rest.size) {
        const char *path = unpack_bytes(in).data;
        uint64_t hash = unpack_number(in);
        const SnapshotEntry *file = snapshot_file(&texts->snapshot, path);
        map_add(arena, &known, str_of(path));
        if ((!file || snapshot_hash_facts(file->facts, false, 0) != hash) &&
            texts_depends_on(texts, arena, path))
            return false;
    }
    array_each (file, &texts->snapshot.entries)
        if (is_other_file(texts, file) && !map_get(&known, str_of(file->path)) &&
            texts_depends_on(texts, arena, file->path))
            return false;
    return !in->has_failed;
}

static TestMap map_of(const History *history, LiveGraph *graph) {
    TestMap map = test_map_new(history->tests.count);
    array_each (test, &history->tests) {
        TestEntry *entry = test_map_add(&map, graph, test->probe);
        entry->judgement.verdict = test->verdict;
        entry->seconds = test->seconds;
        entry->is_mapped = test->is_mapped;
        entry->is_opaque = test->is_opaque;
        recall(history, test, map.arena, entry);
    }
    return map;
}

bool live_resume(LiveRun *run) {
    LiveProject *project = run->project;
    History history = history_load(run->arena, &project->config);
    Unpacker in = {history.map};
    if (!has_all_probes(run, &history) || unpack_number(&in) != project->surroundings ||
        unpack_number(&in) != hash_of_tests(&history) ||
        unpack_number(&in) != hash_of_documents(&project->texts))
        return false;
    DefinitionFlags seen_flags = {project->arena};
    DocumentEdits edits = read_outlines(run, &in, &seen_flags);
    if (!has_same_files(&project->texts, run->arena, &in))
        return false;
    // The caller may add documents, which the run's graph must not have counted yet.
    LiveGraph graph = {run->arena, &project->texts};
    project->seen_flags = seen_flags;
    project->map = map_of(&history, &graph);
    project->stored_map = str_hash(history.map, 0);
    select_tests(&graph, &project->seen_flags, edits, &project->map, &(TestSelection){0});
    run->has_run = NEW_ARRAY(run->arena, bool, project->map.probes.count);
    test_map_restore(&project->map, run->arena, run->session);
    return true;
}
