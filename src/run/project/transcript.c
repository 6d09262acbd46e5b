#include "run/project/transcript.h"

#include <ctype.h>
#include <string.h>

typedef enum { SAYS_NOTHING, SAYS_PASS, SAYS_FAIL, SAYS_SKIP } Saying;

// "file.c:12:name:PASS", or ":FAIL: why"
static Saying read_unity(Str line, Str *name) {
    Str file;
    Str number;
    Str verdict;
    if (!str_next(&line, ':', &file) || !str_next(&line, ':', &number) ||
        !str_next(&line, ':', name) || !str_next(&line, ':', &verdict) || number.size == 0 ||
        !isdigit((unsigned char)number.data[0]))
        return SAYS_NOTHING;
    return str_is(verdict, "PASS") || str_starts_with(verdict, STR("PASS ")) ? SAYS_PASS
           : str_is(verdict, "FAIL")                                         ? SAYS_FAIL
           : str_is(verdict, "IGNORE")                                       ? SAYS_SKIP
                                                                             : SAYS_NOTHING;
}

// "[       OK ] name". Its other lines, the summaries among them, say nothing new. A test whose
// set-up fails has only an ERROR line, as has a group just after the failure of its own.
static Saying read_cmocka(Str line, bool follows_group, Str *name) {
    enum { TAG = 12 };
    if (line.size <= TAG || line.data[0] != '[' || line.data[TAG - 1] != ']')
        return SAYS_NOTHING;
    Str tag = str_trim(str_slice(line, 1, TAG - 1));
    *name = str_trim(str_from(line, TAG));
    if (str_contains(*name, STR(" test(s)")))
        return SAYS_SKIP;
    if (str_is(*name, "GROUP SETUP") || str_is(*name, "GROUP TEARDOWN"))
        return SAYS_NOTHING;
    if (str_is(tag, "ERROR") && !follows_group && !str_starts_with(*name, STR("---")))
        return SAYS_FAIL;
    return str_is(tag, "OK") ? SAYS_PASS : str_is(tag, "FAILED") ? SAYS_FAIL : SAYS_SKIP;
}

// TAP's directives are written in any case.
static bool is_excused(Str line) {
    for (Str before; str_next(&line, '#', &before);) {
        Str rest = str_trim(line);
        if (rest.size >= 4 &&
            (strncasecmp(rest.data, "todo", 4) == 0 || strncasecmp(rest.data, "skip", 4) == 0))
            return true;
    }
    return false;
}

static Saying read_tap(Str line) {
    bool is_failure = str_starts_with(line, STR("not ok"));
    if (!is_failure && !str_starts_with(line, STR("ok ")) && !str_is(line, "ok"))
        return str_starts_with(line, STR("Bail out!")) ? SAYS_FAIL : SAYS_NOTHING;
    return is_failure && !is_excused(line) ? SAYS_FAIL : SAYS_PASS;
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
    if ((zero_follows && !str_contains(line, STR("!=")) && !str_contains(line, STR("=="))) ||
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

// A summary reports no test of its own, and a failure only when it counts some.
static Saying read_words(Arena *arena, Str line) {
    Strs words = words_of(arena, line);
    Saying saying = SAYS_NOTHING;
    for (size_t i = 0; i < words.count; i++) {
        Str count = count_of(line, words, i);
        bool is_loud = str_is_one_of(words.items[i], "FAIL FAILED FAILS FAILURE FAILURES");
        bool is_quiet =
            str_is_one_of(words.items[i], "failed Failed failures Failures") ||
            // The summaries of Check, which counts crashes apart, and of Criterion.
            (str_is(words.items[i], "Errors") && str_contains(line, STR("%: Checks: "))) ||
            (str_is(words.items[i], "Failing") && str_contains(line, STR("Synthesis: ")));
        if (count.size ? (is_loud || is_quiet) && !str_is(count, "0") : is_loud)
            return SAYS_FAIL;
        if (count.size == 0 && str_is_one_of(words.items[i], "PASS PASSED OK"))
            saying = SAYS_PASS;
    }
    return saying;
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

Transcript transcript_read(Arena *arena, Str output) {
    Transcript transcript = {0};
    size_t planned = 0;
    size_t tap_results = 0;
    bool follows_group = false;
    for (Str line, name; str_next(&output, '\n', &line);) {
        line = str_trim(uncoloured(arena, line));
        Saying saying = read_unity(line, &name);
        if (saying == SAYS_NOTHING)
            saying = read_cmocka(line, follows_group, &name);
        follows_group = str_contains(line, STR("] GROUP "));
        if (saying == SAYS_PASS || saying == SAYS_FAIL)
            array_push(arena, &transcript.named, (NamedResult){name, saying == SAYS_PASS, line});
        if (saying == SAYS_NOTHING && (saying = read_tap(line)) != SAYS_NOTHING)
            tap_results++;
        if (saying == SAYS_NOTHING)
            saying = read_words(arena, line);
        if (str_starts_with(line, STR("1..")))
            planned += strtoul(str_terminated(arena, str_from(line, 3)), NULL, 10);
        if (saying == SAYS_FAIL && transcript.failures++ == 0)
            transcript.first_failure = line;
        transcript.passes += saying == SAYS_PASS;
    }
    transcript.is_cut_short = tap_results < planned;
    return transcript;
}

const NamedResult *transcript_find(const Transcript *transcript, Str name) {
    const NamedResult *found = NULL;
    array_each (result, &transcript->named)
        if (str_equal(result->name, name) && (!found || found->passed))
            found = result;
    return found;
}
