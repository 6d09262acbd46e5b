// A compiler whose default is C23, whatever libclang's is.
#include "support/darn.h"

static const char program[] =
    "#include <stdio.h>\n"
    "enum size : unsigned char { SMALL, LARGE };\n"
    "[[nodiscard]] static bool is_large(const int *count) {\n"
    "    constexpr int most = 1'000;\n"
    "    static_assert(most > 0);\n"
    "    typeof_unqual(*count) copy = count == nullptr ? 0 : *count;\n"
    "    auto limit = most;\n"
    "#if __STDC_VERSION__ > 201710L\n"
    "    bool answer = copy > limit;\n"
    "#else\n"
    "    bool answer = false;\n"
    "#endif\n"
    "    return answer;\n"
    "}\n"
    "int main() {\n"
    "    // darn: off\n"
    "    bool holds = is_large(&(int){1000}) && is_large(&(int){1001}) && !is_large(&(int){999});\n"
    "    puts(holds ? \"right\" : \"wrong\");\n"
    "    return !holds;\n"
    "}\n";

static void assert_repaired(Ran fix) {
    assert_status(fix, 0);
    assert_contains(darn_field(fix.json, "/patches/0/diff"), "copy >= limit");
    assert_field(fix.json, "/notes", "[]");
}

static void a_program_is_read_as_c23(void **state) {
    folder_put(test_arena(), *state, "size.c", program);
    folder_put(test_arena(), *state, "cases/1.in", "");
    folder_put(test_arena(), *state, "cases/1.out", "right\n");
    assert_repaired(
        darn(*state, "fix", "size.c", "--cases", "cases", "--json", "--first", "--no-vetting"));
}

static void a_project_is_read_as_c23(void **state) {
    folder_put(test_arena(), *state, "size.c", program);
    folder_put(test_arena(), *state, "Makefile", "test: size\n\t./size\n");
    assert_repaired(darn(*state, "fix", "--json", "--first", "--no-vetting"));
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(a_program_is_read_as_c23),
                                       test_in_folder(a_project_is_read_as_c23)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
