// A patch's evidence, for a terminal.
#include "report/render.h"

const char *const strength_names[] = {
    [STRENGTH_WEAK] = "weak", [STRENGTH_FAIR] = "fair", [STRENGTH_STRONG] = "strong"};

const char *sentence_of_effect(const Page *page, const Effect *effect) {
    Arena *arena = page->text.arena;
    const char *place = page_name(page, effect->place);
    const char *inputs = page_count(page, effect->inputs, "input");
    if (effect->changes_when)
        return format(arena, "%s when  %s", place, page_name(page, effect->changes_when));
    return effect->changed ? format(arena, "%s on %zu of %s", place, effect->changed, inputs)
                           : format(arena, "%s, though none of %s shows it", place, inputs);
}

bool shows_changed_count(const Appraisal *appraisal) {
    return appraisal->inputs && appraisal->effects.count == 0 &&
           (appraisal->changed || !appraisal->mends_tests);
}

static void add_change(Page *page, const char *what, const char *example) {
    page_add(page, INK_PLAIN, "   changes %s", what);
    if (example)
        page_add(page, INK_FAINT, "      e.g. %s", page_name(page, example));
    page_add(page, INK_PLAIN, "\n");
}

static void add_changes_made(Page *page, const Appraisal *appraisal) {
    Arena *arena = page->text.arena;
    if (appraisal->flipped_tests.count)
        page_add(page, INK_PLAIN, "   fixes   %s\n", page_names(page, appraisal->flipped_tests));
    if (appraisal->changes_when)
        add_change(
            page,
            format(arena, "the result only when  %s", page_name(page, appraisal->changes_when)),
            appraisal->example);
    else if (shows_changed_count(appraisal))
        add_change(page,
                   format(arena, "the result of %zu of %s", appraisal->changed,
                          page_count(page, appraisal->inputs, "input")),
                   appraisal->example);
    array_each (effect, &appraisal->effects)
        add_change(page, sentence_of_effect(page, effect), effect->example);
    if (appraisal->not_covered.count)
        page_add(page, INK_YELLOW, "   not compared: %s\n",
                 page_names(page, appraisal->not_covered));
}

void render_appraisal(Page *page, const Appraisal *appraisal) {
    static const PageInk inks[] = {
        [STRENGTH_WEAK] = INK_YELLOW, [STRENGTH_FAIR] = INK_PLAIN, [STRENGTH_STRONG] = INK_GREEN};
    if (!appraisal->strength)
        return;
    add_changes_made(page, appraisal);
    if (appraisal->difference)
        page_add(page, INK_PLAIN, "   differs from 1 %s\n", page_name(page, appraisal->difference));
    page_add(page, inks[appraisal->strength], "   %s evidence",
             strength_names[appraisal->strength]);
    page_add(page, INK_PLAIN, ": %s\n", page_name(page, appraisal->reason));
}
