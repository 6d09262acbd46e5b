// A test script that starts the project's program for each case is taken apart into those runs,
// which spare most candidates the script. A wrong guess at its failing case loses no repair.
#include "support/darn.h"

#include <string.h>

// `clamp` has the slip. It reads stdin or a file, and writes stdout or a file.
static const char program[] =
    "#include <stdio.h>\n"
    "#include <string.h>\n"
    "static int twice(int n) {\n"
    "    return n + n;\n"
    "}\n"
    "static int clamp(int n) {\n"
    "    return n > 10 ? 11 : n;\n"
    "}\n"
    "int main(int count, char **words) {\n"
    "    int n;\n"
    "    FILE *in = count > 2 ? fopen(words[2], \"r\") : stdin;\n"
    "    if (!in || fscanf(in, \"%d\", &n) != 1)\n"
    "        return 2;\n"
    "    FILE *out = count > 3 ? fopen(words[3], \"a\") : stdout;\n"
    "    fprintf(out, \"%d\\n\", strcmp(words[1], \"twice\") ? clamp(n) : twice(n));\n"
    "    return 0;\n"
    "}\n";

typedef struct {
    const char *name;
    const char *script; // defines `check MODE INPUT OUTPUT`, which may set `rc` and add to `all`
    const char *environment;
    bool spares_script;
} Row;

#define DIFFS                                                                                      \
    "check() { echo $2 | ./calc $1 >got; all=\"$all $(cat got)\"; echo $3 | diff -u - got || "     \
    "rc=1; }\n"
#define FILES                                                                                      \
    "check() { d=$(mktemp -d); echo $2 >$d/in; echo old >$d/out; ./calc $1 $d/in $d/out\n"         \
    "  all=\"$all $(tail -n 1 $d/out)\"\n"                                                         \
    "  printf 'old\\n%s\\n' $3 | diff - $d/out || rc=1; rm -r $d; }\n"

static const Row rows[] = {
    {"a pipe and a diff", DIFFS, .spares_script = true},
    {"temporary files, in a copy", FILES, "DARN_WORKSPACE=copy", true},
    {"a run that feeds the one that is compared",
     "check() { echo $2 | ./calc $1 | ./calc twice >got; echo $(($3 * 2)) | diff - got || rc=1; "
     "}\n"},
    {"a run whose input cannot be logged",
     "check() { rm -f in; mkfifo in; echo $2 >in & ./calc $1 in >got; wait\n"
     "  echo $3 | diff - got || rc=1; }\n"},
    {"a failing run that is not logged",
     "check() { clear=; [ $2 != 30 ] || clear='env -i'\n"
     "  [ \"$(echo $2 | $clear ./calc $1)\" = $3 ] || rc=1; }\n"},
    {"a line that blames another case",
     "check() { [ \"$(echo $2 | ./calc $1)\" = $3 ] || rc=1; [ $2 != 1 ] || echo FAIL; }\n"},
};

// The script adds a line with `all` to `folder`/count.
static const char *lay_out(const char *folder, const char *script) {
    Arena *arena = test_arena();
    const char *count = folder_put(arena, folder, "count", "");
    folder_put(arena, folder, "project/darn.yml", format(arena, "allow:\n  writes: [%s]\n", count));
    folder_put(arena, folder, "project/calc.c", program);
    folder_put(arena, folder, "project/Makefile", "calc: calc.c\ncheck: calc\n\t@sh cases.sh\n");
    folder_put(arena, folder, "project/cases.sh",
               format(arena,
                      "rc=0\n%scheck twice 1 2\ncheck clamp 4 4\ncheck clamp 30 10\n"
                      "check twice 7 14\necho $all >>%s\nexit $rc\n",
                      script, count));
    return format(arena, "%s/project", folder);
}

static void is_repaired(void **state) {
    const Row *row = *state;
    const char *folder = folder_new(test_arena());
    Ran fix = launch((Launch){lay_out(folder, row->script),
                              WORDS(DARN_BINARY, "fix", "--json", "--no-vetting", "--top", "1"),
                              row->environment});
    assert_status(fix, 0);
    assert_contains(darn_field(fix.json, "/patches/0/diff"), "-    return n > 10 ? 11 : n;");
    // It has met only the unedited program and those that mend the failing case.
    Str rest = str_of(folder_get(test_arena(), folder, "count"));
    assert_true(rest.size > 0);
    for (Str line; row->spares_script && str_next(&rest, '\n', &line);)
        if (!str_is(line, "2 4 11 14") && !str_contains(line, STR(" 10 ")))
            fail_msg("the script met a candidate that gives %.*s", STR_ARG(line));
    folder_remove(folder);
}

// Each statement is reached by the one test, so only its runs can tell them apart.
static void the_failing_runs_rank_the_statements(void **state) {
    Ran locate = darn(lay_out(*state, DIFFS), "locate", "--json");
    assert_field(locate.json, "/lines/0/text", "return n > 10 ? 11 : n;");
    assert_true(strtod(darn_field(locate.json, "/lines/1/score"), NULL) < 1);
}

// Making such a run again would put back what the file held before.
static void a_lasting_file_is_not_rolled_back(void **state) {
    Arena *arena = test_arena();
    const char *count = format(arena, "%s/count", (const char *)*state);
    const char *script = format(arena, DIFFS "echo 4 | ./calc twice /dev/stdin %s\n", count);
    assert_status(darn(lay_out(*state, script), "locate", "--json"), 0);
    Str written = str_of(folder_get(arena, *state, "count"));
    assert_true(written.size > 0);
    assert_str(str_replace(arena, written, STR("8\n2 4 11 14\n"), STR("")), "");
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(rows) + 2] = {
        test_in_folder(the_failing_runs_rank_the_statements),
        test_in_folder(a_lasting_file_is_not_rolled_back),
    };
    Row states[COUNT_OF(rows)];
    memcpy(states, rows, sizeof rows);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        tests[i + 2] = (struct CMUnitTest){rows[i].name, is_repaired, .initial_state = &states[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
