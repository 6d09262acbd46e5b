// The equivalence tree of one site: for each probe, the runs made so far.
//
// With all other sites unchanged, a run is decided by the values that the site gives. A node of the
// tree holds the atoms at one evaluation, an edge is the value that was given there, and a leaf is
// the verdict. A pure formula that walks to a leaf has that verdict, and need not run.
#pragma once

#include "lang/mutant_schema.h"
#include "oracle/suite.h"

// Belongs to one thread at a time.
typedef struct EquivalenceTree EquivalenceTree;

EquivalenceTree *equivalence_new(const Site *site, size_t probes);
// Takes NULL.
void equivalence_free(EquivalenceTree *tree);
size_t equivalence_size(const EquivalenceTree *tree);

// The site's atoms, encoded for a trial.
Strs equivalence_atoms(const EquivalenceTree *tree);

// One formula at the site. `choice` tells apart the statements that a gap may insert.
typedef struct {
    size_t probe;
    uint32_t choice;
    const Node *formula;
} EquivalenceQuery;

typedef struct {
    Judgement judgement;
    uint64_t behaviour; // a hash of the values that the site gave
} EquivalenceAnswer;

// False when only a run can tell.
bool equivalence_ask(const EquivalenceTree *tree, const EquivalenceQuery *query,
                     EquivalenceAnswer *answer);
// Enters a run, and returns its behaviour. A truncated record teaches nothing.
uint64_t equivalence_enter(EquivalenceTree *tree, const EquivalenceQuery *query,
                           const SiteRecord *record, Judgement judgement);

// Rows from the first run of the probe that was recorded.
SiteRecord equivalence_sample(const EquivalenceTree *tree, size_t probe);
// Whether any run has passed the probe.
bool equivalence_has_passed(const EquivalenceTree *tree, size_t probe);
// Whether every sequence of truth values is known to fail.
bool equivalence_is_hopeless(const EquivalenceTree *tree, size_t probe, uint32_t choice);

// What a formula has to give at one evaluation for a probe to pass. The tree owns `atoms`.
typedef struct {
    const WireValue *atoms;
    bool truth;
} AngelicValue;

typedef Array(AngelicValue) AngelicValues;

// Appends the angelic values of one passing run, `preferred` where possible. False without one.
bool equivalence_angelic_values(const EquivalenceTree *tree, Arena *arena, size_t probe,
                                uint32_t choice, bool preferred, AngelicValues *angelic);
