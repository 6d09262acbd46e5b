#include "rates.h"

int scale(int value) {
    return value * RATE;
}

int shift(int value) {
    return value + STEP;
}
