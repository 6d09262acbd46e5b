#include "run/project/invocation.h"

#include "names.h"
#include "os/file.h"
#include "run/project/compiler_calls.h"
#include "run/results/tap.h"
#include "text/regex.h"

#include <signal.h>
#include <string.h>

enum { AUTOMAKE_SKIP_STATUS = 77, MESON_ERROR_STATUS = 99, MESSAGE_BYTES = 16 << 10 };

// `mark` is the setting of WITNESS_AUTOMAKE_VARIABLE, which the test's command follows.
static Invocation from_automake(Arena *arena, Invocation invocation, const char *folder,
                                const char *mark, Strings command) {
    Str name = str_of(strchr(mark, '=') + 1);
    Str protocol = {0};
    Str expects_failure = {0};
    str_next(&name, ' ', &protocol);
    str_next(&name, ' ', &expects_failure);
    invocation.is_tap = str_is(protocol, "tap");
    invocation.kind = INVOCATION_AUTOMAKE;
    invocation.name = path_join(arena, invocation.folder, name.data);
    invocation.skip_status = AUTOMAKE_SKIP_STATUS;
    invocation.left_out = str_is(expects_failure, "yes") ? "it is expected to fail" : NULL;
    invocation.arguments = command;
    if (strchr(command.items[0], '/'))
        command.items[0] = path_without_dots(arena, folder, command.items[0]);
    return invocation;
}

// It has no name when the entry is of no use.
static Invocation from_entry(Arena *arena, const char *tree, Strings entry) {
    Invocation invocation = {INVOCATION_PROGRAM,
                             .folder = entry.count ? path_beneath(tree, entry.items[0]) : NULL,
                             .skip_status = -1};
    size_t at = 1;
    for (; invocation.folder && at < entry.count && entry.items[at][0] != '/'; at++) {
        if (str_starts_with(str_of(entry.items[at]), STR(WITNESS_AUTOMAKE_VARIABLE "=")) &&
            at + 1 < entry.count)
            return from_automake(arena, invocation, entry.items[0], entry.items[at],
                                 (Strings){entry.items + at + 1, entry.count - at - 1});
        array_push(arena, &invocation.environment, entry.items[at]);
    }
    const char *program = at < entry.count ? path_beneath(tree, entry.items[at]) : NULL;
    if (!program || !invocation.folder)
        return invocation;
    Strings words = STRINGS(program);
    strings_append(arena, &words, (Strings){entry.items + at + 1, entry.count - at - 1});
    invocation.name = strings_join(arena, words, " ");
    invocation.arguments = (Strings){entry.items + at, entry.count - at};
    return invocation;
}

void invocations_from_witness(Arena *arena, const char *tree, Str log, Invocations *invocations) {
    LogEntries entries = log_entries(arena, log);
    Map seen = {0};
    array_each (entry, &entries) {
        Invocation invocation = from_entry(arena, tree, *entry);
        if (invocation.name && map_add(arena, &seen, str_of(invocation.name)))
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

Transcript invocation_transcript(const Invocation *invocation, Arena *arena, Str output) {
    Transcript transcript = transcript_read(arena, output);
    size_t ended = transcript.named.count + transcript.skipped.count;
    if (transcript.is_cut_short && ended < invocation->listed.count) {
        transcript.unfinished = invocation->listed.items[ended];
        transcript.has_report = true;
    }
    return transcript;
}

bool invocation_is_skipped(const Invocation *invocation, Arena *arena, const Outcome *outcome) {
    if (outcome->ending != ENDING_EXIT || outcome->code == STATUS_NOT_RUN ||
        (invocation->expected_status && outcome->code == invocation->expected_status))
        return false;
    if (!invocation->is_tap)
        return outcome->code == invocation->skip_status ||
               matches_any(arena, invocation->skip_patterns, outcome->output);
    Tap tap = tap_read(arena, outcome->output);
    return outcome->code == 0 && tap.skipped.count == tap.results &&
           tap.excused_failure.size == 0 && tap.bail_out.size == 0 && tap.planned <= tap.results;
}

static const char *status_complaint(Arena *arena, const Transcript *transcript,
                                    const Outcome *outcome) {
    if (outcome->ending == ENDING_SIGNAL)
        return format(arena, "crashed: %s", strsignal(outcome->code));
    if (outcome->code == 0)
        return NULL;
    return transcript->failures ? str_terminated(arena, transcript->first_failure)
                                : format(arena, "exited with status %d", outcome->code);
}

static const char *inverted_if(bool should_fail, const char *complaint) {
    return !should_fail ? complaint : complaint ? NULL : "did not fail as it should";
}

// CTest never expects a crash.
static const char *ctest_complaint(const Invocation *invocation, Arena *arena, const char *status,
                                   const Outcome *outcome) {
    if (outcome->ending == ENDING_SIGNAL)
        return status;
    if (invocation->pass_patterns.count)
        status = matches_any(arena, invocation->pass_patterns, outcome->output)
                     ? NULL
                     : "did not print what it must";
    if (matches_any(arena, invocation->fail_patterns, outcome->output))
        status = "printed what it must not";
    return inverted_if(invocation->should_fail, status);
}

// Meson may expect a failure, a crash among them, but never what it calls an error.
static const char *meson_complaint(const Invocation *invocation, Arena *arena, const char *status,
                                   const Outcome *outcome) {
    if (invocation->expected_status && outcome->ending == ENDING_EXIT)
        status = outcome->code == invocation->expected_status
                     ? NULL
                     : format(arena, "exited with status %d, not %d", outcome->code,
                              invocation->expected_status);
    if (status && (invocation->is_tap || outcome->code == MESON_ERROR_STATUS))
        return status;
    if (!invocation->is_tap)
        return inverted_if(invocation->should_fail, status);
    Tap tap = tap_read(arena, outcome->output);
    if (tap.bail_out.size)
        return str_terminated(arena, tap.bail_out);
    if (tap.plans && tap.planned != tap.results)
        return format(arena, "planned %zu results and gave %zu", tap.planned, tap.results);
    Str failure = tap.failure.size ? tap.failure : tap.excused_failure;
    return inverted_if(invocation->should_fail,
                       failure.size ? str_terminated(arena, failure) : NULL);
}

const char *invocation_complaint(const Invocation *invocation, Arena *arena,
                                 const Transcript *transcript, const Outcome *outcome) {
    const char *status = status_complaint(arena, transcript, outcome);
    if (outcome->code == STATUS_NOT_RUN)
        return str_terminated(arena, outcome->output);
    if (invocation_is_skipped(invocation, arena, outcome))
        return "was skipped";
    if (invocation->kind == INVOCATION_CTEST)
        return ctest_complaint(invocation, arena, status, outcome);
    if (invocation->kind == INVOCATION_MESON)
        return meson_complaint(invocation, arena, status, outcome);
    bool heeds_report = invocation->kind == INVOCATION_PROGRAM || invocation->is_tap;
    return !status && heeds_report && transcript->reported_failure.size
               ? str_terminated(arena, transcript->reported_failure)
               : status;
}

// Why a run that passes has not done all that the first did, or NULL.
static const char *shortfall(const Invocation *invocation, const Transcript *transcript,
                             const Outcome *outcome) {
    // A harness may show a program's own results only when it fails.
    if (invocation->kind == INVOCATION_WHOLE && transcript->passes == 0 && outcome->output.size)
        return NULL;
    if (transcript->passes < invocation->passes)
        return "ended before all its tests had run";
    return transcript->passes == invocation->passes && invocation->failures &&
                   transcript->skipped.count > invocation->skips
               ? "skipped a test that had failed"
               : NULL;
}

static const char *why_all_failed(const Invocation *invocation, Arena *arena,
                                  const Transcript *transcript, const Outcome *outcome,
                                  bool ran_all) {
    const char *why = invocation_complaint(invocation, arena, transcript, outcome);
    return why || !ran_all ? why : shortfall(invocation, transcript, outcome);
}

void invocation_judge(const Invocation *invocation, Arena *arena, Str selection, Outcome *outcome) {
    if (outcome->ending == ENDING_SIGNAL && outcome->code == SIGPROF)
        outcome->ending = ENDING_TIMEOUT;
    Transcript transcript = invocation_transcript(invocation, arena, outcome->output);
    size_t kept = outcome->code == STATUS_NOT_RUN ? 0 : MESSAGE_BYTES;
    bool is_named = selection.size && selection.data[0] != '!';
    const TestResult *own = is_named ? transcript_find(&transcript, selection) : NULL;
    // A program that goes wrong after its last test has not passed.
    if (own && !invocation->has_rest && !transcript_names_failure(&transcript)) {
        own = NULL;
        is_named = false;
    }
    if (outcome->is_broken || (!own && outcome->ending >= ENDING_TIMEOUT))
        return;
    const char *why =
        own ? (own->kind == RESULT_PASS ? NULL : str_terminated(arena, own->message))
        : is_named
            ? (str_equal(transcript.unfinished, selection) ? "did not finish" : "did not run")
            : why_all_failed(invocation, arena, &transcript, outcome, selection.size == 0);
    if (!is_named && transcript.failures && invocation->failures && outcome->ending == ENDING_EXIT)
        outcome->distance =
            (float)MIN((double)transcript.failures / (double)invocation->failures, 1);
    if (own || !why || outcome->ending == ENDING_EXIT) {
        outcome->ending = ENDING_EXIT;
        outcome->code = why != NULL;
    }
    // What follows the reason may hold a sanitizer's stack.
    Str end = str_tail(outcome->output, kept);
    outcome->output = why ? str_of(format(arena, "%s\n%.*s", why, STR_ARG(end))) : STR("");
}
