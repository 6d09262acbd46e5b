// A small language is tried whole. Otherwise each climb starts from a tree that covers a new
// k-path, a random one, or a variant of a known text, and follows the goal's directed edits and
// random mutations for as long as they bring it nearer.
#include "inputs/solve.h"

#include "base/map.h"

#include <math.h>

enum {
    SMALL_LANGUAGE = 20000,
    SMALL_DEPTH = 200,
    PATH_LENGTH = 2,
    MOST_COVERING = 500,
    SHORT_CLIMB = 30, // steps without progress; each failure allows more, up to LONG_CLIMB
    LONG_CLIMB = 600,
    LONGEST_TEXT = 64 << 10,
    SCRATCH_BYTES = 16 << 20,
};

typedef struct {
    const SolveProblem *problem;
    Arena *arena, *scratch;
    Random random;
    SolveResult *solutions;
    Map found;
    Domain loose;
    double deadline; // of patience
    size_t failures; // climbs in a row that found nothing
} Solver;

// A text with its tree, which is NULL when it has none, and its distance.
typedef struct {
    const GrammarTree *tree;
    double distance;
} Point;

static bool is_done(const Solver *solver) {
    const SolveProblem *problem = solver->problem;
    return solver->solutions->texts.count >= problem->count ||
           (problem->stop && stop_is_due(problem->stop)) || clock_now() > solver->deadline;
}

static void renew_patience(Solver *solver) {
    double patience = solver->problem->patience;
    solver->deadline = patience > 0 ? clock_now() + patience : INFINITY;
}

// Sets each length from its field, and spells arguments in one way, so that equal ones are one.
static bool fit_fields(const Solver *solver, Str *text) {
    const Domain *domain = solver->problem->domain;
    Values values;
    Input input = domain_read(domain, solver->scratch, *text);
    bool fits = domain_split(domain, solver->scratch, input, &values);
    if (fits ? !domain->is_arguments
             : !domain_split(&solver->loose, solver->scratch, input, &values))
        return fits;
    *text = domain_join(domain, solver->scratch, values).text;
    return true;
}

// The domain, with any integer in place of a length.
static Domain loosened(Arena *arena, const Domain *domain) {
    static const Shape integer = {SHAPE_INT};
    Domain loose = {.is_arguments = domain->is_arguments};
    array_each (field, &domain->fields)
        array_push(
            arena, &loose.fields,
            (Field){field->name, field->shape->kind == SHAPE_LENGTH ? &integer : field->shape});
    return loose;
}

static Error *measure(Solver *solver, Str text, Point *point) {
    const SolveProblem *problem = solver->problem;
    *point = (Point){.distance = INFINITY};
    if (problem->domain && !fit_fields(solver, &text))
        return NULL;
    if (text.size <= MAX(LONGEST_TEXT, problem->grammar->start->shortest->text.size * 2))
        point->tree = grammar_parse(problem->grammar, solver->scratch, text, NULL);
    if (!point->tree)
        return NULL;
    point->distance = 0;
    const SolveGoal *goal = &problem->goal;
    return goal->distance
               ? goal->distance(goal->context, solver->scratch, point->tree, &point->distance)
               : NULL;
}

// Says whether the point is a new solution.
static bool record(Solver *solver, Point point) {
    if (!point.tree || point.distance > 0 ||
        !map_add(solver->arena, &solver->found, point.tree->text))
        return false;
    array_push(solver->arena, &solver->solutions->texts, str_copy(solver->arena, point.tree->text));
    renew_patience(solver);
    return true;
}

static Error *propose(Solver *solver, Point from, Str *text) {
    const SolveGoal *goal = &solver->problem->goal;
    *text = from.tree->text;
    if (from.distance > 0 && goal->improve && random_below(&solver->random, 8))
        TRY(goal->improve(goal->context, solver->scratch, &solver->random, from.tree, text));
    if (str_equal(*text, from.tree->text))
        *text = tree_mutate(solver->problem->grammar, solver->scratch, &solver->random, from.tree)
                    ->text;
    return NULL;
}

static void compact(Solver *solver, Point *point) {
    Arena *old = solver->scratch;
    solver->scratch = arena_new();
    Str text = str_copy(solver->scratch, point->tree->text);
    arena_free(old);
    point->tree = grammar_parse(solver->problem->grammar, solver->scratch, text, NULL);
}

static Error *climb(Solver *solver, Str start) {
    Point here;
    TRY(measure(solver, start, &here));
    double best = here.distance;
    size_t most = MIN(SHORT_CLIMB + 10 * solver->failures, LONG_CLIMB);
    solver->failures++;
    for (size_t idle = 0; here.tree && idle < most && !is_done(solver); idle++) {
        if (record(solver, here)) {
            solver->failures = 0;
            break;
        }
        Str text;
        Point next;
        TRY(propose(solver, here, &text));
        TRY(measure(solver, text, &next));
        // A step back now and then leaves a dead end, or a solution that is known already.
        bool may_retreat = here.distance == 0 || random_below(&solver->random, 12) == 0;
        if (next.tree && next.distance <= MAX(here.distance, may_retreat ? best + 2 : 0))
            here = next;
        if (here.distance < best) {
            best = here.distance;
            idle = 0;
        }
        if (arena_size(solver->scratch) > SCRATCH_BYTES + 1000 * here.tree->text.size)
            compact(solver, &here);
    }
    return NULL;
}

static Str choose_start(Solver *solver, GrammarTrees *covering) {
    const Grammar *grammar = solver->problem->grammar;
    const Strs *known =
        solver->solutions->texts.count ? &solver->solutions->texts : &solver->problem->hints;
    // Fresh starts give more varied inputs, so known ones serve only where those fail.
    if (known->count && solver->failures % 2) {
        Str text = known->items[random_below(&solver->random, known->count)];
        const GrammarTree *tree = grammar_parse(grammar, solver->scratch, text, NULL);
        if (tree)
            return tree_mutate(grammar, solver->scratch, &solver->random, tree)->text;
    }
    if (solver->problem->domain && random_below(&solver->random, 2))
        return domain_generate(solver->problem->domain, solver->scratch, &solver->random).text;
    if (covering->count && random_below(&solver->random, 2))
        return covering->items[--covering->count]->text;
    return grammar_generate(grammar, solver->scratch, &solver->random, grammar->start)->text;
}

static Error *search(Solver *solver) {
    const SolveProblem *problem = solver->problem;
    GrammarTrees covering = grammar_cover(problem->grammar, solver->arena, &solver->random,
                                          PATH_LENGTH, MIN(problem->count, MOST_COVERING));
    while (!is_done(solver)) {
        arena_reset(solver->scratch);
        TRY(climb(solver, choose_start(solver, &covering)));
    }
    return NULL;
}

// The texts of each rule, listed when first needed. `room` bounds the work.
typedef struct {
    Arena *arena;
    Strs *texts;
    size_t room;
} Enumeration;

static bool list_rule(Enumeration *enumeration, const GrammarRule *rule, size_t depth);

static bool list_alternative(Enumeration *enumeration, const GrammarAlternative *terms,
                             size_t depth, Strs *texts) {
    array_push(enumeration->arena, texts, STR(""));
    array_each (term, terms) {
        if (term->rule && !list_rule(enumeration, term->rule, depth + 1))
            return false;
        Strs ends =
            term->rule ? enumeration->texts[term->rule->index] : (Strs){(Str *)&term->text, 1};
        if (texts->count * ends.count > SMALL_LANGUAGE)
            return false;
        Strs longer = {0};
        array_each (text, texts)
            array_each (end, &ends) {
                size_t size = text->size + end->size + sizeof(Str);
                if (size > enumeration->room)
                    return false;
                enumeration->room -= size;
                array_push(enumeration->arena, &longer,
                           str_splice(enumeration->arena, *text, text->size, text->size, *end));
            }
        *texts = longer;
    }
    return true;
}

static bool list_rule(Enumeration *enumeration, const GrammarRule *rule, size_t depth) {
    Strs *all = &enumeration->texts[rule->index];
    if (all->count)
        return true;
    if (rule->is_recursive || depth > SMALL_DEPTH)
        return false;
    array_each (alternative, &rule->alternatives) {
        Strs texts = {0};
        if (!list_alternative(enumeration, alternative, depth, &texts))
            return false;
        array_append(enumeration->arena, all, texts);
    }
    return all->count <= SMALL_LANGUAGE;
}

static Error *try_all(Solver *solver, Strs texts) {
    while (texts.count && !is_done(solver)) {
        Str *drawn = &texts.items[random_below(&solver->random, texts.count)];
        Point point;
        arena_reset(solver->scratch);
        TRY(measure(solver, *drawn, &point));
        record(solver, point);
        *drawn = texts.items[--texts.count];
    }
    solver->solutions->is_complete = !texts.count;
    return NULL;
}

Error *solve(Arena *arena, const SolveProblem *problem, SolveResult *solutions) {
    *solutions = (SolveResult){0};
    Solver solver = {problem, arena, arena_new(), {problem->seed}, solutions};
    if (problem->domain)
        solver.loose = loosened(arena, problem->domain);
    renew_patience(&solver);
    const Grammar *grammar = problem->grammar;
    Enumeration enumeration = {arena, NEW_ARRAY(arena, Strs, grammar->rules.count), SCRATCH_BYTES};
    Error *error = list_rule(&enumeration, grammar->start, 0)
                       ? try_all(&solver, enumeration.texts[grammar->start->index])
                       : search(&solver);
    error = error && error->kind != ERROR_STOPPED ? error_copy(arena, error) : NULL;
    arena_free(solver.scratch);
    return error;
}
