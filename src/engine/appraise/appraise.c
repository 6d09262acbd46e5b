#include "engine/appraise/appraise.h"

#include "engine/appraise/subject.h"
#include "engine/exercise.h"
#include "repair/tuning.h"

#include <assert.h>
#include <string.h>

// Only an ERROR_STOPPED ends the appraisal.
static Error *excuse(Arena *arena, AssessVariants patches, const Error *error) {
    array_each (patch, &patches) {
        const Error *own = error ? error : (*patch)->error;
        if (own && !(*patch)->applicant->appraisal.obstacle)
            (*patch)->applicant->appraisal.obstacle = error_headline(arena, own);
    }
    return error && error->kind == ERROR_STOPPED ? error_copy(arena, error) : NULL;
}

static Error *open_subjects(Arena *arena, const AppraisalRequest *request, AssessVariants patches,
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
        TRY(excuse(arena, patches, assess_by_function(arena, request, patches, &planned)));
    }
    array_each (subject, &planned) {
        array_push(arena, held, *subject);
        Error *error = assess_open(request, has_subject ? request->program : NULL, *subject);
        TRY(excuse(arena, (*subject)->patches, error));
        weigh_patches(arena, request, *subject);
    }
    return NULL;
}

static int by_merit(const void *a, const void *b) {
    const Applicant *left = (*(AssessVariant *const *)a)->applicant;
    const Applicant *right = (*(AssessVariant *const *)b)->applicant;
    if (left->is_dropped != right->is_dropped)
        return ORDER(left->is_dropped, right->is_dropped);
    return left->appraisal.cost != right->appraisal.cost
               ? ORDER(left->appraisal.cost, right->appraisal.cost)
               : ORDER(left, right);
}

static bool behave_alike(const AssessVariant *a, const AssessVariant *b) {
    return a->subject && a->subject == b->subject && a->group == b->group;
}

// The heads of the groups come first. Returns them.
static AssessVariants rank(Arena *arena, AssessVariants *patches) {
    array_sort(patches, by_merit);
    bool has_survivor = !patches->items[0]->applicant->is_dropped;
    AssessVariants heads = {0};
    AssessVariants others = {0};
    array_each (each, patches) {
        Applicant *applicant = (*each)->applicant;
        applicant->is_dropped &= has_survivor;
        size_t at = 0;
        while (at < heads.count && !behave_alike(heads.items[at], *each))
            at++;
        applicant->appraisal.group = at + 1;
        if (at < heads.count)
            heads.items[at]->applicant->appraisal.alike++;
        AssessVariants *list = at < heads.count || applicant->is_dropped ? &others : &heads;
        array_push(arena, list, *each);
    }
    assert(heads.count > 0);
    Appraisal *best = &heads.items[0]->applicant->appraisal;
    size_t filled = heads.count;
    memcpy(patches->items, heads.items, heads.count * sizeof *heads.items);
    array_each (other, &others)
        patches->items[filled++] = *other;
    for (size_t i = 0; i < patches->count; i++) {
        Appraisal *appraisal = &patches->items[i]->applicant->appraisal;
        appraisal->rank = i + 1;
        best->rivals += i > 0 && i < heads.count && appraisal->cost < best->cost + RIVAL_MARGIN;
    }
    return heads;
}

static Error *explain_heads(Arena *arena, const AppraisalRequest *request, AssessVariants heads,
                            Dilemmas *dilemmas) {
    heads.count = MIN(heads.count, request->top);
    array_each (head, &heads) {
        if ((*head)->subject)
            TRY(footprint_explain(arena, request->request, *head));
        array_each (further, &(*head)->further)
            if ((*further)->subject)
                TRY(footprint_explain(arena, request->request, *further));
    }
    return dilemmas_find(arena, heads, dilemmas);
}

static Error *find_parts(Arena *arena, const AppraisalRequest *request, AssessVariant *patch) {
    const Config *config = request->request->config;
    const Applicant *applicant = patch->applicant;
    Changeset own;
    if (!applicant->changeset)
        TRY(changeset_between(arena, config->root, (Sources){0}, applicant->files, &own));
    patch->parts = parts_of(arena, config, applicant->changeset ? applicant->changeset : &own);
    return NULL;
}

static Error *compare_all(Arena *arena, const AppraisalRequest *request, AssessVariants patches,
                          AssessSubjects *held) {
    array_each (patch, &patches) {
        Error *error = find_parts(arena, request, *patch);
        if (error)
            return excuse(arena, patches, error);
    }
    Error *stopped = open_subjects(arena, request, patches, held);
    array_each (patch, &patches)
        coverage_settle(arena, request, *patch);
    return stopped;
}

static Appraisal first_appraisal(const AppraisalRequest *request, const Applicant *applicant) {
    Strings flipped = applicant->exercise ? applicant->exercise->flipped : (Strings){0};
    return (Appraisal){.cost = applicant->cost,
                       .edits = applicant->edits,
                       .mends_tests = !request->is_foreign || flipped.count,
                       .flipped_tests = flipped};
}

// A patch that behaves like a better one is described by it.
static void describe_as(Appraisal *appraisal, const Appraisal *head) {
    appraisal->changes_when = head->changes_when;
    appraisal->example = head->example;
    appraisal->effects = head->effects;
    appraisal->rivals = head->rivals;
}

Error *appraise(Arena *arena, const AppraisalRequest *request, Applicants *applicants,
                Dilemmas *dilemmas) {
    AssessVariants patches = {0};
    array_each (applicant, applicants) {
        applicant->appraisal = first_appraisal(request, applicant);
        array_push(arena, &patches,
                   arena_copy(arena, &(AssessVariant){applicant}, sizeof(AssessVariant)));
    }
    if (patches.count == 0)
        return NULL;
    AssessVariants ranked = {
        arena_copy(arena, patches.items, patches.count * sizeof(AssessVariant *)), patches.count};
    AssessSubjects subjects = {0};
    Error *error = request->is_static ? NULL : compare_all(arena, request, patches, &subjects);
    AssessVariants heads = rank(arena, &ranked);
    if (!error)
        error = error_copy(arena, explain_heads(arena, request, heads, dilemmas));
    array_each (subject, &subjects)
        assess_close(*subject, request->stats);
    *applicants = (Applicants){0};
    array_each (patch, &ranked) {
        Appraisal *appraisal = &(*patch)->applicant->appraisal;
        coverage_describe(arena, *patch);
        if (appraisal->group < appraisal->rank && !(*patch)->applicant->is_dropped)
            describe_as(appraisal, &applicants->items[appraisal->group - 1].appraisal);
        weigh_strength(arena, request, (*patch)->applicant);
        array_push(arena, applicants, *(*patch)->applicant);
    }
    return error && error->kind == ERROR_STOPPED ? error : NULL;
}
