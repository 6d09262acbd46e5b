// The HTML page's frame, and the parts that every command has.
#include "report/html/markup.h"

#include "base/embedded.h"
#include "os/file.h"

#include <string.h>

enum { MOST_ITEMS = 200 };

void html_begin(Buffer *out, const Digest *digest) {
    const char *project = digest->root ? path_name(digest->root) : "";
    HTML(out,
         "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
         "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
         "<title>darn {}: {}</title>\n<style>\n",
         digest->command, digest->headline);
    buffer_add(out, embedded_style.bytes);
    HTML(out,
         "</style>\n</head>\n<body>\n<header class=\"bar\"><span class=\"mark\">darn</span>"
         "<span>{}</span><span class=\"project\">{}</span><button id=\"theme\" type=\"button\" "
         "aria-pressed=\"false\" hidden>Dark</button></header>\n<main>\n"
         "<div class=\"lead\"><span class=\"badge {}\">{}</span>\n<h1>{}</h1>\n"
         "<ul class=\"figures\">",
         digest->command, project, html_tone(digest->tone), digest->status, digest->headline);
    array_each (figure, &digest->figures)
        HTML(out, "<li><b>{}</b> {}</li>", figure->value, figure->label);
    HTML(out, "</ul></div>\n");
    if (digest->error_text)
        HTML(out, "<pre class=\"note bad\">{}</pre>\n", digest->error_text);
    array_each (note, &digest->notes)
        HTML(out, "<p class=\"note doubtful\">{}</p>\n", *note);
}

void html_end(Buffer *out) {
    HTML(out, "</main>\n<footer>darn {}</footer>\n<script>\n", DARN_VERSION);
    buffer_add(out, embedded_script.bytes);
    HTML(out, "</script>\n</body>\n</html>\n");
}

static void add_details(Buffer *out, const DigestItem *item) {
    HTML(out, "<dl>");
    array_each (detail, &item->details) {
        HTML(out, "<dt>{}</dt><dd class=\"{}\">", detail->label,
             detail->is_code ? "code" : "prose");
        html_text(out, detail->text);
        HTML(out, "</dd>\n");
    }
    HTML(out, "</dl>");
}

static void add_item(Buffer *out, const Digest *digest, const DigestItem *item, size_t rank) {
    const char *place = digest_place(digest, item);
    const char *anchor = place ? html_anchor(digest, item->path, item->line) : NULL;
    HTML(out, "<article class=\"card\"><div class=\"head\">");
    if (item->patch)
        HTML(out, "<span class=\"rank\">{}</span>", html_number(out, rank));
    HTML(out, "<h3>{}</h3>", item->title);
    if (anchor)
        HTML(out, "<a class=\"place\" href=\"#{}\">{}</a>", anchor, place);
    else if (place)
        HTML(out, "<span class=\"place\">{}</span>", place);
    if (item->badge)
        HTML(out, "<span class=\"badge {}\">{}</span>", html_tone(item->tone), item->badge);
    HTML(out, "</div>\n");
    if (item->patch)
        html_diff(out, item->patch->diff);
    if (item->account)
        html_plot(out, item->account);
    if (item->details.count)
        add_details(out, item);
    HTML(out, "</article>\n");
}

// Suspicious lines have a table of their own.
static void add_items(Buffer *out, const Digest *digest) {
    const char *section = NULL;
    size_t shown = MIN(digest->items.count, MOST_ITEMS);
    for (size_t i = 0; i < shown; i++) {
        const DigestItem *item = &digest->items.items[i];
        if (item->rule == RULE_SUSPICIOUS)
            continue;
        if (!section || strcmp(section, item->section) != 0)
            HTML(out, "<h2>{}</h2>\n", section = item->section);
        add_item(out, digest, item, i + 1);
    }
    if (digest->items.count > shown)
        HTML(out, "<p class=\"aside\">And {} more, which --json lists.</p>\n",
             html_number(out, digest->items.count - shown));
}

static void add_relations(Buffer *out, const RelationsResult *result) {
    HTML(out, "<h2>Relations</h2>\n<div class=\"card scroll\"><table class=\"sortable\"><thead><tr>"
              "<th scope=\"col\">Relation</th><th scope=\"col\">Share that holds</th>");
    static const char *const headings[] = {"Groups", "Violated", "Skipped", "Paths", "Shared"};
    size_t columns = COUNT_OF(headings) - (result->knows_paths ? 0 : 2);
    for (size_t i = 0; i < columns; i++)
        HTML(out, "<th scope=\"col\" class=\"number\">{}</th>", headings[i]);
    HTML(out, "</tr></thead><tbody>\n");
    array_each (relation, &result->relations) {
        const char *score = relation->groups ? format(out->arena, "%.3f", relation->score) : "";
        HTML(out, "<tr><th scope=\"row\">{}</th><td data-value=\"{}\">", relation->name,
             *score ? score : "-1");
        if (*score)
            HTML(out, "<span class=\"meter holds\" style=\"--share:{}\"></span>{}", score, score);
        HTML(out, "</td>");
        size_t counts[] = {relation->groups, relation->violated,
                           relation->unmet + relation->outside + relation->rejected,
                           relation->paths_union, relation->paths_shared};
        for (size_t i = 0; i < columns; i++)
            HTML(out, "<td class=\"number\">{}</td>", html_number(out, counts[i]));
        HTML(out, "</tr>\n");
    }
    HTML(out, "</tbody></table></div>\n");
}

Str html_write(const Digest *digest) {
    Buffer out = {.arena = digest->arena};
    bool has_relations = digest->relations && digest->relations->relations.count;
    bool leads_with_relations = has_relations && strcmp(digest->command, "relations") == 0;
    html_begin(&out, digest);
    if (leads_with_relations)
        add_relations(&out, digest->relations);
    add_items(&out, digest);
    if (has_relations && !leads_with_relations)
        add_relations(&out, digest->relations);
    html_sources(&out, digest);
    html_end(&out);
    return buffer_str(&out);
}
