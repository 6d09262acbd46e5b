#include "run/project/invocation.h"

#include "names.h"
#include "os/file.h"
#include "run/project/compiles.h"
#include "run/project/transcript.h"
#include "text/regex.h"

#include <signal.h>
#include <string.h>

enum { MESON_ERROR_STATUS = 99, MESSAGE_BYTES = 16 << 10 };

void invocations_from_witness(Arena *arena, const char *tree, Str log, Invocations *invocations) {
    LogEntries entries = log_entries(arena, log);
    Map seen = {0};
    array_each (entry, &entries) {
        Invocation invocation = {
            .folder = entry->count ? path_beneath(tree, entry->items[0]) : NULL, .skip_status = -1};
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

// In CMake's expressions a dot matches a newline, ^ and $ only the ends of the text, braces are
// text, and a backslash only quotes. Within brackets it is text too.
static const char *as_perl(Arena *arena, const char *pattern) {
    Buffer out = {.arena = arena};
    buffer_add_string(&out, "(?s-m)");
    for (const char *at = pattern; *at; at++) {
        const char *first = *at == '[' ? at + 1 + (at[1] == '^') : "";
        const char *close = *first ? strchr(first + 1, ']') : NULL;
        if (close) {
            for (; at < close; at++)
                buffer_format(&out, *at == '\\' || (*at == '[' && at >= first) ? "\\%c" : "%c",
                              *at);
            buffer_add_byte(&out, ']');
        } else if (*at == '{' || (*at == '\\' && at[1])) {
            at += *at == '\\';
            buffer_format(&out, "\\x%02x", (uint8_t)*at);
        } else {
            buffer_add(&out, *at == '$' ? STR("\\z") : (Str){at, 1});
        }
    }
    return buffer_str(&out).data;
}

static bool matches_any(Arena *arena, Strings patterns, Str output) {
    Buffer matches = {.arena = arena};
    array_each (pattern, &patterns) {
        Regex *regex = NULL;
        if (!regex_open(arena, "CTest", as_perl(arena, *pattern), &regex))
            regex_capture_all(regex, output, &matches);
        regex_close(regex);
    }
    return matches.size > 0;
}

bool invocation_is_skipped(const Invocation *invocation, Arena *arena, const Outcome *outcome) {
    return outcome->ending == ENDING_EXIT &&
           (outcome->code == invocation->skip_status ||
            matches_any(arena, invocation->skip_patterns, outcome->output));
}

// NULL when it passed.
static const char *complaint(const Invocation *invocation, Arena *arena,
                             const Transcript *transcript, const Outcome *outcome, bool ran_all) {
    if (outcome->ending == ENDING_SIGNAL)
        return format(arena, "crashed: %s", strsignal(outcome->code));
    if (invocation_is_skipped(invocation, arena, outcome))
        return invocation->was_skipped ? NULL : "was skipped";
    if (matches_any(arena, invocation->fail_patterns, outcome->output))
        return invocation->should_fail ? NULL : "printed what it must not";
    if (invocation->pass_patterns.count)
        return matches_any(arena, invocation->pass_patterns, outcome->output) !=
                       invocation->should_fail
                   ? NULL
                   : "did not print what it must";
    if (invocation->should_fail && !(invocation->is_mesons && outcome->code == MESON_ERROR_STATUS))
        return outcome->code || (invocation->is_tap && transcript->failures)
                   ? NULL
                   : "did not fail as it should";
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
    // To Meson a crash is a failure like any other. CTest never expects one.
    if (outcome->ending == ENDING_SIGNAL && invocation->should_fail && invocation->is_mesons)
        outcome->ending = ENDING_EXIT;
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
