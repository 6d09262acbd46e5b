#include "rates.h"

int main(void) {
    return scale(3) != 6;
}
