#include "engine/assess/assess.h"

#include "engine/assess/subject.h"
#include "repair/tuning.h"

#include <assert.h>

// Only an ERROR_STOPPED ends the assessment.
static Error *set_obstacles(Arena *arena, AssessVariants patches, const Error *error) {
    array_each (patch, &patches) {
        const Error *own = error ? error : (*patch)->error;
        if (own && !(*patch)->candidate->assessment.obstacle)
            (*patch)->candidate->assessment.obstacle = error_headline(arena, own);
    }
    return error && error->kind == ERROR_STOPPED ? error_copy(arena, error) : NULL;
}

static Error *open_subjects(Arena *arena, const AssessRequest *request, AssessVariants patches,
                            AssessSubjects *held) {
    bool has_subject = session_spare_lane(request->session) != NULL;
    AssessSubjects planned = {0};
    if (has_subject) {
        AssessSubject *subject = NEW(arena, AssessSubject);
        *subject = (AssessSubject){.config = *request->request->config, .patches = patches};
        subject->config.relations = (RelationTexts){0};
        subject->config.reference = NULL;
        array_push(arena, &planned, subject);
    } else {
        TRY(set_obstacles(arena, patches, assess_by_function(arena, request, patches, &planned)));
    }
    array_each (subject, &planned) {
        array_push(arena, held, *subject);
        Error *error = assess_open(request, has_subject ? request->program : NULL, *subject);
        TRY(set_obstacles(arena, (*subject)->patches, error));
        assess_weigh(arena, request, *subject);
    }
    return NULL;
}

static int by_cost(const void *a, const void *b) {
    const AssessCandidate *left = (*(AssessVariant *const *)a)->candidate;
    const AssessCandidate *right = (*(AssessVariant *const *)b)->candidate;
    if (left->is_dropped != right->is_dropped)
        return ORDER(left->is_dropped, right->is_dropped);
    return left->assessment.cost != right->assessment.cost
               ? ORDER(left->assessment.cost, right->assessment.cost)
               : ORDER(left, right);
}

static bool behave_alike(const AssessVariant *a, const AssessVariant *b) {
    return a->subject && a->subject == b->subject && a->group == b->group;
}

// The heads of the groups come first. Returns them.
static AssessVariants rank(Arena *arena, AssessVariants *patches) {
    array_sort(patches, by_cost);
    bool has_survivor = !patches->items[0]->candidate->is_dropped;
    AssessVariants heads = {0};
    AssessVariants others = {0};
    array_each (each, patches) {
        AssessCandidate *candidate = (*each)->candidate;
        candidate->is_dropped &=
            has_survivor || (candidate->assessment.flaw && each != patches->items);
        size_t at = 0;
        while (at < heads.count && !behave_alike(heads.items[at], *each))
            at++;
        candidate->assessment.group = at + 1;
        if (at < heads.count)
            heads.items[at]->candidate->assessment.alike++;
        AssessVariants *list = at < heads.count || candidate->is_dropped ? &others : &heads;
        array_push(arena, list, *each);
    }
    assert(heads.count > 0);
    PatchAssessment *best = &heads.items[0]->candidate->assessment;
    patches->count = 0;
    array_append(arena, patches, heads);
    array_append(arena, patches, others);
    for (size_t i = 0; i < patches->count; i++) {
        PatchAssessment *assessment = &patches->items[i]->candidate->assessment;
        assessment->rank = i + 1;
        best->rivals += i > 0 && i < heads.count && assessment->cost < best->cost + RIVAL_MARGIN;
    }
    return heads;
}

static Error *explain_heads(Arena *arena, const AssessRequest *request, AssessVariants heads,
                            DistinguishingInputs *distinguishing_inputs) {
    heads.count = MIN(heads.count, request->top);
    array_each (head, &heads) {
        if ((*head)->subject)
            TRY(assess_explain(arena, request->request, *head));
        array_each (further, &(*head)->further)
            if ((*further)->subject)
                TRY(assess_explain(arena, request->request, *further));
    }
    return assess_find_inputs(arena, heads, distinguishing_inputs);
}

static Error *find_parts(Arena *arena, const AssessRequest *request, AssessVariant *patch) {
    const Config *config = request->request->config;
    const AssessCandidate *candidate = patch->candidate;
    Changeset own;
    if (!candidate->changeset)
        TRY(changeset_between(arena, config->root, (Sources){0}, candidate->files, &own));
    patch->parts = parts_of(arena, config, candidate->changeset ? candidate->changeset : &own);
    return NULL;
}

static Error *compare_all(Arena *arena, const AssessRequest *request, AssessVariants patches,
                          AssessSubjects *held) {
    array_each (patch, &patches) {
        Error *error = find_parts(arena, request, *patch);
        if (error)
            return set_obstacles(arena, patches, error);
    }
    Error *stopped = open_subjects(arena, request, patches, held);
    array_each (patch, &patches)
        assess_settle_coverage(arena, request, *patch);
    return stopped;
}

static PatchAssessment first_assessment(const AssessRequest *request,
                                        const AssessCandidate *candidate) {
    Strings flipped = candidate->trace ? candidate->trace->flipped : (Strings){0};
    Flaw flaw = candidate->screening.flaw;
    return (PatchAssessment){.flaw = flaw_name(flaw.kind),
                             .doubt = flaw.phrase,
                             .cost = candidate->cost + flaw_penalty(flaw),
                             .edits = candidate->edits,
                             .mends_tests = !request->is_foreign || flipped.count,
                             .flipped_tests = flipped};
}

// A patch that behaves like a better one is described by it.
static void describe_as(PatchAssessment *assessment, const PatchAssessment *head) {
    assessment->changes_when = head->changes_when;
    assessment->example = head->example;
    assessment->effects = head->effects;
    assessment->rivals = head->rivals;
}

Error *assess_patches(Arena *arena, const AssessRequest *request, AssessCandidates *candidates,
                      DistinguishingInputs *distinguishing_inputs) {
    AssessVariants patches = {0};
    array_each (candidate, candidates) {
        candidate->assessment = first_assessment(request, candidate);
        candidate->is_dropped = candidate->assessment.flaw && !request->is_foreign;
        array_push(arena, &patches,
                   arena_copy(arena, &(AssessVariant){candidate}, sizeof(AssessVariant)));
    }
    if (patches.count == 0)
        return NULL;
    AssessVariants ranked = {0};
    array_append(arena, &ranked, patches);
    AssessSubjects subjects = {0};
    Error *error = request->is_static ? NULL : compare_all(arena, request, patches, &subjects);
    AssessVariants heads = rank(arena, &ranked);
    if (!error)
        error = error_copy(arena, explain_heads(arena, request, heads, distinguishing_inputs));
    array_each (subject, &subjects)
        assess_close(*subject, request->stats);
    *candidates = (AssessCandidates){0};
    array_each (patch, &ranked) {
        PatchAssessment *assessment = &(*patch)->candidate->assessment;
        assess_describe_coverage(arena, *patch);
        if (assessment->group < assessment->rank && !(*patch)->candidate->is_dropped)
            describe_as(assessment, &candidates->items[assessment->group - 1].assessment);
        assess_set_strength(arena, request, (*patch)->candidate);
        array_push(arena, candidates, *(*patch)->candidate);
    }
    return error && error->kind == ERROR_STOPPED ? error : NULL;
}
