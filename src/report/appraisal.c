#include "report/appraisal.h"

static const char *const labels[] = {
    [STRENGTH_WEAK] = "weak", [STRENGTH_FAIR] = "fair", [STRENGTH_STRONG] = "strong"};

static Json *effects_json(const Appraisal *appraisal) {
    Json *list = json_list();
    array_each (effect, &appraisal->effects) {
        Json *json = json_map();
        json_put(json, "place", json_text(effect->place));
        json_put(json, "changes_when", json_text(effect->changes_when));
        json_put(json, "inputs", json_count(effect->inputs));
        json_put(json, "changed", json_count(effect->changed));
        json_put(json, "example", json_text(effect->example));
        json_append(list, json);
    }
    return list;
}

void record_appraisal(Json *patch, const Appraisal *appraisal) {
    json_put(patch, "changes_when", json_text(appraisal->changes_when));
    Json *json = appraisal->strength ? json_map() : NULL;
    json_put(patch, "evidence", json);
    if (!json)
        return;
    json_put(json, "label", json_text(labels[appraisal->strength]));
    json_put(json, "reason", json_text(appraisal->reason));
    json_put(json, "rank", json_count(appraisal->rank));
    json_put(json, "group", json_count(appraisal->group));
    json_put(json, "alike", json_count(appraisal->alike));
    json_put(json, "rivals", json_count(appraisal->rivals));
    json_put(json, "cost", json_decimal(appraisal->cost, 2));
    json_put(json, "edits", json_count(appraisal->edits));
    json_put(json, "inputs", json_count(appraisal->inputs));
    json_put(json, "changed", json_count(appraisal->changed));
    json_put(json, "guesses_mended", json_count(appraisal->mended));
    json_put(json, "guesses_violated", json_count(appraisal->unmended));
    json_put(json, "not_vetted", json_text(appraisal->obstacle));
    json_put(json, "doubt", json_text(appraisal->doubt));
    json_put(json, "example", json_text(appraisal->example));
    json_put(json, "differs_from_best", json_text(appraisal->difference));
    json_put(json, "parts", effects_json(appraisal));
    json_put(json, "not_covered", json_texts(appraisal->not_covered));
    json_put(json, "flipped_tests", json_texts(appraisal->flipped_tests));
}

Json *record_dilemmas(Dilemmas dilemmas) {
    Json *list = json_list();
    array_each (dilemma, &dilemmas) {
        Json *results = json_list();
        array_each (reply, &dilemma->replies)
            json_append(results, json_text(reply->shown));
        Json *json = json_map();
        json_put(json, "input", json_bytes(str_slice(dilemma->input, 0, dilemma->input.size - 1)));
        json_put(json, "results", results);
        json_append(list, json);
    }
    return list;
}

const char *sentence_of_effect(const Page *page, const Effect *effect) {
    Arena *arena = page->text.arena;
    const char *place = page_name(page, effect->place);
    const char *inputs = page_count(page, effect->inputs, "input");
    if (effect->changes_when)
        return format(arena, "%s when  %s", place, page_name(page, effect->changes_when));
    return effect->changed ? format(arena, "%s on %zu of %s", place, effect->changed, inputs)
                           : format(arena, "%s, though none of %s shows it", place, inputs);
}

bool appraisal_has_count(const Appraisal *appraisal) {
    return appraisal->inputs && appraisal->effects.count == 0 &&
           (appraisal->changed || !appraisal->mends_tests);
}

static void add_change(Page *page, const char *what, const char *example) {
    page_add(page, INK_PLAIN, "   changes %s", what);
    if (example)
        page_add(page, INK_FAINT, "      e.g. %s", page_name(page, example));
    page_add(page, INK_PLAIN, "\n");
}

static void add_footprint(Page *page, const Appraisal *appraisal) {
    Arena *arena = page->text.arena;
    if (appraisal->flipped_tests.count)
        page_add(page, INK_PLAIN, "   fixes   %s\n", page_names(page, appraisal->flipped_tests));
    if (appraisal->changes_when)
        add_change(
            page,
            format(arena, "the result only when  %s", page_name(page, appraisal->changes_when)),
            appraisal->example);
    else if (appraisal_has_count(appraisal))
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
    static const Ink inks[] = {
        [STRENGTH_WEAK] = INK_YELLOW, [STRENGTH_FAIR] = INK_PLAIN, [STRENGTH_STRONG] = INK_GREEN};
    if (!appraisal->strength)
        return;
    add_footprint(page, appraisal);
    if (appraisal->difference)
        page_add(page, INK_PLAIN, "   differs from 1 %s\n", page_name(page, appraisal->difference));
    page_add(page, inks[appraisal->strength], "   %s evidence", labels[appraisal->strength]);
    page_add(page, INK_PLAIN, ": %s\n", page_name(page, appraisal->reason));
}
