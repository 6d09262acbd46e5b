// What every command shows on a terminal.
#include "report/render.h"

#include <string.h>

void render_error(Page *page, const Error *error) {
    page_line(page, INK_RED, "error", "%s", error->message);
    if (*error->hint)
        page_line(page, INK_BOLD, "hint", "%s", error->hint);
}

static const char *how_many(const Page *page, size_t count) {
    return count ? format(page->text.arena, "%zu", count) : "none";
}

void render_baseline(Page *page, const Baseline *baseline) {
    Buffer found = {.arena = page->text.arena};
    buffer_add_string(&found, page_name(page, baseline->runner));
    bool disagrees = baseline->has_reference && baseline->violated &&
                     strcmp(array_last(&baseline->failing), "reference") == 0;
    if (baseline->total || !(baseline->relations || baseline->has_reference))
        buffer_format(&found, ", %s, %s failing", page_count(page, baseline->total, baseline->noun),
                      how_many(page, baseline->failing.count - baseline->violated));
    if (baseline->unjudged)
        buffer_format(&found, ", %zu set aside", baseline->unjudged);
    if (baseline->relations)
        buffer_format(&found, ", %s, %s violated",
                      page_count(page, baseline->relations, "relation"),
                      how_many(page, baseline->violated - disagrees));
    if (baseline->has_reference)
        buffer_format(&found, ", %s the reference", disagrees ? "differs from" : "agrees with");
    page_line(page, INK_BOLD, "found", "%s", buffer_str(&found).data);
    array_each (note, &baseline->denial_notes)
        page_line(page, INK_YELLOW, "note", "%s", page_name(page, *note));
    Buffer weaker = {.arena = page->text.arena};
    array_each (promise, &baseline->weaker)
        buffer_format(&weaker, "%s\"%s\"", weaker.size ? ", " : "", *promise);
    if (weaker.size)
        page_line(page, INK_YELLOW, "note", "This kernel weakens %s. `darn doctor` says how.",
                  buffer_str(&weaker).data);
}

const char *render_checks(const Page *page, size_t total, const char *noun, size_t relations,
                          bool has_reference) {
    const char *parts[] = {total ? page_count(page, total, noun) : NULL,
                           relations ? page_count(page, relations, "relation") : NULL,
                           has_reference ? "the reference" : NULL};
    Buffer all = {.arena = page->text.arena};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            buffer_format(&all, "%s%s", all.size ? ", " : "", parts[i]);
    return buffer_str(&all).data;
}

const char *render_set_aside(const Page *page, SetAsides tests) {
    Strings names = {0};
    array_each (test, &tests)
        array_push(page->text.arena, &names, test->name);
    return format(page->text.arena, "%s could not be judged", page_names(page, names));
}
