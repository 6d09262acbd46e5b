#include "engine/inquiry.h"

#include "engine/covered.h"
#include "explain/untyped.h"
#include "inputs/derive.h"
#include "inputs/signature.h"

#include <string.h>

// Beside the changed files, so many of the subject's are watched for its paths and endless loops.
enum { MOST_OTHER_FILES = 8, MOST_USERS = 24 };

static Error *open_session(Arena *arena, Inquiry *inquiry, const Config *config) {
    const Request *request = inquiry->request.request;
    Session **session = &inquiry->sessions[inquiry->session_count++];
    TRY(session_open(arena, &(SessionOptions){config, request->seed, request->stop, .lanes = 1},
                     session));
    return versions_prepare(arena, *session, &inquiry->request.changeset, &inquiry->overlaps);
}

// What runs the code is often newer than the versions that it is to run.
static Sources keeping_subject(Arena *arena, const Inquiry *inquiry, size_t side, Sources files) {
    const InquiryRequest *request = &inquiry->request;
    const Config *config = request->configs[side];
    Sources kept = {0};
    array_each (file, &files) {
        bool is_function = config->function_file && strcmp(config->function_file, file->path) == 0;
        if (file->bytes.data || !(is_function || subject_names_file(config, file->path)))
            array_push(arena, &kept, *file);
        else
            array_push(arena, request->notes,
                       format(arena,
                              "The %s version has no %s, so it runs that of the working tree.",
                              side ? "new" : "old", file->path));
    }
    return kept;
}

static Error *keep_subject(Arena *arena, Inquiry *inquiry) {
    Changeset *changeset = &inquiry->request.changeset;
    const char *file = inquiry->request.configs[0]->function_file;
    array_each (change, &changeset->changes) {
        bool is_old = file && change->old_path && strcmp(change->old_path, file) == 0;
        bool is_new = file && change->new_path && strcmp(change->new_path, file) == 0;
        if (is_old != is_new && !inquiry->request.versions)
            return error_new(arena, ERROR_INPUT,
                             "name a function that both versions have, or leave the subject out",
                             "the %s version has no %s", is_old ? "new" : "old", file);
    }
    if (inquiry->request.versions)
        return NULL;
    return changeset_between(arena, inquiry->request.configs[0]->root,
                             keeping_subject(arena, inquiry, 0, changeset->old_files),
                             keeping_subject(arena, inquiry, 1, changeset->new_files), changeset);
}

static Error *parse(Arena *arena, Inquiry *inquiry) {
    const InquiryRequest *request = &inquiry->request;
    if (request->versions) {
        inquiry->versions = *request->versions;
        return NULL;
    }
    for (size_t i = 0; i < inquiry->session_count; i++) {
        const Target *target = session_target(inquiry->sessions[i]);
        Strings others = versions_users(arena, target, &request->changeset, MOST_USERS);
        for (size_t at = 0; at < MIN(target->editable.count, MOST_OTHER_FILES); at++)
            array_push(arena, &others, target->editable.items[at]);
        array_each (program, &target->config->programs)
            array_push(arena, &others, *program);
        Versions versions;
        TRY(versions_parse(arena, target, &request->changeset, others, &versions));
        inquiry->versions = (Versions){i ? inquiry->versions.old : versions.old, versions.new};
        if (request->configs[0] == request->configs[1])
            break;
    }
    return NULL;
}

static const Node *function_of(Arena *arena, const Inquiry *inquiry, size_t side) {
    const Config *config = inquiry->request.configs[side];
    const Unit *unit =
        units_find(side ? inquiry->versions.new : inquiry->versions.old, config->function_file);
    return unit ? signature_find(arena, unit, config->function_name) : NULL;
}

// A parameter that only the new version has is left at its default, since no old caller sets it.
static void keep_to_old_parameters(Arena *arena, Inquiry *inquiry) {
    Domain *domain = &inquiry->domain;
    const Node *old = function_of(arena, inquiry, 0);
    const Node *new = function_of(arena, inquiry, 1);
    size_t required;
    if (!old || !new || !domain->is_arguments || domain->are_declared || domain->given)
        return;
    size_t count = signature_fields(arena, old, &required).count;
    if (signature_fields(arena, new, &required).count <= count || required > count)
        return;
    domain->fields.count = MIN(domain->fields.count, count);
    size_t kept = 0;
    array_each (example, &domain->examples)
        if (example->value.items.count <= count)
            domain->examples.items[kept++] = *example;
    domain->examples.count = kept;
}

static Input sample_of(Arena *arena, const Inquiry *inquiry) {
    const Domain *domain = &inquiry->domain;
    Random random = {inquiry->request.request->seed};
    return domain->examples.count        ? domain->examples.items[0]
           : domain_can_generate(domain) ? domain_generate(domain, arena, &random)
                                         : domain_join(domain, arena, (Values){0});
}

// Also limits the inquiry's changed statements of that side to the function in question.
static DifftestVariant variant_of(Arena *arena, Inquiry *inquiry, size_t side) {
    const InquiryRequest *request = &inquiry->request;
    const Session *session = inquiry->sessions[side ? inquiry->session_count - 1 : 0];
    Nodes *changed = side ? &inquiry->changed.new : &inquiry->changed.old;
    DifftestVariant found = {{session,
                              side && inquiry->session_count == 1 ? session_spare_lane(session)
                                                                  : session_lane(session, 0),
                              side ? request->changeset.new_files : request->changeset.old_files,
                              side ? inquiry->versions.new : inquiry->versions.old}};
    array_each (statement, changed)
        if (!request->within[side] || node_is_within(*statement, request->within[side]))
            array_push(arena, &found.changed, *statement);
    *changed = found.changed;
    found.variant.watched = changed_lookout(arena, found.changed, &found.variant.atoms);
    return found;
}

static Error *open_difftest(Arena *arena, Inquiry *inquiry) {
    const InquiryRequest *request = &inquiry->request;
    Changeset between;
    TRY(changeset_between(arena, request->configs[0]->root, request->changeset.old_files,
                          request->changeset.new_files, &between));
    inquiry->changed =
        changed_find(arena, between.changes, inquiry->versions.old, inquiry->versions.new);
    DifftestRequest wanted = {.observed = request->options->observed,
                              inquiry->changed.is_located,
                              sample_of(arena, inquiry),
                              request->request->jobs,
                              !inquiry->overlaps};
    for (size_t side = 0; side < 2; side++)
        array_push(arena, &wanted.variants, variant_of(arena, inquiry, side));
    inquiry->difftest = difftest_open(arena, &wanted);
    inquiry->contrast = difftest_contrast(inquiry->difftest, 0, 1);
    TRY(versions_blame(arena, false, difftest_error(inquiry->difftest, 0)));
    inquiry->is_new_broken = difftest_error(inquiry->difftest, 1) != NULL;
    return versions_blame(arena, true, difftest_error(inquiry->difftest, 1));
}

static Error *settle_inputs(Arena *arena, Inquiry *inquiry) {
    if (inquiry->domain.is_arguments)
        TRY(untyped_resolve(arena, function_of(arena, inquiry, 1), inquiry->contrast,
                            inquiry->request.request->seed, &inquiry->domain));
    inquiry->grammar = domain_grammar(arena, &inquiry->domain);
    return NULL;
}

Error *inquiry_open(Arena *arena, const InquiryRequest *request, Inquiry *inquiry) {
    *inquiry = (Inquiry){*request};
    TRY(keep_subject(arena, inquiry));
    TRY(open_session(arena, inquiry, request->configs[0]));
    if (request->configs[0] != request->configs[1] ||
        session_spare_lane(inquiry->sessions[0]) == session_lane(inquiry->sessions[0], 0))
        TRY(open_session(arena, inquiry, request->configs[1]));
    TRY(parse(arena, inquiry));
    TRY(corpus_domain(arena, request->configs[1], inquiry->versions.new, request->seen,
                      session_suite(inquiry->sessions[0])->cases, &inquiry->domain));
    keep_to_old_parameters(arena, inquiry);
    TRY(open_difftest(arena, inquiry));
    return settle_inputs(arena, inquiry);
}

void inquiry_close(Inquiry *inquiry, Stats *stats) {
    difftest_close(inquiry->difftest);
    for (size_t i = 0; i < inquiry->session_count; i++) {
        SessionWork work = session_work(inquiry->sessions[i]);
        stats->executions += work.executions;
        stats->builds += work.builds;
        session_close(inquiry->sessions[i]);
    }
    *inquiry = (Inquiry){0};
}

typedef struct {
    Contrast inner;
    const Request *request;
    Arena *arena;
} Reporter;

static Error *compare_and_report(void *context, Input input, const Comparison **comparison) {
    Reporter *reporter = context;
    const Listener *listener = &reporter->request->listener;
    if (stop_is_due(reporter->request->stop))
        return stop_error(reporter->request->stop, reporter->arena);
    if (listener->on_progress)
        listener->on_progress(listener->context, "comparing the versions", NULL);
    return reporter->inner.compare(reporter->inner.context, input, comparison);
}

Error *inquiry_ask(Inquiry *inquiry, Arena *arena, Contrast contrast, double seconds,
                   Explanation *explanation) {
    const Request *request = inquiry->request.request;
    const ExplainOptions *options = inquiry->request.options;
    Stop *stop;
    TRY(stop_open(arena, &stop));
    if (seconds > 0 && seconds < stop_seconds_left(request->stop))
        stop_set_deadline(stop, clock_now() + seconds);
    else
        stop_follow(stop, request->stop);
    Question question = {&inquiry->domain,
                         inquiry->grammar,
                         {&(Reporter){contrast, request, arena}, compare_and_report},
                         domain_constants(arena, changed_parts(arena, &inquiry->changed)),
                         request->seed,
                         stop,
                         options->effort,
                         options->min_recall,
                         options->min_precision,
                         options->rounds};
    Error *error = explain(arena, &question, explanation);
    stop_close(stop);
    return error;
}

Strings unreached_places(Arena *arena, const Changed *changed, const Node *const within[2],
                         const Map *reached, bool differs) {
    Strings places = {0};
    for (size_t side = 2; side-- > differs && places.count == 0;) {
        array_each (statement, side ? &changed->new : &changed->old) {
            if (map_get(reached, KEY_OF(*statement)) ||
                (within && !(within[side] && node_is_within(*statement, within[side]))))
                continue;
            const Source *source = &(*statement)->unit->source;
            const char *place = format(arena, "%s:%u%s", source->path,
                                       text_line_number(source->bytes, (*statement)->span.start),
                                       side ? "" : " of the old version");
            if (places.count == 0 || strcmp(array_last(&places), place) != 0)
                array_push(arena, &places, place);
        }
    }
    return places;
}

static void add_notes(Arena *arena, const Inquiry *inquiry, bool sees_lines,
                      const Explanation *explanation) {
    Strings *notes = inquiry->request.notes;
    DifftestSummary summary = difftest_summary(inquiry->difftest);
    if (explanation->everything_differs && !inquiry->request.versions)
        array_push(arena, notes,
                   "Every input differs. If the cause is noise, compare less of the output with "
                   "--extract.");
    if (summary.noisy)
        array_push(arena, notes, "Part of the output varies from run to run, and was ignored.");
    if (summary.unsteady)
        array_push(arena, notes,
                   format(arena,
                          "Inputs on which the old version ends differently from run to run "
                          "were left out (%zu).",
                          summary.unsteady));
    if (!sees_lines && inquiry->request.changeset.changes.count && explanation->differing == 0)
        array_push(arena, notes, "darn could not instrument the subject, to see which lines ran.");
}

Error *inquiry_account(Inquiry *inquiry, Arena *arena, double seconds, Account *account) {
    Explanation *explanation = &account->explanation;
    TRY(inquiry_ask(inquiry, arena, inquiry->contrast, seconds, explanation));
    DifftestSummary summary = difftest_summary(inquiry->difftest);
    bool sees_lines = !difftest_variant(inquiry->difftest, 0)->is_plain;
    account->reader = (BehaviourReader){inquiry->request.configs[1]};
    account->title = session_target(inquiry->sessions[0])->title;
    account->origin = domain_grammar_origin(arena, &inquiry->domain);
    for (size_t side = 0; side < 2; side++) {
        Nodes reached = difftest_reached(inquiry->difftest, side, arena);
        array_each (statement, &reached)
            map_add(arena, inquiry->request.reached, KEY_OF(*statement));
    }
    if (sees_lines)
        account->unreached = unreached_places(arena, &inquiry->changed, NULL,
                                              inquiry->request.reached, explanation->differing);
    add_notes(arena, inquiry, sees_lines, explanation);
    if (explanation->differing || explanation->tried == 0)
        return NULL;
    // Arguments of the wrong kind may get as far as the changed line, and no further.
    if (!summary.has_returned && inquiry->domain.is_arguments) {
        explanation->status = NOT_EXERCISED;
        account->obstacle =
            format(arena, "on every input it %.*s", STR_ARG(summary.last_termination));
    } else if (explanation->status == NO_DIFFERENCE && !sees_lines && inquiry->changed.is_located) {
        explanation->status = NOT_EXERCISED;
        account->obstacle = "no input differs, but it is not known whether the changed lines ran";
    }
    return NULL;
}
