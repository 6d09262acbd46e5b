#include "oracle/set_aside.h"

#include <string.h>

const SetAside *set_aside_find(SetAsides tests, const char *name) {
    array_each (test, &tests)
        if (strcmp(test->name, name) == 0)
            return test;
    return NULL;
}

bool set_aside_has_failure(SetAsides tests) {
    array_each (test, &tests)
        if (!test->was_skipped)
            return true;
    return false;
}
