#include "run/node/steps.h"

#include "os/file.h"
#include "run/node/shell.h"
#include "run/results/reports.h"

#include <string.h>

enum { OUTPUT_LIMIT = 64 << 20 };

bool step_is_formatted(const ScriptStep *step) {
    const char *pipe = strchr(step->tail, '|');
    Str rest = str_of(pipe ? pipe + 1 : "");
    Str program = {0};
    while (str_next_word(&rest, &program) && str_is(program, "npx"))
        continue;
    return step->is_piped &&
           (!pipe || str_contains(program, STR("tap")) || str_is_one_of(program, "faucet tee cat"));
}

// The pipes and redirections that run with a test. They may judge its output, or keep it for a
// later step.
static const char *kept_tail(const ScriptStep *step) {
    return step_is_formatted(step) ? "" : step->tail;
}

void steps_note(Arena *arena, const TestScript *script, Strings *notes) {
    Strings names = {0};
    const char *tail = "";
    array_each (step, &script->steps) {
        if (step->kind == STEP_TEST)
            tail = kept_tail(step);
        if (step->kind == STEP_LEFT_OUT && !strstr(tail, step->command) &&
            !strings_contain(names, step->command))
            array_push(arena, &names, step->command);
    }
    if (names.count)
        array_push(arena, notes,
                   format(arena, "These steps of the test script were not run: `%s`.",
                          strings_join(arena, names, "`, `")));
}

static Probe probe_of(Arena *arena, const Target *target, const ScriptStep *step, Map *taken) {
    const char *manifest = path_join(arena, step->folder, "package.json");
    const char *inner = path_beneath(target->config->root, manifest);
    const char *file = inner ? inner : manifest;
    const char *name =
        reports_unique_name(arena, taken, format(arena, "%s > %s", file, step->command), " #", "");
    return (Probe){name, str_of(name), .is_plain_only = true, .file = file, .title = step->command};
}

static bool is_wanted(const Target *target, const PlainRun *run, const Probe *probe) {
    array_each (chosen, &run->probes)
        if (str_equal(chosen->input, probe->input))
            return true;
    return run->probes.count == 0 && reports_want(target->config, probe->name);
}

// The first line that speaks of an error, or else the status.
static Str why_it_failed(Arena *arena, const Finished *finished) {
    Str rest = finished->errors;
    for (Str line; str_next(&rest, '\n', &line);)
        if (str_contains(line, STR("Error")) && str_contains(line, STR(": ")))
            return str_trim(line);
    return str_of(format(arena, "exited with status %d", finished->code));
}

Error *steps_run(Arena *arena, const Target *target, Box *box, const PlainRun *run, bool are_early,
                 Reports *reports) {
    const TestScript *script = target->state;
    Map names = {0};
    array_each (step, &script->steps) {
        if (step->kind != STEP_TEST)
            continue;
        Probe probe = probe_of(arena, target, step, &names);
        bool wanted = is_wanted(target, run, &probe);
        const char *tail = kept_tail(step);
        if (step->is_early != are_early || !(wanted || are_early || strchr(tail, '>')))
            continue;
        const char *text = format(arena, "%s%s%s", step->preamble, step->command, tail);
        Command command = {.arguments = npm_shell(arena, target, box, step->folder, text)};
        array_push(arena, &command.environment, "NODE_TEST_CONTEXT");
        Finished finished;
        TRY(box_run(box, arena, &command, STR(""), (RunLimits){run->seconds, OUTPUT_LIMIT},
                    &finished));
        Outcome outcome = outcome_of_finished(&finished);
        outcome.output = finished.code ? why_it_failed(arena, &finished) : STR("");
        if (wanted)
            array_push(arena, reports, (Report){probe, outcome});
    }
    return NULL;
}
