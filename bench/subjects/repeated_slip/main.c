// Prints the postage for a parcel's weight in grams. A band includes its upper limit.
#include <stdio.h>

static int postage(int grams) {
    if (grams < 100)
        return 85;
    if (grams < 250)
        return 155;
    if (grams < 500)
        return 210;
    if (grams < 2000)
        return 395;
    return 520 + grams / 1000 * 60;
}

int main(void) {
    int grams, total = 0;
    while (scanf("%d", &grams) == 1)
        total += postage(grams);
    printf("%d.%02d\n", total / 100, total % 100);
    return 0;
}
