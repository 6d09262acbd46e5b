#include "engine/inputs.h"

#include "engine/explain/subject.h"
#include "inputs/derive.h"
#include "lang/language.h"
#include "os/file.h"
#include "project/cases.h"
#include "run/runner.h"

#include <math.h>
#include <string.h>

enum { LARGEST_FILE = 64 << 20 };

// With no budget, generation ends after so long without a new input.
static const double patience_seconds = 10;

// The subject's source gives a function's parameters, and constants.
static Error *open_domain(Arena *arena, const Config *config, Domain *domain) {
    Cases cases = {0};
    Inputs seen = {0};
    if (config->cases)
        TRY(cases_load_inputs(arena, config->cases, &cases));
    array_each (item, &cases)
        array_push(arena, &seen, input_of_text(item->input));
    Units units = {0};
    if (config->function_name) {
        Source source = {config->function_file};
        const Unit *unit;
        TRY(file_read(arena, path_join(arena, config->root, source.path), SOURCE_SIZE_LIMIT,
                      &source.bytes));
        TRY(language_parse(arena, &(ParseRequest){config->root, source}, &unit));
        array_push(arena, &units, unit);
    }
    return domain_open(arena, config, units, seen, domain);
}

static Error *open_configured(Arena *arena, const Config *config, InputFilter *filter) {
    Domain *domain = NEW(arena, Domain);
    TRY(open_domain(arena, config, domain));
    if (!domain_can_generate(domain))
        return error_new(arena, ERROR_INPUT,
                         "give --explanation FILE or --grammar FILE, or describe them under "
                         "`inputs:` in darn.yml",
                         "nothing is known of the inputs");
    filter->saved = (Saved){.grammar = domain_grammar(arena, domain),
                            .is_arguments = domain->is_arguments,
                            .examples = inputs_texts(arena, domain->examples)};
    filter->domain = domain->fields.count && !domain->grammar ? domain : NULL;
    if (!domain->grammar)
        array_push(arena, &filter->notes,
                   format(arena, "the grammar is %s", domain_grammar_origin(arena, domain)));
    return NULL;
}

static bool has_subject(Arena *arena, const char *root, const SavedSubject *subject) {
    const char *colon = subject->function ? strrchr(subject->function, ':') : NULL;
    const char *file =
        subject->programs.count ? subject->programs.items[0]
        : colon ? format(arena, "%.*s", (int)(colon - subject->function), subject->function)
        : subject->new.count ? subject->new.items[0].path
                             : NULL;
    return file && file_exists(path_join(arena, root, file));
}

static Error *load_config(Arena *arena, const Config *here, const Saved *saved, Config *config) {
    const SavedSubject *subject = &saved->subject;
    if (!subject->root)
        return error_new(arena, ERROR_INPUT, "save it again", "the file does not name it");
    bool is_here = has_subject(arena, here->root, subject) || !file_is_folder(subject->root);
    Flags flags = {.folder = is_here ? here->root : subject->root,
                   .programs = subject->programs,
                   .function = subject->function,
                   .command = subject->command};
    TRY(config_load(arena, &flags, config));
    // The saved grammar stands for all that the project says of its inputs.
    config->grammar = saved->is_arguments ? NULL : "text";
    config->examples.count = 0;
    config->fields.count = 0;
    return NULL;
}

// Makes the two versions that the saved explanation was learned from ready to run again. The
// project is the request's, if it has the subject's file, and else the saved one.
static Error *open_versions(Arena *arena, InputFilter *filter) {
    const Saved *saved = &filter->saved;
    Config *config = NEW(arena, Config);
    TRY(load_config(arena, filter->request->config, saved, config));
    ExplainSubjectRequest request = {filter->request,
                                     NEW(arena, ExplainOptions),
                                     {config, config},
                                     .notes = NEW(arena, Strings)};
    Domain form = {.is_arguments = saved->is_arguments};
    array_each (example, &saved->examples)
        array_push(arena, &request.seen, domain_read(&form, arena, *example));
    TRY(changeset_between(arena, config->root, saved->subject.old, saved->subject.new,
                          &request.changeset));
    filter->versions = NEW(arena, ExplainSubject);
    return explain_subject_open(arena, &request, filter->versions);
}

// The approximation stands in when the subject cannot be run.
static Error *open_subject(Arena *arena, const char *name, InputFilter *filter) {
    const Saved *saved = &filter->saved;
    Error *error = open_versions(arena, filter);
    if (!error) {
        filter->subject = &filter->versions->comparator;
        return NULL;
    }
    if (error->kind == ERROR_STOPPED)
        return error;
    const char *cause =
        format(arena, "%s needs its subject, which cannot be run: %s", name, error->message);
    if (!saved->approximation)
        return error_new(arena, error->kind, "name the project's folder with -C DIR", "%s", cause);
    filter->formula = saved->approximation;
    array_push(arena, &filter->notes, cause);
    array_push(arena, &filter->notes,
               format(arena, "using the nearest condition on the input alone: %s",
                      formula_english(arena, filter->formula)));
    return NULL;
}

static Error *open_saved(Arena *arena, const InputFilterRequest *what, InputFilter *filter) {
    const EngineRequest *request = filter->request;
    const char *name = what->explanation;
    const Grammar *grammar = NULL;
    if (what->replaces_grammar)
        TRY(grammar_load(arena, request->config->grammar, &grammar));
    Str bytes;
    Saved *saved = &filter->saved;
    TRY(file_read(arena, name, LARGEST_FILE, &bytes));
    TRY(saved_read(arena, name, bytes, grammar, saved));
    filter->domain = saved->formula ? formula_domain(saved->formula) : NULL;
    if (what->only_grammar || what->constraint)
        return NULL;
    if (saved->is_edited)
        return constraint_open(arena, format(arena, "%s: `isla`", name), str_of(saved->isla),
                               saved->grammar, request->stop, &filter->constraint);
    if (!saved->formula)
        return error_new(arena, ERROR_INPUT,
                         "give one with --constraint FILE; `darn inputs grammar` prints the rules",
                         "%s holds a grammar but no condition", name);
    filter->formula = saved->formula;
    return formula_needs_subject(filter->formula) ? open_subject(arena, name, filter) : NULL;
}

Error *input_filter_open(Arena *arena, const EngineRequest *request, const InputFilterRequest *what,
                         InputFilter *filter) {
    *filter = (InputFilter){request};
    TRY(what->explanation ? open_saved(arena, what, filter)
                          : open_configured(arena, request->config, filter));
    const Grammar *grammar = filter->saved.grammar;
    if (grammar->note)
        array_push(arena, &filter->notes, grammar->note);
    if (!what->constraint)
        return NULL;
    Str bytes;
    TRY(file_read(arena, what->constraint, LARGEST_FILE, &bytes));
    return constraint_open(arena, what->constraint, bytes, grammar, request->stop,
                           &filter->constraint);
}

void input_filter_close(InputFilter *filter) {
    constraint_close(filter->constraint);
    if (filter->versions)
        explain_subject_close(filter->versions, &(EngineStats){0});
}

typedef struct {
    const InputFilter *filter;
    bool wanted;
} FormulaGoal;

static Error *formula_distance(void *context, Arena *arena, const GrammarTree *tree,
                               double *distance) {
    const FormulaGoal *goal = context;
    bool holds = false;
    TRY(formula_holds(goal->filter->formula, arena, tree, goal->filter->subject, &holds));
    *distance = holds != goal->wanted;
    return NULL;
}

static Error *formula_improve(void *context, Arena *arena, Random *random, const GrammarTree *tree,
                              Str *text) {
    const FormulaGoal *goal = context;
    bool is_found;
    *text = tree->text;
    return formula_mutate_until(goal->filter->formula, arena, random, goal->filter->subject,
                                goal->wanted, text, &is_found);
}

Error *input_filter_generate(const InputFilter *filter, Arena *arena, size_t count, bool wanted,
                             SolveResult *solutions) {
    const EngineRequest *request = filter->request;
    bool has_budget = isfinite(stop_seconds_left(request->stop));
    SolveProblem problem = {.grammar = filter->saved.grammar,
                            .domain = filter->domain,
                            .count = count,
                            .seed = request->seed,
                            .hints = filter->saved.examples,
                            .stop = request->stop,
                            .patience = has_budget ? 0 : patience_seconds};
    FormulaGoal goal = {filter, wanted};
    if (filter->constraint)
        problem.goal = constraint_goal(filter->constraint, arena, wanted);
    else if (filter->formula)
        problem.goal = (SolveGoal){&goal, formula_distance, formula_improve};
    else if (!wanted)
        return error_new(arena, ERROR_INPUT, "give --constraint FILE or --explanation FILE",
                         "there is no condition to negate");
    return solve(arena, &problem, solutions);
}

Error *input_filter_match(const InputFilter *filter, Arena *arena, const char *what,
                          const Value *input, InputMatch *match) {
    *match = MATCH_INVALID;
    bool is_text = input->kind == VALUE_TEXT;
    if (input->kind != VALUE_LIST && (!is_text || filter->saved.is_arguments))
        return error_new(
            arena, ERROR_INPUT,
            filter->saved.is_arguments ? "write a function's arguments as in [2, \"a\"]"
                                       : "write a text in quotes, as in \"2 1 3\"",
            "%s is not a JSON %s", what, filter->saved.is_arguments ? "array" : "string");
    const Grammar *grammar = filter->saved.grammar;
    Str text = is_text ? input->text : value_encode(arena, input);
    GrammarParse parse = grammar_parse_as(grammar, arena, grammar->start, text);
    if (parse.refusal)
        return grammar_require(grammar, arena, what, text, &parse.tree);
    if (!parse.tree || (filter->domain && !domain_admits(filter->domain, arena,
                                                         domain_read(filter->domain, arena, text))))
        return NULL;
    bool holds = true;
    if (filter->constraint)
        TRY(constraint_holds(filter->constraint, arena, parse.tree, &holds));
    else if (filter->formula)
        TRY(formula_holds(filter->formula, arena, parse.tree, filter->subject, &holds));
    *match = holds ? MATCH_TRUE : MATCH_FALSE;
    return NULL;
}
