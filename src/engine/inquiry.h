// Two versions of one subject, open and ready to be asked about inputs.
#pragma once

#include "difftest/difftest.h"
#include "engine/explain.h"
#include "engine/versions.h"
#include "explain/changed.h"

typedef struct {
    const Request *request;
    const ExplainOptions *options;
    const Config *configs[2]; // of the old version and the new; they may be the same
    Changeset changeset;
    Inputs seen;              // inputs that are known to make sense
    const Versions *versions; // NULL to parse them here
    const Node *within[2];    // the function in each, to which the change is limited; or NULL
    Strings *notes;
    Map *reached; // gets the statements of either version that ran
} InquiryRequest;

typedef struct {
    InquiryRequest request;
    Session *sessions[2]; // the second only where one cannot hold both versions
    size_t session_count;
    bool overlaps; // see versions_prepare
    Versions versions;
    Domain domain;
    const Grammar *grammar;
    Changed changed;
    Difftest *difftest; // its variants are the old version and the new
    Contrast contrast;  // of those two
    bool is_new_broken; // only the new version failed to build or load
} Inquiry;

// Close it even when this fails. It must not move.
MUST_CHECK Error *inquiry_open(Arena *arena, const InquiryRequest *request, Inquiry *inquiry);
void inquiry_close(Inquiry *inquiry, Stats *stats);

// Learns which inputs `contrast` tells apart, in at most `seconds` unless that is 0.
MUST_CHECK Error *inquiry_ask(Inquiry *inquiry, Arena *arena, Contrast contrast, double seconds,
                              Explanation *explanation);
// Asks that of the two versions, and fills in all that an account says of generated inputs.
MUST_CHECK Error *inquiry_account(Inquiry *inquiry, Arena *arena, double seconds, Account *account);

// The lines of the changed statements that are not in `reached`, as in "mid.c:12". With `within`,
// only those in that function of the old and the new version. Those of the old version are named
// only where nothing else speaks against sameness.
Strings unreached_places(Arena *arena, const Changed *changed, const Node *const within[2],
                         const Map *reached, bool differs);
