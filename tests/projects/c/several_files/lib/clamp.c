#include "limits.h"

int clamp(int n) {
    return at_most_100(magnitude(n));
}
