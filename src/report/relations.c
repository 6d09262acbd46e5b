#include "report/relations.h"

#include "report/printable.h"

#include <string.h>

static Json *relation_json(const RelationScore *relation) {
    Json *skipped = json_map();
    json_put(skipped, "precondition", json_count(relation->unmet));
    json_put(skipped, "outside", json_count(relation->outside));
    json_put(skipped, "rejected", json_count(relation->rejected));
    Json *smallest = relation->smallest.count ? json_list() : NULL;
    array_each (sample, &relation->smallest) {
        Json *json = json_map();
        json_put(json, "input", json_bytes(sample->input.text));
        json_put(json, "output", json_bytes(sample->output));
        json_append(smallest, json);
    }
    Json *json = json_map();
    json_put(json, "name", json_text(relation->name));
    json_put(json, "groups", json_count(relation->groups));
    json_put(json, "violated", json_count(relation->violated));
    json_put(json, "score", json_decimal(relation->score, 3));
    json_put(json, "paths_union", json_count(relation->paths_union));
    json_put(json, "paths_shared", json_count(relation->paths_shared));
    json_put(json, "skipped", json_count(relation->unmet + relation->outside + relation->rejected));
    json_put(json, "skipped_because", skipped);
    json_put(json, "smallest_violation", smallest);
    json_put(json, "not_exercised", json_text(relation->excuse));
    if (relation->yaml)
        json_put(json, "yaml", json_text(relation->yaml));
    return json;
}

void record_relations(Json *record, const RelationsResult *result) {
    Json *relations = json_list();
    array_each (relation, &result->relations)
        json_append(relations, relation_json(relation));
    Json *order = json_map();
    json_put(order, "violations", json_texts(result->by_violations));
    json_put(order, "paths", json_texts(result->by_paths));
    json_put(record, "relations", relations);
    json_put(record, "order", order);
}

static size_t rank_in(Strings order, const char *name) {
    size_t rank = 0;
    while (strcmp(order.items[rank], name) != 0)
        rank++;
    return rank + 1;
}

static void add_row(Page *page, const RelationsResult *result, const RelationScore *relation,
                    int width) {
    const char *name = page_name(page, relation->name);
    Ink ink = relation->violated ? INK_RED : relation->groups ? INK_GREEN : INK_YELLOW;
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
