// Folders of cases.
#include "os/file.h"
#include "project/cases.h"
#include "support/expect.h"

static Arena *arena;
static Cases cases;

// Loads a folder of just these files, which have spaces between them. Each holds its own name.
static const Error *load(const char *folder, const char *names) {
    folder = path_join(arena, folder, "cases");
    file_remove(folder);
    folder_put(arena, folder, ".hidden.in", "");
    Str rest = str_of(names);
    for (Str name; str_next(&rest, ' ', &name);)
        folder_put(arena, folder, str_terminated(arena, name), str_terminated(arena, name));
    return cases_load(arena, folder, &cases);
}

static void the_usual_namings_pair_up(void **state) {
    const char *pairs[][3] = {
        {"1.in", "1.out", "1"},
        {"a.in", "a.out", "a"},
        {"big.1.in", "big.1.ans", "big.1"},
        {"x.input", "x.expected", "x"},
        {"1.IN", "1.OUT", "1"},
        {"1.in.txt", "1.out.txt", "1"},
        {"input1.txt", "output1.txt", "1"},
        {"input_empty.txt", "expected_output_empty.txt", "empty"},
        {"input.txt", "output.txt", "input"},
        {"in1", "out1", "1"},
        {"input.7", "output.7", "7"},
        {"test1_in.txt", "test1_out.txt", "test1"},
        {"input1.in", "input1.out", "input1"},
        {"input/input00.txt", "output/output00.txt", "00"},
        {"inputs/big.txt", "expected/big.txt", "big"},
        {"in/3.in", "out/3.ans", "3"},
        {"3/input.txt", "3/output.txt", "3"},
        {"case3/in", "case3/expected_output", "case3"},
        {"secret/group1/3.in", "secret/group1/3.ans", "secret/group1/3"},
        {"big/input/3.txt", "big/output/3.txt", "big/3"},
        {"in/big/3.txt", "out/big/3.txt", "big/3"},
        {"input3.in", "output3.out", "3"},
        {"test3.txt", "test3_expected.txt", "test3"},
        {"inputs/3.txt", "expected_outputs/3.txt", "3"},
        {"test_inputs/3.txt", "test_outputs/3.txt", "test/3"},
        {"tests/3.txt", "answers/3.txt", "tests/3"},
        {"03", "03.a", "03"},
        {"3.dat", "3.ans", "3"},
        {"3.in", "3.sol", "3"},
        {"3.inp", "3.out", "3"},
        {"3.in", "3.ok", "3"},
        {"I.3", "O.3", "3"},
        {"sum.in.3a", "sum.out.3a", "sum.3a"},
        {"sample_input_3.txt", "sample_output_3.txt", "sample_3"},
        {"testInput3.txt", "testExpectedOutput3.txt", "test3"},
        {"test03.txt", "result3.txt", "test03"},
        {"no_solution.txt", "no_solution.out", "no_solution"},
        {"ok3.txt", "ok3_expected.txt", "ok3"},
        {"a3.txt", "a3.out", "a3"},
        {"03.t", "03.t.a", "03"},
        {"q3.txt", "a3.txt", "3"},
        {"question3.txt", "answer3.txt", "3"},
        {"sum.i3", "sum.o3", "sum3"},
        {"SUM.IN3", "SUM.OU3", "SUM3"},
        {"test3.in", "test3.good", "test3"},
        {"testin3.txt", "testout3.txt", "3"},
        {"infile3.txt", "expectedoutput3.txt", "3"},
        {"tree.json", "tree.expected.json", "tree"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        assert_ok(load(*state, format(arena, "%s %s", pairs[i][0], pairs[i][1])));
        assert_int_equal(cases.count, 1);
        assert_same(cases.items[0].input, str_of(pairs[i][0]));
        assert_same(cases.items[0].expected, str_of(pairs[i][1]));
        assert_string_equal(cases.items[0].name, pairs[i][2]);
        assert_false(cases.items[0].has_status);
    }
}

static void cases_come_in_natural_order(void **state) {
    assert_ok(load(*state, "10.in 10.out b.in b.out 2.in 2.out 02.in 02.out 2a.in 2a.out"));
    const char *order[] = {"02", "2", "2a", "10", "b"};
    assert_int_equal(cases.count, COUNT_OF(order));
    for (size_t i = 0; i < COUNT_OF(order); i++)
        assert_string_equal(cases.items[i].name, order[i]);
}

static void unrelated_files_are_ignored(void **state) {
    assert_ok(load(*state, "1.in 1.out 1.in~ README.md main.c input.c index.txt a.out Makefile.in "
                           "output.txt status.txt old/2.in main plugin"));
    assert_int_equal(cases.count, 1);
}

static const char *note_on(const char *folder) {
    return cases_note(arena, &(Config){folder, .cases = path_join(arena, folder, "cases")});
}

static void cases_of_several_folders_and_namings_stay_apart(void **state) {
    assert_ok(load(*state, "1.in 1.out hidden/1.in hidden/1.out sample/01 sample/01.a tests/01 "
                           "tests/01.a README.md gen.py 1.desc 1.png Makefile"));
    const char *names[] = {"1", "hidden/1", "sample/01", "tests/01"};
    assert_int_equal(cases.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(cases.items[i].name, names[i]);
    assert_str(cases.items[3].expected, "tests/01.a");
    assert_null(note_on(*state));
}

static void what_is_passed_over_is_named(void **state) {
    assert_ok(load(*state, "01 01.a 02 1.args old/3.in README"));
    assert_int_equal(cases.count, 1);
    assert_contains(note_on(*state), "in cases were passed over");
    assert_contains(note_on(*state), ": 02, 1.args, old/3.in.");
}

static void words_in_the_names_of_cases_do_not_mix_them_up(void **state) {
    assert_ok(load(*state, "1.txt 1.out ok1.txt ok1.out good1.txt good1.out 1.stderr.expected"));
    assert_int_equal(cases.count, 3);
    array_each (each, &cases) {
        assert_same(each->input, str_of(format(arena, "%s.txt", each->name)));
        assert_same(each->expected, str_of(format(arena, "%s.out", each->name)));
    }
    assert_contains(note_on(*state), ": 1.stderr.expected.");
}

static void an_ambiguous_naming_is_an_error(void **state) {
    assert_error(load(*state, "inputs/1.txt outputs/1.txt expected_outputs/1.txt"), ERROR_INPUT,
                 "each could be the expected output of case 1", "keep the right");
    assert_error(load(*state, "1.txt 1.dat 1.out"), ERROR_INPUT, "each could be the input", "");
}

static void a_file_without_its_partner_is_named(void **state) {
    assert_error(load(*state, "1.in 1.out 2.in"), ERROR_INPUT, "/2.in has no expected output",
                 "add 2.out");
    assert_error(load(*state, "1.in 1.out 2.ans"), ERROR_INPUT, "/2.ans has no input", "add 2.in");
    assert_error(load(*state, "1.in 1.out 2.status"), ERROR_INPUT, "/2.status has no input", "");
    assert_error(load(*state, "1.in 1a.out"), ERROR_INPUT, "/1.in has no expected output", "");
    assert_error(load(*state, "1.cmd 1.out"), ERROR_INPUT, "/1.out has no input",
                 "if 1.cmd is that, rename it to 1.in");
    assert_error(load(*state, "in1 out1 in2"), ERROR_INPUT, "/in2 has no expected output", "");
}

static void no_cases_is_a_project_error(void **state) {
    assert_error(load(*state, "box/1.q box/1.r"), ERROR_PROJECT, "among box/1.q, box/1.r", "1.in");
    assert_error(load(*state, "data.txt key.txt"), ERROR_PROJECT, "holds no cases", "");
}

static void two_outputs_must_agree(void **state) {
    assert_error(load(*state, "1.in 1.out 1.ans"), ERROR_INPUT, "/1.out differ", "keep the right");
    folder_put(arena, *state, "cases/1.ans", "1.out");
    assert_ok(cases_load(arena, path_join(arena, *state, "cases"), &cases));
    assert_int_equal(cases.count, 1);
}

static void windows_files_and_statuses_are_read(void **state) {
    folder_put(arena, *state, "1.in", "\xEF\xBB\xBFx \r\ny");
    assert_ok(file_write(arena, path_join(arena, *state, "1.out"), STR("\xFF\xFEz\0\r\0\n\0")));
    folder_put(arena, *state, "1.status", "3\r\n");
    assert_ok(cases_load(arena, *state, &cases));
    assert_str(cases.items[0].input, "x \ny");
    assert_str(cases.items[0].expected, "z\r\n");
    assert_true(cases.items[0].has_status);
    assert_int_equal(cases.items[0].status, 3);
    folder_put(arena, *state, "1.status", "256");
    assert_error(cases_load(arena, *state, &cases), ERROR_INPUT, "1.status:1:", "0 to 255");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(the_usual_namings_pair_up),
        test_in_folder(cases_come_in_natural_order),
        test_in_folder(unrelated_files_are_ignored),
        test_in_folder(cases_of_several_folders_and_namings_stay_apart),
        test_in_folder(what_is_passed_over_is_named),
        test_in_folder(words_in_the_names_of_cases_do_not_mix_them_up),
        test_in_folder(an_ambiguous_naming_is_an_error),
        test_in_folder(a_file_without_its_partner_is_named),
        test_in_folder(no_cases_is_a_project_error),
        test_in_folder(two_outputs_must_agree),
        test_in_folder(windows_files_and_statuses_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
