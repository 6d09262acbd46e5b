// --interactive: where patches disagree, the user says which result is right.
#include "cli/fix.h"

#include "report/render.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_ANSWER = 4096 };

typedef struct {
    Job *job;
    const Config *config;
    FixResult *result;
    bool *is_out; // by rank
} Dialogue;

static Page new_page(const Dialogue *dialogue) {
    return (Page){{.arena = dialogue->job->arena}, dialogue->job->console->message_colour};
}

// Its data is NULL at the end of the input, and after a signal.
static Str ask(const Dialogue *dialogue, Page *question) {
    char line[LONGEST_ANSWER];
    console_message(dialogue->job->console, buffer_str(&question->text));
    if (stop_signal(dialogue->job->stop) || !fgets(line, sizeof line, stdin))
        return (Str){0};
    return str_copy(dialogue->job->arena, str_trim(str_of(line)));
}

static Error *save_answer(const Dialogue *dialogue, const DistinguishingInput *distinguishing,
                          const AssessReply *reply) {
    Arena *arena = dialogue->job->arena;
    Strings *notes = &dialogue->result->notes;
    if (!dialogue->config->cases || !reply->output.data) {
        array_push(arena, notes,
                   reply->assertion ? format(arena, "Add this to your tests: %s", reply->assertion)
                                    : format(arena, "Add a test that %s gives %s.",
                                             distinguishing->shown, reply->shown));
        return NULL;
    }
    Page question = new_page(dialogue);
    page_add(&question, INK_PLAIN, "save that as a new case? [y/N] ");
    const char *name;
    if (!str_is_one_of(ask(dialogue, &question), "y Y yes"))
        return NULL;
    TRY(engine_add_case(arena, dialogue->config, distinguishing->input, reply->output, &name));
    array_push(arena, notes, format(arena, "The answer is now case %s.", name));
    return NULL;
}

typedef Array(const AssessReply *) Choices;

static Choices choices_for(const Dialogue *dialogue, const DistinguishingInput *distinguishing) {
    Choices choices = {0};
    for (size_t i = 0; i < distinguishing->replies.count; i++) {
        const AssessReply *reply = &distinguishing->replies.items[i];
        bool is_new = reply->shown && !dialogue->is_out[i];
        array_each (choice, &choices)
            is_new = is_new && strcmp((*choice)->shown, reply->shown) != 0;
        if (is_new)
            array_push(dialogue->job->arena, &choices, reply);
    }
    return choices;
}

// The number of the user's choice, from 1. One past the last means "something else", and 0 "skip".
static size_t pick(const Dialogue *dialogue, const DistinguishingInput *distinguishing,
                   Choices choices) {
    Page question = new_page(dialogue);
    page_add(&question, INK_BOLD, "\nwhat should %s give?",
             page_name(&question, distinguishing->shown));
    for (size_t i = 0; i <= choices.count; i++)
        page_add(&question, INK_PLAIN, "\n   %zu) %s", i + 1,
                 i < choices.count ? page_name(&question, choices.items[i]->shown)
                                   : "something else");
    while (true) {
        page_add(&question, INK_PLAIN, "\nchoose 1 to %zu, or Enter to skip: ", choices.count + 1);
        Str answer = ask(dialogue, &question);
        Value number;
        if (answer.size == 0)
            return 0;
        if (value_parse_number(answer, &number) && number.kind == VALUE_INTEGER &&
            number.integer > 0 && (size_t)number.integer <= choices.count + 1)
            return (size_t)number.integer;
        question = new_page(dialogue);
    }
}

static Error *ask_about(const Dialogue *dialogue, const DistinguishingInput *distinguishing) {
    Choices choices = choices_for(dialogue, distinguishing);
    size_t number = choices.count > 1 ? pick(dialogue, distinguishing, choices) : 0;
    if (number == 0)
        return NULL;
    const AssessReply *chosen = number <= choices.count ? choices.items[number - 1] : NULL;
    for (size_t i = 0; i < distinguishing->replies.count; i++) {
        const char *shown = distinguishing->replies.items[i].shown;
        dialogue->is_out[i] |= shown && !(chosen && strcmp(shown, chosen->shown) == 0);
    }
    if (chosen)
        return save_answer(dialogue, distinguishing, chosen);
    Page question = new_page(dialogue);
    page_add(&question, INK_PLAIN, "the right output: ");
    Str typed = ask(dialogue, &question);
    AssessReply own = {typed.data, str_of(format(dialogue->job->arena, "%.*s\n", STR_ARG(typed)))};
    return typed.size ? save_answer(dialogue, distinguishing, &own) : NULL;
}

Error *fix_ask_user(Job *job, const Config *config, FixResult *result) {
    Dialogue dialogue = {job, config, result, NEW_ARRAY(job->arena, bool, result->patches.count)};
    array_each (distinguishing, &result->distinguishing_inputs)
        TRY(ask_about(&dialogue, distinguishing));
    size_t kept = 0;
    for (size_t i = 0; i < result->patches.count; i++)
        if (!dialogue.is_out[i])
            result->patches.items[kept++] = result->patches.items[i];
    if (kept == result->patches.count)
        return NULL;
    result->patches.count = kept;
    engine_renumber_patches(result);
    if (kept) {
        PatchAssessment *best = &result->patches.items[0].assessment;
        bool is_weak = best->strength == STRENGTH_WEAK &&
                       (best->doubt || best->not_covered.count || best->changed == 0);
        best->strength = is_weak ? STRENGTH_WEAK : MAX(best->strength, STRENGTH_FAIR);
        best->is_doubted &= is_weak;
        best->reason = is_weak ? best->reason : "it gives the result that you chose";
    } else {
        result->status = FIX_UNFIXED;
        result->stats.first_patch_seconds = -1;
        array_push(job->arena, &result->notes,
                   "No patch gives that result. With the new test, darn fix can look for another.");
    }
    return NULL;
}
