// The editor's buffers, the files that change behind them, and the runs that either calls for.
#include "os/file.h"
#include "serve/lsp/root.h"
#include "serve/lsp/server.h"
#include "serve/lsp/uri.h"

#include <string.h>

static const char no_uri[] = "`textDocument.uri` must be a string";

LspDocument *documents_at(const LspServer *server, const char *path) {
    array_each (document, &server->documents)
        if (path && strcmp(document->path, path) == 0)
            return document;
    return NULL;
}

// Its file may have been made, removed or linked since it was opened, so the URI comes first.
LspDocument *documents_named(const LspServer *server, const char *uri) {
    array_each (document, &server->documents)
        if (uri && strcmp(document->uri, uri) == 0)
            return document;
    return documents_at(server, uri_resolve(server->turn, uri));
}

Strings documents_beneath(const LspServer *server, const char *folder) {
    Strings paths = {0};
    array_each (document, &server->documents)
        if (path_beneath(folder, document->path) && !root_is_config(document->path))
            array_push(server->turn, &paths, document->path);
    return paths;
}

static Str disk_text(const LspServer *server, const char *path) {
    Str text = {0};
    if (!file_facts(path).is_regular || file_read(server->turn, path, LARGEST_FRAME, &text))
        return (Str){0};
    return text;
}

Str documents_text(const LspServer *server, const char *path) {
    const LspDocument *document = documents_at(server, path);
    return document ? document->text : disk_text(server, path);
}

static bool differs_from_disk(const LspServer *server, const char *path, Str text) {
    Str saved = disk_text(server, path);
    return !saved.data || strcmp(findings_fingerprint(server->turn, saved),
                                 findings_fingerprint(server->turn, text)) != 0;
}

static const char *copy_text(Arena *arena, const char *text) {
    return text ? str_terminated(arena, str_of(text)) : NULL;
}

static void replace(LspDocument *document, LspDocument next) {
    Arena *arena = arena_new();
    next = (LspDocument){arena,
                         copy_text(arena, next.uri),
                         copy_text(arena, next.path),
                         copy_text(arena, next.root),
                         next.version,
                         str_copy(arena, next.text)};
    arena_free(document->arena);
    *document = next;
}

// With the trigger `save`, only a change that reached the disk calls for a run.
static bool calls_for_run(const LspServer *server, bool is_on_disk) {
    LspTrigger trigger = server->preferences.trigger;
    return trigger == TRIGGER_IDLE || (trigger == TRIGGER_SAVE && is_on_disk);
}

// The text that tests see at `path` is about to change. Projects may lie within one another.
static void note_change(LspServer *server, const char *path, bool is_on_disk) {
    array_each (entry, &server->projects) {
        LspProject *project = *entry;
        if (!path_beneath(project->root, path))
            continue;
        task_outdate(server, project);
        task_touch(project, path);
        if (calls_for_run(server, is_on_disk) && project_has_documents(server, project))
            project->idle_at = clock_now() + server->preferences.idle_seconds;
    }
}

// The loop process must hear of the file, though tests see the same text as before.
static void note_touched(LspServer *server, const char *path) {
    array_each (project, &server->projects)
        if (path_beneath((*project)->root, path))
            task_touch(*project, path);
}

static void check_config_at(LspServer *server, const char *path) {
    LspProject *project = project_find(server, path_folder(server->turn, path));
    if (project)
        project_check_config(server, project);
}

static LspProject *assign(LspServer *server, LspDocument *document) {
    LspDocument next = *document;
    next.root = project_root_of(server, document->path);
    LspProject *before = project_find(server, document->root);
    replace(document, next);
    LspProject *project =
        document->root ? project_at(server, document->root, document->uri, document->path) : NULL;
    if (before && before != project && !project_has_documents(server, before))
        project_deactivate(server, before);
    return project == before ? NULL : project;
}

void documents_reassign(LspServer *server) {
    array_each (document, &server->documents) {
        LspProject *project = assign(server, document);
        if (project)
            task_request(server, project, TASK_FIX, CAUSE_OPEN);
    }
}

const char *handle_open(LspServer *server, Json *params) {
    const char *uri = json_get_text(params, "textDocument.uri");
    Str text = json_get_bytes(params, "textDocument.text");
    if (!uri || !text.data)
        return uri ? "`textDocument.text` must be a string" : no_uri;
    const char *path = uri_resolve(server->turn, uri);
    if (!path)
        return NULL;
    if (!root_is_config(path) &&
        (documents_at(server, path) || differs_from_disk(server, path, text)))
        note_change(server, path, false);
    if (!documents_at(server, path))
        array_push(server->arena, &server->documents, (LspDocument){.path = path});
    LspDocument *document = documents_at(server, path);
    replace(document,
            (LspDocument){.uri = uri,
                          .path = path,
                          .text = text,
                          .version = json_get_integer(params, "textDocument.version", 0)});
    LspProject *project = assign(server, document);
    if (root_is_config(path)) {
        check_config_at(server, path);
    } else {
        log_text(server, "open", path, text);
        note_touched(server, path);
    }
    if (project)
        task_request(server, project, TASK_FIX, CAUSE_OPEN);
    server->must_publish = true;
    return NULL;
}

static uint32_t count_line_ends(Str text) {
    return position_at(text, (uint32_t)text.size, COLUMNS_UTF8).line;
}

// Keeps the marks of failing tests on their lines until the next run finds them again.
static void move_failures(LspServer *server, const char *path, Str text, Splice splice) {
    uint32_t shift = count_line_ends(splice.text) - count_line_ends(span_text(text, splice.span));
    if (shift == 0)
        return;
    LspPosition end = position_at(text, splice.span.end, server->client.columns);
    array_each (project, &server->projects) {
        const char *relative = path_beneath((*project)->root, path);
        array_each (failure, &(*project)->failures) {
            if (!relative || !failure->path || strcmp(failure->path, relative) != 0 ||
                position_order(failure->range.start, end) < 0)
                continue;
            failure->range.start.line += shift;
            failure->range.end.line += shift;
            server->must_publish = true;
        }
    }
}

// The smallest splice with the same effect: an editor may send the whole text for one letter.
static Splice narrow(Str text, Splice splice) {
    Str old = span_text(text, splice.span);
    size_t prefix = str_common_prefix(old, splice.text);
    size_t suffix = str_common_suffix(str_from(old, prefix), str_from(splice.text, prefix));
    return (Splice){{splice.span.start + (uint32_t)prefix, splice.span.end - (uint32_t)suffix},
                    str_slice(splice.text, prefix, splice.text.size - suffix)};
}

// An edit accepts a fix when it leaves the first file of the fix as the fix would.
static void notice_acceptance(LspServer *server, const LspDocument *document) {
    const char *fingerprint = NULL;
    array_each (project, &server->projects)
        array_each (suggestion, &(*project)->withdrawn) {
            const LspFileEdit *file = &suggestion->files.items[0];
            if (strcmp(path_join(server->turn, (*project)->root, file->path), document->path) != 0)
                continue;
            fingerprint =
                fingerprint ? fingerprint : findings_fingerprint(server->turn, document->text);
            if (strcmp(fingerprint, file->after) == 0) {
                log_accepted(server, *project, suggestion);
                (*project)->withdrawn.count = 0;
                return;
            }
        }
}

static void edit(LspServer *server, LspDocument *document, Splice splice) {
    splice = narrow(document->text, splice);
    if (splice.span.start == splice.span.end && splice.text.size == 0)
        return;
    bool is_config = root_is_config(document->path);
    if (!is_config) {
        note_change(server, document->path, false);
        log_change(server, document->path, splice);
        move_failures(server, document->path, document->text, splice);
    }
    Arena *scratch = arena_new();
    LspDocument next = *document;
    splices_apply(scratch, document->text, (Splices){&splice, 1}, &next.text);
    replace(document, next);
    arena_free(scratch);
    if (is_config)
        check_config_at(server, document->path);
    else
        notice_acceptance(server, document);
}

static Splice whole_change(const LspDocument *document, Str text) {
    return (Splice){{0, (uint32_t)document->text.size}, text};
}

const char *handle_change(LspServer *server, Json *params) {
    const char *uri = json_get_text(params, "textDocument.uri");
    Jsons changes = json_get_items(params, "contentChanges");
    if (!uri || !json_is_list(params, "contentChanges"))
        return uri ? "`contentChanges` must be a list" : no_uri;
    LspRange range;
    array_each (change, &changes)
        if (!json_get_bytes(*change, "text").data ||
            (json_get(*change, "range") && !range_read(json_get(*change, "range"), &range)))
            return "each change needs a `text`, and a `range` that is in order or none";
    LspDocument *document = documents_named(server, uri);
    if (!document)
        return uri_to_path(server->turn, uri) ? "the document is not open" : NULL;
    document->version = json_get_integer(params, "textDocument.version", document->version + 1);
    array_each (change, &changes) {
        Splice splice = whole_change(document, json_get_bytes(*change, "text"));
        if (range_read(json_get(*change, "range"), &range))
            splice.span =
                (Span){position_offset(document->text, range.start, server->client.columns),
                       position_offset(document->text, range.end, server->client.columns)};
        edit(server, document, splice);
    }
    return NULL;
}

const char *handle_save(LspServer *server, Json *params) {
    const char *uri = json_get_text(params, "textDocument.uri");
    LspDocument *document = documents_named(server, uri);
    if (!document)
        return uri ? NULL : no_uri;
    // This corrects the buffer, should a change have been lost in a malformed message.
    if (json_get_bytes(params, "text").data)
        edit(server, document, whole_change(document, json_get_bytes(params, "text")));
    if (root_is_config(document->path)) {
        note_change(server, document->path, true);
        check_config_at(server, document->path);
    }
    documents_reassign(server);
    LspProject *project = project_find(server, document->root);
    if (project && server->preferences.trigger != TRIGGER_MANUAL)
        task_request(server, project, TASK_FIX, CAUSE_SAVE);
    return NULL;
}

const char *handle_close(LspServer *server, Json *params) {
    const char *uri = json_get_text(params, "textDocument.uri");
    LspDocument *document = documents_named(server, uri);
    if (!document)
        return uri ? NULL : no_uri;
    LspDocument closed = *document;
    *document = array_last(&server->documents);
    server->documents.count--;
    if (root_is_config(closed.path)) {
        check_config_at(server, closed.path);
    } else {
        if (differs_from_disk(server, closed.path, closed.text))
            note_change(server, closed.path, false);
        note_touched(server, closed.path);
        log_text(server, "close", closed.path, disk_text(server, closed.path));
    }
    arena_free(closed.arena);
    return NULL;
}

static bool is_watched(const LspServer *server, const char *path) {
    array_each (project, &server->projects) {
        const char *relative = path_beneath((*project)->root, path);
        if (relative && root_is_watched(server->turn, relative))
            return true;
    }
    return false;
}

// A change to a file that is open is passed over, since its buffer is what counts.
const char *handle_watched_files(LspServer *server, Json *params) {
    bool moves_roots = false;
    Jsons changes = json_get_items(params, "changes");
    array_each (change, &changes) {
        const char *path = uri_resolve(server->turn, json_get_text(*change, "uri"));
        if (path && root_is_config(path)) {
            moves_roots = true;
            note_change(server, path, true);
            check_config_at(server, path);
        } else if (path && !documents_at(server, path) && is_watched(server, path)) {
            note_change(server, path, true);
            if (server->log.path)
                log_text(server, "disk", path, disk_text(server, path));
        }
    }
    if (moves_roots)
        documents_reassign(server);
    return NULL;
}
