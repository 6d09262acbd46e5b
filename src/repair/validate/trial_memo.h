// The trials of one search, for a later search of the same code in the same command. It knows a
// trial by its code and its test, since the two searches number sites and probes differently.
#pragma once

#include "repair/validate/decide.h"

// It lives in `arena`, and remembers nothing until it is told to.
TrialMemo *trial_memo_new(Arena *arena);
void trial_memo_set_learning(TrialMemo *memo, bool is_learning);
// These two do nothing unless it is learning. No lane may be at work. They take NULL.

// No leak has spoilt what it has learnt so far, which can be recalled from now on.
void trial_memo_trust(TrialMemo *memo);
// Forgets all.
void trial_memo_doubt(TrialMemo *memo);

// These two are for a switched candidate, and safe on any lane. They do nothing in a batch that has
// no memo.

// Whether the trial is known. The record lasts until trial_memo_doubt.
bool trial_memo_recall(const BatchContext *batch, const Candidate *candidate, size_t probe,
                       Judgement *judgement, SiteRecord *record);
void trial_memo_learn(const BatchContext *batch, const Candidate *candidate, size_t probe,
                      Judgement judgement, const Outcome *outcome);
