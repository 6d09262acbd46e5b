extern "C" {
#include "span.h"
}

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

TEST_CASE("measures") {
    CHECK(span_width(2, 4) == 3);
}

TEST_CASE("leaves_out") {
    CHECK(!span_holds(2, 4, 1));
    CHECK(!span_holds(2, 4, 5));
}

TEST_CASE("takes <ends>, both") {
    CHECK(span_holds(2, 4, 2));
    CHECK(span_holds(2, 4, 4));
}
