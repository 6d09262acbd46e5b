// Partial patches: the inputs on which the new version fails an oracle.
#pragma once

#include "engine/inquiry.h"

// Sets the account's `oracle`, `still_failing` and `newly_failing`, if there is an oracle.
MUST_CHECK Error *shortfall_explain(Inquiry *inquiry, Arena *arena, double seconds,
                                    Account *account);
