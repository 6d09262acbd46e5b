// Conditions of two tests. There are too many to try, so they are solved for: forced runs show what
// the condition has to give at each evaluation, and a pair must give exactly that.
#pragma once

#include "repair/ledger.h"
#include "repair/terms.h"

// The cheapest few conjunctions and disjunctions of `tests` that meet the demands.
Fillings pairs_solve(Maker maker, const Site *site, Fillings tests, Demands demands);
