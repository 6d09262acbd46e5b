// Branches, loops and calls. All is initialised and there is no array, so that every edit of it
// means the same in every build.
#include <stdbool.h>
#include <stdio.h>

#pragma GCC diagnostic error "-Wdiv-by-zero"
#pragma GCC diagnostic error "-Wformat"
#pragma GCC diagnostic error "-Wreturn-type"
#pragma GCC diagnostic error "-Wshift-count-negative"
#pragma GCC diagnostic error "-Wshift-count-overflow"

enum level { LOW, MIDDLE, HIGH };

static int a, b, c;

static int smaller(int x, int y) {
    return x < y ? x : y;
}

static int larger(int x, int y) {
    if (x > y)
        return x;
    return y;
}

static enum level grade(int score) {
    enum level level = LOW;
    if (score > 10 && score < 20)
        level = MIDDLE;
    else if (score >= 20)
        level = HIGH;
    return level;
}

static void count(int from, int to) {
    int sum = 0;
    bool seen = false;
    for (int i = from; i < to; i++) {
        if (i == 4)
            continue;
        sum += i;
        if (!seen)
            printf("first %d\n", i);
        seen = true;
    }
    while (sum > 9)
        sum -= 7;
    printf("sum %d\n", sum);
}

static void report(void) {
    switch (grade(a + b * c)) {
    case LOW:
        puts("low");
        break;
    case MIDDLE:
        puts("middle");
    default:
        puts("not low");
    }
    if (a < b) c++; else c--;
    count(smaller(a, b), larger(b, c));
}

#define MAIN                                                                                       \
    int main(void) {                                                                               \
        return scanf("%d %d %d", &a, &b, &c) == 3 ? report(), 0 : 1;                               \
    }
MAIN
