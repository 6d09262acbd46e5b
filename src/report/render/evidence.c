// A patch's evidence, for a terminal.
#include "report/render.h"

const char *const strength_names[] = {
    [STRENGTH_WEAK] = "weak", [STRENGTH_FAIR] = "fair", [STRENGTH_STRONG] = "strong"};

const char *sentence_of_effect(const Page *page, const AssessEffect *effect) {
    Arena *arena = page->text.arena;
    const char *place = page_name(page, effect->place);
    const char *inputs = page_count(page, effect->inputs, "input");
    if (effect->changes_when)
        return format(arena, "%s when  %s", place, page_name(page, effect->changes_when));
    return effect->changed ? format(arena, "%s on %zu of %s", place, effect->changed, inputs)
                           : format(arena, "%s, though none of %s shows it", place, inputs);
}

bool shows_changed_count(const PatchAssessment *assessment) {
    return assessment->inputs && assessment->effects.count == 0 &&
           (assessment->changed || !assessment->mends_tests);
}

const char *sentence_of_doubt(const Patch *patch) {
    if (!patch->assessment.is_doubted || patch->still_failing.count)
        return NULL;
    return patch->assessment.flaw ? RENDER_DOUBT ", and no better patch was found" : RENDER_DOUBT;
}

void render_doubt(Page *page, const Patch *patch) {
    const PatchAssessment *assessment = &patch->assessment;
    if (!sentence_of_doubt(patch))
        return;
    page_line(page, INK_YELLOW, "doubt", "%s:\n%s", sentence_of_doubt(patch),
              page_name(page, assessment->reason));
    if (assessment->witness)
        page_line(page, INK_PLAIN, "", "e.g. %s", page_name(page, assessment->witness));
}

static void add_change(Page *page, const char *what, const char *example) {
    page_add(page, INK_PLAIN, "   changes %s", what);
    if (example)
        page_add(page, INK_FAINT, "      e.g. %s", page_name(page, example));
    page_add(page, INK_PLAIN, "\n");
}

static void add_changes_made(Page *page, const PatchAssessment *assessment) {
    Arena *arena = page->text.arena;
    if (assessment->flipped_tests.count)
        page_add(page, INK_PLAIN, "   fixes   %s\n", page_names(page, assessment->flipped_tests));
    if (assessment->changes_when)
        add_change(
            page,
            format(arena, "the result only when  %s", page_name(page, assessment->changes_when)),
            assessment->example);
    else if (shows_changed_count(assessment))
        add_change(page,
                   format(arena, "the result of %zu of %s", assessment->changed,
                          page_count(page, assessment->inputs, "input")),
                   assessment->example);
    array_each (effect, &assessment->effects)
        add_change(page, sentence_of_effect(page, effect), effect->example);
    if (assessment->not_covered.count)
        page_add(page, INK_YELLOW, "   not compared: %s\n",
                 page_names(page, assessment->not_covered));
}

void render_assessment(Page *page, const PatchAssessment *assessment) {
    static const PageInk inks[] = {
        [STRENGTH_WEAK] = INK_YELLOW, [STRENGTH_FAIR] = INK_PLAIN, [STRENGTH_STRONG] = INK_GREEN};
    if (!assessment->strength)
        return;
    add_changes_made(page, assessment);
    if (assessment->difference)
        page_add(page, INK_PLAIN, "   differs from 1 %s\n",
                 page_name(page, assessment->difference));
    page_add(page, inks[assessment->strength], "   %s evidence",
             strength_names[assessment->strength]);
    page_add(page, INK_PLAIN, ": %s\n", page_name(page, assessment->reason));
}
