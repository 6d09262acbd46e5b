// How much of a patch the auditions have compared, so that no claim goes further than that.
#include "engine/appraise/audition.h"
#include "explain/changed.h"

static void add_reached(Arena *arena, const Performer *performer, const CodeChange *code,
                        Compared *compared) {
    const Switchboard *board = &performer->specimen.board;
    const Unit *unit = units_find(performer->specimen.units, code->path);
    for (uint32_t mark = 0; mark < board->marks; mark++) {
        const Node *statement = board->sites.items[mark]->node;
        const Definition *definition =
            statement->unit == unit && map_get(&performer->reached, KEY_OF(mark))
                ? outline_at(&code->after, statement->span.start)
                : NULL;
        if (definition && definition->kind == DEFINITION_FUNCTION &&
            node_enclosing(statement->parent, NODE_FUNCTION))
            compared_add(arena, compared, code->path, definition->name);
    }
}

// The user's subject stands for the project, so all that it runs is compared.
static void add_subject(Arena *arena, const Performer *performer, Compared *compared) {
    const Config *config = &performer->audition->config;
    array_each (change, &performer->parts.changes)
        if (change->new_path && subject_names_file(config, change->new_path))
            compared_add_file(arena, compared, change->new_path);
    array_each (code, &performer->parts.code) {
        if (!performer->specimen.is_plain) {
            add_reached(arena, performer, code, compared);
            continue;
        }
        array_each (definition, &code->after.definitions)
            if (subject_names_file(config, code->path))
                compared_add(arena, compared, code->path, definition->name);
    }
}

static void add_function(Arena *arena, const Performer *performer, Compared *compared) {
    const Config *config = performer->audition ? &performer->audition->config : NULL;
    if (config && config->function_name)
        compared_add(arena, compared, config->function_file, config->function_name);
}

static void take_further(Performer *performer, const Performer *further) {
    Applicant *applicant = performer->applicant;
    const Appraisal *found = &further->applicant->appraisal;
    performer->behaviour = performer->behaviour * 31 + further->behaviour;
    applicant->is_dropped |= further->applicant->is_dropped;
    if (found->doubt && (!applicant->appraisal.doubt || further->applicant->is_dropped)) {
        applicant->appraisal.doubt = found->doubt;
        applicant->appraisal.cost = MAX(applicant->appraisal.cost, found->cost);
    }
}

void coverage_settle(Arena *arena, const AppraisalRequest *request, Performer *performer) {
    Appraisal *appraisal = &performer->applicant->appraisal;
    Compared compared = {0};
    bool has_run = performer->audition != NULL;
    add_function(arena, performer, &compared);
    if (has_run && session_spare_lane(request->session))
        add_subject(arena, performer, &compared);
    array_each (further, &performer->further) {
        has_run |= (*further)->audition != NULL;
        add_function(arena, *further, &compared);
        take_further(performer, *further);
    }
    if (has_run)
        appraisal->not_covered = parts_not_covered(arena, &performer->parts, &compared);
    // Nothing says that two patches agree where they were not compared, unless they are one text.
    array_each (file, &performer->applicant->files)
        if (appraisal->not_covered.count)
            performer->behaviour = str_hash(file->bytes, performer->behaviour);
}

static void add_effect(Arena *arena, const Performer *performer, Appraisal *whole) {
    const Appraisal *own = &performer->applicant->appraisal;
    if (own->inputs)
        array_push(arena, &whole->effects,
                   (Effect){performer->place ? performer->place : "the result", own->inputs,
                            own->changed, own->changes_when, own->example});
}

void coverage_describe(Arena *arena, Performer *performer) {
    Appraisal *appraisal = &performer->applicant->appraisal;
    if (performer->further.count == 0 && appraisal->not_covered.count == 0)
        return;
    add_effect(arena, performer, appraisal);
    array_each (further, &performer->further) {
        const Appraisal *found = &(*further)->applicant->appraisal;
        add_effect(arena, *further, appraisal);
        appraisal->inputs += found->inputs;
        appraisal->changed += found->changed;
        appraisal->example = appraisal->example ? appraisal->example : found->example;
    }
    appraisal->changes_when = NULL;
}
