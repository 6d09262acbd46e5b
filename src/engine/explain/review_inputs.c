// A changed function as a subject of its own.
#include "difftest/function.h"
#include "engine/explain/review.h"
#include "inputs/signature.h"
#include "lang/language.h"
#include "lang/parameters.h"
#include "os/file.h"
#include "project/sources.h"

#include <string.h>

enum { MOST_SEEN = 60, MOST_COMPANIONS = 40 };
static const double least_seconds = 3;
// A function whose text has one of these may write files.
static const char file_signs[] = "open|write|File";

bool review_knows_arguments(const Review *review, size_t function) {
    return function_signature(review->arena, review->functions.items[function].nodes[1]) !=
           FUNCTION_UNTYPED;
}

// The project's other files of its language, which a function may need to link.
static Strings companions_of(const Review *review, const char *path, Sources files) {
    Arena *arena = review->arena;
    const char *root = review->request->config->root;
    const Language *language = language_of(path);
    Strings all = sources_find_with_generated(arena, root, language->extensions);
    Strings companions = {0};
    array_each (file, &files)
        if (versions_is_source(review->request->config, file->path) &&
            language_of(file->path) == language && !file_exists(path_join(arena, root, file->path)))
            array_push(arena, &all, file->path);
    array_each (other, &all) {
        Str text = {0};
        if (strcmp(*other, path) != 0 && !language_is_header(*other) &&
            companions.count < MOST_COMPANIONS &&
            !overlay_read(arena, root, files, *other, &text) && text.data &&
            !str_contains_any(text, language->idioms.entry_signs))
            array_push(arena, &companions, *other);
    }
    return companions;
}

static const Config *config_for(const Review *review, const ChangedFunction *function, size_t side,
                                bool links_all) {
    const char *path = function->paths[side];
    Config *config = NEW(review->arena, Config);
    *config = function_config(review->arena, &review->target, path, function->name);
    if (links_all)
        config->programs = companions_of(
            review, path, side ? review->changeset->new_files : review->changeset->old_files);
    return config;
}

static Error *generate_with(const Review *review, size_t index, bool links_all,
                            ExplainAccount *account, bool *blames_new) {
    Arena *arena = review->arena;
    const ChangedFunction *function = &review->functions.items[index];
    Inputs inputs = {0};
    array_each (input, &review->captured.tallies[index].differing_inputs)
        if (inputs.count < MOST_SEEN / 4)
            array_push(arena, &inputs, *input);
    array_append(arena, &inputs, calls_inputs(arena, review->captured.new.calls, index, MOST_SEEN));
    ExplainOptions options = *review->options;
    for (size_t side = 0; side < 2; side++)
        options.observed.files |= str_contains_any(function->nodes[side]->text, file_signs);
    ExplainSubjectRequest request = {review->request,
                                     &options,
                                     .changeset = *review->changeset,
                                     .seen = inputs,
                                     .versions = &review->versions,
                                     .within = {function->nodes[0], function->nodes[1]},
                                     .notes = &review->result->notes,
                                     .reached = review->reached};
    request.configs[0] = request.configs[1] = config_for(review, function, 1, links_all);
    if (links_all || strcmp(function->paths[0], function->paths[1]) != 0)
        request.configs[0] = config_for(review, function, 0, links_all);
    double seconds = review->options->seconds > 0 ? review->options->seconds
                                                  : stop_seconds_left(review->request->stop);
    size_t sharers = review->functions.count - (review->options->seconds > 0 ? 0 : index);
    seconds = MAX(seconds / (double)sharers, MIN(seconds, least_seconds));
    ExplainSubject subject;
    Error *error = explain_subject_open(arena, &request, &subject);
    error = error ? error : explain_subject_account(&subject, arena, seconds, account);
    error = error_copy(arena, error);
    *blames_new = subject.is_new_broken;
    explain_subject_close(&subject, &review->result->stats);
    return error;
}

// Why no arguments can be made for a function, or NULL.
static const char *find_obstacle(const Review *review, size_t index) {
    Arena *arena = review->arena;
    const ChangedFunction *function = &review->functions.items[index];
    size_t required[2];
    signature_fields(arena, function->nodes[0], &required[0]);
    signature_fields(arena, function->nodes[1], &required[1]);
    if (strchr(function->name, '.') && parameters_need_object(arena, function->nodes[1]))
        return "it is a method";
    const Language *language = function->nodes[1]->unit->language;
    if (language->modules.are_linked &&
        str_is_one_of(str_of(function->name), language->idioms.entry_points))
        return "it is a whole program, which --program or --command can name";
    if (required[1] != required[0])
        return "its parameters changed";
    bool is_called = false;
    array_each (call, &review->captured.new.calls) {
        if (call->function == index && call->is_exact)
            return NULL;
        is_called |= call->function == index;
    }
    return is_called && language->syntax->has_sequences ? "it takes objects" : NULL;
}

Error *review_generate(const Review *review, size_t index, ExplainAccount *account) {
    account->obstacle = find_obstacle(review, index);
    if (account->obstacle)
        return NULL;
    bool blames_new = false;
    Error *error = generate_with(review, index, false, account, &blames_new);
    if (error && error->kind == ERROR_PROJECT && language_is_linked(account->path))
        error = generate_with(review, index, true, account, &blames_new);
    // The tests may yet show that the new version is fine, and only darn's way to call it is not.
    bool is_broken = blames_new && (!review->has_tests || review->has_captured) &&
                     review->captured.new.calls.count == 0;
    if (!error || error->kind == ERROR_STOPPED || is_broken)
        return error;
    account->obstacle = error_headline(review->arena, error);
    return NULL;
}
