// Quick fixes, and what a hover says of them.
#include "os/file.h"
#include "report/ci.h"
#include "report/page.h"
#include "report/printable.h"
#include "report/render.h"
#include "serve/lsp/server.h"
#include "serve/lsp/uri.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_TITLE = 120, MOST_DIFF_LINES = 12 };

const char *actions_title(Arena *arena, const LspSuggestion *suggestion) {
    const char *title = printable_within(arena, str_of(suggestion->summary), LONGEST_TITLE);
    return *title ? format(arena, "%c%s", toupper((unsigned char)*title), title + 1) : title;
}

// An editor may not tell of files that change on disk.
static bool is_fresh(const LspServer *server, const LspProject *project,
                     const LspSuggestion *suggestion) {
    array_each (file, &suggestion->files) {
        Str text = documents_text(server, path_join(server->turn, project->root, file->path));
        if (!text.data || strcmp(findings_fingerprint(server->turn, text), file->before) != 0)
            return false;
    }
    return true;
}

static bool is_in(const LspServer *server, const LspMark *mark, const char *path) {
    return path && strcmp(path_join(server->turn, mark->project->root, mark->path), path) == 0;
}

static const char *path_of(const LspServer *server, const char *uri) {
    const LspDocument *document = documents_named(server, uri);
    return document ? document->path : uri_resolve(server->turn, uri);
}

static Json *text_edits(const LspFileEdit *file) {
    Json *edits = json_list();
    array_each (replacement, &file->replacements)
        json_append(edits, JSON_MAP({"range", range_write(replacement->range)},
                                    {"newText", json_verbatim(replacement->text)}));
    return edits;
}

// With versions, the editor itself refuses a fix from a menu that stayed open over an edit.
static Json *workspace_edit(const LspServer *server, const LspProject *project,
                            const LspSuggestion *suggestion) {
    bool is_versioned = server->client.has_versioned_edits;
    Json *changes = is_versioned ? json_list() : json_map();
    array_each (file, &suggestion->files) {
        const char *uri = project_uri(server, project, file->path);
        if (!is_versioned) {
            json_put(changes, uri, text_edits(file));
            continue;
        }
        const LspDocument *document = documents_named(server, uri);
        Json *identifier = JSON_MAP({"uri", json_text(uri)},
                                    {"version", document ? json_integer(document->version) : NULL});
        json_append(changes, JSON_MAP({"textDocument", identifier}, {"edits", text_edits(file)}));
    }
    return json_with(is_versioned ? "documentChanges" : "changes", changes);
}

static bool shares_a_line(LspRange a, LspRange b) {
    return a.start.line <= b.end.line && b.start.line <= a.end.line;
}

// The title says where the fix is, unless that is where the cursor is.
static const char *title_from(const LspServer *server, const LspMark *here, LspRange lines,
                              const LspSuggestion *suggestion) {
    const char *title = actions_title(server->turn, suggestion);
    array_each (file, &suggestion->files)
        array_each (replacement, &file->replacements)
            if (strcmp(file->path, here->path) == 0 && shares_a_line(replacement->mark, lines))
                return title;
    const LspFileEdit *file = suggestion->files.items;
    return format(server->turn, "%s (%s:%u)", title,
                  printable(server->turn, str_of(path_name(file->path))),
                  file->replacements.items[0].mark.start.line + 1);
}

static const char *id_of(const LspServer *server, const LspProject *project,
                         const LspSuggestion *suggestion) {
    return format(server->turn, "%s:%s", project->root,
                  findings_fingerprint(server->turn, suggestion->diff));
}

// A client that declares no way to take an edit gets both forms, and may use either.
static Json *action(const LspServer *server, LspMarks here, LspRange lines,
                    const LspSuggestion *suggestion) {
    const LspProject *project = here.items[0].project;
    Json *json = json_with("title", json_text(title_from(server, here.items, lines, suggestion)));
    if (!server->client.has_action_literals) {
        const char *id = id_of(server, project, suggestion);
        json_put(json, "command", json_text(APPLY_FIX_COMMAND));
        json_put(json, "arguments", json_texts((Strings){&id, 1}));
        if (server->client.applies_edits)
            return json;
    }
    Json *diagnostics = json_list();
    array_each (mark, &here)
        json_append(diagnostics, publish_diagnostic(server, mark));
    json_put(json, "kind", json_text("quickfix"));
    json_put(json, "isPreferred",
             json_flag(suggestion == project->suggestions.items && !suggestion->is_doubted));
    json_put(json, "diagnostics", diagnostics);
    json_put(json, "edit", workspace_edit(server, project, suggestion));
    return json;
}

static bool wants_quick_fixes(Json *params) {
    Jsons kinds = json_get_items(params, "context.only");
    array_each (kind, &kinds)
        if (json_is(*kind, "", "quickfix") || json_is(*kind, "", ""))
            return true;
    return kinds.count == 0;
}

// The fixes are alternatives, so every marked line offers all of them, best first.
const char *handle_code_action(LspServer *server, Json *params, Json **result) {
    const char *uri = json_get_text(params, "textDocument.uri");
    LspRange lines;
    if (!uri || !range_read(json_get(params, "range"), &lines))
        return "a code action needs `textDocument.uri` and a `range` that is in order";
    *result = json_list();
    const char *path = path_of(server, uri);
    LspMarks marks = wants_quick_fixes(params) ? publish_marks(server) : (LspMarks){0};
    array_each (project, &server->projects) {
        LspMarks here = {0};
        array_each (mark, &marks)
            if (mark->project == *project && shares_a_line(mark->range, lines) &&
                is_in(server, mark, path))
                array_push(server->turn, &here, *mark);
        array_each (suggestion, &(*project)->suggestions)
            if (here.count && is_fresh(server, *project, suggestion))
                json_append(*result, action(server, here, lines, suggestion));
    }
    return NULL;
}

const char *handle_apply_fix(LspServer *server, Json *params, Json **result) {
    (void)result;
    if (!server->client.applies_edits)
        return "the client has not declared `workspace.applyEdit`";
    array_each (project, &server->projects)
        array_each (suggestion, &(*project)->suggestions) {
            if (!json_is(json_get_first(params, "arguments"), "",
                         id_of(server, *project, suggestion)) ||
                !is_fresh(server, *project, suggestion))
                continue;
            Json *request = JSON_MAP({"label", json_text(actions_title(server->turn, suggestion))},
                                     {"edit", workspace_edit(server, *project, suggestion)});
            rpc_ask(&server->peer, "edit", "workspace/applyEdit", request);
            return NULL;
        }
    return "this fix is withdrawn, since the code has changed";
}

typedef struct {
    Buffer text;
    bool is_markdown;
} Hover;

// The user's text, which Markdown must take as it is.
static void add_literal(Hover *hover, const char *text) {
    const char *fence = hover->is_markdown ? markdown_fence(hover->text.arena, text, 1) : "";
    const char *gap = strlen(fence) > 1 ? " " : "";
    buffer_format(&hover->text, "%s%s%s%s%s", fence, gap, text, gap, fence);
}

static void add_prose(Hover *hover, const char *text) {
    for (; *text; text++)
        buffer_format(&hover->text, "%s%c",
                      hover->is_markdown && strchr("\\`*_[]<>&~|$", *text) ? "\\" : "", *text);
}

static void add_diff(Hover *hover, Str diff) {
    Arena *arena = hover->text.arena;
    Buffer lines = {.arena = arena};
    size_t count = 0;
    bool is_in_hunk = false;
    for (Str line; str_next(&diff, '\n', &line);) {
        bool is_header = str_starts_with(line, STR("--- ")) && str_starts_with(diff, STR("+++ "));
        is_in_hunk = str_starts_with(line, STR("@@")) || (is_in_hunk && !is_header);
        if (is_in_hunk && line.size && strchr("+-", line.data[0]) && count++ < MOST_DIFF_LINES)
            buffer_format(&lines, "%s\n", printable(arena, str_trim(line)));
    }
    const char *text = buffer_str(&lines).data;
    const char *fence = markdown_fence(arena, text, 3);
    if (hover->is_markdown)
        buffer_format(&hover->text, "%sdiff\n%s%s\n\n", fence, text, fence);
    else
        buffer_format(&hover->text, "%s\n", text);
}

static void add_names(Hover *hover, const char *verb, Strings names, const char *noun) {
    Page page = {{.arena = hover->text.arena}};
    buffer_format(&hover->text, "%s %s: ", verb, page_count(&page, names.count, noun));
    add_prose(hover, page_names(&page, names));
    buffer_add_string(&hover->text, "\n\n");
}

static void add_fact(Hover *hover, const char *lead, const char *fact) {
    if (!fact)
        return;
    buffer_format(&hover->text, "%s ", lead);
    add_literal(hover, printable(hover->text.arena, str_of(fact)));
    buffer_add_string(&hover->text, "\n\n");
}

static void add_suggestion(Hover *hover, const LspProject *project,
                           const LspSuggestion *suggestion) {
    const char *bold = hover->is_markdown ? "**" : "";
    if (hover->text.size)
        buffer_add_string(&hover->text, "---\n\n");
    buffer_add_string(&hover->text, bold);
    add_prose(hover, actions_title(hover->text.arena, suggestion));
    buffer_format(&hover->text, "%s\n\n", bold);
    if (suggestion->is_doubted && suggestion->still_failing.count == 0)
        buffer_format(&hover->text, "With it %s.\n\n", RENDER_DOUBT);
    add_diff(hover, suggestion->diff);
    add_names(hover, "Fixes", suggestion->fixes, status_noun(project));
    if (suggestion->still_failing.count)
        add_names(hover, "Does not fix", suggestion->still_failing, status_noun(project));
    add_fact(hover, "It changes the result only when", suggestion->changes_when);
    add_fact(hover, "For example,", suggestion->example);
    if (suggestion->label && suggestion->reason) {
        buffer_format(&hover->text, "The evidence is %s: ", suggestion->label);
        add_prose(hover, printable(hover->text.arena, str_of(suggestion->reason)));
        buffer_add_string(&hover->text, "\n\n");
    }
    add_fact(hover, "The doubt comes from", suggestion->witness);
    if (!suggestion->is_confirmed)
        buffer_format(&hover->text, "Only the affected %ss have checked it so far.\n\n",
                      status_noun(project));
}

// Some editors ask at the gap before a character, and some at the gap after it.
static const LspTextEdit *replacement_at(const LspServer *server, const LspProject *project,
                                         const LspSuggestion *suggestion, const char *path,
                                         LspPosition position) {
    array_each (file, &suggestion->files)
        array_each (replacement, &file->replacements)
            if (position_order(replacement->mark.start, position) <= 0 &&
                position_order(position, replacement->mark.end) <= 0 &&
                is_in(server, &(LspMark){project, file->path}, path))
                return replacement;
    return NULL;
}

const char *handle_hover(LspServer *server, Json *params, Json **result) {
    const char *uri = json_get_text(params, "textDocument.uri");
    LspPosition position;
    if (!uri || !position_read(json_get(params, "position"), &position))
        return "a hover needs `textDocument.uri` and a `position`";
    const char *path = path_of(server, uri);
    Hover hover = {{.arena = server->turn}, server->client.has_markdown};
    const LspTextEdit *first = NULL;
    array_each (project, &server->projects)
        array_each (suggestion, &(*project)->suggestions) {
            const LspTextEdit *found = replacement_at(server, *project, suggestion, path, position);
            if (!found || !is_fresh(server, *project, suggestion))
                continue;
            add_suggestion(&hover, *project, suggestion);
            first = first ? first : found;
        }
    if (!first)
        return NULL;
    Json *contents = JSON_MAP({"kind", json_text(hover.is_markdown ? "markdown" : "plaintext")},
                              {"value", json_bytes(str_trim(buffer_str(&hover.text)))});
    *result = json_with("contents", contents);
    json_put(*result, "range", range_write(first->mark));
    return NULL;
}
