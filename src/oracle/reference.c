#include "oracle/reference.h"

#include "os/file.h"
#include "run/exception.h"

Config reference_config(Arena *arena, const Config *subject) {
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

Error *reference_error(Arena *arena, Error *error) {
    if (error && error->kind != ERROR_STOPPED)
        error->message = format(arena, "in the reference, %s", error->message);
    return error;
}

// NULL when the run gave an answer, which may be an exit status.
static const char *why_no_answer(Arena *arena, const Session *session, const Case *item,
                                 const Outcome *outcome) {
    if (outcome->is_broken)
        return "cannot be run";
    if (outcome->ending != ENDING_EXIT)
        return behaviour_of(&session_suite(session)->reader, arena, outcome).shown.data;
    Str exception = exception_of(arena, outcome).type;
    return exception.size && !item->has_status ? format(arena, "raises %.*s", STR_ARG(exception))
                                               : NULL;
}

static Error *ask(Arena *arena, const Session *session, const Build *build, Case *item) {
    Probe probe = {item->name, item->input};
    Outcome outcome;
    if (session_runner(session)->translate)
        TRY(session_runner(session)->translate(arena, session_target(session), &probe));
    TRY(session_run_input(session, session_lane(session, 0), arena, build, &probe, &outcome));
    const char *cause = why_no_answer(arena, session, item, &outcome);
    if (cause)
        return error_new(arena, ERROR_INPUT, "mend the reference, or give the case an output file",
                         "case %s gets no output: the run %s", item->name, cause);
    item->expected = outcome.output;
    item->status = item->has_status ? item->status : outcome.code;
    return NULL;
}

static Error *ask_all(Arena *arena, const Session *session, Suite *suite) {
    Build build = {0};
    TRY(session_build_variant(session, session_lane(session, 0), arena, &build));
    bool has_returned_zero = false;
    bool has_answered = !session_config(session)->extract;
    for (size_t i = 0; i < suite->cases.count; i++) {
        Case *item = &suite->cases.items[i];
        Oracle *oracle = &suite->oracles.items[i];
        if (item->lacks_output)
            TRY(ask(arena, session, &build, item));
        oracle->normalised = suite_normalise(suite, arena, item->expected);
        has_returned_zero |= item->lacks_output && item->status == 0;
        has_answered |= oracle->normalised.size > 0;
    }
    // The statuses of a program that never returns 0 mean nothing.
    array_each (item, &suite->cases)
        item->has_status |= item->lacks_output && item->status && has_returned_zero;
    return has_answered ? NULL
                        : error_new(arena, ERROR_INPUT,
                                    "correct the pattern, so that it captures the answer",
                                    "the extract pattern `%s` matches no output",
                                    session_config(session)->extract);
}

Error *reference_supply_outputs(Arena *arena, const Target *target, Stop *stop, Suite *suite) {
    bool is_needed = false;
    array_each (item, &suite->cases)
        is_needed |= item->lacks_output;
    if (!is_needed)
        return NULL;
    Config config = reference_config(arena, target->config);
    Session *session;
    Error *error =
        session_open(arena, &(SessionOptions){&config, target->seed, stop, .lanes = 1}, &session);
    if (!error)
        error = ask_all(arena, session, suite);
    session_close(session);
    return reference_error(arena, error);
}
