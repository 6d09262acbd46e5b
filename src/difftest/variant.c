#include "difftest/variant.h"

#include "oracle/reference.h"
#include "oracle/schema/build.h"
#include "os/file.h"
#include "run/mixed.h"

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

static Error *open_warm(Arena *arena, Variant *variant) {
    VariantRequest *request = &variant->request;
    Exclusions excluded = {0};
    variant->schema = mutant_schema_new(arena, request->units);
    Site *site = request->watched
                     ? mutant_schema_find(&variant->schema, request->watched, SITE_STATEMENT)
                     : NULL;
    for (size_t i = 0; site && i < request->atoms.count; i++)
        site_add_formula(arena, site, request->atoms.items[i]);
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
    request->atoms = site ? site->atoms : (Nodes){0};
    if (site && site->has_formula)
        switched_watch(arena, site, &variant->trial);
    Trial load = variant->trial;
    load.probe = &(Probe){.host = mixed_subject_host(session_target(request->session))};
    Error *error = variant->build.succeeded
                       ? lane_load_unedited(request->lane, arena, &load, &variant->loaded)
                       : NULL;
    variant->is_plain = !variant->build.succeeded || error;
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

void variant_close(Variant *variant) {
    Lane *lane = variant->request.lane;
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

Error *variant_run(Variant *variant, Arena *arena, Input input, bool captures_errors,
                   Outcome *outcome) {
    const VariantRequest *request = &variant->request;
    Probe probe;
    const Error *unfit = subject_probe(arena, session_target(request->session), input, &probe);
    if (unfit) {
        *outcome = (Outcome){.is_broken = true, .output = str_of(unfit->message)};
        return NULL;
    }
    if (variant->is_plain)
        return session_run_input(request->session, request->lane, arena, &variant->build, &probe,
                                 outcome);
    Trial trial = variant->trial;
    trial.probe = &probe;
    trial.step_limit = variant->limit.steps;
    trial.seconds = variant->limit.seconds;
    trial.captures_errors = captures_errors;
    TRY(lane_run(request->lane, arena, &trial, false, outcome));
    adapt_limit(variant, outcome);
    return NULL;
}
