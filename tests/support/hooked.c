#include "support/hooked.h"

#include "inputs/call.h"
#include "inputs/signature.h"
#include "oracle/schema/build.h"
#include "os/file.h"

#include <string.h>

enum { FIRST_CALLS = 24, CALL_STEPS = 100000, OUTPUT_LIMIT = 1 << 20 };
static const double trial_seconds = 20;

Hooked *hooked_open(const char *folder, const char *path, const char *name) {
    Arena *arena = test_arena();
    Hooked *self = NEW(arena, Hooked);
    assert_ok(config_load(arena, &(Flags){folder}, &self->config));
    assert_ok(stop_open(arena, &self->stop));
    assert_ok(session_open(arena, &(SessionOptions){&self->config, 1, self->stop, .lanes = 1},
                           &self->session));
    if (session_runner(self->session)->runs_tests)
        assert_ok(session_take_baseline(self->session, arena, (Sources){0}, false));
    const Unit *unit;
    Units units = {0};
    assert_ok(target_parse(arena, session_target(self->session),
                           (Source){path, file_text(arena, folder, path)}, (Sources){0}, &unit));
    array_push(arena, &units, unit);
    self->function = signature_find(arena, unit, name);
    assert_non_null(self->function);
    const char *obstacle = hook_obstacle(arena, self->function);
    if (obstacle)
        fail_msg("%s", obstacle);
    self->schema = mutant_schema_new(arena, units);
    self->site = hook_add(arena, &self->schema, self->function);
    SwitchedRequest request = {self->session, units, .excluded = NEW(arena, Exclusions),
                               .lasting = arena};
    assert_ok(switched_build(&request, arena, &self->schema, &self->build));
    if (!self->build.succeeded || self->site->is_omitted)
        fail_msg("the hook does not build:\n%.*s", STR_ARG(self->build.log));
    return self;
}

void hooked_close(Hooked *hooked) {
    session_close(hooked->session);
    stop_close(hooked->stop);
}

static Trial trial_of(Hooked *hooked, const char *test) {
    Trial trial = {&hooked->build,           hooked->schema.sites.count,   .step_limit = UINT64_MAX,
                   .seconds = trial_seconds, .output_limit = OUTPUT_LIMIT, .covers = true,
                   .captures_errors = true};
    for (size_t i = 0; test && !trial.probe && i < session_probe_count(hooked->session); i++)
        if (strstr(session_probe(hooked->session, i)->name, test))
            trial.probe = session_probe(hooked->session, i);
    if (test && !trial.probe)
        fail_msg("there is no test %s", test);
    return trial;
}

HookCapture hooked_capture(Hooked *hooked, const char *test, const char *mark) {
    HookCapture capture = {hooked->site, FIRST_CALLS};
    for (size_t i = 0; mark && i < hooked->schema.marks; i++)
        if (str_starts_with(hooked->schema.sites.items[i]->node->text, str_of(mark)))
            array_push(test_arena(), &capture.marks, i);
    assert_ok(hooks_capture(test_arena(), session_lane(hooked->session, 0), trial_of(hooked, test),
                            &capture, 1, &(Outcome){0}));
    return capture;
}

HookAnswer hooked_call(Hooked *hooked, const char *test, size_t number, const char *call,
                       bool is_anew) {
    Arena *arena = test_arena();
    HookOrder order = {hooked->site, number, .steps = CALL_STEPS, is_anew, hooked->describes};
    assert_true(value_decode(arena, str_of(call), &order.call));
    Trial trial = trial_of(hooked, test);
    Probe probe;
    if (!test) {
        if (subject_probe(arena, session_target(hooked->session),
                          input_of_arguments(arena, call_arguments(&order.call)), &probe))
            probe = (Probe){"call", STR("")};
        trial.probe = &probe;
    }
    HookAnswer answer;
    assert_ok(hook_call(arena, session_lane(hooked->session, 0), trial, &order, &answer));
    return answer;
}

const char *hooked_text(const Value *value) {
    return value_encode(test_arena(), value).data;
}

const char *hooked_member(const HookAnswer *answer, const char *key) {
    const Value *member = value_member(&answer->reply, str_of(key));
    if (!member)
        fail_msg("no %s at stage %d in %s\n%.*s%.*s", key, answer->stage,
                 hooked_text(&answer->reply), STR_ARG(answer->why),
                 STR_ARG(answer->outcome.output));
    return hooked_text(member);
}
