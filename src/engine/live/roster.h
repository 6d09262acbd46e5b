// What is known of each test: where it is, how it last did, what it reaches, and whether it must
// run again. Together, what the tests reach is the map.
#pragma once

#include "engine/live/graph.h"
#include "oracle/session.h"

// How likely a test that is due is to show a fault in the change.
typedef enum {
    NEAR_NOT,       // it is not due
    NEAR_FILE,      // it runs because of doubt
    NEAR_FUNCTION,  // it reaches a changed definition
    NEAR_STATEMENT, // or even a changed statement
    NEAR_FAILING,
} Nearness;

typedef Array(uint64_t) Keys;

// Its buffers and arrays are reused, so a roster grows no further once each has had its longest.
typedef struct {
    Document *home; // NULL when it is not known
    Judgement judgement;
    double seconds;
    Buffer how;      // it failed, or why it is set aside
    bool has_passed; // at some time in the session
    bool is_missing; // its runner no longer reports it

    Nearness due;
    Buffer why;

    Keys reached;   // sorted; see definition_key and statement_key
    bool is_mapped; // that was measured, and none of it has changed since
    bool is_opaque; // it cannot be measured
} Enrolled;

typedef struct {
    Arena *arena;
    Probes probes;
    Enrolled *tests; // by probe
} Roster;

// What measuring has shown of a definition.
enum {
    SEEN_MARKED = 1, // reaching it shows
    SEEN_AT_LOAD = 2,
    SEEN_ONCE = 4, // a second run of the same test did not reach it, as behind a cache
};

// By definition_key.
typedef struct {
    Arena *arena;
    Map flags;
} Sightings;

uint64_t definition_key(const Document *document, const Definition *definition);
// It outlasts edits to other statements.
uint64_t statement_key(uint64_t definition, const Node *statement);
unsigned sightings_get(const Sightings *sightings, uint64_t key);
void sightings_add(Sightings *sightings, uint64_t key, unsigned flags);

// Takes the session's probes and baseline, which were made in `arena`, and that arena. They replace
// the roster's tests of the document `only`, or all when that is NULL; the map of each stays.
void roster_replace(Roster *roster, Arena *arena, Session *session, Graph *graph,
                    const Document *only);
void roster_close(Roster *roster);
// Gives the session the roster's probes, and a baseline of their last verdicts.
void roster_lend(const Roster *roster, Arena *arena, Session *session);
// Enters the verdict that the session's baseline has. The test is then no longer due.
void roster_record(Roster *roster, const Session *session, size_t probe);
// Raises how near a test is, and gives the reason if it does.
void roster_make_due(Roster *roster, size_t probe, Nearness nearness, const char *why);

bool enrolled_fails(const Enrolled *test);
bool enrolled_reaches(const Enrolled *test, uint64_t key);
// Sorts `reached`, and drops what it repeats.
void enrolled_settle_reached(Enrolled *test);
// Whether a test has the title of that definition.
bool roster_is_defined_by(const Roster *roster, size_t probe, const Definition *definition);
// Each with its place in the documents as they are now.
SetAsides roster_set_aside(const Roster *roster, Arena *arena);
Failures roster_failures(const Roster *roster, Arena *arena, const Texts *texts);
