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

static Error *open_configured(Arena *arena, const Config *config, Sieve *sieve) {
    Domain *domain = NEW(arena, Domain);
    TRY(open_domain(arena, config, domain));
    if (!domain_can_generate(domain))
        return error_new(arena, ERROR_INPUT,
                         "give --explanation FILE or --grammar FILE, or describe them under "
                         "`inputs:` in darn.yml",
                         "nothing is known of the inputs");
    sieve->saved = (Saved){.grammar = domain_grammar(arena, domain),
                           .is_arguments = domain->is_arguments,
                           .examples = inputs_texts(arena, domain->examples)};
    sieve->domain = domain->fields.count && !domain->grammar ? domain : NULL;
    if (!domain->grammar)
        array_push(arena, &sieve->notes,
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
static Error *open_versions(Arena *arena, Sieve *sieve) {
    const Saved *saved = &sieve->saved;
    Config *config = NEW(arena, Config);
    TRY(load_config(arena, sieve->request->config, saved, config));
    ExplainSubjectRequest request = {
        sieve->request, NEW(arena, ExplainOptions), {config, config}, .notes = NEW(arena, Strings)};
    Domain form = {.is_arguments = saved->is_arguments};
    array_each (example, &saved->examples)
        array_push(arena, &request.seen, domain_read(&form, arena, *example));
    TRY(changeset_between(arena, config->root, saved->subject.old, saved->subject.new,
                          &request.changeset));
    sieve->versions = NEW(arena, ExplainSubject);
    return explain_subject_open(arena, &request, sieve->versions);
}

// The approximation stands in when the subject cannot be run.
static Error *open_subject(Arena *arena, const char *name, Sieve *sieve) {
    const Saved *saved = &sieve->saved;
    Error *error = open_versions(arena, sieve);
    if (!error) {
        sieve->subject = &sieve->versions->contrast;
        return NULL;
    }
    if (error->kind == ERROR_STOPPED)
        return error;
    const char *cause =
        format(arena, "%s needs its subject, which cannot be run: %s", name, error->message);
    if (!saved->approximation)
        return error_new(arena, error->kind, "name the project's folder with -C DIR", "%s", cause);
    sieve->formula = saved->approximation;
    array_push(arena, &sieve->notes, cause);
    array_push(arena, &sieve->notes,
               format(arena, "using the nearest condition on the input alone: %s",
                      formula_english(arena, sieve->formula)));
    return NULL;
}

static Error *open_saved(Arena *arena, const SieveRequest *what, Sieve *sieve) {
    const Request *request = sieve->request;
    const char *name = what->explanation;
    const Grammar *grammar = NULL;
    if (what->replaces_grammar)
        TRY(grammar_load(arena, request->config->grammar, &grammar));
    Str bytes;
    Saved *saved = &sieve->saved;
    TRY(file_read(arena, name, LARGEST_FILE, &bytes));
    TRY(saved_read(arena, name, bytes, grammar, saved));
    sieve->domain = saved->formula ? formula_domain(saved->formula) : NULL;
    if (what->only_grammar || what->constraint)
        return NULL;
    if (saved->is_edited)
        return constraint_open(arena, format(arena, "%s: `isla`", name), str_of(saved->isla),
                               saved->grammar, request->stop, &sieve->constraint);
    if (!saved->formula)
        return error_new(arena, ERROR_INPUT,
                         "give one with --constraint FILE; `darn inputs grammar` prints the rules",
                         "%s holds a grammar but no condition", name);
    sieve->formula = saved->formula;
    return formula_needs_subject(sieve->formula) ? open_subject(arena, name, sieve) : NULL;
}

Error *sieve_open(Arena *arena, const Request *request, const SieveRequest *what, Sieve *sieve) {
    *sieve = (Sieve){request};
    TRY(what->explanation ? open_saved(arena, what, sieve)
                          : open_configured(arena, request->config, sieve));
    const Grammar *grammar = sieve->saved.grammar;
    if (grammar->note)
        array_push(arena, &sieve->notes, grammar->note);
    if (!what->constraint)
        return NULL;
    Str bytes;
    TRY(file_read(arena, what->constraint, LARGEST_FILE, &bytes));
    return constraint_open(arena, what->constraint, bytes, grammar, request->stop,
                           &sieve->constraint);
}

void sieve_close(Sieve *sieve) {
    constraint_close(sieve->constraint);
    if (sieve->versions)
        explain_subject_close(sieve->versions, &(Stats){0});
}

typedef struct {
    const Sieve *sieve;
    bool wanted;
} FormulaGoal;

static Error *formula_distance(void *context, Arena *arena, const Tree *tree, double *distance) {
    const FormulaGoal *goal = context;
    bool holds = false;
    TRY(formula_holds(goal->sieve->formula, arena, tree, goal->sieve->subject, &holds));
    *distance = holds != goal->wanted;
    return NULL;
}

static Error *formula_improve(void *context, Arena *arena, Random *random, const Tree *tree,
                              Str *text) {
    const FormulaGoal *goal = context;
    bool is_found;
    *text = tree->text;
    return formula_steer(goal->sieve->formula, arena, random, goal->sieve->subject, goal->wanted,
                         text, &is_found);
}

Error *sieve_generate(const Sieve *sieve, Arena *arena, size_t count, bool wanted,
                      Solutions *solutions) {
    const Request *request = sieve->request;
    bool has_budget = isfinite(stop_seconds_left(request->stop));
    Problem problem = {.grammar = sieve->saved.grammar,
                       .domain = sieve->domain,
                       .count = count,
                       .seed = request->seed,
                       .hints = sieve->saved.examples,
                       .stop = request->stop,
                       .patience = has_budget ? 0 : patience_seconds};
    FormulaGoal goal = {sieve, wanted};
    if (sieve->constraint)
        problem.goal = constraint_goal(sieve->constraint, arena, wanted);
    else if (sieve->formula)
        problem.goal = (Goal){&goal, formula_distance, formula_improve};
    else if (!wanted)
        return error_new(arena, ERROR_INPUT, "give --constraint FILE or --explanation FILE",
                         "there is no condition to negate");
    return solve(arena, &problem, solutions);
}

Error *sieve_match(const Sieve *sieve, Arena *arena, const char *what, const Value *input,
                   Match *match) {
    *match = MATCH_INVALID;
    bool is_text = input->kind == VALUE_TEXT;
    if (input->kind != VALUE_LIST && (!is_text || sieve->saved.is_arguments))
        return error_new(arena, ERROR_INPUT,
                         sieve->saved.is_arguments ? "write a function's arguments as in [2, \"a\"]"
                                                   : "write a text in quotes, as in \"2 1 3\"",
                         "%s is not a JSON %s", what,
                         sieve->saved.is_arguments ? "array" : "string");
    const Grammar *grammar = sieve->saved.grammar;
    Str text = is_text ? input->text : value_encode(arena, input);
    Parse parse = grammar_parse_as(grammar, arena, grammar->start, text);
    if (parse.refusal)
        return grammar_require(grammar, arena, what, text, &parse.tree);
    if (!parse.tree || (sieve->domain && !domain_admits(sieve->domain, arena,
                                                        domain_read(sieve->domain, arena, text))))
        return NULL;
    bool holds = true;
    if (sieve->constraint)
        TRY(constraint_holds(sieve->constraint, arena, parse.tree, &holds));
    else if (sieve->formula)
        TRY(formula_holds(sieve->formula, arena, parse.tree, sieve->subject, &holds));
    *match = holds ? MATCH_TRUE : MATCH_FALSE;
    return NULL;
}
