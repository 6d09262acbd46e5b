#include "rates.h"

int main(void) {
    return shift(3) != 4;
}
