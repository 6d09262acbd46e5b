#include "run/project/invocation.h"

#include "names.h"
#include "os/file.h"
#include "run/project/compiles.h"
#include "run/project/transcript.h"
#include "text/regex.h"

#include <json-c/json.h>
#include <signal.h>
#include <string.h>

enum { MESON_SKIP_STATUS = 77, MESSAGE_BYTES = 16 << 10 };

static const char *text_of(Arena *arena, json_object *value) {
    const char *text = json_object_get_string(value);
    return text ? str_terminated(arena, str_of(text)) : NULL;
}

static size_t length_of(json_object *list) {
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static Strings texts_of(Arena *arena, json_object *list) {
    Strings texts = {0};
    for (size_t i = 0; i < length_of(list); i++)
        if (json_object_array_get_idx(list, i))
            array_push(arena, &texts, text_of(arena, json_object_array_get_idx(list, i)));
    return texts;
}

static const char *folder_in(const char *tree, const char *folder) {
    return folder ? path_beneath(tree, folder) : NULL;
}

static Invocation from_ctest(Arena *arena, const char *tree, json_object *test) {
    Invocation invocation = {text_of(arena, json_object_object_get(test, "name")),
                             texts_of(arena, json_object_object_get(test, "command")),
                             .skip_status = -1};
    json_object *properties = json_object_object_get(test, "properties");
    for (size_t i = 0; i < length_of(properties); i++) {
        json_object *property = json_object_array_get_idx(properties, i);
        json_object *value = json_object_object_get(property, "value");
        const char *key = json_object_get_string(json_object_object_get(property, "name"));
        Str name = str_of(key ? key : "");
        if (str_is(name, "WORKING_DIRECTORY"))
            invocation.folder = folder_in(tree, text_of(arena, value));
        else if (str_is(name, "ENVIRONMENT"))
            invocation.environment = texts_of(arena, value);
        else if (str_is(name, "WILL_FAIL"))
            invocation.should_fail = json_object_get_boolean(value);
        else if (str_is(name, "SKIP_RETURN_CODE"))
            invocation.skip_status = json_object_get_int(value);
        else if (str_is(name, "PASS_REGULAR_EXPRESSION"))
            invocation.pass_patterns = texts_of(arena, value);
        else if (str_is(name, "FAIL_REGULAR_EXPRESSION"))
            invocation.fail_patterns = texts_of(arena, value);
        else if (str_is(name, "DISABLED") && json_object_get_boolean(value))
            return (Invocation){0};
    }
    return invocation;
}

static Invocation from_meson(Arena *arena, const char *tree, json_object *test) {
    const char *folder = folder_in(tree, text_of(arena, json_object_object_get(test, "workdir")));
    Invocation invocation = {text_of(arena, json_object_object_get(test, "name")),
                             texts_of(arena, json_object_object_get(test, "cmd")),
                             .folder = folder ? folder : BUILD_FOLDER "/out",

                             .skip_status = MESON_SKIP_STATUS};
    json_object *environment = json_object_object_get(test, "env");
    if (!json_object_is_type(environment, json_type_object))
        return invocation;
    struct json_object_iterator end = json_object_iter_end(environment);
    for (struct json_object_iterator at = json_object_iter_begin(environment);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
        array_push(arena, &invocation.environment,
                   format(arena, "%s=%s", json_object_iter_peek_name(&at),
                          json_object_get_string(json_object_iter_peek_value(&at))));
    return invocation;
}

static void add_new(Arena *arena, Invocation invocation, Map *names, Invocations *invocations) {
    if (!invocation.name || invocation.arguments.count == 0)
        return;
    const char *name = invocation.name;
    for (size_t repeat = 2; !map_add(arena, names, str_of(invocation.name)); repeat++)
        invocation.name = format(arena, "%s (%zu)", name, repeat);
    array_push(arena, invocations, invocation);
}

Error *invocations_from_listing(Arena *arena, const Recipe *recipe, const char *tree, Str json,
                                Invocations *invocations) {
    json_object *listing = json_tokener_parse(str_terminated(arena, json));
    if (!listing)
        return error_new(arena, ERROR_PROJECT,
                         "upgrade it, or give the commands as `tests.build` and `tests.command`",
                         "%s did not list the tests", recipe->list.items[0]);
    bool is_ctest = recipe->system == SYSTEM_CMAKE;
    json_object *tests = is_ctest ? json_object_object_get(listing, "tests") : listing;
    Map names = {0};
    Error *error = NULL;
    for (size_t i = 0; i < length_of(tests); i++) {
        Invocation invocation =
            (is_ctest ? from_ctest : from_meson)(arena, tree, json_object_array_get_idx(tests, i));
        if (invocation.name && invocation.arguments.count == 0)
            error = error_new(
                arena, ERROR_PROJECT,
                "give commands that build and run it as `tests.build` and `tests.command`",
                "the default build does not make the program of the test %s", invocation.name);
        add_new(arena, invocation, &names, invocations);
    }
    json_object_put(listing);
    return error;
}

void invocations_from_witness(Arena *arena, const char *tree, Str log, Invocations *invocations) {
    LogEntries entries = log_entries(arena, log);
    Map seen = {0};
    array_each (entry, &entries) {
        Invocation invocation = {.folder = entry->count ? folder_in(tree, entry->items[0]) : NULL,
                                 .skip_status = -1};
        size_t at = 1;
        for (; at < entry->count && entry->items[at][0] != '/'; at++)
            array_push(arena, &invocation.environment, entry->items[at]);
        const char *program = at < entry->count ? path_beneath(tree, entry->items[at]) : NULL;
        if (!program || !invocation.folder)
            continue;
        Buffer name = {.arena = arena};
        buffer_add_string(&name, program);
        for (size_t i = at + 1; i < entry->count; i++)
            buffer_format(&name, " %s", entry->items[i]);
        invocation.name = buffer_str(&name).data;
        invocation.arguments = (Strings){entry->items + at, entry->count - at};
        if (map_add(arena, &seen, str_of(invocation.name)))
            array_push(arena, invocations, invocation);
    }
}

static bool matches_any(Arena *arena, Strings patterns, Str output) {
    Buffer matches = {.arena = arena};
    array_each (pattern, &patterns) {
        Regex *regex = NULL;
        if (!regex_open(arena, "CTest", *pattern, &regex))
            regex_capture_all(regex, output, &matches);
        regex_close(regex);
    }
    return matches.size > 0;
}

// NULL when it passed.
static const char *complaint(const Invocation *invocation, Arena *arena,
                             const Transcript *transcript, const Outcome *outcome, bool ran_all) {
    if (outcome->ending == ENDING_SIGNAL)
        return format(arena, "crashed: %s", strsignal(outcome->code));
    if (outcome->code == invocation->skip_status)
        return invocation->results ? "was skipped" : NULL;
    if (matches_any(arena, invocation->fail_patterns, outcome->output))
        return "printed what it must not";
    if (invocation->pass_patterns.count)
        return matches_any(arena, invocation->pass_patterns, outcome->output) !=
                       invocation->should_fail
                   ? NULL
                   : "did not print what it must";
    if (invocation->should_fail)
        return outcome->code ? NULL : "did not fail as it should";
    if (transcript->failures)
        return str_terminated(arena, transcript->first_failure);
    if (outcome->code != 0)
        return format(arena, "exited with status %d", outcome->code);
    bool ran_fewer = ran_all && transcript->passes < invocation->results;
    return transcript->is_cut_short || ran_fewer ? "ended before all its tests had run" : NULL;
}

void invocation_judge(const Invocation *invocation, Arena *arena, Str selection, Outcome *outcome) {
    if (outcome->ending == ENDING_SIGNAL && outcome->code == SIGPROF)
        outcome->ending = ENDING_TIMEOUT;
    Transcript transcript = transcript_read(arena, outcome->output);
    bool is_named = selection.size && selection.data[0] != '!';
    const NamedResult *own = is_named ? transcript_find(&transcript, selection) : NULL;
    // A program that goes wrong after its last test has not passed.
    bool ends_badly = outcome->ending != ENDING_EXIT || outcome->code != 0;
    if (own && own->passed && !invocation->has_rest && transcript.failures == 0 && ends_badly) {
        own = NULL;
        is_named = false;
    }
    if (outcome->is_broken || (!own && outcome->ending >= ENDING_TIMEOUT))
        return;
    const char *why = own ? (own->passed ? NULL : str_terminated(arena, own->line))
                      : is_named
                          ? "did not run"
                          : complaint(invocation, arena, &transcript, outcome, selection.size == 0);
    if (!is_named && transcript.failures && invocation->failures && outcome->ending == ENDING_EXIT)
        outcome->distance =
            (float)MIN((double)transcript.failures / (double)invocation->failures, 1);
    if (own || outcome->ending == ENDING_EXIT) {
        outcome->ending = ENDING_EXIT;
        outcome->code = why != NULL;
    }
    // What follows the reason may hold a sanitizer's stack.
    Str end =
        str_from(outcome->output, outcome->output.size - MIN(outcome->output.size, MESSAGE_BYTES));
    outcome->output = why ? str_of(format(arena, "%s\n%.*s", why, STR_ARG(end))) : STR("");
}
