// `darn fix`, for a terminal.
#include "report/printable.h"
#include "report/render.h"
#include "text/diff.h"

enum { PLACE_COLUMN = 44 };

static const char *place_of(const Page *page, const char *path, size_t line) {
    return format(page->text.arena, "%s:%zu", page_name(page, path), line);
}

static void add_lines(Page *page, PageInk ink, char sign, Str text) {
    Strs lines = text_lines(page->text.arena, text);
    array_each (line, &lines) {
        page_add(page, ink, "   %c%s", sign,
                 printable(page->text.arena, text_without_newline(*line)));
        page_add(page, INK_PLAIN, "\n");
    }
}

// The heading has given the first place, and each later one gets a line of its own.
static void add_changes(Page *page, const Patch *patch) {
    bool first = true;
    for (size_t i = 0; i < patch->files.count; i++) {
        const ChangedFile *file = &patch->files.items[i];
        Splices splices = diff_splices(page->text.arena, file->before, file->after);
        array_each (splice, &splices) {
            if (!first) {
                uint32_t line = text_line_number(file->before, splice->span.start);
                page_add(page, INK_FAINT, "%*s%s", PLACE_COLUMN, "",
                         place_of(page, file->path, line));
                page_add(page, INK_PLAIN, "\n");
            }
            add_lines(page, INK_RED, '-', span_text(file->before, splice->span));
            add_lines(page, INK_GREEN, '+', splice->text);
            first = false;
        }
    }
}

void render_patch(Page *page, const Patch *patch, size_t number) {
    const char *heading =
        format(page->text.arena, "%zu. %s", number, page_name(page, patch->summary));
    page_add(page, INK_PLAIN, "\n");
    page_add(page, INK_BOLD, "%s", heading);
    page_add(page, INK_PLAIN, "%*s", MAX(PLACE_COLUMN - (int)printable_width(heading), 2), "");
    page_add(page, INK_FAINT, "%s", place_of(page, patch->path, patch->line));
    page_add(page, INK_PLAIN, "\n");
    add_changes(page, patch);
}

static void add_patch(Page *page, const Baseline *baseline, const Patch *patch, size_t number) {
    render_patch(page, patch, number);
    const char *all = render_checks(page, baseline->total - baseline->unjudged, baseline->noun,
                                    baseline->relations, baseline->has_reference);
    size_t failing = patch->still_failing.count;
    if (failing == 0) {
        page_add(page, INK_PLAIN, "   passes  %s\n", all);
    } else {
        if (!baseline->violated)
            page_add(page, INK_PLAIN, "   passes  %zu of %s\n",
                     baseline->total - baseline->unjudged - failing,
                     page_count(page, baseline->total, baseline->noun));
        page_add(page, INK_PLAIN, "   fixes   %s\n", page_names(page, patch->fixes));
        page_add(page, INK_PLAIN, "   fails   %s\n", page_names(page, patch->still_failing));
    }
    render_assessment(page, &patch->assessment);
}

void render_provisional(Page *page, const Patch *patch, const EngineStats *stats, bool with_lines) {
    page_line(page, INK_YELLOW, "patch", "%s at %s (provisional, after %.1f s%s)",
              page_name(page, patch->summary), place_of(page, patch->path, patch->line),
              stats->seconds, patch->still_failing.count ? "; other failures remain" : "");
    if (with_lines)
        add_changes(page, patch);
}

void render_first_tests(Page *page, const Baseline *tests) {
    page_line(page, INK_BOLD, "first", "%s ahead of the others, %zu failing: %s",
              page_count(page, tests->total, tests->noun), tests->failing.count,
              page_names(page, tests->failing));
}

void render_withdrawn(Page *page, const Patch *patch, const char *why) {
    page_line(page, INK_YELLOW, "dropped", "%s at %s: %s", page_name(page, patch->summary),
              place_of(page, patch->path, patch->line), page_name(page, why));
}

static void add_unconfirmed(Page *page, const FixResult *result) {
    const Patch *patch = result->provisional;
    page_heading(page, "not confirmed");
    page_add(page, INK_PLAIN, "   %s at %s\n", page_name(page, patch->summary),
             place_of(page, patch->path, patch->line));
    add_changes(page, patch);
    page_add(page, INK_PLAIN, "   passes  %s\n",
             page_count(page, result->provisional_tests, "test"));
}

static void add_verdict(Page *page, const FixResult *result) {
    const EngineStats *stats = &result->stats;
    const char *ending = result->cut_short       ? "; cut short"
                         : result->stopped_early ? "; stopped early"
                                                 : "";
    const char *work = format(page->text.arena, "%.1f s (%s, %s%s)", stats->seconds,
                              page_count(page, stats->candidates, "candidate"),
                              page_count(page, stats->executions, "run"), ending);
    SetAsides set_aside = result->baseline.set_aside;
    if (set_aside_has_failure(set_aside) &&
        (result->status == FIX_PASSING || result->status == FIX_FIXED)) {
        const char *outcome = result->status == FIX_PASSING
                                  ? "nothing to fix"
                                  : format(page->text.arena, "fix of all that fails in %s", work);
        page_line(page, INK_YELLOW, fix_status_name(result), "%s, but %s", outcome,
                  render_set_aside(page, set_aside));
        return;
    }
    switch (result->status) {
    case FIX_PASSING:
        page_line(page, INK_GREEN, "passing", "nothing fails, so there is nothing to fix");
        break;
    case FIX_FIXED:
        page_line(page, INK_GREEN, result->is_hinted ? "fixable" : "fixed", "%s %s",
                  result->is_hinted ? "as found in" : "in", work);
        break;
    case FIX_PARTIAL: page_line(page, INK_YELLOW, "partial", "fix after %s", work); break;
    default: page_line(page, INK_RED, "unfixed", "after %s", work); break;
    }
}

static void add_advice(Page *page, const FixResult *result) {
    page_heading(page, "what to try");
    if (result->overrun.remedy)
        page_add(page, INK_PLAIN, "   %s\n", result->overrun.remedy);
    if (!result->baseline.runner) {
        page_add(page, INK_PLAIN, "   allow more time with --budget: the first run did not end\n");
        return;
    }
    if (result->overrun.cause || result->provisional) {
        page_add(page, INK_PLAIN, "   allow more time with --budget SECONDS\n");
        return;
    }
    if (result->cut_short)
        page_add(page, INK_PLAIN, "   search for longer with --budget SECONDS\n");
    else if (result->stopped_early)
        page_add(page, INK_PLAIN,
                 "   the edits that are left rarely help: try them too with --budget SECONDS\n");
    if (result->patches.count)
        page_add(page, INK_PLAIN, "   apply the partial fix, and run darn fix again\n");
    bool all_fail =
        result->baseline.total &&
        result->baseline.failing.count - result->baseline.violated == result->baseline.total;
    if (result->hints.count)
        page_add(page, INK_PLAIN, "   mend what the hints point to, and run darn fix again\n");
    if (all_fail && !result->extract.pattern && str_is(str_of(result->baseline.noun), "case"))
        page_add(page, INK_PLAIN,
                 "   every case fails: if prompts differ, compare the answers with --extract\n");
    page_add(page, INK_PLAIN, "   see how each %s fails with darn check\n",
             result->baseline.total ? result->baseline.noun : "relation");
}

static void add_extract(Page *page, const FixResult *result) {
    page_line(page, INK_YELLOW, "note", "The prompts differ: %zu of %s pass with --extract '%s'",
              result->extract.passed, page_count(page, result->baseline.total, "case"),
              result->extract.pattern);
}

static void add_hints(Page *page, PatchHints hints) {
    page_add(page, INK_PLAIN, "%s", hints.count ? "\n" : "");
    array_each (hint, &hints)
        page_line(page, INK_BOLD, "hint", "%s: %s", place_of(page, hint->path, hint->line),
                  hint->kind);
}

void render_fix(Page *page, const FixResult *result, const char *apply_command) {
    if (result->patches.count)
        render_doubt(page, result->patches.items);
    add_verdict(page, result);
    for (size_t i = result->baseline.denial_notes.count; i < result->notes.count; i++)
        page_line(page, INK_YELLOW, "note", "%s", result->notes.items[i]);
    if (result->extract.pattern)
        add_extract(page, result);
    add_hints(page, result->hints);
    for (size_t i = 0; i < result->patches.count; i++)
        add_patch(page, &result->baseline, &result->patches.items[i], i + 1);
    if (result->provisional)
        add_unconfirmed(page, result);
    if (result->status == FIX_PARTIAL || result->status == FIX_UNFIXED) {
        if (result->suspicious.count) {
            page_heading(page, "most suspicious lines");
            render_suspicious(page, result->suspicious, result->suspicious.count);
        }
        add_advice(page, result);
    }
    if (apply_command && result->patches.count)
        page_add(page, INK_PLAIN, "\napply with: %s\n", page_name(page, apply_command));
}

void render_applied(Page *page, const Patch *patch, size_t number) {
    Strings paths = {0};
    for (size_t i = 0; i < patch->files.count; i++)
        array_push(page->text.arena, &paths, patch->files.items[i].path);
    page_add(page, INK_PLAIN, "\n");
    page_line(page, INK_GREEN, "applied", "patch %zu to %s", number, page_names(page, paths));
}
