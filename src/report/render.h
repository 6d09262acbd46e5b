// The engine's events and results as text for a terminal.
#pragma once

#include "engine/engine.h"
#include "report/page.h"

void render_error(Page *page, const Error *error);
// As in "test_a, test_b could not be judged".
const char *render_set_aside(const Page *page, SetAsides tests);
void render_baseline(Page *page, const Baseline *baseline);

// As in "48 tests, 3 relations".
const char *render_checks(const Page *page, size_t total, const char *noun, size_t relations,
                          bool has_reference);

// The first confirmed patch: one line, and with `with_lines` the lines that it changes.
void render_provisional(Page *page, const Patch *patch, const Stats *stats, bool with_lines);
// Its number, summary and place, and the lines that it changes.
void render_patch(Page *page, const Patch *patch, size_t number);
// `apply_command` is offered as the way to apply the best patch, unless it is NULL.
void render_fix(Page *page, const FixResult *result, const char *apply_command);
// `number` counts from 1.
void render_applied(Page *page, const Patch *patch, size_t number);

// The cause of an invalid verdict is left to render_error.
void render_check(Page *page, CheckResults results);

// A table of the first `most` lines.
void render_suspicious(Page *page, SuspiciousLines lines, size_t most);
void render_locate(Page *page, const LocateResult *result, size_t most);

void render_diagnosis(Page *page, const Config *config, const Diagnosis *diagnosis);
