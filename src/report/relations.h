// The result of `darn relations`, as JSON and for a terminal.
#pragma once

#include "engine/relations.h"
#include "report/json.h"
#include "report/page.h"

void record_relations(Json *record, const RelationsResult *result);
void render_relations(Page *page, const RelationsResult *result);
// As YAML that can be pasted into darn.yml.
void render_suggestions(Page *page, const RelationsResult *result);
