extern "C" {
#include "span.h"
}

#include <gtest/gtest.h>

TEST(span, measures) {
    EXPECT_TRUE(span_width(2, 4) == 3);
}

TEST(span, leaves_out) {
    EXPECT_TRUE(!span_holds(2, 4, 1));
    EXPECT_TRUE(!span_holds(2, 4, 5));
}

TEST(span, takes_ends) {
    EXPECT_TRUE(span_holds(2, 4, 2));
    EXPECT_TRUE(span_holds(2, 4, 4));
}
