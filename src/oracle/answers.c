#include "oracle/answers.h"

#include "os/file.h"
#include "run/exception.h"

Config answers_config(Arena *arena, const Config *subject) {
    const char *inside = path_beneath(subject->root, subject->reference);
    const char *path = inside ? inside : path_name(subject->reference);
    Config config = {inside ? subject->root : path_folder(arena, subject->reference),
                     .function_file = subject->function_name ? path : NULL,
                     .function_name = subject->function_name,
                     .compare = subject->compare,
                     .extract = subject->extract,
                     .timeout = subject->timeout,
                     .grammar = subject->grammar};
    // It is among what a submission may not read.
    config.permits = subject->permits;
    config.permits.hidden = config.permits.shown = (Strings){0};
    if (!subject->function_name)
        array_push(arena, &config.programs, path);
    for (size_t i = 1; inside && i < subject->programs.count; i++)
        array_push(arena, &config.programs, subject->programs.items[i]);
    return config;
}

Error *answers_blame(Arena *arena, Error *error) {
    if (error && error->kind != ERROR_STOPPED)
        error->message = format(arena, "in the reference, %s", error->message);
    return error;
}

// NULL when the run gave an answer, which may be an exit status.
static const char *why_no_answer(Arena *arena, const Lab *lab, const Case *item,
                                 const Outcome *outcome) {
    if (outcome->is_broken)
        return "cannot be run";
    if (outcome->ending != ENDING_EXIT)
        return response_of(&lab->suite.reader, arena, outcome).text.data;
    Str exception = exception_of(arena, outcome).type;
    return exception.size && !item->has_status ? format(arena, "raises %.*s", STR_ARG(exception))
                                               : NULL;
}

static Error *ask(Arena *arena, const Lab *lab, const Build *build, Case *item) {
    Probe probe = {item->name, item->input};
    Outcome outcome;
    if (lab->target.runner->translate)
        TRY(lab->target.runner->translate(arena, &lab->target, &probe));
    TRY(lab_run_input(lab, lab->lanes, arena, build, &probe, &outcome));
    const char *cause = why_no_answer(arena, lab, item, &outcome);
    if (cause)
        return error_new(arena, ERROR_INPUT, "mend the reference, or give the case an output file",
                         "case %s gets no output: the run %s", item->name, cause);
    item->expected = outcome.output;
    item->status = item->has_status ? item->status : outcome.code;
    return NULL;
}

static Error *ask_all(Arena *arena, const Lab *lab, Suite *suite) {
    Build build = {0};
    TRY(lane_build(lab->lanes, arena, &build));
    if (!build.succeeded)
        return lab_build_error(lab, arena, &build);
    bool has_returned_zero = false;
    bool has_answered = !lab->target.config->extract;
    for (size_t i = 0; i < suite->cases.count; i++) {
        Case *item = &suite->cases.items[i];
        Duty *duty = &suite->duties.items[i];
        if (item->lacks_output)
            TRY(ask(arena, lab, &build, item));
        duty->essence = suite_essence(suite, arena, item->expected);
        has_returned_zero |= item->lacks_output && item->status == 0;
        has_answered |= duty->essence.size > 0;
    }
    // The statuses of a program that never returns 0 mean nothing.
    array_each (item, &suite->cases)
        item->has_status |= item->lacks_output && item->status && has_returned_zero;
    return has_answered ? NULL
                        : error_new(arena, ERROR_INPUT,
                                    "correct the pattern, so that it captures the answer",
                                    "the extract pattern `%s` matches no output",
                                    lab->target.config->extract);
}

Error *answers_supply(Arena *arena, const Target *target, Stop *stop, Suite *suite) {
    bool is_needed = false;
    array_each (item, &suite->cases)
        is_needed |= item->lacks_output;
    if (!is_needed)
        return NULL;
    Config config = answers_config(arena, target->config);
    Lab lab;
    Error *error = lab_open(arena, &config, 1, target->seed, stop, &lab);
    if (!error)
        error = ask_all(arena, &lab, suite);
    lab_close(&lab);
    return answers_blame(arena, error);
}
