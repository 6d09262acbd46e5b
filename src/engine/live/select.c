// A change to a function can affect only the tests that were measured to run it. Anything else that
// changes is followed through the definitions that name it, until each path ends in such a function
// or in a test. What may matter to code that never names it affects all that import its file.
// A test that has not been measured is judged by names and imports alone.
#include "engine/live/select.h"

#include "engine/live/focus.h"
#include "os/file.h"
#include "project/sources.h"

#include <string.h>

// A definition that may behave differently now.
typedef struct {
    Declared place;
    const char *cause; // the changed one that it depends on; NULL when it changed itself
} Touch;

typedef struct {
    Graph *graph;
    const Sightings *sightings;
    Roster *roster;
    bool is_static; // goes on through every function, for the tests that the map does not speak for
    Array(Touch) touches;
    Map touched;   // the addresses of definitions
    bool *tainted; // by document
    bool *revised; // likewise
} Spread;

static void pick(const Spread *spread, size_t probe, Nearness nearness, const char *why) {
    roster_make_due(spread->roster, probe, nearness, why);
}

static bool is_judged(const Spread *spread, size_t probe) {
    const Enrolled *test = &spread->roster->tests[probe];
    // A failure may have cut a test short of what it is meant to reach.
    return !spread->is_static || !test->is_mapped || enrolled_fails(test);
}

static const char *label_of(Declared place) {
    return place.definition->name ? place.definition->name : place.document->path;
}

static void touch(Spread *spread, Declared place, const char *cause) {
    uintptr_t key = (uintptr_t)place.definition;
    if (map_add(spread->graph->arena, &spread->touched, KEY_OF(key)))
        array_push(spread->graph->arena, &spread->touches, (Touch){place, cause});
}

static void pick_all(const Spread *spread, const char *why) {
    for (size_t probe = 0; probe < spread->roster->probes.count; probe++)
        pick(spread, probe, NEAR_FILE, why);
}

static void taint_compiled(Spread *spread, const Document *document, const char *cause) {
    Graph *graph = spread->graph;
    array_each (other, &graph->texts->documents) {
        if (!graph_imports(graph, *other, document))
            continue;
        spread->tainted[(*other)->index] = true;
        array_each (definition, &(*other)->now->outline.definitions)
            if (definition->name)
                touch(spread, (Declared){*other, definition}, cause);
    }
}

static bool runs_code_of(const Enrolled *test, const Document *document) {
    array_each (definition, &document->now->outline.definitions)
        if (enrolled_reaches(test, definition_key(document, definition)))
            return true;
    return false;
}

// All that loads the document may behave differently.
static void taint(Spread *spread, const Document *document, const char *cause) {
    Graph *graph = spread->graph;
    if (spread->is_static || spread->tainted[document->index])
        return;
    spread->tainted[document->index] = true;
    if (document_is_compiled(document)) {
        taint_compiled(spread, document, cause);
        return;
    }
    const char *why =
        format(graph->arena, "loads %s, which is affected by %s", document->path, cause);
    bool is_loaded = false;
    for (size_t probe = 0; probe < spread->roster->probes.count; probe++) {
        const Enrolled *test = &spread->roster->tests[probe];
        bool imports = test->home && graph_imports(graph, test->home, document);
        is_loaded |= imports;
        if (runs_code_of(test, document))
            pick(spread, probe, NEAR_FUNCTION, why);
        else if (imports || !test->home ||
                 (document->is_editable && !graph_imports_some(graph, test->home)))
            pick(spread, probe, NEAR_FILE, why);
    }
    // Nothing may name a file that is loaded by a name that is put together.
    bool is_for_all = !is_loaded && spread->revised[document->index] && !document->needs_discovery;
    array_each (other, &graph->texts->documents)
        is_for_all |= sources_is_set_up((*other)->path) && graph_imports(graph, *other, document);
    if (is_for_all)
        pick_all(spread, format(graph->arena, "may load %s, which is affected by %s",
                                document->path, cause));
}

// False when the definition is no test's. A test may be inherited from another file.
static bool pick_defined(const Spread *spread, const Touch *item) {
    Declared place = item->place;
    Arena *arena = spread->graph->arena;
    const char *why = !item->cause        ? "has changed"
                      : spread->is_static ? format(arena, "can reach %s", item->cause)
                                          : format(arena, "uses %s", item->cause);
    bool is_test = false;
    for (size_t probe = 0; probe < spread->roster->probes.count; probe++) {
        const Document *home = spread->roster->tests[probe].home;
        if (!home || !roster_is_defined_by(spread->roster, probe, place.definition) ||
            !(home == place.document ||
              (place.definition->is_member && graph_imports(spread->graph, home, place.document))))
            continue;
        is_test = true;
        if (is_judged(spread, probe))
            pick(spread, probe, item->cause ? NEAR_FUNCTION : NEAR_STATEMENT, why);
    }
    return is_test;
}

static void pick_measured(const Spread *spread, const Touch *item, uint64_t key) {
    Arena *arena = spread->graph->arena;
    const char *label = label_of(item->place);
    const char *why = item->cause
                          ? format(arena, "runs %s, which depends on %s", label, item->cause)
                          : format(arena, "runs %s", label);
    for (size_t probe = 0; probe < spread->roster->probes.count; probe++)
        if (enrolled_reaches(&spread->roster->tests[probe], key))
            pick(spread, probe, NEAR_FUNCTION, why);
}

// The map says who runs a function, unless it has no mark or a cache hides it.
static void follow(Spread *spread, Touch item) {
    Declared place = item.place;
    const Definition *definition = place.definition;
    const char *cause = item.cause ? item.cause : label_of(place);
    uint64_t key = definition_key(place.document, definition);
    unsigned seen = sightings_get(spread->sightings, key);
    bool is_test = pick_defined(spread, &item);
    bool is_function = definition->kind == DEFINITION_FUNCTION;
    bool is_compiled = document_is_compiled(place.document);
    if (!spread->is_static)
        pick_measured(spread, &item, key);
    bool is_unmeasured = !place.document->is_editable || definition->kind == DEFINITION_TEST;
    if (is_compiled && is_unmeasured && is_function && !is_test && !spread->is_static)
        pick_all(spread, format(spread->graph->arena, "may run %s", label_of(place)));
    else if (is_compiled   ? !definition->name
             : is_function ? (is_unmeasured && !is_test) || (seen & SEEN_AT_LOAD)
                           : !is_test && (is_unmeasured || (item.cause && !definition->is_inert)))
        taint(spread, place.document, cause);
    if (!definition->name || definition->kind == DEFINITION_TEST ||
        (is_function && seen == SEEN_MARKED && !spread->is_static))
        return;
    DeclaredList users = graph_users(spread->graph, place);
    array_each (user, &users)
        if (!is_test || user->definition->kind == DEFINITION_FUNCTION)
            touch(spread, *user, cause);
    // It may be reached by a name that is put together.
    if (users.count == 0 && !item.cause && !is_test && (!is_function || definition->is_member))
        taint(spread, place.document, cause);
}

static bool is_outward(const Document *document, DefinitionChange change) {
    const Definition *definition = definition_changed(change);
    if (!definition->name)
        return true;
    if (change.before && change.after)
        return change.before->outward_hash != change.after->outward_hash ||
               change.before->hash == change.after->hash;
    if (document_is_compiled(document) || definition->kind == DEFINITION_TEST)
        return false;
    // A method may override another, and a name that is gone may still be imported.
    return definition->is_member || !change.after ||
           (definition->kind == DEFINITION_FUNCTION ? definition->outward_hash != 0
                                                    : !definition->is_inert);
}

static bool holds_tests(const Roster *roster, const Document *document) {
    for (size_t probe = 0; probe < roster->probes.count; probe++)
        if (roster->tests[probe].home == document)
            return true;
    return sources_is_test(document->path);
}

static bool defines_test(const Roster *roster, const Document *document,
                         const Definition *definition) {
    for (size_t probe = 0; probe < roster->probes.count; probe++)
        if (roster->tests[probe].home == document &&
            roster_is_defined_by(roster, probe, definition))
            return true;
    return false;
}

// Only the body of a test that is known, or of a function under test, cannot add or remove tests.
static bool may_change_tests(const Roster *roster, const Document *document,
                             DefinitionChange change) {
    const Definition *definition = definition_changed(change);
    bool is_body = change.before && change.after && !is_outward(document, change);
    if (definition->kind == DEFINITION_FUNCTION && document->is_editable && is_body)
        return false;
    return (definition->kind == DEFINITION_TEST || holds_tests(roster, document)) &&
           !(is_body && defines_test(roster, document, definition));
}

static void start(Spread *spread, Document *document, DefinitionChanges changes) {
    array_each (change, &changes) {
        Declared place = {document, definition_changed(*change)};
        document->needs_discovery |= may_change_tests(spread->roster, document, *change);
        touch(spread, place, NULL);
    }
    array_each (change, &changes) {
        const Definition *definition = definition_changed(*change);
        bool is_new_test = !change->before && defines_test(spread->roster, document, definition);
        if (is_outward(document, *change) && !is_new_test)
            taint(spread, document,
                  definition->name                        ? definition->name
                  : definition->kind == DEFINITION_IMPORT ? "a changed import"
                                                          : "a change at its top level");
    }
}

// Among the tests that are due, those that reach a changed statement go first.
static void pick_nearest(const Spread *spread, const Revised *revised) {
    const Unit *unit = revised->unit;
    const Outline *now = &revised->document->now->outline;
    if (!unit)
        return;
    const bool *touched = focus_touched(spread->graph->arena, unit, now->source.bytes);
    for (size_t i = 0; i < unit->marked.count; i++) {
        if (!touched[i])
            continue;
        const Node *node = unit->marked.items[i];
        uint64_t key = statement_key(
            definition_key(revised->document, outline_at(revised->before, node->span.start)), node);
        for (size_t probe = 0; probe < spread->roster->probes.count; probe++)
            if (spread->roster->tests[probe].due &&
                enrolled_reaches(&spread->roster->tests[probe], key))
                pick(spread, probe, NEAR_STATEMENT, NULL);
    }
}

static void pick_unmeasured(const Spread *spread, const Document *document) {
    Graph *graph = spread->graph;
    const char *why =
        format(graph->arena, "has no measured coverage, and may load %s", document->path);
    for (size_t probe = 0; probe < spread->roster->probes.count; probe++) {
        const Enrolled *test = &spread->roster->tests[probe];
        bool is_whole = !test->home && spread->roster->probes.items[probe].is_plain_only;
        bool is_unknown = document->is_editable && (!test->is_mapped || test->is_opaque);
        if (is_whole ||
            (is_unknown && (test->is_opaque || !test->home || document_is_compiled(document) ||
                            graph_imports(graph, test->home, document) ||
                            !graph_imports_some(graph, test->home))))
            pick(spread, probe, NEAR_FILE, why);
    }
}

static void list_changes(Arena *arena, const Document *document, DefinitionChanges changes,
                         TestSelection *selection) {
    Map listed = {0};
    array_each (change, &changes) {
        const char *name = definition_changed(*change)->name;
        if (map_add(arena, &listed, str_of(name ? name : "")))
            array_push(
                arena, &selection->changed,
                (ChangedCode){document->path, name ? str_terminated(arena, str_of(name)) : NULL});
    }
}

static bool needs_static(const Roster *roster) {
    for (size_t probe = 0; probe < roster->probes.count; probe++)
        if (!roster->tests[probe].is_mapped || enrolled_fails(&roster->tests[probe]))
            return true;
    return false;
}

void select_tests(Graph *graph, const Sightings *sightings, Revisions revisions, Roster *roster,
                  TestSelection *selection) {
    Arena *arena = graph->arena;
    Spread measured = {graph, sightings, roster,
                       .tainted = NEW_ARRAY(arena, bool, graph->texts->documents.count),
                       .revised = NEW_ARRAY(arena, bool, graph->texts->documents.count)};
    Spread named = {graph, sightings, roster, .is_static = true};
    Revisions changed = {0};
    array_each (revised, &revisions) {
        DefinitionChanges changes =
            outline_changes(arena, revised->before, &revised->document->now->outline);
        measured.revised[revised->document->index] = changes.count > 0;
        list_changes(arena, revised->document, changes, selection);
        start(&measured, revised->document, changes);
        start(&named, revised->document, changes);
        if (changes.count)
            array_push(arena, &changed, *revised);
    }
    for (size_t i = 0; i < measured.touches.count; i++)
        follow(&measured, measured.touches.items[i]);
    for (size_t i = needs_static(roster) ? 0 : SIZE_MAX; i < named.touches.count; i++)
        follow(&named, named.touches.items[i]);
    array_each (revised, &changed) {
        pick_unmeasured(&measured, revised->document);
        pick_nearest(&measured, revised);
    }
    for (size_t probe = 0; changed.count && probe < roster->probes.count; probe++)
        roster->tests[probe].is_mapped &= !roster->tests[probe].due;
}

void select_list(Arena *arena, const Roster *roster, const char *otherwise,
                 TestSelection *selection) {
    Map names = {0};
    selection->tests.count = 0;
    for (size_t probe = 0; probe < roster->probes.count; probe++) {
        const Enrolled *test = &roster->tests[probe];
        Str name = str_of(roster->probes.items[probe].name);
        if (map_add(arena, &names, name) && (test->due || otherwise))
            array_push(arena, &selection->tests,
                       (SelectedTest){
                           str_terminated(arena, name),
                           test->due ? str_terminated(arena, (Str){test->why.data, test->why.size})
                                     : otherwise});
    }
    selection->total_tests = names.count;
}
