// A function that can be called with plain values is explained like any subject. Unless that
// settles every one, the tests run too: the arguments that they pass are examples to start from,
// and where no arguments can be made, their own calls are compared.
#include "engine/explain/review.h"

#include "engine/change/covered.h"
#include "lang/language.h"
#include "os/file.h"
#include "project/guess.h"
#include "project/sources.h"

#include <math.h>
#include <string.h>

enum { MOST_USERS = 24 };
static const double settled_share = 0.99;

static Error *open_review(Review *review) {
    static const Runner no_runner;
    Arena *arena = review->arena;
    const EngineRequest *request = review->request;
    SessionOptions options = {.lanes = MIN(request->jobs, 2)};
    Error *error = engine_session_open(arena, request, options, &review->session);
    if (error && error->kind != ERROR_PROJECT)
        return error;
    review->has_tests = !error;
    review->target =
        error
            ? (Target){request->config, &no_runner,
                       .editable = sources_find(arena, request->config, language_extensions(arena)),
                       .flags = guess_compiler_flags(arena, request->config->root)}
            : *session_target(review->session);
    if (review->has_tests)
        TRY(versions_prepare(arena, review->session, review->changeset, &review->overlaps));
    TRY(versions_parse(arena, &review->target, review->changeset,
                       versions_users(arena, &review->target, review->changeset, MOST_USERS),
                       &review->versions));
    review->changed =
        changed_find(arena, review->changeset->changes, review->versions.old, review->versions.new);
    review->functions = changed_functions_find(arena, review->changeset->changes, &review->versions,
                                               &review->changed);
    review->captured.tallies = NEW_ARRAY(arena, CallPairs, review->functions.count);
    return NULL;
}

static bool is_comparable(const ChangedFunction *function) {
    return function->nodes[0] && function->nodes[1];
}

static ExplainAccount blank_account(Arena *arena, const ChangedFunction *function) {
    ExplainAccount account = {function->paths[function->paths[1] != NULL], function->name,
                              function->line,
                              .explanation = {NOT_EXERCISED, .precision = NAN, .recall = NAN}};
    account.reader.config =
        arena_copy(arena, &(Config){.function_name = function->name}, sizeof(Config));
    if (!function->paths[0] || !function->paths[1])
        account.basis = function->paths[0] ? BASIS_REMOVED : BASIS_ADDED;
    else if (!is_comparable(function))
        account.obstacle = function->name
                               ? "darn cannot read its code"
                               : "it is in no function; --program or --command can run it";
    return account;
}

static bool is_settled(const ExplainAccount *account) {
    const Explanation *explanation = &account->explanation;
    return account->basis == BASIS_ADDED || account->basis == BASIS_REMOVED ||
           (explanation->status == EXPLAINED && explanation->precision >= settled_share &&
            explanation->recall >= settled_share);
}

// A stop is no error, and leaves the account as it was.
static Error *generate(const Review *review, size_t index) {
    ExplainAccount *kept = &review->result->accounts.items[index];
    ExplainAccount account = blank_account(review->arena, &review->functions.items[index]);
    Error *error = review->result->cut_short ? stop_error(review->request->stop, review->arena)
                                             : review_generate(review, index, &account);
    if (error && error->kind != ERROR_STOPPED)
        return error;
    review->result->cut_short |= error != NULL;
    if (!error && (account.explanation.differing || !kept->explanation.differing))
        *kept = account;
    else if (error && kept->explanation.tried == 0)
        kept->obstacle = "darn was stopped before it made inputs";
    return NULL;
}

// A test's verdict that changes has a cause, so the calls did not show all that they do.
static void doubt_sameness(const Review *review) {
    array_each (account, &review->result->accounts)
        if (account->explanation.differing)
            return;
    array_each (account, &review->result->accounts) {
        if (!review->captured.flipped.count || account->basis != BASIS_CALLS)
            continue;
        account->explanation.status = NOT_EXERCISED;
        account->obstacle = "the calls that could be compared agree, yet a test's verdict changes";
    }
}

static void note_flipped(const Review *review) {
    Strings names = review->captured.flipped;
    if (names.count)
        array_push(review->arena, &review->result->notes,
                   format(review->arena, "These tests pass in one version only: %s.",
                          engine_list_names(review->arena, names)));
    review->result->flipped_tests = names;
}

// The parser also errs on code that is fine, so its word counts only where nothing of a file ran.
static Error *check_syntax(const Review *review) {
    array_each (change, &review->changeset->changes) {
        bool is_doubtful = !review->result->cut_short && change->old_path &&
                           versions_is_source(review->request->config, change->new_path) &&
                           !(language_is_linked(change->new_path) && review->captured.has_run);
        array_each (account, &review->result->accounts)
            is_doubtful = is_doubtful && (strcmp(account->path, change->new_path) != 0 ||
                                          account->explanation.tried + account->calls == 0);
        if (is_doubtful)
            TRY(versions_check_syntax(review->arena, change));
    }
    return NULL;
}

// A function that was not exercised has an account that says so, and is not named again.
static Strings find_uncovered(const Review *review) {
    Arena *arena = review->arena;
    ComparedCode compared = {0};
    array_each (function, &review->functions)
        for (size_t side = 0; side < 2 && function->paths[0] && function->paths[1]; side++)
            compared_add(arena, &compared, function->paths[side], function->name);
    ChangeParts parts = parts_of(arena, review->request->config, review->changeset);
    return parts_not_covered(arena, &parts, &compared);
}

// Where calls differ, the tests may have ended early, and their lines say little.
static void add_unseen(const Review *review, size_t index) {
    ExplainAccount *account = &review->result->accounts.items[index];
    bool is_same = account->explanation.status == NO_DIFFERENCE;
    bool is_helper = account->basis == BASIS_ADDED;
    if (!account->explanation.differing && account->basis != BASIS_REMOVED)
        account->unreached =
            unreached_places(review->arena, &review->changed, review->functions.items[index].nodes,
                             review->reached, false);
    else if (account->basis == BASIS_CALLS)
        account->unreached = (Strings){0};
    const char *effect = is_same || is_helper ? review_unseen_effect(review, index) : NULL;
    if (effect)
        array_push(review->arena, &review->result->not_covered, effect);
}

static void note_reached(const Review *review, Calls calls) {
    array_each (call, &calls)
        array_each (mark, &call->reached)
            map_add(review->arena, review->reached, KEY_OF(*mark));
}

static Error *consult_tests(Review *review) {
    Error *error = review->has_tests ? review_capture(review) : NULL;
    if (error && error->kind != ERROR_STOPPED)
        return error;
    review->result->cut_short |= error != NULL;
    review->has_captured = true;
    note_reached(review, review->captured.old.calls);
    note_reached(review, review->captured.new.calls);
    for (size_t i = 0; i < review->functions.count; i++) {
        ExplainAccount *account = &review->result->accounts.items[i];
        if (!is_comparable(&review->functions.items[i]) || is_settled(account))
            continue;
        bool has_examples = calls_inputs(review->arena, review->captured.new.calls, i, 1).count > 0;
        if (has_examples || account->explanation.tried == 0)
            TRY(generate(review, i));
        review_weigh_calls(review, i, account);
    }
    doubt_sameness(review);
    note_flipped(review);
    return NULL;
}

static Error *run_review(Review *review) {
    TRY(open_review(review));
    ExplainResult *result = review->result;
    result->not_covered = find_uncovered(review);
    if (review->functions.count == 0)
        array_push(review->arena, &result->notes,
                   result->not_covered.count
                       ? "No function changed. To compare whole runs, name a subject with "
                         "--program or --command."
                       : "No code changed, but for comments, layout, documentation and tests.");
    bool is_done = result->not_covered.count == 0;
    array_each (function, &review->functions)
        array_push(review->arena, &review->result->accounts,
                   blank_account(review->arena, function));
    for (size_t i = 0; i < review->functions.count; i++) {
        if (is_comparable(&review->functions.items[i]) && review_knows_arguments(review, i))
            TRY(generate(review, i));
        is_done &= is_settled(&review->result->accounts.items[i]);
    }
    // New code alone may still change what the tests do.
    bool differs = false;
    array_each (account, &result->accounts)
        differs |= account->explanation.differing > 0;
    bool needs_tests = !(differs && is_done) && review->functions.count + result->not_covered.count;
    if (needs_tests)
        TRY(consult_tests(review));
    for (size_t i = 0; i < review->functions.count; i++)
        add_unseen(review, i);
    return differs && is_done ? NULL : check_syntax(review);
}

Error *review_change(Arena *arena, const EngineRequest *request, const ExplainOptions *options,
                     const Changeset *changeset, ExplainResult *result) {
    Review review = {arena, request, options, changeset, result, .reached = NEW(arena, Map)};
    result->is_by_function = true;
    Error *error = run_review(&review);
    session_close(review.session);
    return error;
}
