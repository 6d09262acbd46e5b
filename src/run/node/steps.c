#include "run/node/steps.h"

#include "os/file.h"
#include "run/node/launch.h"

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

const char *steps_note(Arena *arena, const TestScript *script) {
    Buffer list = {.arena = arena};
    Map named = {0};
    const char *tail = "";
    array_each (step, &script->steps) {
        if (step->kind == STEP_TEST)
            tail = kept_tail(step);
        if (step->kind == STEP_LEFT_OUT && !strstr(tail, step->command) &&
            map_add(arena, &named, str_of(step->command)))
            buffer_format(&list, "%s`%s`", list.size ? ", " : "", step->command);
    }
    return list.size ? format(arena, "These steps of the test script were not run: %s.",
                              buffer_str(&list).data)
                     : NULL;
}

static Probe probe_of(Arena *arena, const Target *target, const ScriptStep *step, Map *taken) {
    const char *manifest = path_join(arena, step->folder, "package.json");
    const char *inner = path_beneath(target->config->root, manifest);
    const char *file = inner ? inner : manifest;
    const char *name = format(arena, "%s > %s", file, step->command);
    for (int count = 2; !map_add(arena, taken, str_of(name)); count++)
        name = format(arena, "%s > %s #%d", file, step->command, count);
    return (Probe){name, str_of(name), .is_plain_only = true, .file = file, .title = step->command};
}

static bool is_wanted(const Target *target, const PlainRun *run, const Probe *probe) {
    bool wanted = run->probes.count == 0 && target->config->test_patterns.count == 0;
    array_each (chosen, &run->probes)
        wanted |= str_equal(chosen->input, probe->input);
    array_each (pattern, &target->config->test_patterns)
        wanted |= run->probes.count == 0 && str_contains(probe->input, str_of(*pattern));
    return wanted;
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
        Command command = {.arguments = launch_shell(arena, target, box, step->folder, text)};
        array_push(arena, &command.environment, "NODE_TEST_CONTEXT");
        Finished finished;
        TRY(box_run(box, arena, &command, STR(""), (RunLimits){run->seconds, OUTPUT_LIMIT},
                    &finished));
        Outcome outcome = {finished.ending, finished.code, .errors = finished.errors,
                           .output = finished.code ? why_it_failed(arena, &finished) : STR(""),
                           .seconds = finished.seconds};
        if (wanted)
            array_push(arena, reports, (Report){probe, outcome});
    }
    return NULL;
}
