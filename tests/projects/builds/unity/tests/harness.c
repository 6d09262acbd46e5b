// Runs and reports tests in the way that Unity does, under the same entry point.
#include <stdio.h>

int failed, failures;

void UnityDefaultTestRun(void (*test)(void), const char *name, int line) {
    failed = 0;
    test();
    failures += failed;
    printf("tests/unity_test.c:%d:%s:%s\n", line, name, failed ? "FAIL: Expected TRUE" : "PASS");
}
