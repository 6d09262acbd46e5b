#include "difftest/variant.h"

#include "oracle/reference.h"
#include "oracle/reply.h"
#include "oracle/schema/build.h"
#include "os/file.h"
#include "run/exception.h"
#include "run/mixed.h"

#include <signal.h>

enum {
    // Generated inputs are small, so a subject that needs this many times its least steps is stuck.
    HANG_FACTOR = 200,
    MARGIN = 8, // a limit stays this many times above what a run is known to need
};

static VariantEffort first_limit(const Variant *variant) {
    const Session *session = variant->request.session;
    return (VariantEffort){session_runner(session)->least_steps * HANG_FACTOR,
                           session_hasty_limit(session)};
}

static void add_watch(Arena *arena, MutantSchema *schema, const Node *watched, Nodes atoms) {
    Site *site = watched ? mutant_schema_find(schema, watched, SITE_STATEMENT) : NULL;
    for (size_t i = 0; site && i < atoms.count; i++)
        site_add_formula(arena, site, atoms.items[i]);
}

static void start_watch(Arena *arena, Variant *variant) {
    VariantRequest *request = &variant->request;
    const Site *site = request->watched
                           ? mutant_schema_find(&variant->schema, request->watched, SITE_STATEMENT)
                           : NULL;
    request->atoms = site ? site->atoms : (Nodes){0};
    if (site && site->has_formula)
        switched_watch(arena, site, &variant->trial);
}

static void open_caller(Arena *arena, Variant *variant, const Node *function, CallOrigins *origins,
                        bool is_source) {
    const Site *site = function ? mutant_schema_find(&variant->schema, function, SITE_CALL) : NULL;
    variant->function = function;
    variant->caller = site && !site->is_omitted && !variant->is_plain
                          ? caller_open(arena, site, origins, is_source)
                          : NULL;
}

static Error *open_warm(Arena *arena, Variant *variant) {
    VariantRequest *request = &variant->request;
    Exclusions excluded = {0};
    variant->schema = mutant_schema_new(arena, request->units);
    add_watch(arena, &variant->schema, request->watched, request->atoms);
    array_each (function, &request->functions) {
        add_watch(arena, &variant->schema, function->watched, function->atoms);
        if (function->node && !hook_obstacle(arena, function->node))
            hook_add(arena, &variant->schema, function->node);
    }
    SwitchedRequest switched = {session_on_lane(request->session, arena, request->lane),
                                request->units, request->files, .excluded = &excluded,
                                .lasting = arena};
    variant->build.flavour = session_flavour(request->session);
    TRY(switched_build(&switched, arena, &variant->schema, &variant->build));
    variant->trial = (Trial){&variant->build,
                             variant->schema.sites.count,
                             .step_limit = variant->limit.steps,
                             .seconds = variant->limit.seconds,
                             .output_limit = INPUT_OUTPUT_LIMIT,
                             .covers = true};
    start_watch(arena, variant);
    Trial load = variant->trial;
    load.probe = &(Probe){.host = mixed_subject_host(session_target(request->session))};
    Error *error = variant->build.succeeded
                       ? lane_load_unedited(request->lane, arena, &load, &variant->loaded)
                       : NULL;
    variant->is_plain = !variant->build.succeeded || error;
    if (request->functions.count && session_config(request->session)->function_name)
        open_caller(arena, variant, request->functions.items[0].node, NULL, true);
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}

static Error *build(Arena *arena, Variant *variant) {
    const VariantRequest *request = &variant->request;
    const Runner *runner = session_runner(request->session);
    variant->limit = first_limit(variant);
    request->lane->lists_writes = request->lists_writes;
    if (request->units.count && (runner->worker || runner->worker_for))
        TRY(open_warm(arena, variant));
    if (!variant->is_plain)
        return NULL;
    lane_end_workers(request->lane);
    variant->schema = (MutantSchema){0};
    variant->loaded = (Outcome){0};
    variant->build = (Build){.files = request->files};
    TRY(lane_build(request->lane, arena, &variant->build));
    return variant->build.succeeded ? NULL
                                    : session_build_error(request->session, arena, &variant->build);
}

static Error *build_reference(Arena *arena, Variant *variant) {
    VariantRequest *request = &variant->request;
    Config *config = NEW(arena, Config);
    *config = reference_config(arena, session_config(request->session));
    SessionOptions options = {config, session_target(request->session)->seed,
                              session_stop(request->session), 1};
    TRY(session_open(arena, &options, &variant->own_session));
    request->session = variant->own_session;
    request->lane = session_lane(request->session, 0);
    const Target *target = session_target(request->session);
    array_each (path, &target->editable) {
        Source source = {*path};
        const Unit *unit;
        TRY(file_read(arena, path_join(arena, config->root, *path), SOURCE_SIZE_LIMIT,
                      &source.bytes));
        if (!target_parse(arena, target, source, (Sources){0}, &unit))
            array_push(arena, &request->units, unit);
    }
    return build(arena, variant);
}

static Error *run_for_memo(void *context, Arena *arena, Input input, Outcome *outcome) {
    Variant *variant = context;
    return variant_run(variant, arena, input, variant->request.captures_errors, outcome);
}

Error *variant_open(Arena *arena, const VariantRequest *request, Variant *variant) {
    *variant = (Variant){*request, {variant, run_for_memo, arena}, .is_plain = true};
    return request->is_reference ? reference_error(arena, build_reference(arena, variant))
                                 : build(arena, variant);
}

bool variant_of_function(Arena *arena, const Variant *whole, size_t function, CallOrigins *origins,
                         bool is_source, Variant *part) {
    const VariantFunction *own = &whole->request.functions.items[function];
    // Its trial goes on pointing to the build of the whole, by which the lane knows it.
    *part = *whole;
    part->is_part = true;
    part->memo = (OutcomeMemo){part, run_for_memo, arena};
    part->loaded = (Outcome){0};
    part->request.watched = own->watched;
    start_watch(arena, part);
    open_caller(arena, part, own->node, origins, is_source);
    return part->caller != NULL;
}

void variant_drop_caller(Variant *variant) {
    variant->caller = variant->is_part ? variant->caller : NULL;
}

void variant_close(Variant *variant) {
    Lane *lane = variant->is_part ? NULL : variant->request.lane;
    if (lane) {
        lane_end_workers(lane);
        lane->lists_writes = false;
    }
    session_close(variant->own_session);
    variant->own_session = NULL;
    variant->request.lane = NULL;
}

// Where one input hangs, many do, and each would cost the whole limit.
static void adapt_limit(Variant *variant, const Outcome *outcome) {
    const Runner *runner = session_runner(variant->request.session);
    VariantEffort *limit = &variant->limit;
    if (outcome->ending == ENDING_EXIT)
        variant->most_steps = MAX(variant->most_steps, outcome->steps);
    if (outcome->ending != ENDING_TIMEOUT)
        return;
    uint64_t least = (runner->least_steps + variant->most_steps) * MARGIN;
    limit->steps = MIN(limit->steps, MAX(limit->steps / 4, least));
    limit->seconds = MIN(limit->seconds, MAX(limit->seconds / 2, 2 * runner->least_seconds));
}

bool variant_raise_limit(Variant *variant, VariantEffort limit, VariantEffort needed) {
    VariantEffort first = first_limit(variant);
    if (limit.steps >= MIN(first.steps, needed.steps * MARGIN) &&
        limit.seconds >= MIN(first.seconds, needed.seconds * MARGIN))
        return false;
    variant->limit = first;
    variant->most_steps = MAX(variant->most_steps, needed.steps);
    return true;
}

static Trial trial_of(const Variant *variant, const Probe *probe, bool captures_errors) {
    Trial trial = variant->trial;
    trial.probe = probe;
    trial.step_limit = variant->limit.steps;
    trial.seconds = variant->limit.seconds;
    trial.captures_errors = captures_errors;
    return trial;
}

Error *variant_call(Variant *variant, Arena *arena, Input input, bool describes,
                    CallerResult *result) {
    const VariantRequest *request = &variant->request;
    Probe probe = {0};
    // A subject's driver needs some input to get to the hook, which then takes the call's own.
    if (!variant->is_part && subject_probe(arena, session_target(request->session), input, &probe))
        probe = (Probe){"a call", STR(""), mixed_subject_host(session_target(request->session))};
    request->lane->lists_writes = request->lists_writes;
    Error *error = caller_call(variant->caller, arena, request->lane,
                               trial_of(variant, &probe, true), input, describes, result);
    request->lane->lists_writes &= !variant->is_part;
    TRY(error);
    Outcome *outcome = &result->answer.outcome;
    if (result->answer.stage == HOOK_REPLIED)
        *outcome = (Outcome){ENDING_EXIT,
                             .seconds = outcome->seconds,
                             .writes = outcome->writes,
                             .steps = outcome->steps,
                             .covered = outcome->covered,
                             .covered_count = outcome->covered_count,
                             .record = outcome->record};
    if (result->answer.stage < HOOK_BEGUN)
        *outcome =
            (Outcome){.is_broken = true,
                      .output = result->answer.why.size ? result->answer.why
                                                        : STR("its test did not get to the call")};
    adapt_limit(variant, outcome);
    return NULL;
}

// As the driver of a `function:` subject would report it.
static Error *run_as_subject(Variant *variant, Arena *arena, Input input, Outcome *outcome) {
    Arena *scratch = arena_new();
    CallerResult result;
    Error *error = error_copy(arena, variant_call(variant, scratch, input, false, &result));
    const Value *reply = &result.answer.reply;
    const Outcome *own = &result.answer.outcome;
    if (!error) {
        const Value *raised = value_member(reply, STR("raises"));
        Value plain = reply_plain_result(scratch, reply);
        bool has_died = value_member(reply, STR("fault")) ||
                        (result.answer.stage == HOOK_BEGUN && own->ending == ENDING_EXIT);
        *outcome = (Outcome){
            has_died ? ENDING_SIGNAL : own->ending,
            has_died ? SIGABRT : own->code,
            own->is_broken,
            .output = own->is_broken ? str_copy(arena, own->output) : value_print(arena, &plain),
            .seconds = own->seconds,
            .steps = own->steps,
            .covered = arena_copy(arena, own->covered, own->covered_count * sizeof *own->covered),
            .covered_count = own->covered_count};
        if (raised && raised->kind == VALUE_TEXT && !has_died)
            exception_set(arena, str_copy(arena, raised->text), outcome);
    }
    arena_free(scratch);
    return error;
}

Error *variant_run(Variant *variant, Arena *arena, Input input, bool captures_errors,
                   Outcome *outcome) {
    const VariantRequest *request = &variant->request;
    if (variant->is_part)
        return run_as_subject(variant, arena, input, outcome);
    Probe probe;
    const Error *unfit = subject_probe(arena, session_target(request->session), input, &probe);
    if (unfit) {
        *outcome = (Outcome){.is_broken = true, .output = str_of(unfit->message)};
        return NULL;
    }
    if (variant->is_plain)
        return session_run_input(request->session, request->lane, arena, &variant->build, &probe,
                                 outcome);
    Trial trial = trial_of(variant, &probe, captures_errors);
    TRY(lane_run(request->lane, arena, &trial, false, outcome));
    adapt_limit(variant, outcome);
    return NULL;
}
