// C functions as subjects: what goes in, what comes out and what is refused.
#include "support/darn.h"

static const char source[] =
    "#include <stdbool.h>\n#include <stdio.h>\n#include <string.h>\n"
    "struct point { int x; };\n"
    "static long long sum(const int *v, size_t n) {\n"
    "    puts(\"noise\");\n"
    "    return n ? v[0] + sum(v + 1, n - 1) : 0;\n"
    "}\n"
    "unsigned long same(unsigned long n) { return n; }\n"
    "inline float tenth(double x) { return (float)(x / 10); }\n"
    "bool differ(bool flag, char letter) { return flag != (letter == 'y'); }\n"
    "char first(const char *text) { return text[0]; }\n"
    "char *shout(char *text) { return text ? strcat(text, \"\\\"!\\n\") : NULL; }\n"
    "void twice(short v[], int n) { while (n--) v[n] *= 2; }\n"
    "void both(char *text, int n, float *v) { text[n] = 0; v[0] /= 2; }\n"
    "void nothing(void) {}\n"
    "int by_record(int n, struct point *p) { return n + p->x; }\n"
    "int *to_pointer(int *p) { return p; }\n"
    "struct point swap(struct point p, const struct point *all) { return all[p.x]; }\n"
    "int by_function(int n, int (*f)(int)) { return f(n); }\n"
    "void *to_anything(int *p) { return p; }\n"
    "int main(void) { return (int)sum(NULL, 0) + 9; }\n"
    "#define int long long\n";

static Ran check(const char *folder, const char *name, const char *input, const char *output) {
    Arena *arena = test_arena();
    folder_put(arena, folder, "all.c", source);
    folder_put(arena, folder, "cases/1.in", input);
    folder_put(arena, folder, "cases/1.out", output);
    const char *function = format(arena, "all.c:%s", name);
    return launch((Launch){
        folder, WORDS(DARN_BINARY, "check", "--json", "--function", function, "--cases", "cases"),
        "CFLAGS=-Wall -Wextra -pedantic -Werror -Wno-keyword-macro"});
}

static void values_go_in_and_come_out(void **state) {
    static const char *const calls[][3] = {
        {"sum", "[[2000000000, 2000000000, -1], 3]", "3999999999"},
        {"same", "[18446744073709551615]", "18446744073709551615"},
        {"tenth", "[1]", "0.1"},
        {"differ", "[true, \"n\"]", "true"},
        {"first", "[\"word\"]", "\"w\""},
        {"shout", "[\"hey\"]", "\"hey\\\"!\\n\""},
        {"shout", "[null]", "null"},
        {"twice", "[[1, -2, 3], 2]", "[2, -4, 3]"},
        {"both", "[\"abc\", 1, [3, 0.1]]", "[\"a\", [1.5, 0.1]]"},
        {"nothing", "[]", "null"},
        {"by_record", "[1, {\"x\": 2}]", "3"},
        {"swap", "[{\"x\": 1}, [{}, {\"x\": 7}]]", "{\"x\": 7}"},
        {"to_pointer", "[[1, 2]]", "[1, 2]"},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_status(check(*state, calls[i][0], calls[i][1], calls[i][2]), 0);
}

static void a_wrong_result_fails(void **state) {
    Ran ran = check(*state, "sum", "[[1, 2], 2]", "4");
    assert_status(ran, 1);
    assert_contains(darn_field(ran.json, "/results/0/failures/0/actual"), "3");
}

static void what_cannot_be_called_is_refused(void **state) {
    static const char *const calls[][3] = {
        {"summ", "[]", "all.c has no function summ"},
        {"puts", "[\"a\"]", "all.c has no function puts"},
        {"by_function", "[1, 2]", "parameter 2 of by_function has the type `int (int) *`"},
        {"to_anything", "[[1]]", "to_anything returns the type `void *`"},
        {"by_record", "[1, {\"y\": 2}]", "argument 2 of case 1 does not fit the `struct point *`"},
        {"sum", "[[1]]", "case 1 has 1 argument, and sum takes 2"},
        {"sum", "[[1], 1.5]", "argument 2 of case 1 does not fit"},
        {"sum", "[\"text\", 1]", "argument 1 of case 1 does not fit the `int *`"},
        {"twice", "[[70000], 1]", "argument 1 of case 1 does not fit the `short *`"},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        Ran ran = check(*state, calls[i][0], calls[i][1], "0");
        assert_status(ran, 2);
        assert_contains(darn_field(ran.json, "/error/message"), calls[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(values_go_in_and_come_out),
        test_in_folder(a_wrong_result_fails),
        test_in_folder(what_cannot_be_called_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
