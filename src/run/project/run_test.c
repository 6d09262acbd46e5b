// A plain run of one test program or test command.
#include "names.h"
#include "run/project/wanted.h"

#include <signal.h>

enum { OUTPUT_LIMIT = 32 << 20 };
// A program holds many tests, and a whole command many programs.
static const double program_time_factor = 2, command_time_factor = 15;
static const char printing_time_factor[] = "5";

static bool has_own_limit(const Invocation *invocation, const PlainRun *run) {
    return invocation->seconds > 0 &&
           (run->is_patient || invocation->seconds <= 2 * program_time_factor * run->seconds);
}

// The runner's own limit is on the clock alone, and 0 seconds of processor time are no limit.
Command project_test_command(Arena *arena, const Target *target, Box *box, const Build *build,
                             const Invocation *invocation, const PlainRun *run) {
    Command command =
        project_command(arena, target, box, build, invocation->arguments,
                        has_own_limit(invocation, run) ? 0 : run->seconds * program_time_factor);
    // To end a slow test costs a switched build, to look for an endless loop, and a second run.
    if (run->probes.count == 0 && !run->is_patient && target->config->timeout <= 0)
        project_set(arena, &command, WITNESS_PATIENCE_VARIABLE, printing_time_factor);
    if (run->probes.count == 0 && invocation->name)
        wanted_watch(arena, box, invocation, &command);
    command.folder = invocation->folder;
    command.merges_errors = !invocation->is_tap;
    strings_append(arena, &command.environment, invocation->environment);
    return command;
}

// A TAP harness reads only stdout, so stderr follows it as comments.
static Str with_errors(Arena *arena, const Finished *finished) {
    if (finished->errors.size == 0)
        return finished->output;
    Buffer output = {.arena = arena};
    buffer_add(&output, finished->output);
    Str rest = finished->errors;
    for (Str line; str_next(&rest, '\n', &line);)
        buffer_format(&output, "\n# %.*s", STR_ARG(line));
    return buffer_str(&output);
}

// A script passes on the signal of a program that it has started as a status, or only says so. The
// whole command is left to the programs that it starts.
static bool was_ended_by_witness(const Invocation *invocation, const PlainRun *run,
                                 const Outcome *outcome) {
    enum { SIGNALLED = 128 };
    if (outcome->ending == ENDING_SIGNAL)
        return outcome->code == SIGPROF;
    return invocation->kind != INVOCATION_WHOLE && outcome->ending == ENDING_EXIT &&
           outcome->code != 0 && outcome->seconds > run->seconds &&
           (outcome->code == SIGNALLED + SIGPROF ||
            str_contains(outcome->output, STR("Profiling timer expired")));
}

Error *project_run_test(Arena *arena, Box *box, const Invocation *invocation,
                        const Command *command, const PlainRun *run, Outcome *outcome) {
    double seconds =
        run->seconds *
        (invocation->kind == INVOCATION_WHOLE ? command_time_factor : 2 * program_time_factor);
    if (has_own_limit(invocation, run))
        seconds = invocation->seconds;
    Finished finished;
    TRY(box_run(box, arena, command, STR(""), (RunLimits){seconds, OUTPUT_LIMIT}, &finished));
    *outcome = (Outcome){finished.ending, finished.code, .output = with_errors(arena, &finished),
                         .seconds = finished.seconds};
    if (was_ended_by_witness(invocation, run, outcome))
        outcome->ending = ENDING_TIMEOUT;
    outcome->is_past_own_limit =
        finished.ending == ENDING_TIMEOUT && has_own_limit(invocation, run);
    return NULL;
}
