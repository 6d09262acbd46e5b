// The session's fields. Only oracle/ may include this.
#pragma once

#include "oracle/session.h"

// A probe may take so many times as long as the slowest one seen, before it counts as hanging.
enum { SESSION_SLOWDOWN = 8 };

// What a session shares with its forks.
typedef struct {
    Target target;
    const Config *config; // as it was given
    Config narrowed;      // the target's during a run that has test patterns
    Workspace *workspace;
    Stop *stop;
    Lane *lanes; // one for each box: those that run tasks, those on standby, and the spare one
    size_t box_count, lane_count;
    Lane *spare;
    bool is_in_run, skips_objections;
    size_t lent_lanes;            // to a part, which `lane_count` leaves out; see split.h
    _Atomic double tests_started; // see session_tests_started
} SessionShared;

struct Session {
    SessionShared *shared;
    Lane *only_lane;   // see session_on_lane
    bool is_selective; // see session_selective
    Suite suite;
    size_t flavour;

    Examination baseline;
    double run_seconds; // that the run which found its tests took
    Reports skipped;
    Strings run_notes;
    const char *why_no_tests;
    Strings denial_notes;
    SetAsides set_aside;
    Map unsearched;
};

// open.c
// Leaves one lane if the tests take a port that the boxes would have to share.
void session_limit_lanes(Session *session);

// examine.c
// One in which no probe has run.
Examination session_new_examination(const Session *session, Arena *arena);
// Gives a probe the verdict on its outcome.
void session_judge(const Session *session, Arena *arena, size_t probe, Examination *examination);
// Runs some probes in one go and stores their outcomes, by probe.
MUST_CHECK Error *session_run_probes(const Session *session, Lane *lane, Arena *arena,
                                     const Build *build, Indexes probes, double seconds,
                                     Outcome *outcomes);
