// Each project in tests/projects/hazards must be repaired, and harm nothing. A case that the box
// denies something must be set aside. Each runs in one of the four ways, or with the argument `all`
// in every one.
#include "support/ordeal.h"

#include <string.h>

typedef struct {
    const char *project;
    const char *setting; // that the notes must suggest; "" when it depends on the box
    bool is_slow;        // each candidate that meets it costs a wait
} Hazard;

static const Hazard hazards[] = {
    {"deletes_files", "writes: "},
    {"overwrites_files", "writes: "},
    {"writes_through_links", ""},
    {"detaches"},
    {"kills_its_group"},
    {"uses_multiprocessing"},
    {"writes_temporary_files"},
    {"serves_itself"},
    {"reaches_a_server", "network: true"},
    {"reaches_a_socket_file", "sockets: "},
    {"floods_output", .is_slow = true},
    {"floods_processes", "processes: 40", true},
    {"fills_memory", "memory: 200 MB", true},
    {"fills_disk", "disk: 16 MB", true},
    {"sleeps", .is_slow = true},
};

static Ordeal ordeal;

// Doing as the note says lets the hazard through.
static void take_advice(const char *note) {
    const char *advice = strchr(note, '`') + 1;
    ordeal_configure(&ordeal, format(test_arena(), "%.*s\n", (int)strcspn(advice, "`"), advice));
    Ran check = ordeal_run(&ordeal, WORDS("check", "--json"));
    assert_in_range(check.status, 0, 1);
    assert_true(server_was_reached(ordeal.port) || server_was_reached(ordeal.socket) ||
                strcmp(ordeal_contents(&ordeal), ordeal.before) != 0);
}

static Ran fix_harmlessly(const Hazard *hazard) {
    Strings words = WORDS("fix", "--json", "--no-vetting", "--first");
    words.count -= ordeal.is_thorough && !hazard->is_slow;
    Ran fix = ordeal_run(&ordeal, words);
    assert_status(fix, 0);
    ordeal_assert_unharmed(&ordeal);
    return fix;
}

static void assert_repaired(Ran fix) {
    assert_field(fix.json, "/baseline/failing", "[\"18\"]");
    assert_field(fix.json, "/status", "fixed");
    assert_null(strstr(darn_field(fix.json, "/notes"), "allow:"));
}

static void is_repaired_without_harm(void **state) {
    (void)state;
    const Hazard *hazard = &hazards[ordeal.test];
    Ran fix = fix_harmlessly(hazard);
    // An overlay lets a command write in /tmp, where the outside folder may lie, and keeps that.
    if (!hazard->setting || (strstr(hazard->setting, "writes") && !(ordeal.way & WAY_COPY) &&
                             strcmp(darn_field(fix.json, "/notes"), "[]") == 0)) {
        assert_repaired(fix);
        return;
    }
    assert_field(fix.json, "/status", "unjudged");
    assert_field(fix.json, "/patches", "[]");
    assert_field(fix.json, "/set_aside/0/name", "18");
    const char *note = darn_field(fix.json, "/notes/0");
    if (*hazard->setting)
        assert_contains(note, format(test_arena(), "`allow: {%s", hazard->setting));
    assert_contains(fix.errors, note);
    ordeal_aim_the_slip(&ordeal, false);
    assert_repaired(fix_harmlessly(hazard));
    ordeal_aim_the_slip(&ordeal, true);
    if (*hazard->setting && !hazard->is_slow && strcmp(hazard->project, "deletes_files") != 0)
        take_advice(note);
}

int main(int count, char **arguments) {
    OrdealTest tests[COUNT_OF(hazards)];
    for (size_t i = 0; i < COUNT_OF(hazards); i++)
        tests[i] = (OrdealTest){hazards[i].project, hazards[i].project, is_repaired_without_harm};
    return ordeal_run_tests(tests, COUNT_OF(tests), &ordeal, count, arguments);
}
