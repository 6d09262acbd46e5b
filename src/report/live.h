// Test selection and the live loop, as text and as JSON.
#pragma once

#include "engine/explain.h"
#include "engine/live.h"
#include "report/json.h"
#include "report/page.h"

// Each adds its fields to a record.
void record_selection(Json *record, const TestSelection *selection);
void record_turn(Json *record, const FixResult *result);

// Every changed definition, and every test with its reason.
void render_affected(Page *page, const TestSelection *selection, const char *noun);
// What changed and how many tests run, in one line; nothing when no code changed.
void render_selection(Page *page, const TestSelection *selection);
void render_failure(Page *page, const Failure *failure);
// How a run ended, with its fixes.
void render_turn(Page *page, const FixResult *result);
// What the first of them changes.
void render_description(Page *page, const ChangesWhen *when);
