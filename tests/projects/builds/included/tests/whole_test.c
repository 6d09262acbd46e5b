#include "../src/span.c"
#include "assert_test.c"
