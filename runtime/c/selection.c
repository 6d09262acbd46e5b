// Running only some of a test program's tests, in the frameworks that allow it.
#include "names.h"
#include "runtime.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
typedef void UnityRun(void (*test)(void), const char *name, int line);
extern UnityRun __real_UnityDefaultTestRun __attribute__((weak));
UnityRun __wrap_UnityDefaultTestRun;
typedef void CheckAdd(void *group, const void *test, long a, long b, long c, long d, long e);
extern CheckAdd __real__tcase_add_test __attribute__((weak));
CheckAdd __wrap__tcase_add_test;
extern int check_minor_version __attribute__((weak));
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

// Since Check 0.13 a test is a record that starts with its name. Before that, all tests run.
void __wrap__tcase_add_test(void *group, const void *test, long a, long b, long c, long d, long e) {
    enum { FIRST_WITH_RECORDS = 13 };
    bool has_records = &check_minor_version && check_minor_version >= FIRST_WITH_RECORDS;
    if (!has_records || !test || is_selected(*(const char *const *)test))
        __real__tcase_add_test(group, test, a, b, c, d, e);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static char *filter;

static void find_filter(int count, char **arguments) {
    static const char start[] = FILTER_VARIABLE "=";
    if (!getenv(TESTS_VARIABLE))
        return;
    if (count > 1 && strncmp(arguments[count - 1], start, sizeof start - 1) == 0)
        filter = arguments[count - 1];
    for (char **setting = environ; !filter && *setting; setting++)
        if (strncmp(*setting, start, sizeof start - 1) == 0)
            filter = *setting;
    if (filter && strlen(filter) < FILTER_SIZE)
        filter = NULL;
}

// A constructor that runs just before the server's.
__attribute__((section(".init_array.00100"), used)) static void (*early)(int,
                                                                         char **) = find_filter;

void darn_select_tests(void) {
    if (filter && strlen(darn_trial->selection) <= FILTER_SIZE)
        memcpy(filter, darn_trial->selection, strlen(darn_trial->selection) + 1);
    if (cmocka_set_test_filter && *darn_trial->selection && *darn_trial->selection != '!')
        cmocka_set_test_filter(darn_trial->selection);
}
