// Each project in tests/projects/c holds one slip and one hazard for darn. It must be repaired on
// the fast path, with a diff that git applies, and nothing else may change.
#include "support/darn.h"

typedef struct {
    const char *project;
    const char *environment;
    const char *mended; // what the best diff must hold, where only one kind of edit is right
} Hazard;

static const Hazard hazards[] = {
    {"implicit_int"},
    {"gets"},
    {"unhygienic_macro"},
    {"statements_macro"},
    {"loop_macro"},
    {"assert"},
    {"ifdef"},
    {"gnu_extensions"},
    {"latin1", .mended = "\xe9"},
    {"bom_and_crlf", .mended = "\r\n+"},
    {"several_files", .mended = "+++ b/lib/limits.h"},
    {"threads"},
    {"mmap"},
    {"big_static_array"},
    {"deep_recursion"},
    {"state_in_libc"},
    {"crash"},
    {"hang"},
    {"two_slips"},
    {"array_size", .mended = "MOST"},
    {"declared_type", .mended = "long long"},
    {"writes_files"},
    {"writes_files", "DARN_WORKSPACE=copy"},
    {"leaves_children"},
    {"leaves_children", "DARN_WORKSPACE=copy"},
    {"several_files", "DARN_WORKSPACE=copy"},
    {"comparison", "CC=clang"},
    {"comparison", "CFLAGS=-O2"},
    {"comparison", "CFLAGS=-Wall -Wextra -Werror"},
    {"comparison", "CFLAGS=-std=c89 -pedantic-errors"},
    {"heap_overrun", "CFLAGS=-fsanitize=address"},
    {"function"},
};

typedef struct {
    const Hazard *hazard;
    const char *folder;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state;
    fixture->folder = folder_new(test_arena());
    return 0;
}

static int tear_down(void **state) {
    const Fixture *fixture = *state;
    folder_remove(fixture->folder);
    return 0;
}

static void is_repaired(void **state) {
    const Fixture *fixture = *state;
    const Hazard *hazard = fixture->hazard;
    const char *project =
        project_copy(format(test_arena(), "c/%s", hazard->project), fixture->folder, "project");
    const char *before = project_contents(project);
    Strings words = WORDS(DARN_BINARY, "fix", "--json", "--top", "1", "--no-vetting");
    // Vetting runs the program in boxes of its own, so it too must meet what the program does.
    words.count -= str_is_one_of(str_of(hazard->project),
                                 "crash hang threads writes_files leaves_children function");
    Ran fix = launch((Launch){project, words, hazard->environment});
    assert_status(fix, 0);
    assert_field(fix.json, "/status", "fixed");
    assert_field(fix.json, "/notes", "[]");
    assert_string_equal(project_contents(project), before);
    const char *diff = darn_field(fix.json, "/patches/0/diff");
    if (hazard->mended)
        assert_contains(diff, hazard->mended);
    project_apply(project, diff);
    assert_status(launch((Launch){project, WORDS(DARN_BINARY, "check"), hazard->environment}), 0);
}

// An argument chooses tests by a pattern, as in 'crash*'.
int main(int count, char **arguments) {
    struct CMUnitTest tests[COUNT_OF(hazards)];
    Fixture fixtures[COUNT_OF(hazards)];
    for (size_t i = 0; i < COUNT_OF(hazards); i++) {
        const char *setting = hazards[i].environment;
        const char *name = setting ? format(test_arena(), "%s with %s", hazards[i].project, setting)
                                   : hazards[i].project;
        fixtures[i] = (Fixture){&hazards[i]};
        tests[i] = (struct CMUnitTest){name, is_repaired, set_up, tear_down, &fixtures[i]};
    }
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
