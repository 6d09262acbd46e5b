// Arithmetic in many types, fields and macros. No edit can reach the macros, so they do the
// reading, and the printing for which a wrong type would be undefined.
#include <math.h>
#include <stdio.h>

#pragma GCC diagnostic error "-Wdiv-by-zero"
#pragma GCC diagnostic error "-Wformat"
#pragma GCC diagnostic error "-Wreturn-type"
#pragma GCC diagnostic error "-Wshift-count-negative"
#pragma GCC diagnostic error "-Wshift-count-overflow"

#define TWICE(x) x + x
#define SCALE 3

struct box {
    int width, height;
    unsigned char shade;
    double weight;
};

static struct box box;
static long offset;

#define SHOW void show(double value) { printf("%.6g\n", value + 0.0); }
SHOW

static int area(struct box one) {
    return one.width * (one.height - 1);
}

static void mix(unsigned bits, char letter) {
    short small = (short)(bits << 2 | 1);
    bits ^= ~bits >> 3 & 0xff;
    if (letter == 'x' || bits > 40)
        small = -small;
    show(small);
    show(bits + letter);
}

static void report(void) {
    int unread;
    double total = 0;
    float half = box.width / 2;
    total = box.weight * SCALE - half;
    box.shade += 200;
    show(floor(total) + offset);
    show(TWICE(box.height) * 2);
    show(area(box) % 7);
    mix(box.shade, 'x');
}

#define MAIN                                                                                       \
    int main(void) {                                                                               \
        scanf("%d %d %hhu %lf %ld", &box.width, &box.height, &box.shade, &box.weight, &offset);    \
        report();                                                                                  \
    }
MAIN
