// Running only some of a test program's tests, in the frameworks that allow it.
#include "runtime.h"

#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
typedef void UnityRun(void (*test)(void), const char *name, int line);
extern UnityRun __real_UnityDefaultTestRun __attribute__((weak));
UnityRun __wrap_UnityDefaultTestRun;
extern void cmocka_set_test_filter(const char *pattern) __attribute__((weak));

static bool is_selected(const char *name) {
    const char *selection = darn_trial->selection;
    if (*selection != '!')
        return !*selection || strcmp(selection, name) == 0;
    size_t size = strlen(name);
    for (const char *at = strstr(selection, name); at; at = strstr(at + 1, name))
        if (at[-1] == '\n' && at[size] == '\n')
            return false;
    return true;
}

void __wrap_UnityDefaultTestRun(void (*test)(void), const char *name, int line) {
    if (is_selected(name))
        __real_UnityDefaultTestRun(test, name, line);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void darn_select_tests(void) {
    if (cmocka_set_test_filter && *darn_trial->selection && *darn_trial->selection != '!')
        cmocka_set_test_filter(darn_trial->selection);
}
