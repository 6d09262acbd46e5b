// What `darn explain` found, for a terminal and as JSON.
#pragma once

#include "engine/explain.h"
#include "report/json.h"
#include "report/page.h"

void render_explain(Page *page, const ExplainResult *result);
// Adds its fields to a record; see record.h.
void record_explain(Json *record, Arena *arena, const ExplainResult *result);
