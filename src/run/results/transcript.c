#include "run/results/transcript.h"

#include "run/results/tap.h"

#include <ctype.h>
#include <string.h>

// "file.c:12:name:PASS", or ":FAIL: why"
static TestResultKind read_unity(Str line, Str *name) {
    Str file;
    Str number;
    Str verdict;
    if (!str_next(&line, ':', &file) || !str_next(&line, ':', &number) ||
        !str_next(&line, ':', name) || !str_next(&line, ':', &verdict) || number.size == 0 ||
        !isdigit((unsigned char)number.data[0]))
        return RESULT_NONE;
    return str_is(verdict, "PASS") || str_starts_with(verdict, STR("PASS ")) ? RESULT_PASS
           : str_is(verdict, "FAIL")                                         ? RESULT_FAIL
           : str_is(verdict, "IGNORE")                                       ? RESULT_SKIP
                                                                             : RESULT_NONE;
}

static Strs words_of(Arena *arena, Str line) {
    Strs words = {0};
    for (size_t at = 0; at < line.size; at++) {
        size_t start = at;
        while (at < line.size && (isalnum((unsigned char)line.data[at]) || line.data[at] == '_'))
            at++;
        if (at > start)
            array_push(arena, &words, str_slice(line, start, at));
    }
    return words;
}

static bool is_number(Str word) {
    return word.size && isdigit((unsigned char)word.data[0]);
}

// The number of tests that a word counts, as in "FAILED: 2" or "2 failed"; else empty.
static Str count_of(Str line, Strs words, size_t index) {
    Str word = words.items[index];
    // "FAILED 0" and "0 tests FAILED", but neither "1 Failures 0 Ignored" nor "FAIL: 0 != 1".
    bool zero_follows = index + 1 < words.count && str_is(words.items[index + 1], "0") &&
                        !is_number(words.items[0]);
    if ((zero_follows && !str_contains_any(line, "!=|==")) ||
        (index > 1 && str_is(words.items[index - 2], "0") &&
         str_is_one_of(words.items[index - 1], "test tests TEST TESTS")))
        return STR("0");
    Str rest = str_trim(str_from(line, (size_t)(word.data - line.data) + word.size));
    if (index + 1 < words.count && is_number(words.items[index + 1]) &&
        (rest.data[0] == ':' || rest.data[0] == '=')) {
        Str number = words.items[index + 1];
        rest = str_trim(str_from(line, (size_t)(number.data - line.data) + number.size));
        if (rest.size == 0 || isalpha((unsigned char)rest.data[0]) || strchr(",;)|", rest.data[0]))
            return number;
    }
    bool follows_number =
        index > 0 && is_number(words.items[index - 1]) &&
        (index == 1 || !str_is_one_of(words.items[index - 2], "test Test case Case"));
    return follows_number ? words.items[index - 1] : STR("");
}

// "OK" is also a word of logs, as in "connection OK".
static bool is_pass(Str line, Strs words, size_t index) {
    return str_is_one_of(words.items[index], "PASS PASSED") ||
           (str_is(words.items[index], "OK") &&
            (index == 0 || str_contains_any(line, "...|test|Test|TEST")));
}

// A summary reports no test of its own, and a failure only when it counts some.
static TestResultKind read_words(Arena *arena, Str line) {
    Strs words = words_of(arena, line);
    TestResultKind kind = RESULT_NONE;
    for (size_t i = 0; i < words.count; i++) {
        Str count = count_of(line, words, i);
        bool is_loud = str_is_one_of(words.items[i], "FAIL FAILED FAILS FAILURE FAILURES");
        bool is_quiet =
            str_is_one_of(words.items[i], "failed Failed failures Failures") ||
            // The summaries of Check, which counts crashes apart, and of Criterion.
            (str_is(words.items[i], "Errors") && str_contains(line, STR("%: Checks: "))) ||
            (str_is(words.items[i], "Failing") && str_contains(line, STR("Synthesis: ")));
        if (count.size ? (is_loud || is_quiet) && !str_is(count, "0") : is_loud)
            return RESULT_FAIL;
        if (count.size == 0 && is_pass(line, words, i))
            kind = RESULT_PASS;
    }
    return kind;
}

// Without the escapes that colour it.
static Str uncoloured(Arena *arena, Str line) {
    if (!str_contains(line, STR("\x1b[")))
        return line;
    Buffer plain = {.arena = arena};
    for (size_t at = 0; at < line.size; at++) {
        if (line.data[at] != '\x1b')
            buffer_add_byte(&plain, line.data[at]);
        else
            while (at < line.size && line.data[at] != 'm')
                at++;
    }
    return buffer_str(&plain);
}

typedef enum { BRACKETS_UNKNOWN, BRACKETS_CMOCKA, BRACKETS_GTEST } Brackets;

typedef struct {
    Arena *arena;
    Transcript transcript;
    Tap tap;
    Brackets brackets;         // whose lines those such as "[  FAILED  ] name" are
    TranscriptFramework asked; // whose report of each test has begun
    Buffer reason;             // why Catch2's present test fails
    bool follows_group;        // the last line said that the set-up of a cmocka group failed
    TestResults unity, unity_skipped, automake_skipped;
    size_t unity_failures; // by its summaries
    bool has_unity_summary, has_automake_summary;
} Reader;

static void note_failure(Reader *reader, Str line) {
    if (reader->transcript.reported_failure.size == 0)
        reader->transcript.reported_failure = line;
}

// Unity's fixtures name a test "TEST(group, name)", and print that line only when it fails.
static TestResultKind take_unity(Reader *reader, Str line) {
    Str name;
    TestResultKind kind = read_unity(line, &name);
    if (kind != RESULT_NONE && !str_contains(name, STR("TEST(")))
        array_push(reader->arena, kind == RESULT_SKIP ? &reader->unity_skipped : &reader->unity,
                   (TestResult){name, .kind = kind, .message = line});
    if (kind != RESULT_NONE || !str_ends_with(line, STR(" Ignored")))
        return kind;
    Strs words = words_of(reader->arena, line);
    if (words.count == 6 && str_is(words.items[1], "Tests") && str_is(words.items[3], "Failures")) {
        size_t failures = strtoul(str_terminated(reader->arena, words.items[2]), NULL, 10);
        reader->has_unity_summary = true;
        reader->unity_failures += failures;
        if (failures)
            note_failure(reader, line);
    }
    return RESULT_NONE;
}

static TestResultKind read_tag(Str tag) {
    return str_is(tag, "OK")        ? RESULT_PASS
           : str_is(tag, "FAILED")  ? RESULT_FAIL
           : str_is(tag, "SKIPPED") ? RESULT_SKIP
                                    : RESULT_NONE;
}

// A test whose set-up fails has only an ERROR line, as has a group just after the failure of its
// own.
static TestResultKind read_cmocka(const Reader *reader, Str tag, Str name) {
    if (str_contains(name, STR(" test(s)")) || str_starts_with(name, STR("GROUP ")))
        return RESULT_NONE;
    if (str_is(tag, "ERROR") && !reader->follows_group && !str_starts_with(name, STR("---")))
        return RESULT_FAIL;
    return read_tag(tag);
}

static void add_result(Reader *reader, Str name, TestResultKind kind, Str line) {
    Transcript *transcript = &reader->transcript;
    array_push(reader->arena, kind == RESULT_SKIP ? &transcript->skipped : &transcript->named,
               (TestResult){name, .kind = kind, .message = line});
    transcript->has_report = true;
    transcript->unfinished = (Str){0};
}

// The result of the test that GoogleTest or utest.h has begun. What the test printed may come first
// in its line, and a parameter or a time after its name.
static TestResultKind take_ending(Reader *reader, Str line) {
    static const char *const tags[] = {[RESULT_PASS] = "[       OK ] ",
                                       [RESULT_FAIL] = "[  FAILED  ] ",
                                       [RESULT_SKIP] = "[  SKIPPED ] "};
    Str name = reader->transcript.unfinished;
    for (TestResultKind kind = RESULT_PASS; name.size && kind <= RESULT_SKIP; kind++) {
        Str result = str_from(line, MIN(str_find(line, str_of(tags[kind])), line.size));
        Str rest = str_from(result, MIN(strlen(tags[kind]), result.size));
        if (!str_starts_with(rest, name) ||
            (rest.size > name.size && !strchr(" ,", rest.data[name.size])))
            continue;
        add_result(reader, name, kind, result);
        if (kind == RESULT_FAIL)
            note_failure(reader, result);
        return kind;
    }
    return RESULT_NONE;
}

// "[       OK ] name". False for any line that is not of such a report.
static bool take_brackets(Reader *reader, Str line, TestResultKind *kind) {
    enum { TAG = 12 };
    if (line.size <= TAG || line.data[0] != '[' || line.data[TAG - 1] != ']')
        return false;
    Str tag = str_trim(str_slice(line, 1, TAG - 1));
    Str name = str_trim(str_from(line, TAG));
    Transcript *transcript = &reader->transcript;
    if (str_is(tag, "==========") && str_contains(name, STR("Running "))) {
        reader->brackets = str_contains(name, STR(" test(s)")) ? BRACKETS_CMOCKA : BRACKETS_GTEST;
        if (reader->brackets == BRACKETS_GTEST)
            transcript->framework =
                str_contains(name, STR(" from ")) ? FRAMEWORK_GTEST : FRAMEWORK_UTEST;
    }
    if (reader->brackets == BRACKETS_GTEST && str_is(tag, "RUN")) {
        transcript->unfinished = name;
        transcript->has_report = true;
    }
    if (reader->brackets == BRACKETS_GTEST && str_is(tag, "DISABLED"))
        add_result(reader, name, RESULT_SKIP, line);
    if (reader->brackets != BRACKETS_CMOCKA)
        return reader->brackets == BRACKETS_GTEST;
    *kind = read_cmocka(reader, tag, name);
    if (*kind != RESULT_NONE)
        add_result(reader, name, *kind, line);
    if (*kind == RESULT_FAIL)
        note_failure(reader, line);
    transcript->has_report = true;
    return true;
}

// What lies between `start` and the next `end`; its data is NULL without `start`.
static Str between(Str line, const char *start, const char *end) {
    size_t at = str_find(line, str_of(start));
    if (at == STR_NOT_FOUND)
        return (Str){0};
    return str_before(str_from(line, at + strlen(start)), end);
}

// The usual output shows which framework it is, and a heading that it reports each test.
static void take_heading(Reader *reader, Str line) {
    TranscriptFramework *framework = &reader->transcript.framework;
    if (str_starts_with(line, STR("Running suite(s): ")))
        *framework = FRAMEWORK_CHECK;
    else if (str_starts_with(line, STR("[====] Synthesis: ")))
        *framework = FRAMEWORK_CRITERION;
    else if (str_starts_with(line, STR("# Criterion v")))
        *framework = reader->asked = FRAMEWORK_CRITERION;
    else if (str_starts_with_any(line, "<Catch2TestRun |<Catch name="))
        *framework = reader->asked = FRAMEWORK_CATCH2;
    else if ((str_starts_with(line, STR("All tests passed (")) &&
              str_ends_with(line, STR(" test cases)"))) ||
             (str_starts_with(line, STR("test cases: ")) &&
              !str_starts_with(line, STR("test cases: 1 |"))))
        *framework = FRAMEWORK_CATCH2;
}

// Check's TAP, which has no heading: "ok 1 - file.c:case:name: Passed"
static TestResultKind take_check(Reader *reader, Str line) {
    bool is_ok = str_starts_with(line, STR("ok "));
    Str rest = line;
    Str name;
    if (reader->transcript.framework != FRAMEWORK_CHECK ||
        (!is_ok && !str_starts_with(line, STR("not ok "))))
        return RESULT_NONE;
    for (size_t field = 0; field < 3; field++)
        if (!str_next(&rest, ':', &name))
            return RESULT_NONE;
    // The failure of a fixture is reported in the same way.
    if (!str_is_one_of(name, "unchecked_setup unchecked_teardown"))
        add_result(reader, name, is_ok ? RESULT_PASS : RESULT_FAIL, line);
    return is_ok ? RESULT_PASS : RESULT_FAIL;
}

// Criterion's TAP: "ok - suite::name  (0.00s)"
static TestResultKind take_criterion(Reader *reader, Str line) {
    bool is_ok = str_starts_with(line, STR("ok - "));
    if (!is_ok && !str_starts_with(line, STR("not ok - ")))
        return RESULT_NONE;
    TestResultKind kind = !is_ok                              ? RESULT_FAIL
                          : str_contains(line, STR("# SKIP")) ? RESULT_SKIP
                                                              : RESULT_PASS;
    add_result(reader, between(line, "ok - ", " "), kind, line);
    return kind;
}

// &amp; comes last, so that what it gives is not read again.
static Str unescaped(Arena *arena, Str xml) {
    static const char *const entities[][2] = {
        {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}};
    for (size_t i = 0; i < COUNT_OF(entities); i++)
        xml = str_replace(arena, xml, str_of(entities[i][0]), str_of(entities[i][1]));
    return xml;
}

// Catch2's XML has an element in each line. It is no document for a parser: what C code prints is
// mixed into it, and a crash cuts it off.
static TestResultKind take_catch2(Reader *reader, Str line) {
    Transcript *transcript = &reader->transcript;
    Buffer *reason = &reader->reason;
    Str name = between(line, "<TestCase name=\"", "\"");
    Str success = between(line, "<OverallResult success=\"", "\"");
    if (name.data) {
        transcript->unfinished = unescaped(reader->arena, name);
        transcript->has_report = true;
        *reason = (Buffer){.arena = reader->arena};
    } else if (success.data && transcript->unfinished.size) {
        Str skips = between(line, " skips=\"", "\"");
        TestResultKind kind = !str_is(success, "true")            ? RESULT_FAIL
                              : skips.size && !str_is(skips, "0") ? RESULT_SKIP
                                                                  : RESULT_PASS;
        add_result(reader, transcript->unfinished, kind,
                   reason->size          ? unescaped(reader->arena, buffer_str(reason))
                   : kind == RESULT_FAIL ? STR("failed")
                                         : STR(""));
        return kind;
    } else if (transcript->unfinished.size && reason->size == 0 &&
               str_contains(line, STR("<Expression success=\"false\""))) {
        buffer_format(
            reason, "%.*s:%.*s: %.*s failed", STR_ARG(between(line, " filename=\"", "\"")),
            STR_ARG(between(line, " line=\"", "\"")), STR_ARG(between(line, " type=\"", "\"")));
    }
    return RESULT_NONE;
}

// greatest, when it is verbose: "PASS name: message". What the test printed may come first in its
// line. Otherwise it names only the tests that fail.
static TestResultKind take_greatest(Reader *reader, Str line) {
    static const char *const tags[] = {
        [RESULT_PASS] = "PASS ", [RESULT_FAIL] = "FAIL ", [RESULT_SKIP] = "SKIP "};
    if (str_starts_with(line, STR("Pass: ")) && str_contains(line, STR(", fail: ")))
        reader->transcript.is_cut_short = false;
    for (TestResultKind kind = RESULT_PASS; kind <= RESULT_SKIP; kind++) {
        Str result = str_from(line, MIN(str_find(line, str_of(tags[kind])), line.size));
        Str rest = str_from(result, MIN(strlen(tags[kind]), result.size));
        Str name = str_before(rest, ":");
        Strs words = words_of(reader->arena, name);
        if (name.size < rest.size && words.count == 1 && words.items[0].size == name.size) {
            add_result(reader, name, kind, result);
            return kind;
        }
    }
    return RESULT_NONE;
}

static void take_automake(Reader *reader, Str line) {
    Str name = line;
    Str tag;
    reader->has_automake_summary |= str_starts_with(line, STR("Testsuite summary for "));
    if (str_next(&name, ':', &tag) && str_is_one_of(tag, "SKIP XFAIL") && name.size)
        array_push(reader->arena, &reader->automake_skipped,
                   (TestResult){str_trim(name), .kind = RESULT_SKIP, .message = line});
}

static TestResultKind take_line(Reader *reader, Str whole) {
    Str line = str_trim(whole);
    take_heading(reader, line);
    if (str_starts_with(line, STR("* Suite ")) && str_ends_with(line, STR(":"))) {
        reader->transcript.framework = FRAMEWORK_GREATEST;
        reader->transcript.is_cut_short = true;
    }
    if (reader->transcript.is_cut_short)
        return take_greatest(reader, line);
    if (reader->asked)
        return (reader->asked == FRAMEWORK_CRITERION ? take_criterion : take_catch2)(reader, line);
    TestResultKind kind = take_ending(reader, line);
    if (kind == RESULT_NONE)
        kind = take_check(reader, line);
    if (kind == RESULT_NONE)
        kind = take_unity(reader, line);
    if (kind != RESULT_NONE || take_brackets(reader, line, &kind))
        return kind;
    take_automake(reader, line);
    Tap own = {0};
    if (!tap_read_line(reader->arena, line, &own))
        return read_words(reader->arena, line);
    tap_read_line(reader->arena, whole, &reader->tap);
    return own.failure.size || own.bail_out.size ? RESULT_FAIL
           : own.passes                          ? RESULT_PASS
                                                 : RESULT_NONE;
}

// A program that crashes prints no summary, so there the lines count only if one is a pass.
static void conclude_unity(Reader *reader) {
    size_t failures = 0;
    array_each (result, &reader->unity)
        failures += result->kind == RESULT_FAIL;
    bool is_known = reader->has_unity_summary ? failures <= reader->unity_failures
                                              : failures < reader->unity.count;
    reader->transcript.has_report |= is_known;
    array_append(reader->arena, &reader->transcript.named, reader->unity);
    if (is_known)
        array_append(reader->arena, &reader->transcript.skipped, reader->unity_skipped);
}

static void conclude_tap(Reader *reader) {
    const Tap *tap = &reader->tap;
    if (tap->plans != 1 || (tap->results == 0 && tap->bail_out.size == 0))
        return;
    array_each (line, &tap->skipped)
        array_push(reader->arena, &reader->transcript.skipped,
                   (TestResult){tap_name(*line), .kind = RESULT_SKIP, .message = *line});
    note_failure(reader, tap->failure);
    note_failure(reader, tap->bail_out);
    if (tap->results < tap->planned)
        note_failure(reader, STR("ended before all its tests had run"));
}

Transcript transcript_read(Arena *arena, Str output) {
    Reader reader = {arena};
    Transcript *transcript = &reader.transcript;
    for (Str line; str_next(&output, '\n', &line);) {
        line = uncoloured(arena, line);
        TestResultKind kind = take_line(&reader, line);
        reader.follows_group = str_contains(line, STR("] GROUP "));
        if (kind == RESULT_FAIL && transcript->failures++ == 0)
            transcript->first_failure = str_trim(line);
        transcript->passes += kind == RESULT_PASS;
    }
    conclude_unity(&reader);
    conclude_tap(&reader);
    if (reader.has_automake_summary)
        array_append(arena, &transcript->skipped, reader.automake_skipped);
    return *transcript;
}

bool transcript_names_failure(const Transcript *transcript) {
    array_each (result, &transcript->named)
        if (result->kind == RESULT_FAIL)
            return true;
    return false;
}

const TestResult *transcript_find(const Transcript *transcript, Str name) {
    const TestResult *found = NULL;
    array_each (result, &transcript->named)
        if (str_equal(result->name, name) && (!found || found->kind == RESULT_PASS))
            found = result;
    return found;
}
