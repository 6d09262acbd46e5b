// Diffs and shaded source.
#include "report/html/markup.h"

#include "text/encoding.h"
#include "text/secret.h"

#include <string.h>

// A longer file shows only the lines near suspicious ones.
enum { WHOLE_FILE_LINES = 150, CONTEXT = 4, MOST_SHADED = 400, LISTED = 8, LONGEST_LINE = 1000 };

static void add_code(Buffer *out, Str line, Span marked) {
    line = text_without_newline(line);
    if (line.size > LONGEST_LINE) {
        html_text(out, str_slice(line, 0, LONGEST_LINE));
        HTML(out, "...");
        return;
    }
    html_text(out, str_slice(line, 0, marked.start));
    if (marked.end > marked.start) {
        HTML(out, "<mark>");
        html_text(out, span_text(line, marked));
        HTML(out, "</mark>");
    }
    html_text(out, str_from(line, marked.end));
}

// The part of `line` that `other` does not have, in whole characters.
static Span difference(Str line, Str other) {
    line = text_without_newline(line);
    other = text_without_newline(other);
    size_t start = str_common_prefix(line, other);
    size_t end = line.size - str_common_suffix(str_from(line, start), str_from(other, start));
    return (Span){(uint32_t)utf8_round_down(line, start), (uint32_t)utf8_round_up(line, end)};
}

static char sign_at(Strs lines, size_t index) {
    return (char)(index < lines.count ? lines.items[index].data[0] : ' ');
}

// Where one line takes the place of one other, what differs is marked.
static Span marked_part(Strs lines, size_t index) {
    size_t old = sign_at(lines, index) == '-' ? index : index - 1;
    if (sign_at(lines, old) != '-' || sign_at(lines, old + 1) != '+' ||
        sign_at(lines, old - 1) == '-' || sign_at(lines, old + 2) == '+')
        return (Span){0};
    return difference(str_from(lines.items[index], 1),
                      str_from(lines.items[index == old ? old + 1 : old], 1));
}

// Reads a range such as "-12,7" in a hunk's heading.
static void read_range(const char *heading, char sign, size_t *first, size_t *count) {
    const char *at = strchr(heading, sign);
    char *rest = NULL;
    *first = at ? strtoul(at + 1, &rest, 10) : 0;
    *count = rest && *rest == ',' ? strtoul(rest + 1, NULL, 10) : 1;
}

void html_diff(Buffer *out, Str diff) {
    // Marking what differs in a line would cut a secret in two.
    Strs lines = text_lines(out->arena, secret_mask(out->arena, diff));
    size_t number[2] = {0};
    size_t left[2] = {0};
    HTML(out,
         "<div class=\"listing diff\" tabindex=\"0\" role=\"group\" aria-label=\"Diff\"><div>");
    for (size_t i = 0; i < lines.count; i++) {
        Str line = lines.items[i];
        char sign = line.data[0];
        if (left[0] + left[1] > 0 && sign != '\\') {
            bool is_new = sign == '+';
            HTML(out,
                 "<div class=\"line {}\"><span class=\"at\">{}</span><span "
                 "class=\"sign\">{}</span><code>",
                 is_new        ? "added"
                 : sign == '-' ? "removed"
                               : "kept",
                 html_number(out, number[is_new]), format(out->arena, "%c", sign));
            add_code(out, str_from(line, 1), sign == ' ' ? (Span){0} : marked_part(lines, i));
            HTML(out, "</code></div>\n");
            for (size_t side = 0; side < 2; side++) {
                bool is_on_side = sign != "+-"[side] && left[side] > 0;
                number[side] += is_on_side;
                left[side] -= is_on_side;
            }
        } else if (sign == '@') {
            if (number[0] + number[1])
                HTML(out, "<div class=\"gap\"></div>");
            read_range(str_terminated(out->arena, line), '-', &number[0], &left[0]);
            read_range(str_terminated(out->arena, line), '+', &number[1], &left[1]);
        } else if (sign == '+' && number[0] + number[1]) {
            // The heading above the diff names the first file.
            HTML(out, "<div class=\"file\">{}</div>",
                 str_terminated(out->arena, str_trim(str_from(line, strlen("+++")))));
            number[0] = number[1] = 0;
        }
    }
    HTML(out, "</div></div>\n");
}

static SuspiciousLines shaded_lines(const Digest *digest) {
    return (SuspiciousLines){digest->lines.items, MIN(digest->lines.count, MOST_SHADED)};
}

const char *html_anchor(const Digest *digest, const char *path, uint32_t line) {
    SuspiciousLines lines = shaded_lines(digest);
    bool is_shaded = false;
    array_each (each, &lines)
        is_shaded |= each->line == line && strcmp(each->path, path) == 0;
    for (size_t i = 0; is_shaded && i < digest->sources.count; i++)
        if (strcmp(digest->sources.items[i].path, path) == 0)
            return format(digest->arena, "f%zu-%u", i + 1, line);
    return NULL;
}

static void add_source_line(Buffer *out, const Digest *digest, Str text, size_t number,
                            const SuspiciousLine *suspect) {
    if (suspect) {
        // Scores crowd near the top, so the shade falls faster than they do.
        double share = suspect->score / digest->lines.items[0].score;
        HTML(out,
             "<div class=\"line hot\" id=\"{}\" tabindex=\"-1\" style=\"--heat:{}\" "
             "title=\"{} failing, {} passing\">",
             html_anchor(digest, suspect->path, suspect->line),
             format(out->arena, "%.2f", share * share * share), html_number(out, suspect->failing),
             html_number(out, suspect->passing));
    } else {
        HTML(out, "<div class=\"line\">");
    }
    HTML(out, "<span class=\"score\">{}</span><span class=\"at\">{}</span><code>",
         suspect ? format(out->arena, "%.2f", suspect->score) : "", html_number(out, number));
    add_code(out, text, (Span){0});
    HTML(out, "</code></div>\n");
}

static void add_source(Buffer *out, const Digest *digest, const Source *source) {
    Strs lines = text_lines(out->arena, encoding_without_mark(source->bytes));
    const SuspiciousLine **suspects = NEW_ARRAY(out->arena, const SuspiciousLine *, lines.count);
    bool *is_near = NEW_ARRAY(out->arena, bool, lines.count);
    SuspiciousLines shaded = shaded_lines(digest);
    array_each (line, &shaded) {
        if (strcmp(line->path, source->path) != 0 || line->line > lines.count)
            continue;
        size_t at = line->line - 1;
        suspects[at] = line;
        for (size_t i = at - MIN(at, CONTEXT); i <= at + CONTEXT && i < lines.count; i++)
            is_near[i] = true;
    }
    HTML(out,
         "<details class=\"card\" open><summary class=\"head\">{}</summary>"
         "<div class=\"listing\" tabindex=\"0\" role=\"group\" aria-label=\"{}\"><div>\n",
         source->path, source->path);
    for (size_t i = 0; i < lines.count; i++) {
        if (is_near[i] || lines.count <= WHOLE_FILE_LINES)
            add_source_line(out, digest, lines.items[i], i + 1, suspects[i]);
        else if (i == 0 || is_near[i - 1])
            HTML(out, "<div class=\"gap\"></div>");
    }
    HTML(out, "</div></div></details>\n");
}

static void add_ranking(Buffer *out, const Digest *digest) {
    HTML(out, "<div class=\"card scroll\"><table><thead><tr><th scope=\"col\">Line</th>"
              "<th scope=\"col\">Code</th><th scope=\"col\">Score</th>"
              "<th scope=\"col\" class=\"number\">Failing</th>"
              "<th scope=\"col\" class=\"number\">Passing</th></tr></thead><tbody>\n");
    for (size_t i = 0; i < MIN(digest->lines.count, LISTED); i++) {
        const SuspiciousLine *line = &digest->lines.items[i];
        const char *score = format(out->arena, "%.2f", line->score);
        HTML(out,
             "<tr><th scope=\"row\"><a class=\"place\" href=\"#{}\">{}:{}</a></th>"
             "<td class=\"excerpt\"><code>",
             html_anchor(digest, line->path, line->line), line->path, html_number(out, line->line));
        add_code(out, line->text, (Span){0});
        HTML(out,
             "</code></td><td><span class=\"meter heat\" style=\"--share:{}\"></span>{}</td>"
             "<td class=\"number\">{}</td><td class=\"number\">{}</td></tr>\n",
             score, score, html_number(out, line->failing), html_number(out, line->passing));
    }
    HTML(out, "</tbody></table></div>\n");
}

void html_sources(Buffer *out, const Digest *digest) {
    if (digest->lines.count == 0)
        return;
    HTML(out,
         "<h2>Suspicion</h2>\n<p class=\"aside\">A line scores up to 1 when what fails reaches "
         "it and what passes does not.</p>\n");
    // Beside a patch, the ranking would only repeat the shades.
    if (digest->items.count == 0 || !digest->items.items[0].patch)
        add_ranking(out, digest);
    array_each (source, &digest->sources)
        add_source(out, digest, source);
}
