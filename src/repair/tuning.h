// Every tunable of the search. A cost is roughly the negative logarithm of how often an edit is the
// right one: 1 for the likeliest slips, 5 for long shots. Operators give their own costs.
#pragma once

// Edits below this cost are tried first, in a build of their own, which keeps that build small.
#define QUICK_COST 3.5
// Added to an edit at the least suspicious statement; nothing is added at the most suspicious.
#define SUSPICION_WEIGHT 2.5
// Added to an edit outside any statement, where coverage says nothing.
#define UNPLACED_COST 0.5
// Added to an edit that is made at all like sites.
#define LIKE_SITES_COST 0.4
// Added for each edit of a patch after the first.
#define CHAIN_COST 0.5
// Added to a patch that changes every output of every group; less as it changes fewer without need.
#define DRIFT_WEIGHT 6.0
// A patch whose evidence adds this much to its cost does not end the search soon.
#define DOUBTFUL_PENALTY 0.75
// A relation is guessed when it holds on this share of its groups.
#define LEAST_GUESSED_SCORE 0.6
// After the first patch, alternatives are sought that cost at most this much more than the best.
#define ALTERNATIVE_MARGIN 1.0
// After the first patch, rebuilds are tried only if they could be cheaper by this much.
#define SLOW_HANDICAP 2.0
// Of the time that is left at the first patch, the search keeps this share for vetting.
#define VETTING_SHARE 0.5
#define MOST_VETTING_SECONDS 10.0
// Likewise while it goes on for other failures, since the alternatives are yet to be confirmed.
#define MOST_CLOSING_SECONDS 20.0

// Added to a patch after the search, for what generated inputs show of it.
#define NEW_CRASH_PENALTY 3.0 // or hang, on an input that the unedited version takes
#define NEW_EXCEPTION_PENALTY 1.0
#define OLD_CRASH_PENALTY 0.5 // it crashes or hangs on any of them
#define GUESS_PENALTY 0.7     // for each of two likely relations that it violates
#define DEAD_CODE_PENALTY 0.4 // more statements never run than before
#define SINGLING_PENALTY 0.3  // it changes nothing but the tests' own inputs
#define FOOTPRINT_PENALTY                                                                          \
    1.5 // with no expected output, for changing twice as many inputs as another
#define TAMPERING_PENALTY 10.0 // it changes the tests that judge it
#define RECENT_BONUS 0.5       // taken off, where it edits a line that was changed last
// A patch that behaves otherwise is a rival while it costs at most this much more.
#define RIVAL_MARGIN 1.0
// The most that a patch may cost to have strong evidence, fair evidence though it has rivals, and
// fair evidence.
#define STRONG_COST 2.5
#define RIVALLED_COST 3.0
#define FAIR_COST 6.0
// Fewer probes are easily fitted by chance, so strong evidence takes a patch this much cheaper.
#define FEW_PROBES 5
#define FEW_PROBES_MARGIN 0.5

// A round's place in the agenda is the sum of the terms that apply to it; the lowest goes first.
#define PRIORITY_WIDE 2.6
#define PRIORITY_SLOW 3.8
#define PRIORITY_SLOW_EARLY 2.0 // when the program crashes, or a run costs as much as a build
#define PRIORITY_NEXT_LEAD 3.0
#define PRIORITY_NEXT_CLUSTER 1.5 // in place of that, when failures seem to have several causes
#define PRIORITY_DEEP 5.2
#define PRIORITY_NEXT_PAGE 1.2   // of slow candidates
#define PRIORITY_NEXT_REGION 0.7 // besides the fall in suspicion
#define PRIORITY_PER_COST 0.45   // of the edits already made
#define PRIORITY_FAILING 2.6     // when no failure is gone yet; less as they go

// A probe that takes this long, and this many times as long as a failing one, only confirms
// patches.
#define SLOW_PROBE_SECONDS 0.3
#define SLOW_PROBE_FACTOR 30
#define SURELY_SLOW_FACTOR 5 // times as long again, and it is not even measured

enum {
    REGION_NODES = 900,  // the code that one round edits
    CLUSTER_NODES = 300, // of each cluster of failing tests in a region, at least
    MAX_CLUSTERS = 8,
    MAX_COPIED_NODES = 400,  // the largest statement that an alternative repeats
    FEW_FILES = 4,           // so few are all instrumented, whatever the failing probes reach
    MAX_CHAIN = 6,           // edits in one patch
    PARTIALS_PER_ROUND = 3,  // that are searched further
    ROUNDS_AFTER_PATCH = 3,  // that look for a cheaper one
    WORK_AFTER_PATCH = 2500, // roughly, the runs that they may make
    FIRST_BATCH = 128,       // candidates decided between two looks at the results
    FOCUSED_BATCH = 12,      // likewise, when the latest edit is known
    LARGEST_BATCH = 1024,
    SLOW_PAGE = 8,      // candidates that one round rebuilds
    RELOAD_PAGE = 48,   // likewise, that it reloads
    RELOAD_WEIGHT = 50, // in runs
    REBUILD_WEIGHT = 300,
    LONG_RUN = 4,         // a run weighs one more for each such effort
    MOST_RUN_WEIGHT = 15, // but at most this much more
    SLOW_BATCH = 4 * REBUILD_WEIGHT,
    MAX_LOOKALIKES = 3,        // alternatives at one site that give the same values on every probe
    MAX_WAITING = 64,          // alternatives kept until the end, when the best are confirmed
    MAX_REFUTED = 12,          // candidates of one round that pass switched and fail as plain text
    MAX_BUILD_ATTEMPTS = 12,   // each drops the switches that the compiler blames
    MAX_BISECTING_BUILDS = 24, // to find what fails a build when nothing is blamed
    MEASURED_TESTS = 100, // in a suite with more, only the tests near a failure filter candidates
    LEAD_ROUNDS = 3,      // quick rounds of a version, each led by another failing probe
    MAX_LEAKS = 2,        // batches spoilt by leaked state, after which all trials start afresh
    MAX_LEADS = 4, // failing probes that a deep round tries before it gives up on a candidate

    // The groups of one relation that are probes of the search.
    LEAST_VIOLATED = 3,
    MOST_VIOLATED = 6,
    LEAST_SATISFIED = 6,
    MOST_SATISFIED = 14,
    PLAIN_GROUPS = 2,         // violated groups that fresh processes confirm
    LEARNT_PROBES = 48,       // from the reserve, each after it has refuted a patch
    VARIETY_INPUTS = 4,       // whose outputs a candidate must keep apart
    WIDE_VARIETY_INPUTS = 40, // likewise, a patch
    MANY_OUTPUTS = 8,
    // Of the inputs that gave another output than the commonest, a patch must keep one in so many.
    // With few outputs, as from a predicate, one of them may rightly be rare.
    MINORITY_DIVISOR = 5,
    RARE_MINORITY_DIVISOR = 10,
    MINORITY_INPUTS = 100,
    LEAST_MINORITY_INPUTS = 8, // fewer may all give one output by chance
    EXERCISE_DIVISOR = 8,      // a patch must keep one in so many groups of a relation
    VETTED_PATCHES = 5,        // of a subject, however few are shown
    VETTED_INPUTS = 60,        // generated where there is neither a relation nor a reference
    MOST_TOP_UPS = 20,         // of sources, for a precondition that few meet
    LEAST_GUESSED_GROUPS = 8,
    DOUBT_FACTOR = 6, // more rounds and work after a doubtful patch

    SCOPE_VALUES = 14, // variables and paths offered to an edit
    SCOPE_READINGS = 18,
    SCOPE_CONSTANTS = 10,
    SCOPE_STATEMENTS = 8,

    // Runs that synthesis may spend on one hole; after that it takes only what records decide.
    HOLE_RUNS = 10,
    DEEP_HOLE_RUNS = 80,

    // A candidate hangs when it takes this many times the steps or the time of the unedited
    // program.
    STEP_FACTOR = 8,
    DEEP_FACTOR = 8, // more steps again, for the edits of a deep round
    TIME_FACTOR = 16,

    HEAVY_STEPS = 1 << 21, // a step limit at which a run costs about as much as a build

    LEDGER_BYTES = 2 << 20,       // of records for one site
    KEPT_LEDGER_BYTES = 64 << 10, // likewise, from one batch to the next
};
