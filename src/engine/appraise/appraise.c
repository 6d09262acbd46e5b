#include "engine/appraise/appraise.h"

#include "engine/appraise/audition.h"
#include "engine/exercise.h"
#include "repair/tuning.h"

#include <assert.h>
#include <string.h>

// Only an ERROR_STOPPED ends the appraisal.
static Error *excuse(Arena *arena, Performers performers, const Error *error) {
    array_each (performer, &performers) {
        const Error *own = error ? error : (*performer)->error;
        if (own && !(*performer)->applicant->appraisal.obstacle)
            (*performer)->applicant->appraisal.obstacle = error_headline(arena, own);
    }
    return error && error->kind == ERROR_STOPPED ? error_copy(arena, error) : NULL;
}

static Error *hold_auditions(Arena *arena, const AppraisalRequest *request, Performers performers,
                             Auditions *held) {
    bool has_subject = session_spare_lane(request->session) != NULL;
    Auditions planned = {0};
    if (has_subject) {
        Audition *audition = NEW(arena, Audition);
        *audition = (Audition){.config = *request->request->config, .performers = performers};
        audition->config.relations = (RelationTexts){0};
        audition->config.reference = NULL;
        array_push(arena, &planned, audition);
    } else {
        TRY(excuse(arena, performers, auditions_by_function(arena, request, performers, &planned)));
    }
    array_each (audition, &planned) {
        (*audition)->arena = arena_new();
        array_push(arena, held, *audition);
        Error *error = audition_open(request, has_subject ? request->program : NULL, *audition);
        TRY(excuse(arena, (*audition)->performers, error));
        weigh_performers(arena, request, *audition);
    }
    return NULL;
}

static int by_merit(const void *a, const void *b) {
    const Applicant *left = (*(Performer *const *)a)->applicant;
    const Applicant *right = (*(Performer *const *)b)->applicant;
    if (left->is_dropped != right->is_dropped)
        return ORDER(left->is_dropped, right->is_dropped);
    return left->appraisal.cost != right->appraisal.cost
               ? ORDER(left->appraisal.cost, right->appraisal.cost)
               : ORDER(left, right);
}

static bool behave_alike(const Performer *a, const Performer *b) {
    return a->audition && a->audition == b->audition && a->behaviour == b->behaviour;
}

// The heads of the groups come first. Returns them.
static Performers rank(Arena *arena, Performers *performers) {
    array_sort(performers, by_merit);
    bool has_survivor = !performers->items[0]->applicant->is_dropped;
    Performers heads = {0};
    Performers others = {0};
    array_each (each, performers) {
        Applicant *applicant = (*each)->applicant;
        applicant->is_dropped &= has_survivor;
        size_t at = 0;
        while (at < heads.count && !behave_alike(heads.items[at], *each))
            at++;
        applicant->appraisal.group = at + 1;
        if (at < heads.count)
            heads.items[at]->applicant->appraisal.alike++;
        Performers *list = at < heads.count || applicant->is_dropped ? &others : &heads;
        array_push(arena, list, *each);
    }
    assert(heads.count > 0);
    Appraisal *best = &heads.items[0]->applicant->appraisal;
    size_t filled = heads.count;
    memcpy(performers->items, heads.items, heads.count * sizeof *heads.items);
    array_each (other, &others)
        performers->items[filled++] = *other;
    for (size_t i = 0; i < performers->count; i++) {
        Appraisal *appraisal = &performers->items[i]->applicant->appraisal;
        appraisal->rank = i + 1;
        best->rivals += i > 0 && i < heads.count && appraisal->cost < best->cost + RIVAL_MARGIN;
    }
    return heads;
}

static Error *explain_heads(Arena *arena, const AppraisalRequest *request, Performers heads,
                            Dilemmas *dilemmas) {
    heads.count = MIN(heads.count, request->top);
    array_each (head, &heads) {
        if ((*head)->audition)
            TRY(footprint_explain(arena, request->request, *head));
        array_each (further, &(*head)->further)
            if ((*further)->audition)
                TRY(footprint_explain(arena, request->request, *further));
    }
    return dilemmas_find(arena, heads, dilemmas);
}

static Error *find_parts(Arena *arena, const AppraisalRequest *request, Performer *performer) {
    const Config *config = request->request->config;
    const Applicant *applicant = performer->applicant;
    Changeset own;
    if (!applicant->changeset)
        TRY(changeset_between(arena, config->root, (Sources){0}, applicant->files, &own));
    performer->parts = parts_of(arena, config, applicant->changeset ? applicant->changeset : &own);
    return NULL;
}

static Error *compare_all(Arena *arena, const AppraisalRequest *request, Performers performers,
                          Auditions *held) {
    array_each (performer, &performers) {
        Error *error = find_parts(arena, request, *performer);
        if (error)
            return excuse(arena, performers, error);
    }
    Error *stopped = hold_auditions(arena, request, performers, held);
    array_each (performer, &performers)
        coverage_settle(arena, request, *performer);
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
    Performers performers = {0};
    array_each (applicant, applicants) {
        applicant->appraisal = first_appraisal(request, applicant);
        array_push(arena, &performers,
                   arena_copy(arena, &(Performer){applicant}, sizeof(Performer)));
    }
    if (performers.count == 0)
        return NULL;
    Performers ranked = {
        arena_copy(arena, performers.items, performers.count * sizeof(Performer *)),
        performers.count};
    Auditions auditions = {0};
    Error *error = request->is_static ? NULL : compare_all(arena, request, performers, &auditions);
    Performers heads = rank(arena, &ranked);
    if (!error)
        error = error_copy(arena, explain_heads(arena, request, heads, dilemmas));
    array_each (audition, &auditions)
        audition_close(*audition, request->stats);
    *applicants = (Applicants){0};
    array_each (performer, &ranked) {
        Appraisal *appraisal = &(*performer)->applicant->appraisal;
        coverage_describe(arena, *performer);
        if (appraisal->group < appraisal->rank && !(*performer)->applicant->is_dropped)
            describe_as(appraisal, &applicants->items[appraisal->group - 1].appraisal);
        weigh_strength(arena, request, (*performer)->applicant);
        array_push(arena, applicants, *(*performer)->applicant);
    }
    return error && error->kind == ERROR_STOPPED ? error : NULL;
}
