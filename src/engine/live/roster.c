#include "engine/live/roster.h"

#include "engine/title.h"
#include "lang/language.h"

#include <string.h>

enum { LONGEST_HOW = 300 };

uint64_t definition_key(const Document *document, const Definition *definition) {
    return str_hash(str_of(definition && definition->name ? definition->name : ""),
                    str_hash(str_of(document->path), 0));
}

uint64_t statement_key(uint64_t definition, const Node *statement) {
    Str rest = statement->text;
    Str line = {0};
    str_next(&rest, '\n', &line);
    return str_hash(line, definition);
}

unsigned sightings_get(const Sightings *sightings, uint64_t key) {
    const unsigned *flags = map_get(&sightings->flags, KEY_OF(key));
    return flags ? *flags : 0;
}

void sightings_add(Sightings *sightings, uint64_t key, unsigned flags) {
    unsigned *known = map_get(&sightings->flags, KEY_OF(key));
    if (!known)
        map_put(sightings->arena, &sightings->flags, KEY_OF(key),
                known = NEW(sightings->arena, unsigned));
    *known |= flags;
}

static void set_text(Buffer *buffer, Str text) {
    buffer->size = 0;
    buffer_add(buffer, text);
}

bool enrolled_fails(const Enrolled *test) {
    return test->judgement.verdict != VERDICT_PASS && test->judgement.verdict != VERDICT_FLAKY &&
           !test->is_missing;
}

static int by_key(const void *a, const void *b) {
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool enrolled_reaches(const Enrolled *test, uint64_t key) {
    return test->reached.count &&
           bsearch(&key, test->reached.items, test->reached.count, sizeof key, by_key);
}

void enrolled_settle_reached(Enrolled *test) {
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
    Str expected = suite_duty(suite, probe)->essence;
    Str actual = suite_essence(suite, arena, outcome->output);
    Str lines[2] = {0};
    while (str_equal(lines[0], lines[1]) && expected.size + actual.size) {
        lines[0] = lines[1] = STR("");
        str_next(&expected, '\n', &lines[0]);
        str_next(&actual, '\n', &lines[1]);
    }
    return format(arena, "expected \"%.*s\", got \"%.*s\"", STR_ARG(lines[0]), STR_ARG(lines[1]));
}

static void record(Enrolled *test, const Session *session, size_t probe) {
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
    test->due = NEAR_NOT;
    if (test->judgement.verdict == VERDICT_FLAKY)
        set_text(&test->how, outcome->output);
    if (!enrolled_fails(test))
        return;
    Arena *scratch = arena_new();
    Str how = str_of(explain(session_suite(session), scratch, probe, outcome));
    set_text(&test->how, str_head(how, LONGEST_HOW));
    arena_free(scratch);
}

void roster_record(Roster *roster, const Session *session, size_t probe) {
    record(&roster->tests[probe], session, probe);
}

void roster_make_due(Roster *roster, size_t probe, Nearness nearness, const char *why) {
    Enrolled *test = &roster->tests[probe];
    if (nearness <= test->due || (test->is_missing && !test->home))
        return;
    if (why || !test->due)
        set_text(&test->why, str_of(why ? why : ""));
    test->due = nearness;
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

bool roster_is_defined_by(const Roster *roster, size_t probe, const Definition *definition) {
    return has_title(roster->probes.items[probe].title, definition);
}

static const Definition *find_titled(const Document *document, const char *title) {
    const Definition *found = NULL;
    array_each (definition, &document->now->outline.definitions)
        if (has_title(title, definition) && (!found || strcmp(definition->name, title) == 0))
            found = definition;
    return found;
}

static Document *home_of(Graph *graph, const Probe *probe) {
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

static Enrolled *add(Roster *roster, Probe probe, const Enrolled *known) {
    Arena *arena = roster->arena;
    Enrolled *test = &roster->tests[roster->probes.count];
    array_push(arena, &roster->probes, probe);
    *test = *known;
    test->how = test->why = (Buffer){.arena = arena};
    set_text(&test->how, (Str){known->how.data, known->how.size});
    set_text(&test->why, (Str){known->why.data, known->why.size});
    test->reached = (Keys){0};
    array_append(arena, &test->reached, known->reached);
    return test;
}

// A new test that fails was broken by the edit that made it, and an unknown first one was not.
void roster_replace(Roster *roster, Arena *arena, Session *session, Graph *graph,
                    const Document *only) {
    Probes found = session_suite(session)->probes;
    Roster next = {arena, .tests = NEW_ARRAY(arena, Enrolled, found.count + roster->probes.count)};
    Map known = {0};
    for (size_t i = 0; i < roster->probes.count; i++)
        map_put(graph->arena, &known, str_of(roster->probes.items[i].name), &roster->tests[i]);
    Map taken = {0};
    for (size_t i = 0; i < found.count; i++) {
        const Enrolled *old = map_get(&known, str_of(found.items[i].name));
        Enrolled *test =
            add(&next, found.items[i], old ? old : &(Enrolled){.has_passed = known.count});
        test->home = home_of(graph, &found.items[i]);
        test->is_mapped = false;
        test->has_passed |= suite_made_duty(session_suite(session), i) != NULL;
        record(test, session, i);
        map_add(graph->arena, &taken, str_of(found.items[i].name));
    }
    for (size_t i = 0; only && i < roster->probes.count; i++) {
        Probe probe = roster->probes.items[i];
        if (roster->tests[i].home == only || map_get(&taken, str_of(probe.name)))
            continue;
        probe.name = copy_text(arena, probe.name);
        probe.file = copy_text(arena, probe.file);
        probe.title = copy_text(arena, probe.title);
        probe.input = str_copy(arena, probe.input);
        add(&next, probe, &roster->tests[i]);
    }
    roster_close(roster);
    *roster = next;
}

void roster_close(Roster *roster) {
    if (roster->arena)
        arena_free(roster->arena);
    *roster = (Roster){0};
}

void roster_lend(const Roster *roster, Arena *arena, Session *session) {
    session_set_probes(session, arena, roster->probes);
    for (size_t probe = 0; probe < roster->probes.count; probe++) {
        const Enrolled *test = &roster->tests[probe];
        session_record(session, probe, &(Outcome){.seconds = test->seconds}, test->judgement);
    }
}

// A title that is put together at run time is in no outline, but its group's may be in the text.
// The text also tells apart tests that share a title.
static Span span_of_title(const Document *home, const char *title) {
    const Definition *definition = find_titled(home, title);
    size_t namesakes = 0;
    array_each (each, &home->now->outline.definitions)
        namesakes += each->kind == DEFINITION_TEST && has_title(title, each);
    return definition && namesakes <= 1 ? definition->name_span
                                        : title_find(home->now->outline.source.bytes, title);
}

static void locate(const Texts *texts, const Document *home, const char *title, Failure *failure) {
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

Failures roster_failures(const Roster *roster, Arena *arena, const Texts *texts) {
    Failures failures = {0};
    Map names = {0};
    for (size_t probe = 0; probe < roster->probes.count; probe++) {
        const Enrolled *test = &roster->tests[probe];
        if (!enrolled_fails(test) ||
            !map_add(arena, &names, str_of(roster->probes.items[probe].name)))
            continue;
        Failure failure = {copy_text(arena, roster->probes.items[probe].name),
                           str_terminated(arena, (Str){test->how.data, test->how.size})};
        locate(texts, test->home, roster->probes.items[probe].title, &failure);
        array_push(arena, &failures, failure);
    }
    return failures;
}

SetAsides roster_set_aside(const Roster *roster, Arena *arena) {
    SetAsides tests = {0};
    for (size_t probe = 0; probe < roster->probes.count; probe++) {
        const Enrolled *test = &roster->tests[probe];
        if (test->judgement.verdict == VERDICT_FLAKY)
            array_push(arena, &tests,
                       (SetAside){copy_text(arena, roster->probes.items[probe].name),
                                  str_terminated(arena, (Str){test->how.data, test->how.size}),
                                  ""});
    }
    return tests;
}
