// Ordinary C that is hard to instrument. Each project holds the slip `value < high`, and must be
// repaired with no fall-back to rebuilding each candidate.
#include "support/darn.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *files[12]; // paths and texts in turn
    const char *note;      // a part of the only note, where one is due
    const char *environment;
} Row;

#define HOLDS "int holds(int low, int high, int value)"
#define SLIP "    return low <= value && value < high;\n"
#define SPAN HOLDS " {\n" SLIP "}\n"
#define CHECKS                                                                                     \
    "int main(void) {\n"                                                                           \
    "    return !(holds(2, 4, 2) && holds(2, 4, 3) && !holds(2, 4, 1) && !holds(2, 4, 5) &&\n"     \
    "             holds(2, 4, 4) && holds(-3, 9, 9) && !holds(-3, 9, 10));\n"                      \
    "}\n"
#define TEST HOLDS ";\n" CHECKS
#define RUN "test: run_tests\n\t./run_tests\n"
#define LINKED(flags) "run_tests: test_span.c span.c\n\t$(CC) " flags " $^ -o $@\n" RUN
#define TWICE                                                                                      \
    "all: test_a test_b\ntest: all\n\t./test_a\n\t./test_b\n"                                      \
    "test_a: test_span.c span.c\n\t$(CC) $^ -o $@\n"                                               \
    "test_b: test_span.c span.c\n\t$(CC) -DOTHER $^ -o $@\n"

#define MAKER "maker: maker.c span.c\n\t$(CC) $^ -o $@\n"
#define MAKER_SOURCE                                                                               \
    "// darn: off\n#include <stdio.h>\n#define main verdict\n" TEST "#undef main\n"                \
    "int main(void) { printf(\"int main(void) { return %d; }\\n\", verdict()); }\n"

// With pointers and enumerations, which C++ converts less freely.
#define CXX_HEADER                                                                                 \
    "#include <stddef.h>\n"                                                                        \
    "typedef enum { BELOW, ABOVE } side;\n"                                                        \
    "#ifdef __cplusplus\n#define FOLDED constexpr\n#else\n#define FOLDED\n#endif\n"                \
    "static FOLDED inline int same(int n) { return n; }\n"                                         \
    "static inline const int *limit(side which, const int *low, const int *high) {\n"              \
    "    if (0 == low)\n        return 0;\n"                                                       \
    "    return which == BELOW ? low : high;\n}\n"                                                 \
    "static inline " HOLDS " {\n"                                                                  \
    "    side which = ABOVE;\n"                                                                    \
    "    const int *top = limit(which, &low, &high);\n"                                            \
    "    high = same(*top);\n" SLIP "}\n"
#define CXX_PROJECT(compiler)                                                                      \
    "Makefile",                                                                                    \
        "run_tests: test_span.cpp\n\t" compiler                                                    \
        " -std=c++14 -Wall -Wold-style-cast -Werror -Iinclude $< -o $@\n" RUN,                     \
        "include/span.h", CXX_HEADER, "test_span.cpp",                                             \
        "#include \"span.h\"\nstatic_assert(same(1) == 1, \"\");\n" CHECKS

#define C23_SPAN                                                                                   \
    "[[nodiscard]] static bool is_set(const int *place) { return place != nullptr; }\n" HOLDS      \
    " {\n"                                                                                         \
    "    constexpr int most = 1'000;\n"                                                            \
    "    typeof(low + 1) width = high - low;\n"                                                    \
    "    auto copy = value;\n"                                                                     \
    "    switch (width) {\n    case 0:\n        bool is_empty = true;\n        return "            \
    "!is_empty;\n"                                                                                 \
    "    }\n"                                                                                      \
    "    if (!is_set(&copy) || width > most)\n        return false;\n"                             \
    "    bool is_inside = low <= value && value < high;\n"                                         \
    "    return is_inside;\n}\n"

static const Row rows[] = {
    {"a header in g++", {CXX_PROJECT("g++")}},
    {"a header in clang++", {CXX_PROJECT("clang++")}},
    {"strict C89",
     {"Makefile",
      LINKED("-std=c89 -pedantic-errors -Wall -Wdeclaration-after-statement -Werror "
             "-Werror=missing-include-dirs -Wfatal-errors"),
      "test_span.c", TEST, "span.c",
      HOLDS " {\n    int width = high - low;\n    double half = width / 2.0;\n"
            "    if (half < 0)\n        return 0;\n" SLIP "}\n"}},
    {"a compiler without attributes",
     {"Makefile", LINKED("-U__GNUC__ '-D__attribute__(x)=!'"), "test_span.c", TEST, "span.c",
      SPAN}},
    {"static and optimised at link time",
     {"Makefile", LINKED("-O2 -flto -static"), "test_span.c", TEST, "span.c", SPAN}},
    {"a function that is only inline",
     {"Makefile", "run_tests: test_span.c span.h\n\t$(CC) -O2 $< -o $@\n" RUN, "test_span.c",
      "#include \"span.h\"\n" CHECKS, "span.h", "inline " SPAN}},
    {"code that needs the optimiser",
     {"Makefile", LINKED("-O2"), "test_span.c", TEST, "span.c",
      "void absent(void);\n" HOLDS " {\n    // darn: off\n    int never = 0;\n"
      "    if (__builtin_constant_p(low * 0 + 1) == 0 || !__OPTIMIZE__)\n        absent();\n"
      "    // darn: on\n    (void)never;\n" SLIP "}\n"}},
    {"a slip that shows only when optimised",
     {"Makefile", LINKED("-O2"), "test_span.c", TEST, "span.c",
      HOLDS " {\n#ifdef __OPTIMIZE__\n" SLIP
            "#else\n    return !(value < low || high < value);\n#endif\n}\n"}},
    {"a library whose exports are checked",
     {"Makefile",
      "run_tests: test_span.c libspan.so\n\t$(CC) $< -L. -lspan -Wl,-rpath,. -o $@\n"
      "libspan.so: span.c\n\t$(CC) -shared -fPIC -fvisibility=hidden -Wl,--no-undefined $< -o $@\n"
      "test: run_tests\n\t! nm -D --defined-only libspan.so | grep -v holds\n"
      "\t./run_tests > /dev/null\n",
      "test_span.c", TEST, "span.c", "__attribute__((visibility(\"default\")))\n" SPAN}},
    {"a library with a version script",
     {"Makefile",
      "run_tests: test_span.c libspan.so\n\t$(CC) $< -L. -lspan -Wl,-rpath,. -o $@\n"
      "libspan.so: span.c\n\t$(CC) -shared -fPIC -Wl,--version-script=span.map $< -o $@\n" RUN,
      "span.map", "SPAN_1 { global: holds; local: *; };\n", "test_span.c", TEST, "span.c", SPAN}},
    {"a cleared environment",
     {"Makefile", "span: main.c span.c\n\t$(CC) $^ -o $@\ntest: span\n\tenv -i ./span\n", "main.c",
      "// darn: off\n" TEST, "span.c", SPAN}},
    {"a source that the build copies",
     {"Makefile",
      "run_tests: test_span.c all.c\n\t$(CC) $^ -o $@\nall.c: other.c span.c\n\tcat $^ > $@\n" RUN,
      "test_span.c", TEST, "span.c", SPAN, "other.c", "int other(int n) { return n + 1; }\n"}},
    {"a variable in one configuration",
     {"Makefile", TWICE, "test_span.c", TEST, "span.c",
      HOLDS " {\n#ifndef OTHER\n    int width = high - low;\n#endif\n"
            "    if (low > 99\n#ifndef OTHER\n        || width > 99\n#endif\n    )\n"
            "        return 0;\n#ifdef OTHER\n    else\n        low += 0;\n#endif\n" SLIP "}\n"}},
    {"a layout for each configuration",
     {"Makefile", TWICE, "test_span.c", TEST, "span.c",
      "struct span {\n#ifdef OTHER\n    long id;\n#endif\n    int low;\n};\n" HOLDS
      " {\n    struct span span = {.low = low};\n"
      "    return span.low <= value && value < high;\n}\n"}},
    {"a slip in the second configuration",
     {"Makefile", TWICE, "test_span.c", TEST, "span.c",
      HOLDS " {\n#ifdef OTHER\n    int is_inside = low <= value && value < high;\n#else\n"
            "    int is_inside = !(value < low || high < value);\n#endif\n"
            "    return is_inside;\n}\n"}},
    {"a header that holds its implementation",
     {"Makefile", "run_tests: test_span.c span.h\n\t$(CC) $< -o $@\n" RUN, "test_span.c",
      "#define SPAN_IMPLEMENTATION\n#include \"span.h\"\n" CHECKS, "span.h",
      HOLDS ";\n#ifdef SPAN_IMPLEMENTATION\n" SPAN "#endif\n"}},
    {"a file that needs its includer",
     {"Makefile", "run_tests: test_span.c whole.c\n\t$(CC) $^ -o $@\n" RUN, "test_span.c", TEST,
      "whole.c", "typedef struct { int low; } span;\n#include \"part.c\"\n", "part.c",
      HOLDS " {\n    span all = {low};\n    return all.low <= value && value < high;\n}\n"}},
    {"a file that includes itself for two types",
     {"Makefile", LINKED(""), "test_span.c",
      "int holds_1(char *, int, int), holds_8(long *, int, int);\n"
      "#define holds(l, h, v) (holds_1((char[]){0, l}, h, v) + holds_8((long[]){9, l}, h, v) == "
      "2)\n" CHECKS,
      "span.c",
      "#ifndef NAME\n#define NAME holds_1\n#define ITEM char\n#include \"span.c\"\n"
      "#undef NAME\n#undef ITEM\n#define NAME holds_8\n#define ITEM long\n#include \"span.c\"\n"
      "#else\nint NAME(ITEM *lows, int high, int value) {\n"
      "    return lows[1] <= value && value < high;\n}\n#endif\n"}},
    {"names that are declared and not linked",
     {"Makefile", LINKED(""), "test_span.c", TEST, "span.c",
      "extern int limit;\nint twice(int n), twine(int n);\nint twice(int n) { return 2 * n; "
      "}\n" HOLDS " {\n    if (twice(low) > 99)\n        return 0;\n" SLIP "}\n"}},
    {"a function that cannot be instrumented",
     {"Makefile", LINKED(""), "test_span.c", TEST, "span.c",
      "static int same(int n) {\n    __label__ end;\n    goto end;\nend:\n    return n;\n}\n" HOLDS
      " {\n    low = same(low);\n" SLIP "}\n"},
     "same() in span.c"},
    {"a slip in such a function",
     {"Makefile", LINKED(""), "test_span.c", TEST, "span.c",
      "int other(int n) { return n; }\n" HOLDS " {\n    __label__ end;\n    goto end;\nend:\n" SLIP
      "}\n"},
     "holds() in span.c"},
    {"a failure that names no place",
     {"Makefile",
      "run_tests: test_span.c span.c\n\t@! grep -A1 'int guarded' span.c | grep -q darn_\n"
      "\t$(CC) $^ -o $@\n" RUN,
      "test_span.c", TEST, "span.c", "int guarded(int n) {\n    return n;\n}\n\n\n" SPAN},
     "guarded() in span.c"},
    {"macros, pragmas and jumps",
     {"Makefile", LINKED("-O2"), "test_span.c", TEST, "span.c",
      "#include <setjmp.h>\n#include <stdarg.h>\n"
      "#define UNUSED(x) (void)x;\n#define EACH(X) X(1) X(2)\n#define CASE(n) case n: break;\n"
      "static int first(int count, ...) {\n    va_list all;\n    va_start(all, count);\n"
      "    int n = *va_arg(all, const int *);\n    va_end(all);\n    return n;\n}\n" HOLDS
      " {\n    jmp_buf back;\n    UNUSED(low)\n    if (setjmp(back) == 0)\n"
      "        longjmp(back, 1);\n    switch (low) {\n    case 7:\n        low += 0;\n"
      "        __attribute__((fallthrough));\n    EACH(CASE)\n    }\n#pragma GCC unroll 2\n"
      "    for (int i = 0; i < 2; i++)\n        low = first(1, &low);\n"
      "    goto *(low > 99 ? &&out : &&in);\nout:\n    return 0;\nin:\n" SLIP "}\n"}},
    {"a compiler whose default is C23",
     {"Makefile", LINKED(""), "test_span.c", TEST, "span.c", C23_SPAN, "c23.h",
      "#include <stdbool.h>\n#define nullptr ((void *)0)\n#define constexpr const\n"
      "#define auto __auto_type\n",
      "gcc-99", "#!/bin/sh\nexec gcc -std=gnu2x -include \"${0%/*}/c23.h\" \"$@\"\n"},
     .environment = "CC=./gcc-99"},
    {"code that libclang cannot read",
     {"Makefile", LINKED(""), "test_span.c", TEST, "span.c",
      "int outer(int n) {\n    int inner(int m) { return m + n; }\n    return inner(n);\n}\n" SPAN},
     "span.c:2"},
    {"a header that is included late",
     {"Makefile", LINKED(""), "test_span.c", TEST, "late.h", "#define MOST 4\nint late, later;\n",
      "span.c", SPAN "#include \"late.h\"\n"}},
    {"a shared library of objects for a program",
     {"Makefile",
      "run_tests: test_span.c libspan.so\n\t$(CC) $< -L. -lspan -Wl,-rpath,. -o $@\n"
      "libspan.so: span.o\n\t$(CC) -shared $< -o $@\n" RUN,
      "test_span.c", TEST, "span.c", "int unused;\n" SPAN}},
    {"a program that writes its test",
     {"Makefile",
      "run_tests: test_made.c\n\t$(CC) $< -o $@\ntest_made.c: maker\n\t./maker > $@\n" RUN MAKER,
      "span.c", SPAN, "maker.c", MAKER_SOURCE}},
    {"a program that writes its test, with a variable for make",
     {"Makefile",
      "OWN_CC = true\nrun_tests: test_made.c\n\t$(OWN_CC) $< -o $@\ntest_made.c: maker\n\t./maker "
      "> $@\n" RUN MAKER,
      "span.c", SPAN, "maker.c", MAKER_SOURCE, "darn.yml",
      "version: 1\ntests:\n  command: make OWN_CC='cc -g' test\n"}},
    {"a program whose output make keeps",
     {"Makefile", "test: made\n\tgrep -q 'return 0' made\nmade: maker\n\t./maker > $@\n" MAKER,
      "span.c", SPAN, "maker.c", MAKER_SOURCE}},
    {"errors within a macro",
     {"Makefile", LINKED(""), "test_span.c", TEST, "span.c",
      "#define API\n#define RAISE(place, by) ((place) += (by))\nAPI extern int unused;\n" HOLDS
      " {\n    int none = 0;\n    RAISE(low, none * 2);\n" SLIP "}\n"}},
};

static const char *folder;

static int set_up(void **state) {
    (void)state;
    folder = folder_new(test_arena());
    return setenv("DARN_CACHE", "", 1);
}

static int tear_down(void **state) {
    (void)state;
    folder_remove(folder);
    return 0;
}

static Ran fix(const Row *row) {
    for (size_t i = 0; i < COUNT_OF(row->files) && row->files[i]; i += 2) {
        const char *path = folder_put(test_arena(), folder, row->files[i], row->files[i + 1]);
        if (str_starts_with(str_of(row->files[i + 1]), STR("#!")))
            assert_status(launch((Launch){folder, WORDS("chmod", "+x", path)}), 0);
    }
    return launch((Launch){
        folder, WORDS(DARN_BINARY, "fix", "--json", "--no-vetting", "--first", "--budget", "600"),
        row->environment});
}

static void is_repaired(void **state) {
    const Row *row = *state;
    Ran ran = fix(row);
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "value <= high");
    assert_field(ran.json, "/rebuilt", "null");
    // A plain build, a switched one in up to three flavours, a few repeats, and that of the patch.
    assert_in_range(strtol(darn_field(ran.json, "/stats/builds"), NULL, 10), 3, row->note ? 40 : 8);
    if (row->note)
        assert_contains(darn_field(ran.json, "/notes/0"), row->note);
    else
        assert_field(ran.json, "/notes", "[]");
}

static void a_fall_back_is_reported(void **state) {
    (void)state;
    Ran ran = fix(&(Row){
        .files = {
            "Makefile",
            "run_tests: test_span.c span.c\n\t@! grep -q darn_ span.c\n\t$(CC) $^ -o $@\n" RUN,
            "test_span.c", TEST, "span.c", SPAN}});
    assert_status(ran, 0);
    assert_field(ran.json, "/rebuilt/cause", "build");
    assert_field(ran.json, "/rebuilt/message", darn_field(ran.json, "/notes/0"));
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(rows) + 1] = {
        cmocka_unit_test_setup_teardown(a_fall_back_is_reported, set_up, tear_down)};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        tests[i + 1] =
            (struct CMUnitTest){rows[i].name, is_repaired, set_up, tear_down, (void *)&rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
