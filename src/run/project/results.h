// The result of each test, from a report in TAP or in JUnit XML.
#pragma once

#include "base/str.h"

typedef enum { RESULT_PASS, RESULT_FAIL, RESULT_SKIP } ResultKind;

typedef struct {
    Str name;  // its suites and its title, with " > " between them; it may repeat
    Str title; // the last part of that
    ResultKind kind;
    Str message;     // why it failed or was skipped; the first line says the most
    Str file;        // as the report gives it; may be empty
    size_t failures; // of its assertions, where the report counts them
    bool is_error;   // it failed as a suite or a file, apart from any test
    bool is_cut;     // the report ends within it
    size_t end;      // the offset in TAP at which it is over
} TestResult;

typedef struct {
    Array(TestResult) tests;
    bool is_known; // the text holds such a report, and not only lines that look like one
    Str defect;    // why the report is not whole; empty when it is
} TestResults;

// TAP is known by its version, by its plan, or by results that count up from 1. Other lines are
// passed over. A test that is marked TODO counts as skipped. Where comments name the tests, as in
// tape, the results after each are its assertions; with `nests_assertions`, so are those within a
// subtest.
TestResults tap_results(Arena *arena, Str output, bool nests_assertions);

// Reads each <testsuites> or <testsuite> document in the text, whatever lies around them.
TestResults junit_results(Arena *arena, Str text);
