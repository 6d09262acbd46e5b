// A plain run of tests, whose journal is read once it has ended; see
// runtime/python/darn_journal.py.
#include "os/file.h"
#include "run/results/reports.h"
#include "run/results/test_journal.h"
#include "run/runners/python/runner.h"

#include <math.h>
#include <string.h>

// After one test has hung, each later one gets this many times what the slowest has taken.
static const double slowdown = 10, least_seconds = 0.2;
enum { JOURNAL_LIMIT = 256 << 20, LOG_LIMIT = 3000 };

// pytest's names are as in "dir/file.py::Class::test[1]", and unittest's "dir.file.Class.test".
void python_place_probe(Arena *arena, Str name, Probe *probe) {
    size_t end = str_find(name, STR("::"));
    bool is_dotted = end == STR_NOT_FOUND;
    if (is_dotted) {
        end = name.size;
        for (int dots = 0; end > 0 && dots < 2;)
            dots += name.data[--end] == '.';
    }
    Buffer file = {.arena = arena};
    Buffer title = {.arena = arena};
    for (size_t i = 0; i < end; i++)
        buffer_add(&file, is_dotted && name.data[i] == '.' ? STR("/") : str_slice(name, i, i + 1));
    Str rest = str_from(name, MIN(end + 1, name.size));
    rest = str_before(rest, "[");
    for (Str part; str_next(&rest, ':', &part);)
        if (part.size)
            buffer_format(&title, "%s%.*s", title.size ? "." : "", STR_ARG(part));
    probe->file = buffer_str(&file).data;
    probe->title = buffer_str(&title).data;
}

// A file is named as its tests start, and has no title.
static void place_file(Arena *arena, Str name, Probe *probe) {
    bool is_path = str_contains(name, STR("/")) || str_contains(name, STR(".py")) ||
                   str_is_one_of(str_of(path_extension(name.data)), ".txt .rst .md");
    python_place_probe(arena, str_of(format(arena, "%s%s", name.data, is_path ? "::" : "..")),
                       probe);
    probe->title = "";
}

static Report report_of(Arena *arena, const TestResult *result) {
    Str input = str_of(format(arena, "%.*s\n%s", STR_ARG(result->memo), result->name.data));
    Report report = {{result->name.data, input}, test_journal_outcome(result)};
    report.outcome.failed_to_load = result->is_error;
    (result->is_error ? place_file : python_place_probe)(arena, result->name, &report.probe);
    return report;
}

static const char *remedy_for(Arena *arena, const Target *target, Str message) {
    const PythonState *python = target->state;
    const char *interpreter = python->interpreter.items[0];
    const char *hint = "correct that error, so that the tests can be collected";
    if (str_contains(message, STR("No module named 'pytest'")))
        hint = format(arena,
                      "install it with `%s -m pip install pytest`, or activate the "
                      "project's environment",
                      interpreter);
    else if (str_contains(message, STR("No module named")))
        hint = format(arena,
                      "install the project's dependencies for %s, or activate its "
                      "environment",
                      interpreter);
    else if (str_contains_any(message, "SyntaxError|Indentation"))
        hint = "correct the syntax error; darn repairs only code that compiles";
    return hint;
}

static Error *cannot_run(Arena *arena, const Target *target, Str message) {
    return error_new(arena, ERROR_PROJECT, remedy_for(arena, target, message),
                     "%s cannot run the tests:\n%.*s", target->title,
                     STR_ARG(str_tail(str_trim(message), LOG_LIMIT)));
}

// The name under which a file is imported, if it is in a package or a module at the top.
static Str top_module(const char *path) {
    Str rest = str_of(path);
    Str first = {0};
    str_next(&rest, '/', &first);
    if (rest.size && str_is_one_of(first, "src lib"))
        str_next(&rest, '/', &first);
    return str_ends_with(first, STR(".py")) ? str_slice(first, 0, first.size - 3) : first;
}

// Edits change nothing when the tests import another copy of the code.
static Error *check_origin(Arena *arena, const Target *target, Box *box,
                           const TestJournalEntry *module) {
    const char *file = module->message.data;
    bool is_installed = strstr(file, "/site-packages/") || strstr(file, "/dist-packages/");
    bool is_original =
        path_beneath(target->config->root, file) && !path_beneath(box_tree(box), file);
    array_each (path, &target->editable) {
        // A folder of scripts may share its name with any library.
        const char *inside = strstr(*path, module->name.data);
        if ((is_installed || is_original) && str_equal(top_module(*path), module->name) &&
            str_ends_with(module->message, str_of(inside)))
            return error_new(
                arena, ERROR_PROJECT,
                "install the project in editable mode, with `pip install -e .`, or "
                "uninstall that copy",
                "the tests import %s from %s, not from %s, so no edit would reach them",
                module->name.data, file, *path);
    }
    return NULL;
}

// Whether a test is in a file, a folder, a module or a class, all by the runner's names.
static bool holds(Str file, Str test) {
    return str_starts_with(test, file) && str_starts_with_any(str_from(test, file.size), ":|/|.");
}

static Error *read_journal(const Target *target, Box *box, Str text, Str log,
                           TestJournal *journal) {
    Arena *arena = journal->arena;
    for (TestJournalEntry entry; test_journal_next(&text, &entry);) {
        if (str_is(entry.event, "module"))
            TRY(check_origin(arena, target, box, &entry));
        // When the runner tells the plug-in nothing, it has printed the cause.
        if (str_is(entry.event, "error"))
            return cannot_run(arena, target,
                              str_contains(entry.message, STR("Error"))
                                  ? entry.message
                                  : str_of(format(arena, "%.*s\n%s", STR_ARG(str_trim(log)),
                                                  entry.message.data)));
        test_journal_add(journal, &entry);
    }
    return NULL;
}

static bool selects_file(const Config *config, Str file) {
    array_each (pattern, &config->test_patterns)
        if (holds(file, str_of(*pattern)))
            return true;
    return reports_want(config, file.data);
}

// darn edits no imports, and an edit that went round one would be no repair. Another error may be
// the fault that is sought, if the code that may be edited raised it or nothing else fails.
static bool may_repair(Arena *arena, const Target *target, const TestResult *file,
                       const Reports *tests) {
    bool is_suspect = !reports_have_failure(tests);
    array_each (path, &target->editable)
        is_suspect |= str_contains(file->message, str_of(format(arena, "/%s\", line", *path)));
    return is_suspect && !file->is_in_import;
}

// Each file that did not load, and that --test selects, is one failing test before all others. It
// is an error when that leaves nothing that runs or that an edit could make run.
static Error *report_unloaded(Arena *arena, const Target *target, const PlainRun *run,
                              TestResults files, Reports *reports) {
    bool selects_any = reports->count > 0;
    array_each (file, &files)
        selects_any |= selects_file(target->config, file->name);
    Reports all = {0};
    bool may_pass = reports->count > 0;
    array_each (file, &files) {
        if (selects_any && !selects_file(target->config, file->name)) {
            reports_note(arena, run,
                         format(arena, "%s cannot be loaded, so --test chose nothing in it: %.*s",
                                file->name.data, STR_ARG(str_before(file->message, "\n"))));
            continue;
        }
        array_push(arena, &all, report_of(arena, file));
        if (may_repair(arena, target, file, reports))
            may_pass = true;
        else
            array_last(&all).outcome.remedy = remedy_for(arena, target, file->message);
    }
    if (all.count && !may_pass)
        return cannot_run(arena, target,
                          str_of(format(arena, "%s: %.*s", all.items->probe.name,
                                        STR_ARG(all.items->outcome.output))));
    array_append(arena, &all, *reports);
    *reports = all;
    return NULL;
}

static Error *report_results(const Target *target, const TestJournal *journal, const PlainRun *run,
                             Reports *reports) {
    Arena *arena = journal->arena;
    TestResults unloaded = {0};
    array_each (each, &journal->results) {
        const TestResult *result = *each;
        if (result->is_error)
            array_push(arena, &unloaded, *result);
        else if (!str_is(result->memo, TEST_JOURNAL_FILE_MEMO))
            reports_add(arena, run, report_of(arena, result), result->kind == RESULT_SKIP, reports);
    }
    // What is left of the chosen are whole files, and the tests of files that did not load.
    array_each (probe, &run->probes) {
        bool is_file = str_is(str_before(probe->input, "\n"), TEST_JOURNAL_FILE_MEMO);
        const TestResult *result = test_journal_find(journal, str_of(probe->name), is_file);
        if (result && result->kind != RESULT_SKIP && (is_file || result->is_error))
            array_push(arena, reports, (Report){*probe, report_of(arena, result).outcome});
    }
    return run->probes.count ? NULL : report_unloaded(arena, target, run, unloaded, reports);
}

// Under the box's own bound, so that a test which fills memory fails alone.
static size_t memory_limit(const Target *target) {
    return permits_with_defaults(target->config->permits).memory / 4 * 3;
}

Error *python_stand_by(Arena *arena, const Target *target, Box *box, Service **service) {
    const char *folder = format(arena, "temporary=%s/temporary", box_shelf(box));
    Command command = python_job(arena, target, box, &(Build){0}, "wait", (Strings){&folder, 1});
    command.memory_limit = memory_limit(target);
    return service_open(box, arena, &command, service);
}

// Has the standby do what `command` would; see runtime/python/darn_standby.py.
static Transfer run_in_standby(Arena *arena, Standby *standby, const Command *command, Str input,
                               Finished *finished) {
    Str words = strings_with_nuls(arena, command->arguments);
    uint32_t sizes[] = {(uint32_t)words.size, (uint32_t)input.size};
    Buffer request = {.arena = arena};
    buffer_add(&request, KEY_OF(sizes));
    buffer_add(&request, words);
    buffer_add(&request, input);
    uint8_t status = 0;
    Transfer transfer = service_send(standby->service, buffer_str(&request), INFINITY);
    if (transfer == TRANSFER_DONE)
        transfer = service_receive(standby->service, &status, 1, INFINITY);
    *finished = (Finished){ENDING_EXIT, status, .errors = service_log(standby->service, arena)};
    if (transfer != TRANSFER_DONE) {
        service_close(standby->service);
        *standby = (Standby){0};
    }
    return transfer;
}

Error *python_run_tests(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    const char *path = path_join(arena, box_shelf(box), PYTHON_JOURNAL);
    const char *options[] = {
        format(arena, "journal=%s", path),
        format(arena, "seconds=%g", run->seconds),
        format(arena, "least_seconds=%g", plain_seconds_after_hang(run, least_seconds)),
        format(arena, "slowdown=%g", slowdown),
        format(arena, "spares=%d", run->is_selective),
        format(arena, "extends=%d", run->is_patient && target->config->timeout <= 0)};
    Command command =
        python_job(arena, target, box, build, "plain", (Strings){options, COUNT_OF(options)});
    command.memory_limit = memory_limit(target);
    Str chosen = python_list_probes(arena, run->probes);
    Finished finished;
    if (!run->standby ||
        run_in_standby(arena, run->standby, &command, chosen, &finished) != TRANSFER_DONE)
        TRY(box_run(box, arena, &command, chosen, (RunLimits){0}, &finished));
    Str text = {0};
    if (!finished_succeeded(&finished) || file_read(arena, path, JOURNAL_LIMIT, &text))
        return cannot_run(arena, target, finished.errors);
    TestJournal journal = {arena, holds};
    Error *error = read_journal(target, box, text, finished.errors, &journal);
    // The tests that ran are reported even beside an error, which keeps darn from falling back.
    Error *nothing_runs = report_results(target, &journal, run, reports);
    return error ? error : nothing_runs;
}
