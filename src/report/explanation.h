// What `darn explain` found, for a terminal and as JSON.
#pragma once

#include "engine/explain.h"
#include "report/json.h"
#include "report/page.h"

void render_explain(Page *page, const ExplainResult *result);
// Adds its fields to a record; see record.h.
void record_explain(Json *record, Arena *arena, const ExplainResult *result);

// The sentences that the terminal and the reports share.

typedef struct {
    Ink ink;
    const char *label; // as in "changed"
    const char *text;  // as in "only when y < x < z"; may be empty
} Ruling;

Ruling ruling_on(const Page *page, const ExplainResult *result, const Account *account);
const char *sentence_of_kind(const Page *page, const Account *account, const Transition *kind);
// Its precision and recall.
const char *sentence_of_worth(const Page *page, const Explanation *explanation);
// For the account's `still_failing` or `newly_failing`.
const char *sentence_of_failures(const Page *page, const Account *account,
                                 const Explanation *explanation);
