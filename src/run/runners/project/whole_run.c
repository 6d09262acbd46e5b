#include "run/runners/project/whole_run.h"

#include "names.h"
#include "run/runners/project/frameworks.h"

#include <signal.h>
#include <sys/wait.h>

static const double slow_seconds = 0.25;

void whole_run_mark(Arena *arena, const Invocation *whole, Command *command) {
    Buffer setting = {.arena = arena};
    buffer_add_string(&setting, WITNESS_PARTS_VARIABLE "=\n");
    array_each (program, &whole->programs)
        if (program->listed.count)
            buffer_format(&setting, "%s\n", program->name);
    if (whole->programs.count)
        array_push(arena, &command->environment, buffer_str(&setting).data);
}

// `end` follows WITNESS_END.
static Outcome *outcome_of_part(Arena *arena, Str output, Str end) {
    char *rest;
    int status = (int)strtol(str_terminated(arena, end), &rest, 10);
    Outcome *outcome = NEW(arena, Outcome);
    *outcome = (Outcome){ENDING_EXIT, WEXITSTATUS(status), .output = output,
                         .seconds = strtod(rest, NULL) / 1000};
    if (WIFSIGNALED(status)) {
        outcome->code = WTERMSIG(status);
        outcome->ending = outcome->code == SIGPROF ? ENDING_TIMEOUT : ENDING_SIGNAL;
    }
    return outcome;
}

Map whole_run_split(Arena *arena, Outcome *outcome) {
    Map parts = {0};
    Buffer unmarked = {.arena = arena};
    Str rest = outcome->output;
    Str name = {0}; // of the one program that has run since none did
    const char *start = NULL;
    size_t running = 0;
    for (size_t at; (at = str_find(rest, STR("\036darn-"))) != STR_NOT_FOUND;) {
        const char *mark = rest.data + at;
        Str line;
        buffer_add(&unmarked, str_head(rest, at));
        rest = str_from(rest, at);
        str_next(&rest, '\n', &line);
        if (str_skip(&line, WITNESS_BEGIN)) {
            name = running++ ? (Str){0} : line;
            start = rest.data;
        } else if (running && str_skip(&line, WITNESS_END) && --running == 0 && name.size &&
                   !map_get(&parts, name)) {
            map_put(arena, &parts, name,
                    outcome_of_part(arena, (Str){start, (size_t)(mark - start)}, line));
        }
    }
    if (start) {
        buffer_add(&unmarked, rest);
        outcome->output = buffer_str(&unmarked);
    }
    return parts;
}

bool whole_run_take(const Map *parts, const Invocation *program, Outcome *outcome) {
    const Outcome *part = map_get(parts, str_of(program->name));
    if (!part || program->kind != INVOCATION_PROGRAM ||
        (framework_is_asked(program->framework) && !program->listed.count) ||
        (part->seconds < slow_seconds && !program->is_slow_part))
        return false;
    *outcome = *part;
    return true;
}
