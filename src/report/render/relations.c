// `darn relations`, for a terminal.
#include "report/printable.h"
#include "report/render.h"

#include <string.h>

static size_t rank_in(Strings order, const char *name) {
    size_t rank = 0;
    while (strcmp(order.items[rank], name) != 0)
        rank++;
    return rank + 1;
}

static void add_row(Page *page, const RelationsResult *result, const RelationScore *relation,
                    int width) {
    const char *name = page_name(page, relation->name);
    PageInk ink = relation->violated ? INK_RED : relation->groups ? INK_GREEN : INK_YELLOW;
    page_add(page, ink, "%s", name);
    page_add(page, INK_PLAIN, "%*s  %6zu  %7zu  %8zu  %5s  %4zu",
             width - (int)printable_width(name), "", relation->groups,
             relation->unmet + relation->outside + relation->rejected, relation->violated,
             relation->groups ? format(page->text.arena, "%.3f", relation->score) : "-",
             rank_in(result->by_violations, relation->name));
    if (result->knows_paths)
        page_add(page, INK_PLAIN, "  %5zu  %6zu  %4zu", relation->paths_union,
                 relation->paths_shared, rank_in(result->by_paths, relation->name));
    page_add(page, INK_PLAIN, "\n");
}

void render_relations(Page *page, const RelationsResult *result) {
    int width = (int)strlen("relation");
    array_each (relation, &result->relations)
        width = MAX(width, (int)printable_width(page_name(page, relation->name)));
    page_add(page, INK_BOLD, "%-*s  groups  skipped  violated  score  rank%s", width, "relation",
             result->knows_paths ? "  paths  shared  rank" : "");
    page_add(page, INK_PLAIN, "\n");
    bool has_more = false;
    array_each (relation, &result->relations) {
        add_row(page, result, relation, width);
        has_more |= relation->violation || relation->excuse;
    }
    page_add(page, INK_PLAIN, "%s", has_more ? "\n" : "");
    array_each (relation, &result->relations) {
        if (relation->violation)
            page_line(page, INK_RED, "fails", "%s: %s", page_name(page, relation->name),
                      page_name(page, relation->violation));
        if (relation->excuse)
            page_line(page, INK_YELLOW, "note", "%s", page_name(page, relation->excuse));
    }
}

void render_suggestions(Page *page, const RelationsResult *result) {
    if (result->relations.count == 0) {
        page_line(page, INK_YELLOW, "none", "of the patterns holds on most of %s",
                  page_count(page, result->sources, "input"));
        return;
    }
    page_add(page, INK_FAINT, "# Keep only those that should hold on every input.");
    page_add(page, INK_PLAIN, "\nrelations:\n");
    array_each (relation, &result->relations) {
        const char *groups = page_count(page, relation->groups, "group");
        if (relation->violation)
            page_add(page, INK_FAINT, "  # holds on %zu of %s; %s",
                     relation->groups - relation->violated, groups,
                     page_name(page, relation->violation));
        else
            page_add(page, INK_FAINT, "  # holds on all %s", groups);
        Str rest = str_of(relation->yaml);
        for (Str line; str_next(&rest, '\n', &line);)
            page_add(page, INK_PLAIN, "\n  %.*s", STR_ARG(line));
        page_add(page, INK_PLAIN, "\n");
    }
}
