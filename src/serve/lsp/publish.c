// Diagnostics: one at each suggested edit, one at each failing test, and one on a broken darn.yml.
#include "os/file.h"
#include "report/page.h"
#include "report/printable.h"
#include "serve/lsp/root.h"
#include "serve/lsp/server.h"

#include <string.h>

typedef enum { SEVERITY_ERROR = 1, SEVERITY_WARNING, SEVERITY_INFORMATION } Severity;

enum { LONGEST_REASON = 300 };

// Fixes that edit the same place share the mark of the best one.
static void add_edit_mark(Arena *arena, LspMarks *marks, LspMark mark) {
    array_each (other, marks)
        if (other->suggestion && other->project == mark.project &&
            strcmp(other->path, mark.path) == 0 &&
            memcmp(&other->range, &mark.range, sizeof mark.range) == 0)
            return;
    array_push(arena, marks, mark);
}

// An error's message holds its place, as in "app/darn.yml:3: ...". Returns what follows that.
static Str after_place(const char *message, const char *name, uint32_t *line) {
    const char *found = strstr(message, name);
    char *end = NULL;
    *line = 0;
    if (!found || found[strlen(name)] != ':')
        return str_of(message);
    unsigned long number = strtoul(found + strlen(name) + 1, &end, 10);
    *line = (uint32_t)MAX(number, 1) - 1;
    return str_trim(str_of(end + strspn(end, ":")));
}

static void add_config_mark(const LspServer *server, const LspProject *project, LspMarks *marks) {
    const char *path = root_config(server->turn, project->root);
    if (!path)
        return;
    Str text = documents_text(server, path);
    LspColumns columns = server->client.columns;
    uint32_t line = 0;
    Str problem =
        after_place(status_error(server, project->held_problem.json), path_name(path), &line);
    Span span = {position_offset(text, (LspPosition){line, 0}, columns),
                 position_offset(text, (LspPosition){line, INT32_MAX}, columns)};
    array_push(
        server->turn, marks,
        (LspMark){project, path_name(path), range_at(text, span, columns), .problem = problem});
}

LspMarks publish_marks(const LspServer *server) {
    LspMarks marks = {0};
    array_each (entry, &server->projects) {
        const LspProject *project = *entry;
        array_each (suggestion, &project->suggestions)
            array_each (file, &suggestion->files)
                array_each (replacement, &file->replacements)
                    add_edit_mark(server->turn, &marks,
                                  (LspMark){project, file->path, replacement->mark, suggestion});
        array_each (failure, &project->failures)
            if (failure->path)
                array_push(server->turn, &marks,
                           (LspMark){project, failure->path, failure->range, .failure = failure});
        if (project->held_problem.json)
            add_config_mark(server, project, &marks);
    }
    return marks;
}

static Json *diagnostic(LspRange range, Severity severity, const char *code, const char *message) {
    Json *json = json_with("range", range_write(range));
    json_put(json, "severity", json_count(severity));
    json_put(json, "source", json_text("darn"));
    json_put(json, "code", json_text(code));
    json_put(json, "message", json_text(message));
    return json;
}

static Json *related(const LspServer *server, const LspMark *mark, const char *path, LspRange range,
                     const char *message) {
    Json *location = JSON_MAP({"uri", json_text(project_uri(server, mark->project, path))},
                              {"range", range_write(range)});
    return JSON_MAP({"location", location},
                    {"message", json_text(printable(server->turn, str_of(message)))});
}

static Json *edit_diagnostic(const LspServer *server, const LspMark *mark) {
    const LspSuggestion *suggestion = mark->suggestion;
    Page page = {{.arena = server->turn}};
    size_t left = suggestion->still_failing.count;
    const char *message =
        format(server->turn, "%s: fixes %s%s", actions_title(server->turn, suggestion),
               page_count(&page, suggestion->fixes.count, status_noun(mark->project)),
               left ? format(server->turn, ", leaves %zu failing", left) : "");
    if (suggestion->is_doubted && suggestion->reason)
        message =
            format(server->turn, "%s, but is probably not the fix: %s", message,
                   printable_within(server->turn, str_of(suggestion->reason), LONGEST_REASON));
    bool is_best = suggestion == mark->project->suggestions.items;
    Json *json =
        diagnostic(mark->range, is_best ? SEVERITY_WARNING : SEVERITY_INFORMATION, "fix", message);
    json_put(json, "data",
             JSON_MAP({"confirmed", json_flag(suggestion->is_confirmed)},
                      {"changes_when", json_text(suggestion->changes_when)},
                      {"evidence", json_text(suggestion->label)}));
    return json;
}

static Json *failing_diagnostic(const LspServer *server, const LspMark *mark) {
    Arena *arena = server->turn;
    const char *how = mark->failure->how ? mark->failure->how : "";
    Json *json =
        diagnostic(mark->range, SEVERITY_ERROR, "failing",
                   format(arena, "%s fails%s%s", printable(arena, str_of(mark->failure->name)),
                          *how ? ": " : "", printable_within(arena, str_of(how), LONGEST_REASON)));
    const LspSuggestions *suggestions = &mark->project->suggestions;
    if (suggestions->count && server->client.has_related_information) {
        const LspFileEdit *file = suggestions->items[0].files.items;
        Json *best = related(server, mark, file->path, file->replacements.items[0].mark,
                             actions_title(arena, suggestions->items));
        json_put(json, "relatedInformation", json_list_of(best));
    }
    return json;
}

Json *publish_diagnostic(const LspServer *server, const LspMark *mark) {
    if (mark->suggestion)
        return edit_diagnostic(server, mark);
    if (mark->failure)
        return failing_diagnostic(server, mark);
    return diagnostic(mark->range, SEVERITY_ERROR, "config",
                      printable_lines(server->turn, mark->problem));
}

static void send(LspServer *server, const char *uri, Json *diagnostics) {
    const LspDocument *document = documents_named(server, uri);
    Json *params = json_with("uri", json_text(uri));
    if (document)
        json_put(params, "version", json_integer(document->version));
    json_put(params, "diagnostics", diagnostics);
    rpc_notify(&server->peer, "textDocument/publishDiagnostics", params);
}

// Those that have become empty go first: a client may take two spellings of a URI for one.
static void publish_diagnostics(LspServer *server) {
    Arena *arena = server->turn;
    LspMarks marks = publish_marks(server);
    Map lists = {0};
    Strings uris = {0};
    array_each (mark, &marks) {
        const char *uri = project_uri(server, mark->project, mark->path);
        if (!map_get(&lists, str_of(uri))) {
            map_put(arena, &lists, str_of(uri), json_list());
            array_push(arena, &uris, uri);
        }
        json_append(map_get(&lists, str_of(uri)), publish_diagnostic(server, mark));
    }
    Strings cleared = json_get_texts(arena, server->published, "");
    array_each (document, &server->documents) {
        const LspProject *project = project_find(server, document->root);
        if (project && project->has_verdict)
            array_push(arena, &cleared, document->uri);
    }
    Map seen = {0};
    array_each (uri, &cleared)
        if (!map_get(&lists, str_of(*uri)) && map_add(arena, &seen, str_of(*uri)))
            send(server, *uri, json_list());
    array_each (uri, &uris)
        send(server, *uri, map_get(&lists, str_of(*uri)));
    json_release(server->published);
    server->published = json_texts(uris);
    array_each (project, &server->projects)
        (*project)->has_verdict = false;
}

void publish_changes(LspServer *server) {
    if (!server->must_publish || server->phase != PHASE_SERVING)
        return;
    server->must_publish = false;
    publish_diagnostics(server);
    if (server->client.has_status)
        status_publish(server);
}
