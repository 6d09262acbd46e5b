// `darn locate`, for a terminal.
#include "base/map.h"
#include "report/printable.h"
#include "report/render.h"

enum { TEXT_WIDTH = 60, PLACE_COLUMN = 28 };

static const char *place_of(const Page *page, const SuspiciousLine *line) {
    return format(page->text.arena, "%s:%u", page_name(page, line->path), line->line);
}

void render_suspicious(Page *page, SuspiciousLines lines, size_t most) {
    lines.count = MIN(lines.count, most);
    Map named = {0};
    size_t widest = 0;
    array_each (line, &lines)
        widest = MAX(widest, printable_width(place_of(page, line)));
    page_add(page, INK_FAINT, "   score  failing  passing  line");
    page_add(page, INK_PLAIN, "\n");
    array_each (line, &lines) {
        const char *place = place_of(page, line);
        page_add(page, INK_PLAIN, "   %5.2f  %7zu  %7zu  %s%*s  %s\n", line->score, line->failing,
                 line->passing, place, (int)(widest - printable_width(place)), "",
                 printable_within(page->text.arena, line->text, TEXT_WIDTH));
        if (line->test && map_add(page->text.arena, &named, str_of(line->test))) {
            page_add(page, INK_FAINT, "%*sfor %s", PLACE_COLUMN, "", page_name(page, line->test));
            page_add(page, INK_PLAIN, "\n");
        }
    }
}

void render_suspects(Page *page, SuspiciousLines lines) {
    size_t widest = 0;
    array_each (line, &lines)
        widest = MAX(widest, printable_width(place_of(page, line)));
    array_each (line, &lines) {
        const char *place = place_of(page, line);
        page_line(page, INK_BOLD, line == lines.items ? "suspect" : "", "%s%*s  %s", place,
                  (int)(widest - printable_width(place)), "",
                  printable_within(page->text.arena, line->text, TEXT_WIDTH));
    }
}

void render_locate(Page *page, const LocateResult *result, size_t most) {
    for (size_t i = result->baseline.denial_notes.count; i < result->notes.count; i++)
        page_line(page, INK_YELLOW, "note", "%s", result->notes.items[i]);
    if (result->baseline.failing.count == 0) {
        page_line(page, INK_GREEN, "passing", "nothing fails, so no line is suspicious");
    } else if (result->lines.count == 0) {
        page_line(page, INK_YELLOW, "none", "no failing %s reaches a line that darn may edit",
                  result->baseline.noun);
    } else {
        render_suspicious(page, result->lines, most);
        if (result->lines.count > most)
            page_add(page, INK_PLAIN, "   and %zu more; --top N shows them\n",
                     result->lines.count - most);
    }
}
