// Reading what a test program printed. The report of a known framework or of automake is known by
// its heading or its summary, and TAP by its plan. Any other text may be a log, and is no verdict.
#pragma once

#include "run/results/test_result.h"

// The frameworks that have to be told what to report or to run. Unity and cmocka do not.
typedef enum {
    FRAMEWORK_NONE,
    FRAMEWORK_GTEST,
    FRAMEWORK_UTEST,
    FRAMEWORK_CATCH2,
    FRAMEWORK_CHECK,
    FRAMEWORK_CRITERION,
    FRAMEWORK_GREATEST,
} TranscriptFramework;

typedef struct {
    TranscriptFramework framework;
    Str unfinished;    // the name of a test that began and did not end
    bool is_cut_short; // greatest, which does not name that test, has begun and not summed up
    // The tests that their framework can run alone, each with its line as its message.
    TestResults named;
    TestResults skipped;  // those that a known report says were skipped or expected to fail
    bool has_report;      // `named` is known to come from a framework
    Str reported_failure; // the first line by which a known report says that tests failed

    // Lines that look like a pass or a failure, in a known report or not. They show how far a
    // program got.
    size_t passes, failures;
    Str first_failure;
} Transcript;

Transcript transcript_read(Arena *arena, Str output);
// Whether one of its named tests failed.
bool transcript_names_failure(const Transcript *transcript);
// NULL when the test is not there. Of several with that name, one that failed.
const TestResult *transcript_find(const Transcript *transcript, Str name);
