// A plain run of tests, and the journal that it leaves; see runtime/python/darn_journal.py.
#include "base/map.h"
#include "os/file.h"
#include "run/python/unloaded.h"

#include <math.h>
#include <signal.h>
#include <string.h>

// After one test has hung, each later one gets this many times what the slowest has taken.
static const double slowdown = 10, least_seconds = 0.2;
enum { JOURNAL_LIMIT = 256 << 20, LOG_LIMIT = 3000 };

typedef struct {
    Str event, name, number, message, memo;
} Entry;

static bool next_entry(Str *rest, Entry *entry) {
    return str_next(rest, '\0', &entry->event) && str_next(rest, '\0', &entry->name) &&
           str_next(rest, '\0', &entry->number) && str_next(rest, '\0', &entry->message) &&
           str_next(rest, '\0', &entry->memo);
}

// pytest's names are as in "dir/file.py::Class::test[1]", and unittest's "dir.file.Class.test".
static void place_probe(Arena *arena, Str name, Probe *probe) {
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
    rest.size = MIN(rest.size, str_find(rest, STR("[")));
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
    place_probe(arena, str_of(format(arena, "%s%s", name.data, is_path ? "::" : "..")), probe);
    probe->title = "";
}

static Report report_of(Arena *arena, const Entry *entry) {
    bool is_file = str_is_one_of(entry->event, "loaded unloaded");
    Outcome outcome = {ENDING_EXIT, !str_is_one_of(entry->event, "pass loaded"),
                       .output = entry->message, .failed_to_load = str_is(entry->event, "unloaded"),
                       .seconds = is_file ? 0 : strtod(entry->number.data, NULL)};
    if (str_is(entry->event, "timeout")) {
        outcome.ending = ENDING_TIMEOUT;
        outcome.lacks_memory = str_starts_with(entry->message, STR("MemoryError"));
        outcome.is_past_own_limit = str_starts_with(entry->message, STR("Failed: Timeout"));
    }
    if (str_is(entry->event, "crash")) {
        outcome.ending = ENDING_SIGNAL;
        outcome.code = SIGKILL;
    }
    Str input = str_of(format(arena, "%s\n%s", entry->memo.data, entry->name.data));
    Report report = {{entry->name.data, input}, outcome};
    (is_file ? place_file : place_probe)(arena, entry->name, &report.probe);
    return report;
}

static Str last_part(Str text) {
    text = str_trim(text);
    return str_from(text, text.size > LOG_LIMIT ? text.size - LOG_LIMIT : 0);
}

const char *python_remedy(Arena *arena, const Target *target, Str message) {
    const Python *python = target->state;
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
    else if (str_contains(message, STR("SyntaxError")) || str_contains(message, STR("Indentation")))
        hint = "correct the syntax error; darn repairs only code that compiles";
    return hint;
}

Error *python_cannot_run(Arena *arena, const Target *target, Str message) {
    return error_new(arena, ERROR_PROJECT, python_remedy(arena, target, message),
                     "%s cannot run the tests:\n%.*s", target->title, STR_ARG(last_part(message)));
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
static Error *check_origin(Arena *arena, const Target *target, Box *box, const Entry *module) {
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

static Error *read_journal(Arena *arena, const Target *target, Box *box, Str journal, Str log,
                           const PlainRun *run, Reports *reports) {
    UnloadedFiles unloaded = {0};
    Reports loaded = {0};
    for (Entry entry; next_entry(&journal, &entry);) {
        if (str_is(entry.event, "module")) {
            TRY(check_origin(arena, target, box, &entry));
        } else if (str_is(entry.event, "error")) {
            // When the runner tells the plug-in nothing, it has printed the cause.
            bool is_terse = !str_contains(entry.message, STR("Error")) && str_trim(log).size;
            return python_cannot_run(
                arena, target,
                is_terse
                    ? str_of(format(arena, "%.*s\n%s", STR_ARG(last_part(log)), entry.message.data))
                    : entry.message);
        } else if (str_is(entry.event, "spoilt")) {
            if (reports->count && str_is(entry.name, array_last(reports).probe.name))
                array_last(reports).outcome = report_of(arena, &entry).outcome;
        } else if (str_is(entry.event, "unloaded")) {
            array_push(arena, &unloaded,
                       (Unloaded){report_of(arena, &entry), str_is(entry.number, "1")});
        } else if (str_is(entry.event, "loaded")) {
            array_push(arena, &loaded, report_of(arena, &entry));
        } else if (!str_is(entry.event, "skip")) {
            array_push(arena, reports, report_of(arena, &entry));
        } else if (run->skipped) {
            array_push(arena, run->skipped, report_of(arena, &entry));
        }
    }
    if (run->probes.count == 0)
        return unloaded_add_found(arena, target, unloaded, run->notes, reports);
    unloaded_add_chosen(arena, unloaded, loaded, run->probes, reports);
    return NULL;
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
    Buffer body = {.arena = arena};
    array_each (argument, &command->arguments)
        buffer_add_bytes(&body, *argument, strlen(*argument) + 1);
    uint32_t sizes[] = {(uint32_t)body.size, (uint32_t)input.size};
    buffer_add(&body, input);
    uint8_t status = 0;
    Transfer transfer = service_send(standby->service, KEY_OF(sizes), INFINITY);
    if (transfer == TRANSFER_DONE)
        transfer = service_send(standby->service, buffer_str(&body), INFINITY);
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
    const char *path = path_join(arena, box_shelf(box), "journal");
    const char *options[] = {
        format(arena, "journal=%s", path),
        format(arena, "seconds=%g", run->seconds),
        format(arena, "least_seconds=%g", plain_glance(run, least_seconds)),
        format(arena, "slowdown=%g", slowdown),
        format(arena, "spares=%d", run->is_sparing),
        format(arena, "extends=%d", run->is_patient && target->config->timeout <= 0)};
    Command command =
        python_job(arena, target, box, build, "plain", (Strings){options, COUNT_OF(options)});
    command.memory_limit = memory_limit(target);
    Str chosen = python_list_probes(arena, run->probes);
    Finished finished;
    if (!run->standby ||
        run_in_standby(arena, run->standby, &command, chosen, &finished) != TRANSFER_DONE)
        TRY(box_run(box, arena, &command, chosen, (RunLimits){0}, &finished));
    Str journal = {0};
    if (finished.ending != ENDING_EXIT || finished.code != 0 ||
        file_read(arena, path, JOURNAL_LIMIT, &journal))
        return python_cannot_run(arena, target, finished.errors);
    return read_journal(arena, target, box, journal, finished.errors, run, reports);
}
