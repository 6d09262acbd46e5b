// `darn inputs generate`, `match` and `grammar`.
#include "engine/inputs.h"
#include "cli/commands.h"
#include "os/file.h"
#include "os/input.h"
#include "report/printable.h"
#include "report/record.h"
#include "text/encoding.h"
#include "text/spelling.h"

#include <string.h>

enum { USUAL_COUNT = 10, LONGEST_LINE = 16 << 20 };

static const char actions[] = "generate match grammar";

static Json *json_of_input(const InputFilter *filter, Arena *arena, Str input) {
    Value arguments;
    return filter->saved.is_arguments && value_parse(arena, input, &arguments)
               ? json_value(arena, &arguments)
               : json_bytes(input);
}

static const char *shortfall(const Job *job, const SolveResult *solutions, size_t count) {
    size_t found = solutions->texts.count;
    if (solutions->is_complete)
        return found ? format(job->arena, "the grammar has only %zu such input%s, not %zu", found,
                              found == 1 ? "" : "s", count)
                     : "no input of the grammar is such: the condition is unsatisfiable";
    const char *when = stop_signal(job->stop) ? "before the interruption"
                       : job->options->budget > 0
                           ? "within the budget"
                           : "before the search stalled (--budget sets its time)";
    return format(job->arena, "found %zu of %zu inputs %s%s", found, count, when,
                  found ? "" : "; the condition may be unsatisfiable");
}

static const Error *generate(Job *job, const InputFilter *filter) {
    const CliOptions *options = job->options;
    size_t count = options->count ? options->count : USUAL_COUNT;
    SolveResult solutions = {0};
    const Error *error =
        input_filter_generate(filter, job->arena, count, !options->negates, &solutions);
    if (error && !solutions.texts.count)
        return error;
    Json *inputs = options->json ? json_list() : NULL;
    array_each (text, &solutions.texts) {
        Json *input = json_of_input(filter, job->arena, *text);
        if (inputs)
            json_append(inputs, input);
        else
            buffer_add(&job->page.text, json_finish(job->arena, input));
    }
    if (inputs)
        job_print_record(job, record_with("inputs", inputs), error);
    job_flush(job);
    job_complain(job, error);
    if (!error && solutions.texts.count != count) {
        job_say(job, INK_YELLOW, "short", shortfall(job, &solutions, count));
        job->status = STATUS_NO;
    }
    return NULL;
}

typedef struct {
    Job *job;
    const InputFilter *filter;
    Arena *scratch;
    size_t line;
    Json *results;      // with --json
    Buffer answers;     // otherwise, those not yet printed
    const Error *fault; // of the first line that could not be judged
} Matcher;

// A line that is no input is invalid and is reported, and the rest are still judged.
static Error *match_line(Matcher *matcher, Str line) {
    static const char *const words[] = {"false", "true", "invalid"};
    Arena *scratch = matcher->scratch;
    arena_reset(scratch);
    const char *what = format(scratch, "line %zu", ++matcher->line);
    line = str_trim(encoding_without_mark(line));
    if (!line.size)
        return NULL;
    Value input = {VALUE_NULL};
    value_parse(scratch, line, &input); // what is no JSON stays null, which is no input
    InputMatch match;
    Error *error = input_filter_match(matcher->filter, scratch, what, &input, &match);
    if (error && error->kind != ERROR_INPUT)
        return error_copy(matcher->job->arena, error);
    if (error && !matcher->fault)
        matcher->fault = error_copy(matcher->job->arena, error);
    if (matcher->results)
        json_append(matcher->results, json_text(words[match]));
    else
        buffer_format(&matcher->answers, "%s\n", words[match]);
    return NULL;
}

// Judges the whole lines that start `pending`, of which `checked` bytes hold no line end.
static Error *match_lines(Matcher *matcher, Buffer *pending, size_t checked) {
    Error *error = NULL;
    size_t start = 0;
    for (size_t at = checked; !error && at < pending->size; at++)
        if (pending->data[at] == '\n') {
            error = match_line(matcher, (Str){pending->data + start, at - start});
            start = at + 1;
        }
    pending->size -= start;
    memmove(pending->data, pending->data + start, pending->size);
    console_result(matcher->job->console, buffer_str(&matcher->answers));
    matcher->answers.size = 0;
    return error;
}

// Answers as the lines arrive, so that a program can ask and wait.
static Error *match_stdin(Matcher *matcher) {
    Job *job = matcher->job;
    Buffer pending = {.arena = job->arena};
    for (bool has_ended = false; !has_ended && !job->console->write_error;) {
        size_t before = pending.size;
        TRY(input_read(job->stop, &pending));
        has_ended = pending.size == before;
        if (has_ended)
            buffer_add_byte(&pending, '\n');
        TRY(match_lines(matcher, &pending, before));
        if (pending.size > LONGEST_LINE)
            return error_new(job->arena, ERROR_INPUT, "write one JSON value on each line",
                             "line %zu is longer than 16 MiB", matcher->line + 1);
    }
    return NULL;
}

static void match(Job *job, const InputFilter *filter) {
    Matcher matcher = {job, filter, arena_new(), .results = job->options->json ? json_list() : NULL,
                       .answers = {job->arena}};
    const Error *error = match_stdin(&matcher);
    arena_free(matcher.scratch);
    error = error ? error : matcher.fault;
    if (matcher.results)
        job_print_record(job, record_with("results", matcher.results), error);
    job_complain(job, error);
}

static void print_grammar(Job *job, const InputFilter *filter) {
    Str text = grammar_write(job->arena, filter->saved.grammar);
    if (job->options->json)
        job_print_record(job, record_with("grammar", json_bytes(text)), NULL);
    else
        console_result(job->console, str_of(printable_lines(job->arena, text)));
}

static Error *check_usage(const Job *job) {
    const CliOptions *options = job->options;
    const char *hint = "see `darn inputs --help`";
    if (!options->operands.count)
        return error_new(job->arena, ERROR_INPUT, hint,
                         "`darn inputs` needs `generate`, `match` or `grammar`");
    const char *action = options->operands.items[0];
    if (!str_is_one_of(str_of(action), actions)) {
        const char *meant = spelling_nearest(job->arena, str_of(action), actions);
        return error_new(job->arena, ERROR_INPUT,
                         meant ? format(job->arena, "did you mean `darn inputs %s`?", meant) : hint,
                         "unknown command `inputs %s`", action);
    }
    if (options->operands.count > 1)
        return error_new(job->arena, ERROR_INPUT,
                         "name a file with --explanation, --grammar or --constraint",
                         "`darn inputs %s` does not take `%s`", action, options->operands.items[1]);
    if ((options->count || options->negates) && strcmp(action, "generate") != 0)
        return error_new(job->arena, ERROR_INPUT, hint, "`darn inputs %s` does not take %s", action,
                         options->count ? "-n" : "--negate");
    return NULL;
}

static const char *path_of(const Job *job, const char *path) {
    const char *folder = job->options->flags.folder;
    return path && strcmp(folder, ".") != 0 ? path_join(job->arena, folder, path) : path;
}

const Error *command_inputs(Job *job) {
    const CliOptions *options = job->options;
    EngineRequest request;
    TRY(check_usage(job));
    TRY(job_request(job, &options->flags, &request));
    Str action = str_of(options->operands.items[0]);
    InputFilterRequest what = {.explanation = path_of(job, options->explanation),
                               .constraint = path_of(job, options->constraint),
                               .replaces_grammar = options->flags.grammar != NULL,
                               .only_grammar = str_is(action, "grammar")};
    InputFilter filter;
    const Error *error = input_filter_open(job->arena, &request, &what, &filter);
    array_each (note, &filter.notes)
        job_say(job, INK_YELLOW, "note", *note);
    if (!error && what.only_grammar)
        print_grammar(job, &filter);
    else if (!error && str_is(action, "match"))
        match(job, &filter);
    else if (!error)
        error = generate(job, &filter);
    input_filter_close(&filter);
    return error;
}
