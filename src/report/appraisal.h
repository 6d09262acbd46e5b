// A patch's evidence, as JSON and for a terminal.
#pragma once

#include "engine/appraisal.h"
#include "report/json.h"
#include "report/page.h"

// Adds "changes_when" and "evidence" to the object of a patch.
void record_appraisal(Json *patch, const Appraisal *appraisal);
Json *record_dilemmas(Dilemmas dilemmas);
// Indented lines, for below the patch.
void render_appraisal(Page *page, const Appraisal *appraisal);

// What the terminal and the reports share.

// What follows "changes", as in "fee (shop.py:3) when  n != 0".
const char *sentence_of_effect(const Page *page, const Effect *effect);
// Whether the count of changed inputs describes the patch. 0 does not, of one that mends a test.
bool appraisal_has_count(const Appraisal *appraisal);
