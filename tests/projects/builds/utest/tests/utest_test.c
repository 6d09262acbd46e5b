// Runs, filters and reports tests in the way that utest.h does.
#include "span.h"

#include <stdio.h>
#include <string.h>

static int failed;
#define EXPECT_TRUE(condition) (failed |= !(condition))

static void measures(void) {
    EXPECT_TRUE(span_width(2, 4) == 3);
}

static void leaves_out(void) {
    EXPECT_TRUE(!span_holds(2, 4, 1));
    EXPECT_TRUE(!span_holds(2, 4, 5));
}

static void takes_ends(void) {
    EXPECT_TRUE(span_holds(2, 4, 2));
    EXPECT_TRUE(span_holds(2, 4, 4));
}

int main(int count, char **arguments) {
    const char *names[] = {"span.measures", "span.leaves_out", "span.takes_ends"};
    void (*tests[])(void) = {measures, leaves_out, takes_ends};
    const char *last = arguments[count - 1];
    const char *filter = strncmp(last, "--filter=", 9) == 0 ? last + 9 : NULL;
    int failures = 0;
    printf("[==========] Running %d test cases.\n", filter ? 1 : 3);
    for (int i = 0; i < 3; i++) {
        if (filter && strcmp(filter, names[i]) != 0)
            continue;
        printf("[ RUN      ] %s\n", names[i]);
        failed = 0;
        tests[i]();
        failures += failed;
        printf("%s %s (90ns)\n", failed ? "[  FAILED  ]" : "[       OK ]", names[i]);
    }
    return failures;
}
