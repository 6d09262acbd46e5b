// A batch: the most common fixes, and a row for each PATH.
#include "report/html/markup.h"

#include <string.h>

enum { COMMON_FIXES = 8 };

struct HtmlBatchFix {
    const char *title;
    size_t count;
};

static void count_fix(HtmlBatch *batch, const char *title) {
    Arena *arena = batch->rows.arena;
    HtmlBatchFix *fix = map_get(&batch->by_title, str_of(title));
    if (!fix) {
        fix = NEW(arena, HtmlBatchFix);
        fix->title = str_terminated(arena, str_of(title));
        map_put(arena, &batch->by_title, str_of(fix->title), fix);
        array_push(arena, &batch->fixes, fix);
    }
    fix->count++;
}

static void add_hints(HtmlBatch *batch, Buffer *out, Jsons hints) {
    Map kinds = {0};
    array_each (hint, &hints) {
        const char *kind = json_get_text(*hint, "kind");
        HTML(out, "<div>{} <span class=\"place\">{}:{}</span></div>", kind,
             json_get_text(*hint, "file"),
             html_number(out, (size_t)json_get_integer(*hint, "line", 0)));
        if (kind && map_add(out->arena, &kinds, str_of(kind)))
            count_fix(batch, kind);
    }
}

static void add_finding(HtmlBatch *batch, Buffer *out, Json *row) {
    Json *patch = json_get_first(row, "patches");
    const char *summary = json_get_text(patch, "summary");
    Str message = json_get_bytes(row, "error.message");
    Str headline = json_get_bytes(json_get_first(row, "compile_errors"), "");
    if (summary) {
        count_fix(batch, summary);
        HTML(out, "<details><summary>{} <span class=\"place\">line {}</span></summary>", summary,
             html_number(out, (size_t)json_get_integer(patch, "line", 0)));
        html_diff(out, json_get_bytes(patch, "diff"));
        HTML(out, "</details>");
    } else if (message.size) {
        if (headline.size == 0)
            headline = str_before(message, "\n");
        HTML(out, "<details><summary>{}</summary><pre>{}</pre></details>",
             str_terminated(out->arena, headline), str_terminated(out->arena, message));
    } else {
        add_hints(batch, out, json_get_items(row, "hints"));
    }
    if (json_get_text(row, "suggested_extract.pattern"))
        HTML(out, "<div>Its prompts differ: try <code>--extract '{}'</code></div>",
             json_get_text(row, "suggested_extract.pattern"));
}

static void add_passed(Buffer *out, Json *row) {
    int64_t passed = json_get_integer(row, "tests_passed", 0);
    int64_t total = json_get_integer(row, "tests_total", 0);
    if (total <= 0 || passed < 0) {
        HTML(out, "<td data-value=\"-1\"></td>");
        return;
    }
    const char *share = format(out->arena, "%.3f", (double)passed / (double)total);
    HTML(out,
         "<td data-value=\"{}\"><span class=\"meter holds\" style=\"--share:{}\"></span>{}/{}</td>",
         share, share, html_number(out, (size_t)passed), html_number(out, (size_t)total));
}

void html_batch_add(HtmlBatch *batch, Json *row) {
    struct {
        const char *name;
        DigestTone tone;
        size_t *count;
    } statuses[] = {
        {"passing", TONE_GOOD, &batch->passing},       {"fixed", TONE_PLAIN, &batch->fixed},
        {"partial", TONE_DOUBTFUL, &batch->partial},   {"unfixed", TONE_BAD, &batch->unfixed},
        {"unjudged", TONE_DOUBTFUL, &batch->unjudged}, {"error", TONE_BAD, &(size_t){0}}};
    size_t at = 0;
    while (at + 1 < COUNT_OF(statuses) && !json_is(row, "status", statuses[at].name))
        at++;
    ++*statuses[at].count;
    batch->count++;
    Buffer out = {.arena = arena_new()};
    HTML(&out,
         "<tr><th scope=\"row\">{}</th><td data-value=\"{}\"><span class=\"badge "
         "{}\">{}</span></td>",
         json_get_text(row, "path"), html_number(&out, at), html_tone(statuses[at].tone),
         statuses[at].name);
    add_passed(&out, row);
    HTML(&out, "<td class=\"finding\">");
    add_finding(batch, &out, row);
    double seconds = json_get_number(row, "stats.seconds", -1);
    HTML(&out, "</td><td class=\"number\">{}</td></tr>\n",
         seconds < 0 ? "" : format(out.arena, "%.1f", seconds));
    buffer_add(&batch->rows, buffer_str(&out));
    arena_free(out.arena);
}

static int by_count(const void *a, const void *b) {
    const HtmlBatchFix *left = *(HtmlBatchFix *const *)a;
    const HtmlBatchFix *right = *(HtmlBatchFix *const *)b;
    return left->count != right->count ? ORDER(right->count, left->count)
                                       : strcmp(left->title, right->title);
}

static void add_common_fixes(Buffer *out, HtmlBatch *batch) {
    array_sort(&batch->fixes, by_count);
    HTML(out, "<h2>Most common fixes</h2>\n<ol class=\"card common\">\n");
    for (size_t i = 0; i < MIN(batch->fixes.count, COMMON_FIXES); i++) {
        const HtmlBatchFix *fix = batch->fixes.items[i];
        HTML(
            out,
            "<li><span>{}</span><span class=\"meter\" style=\"--share:{}\"></span><b>{}</b></li>\n",
            fix->title,
            format(out->arena, "%.3f", (double)fix->count / (double)batch->fixes.items[0]->count),
            html_number(out, fix->count));
    }
    HTML(out, "</ol>\n");
}

Str html_batch_write(HtmlBatch *batch, Digest *digest) {
    Buffer out = {.arena = digest->arena};
    size_t errors = batch->count - batch->passing - batch->fixed - batch->partial - batch->unfixed -
                    batch->unjudged;
    bool is_whole = batch->passing + batch->fixed == batch->count && !digest->error_text;
    digest_conclude(digest, is_whole ? TONE_GOOD : TONE_PLAIN,
                    page_count(&digest->page, batch->count, "submission"),
                    format(out.arena, "%zu passing, and %zu more within a patch of it",
                           batch->passing, batch->fixed));
    const char *labels[] = {"passing", "fixed", "partly fixed", "not fixed", "not run"};
    size_t counts[] = {batch->passing, batch->fixed, batch->partial, batch->unfixed, errors};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        array_push(out.arena, &digest->figures,
                   (DigestFigure){html_number(&out, counts[i]), labels[i]});
    if (batch->unjudged)
        array_push(out.arena, &digest->figures,
                   (DigestFigure){html_number(&out, batch->unjudged), "not fully judged"});
    html_begin(&out, digest);
    if (batch->fixes.count)
        add_common_fixes(&out, batch);
    HTML(&out, "<h2>Submissions</h2>\n<input id=\"filter\" type=\"search\" placeholder=\"Filter\" "
               "aria-label=\"Filter the submissions\" hidden>\n<div class=\"card scroll\">"
               "<table id=\"submissions\" class=\"sortable\"><thead><tr><th scope=\"col\">Path</th>"
               "<th scope=\"col\">Status</th><th scope=\"col\">Passed</th><th scope=\"col\">Finding"
               "</th><th scope=\"col\" class=\"number\">Seconds</th></tr></thead><tbody>\n");
    buffer_add(&out, buffer_str(&batch->rows));
    HTML(&out, "</tbody></table></div>\n");
    html_end(&out);
    return buffer_str(&out);
}
