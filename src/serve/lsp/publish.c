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
static void add_edit_mark(Arena *arena, Marks *marks, Mark mark) {
    array_each (other, marks)
        if (other->offer && other->project == mark.project && strcmp(other->path, mark.path) == 0 &&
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

static void add_config_mark(const Server *server, const Project *project, Marks *marks) {
    const char *path = root_config(server->turn, project->root);
    if (!path)
        return;
    Str text = documents_text(server, path);
    Columns columns = server->client.columns;
    uint32_t line = 0;
    Str problem =
        after_place(status_error(server, project->held_problem.json), path_name(path), &line);
    Span span = {position_offset(text, (Position){line, 0}, columns),
                 position_offset(text, (Position){line, INT32_MAX}, columns)};
    array_push(server->turn, marks,
               (Mark){project, path_name(path), range_at(text, span, columns), .problem = problem});
}

Marks publish_marks(const Server *server) {
    Marks marks = {0};
    array_each (entry, &server->projects) {
        const Project *project = *entry;
        array_each (offer, &project->offers)
            array_each (file, &offer->files)
                array_each (replacement, &file->replacements)
                    add_edit_mark(server->turn, &marks,
                                  (Mark){project, file->path, replacement->mark, offer});
        array_each (failing, &project->failings)
            if (failing->path)
                array_push(server->turn, &marks,
                           (Mark){project, failing->path, failing->range, .failing = failing});
        if (project->held_problem.json)
            add_config_mark(server, project, &marks);
    }
    return marks;
}

static Json *diagnostic(Range range, Severity severity, const char *code, const char *message) {
    Json *json = json_with("range", range_write(range));
    json_put(json, "severity", json_count(severity));
    json_put(json, "source", json_text("darn"));
    json_put(json, "code", json_text(code));
    json_put(json, "message", json_text(message));
    return json;
}

static Json *related(const Server *server, const Mark *mark, const char *path, Range range,
                     const char *message) {
    Json *location = JSON_MAP({"uri", json_text(project_uri(server, mark->project, path))},
                              {"range", range_write(range)});
    return JSON_MAP({"location", location},
                    {"message", json_text(printable(server->turn, str_of(message)))});
}

static Json *edit_diagnostic(const Server *server, const Mark *mark) {
    const Offer *offer = mark->offer;
    Page page = {{.arena = server->turn}};
    size_t left = offer->still_failing.count;
    const char *message = format(server->turn, "%s: fixes %s%s", actions_title(server->turn, offer),
                                 page_count(&page, offer->fixes.count, status_noun(mark->project)),
                                 left ? format(server->turn, ", leaves %zu failing", left) : "");
    bool is_best = offer == mark->project->offers.items;
    Json *json =
        diagnostic(mark->range, is_best ? SEVERITY_WARNING : SEVERITY_INFORMATION, "fix", message);
    json_put(json, "data",
             JSON_MAP({"confirmed", json_flag(offer->is_confirmed)},
                      {"changes_when", json_text(offer->changes_when)}));
    return json;
}

static Json *failing_diagnostic(const Server *server, const Mark *mark) {
    Arena *arena = server->turn;
    const char *how = mark->failing->how ? mark->failing->how : "";
    Json *json =
        diagnostic(mark->range, SEVERITY_ERROR, "failing",
                   format(arena, "%s fails%s%s", printable(arena, str_of(mark->failing->name)),
                          *how ? ": " : "", printable_within(arena, str_of(how), LONGEST_REASON)));
    const Offers *offers = &mark->project->offers;
    if (offers->count && server->client.has_related_information) {
        const OfferedFile *file = offers->items[0].files.items;
        Json *best = related(server, mark, file->path, file->replacements.items[0].mark,
                             actions_title(arena, offers->items));
        json_put(json, "relatedInformation", json_list_of(best));
    }
    return json;
}

Json *publish_diagnostic(const Server *server, const Mark *mark) {
    if (mark->offer)
        return edit_diagnostic(server, mark);
    if (mark->failing)
        return failing_diagnostic(server, mark);
    return diagnostic(mark->range, SEVERITY_ERROR, "config",
                      printable_lines(server->turn, mark->problem));
}

static void send(Server *server, const char *uri, Json *diagnostics) {
    const Document *document = documents_named(server, uri);
    Json *params = json_with("uri", json_text(uri));
    if (document)
        json_put(params, "version", json_integer(document->version));
    json_put(params, "diagnostics", diagnostics);
    rpc_notify(&server->peer, "textDocument/publishDiagnostics", params);
}

// Those that have become empty go first: a client may take two spellings of a URI for one.
static void publish_diagnostics(Server *server) {
    Arena *arena = server->turn;
    Marks marks = publish_marks(server);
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
        const Project *project = project_find(server, document->root);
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

void publish_changes(Server *server) {
    if (!server->has_news || server->phase != PHASE_SERVING)
        return;
    server->has_news = false;
    publish_diagnostics(server);
    if (server->client.has_status)
        status_publish(server);
}
