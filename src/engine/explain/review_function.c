// One changed function as a subject, whose examples are the calls that the tests make.
#include "engine/explain/review.h"

#include "project/sources.h"

enum { MOST_THOROUGH = 4, MOST_TEST_FILES = 4 };
static const double least_seconds = 3;

Error *review_open_subjects(Review *review) {
    Arena *arena = review->arena;
    const ReviewTests *tests = &review->tests;
    FunctionsRequest request = {review->has_tests ? review->session : NULL,
                                &review->target,
                                review->request->stop,
                                .source = 1,
                                tests->key,
                                tests->others,
                                review->options->observed,
                                review->changed.is_located,
                                changed_watch_point,
                                review->options->effort == EFFORT_QUICK,
                                review->request->jobs,
                                !review->overlaps};
    FunctionsVersion old = {tests->has_run ? tests->old_files : review->changeset->old_files,
                            review->versions.old, review->changed.old};
    FunctionsVersion new = {review->changeset->new_files, review->versions.new,
                            review->changed.new};
    bool has_any = false;
    array_each (each, &review->functions) {
        const Node *const *nodes = each->function.nodes;
        bool is_comparable = nodes[0] && nodes[1];
        array_push(arena, &request.names, each->function.name);
        array_push(arena, &old.functions, is_comparable ? nodes[0] : NULL);
        array_push(arena, &new.functions, is_comparable ? nodes[1] : NULL);
        has_any |= is_comparable;
    }
    array_push(arena, &request.versions, old);
    array_push(arena, &request.versions, new);
    engine_tell_progress(&review->request->listener, "capturing the tests' calls", NULL);
    return has_any ? functions_open(arena, &request, &review->subjects) : NULL;
}

// Their literals are what the author thought worth trying.
static Sources telling_tests(const Review *review) {
    Sources files = {0};
    array_each (change, &review->changeset->changes)
        if (change->new_path && sources_is_test(change->new_path) && files.count < MOST_TEST_FILES)
            array_push(review->arena, &files, (Source){change->new_path, change->after});
    const Probes *others = &review->tests.others;
    Source nearest = {others->count ? others->items[0].file : NULL};
    if (nearest.path && !overlay_find(files, nearest.path) &&
        !overlay_read(review->arena, review->request->config->root, review->changeset->new_files,
                      nearest.path, &nearest.bytes) &&
        nearest.bytes.data)
        array_push(review->arena, &files, nearest);
    return files;
}

static Error *count_calls(const FunctionsSubject *subject, ExplainAccount *account) {
    array_each (call, &subject->calls) {
        const Comparison *comparison;
        TRY(difftest_compare(subject->difftest, 0, 1, *call, &comparison));
        account->calls += comparison->is_valid;
        account->unpaired_calls += !comparison->is_valid;
    }
    return NULL;
}

static double share_of_time(const Review *review, size_t sharers) {
    bool has_own = review->options->seconds > 0;
    double seconds = has_own ? review->options->seconds : stop_seconds_left(review->request->stop);
    return MAX(seconds / (double)(has_own ? review->functions.count : sharers),
               MIN(seconds, least_seconds));
}

static Error *explain_calls(Review *review, ReviewedFunction *reviewed,
                            const FunctionsSubject *opened, size_t sharers,
                            ExplainAccount *account) {
    Arena *arena = review->arena;
    ExplainOptions options = *review->options;
    options.effort = review->functions.count > MOST_THOROUGH ? EFFORT_QUICK : options.effort;
    ExplainSubjectRequest request = {
        review->request,
        &options,
        {opened->reader.config, opened->reader.config},
        *review->changeset,
        .versions = &review->versions,
        .within = {reviewed->function.nodes[0], reviewed->function.nodes[1]},
        .tests = telling_tests(review),
        .notes = &review->result->notes,
        .reached = review->reached};
    ExplainSubject subject;
    TRY(explain_subject_adopt(arena, &request, opened, &review->changed, &subject));
    TRY(explain_subject_account(&subject, arena, share_of_time(review, sharers), account));
    Error *error = account->explanation.was_stopped ? NULL : count_calls(opened, account);
    reviewed->summary = difftest_summary(opened->difftest);
    return error && error->kind != ERROR_STOPPED ? error : NULL;
}

Error *review_function(Review *review, size_t index, size_t sharers) {
    ReviewedFunction *reviewed = &review->functions.items[index];
    FunctionsSubject subject;
    TRY(functions_subject(review->subjects, index, &subject));
    reviewed->calls = subject.calls;
    // Where the tests call it, the new version is fine, and only darn's way to call it is not.
    if (subject.error && subject.broken == 1 && subject.calls.count == 0)
        return versions_blame(review->arena, true, subject.error);
    reviewed->account.obstacle = subject.obstacle;
    if (subject.obstacle)
        return NULL;
    ExplainAccount account = reviewed->account;
    Error *error =
        error_copy(review->arena, explain_calls(review, reviewed, &subject, sharers, &account));
    functions_release(review->subjects, &subject);
    if (!error)
        reviewed->account = account;
    else if (error->kind == ERROR_PROJECT)
        reviewed->account.obstacle = error_headline(review->arena, error);
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}
