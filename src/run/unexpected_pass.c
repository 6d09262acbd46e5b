#include "run/unexpected_pass.h"

bool is_unexpected_pass(const Outcome *outcome) {
    static const char *const reasons[] = {
        "[XPASS(strict)]",                 // pytest
        "Unexpected success",              // pytest, of unittest's mark
        "Failed: Unexpected success",      // the same, from version 7
        "unexpected success",              // unittest
        "Failing test passed even though", // Jest
        "Expect test to fail",             // Vitest
        "test was expected to fail but",   // node:test
    };
    for (size_t i = 0; outcome->code != 0 && i < COUNT_OF(reasons); i++)
        if (str_starts_with(outcome->output, str_of(reasons[i])))
            return true;
    return false;
}
