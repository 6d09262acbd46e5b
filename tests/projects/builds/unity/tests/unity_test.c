#include "span.h"

#include <stdio.h>

extern int failed, failures;
void UnityDefaultTestRun(void (*test)(void), const char *name, int line);
#define RUN_TEST(test) UnityDefaultTestRun(test, #test, __LINE__)

static void measures(void) {
    failed = span_width(2, 4) != 3;
}

static void leaves_out(void) {
    failed = span_holds(2, 4, 1) || span_holds(2, 4, 5);
}

static void takes_ends(void) {
    failed = !span_holds(2, 4, 2) || !span_holds(2, 4, 4);
}

int main(void) {
    RUN_TEST(measures);
    RUN_TEST(leaves_out);
    RUN_TEST(takes_ends);
    printf("3 Tests %d Failures 0 Ignored\n%s\n", failures, failures ? "FAIL" : "OK");
    return failures;
}
