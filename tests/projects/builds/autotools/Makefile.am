AM_CPPFLAGS = -I$(srcdir)/src
check_PROGRAMS = bounds
bounds_SOURCES = tests/assert_test.c src/span.c
TESTS = bounds
