// Quick fixes, and what a hover says of them.
#include "os/file.h"
#include "report/ci.h"
#include "report/page.h"
#include "report/printable.h"
#include "serve/lsp/server.h"
#include "serve/lsp/uri.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_TITLE = 120, MOST_DIFF_LINES = 12 };

const char *actions_title(Arena *arena, const Offer *offer) {
    const char *title = printable_within(arena, str_of(offer->summary), LONGEST_TITLE);
    return *title ? format(arena, "%c%s", toupper((unsigned char)*title), title + 1) : title;
}

// An editor may not tell of files that change on disk.
static bool is_fresh(const Server *server, const Project *project, const Offer *offer) {
    array_each (file, &offer->files) {
        Str text = documents_text(server, path_join(server->turn, project->root, file->path));
        if (!text.data || strcmp(offer_fingerprint(server->turn, text), file->before) != 0)
            return false;
    }
    return true;
}

static bool is_in(const Server *server, const Mark *mark, const char *path) {
    return path && strcmp(path_join(server->turn, mark->project->root, mark->path), path) == 0;
}

static const char *path_of(const Server *server, const char *uri) {
    const Document *document = documents_named(server, uri);
    return document ? document->path : uri_resolve(server->turn, uri);
}

static Json *text_edits(const OfferedFile *file) {
    Json *edits = json_list();
    array_each (replacement, &file->replacements)
        json_append(edits, JSON_MAP({"range", range_write(replacement->range)},
                                    {"newText", json_verbatim(replacement->text)}));
    return edits;
}

// With versions, the editor itself refuses a fix from a menu that stayed open over an edit.
static Json *workspace_edit(const Server *server, const Project *project, const Offer *offer) {
    bool is_versioned = server->client.has_versioned_edits;
    Json *changes = is_versioned ? json_list() : json_map();
    array_each (file, &offer->files) {
        const char *uri = project_uri(server, project, file->path);
        if (!is_versioned) {
            json_put(changes, uri, text_edits(file));
            continue;
        }
        const Document *document = documents_named(server, uri);
        Json *identifier = JSON_MAP({"uri", json_text(uri)},
                                    {"version", document ? json_integer(document->version) : NULL});
        json_append(changes, JSON_MAP({"textDocument", identifier}, {"edits", text_edits(file)}));
    }
    return json_with(is_versioned ? "documentChanges" : "changes", changes);
}

static bool shares_a_line(Range a, Range b) {
    return a.start.line <= b.end.line && b.start.line <= a.end.line;
}

// The title says where the fix is, unless that is where the cursor is.
static const char *title_from(const Server *server, const Mark *here, Range lines,
                              const Offer *offer) {
    const char *title = actions_title(server->turn, offer);
    array_each (file, &offer->files)
        array_each (replacement, &file->replacements)
            if (strcmp(file->path, here->path) == 0 && shares_a_line(replacement->mark, lines))
                return title;
    const OfferedFile *file = offer->files.items;
    return format(server->turn, "%s (%s:%u)", title,
                  printable(server->turn, str_of(path_name(file->path))),
                  file->replacements.items[0].mark.start.line + 1);
}

static const char *id_of(const Server *server, const Project *project, const Offer *offer) {
    return format(server->turn, "%s:%s", project->root,
                  offer_fingerprint(server->turn, offer->diff));
}

// A client that declares no way to take an edit gets both forms, and may use either.
static Json *action(const Server *server, Marks here, Range lines, const Offer *offer) {
    const Project *project = here.items[0].project;
    Json *json = json_with("title", json_text(title_from(server, here.items, lines, offer)));
    if (!server->client.has_action_literals) {
        const char *id = id_of(server, project, offer);
        json_put(json, "command", json_text(APPLY_FIX_COMMAND));
        json_put(json, "arguments", json_texts((Strings){&id, 1}));
        if (server->client.applies_edits)
            return json;
    }
    Json *diagnostics = json_list();
    array_each (mark, &here)
        json_append(diagnostics, publish_diagnostic(server, mark));
    json_put(json, "kind", json_text("quickfix"));
    json_put(json, "isPreferred", json_flag(offer == project->offers.items));
    json_put(json, "diagnostics", diagnostics);
    json_put(json, "edit", workspace_edit(server, project, offer));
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
const char *handle_code_action(Server *server, Json *params, Json **result) {
    const char *uri = json_get_text(params, "textDocument.uri");
    Range lines;
    if (!uri || !range_read(json_get(params, "range"), &lines))
        return "a code action needs `textDocument.uri` and a `range` that is in order";
    *result = json_list();
    const char *path = path_of(server, uri);
    Marks marks = wants_quick_fixes(params) ? publish_marks(server) : (Marks){0};
    array_each (project, &server->projects) {
        Marks here = {0};
        array_each (mark, &marks)
            if (mark->project == *project && shares_a_line(mark->range, lines) &&
                is_in(server, mark, path))
                array_push(server->turn, &here, *mark);
        array_each (offer, &(*project)->offers)
            if (here.count && is_fresh(server, *project, offer))
                json_append(*result, action(server, here, lines, offer));
    }
    return NULL;
}

const char *handle_apply_fix(Server *server, Json *params, Json **result) {
    (void)result;
    if (!server->client.applies_edits)
        return "the client has not declared `workspace.applyEdit`";
    array_each (project, &server->projects)
        array_each (offer, &(*project)->offers) {
            if (!json_is(json_get_first(params, "arguments"), "", id_of(server, *project, offer)) ||
                !is_fresh(server, *project, offer))
                continue;
            Json *request = JSON_MAP({"label", json_text(actions_title(server->turn, offer))},
                                     {"edit", workspace_edit(server, *project, offer)});
            rpc_ask(&server->peer, "edit", "workspace/applyEdit", request);
            return NULL;
        }
    return "this fix is withdrawn, since the code has changed";
}

typedef struct {
    Buffer text;
    bool is_markdown;
} Card;

// The user's text, which Markdown must take as it is.
static void add_literal(Card *card, const char *text) {
    const char *fence = card->is_markdown ? markdown_fence(card->text.arena, text, 1) : "";
    const char *gap = strlen(fence) > 1 ? " " : "";
    buffer_format(&card->text, "%s%s%s%s%s", fence, gap, text, gap, fence);
}

static void add_prose(Card *card, const char *text) {
    for (; *text; text++)
        buffer_format(&card->text, "%s%c",
                      card->is_markdown && strchr("\\`*_[]<>&~|$", *text) ? "\\" : "", *text);
}

static void add_diff(Card *card, Str diff) {
    Arena *arena = card->text.arena;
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
    if (card->is_markdown)
        buffer_format(&card->text, "%sdiff\n%s%s\n\n", fence, text, fence);
    else
        buffer_format(&card->text, "%s\n", text);
}

static void add_names(Card *card, const char *verb, Strings names, const char *noun) {
    Page page = {{.arena = card->text.arena}};
    buffer_format(&card->text, "%s %s: ", verb, page_count(&page, names.count, noun));
    add_prose(card, page_names(&page, names));
    buffer_add_string(&card->text, "\n\n");
}

static void add_fact(Card *card, const char *lead, const char *fact) {
    if (!fact)
        return;
    buffer_format(&card->text, "%s ", lead);
    add_literal(card, printable(card->text.arena, str_of(fact)));
    buffer_add_string(&card->text, "\n\n");
}

static void add_offer(Card *card, const Project *project, const Offer *offer) {
    const char *bold = card->is_markdown ? "**" : "";
    if (card->text.size)
        buffer_add_string(&card->text, "---\n\n");
    buffer_add_string(&card->text, bold);
    add_prose(card, actions_title(card->text.arena, offer));
    buffer_format(&card->text, "%s\n\n", bold);
    add_diff(card, offer->diff);
    add_names(card, "Fixes", offer->fixes, status_noun(project));
    if (offer->still_failing.count)
        add_names(card, "Does not fix", offer->still_failing, status_noun(project));
    add_fact(card, "It changes the result only when", offer->changes_when);
    add_fact(card, "For example,", offer->example);
    if (!offer->is_confirmed)
        buffer_format(&card->text, "Only the affected %ss have checked it so far.\n\n",
                      status_noun(project));
}

// Some editors ask at the gap before a character, and some at the gap after it.
static const Replacement *replacement_at(const Server *server, const Project *project,
                                         const Offer *offer, const char *path, Position position) {
    array_each (file, &offer->files)
        array_each (replacement, &file->replacements)
            if (position_order(replacement->mark.start, position) <= 0 &&
                position_order(position, replacement->mark.end) <= 0 &&
                is_in(server, &(Mark){project, file->path}, path))
                return replacement;
    return NULL;
}

const char *handle_hover(Server *server, Json *params, Json **result) {
    const char *uri = json_get_text(params, "textDocument.uri");
    Position position;
    if (!uri || !position_read(json_get(params, "position"), &position))
        return "a hover needs `textDocument.uri` and a `position`";
    const char *path = path_of(server, uri);
    Card card = {{.arena = server->turn}, server->client.has_markdown};
    const Replacement *first = NULL;
    array_each (project, &server->projects)
        array_each (offer, &(*project)->offers) {
            const Replacement *found = replacement_at(server, *project, offer, path, position);
            if (!found || !is_fresh(server, *project, offer))
                continue;
            add_offer(&card, *project, offer);
            first = first ? first : found;
        }
    if (!first)
        return NULL;
    Json *contents = JSON_MAP({"kind", json_text(card.is_markdown ? "markdown" : "plaintext")},
                              {"value", json_bytes(str_trim(buffer_str(&card.text)))});
    *result = json_with("contents", contents);
    json_put(*result, "range", range_write(first->mark));
    return NULL;
}
