// The live loop: a long-lived session for one project, which keeps its workers warm and knows what
// each test reaches. It is told of unsaved buffers and of files that changed on disk, and each run
// goes from the changed functions to the affected tests, their failures and ranked fixes.
//
// Paths that go in are absolute; one outside the project is ignored. Paths that come out are
// relative to live_root. Lines count from 1, and spans are byte offsets.
#pragma once

#include "engine/engine.h"

typedef struct Live Live;

// The version of a file that has no buffer.
#define LIVE_ON_DISK INT64_MIN

typedef struct {
    const Flags *flags; // must outlive the session
    uint64_t seed;
    size_t jobs;           // 0 for all cores but one
    size_t top;            // the most fixes of one run; 0 for the default
    double search_seconds; // for each run's search; 0 for the default
    bool runs_all_tests;   // switches test selection off
    bool is_brief; // for one job that is waited for: nothing is started ahead, or at low priority
} LiveOptions;

// The cores to use for that setting of `jobs`.
size_t live_jobs(size_t jobs);

// Reads and starts nothing, so it cannot fail. The first run does.
Live *live_open(const LiveOptions *options);
// Ends every process of the session. No run may be under way. Takes NULL.
void live_close(Live *live);

// These three copy their arguments, return at once, and are safe on any thread, also during a run.
// They cancel nothing: a run goes on with the texts that it began with.

// The file's text is `bytes` from now on, whatever the disk holds. It need not exist there.
void live_set_buffer(Live *live, const char *path, Str bytes, int64_t version);
// The file's text is the disk's again.
void live_drop_buffer(Live *live, const char *path);
// The file was written, made or removed on disk. Takes NULL. Each run looks at the project's own
// files by itself, so this matters only for those of its dependencies.
void live_note_file(Live *live, const char *path);

// A file as one run saw it.
typedef struct {
    const char *path; // NULL for no place
    int64_t version;  // of its buffer, or LIVE_ON_DISK
    Str bytes;
} LiveText;

typedef struct {
    const char *path;
    const char *function; // as in "Parser.next"; NULL for code outside any definition
} LiveChange;

typedef struct {
    const char *name;
    const char *why; // as in "runs parse"
} LiveTest;

typedef struct {
    Array(LiveChange) changed;
    Array(LiveTest) tests;
    size_t total_tests;
} LiveSelection;

typedef struct {
    const char *name;
    const char *how; // one line, as in "expected 3 to equal 4"
    LiveText text;   // the file of the test, or that of the subject for a case or a relation
    Span span;       // the test's title, or the subject's name; within one line
    uint32_t line;
} LiveFailure;

typedef Array(LiveFailure) LiveFailures;

typedef struct {
    LiveText text;
    Splices splices; // against `text.bytes`; in order, as small as the edit, and not overlapping
} LiveEdit;

typedef struct {
    uint32_t id; // unique in the session
    Patch patch; // its diff and its files are against the buffers
    Array(LiveEdit) edits;
    double cost;       // the lowest is the best
    bool is_confirmed; // by every test; until then, by the affected ones
} LiveFix;

typedef Array(LiveFix) LiveFixes;

typedef struct LiveResult LiveResult;

// Events come one at a time, on the thread that called live_run, and what they point to lasts only
// for the call. Each may be NULL.
typedef struct {
    void *context;
    void (*on_progress)(void *context, const char *activity);
    void (*on_selection)(void *context, const LiveSelection *selection);
    // All that fail now, also when that is none. Each call replaces the last.
    void (*on_failures)(void *context, const LiveFailures *failures);
    // All that are on offer, best first, whenever one is found, confirmed or withdrawn. Each call
    // replaces the last.
    void (*on_fixes)(void *context, const LiveFixes *fixes);
    // Once, unless the run fails or is cancelled first. Only the map is updated after it.
    void (*on_result)(void *context, const LiveResult *result);
} LiveListener;

typedef enum {
    LIVE_FIX_CHANGED,     // runs what changed since the last run can reach, and what failed then
    LIVE_FIX_ALL,         // runs every test, and searches everywhere alike
    LIVE_REFRESH_CHANGED, // measures the tests whose entry in the map is out of date; no search
    LIVE_REFRESH_ALL,     // measures every test; no search
} LiveGoal;

typedef struct {
    LiveGoal goal;
    Stop *stop; // this run's own; cancel it from any thread
    LiveListener listener;
} LiveRequest;

typedef enum {
    LIVE_UNCHANGED, // no code changed, so nothing ran; failures and fixes are moved to the new text
    LIVE_INCOMPLETE, // a changed file does not parse or build; nothing is known of it
    LIVE_PASSING,
    LIVE_FIXED,
    LIVE_UNFIXED, // `fixes` may hold a partial one
    LIVE_REFRESHED,
    LIVE_CANCELLED, // the next run takes up its changes
} LiveStatus;

// Times count from the start of the run, and are negative for what did not happen.
typedef struct {
    size_t tests_run;
    uint64_t candidates, executions, builds;
    double seconds, failures_seconds, first_fix_seconds, confirmed_seconds;
} LiveStats;

// The last of each event. What it points to lasts until the next run, or the end of the session.
struct LiveResult {
    LiveStatus status;
    const char *runner; // as in "pytest"
    const char *noun;   // "case" or "test"
    LiveSelection selection;
    LiveFailures failures;
    SetAsides set_aside;
    Strings notes; // what detection has left out, one sentence each
    LiveFixes fixes;
    Str incomplete; // with LIVE_INCOMPLETE, why
    LiveStats stats;
};

// Runs the loop once, on the texts as they are at the call. Only one run at a time; it may be on
// any thread. The first one opens the project and runs every test. An error is a broken darn.yml
// (ERROR_INPUT) or tests that cannot be run (ERROR_PROJECT), and the next run tries again.
MUST_CHECK Error *live_run(Live *live, Arena *arena, const LiveRequest *request,
                           LiveResult *result);

// Starts the workers that the next run will want. Call it after each run, on the same thread: it
// waits for none of them.
void live_prepare(Live *live);

// The project's folder. Only for the thread
// that runs, from a run's first event until the next run.
const char *live_root(const Live *live);
// The buffers that differed from the disk in the last run, with the same lifetime.
Sources live_unsaved(const Live *live);
