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
