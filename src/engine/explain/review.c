// The tests run first, on both versions. The calls that they make to each changed function are then
// the examples from which it is explained, like any subject.
#include "engine/explain/review.h"

#include "engine/change/covered.h"
#include "engine/change/nested.h"
#include "lang/language.h"
#include "os/file.h"
#include "project/guess.h"
#include "project/sources.h"

#include <math.h>
#include <string.h>

enum { MOST_USERS = 24 };

static Error *open_review(Review *review) {
    static const Runner no_runner;
    Arena *arena = review->arena;
    const EngineRequest *request = review->request;
    SessionOptions options = {.lanes = 2};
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

static void add_function(Review *review, const ChangedFunction *function, size_t outer) {
    array_push(review->arena, &review->functions,
               (ReviewedFunction){*function, outer, blank_account(review->arena, function),
                                  outer == review->functions.count});
}

static void list_functions(Review *review) {
    Arena *arena = review->arena;
    ChangedFunctions functions = changed_functions_find(arena, review->changeset->changes,
                                                        &review->versions, &review->changed);
    array_each (function, &functions) {
        size_t outer = review->functions.count;
        ChangedFunctions nested =
            nested_functions_find(arena, function, &review->versions, &review->changed);
        add_function(review, function, outer);
        array_each (inner, &nested)
            add_function(review, inner, outer);
    }
}

static Strings unreached_in(const Review *review, const ReviewedFunction *reviewed) {
    return unreached_places(review->arena, &review->changed, reviewed->function.nodes,
                            review->reached, false);
}

// Its own calls may well have run the function within it, and shown all that this does.
static bool leaves_doubt(const Review *review, const ReviewedFunction *outer,
                         const ReviewedFunction *inner) {
    const Explanation *explanation = &outer->account.explanation;
    return !explanation->differing && (explanation->status == NOT_EXERCISED ||
                                       outer->summary.unseen || unreached_in(review, inner).count);
}

// A stop is no error, and leaves the accounts as they are.
static Error *explain_functions(Review *review) {
    for (size_t i = 0; i < review->functions.count; i++) {
        ReviewedFunction *reviewed = &review->functions.items[i];
        if (!is_comparable(&reviewed->function) ||
            (reviewed->outer != i &&
             !leaves_doubt(review, &review->functions.items[reviewed->outer], reviewed)))
            continue;
        reviewed->is_listed = true;
        Error *error = review->result->cut_short
                           ? stop_error(review->request->stop, review->arena)
                           : review_function(review, i, review->functions.count - i);
        if (error && error->kind != ERROR_STOPPED)
            return error;
        review->result->cut_short |= error != NULL;
        if (error)
            reviewed->account.obstacle = "darn was stopped before it made inputs";
        // The outer one's account says more than that this one could not be run either.
        if (reviewed->outer != i && reviewed->account.explanation.status == NOT_EXERCISED &&
            review->functions.items[reviewed->outer].function.name)
            reviewed->is_listed = false;
    }
    return NULL;
}

// Whether all that changed in a function lies in others within it that have accounts of their own.
static bool is_told_by_inner(const Review *review, size_t outer) {
    size_t count = 0;
    for (size_t side = 0; side < 2; side++) {
        Nodes statements =
            nested_statements(review->arena, &review->functions.items[outer].function, side,
                              &review->versions, &review->changed);
        array_each (statement, &statements) {
            bool is_told = false;
            for (size_t i = outer + 1;
                 i < review->functions.count && review->functions.items[i].outer == outer; i++)
                is_told |= review->functions.items[i].is_listed &&
                           node_is_within((*statement)->parent,
                                          review->functions.items[i].function.nodes[side]);
            if (!is_told)
                return false;
            count++;
        }
    }
    return count > 0;
}

// A test's verdict that changes has a cause, so the calls did not show all that they do.
static void doubt_sameness(const Review *review) {
    array_each (account, &review->result->accounts)
        if (account->explanation.differing)
            return;
    array_each (account, &review->result->accounts) {
        if (!review->tests.flipped.count || account->explanation.status != NO_DIFFERENCE)
            continue;
        account->explanation.status = NOT_EXERCISED;
        account->obstacle = "the calls that could be compared agree, yet a test's verdict changes";
    }
}

static void note_flipped(const Review *review) {
    Strings names = review->tests.flipped;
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
                           !(language_is_linked(change->new_path) && review->tests.has_run);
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
    array_each (each, &review->functions)
        for (size_t side = 0; side < 2 && each->function.paths[0] && each->function.paths[1];
             side++)
            compared_add(arena, &compared, each->function.paths[side], each->function.name);
    ChangeParts parts = parts_of(arena, review->request->config, review->changeset);
    return parts_not_covered(arena, &parts, &compared);
}

static void add_account(const Review *review, const ReviewedFunction *reviewed) {
    ExplainAccount account = reviewed->account;
    if (!account.explanation.differing && account.basis != BASIS_REMOVED)
        account.unreached = unreached_in(review, reviewed);
    if (account.explanation.status == NO_DIFFERENCE || account.basis == BASIS_ADDED)
        array_append(review->arena, &review->result->not_covered,
                     review_unseen_effects(review, reviewed));
    array_push(review->arena, &review->result->accounts, account);
}

static Error *consult_tests(Review *review) {
    bool is_needed =
        review->has_tests && review->functions.count + review->result->not_covered.count;
    Error *error = is_needed ? review_run_tests(review) : NULL;
    error = error ? error : review_open_subjects(review);
    review->result->cut_short |= error != NULL;
    return error && error->kind != ERROR_STOPPED ? error : NULL;
}

static Error *run_review(Review *review) {
    TRY(open_review(review));
    list_functions(review);
    ExplainResult *result = review->result;
    result->not_covered = find_uncovered(review);
    if (review->functions.count == 0)
        array_push(review->arena, &result->notes,
                   result->not_covered.count
                       ? "No function changed. To compare whole runs, name a subject with "
                         "--program or --command."
                       : "No code changed, but for comments, layout, documentation and tests.");
    TRY(consult_tests(review));
    TRY(explain_functions(review));
    for (size_t i = 0; i < review->functions.count; i++)
        if (review->functions.items[i].is_listed && !is_told_by_inner(review, i))
            add_account(review, &review->functions.items[i]);
    doubt_sameness(review);
    note_flipped(review);
    TRY(check_syntax(review));
    const Probes *tests = review->tests.key.count ? &review->tests.key : &review->tests.others;
    result->runner = review->tests.has_run ? session_target(review->session)->title : NULL;
    result->test_file = tests->count ? tests->items[0].file : NULL;
    return NULL;
}

Error *review_change(Arena *arena, const EngineRequest *request, const ExplainOptions *options,
                     const Changeset *changeset, ExplainResult *result) {
    Review review = {arena, request, options, changeset, result, .reached = NEW(arena, Map)};
    result->is_by_function = true;
    Error *error = error_copy(arena, run_review(&review));
    SessionWork work = {0};
    functions_close(review.subjects, &work);
    result->stats.executions += work.executions;
    result->stats.builds += work.builds;
    engine_session_close(review.session, &result->stats);
    return error;
}
