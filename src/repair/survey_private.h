// What the files that implement repair/survey.h share.
#pragma once

#include "repair/survey.h"

typedef struct {
    Limits used;
    bool path_varies, verdict_varies;
} Measure;

typedef struct {
    SurveyRequest request;
    const Session *session;
    Spectrum *spectrum;
    Indexes probes;    // those that are measured
    Measure *measures; // by probe
    Outcome unseen;    // covers the marks that every probe is taken to reach
} Survey;

Limits survey_generous_limits(const Survey *survey, size_t probe);
// Runs a probe once, with coverage.
MUST_CHECK Error *survey_run(const Survey *survey, Lane *lane, Arena *arena, size_t probe,
                             bool is_fresh, Outcome *outcome);
// Sets the profiles and measures of these probes.
MUST_CHECK Error *survey_measure(Survey *survey, Arena *arena, Indexes probes);

// Sets `survey->probes`, and marks the others as ignored.
void survey_choose_probes(Survey *survey, Arena *arena);
// Ignores those that have proved slow, now that they are measured.
void survey_drop_slow_probes(Survey *survey);

// Finds out why a measure varies: the probe is flaky, or it leaks state.
MUST_CHECK Error *survey_explain_variation(Survey *survey, Arena *arena);
// Finds out why a verdict is not that of the first run: the probe is flaky, or depends on the order
// of the tests.
MUST_CHECK Error *survey_explain_disagreement(Survey *survey, Arena *arena);
// Raises the suspicion of the lines in a sanitizer's stack and of the functions around them, and of
// a function that a test's title names in braces, as in "adds {sum}".
void hints_apply(const Session *session, const Switchboard *board, Spectrum *spectrum);
