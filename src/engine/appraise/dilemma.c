#include "engine/appraise/audition.h"
#include "lang/assertion.h"

#include <string.h>

static Error *reply_of(Arena *arena, Performer *performer, Str input, Reply *reply) {
    Audition *audition = performer->audition;
    const Config *config = &audition->config;
    const Outcome *outcome;
    Response response;
    TRY(asker_ask(&performer->asker, input, &outcome));
    TRY(audition_ask(audition, performer, input, &response));
    reply->shown = response_show(arena, &response);
    if (response.kind == RESPONSE_RETURNS ||
        (response.kind == RESPONSE_RAISES && outcome->code == 0))
        reply->output = str_copy(arena, outcome->output);
    Datum arguments;
    Datum result;
    if (config->function_name && response.kind == RESPONSE_RETURNS && !config->grammar &&
        datum_parse(arena, input, &arguments) && datum_parse(arena, response.text, &result))
        reply->assertion = assertion_write(arena, language_of(config->function_file)->syntax,
                                           config->function_name, arguments.items, &result);
    return NULL;
}

static Error *add_dilemma(Arena *arena, Performers heads, Audition *audition, Str input,
                          Dilemmas *dilemmas) {
    const Config *config = &audition->config;
    Datum text = {DATUM_TEXT, .text = input};
    Str held = config->function_name && config->grammar
                   ? datum_json(arena, &(Datum){DATUM_LIST, .items = {&text, 1}})
                   : input;
    Dilemma dilemma = {input_show(&session_suite(audition->session)->reader, arena, input),
                       str_of(format(arena, "%.*s\n", STR_ARG(held)))};
    array_each (head, &heads) {
        Reply reply = {0};
        if ((*head)->audition == audition)
            TRY(reply_of(arena, *head, input, &reply));
        array_push(arena, &dilemma.replies, reply);
    }
    array_push(arena, dilemmas, dilemma);
    return NULL;
}

static const Dilemma *separating(const Dilemmas *dilemmas, size_t first, size_t second) {
    array_each (dilemma, dilemmas) {
        const Reply *replies = dilemma->replies.items;
        if (replies[first].shown && replies[second].shown &&
            strcmp(replies[first].shown, replies[second].shown) != 0)
            return dilemma;
    }
    return NULL;
}

Error *dilemmas_find(Arena *arena, Performers heads, Dilemmas *dilemmas) {
    for (size_t first = 0; first < heads.count; first++) {
        Audition *audition = heads.items[first]->audition;
        for (size_t second = first + 1; audition && second < heads.count; second++) {
            Str input = {0};
            if (heads.items[second]->audition == audition && !separating(dilemmas, first, second))
                TRY(audition_tell_apart(audition, heads.items[first], heads.items[second], &input));
            if (input.data)
                TRY(add_dilemma(arena, heads, audition, input, dilemmas));
            const Dilemma *dilemma = first == 0 ? separating(dilemmas, 0, second) : NULL;
            Appraisal *appraisal = &heads.items[second]->applicant->appraisal;
            if (dilemma)
                appraisal->difference =
                    format(arena, "on %s: 1 gives %s, %zu gives %s", dilemma->shown,
                           dilemma->replies.items[0].shown, appraisal->rank,
                           dilemma->replies.items[second].shown);
        }
    }
    return NULL;
}
