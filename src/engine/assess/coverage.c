// How much of a patch has been compared, so that no claim goes further than that.
#include "engine/assess/subject.h"

#include <string.h>

static void add_reached(Arena *arena, const AssessVariant *patch, const CodeChange *code,
                        ComparedCode *compared) {
    Nodes reached = difftest_reached(patch->subject->difftest, patch->index, arena);
    array_each (each, &reached) {
        const Node *statement = *each;
        const Definition *definition = str_is(str_of(statement->unit->source.path), code->path)
                                           ? outline_at(&code->after, statement->span.start)
                                           : NULL;
        if (definition && definition->kind == DEFINITION_FUNCTION &&
            node_enclosing(statement->parent, NODE_FUNCTION))
            compared_add(arena, compared, code->path, definition->name);
    }
}

// The user's subject stands for the project, so all that it runs is compared.
static void add_subject(Arena *arena, const AssessVariant *patch, ComparedCode *compared) {
    const Config *config = &patch->subject->config;
    if (config->function_name)
        compared_add(arena, compared, config->function_file, config->function_name);
    array_each (change, &patch->parts.changes)
        if (change->new_path && subject_names_file(config, change->new_path))
            compared_add_file(arena, compared, change->new_path);
    array_each (code, &patch->parts.code) {
        if (!difftest_variant(patch->subject->difftest, patch->index)->is_plain) {
            add_reached(arena, patch, code, compared);
            continue;
        }
        array_each (definition, &code->after.definitions)
            if (subject_names_file(config, code->path))
                compared_add(arena, compared, code->path, definition->name);
    }
}

static bool is_same_name(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

// Several functions may stand for one definition, and all of them must have run.
static void add_function(Arena *arena, const AssessVariant *whole, const AssessVariant *patch,
                         ComparedCode *compared) {
    bool is_whole = patch->subject && patch->path &&
                    (whole->subject || !is_same_name(whole->definition, patch->definition));
    array_each (other, &whole->further)
        is_whole &= (*other)->subject || !is_same_name((*other)->definition, patch->definition);
    array_each (name, &whole->left_out)
        is_whole &= !is_same_name(*name, patch->definition);
    if (is_whole)
        compared_add(arena, compared, patch->path, patch->definition);
}

static void take_further(AssessVariant *patch, const AssessVariant *further) {
    AssessCandidate *candidate = patch->candidate;
    const PatchAssessment *found = &further->candidate->assessment;
    RunEvidence *seen = &patch->evidence;
    patch->group = patch->group * 31 + further->group;
    candidate->is_dropped |= further->candidate->is_dropped;
    candidate->assessment.cost = MAX(candidate->assessment.cost, found->cost);
    if (further->evidence.doubt > seen->doubt) {
        seen->doubt = further->evidence.doubt;
        candidate->assessment.doubt = found->doubt;
        candidate->assessment.witness = found->witness;
        candidate->assessment.flaw = found->flaw;
    }
    candidate->assessment.passing_calls += found->passing_calls;
    candidate->assessment.changed_passing_calls += found->changed_passing_calls;
    seen->generated += further->evidence.generated;
    seen->changed_generated += further->evidence.changed_generated;
    seen->broken_guesses += further->evidence.broken_guesses;
    seen->has_dead_code |= further->evidence.has_dead_code;
    if (!seen->passing_witness)
        seen->passing_witness = further->evidence.passing_witness;
    if (!seen->untested_witness)
        seen->untested_witness = further->evidence.untested_witness;
}

void assess_settle_coverage(Arena *arena, const AssessRequest *request, AssessVariant *patch) {
    PatchAssessment *assessment = &patch->candidate->assessment;
    ComparedCode compared = {0};
    bool has_run = patch->subject != NULL;
    add_function(arena, patch, patch, &compared);
    if (has_run && session_spare_lane(request->session))
        add_subject(arena, patch, &compared);
    array_each (further, &patch->further) {
        has_run |= (*further)->subject != NULL;
        add_function(arena, patch, *further, &compared);
        take_further(patch, *further);
    }
    if (has_run)
        assessment->not_covered = parts_not_covered(arena, &patch->parts, &compared);
    // Nothing says that two patches agree where they were not compared, unless they are one text.
    array_each (file, &patch->candidate->files)
        if (assessment->not_covered.count)
            patch->group = str_hash(file->bytes, patch->group);
}

static void add_effect(Arena *arena, const AssessVariant *patch, PatchAssessment *whole) {
    const PatchAssessment *own = &patch->candidate->assessment;
    if (own->inputs)
        array_push(arena, &whole->effects,
                   (AssessEffect){patch->place ? patch->place : "the result", own->inputs,
                                  own->changed, own->changes_when, own->example});
}

void assess_describe_coverage(Arena *arena, AssessVariant *patch) {
    PatchAssessment *assessment = &patch->candidate->assessment;
    if (patch->further.count == 0 && assessment->not_covered.count == 0)
        return;
    add_effect(arena, patch, assessment);
    array_each (further, &patch->further) {
        const PatchAssessment *found = &(*further)->candidate->assessment;
        add_effect(arena, *further, assessment);
        assessment->inputs += found->inputs;
        assessment->changed += found->changed;
        assessment->example = assessment->example ? assessment->example : found->example;
    }
    assessment->changes_when = NULL;
}
