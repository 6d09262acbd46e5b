// The result of each test, from a report in TAP or in JUnit XML.
#pragma once

#include "run/results/test_result.h"

typedef struct {
    TestResults tests;
    bool is_known; // the text holds such a report, and not only lines that look like one
    Str defect;    // why the report is not whole; empty when it is
} TestReport;

// TAP is known by its version, by its plan, or by results that count up from 1. Other lines are
// passed over. A test that is marked TODO counts as skipped. Where comments name the tests, as in
// tape, the results after each are its assertions; with `nests_assertions`, so are those within a
// subtest.
TestReport tap_results(Arena *arena, Str output, bool nests_assertions);

// Reads each <testsuites> or <testsuite> document in the text, whatever lies around them.
TestReport junit_results(Arena *arena, Str text);
