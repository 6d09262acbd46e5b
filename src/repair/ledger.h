// What is known about one site: for each probe, a tree of the runs made so far.
//
// With all other sites unchanged, a run is decided by the values that the site gives. A node of the
// tree holds the atoms at one evaluation, an edge is the value that was given there, and a leaf is
// the verdict. A pure formula that walks to a leaf has that verdict, and need not run.
#pragma once

#include "lang/switchboard.h"
#include "oracle/suite.h"

// Belongs to one thread at a time.
typedef struct Ledger Ledger;

Ledger *ledger_new(const Site *site, size_t probes);
// Takes NULL.
void ledger_free(Ledger *ledger);
size_t ledger_size(const Ledger *ledger);

// The site's atoms, encoded for a trial.
Strs ledger_atoms(const Ledger *ledger);

// One formula at the site. `choice` tells apart the statements that a gap may insert.
typedef struct {
    size_t probe;
    uint32_t choice;
    const Node *formula;
} Question;

typedef struct {
    Judgement judgement;
    uint64_t behaviour; // a hash of the values that the site gave
} Answer;

// False when only a run can tell.
bool ledger_ask(const Ledger *ledger, const Question *question, Answer *answer);
// Enters a run, and returns its behaviour. A truncated record teaches nothing.
uint64_t ledger_enter(Ledger *ledger, const Question *question, const Record *record,
                      Judgement judgement);

// Rows from the first run of the probe that was recorded.
Record ledger_sample(const Ledger *ledger, size_t probe);
// Whether any run has passed the probe.
bool ledger_has_passed(const Ledger *ledger, size_t probe);
// Whether every sequence of truth values is known to fail.
bool ledger_is_hopeless(const Ledger *ledger, size_t probe, uint32_t choice);

// What a formula has to give at one evaluation for a probe to pass.
typedef struct {
    const WireValue *atoms;
    bool truth;
} Demand;

typedef Array(Demand) Demands;

// Appends the demands of one passing run, keeping to `preferred` where it can. False without one.
bool ledger_demands(const Ledger *ledger, Arena *arena, size_t probe, uint32_t choice,
                    bool preferred, Demands *demands);
