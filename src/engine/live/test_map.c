#include "engine/live/test_map.h"

#include "engine/result/title.h"
#include "lang/language.h"

#include <string.h>

enum { LONGEST_HOW = 300 };

uint64_t definition_key(const LiveDocument *document, const Definition *definition) {
    return outline_key(document->path, definition);
}

uint64_t statement_key(uint64_t definition, const Node *statement) {
    return outline_line_key(definition, statement->unit->source.bytes, statement->span.start);
}

unsigned definition_flags_get(const DefinitionFlags *seen_flags, uint64_t key) {
    const unsigned *flags = map_get(&seen_flags->flags, KEY_OF(key));
    return flags ? *flags : 0;
}

void definition_flags_add(DefinitionFlags *seen_flags, uint64_t key, unsigned flags) {
    unsigned *known = map_get(&seen_flags->flags, KEY_OF(key));
    if (!known)
        map_put(seen_flags->arena, &seen_flags->flags, KEY_OF(key),
                known = NEW(seen_flags->arena, unsigned));
    *known |= flags;
}

static void set_text(Buffer *buffer, Str text) {
    buffer->size = 0;
    buffer_add(buffer, text);
}

bool test_entry_fails(const TestEntry *test) {
    return test->judgement.verdict != VERDICT_PASS && test->judgement.verdict != VERDICT_FLAKY &&
           !test->is_missing;
}

static int by_key(const void *a, const void *b) {
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool test_entry_reaches(const TestEntry *test, uint64_t key) {
    return test->reached.count &&
           bsearch(&key, test->reached.items, test->reached.count, sizeof key, by_key);
}

void test_entry_sort_reached(TestEntry *test) {
    array_sort(&test->reached, by_key);
    size_t kept = 0;
    array_each (key, &test->reached)
        if (kept == 0 || *key != test->reached.items[kept - 1])
            test->reached.items[kept++] = *key;
    test->reached.count = kept;
}

static const char *explain(const Suite *suite, Arena *arena, size_t probe, const Outcome *outcome) {
    const char *how = suite_explain(suite, arena, probe, outcome);
    if (!suite_case(suite, probe) || strcmp(how, "wrong output") != 0)
        return how;
    Str expected = suite_oracle(suite, probe)->normalised;
    Str actual = suite_normalise(suite, arena, outcome->output);
    Str lines[2] = {0};
    while (str_equal(lines[0], lines[1]) && expected.size + actual.size) {
        lines[0] = lines[1] = STR("");
        str_next(&expected, '\n', &lines[0]);
        str_next(&actual, '\n', &lines[1]);
    }
    return format(arena, "expected \"%.*s\", got \"%.*s\"", STR_ARG(lines[0]), STR_ARG(lines[1]));
}

void test_entry_record(TestEntry *test, const Session *session, size_t probe) {
    const Outcome *outcome = session_outcome(session, probe);
    test->judgement = session_baseline(session)->judgements[probe];
    test->has_passed |= test->judgement.verdict == VERDICT_PASS;
    test->is_missing = test->judgement.verdict == VERDICT_FAIL &&
                       session_runner(session)->runs_tests &&
                       str_is(outcome->output, "did not run");
    if (test->is_missing && test->home)
        test->home->needs_discovery = true;
    if (outcome->ending != ENDING_TIMEOUT)
        test->seconds = outcome->seconds;
    test->due = DUE_NOT;
    if (test->judgement.verdict == VERDICT_FLAKY)
        set_text(&test->how, outcome->output);
    if (!test_entry_fails(test))
        return;
    Arena *scratch = arena_new();
    Str how = str_of(explain(session_suite(session), scratch, probe, outcome));
    set_text(&test->how, str_head(how, LONGEST_HOW));
    arena_free(scratch);
}

void test_map_make_due(TestMap *map, size_t probe, TestPriority priority, const char *why) {
    TestEntry *test = &map->tests[probe];
    if (priority <= test->due || (test->is_missing && !test->home))
        return;
    if (why || !test->due)
        set_text(&test->why, str_of(why ? why : ""));
    test->due = priority;
}

static bool is_title_of(Str whole, const Definition *definition) {
    if (!definition->word.size || !str_ends_with(whole, definition->word))
        return false;
    whole.size -= definition->word.size;
    return definition->kind == DEFINITION_TEST
               ? whole.size == 0 || str_ends_with(whole, STR(" > "))
               : definition->kind == DEFINITION_FUNCTION &&
                     (whole.size == 0 || str_ends_with(whole, STR(".")));
}

static bool has_title(const char *title, const Definition *definition) {
    Str whole = str_of(title ? title : "");
    return is_title_of(whole, definition) ||
           (title_take_rank(&whole) > 1 && is_title_of(whole, definition));
}

bool test_map_is_defined_by(const TestMap *map, size_t probe, const Definition *definition) {
    return has_title(map->probes.items[probe].title, definition);
}

static const Definition *find_titled(const LiveDocument *document, const char *title) {
    const Definition *found = NULL;
    array_each (definition, &document->now->outline.definitions)
        if (has_title(title, definition) && (!found || strcmp(definition->name, title) == 0))
            found = definition;
    return found;
}

static LiveDocument *home_of(LiveGraph *graph, const Probe *probe) {
    if (probe->file)
        return graph_find(graph, probe->file);
    array_each (document, &graph->texts->documents)
        if (probe->title && !(*document)->is_editable && find_titled(*document, probe->title))
            return *document;
    return NULL;
}

static const char *copy_text(Arena *arena, const char *text) {
    return text ? str_terminated(arena, str_of(text)) : NULL;
}

static Probe copy_probe(Arena *arena, Probe probe) {
    probe.name = copy_text(arena, probe.name);
    probe.file = copy_text(arena, probe.file);
    probe.title = copy_text(arena, probe.title);
    probe.input = str_copy(arena, probe.input);
    return probe;
}

static TestEntry *add(TestMap *map, Probe probe, const TestEntry *known) {
    Arena *arena = map->arena;
    TestEntry *test = &map->tests[map->probes.count];
    array_push(arena, &map->probes, probe);
    *test = *known;
    test->how = test->why = (Buffer){.arena = arena};
    set_text(&test->how, (Str){known->how.data, known->how.size});
    set_text(&test->why, (Str){known->why.data, known->why.size});
    test->reached = (TestMapKeys){0};
    array_append(arena, &test->reached, known->reached);
    return test;
}

// A new test that fails was broken by the edit that made it, and an unknown first one was not.
void test_map_replace(TestMap *map, Arena *arena, Session *session, LiveGraph *graph,
                      const LiveDocument *only) {
    Probes found = session_suite(session)->probes;
    TestMap next = {arena, .tests = NEW_ARRAY(arena, TestEntry, found.count + map->probes.count)};
    Map known = {0};
    for (size_t i = 0; i < map->probes.count; i++)
        map_put(graph->arena, &known, str_of(map->probes.items[i].name), &map->tests[i]);
    Map taken = {0};
    for (size_t i = 0; i < found.count; i++) {
        const TestEntry *old = map_get(&known, str_of(found.items[i].name));
        TestEntry *test =
            add(&next, found.items[i], old ? old : &(TestEntry){.has_passed = known.count});
        test->home = home_of(graph, &found.items[i]);
        test->is_mapped = false;
        test->has_passed |= suite_made_oracle(session_suite(session), i) != NULL;
        test_entry_record(test, session, i);
        map_add(graph->arena, &taken, str_of(found.items[i].name));
    }
    for (size_t i = 0; only && i < map->probes.count; i++) {
        Probe probe = map->probes.items[i];
        if (map->tests[i].home == only || map_get(&taken, str_of(probe.name)))
            continue;
        add(&next, copy_probe(arena, probe), &map->tests[i]);
    }
    test_map_close(map);
    *map = next;
}

TestMap test_map_new(size_t room) {
    Arena *arena = arena_new();
    return (TestMap){arena, .tests = NEW_ARRAY(arena, TestEntry, room)};
}

TestEntry *test_map_add(TestMap *map, LiveGraph *graph, Probe probe) {
    return add(map, copy_probe(map->arena, probe), &(TestEntry){home_of(graph, &probe)});
}

void test_map_close(TestMap *map) {
    arena_free(map->arena);
    *map = (TestMap){0};
}

void test_map_restore(const TestMap *map, Arena *arena, Session *session) {
    session_set_probes(session, arena, map->probes);
    for (size_t probe = 0; probe < map->probes.count; probe++) {
        const TestEntry *test = &map->tests[probe];
        session_record(session, probe, &(Outcome){.seconds = test->seconds}, test->judgement);
    }
}

// A title that is put together at run time is in no outline, but its group's may be in the text.
// The text also tells apart tests that share a title.
static Span span_of_title(const LiveDocument *home, const char *title) {
    const Definition *definition = find_titled(home, title);
    size_t namesakes = 0;
    array_each (each, &home->now->outline.definitions)
        namesakes += each->kind == DEFINITION_TEST && has_title(title, each);
    return definition && namesakes <= 1 ? definition->name_span
                                        : title_find(home->now->outline.source.bytes, title);
}

static void locate(const LiveTexts *texts, const LiveDocument *home, const char *title,
                   Failure *failure) {
    const Config *config = texts->target->config;
    const char *subject =
        config->programs.count ? config->programs.items[0] : config->function_file;
    if (!home && subject) {
        const Language *language = language_of(subject);
        home = map_get(&texts->by_path, str_of(subject));
        title = config->function_name ? config->function_name
                : language            ? language->idioms.entry_points
                                      : "";
    }
    if (!home || !home->now->outline.source.bytes.data)
        return;
    failure->file = home->path;
    failure->text = home->now->outline.source.bytes;
    failure->is_buffer = home->is_buffer;
    failure->span = span_of_title(home, title);
    Span line = text_line_at(failure->text, failure->span.start);
    failure->span.end = failure->span.end ? MIN(failure->span.end, line.end) : line.end;
    failure->line = text_line_number(failure->text, failure->span.start);
}

Failures test_map_failures(const TestMap *map, Arena *arena, const LiveTexts *texts) {
    Failures failures = {0};
    Map names = {0};
    for (size_t probe = 0; probe < map->probes.count; probe++) {
        const TestEntry *test = &map->tests[probe];
        if (!test_entry_fails(test) ||
            !map_add(arena, &names, str_of(map->probes.items[probe].name)))
            continue;
        Failure failure = {copy_text(arena, map->probes.items[probe].name),
                           str_terminated(arena, (Str){test->how.data, test->how.size})};
        locate(texts, test->home, map->probes.items[probe].title, &failure);
        array_push(arena, &failures, failure);
    }
    return failures;
}

SetAsides test_map_set_aside(const TestMap *map, Arena *arena) {
    SetAsides tests = {0};
    for (size_t probe = 0; probe < map->probes.count; probe++) {
        const TestEntry *test = &map->tests[probe];
        if (test->judgement.verdict == VERDICT_FLAKY)
            array_push(arena, &tests,
                       (SetAside){copy_text(arena, map->probes.items[probe].name),
                                  str_terminated(arena, (Str){test->how.data, test->how.size}),
                                  ""});
    }
    return tests;
}
