// The digests of `fix` and `locate`.
#include "os/file.h"
#include "report/digest.h"
#include "report/render.h"

enum { LISTED_LINES = 5, SHOWN_FILES = 8, LARGEST_SOURCE = 16 << 20 };

static void add_baseline(Digest *digest, const Baseline *baseline) {
    if (!baseline->runner)
        return;
    if (baseline->total)
        digest_count(digest, baseline->total, baseline->noun);
    if (baseline->relations)
        digest_count(digest, baseline->relations, "relation");
    array_push(digest->arena, &digest->figures,
               (DigestFigure){format(digest->arena, "%zu", baseline->failing.count), "failing"});
}

// A patch that was applied has changed the file, but still holds what it was.
static Str source_of(const Digest *digest, const FixResult *result, const char *path) {
    for (size_t i = 0; result && i < result->patches.count; i++)
        array_each (file, &result->patches.items[i].files)
            if (str_is(str_of(file->path), path))
                return file->before;
    Str bytes = {0};
    return file_read(digest->arena, path_join(digest->arena, digest->root, path), LARGEST_SOURCE,
                     &bytes)
               ? (Str){0}
               : bytes;
}

static void add_sources(Digest *digest, const FixResult *result, SuspiciousLines lines) {
    Map seen = {0};
    digest->lines = lines;
    array_each (line, &lines)
        if (seen.count < SHOWN_FILES && map_add(digest->arena, &seen, str_of(line->path)))
            array_push(digest->arena, &digest->sources,
                       (Source){line->path, source_of(digest, result, line->path)});
}

static void add_suspects(Digest *digest, SuspiciousLines lines, const char *noun) {
    lines.count = MIN(lines.count, LISTED_LINES);
    array_each (line, &lines) {
        DigestItem *item = digest_add(
            digest,
            (DigestItem){RULE_SUSPICIOUS, "Most suspicious lines",
                         format(digest->arena, "Reached by %zu failing and %s", line->failing,
                                page_count(&digest->page, line->passing,
                                           format(digest->arena, "passing %s", noun))),
                         format(digest->arena, "score %.2f", line->score), .path = line->path,
                         .line = line->line});
        digest_code(digest, item, "Line", line->text);
    }
}

static void add_patches(Digest *digest, const FixResult *result) {
    const Baseline *baseline = &result->baseline;
    array_each (patch, &result->patches) {
        bool is_whole = patch->still_failing.count == 0;
        DigestItem *item = digest_add(
            digest, (DigestItem){is_whole ? RULE_FIX : RULE_PARTIAL_FIX, "Patches", patch->summary,
                                 .path = patch->path, .line = patch->line, .patch = patch,
                                 .is_alternative = patch != result->patches.items});
        if (patch == result->patches.items)
            digest_detail(digest, item, "Doubt", sentence_of_doubt(patch));
        digest_detail(digest, item, "Fixes", page_names(&digest->page, patch->fixes));
        digest_detail(digest, item, is_whole ? "Passes" : "Still fails",
                      is_whole ? render_checks(&digest->page, baseline->total, baseline->noun,
                                               baseline->relations, baseline->has_reference)
                               : page_names(&digest->page, patch->still_failing));
        digest_assessment(digest, item, &patch->assessment);
    }
    array_each (hint, &result->hints)
        digest_add(digest, (DigestItem){RULE_HINT, "Hints",
                                        format(digest->arena, "Look for %s", hint->kind),
                                        .path = hint->path, .line = hint->line});
}

static void add_failing(Digest *digest, Strings names) {
    DigestItem *item =
        digest_add(digest, (DigestItem){RULE_FAILURE, "Failures",
                                        format(digest->arena, "No patch mends %s",
                                               page_count(&digest->page, names.count, "failure"))});
    digest_detail(digest, item, "Failing", page_names(&digest->page, names));
}

static void add_unsteady(Digest *digest, UnsteadyTests tests) {
    array_each (test, &tests) {
        DigestItem *item =
            digest_add(digest, (DigestItem){RULE_UNSTEADY, "Unsteady tests", test->name,
                                            unsteadiness_name(test->kind), TONE_DOUBTFUL});
        digest_detail(digest, item, "Depends on", test->after);
    }
}

static void conclude_fix(Digest *digest, const FixResult *result) {
    const char *all = page_count(&digest->page, result->baseline.failing.count, "failure");
    const char *means = result->is_hinted ? "small change" : "patch";
    const char *doubt = result->patches.count ? sentence_of_doubt(result->patches.items) : NULL;
    SetAsides set_aside = result->baseline.set_aside;
    if (set_aside_has_failure(set_aside) &&
        (result->status == FIX_PASSING || result->status == FIX_FIXED))
        digest_conclude(
            digest, TONE_DOUBTFUL, fix_status_name(result),
            format(digest->arena, "%s, but %s",
                   result->status == FIX_PASSING ? "Nothing fails" : "All that fails can be mended",
                   render_set_aside(&digest->page, set_aside)));
    else if (result->status == FIX_PASSING)
        digest_conclude(digest, TONE_GOOD, "passing", "Nothing fails, so there is nothing to fix");
    else if (result->status == FIX_FIXED && doubt)
        digest_conclude(digest, TONE_DOUBTFUL, "fixed",
                        format(digest->arena, "With one patch %s", doubt));
    else if (result->status == FIX_FIXED)
        digest_conclude(digest, TONE_GOOD, "fixed",
                        format(digest->arena, "One %s makes everything pass", means));
    else if (result->status == FIX_PARTIAL)
        digest_conclude(digest, TONE_DOUBTFUL, "partial",
                        format(digest->arena, "One %s mends some of %s", means, all));
    else
        digest_conclude(digest, TONE_BAD, "unfixed",
                        result->baseline.runner
                            ? format(digest->arena, "No %s was found for %s", means, all)
                            : "The first run did not end");
}

void digest_fix(Digest *digest, const FixResult *result) {
    conclude_fix(digest, result);
    add_baseline(digest, &result->baseline);
    digest_count(digest, result->stats.candidates, "candidate");
    array_push(digest->arena, &digest->figures,
               (DigestFigure){format(digest->arena, "%.1f", result->stats.seconds), "seconds"});
    add_patches(digest, result);
    if (result->status == FIX_UNFIXED && result->baseline.failing.count)
        add_failing(digest, result->baseline.failing);
    add_unsteady(digest, result->unsteady);
    add_suspects(digest, result->suspicious, result->baseline.noun);
    add_sources(digest, result, result->lines);
    digest->relations = result->relations;
    array_append(digest->arena, &digest->notes, result->notes);
    if (result->cut_short)
        array_push(digest->arena, &digest->notes, "The search was cut short.");
    if (result->stopped_early)
        array_push(digest->arena, &digest->notes,
                   "The search stopped early, as the edits that are left rarely help. With "
                   "--budget, darn tries them too.");
}

void digest_locate(Digest *digest, const LocateResult *result) {
    const SuspiciousLine *first = result->lines.items;
    if (result->baseline.failing.count == 0)
        digest_conclude(digest, TONE_GOOD, "passing", "Nothing fails, so no line is suspicious");
    else
        digest_conclude(digest, TONE_BAD, "failing",
                        result->lines.count
                            ? format(digest->arena, "%s:%u is the most suspicious line",
                                     first->path, first->line)
                            : "No failure reaches a line that darn may edit");
    add_baseline(digest, &result->baseline);
    add_suspects(digest, result->lines, result->baseline.noun);
    add_sources(digest, NULL, result->lines);
}
