// An output is read as words and numbers. What a pattern leaves out of every expected output alike
// is prompts, and a pattern that leaves out anything else could hide a wrong answer.
#include "oracle/prompts.h"

#include "text/regex.h"

#include <assert.h>
#include <ctype.h>

#define NUMBER "-?\\d+(?:\\.\\d+)?"
#define TOKEN NUMBER "|[A-Za-z\\x80-\\xff]+"

enum { LONGEST_OUTPUT = 16 << 10, MOST_ANSWER_WORDS = 12 };

static Strs captures(Arena *arena, const char *pattern, Str text) {
    return str_split(arena, regex_captures(arena, pattern, text), '\n');
}

static bool is_number(Str token) {
    return isdigit((unsigned char)token.data[token.size - 1]);
}

// The same for outputs whose tokens, without those that were captured, are the same set.
static uint64_t hash_of_rest(Arena *arena, Str output, Strs captured) {
    Strs tokens = captures(arena, TOKEN, output);
    size_t last = tokens.count;
    // Both are in order, and an answer follows a prompt that happens to hold the same token.
    for (size_t i = captured.count; i-- > 0;) {
        Strs parts = captures(arena, TOKEN, captured.items[i]);
        for (size_t left = parts.count; left && last; last--) {
            if (str_equal(tokens.items[last - 1], parts.items[left - 1])) {
                tokens.items[last - 1].size = 0;
                left--;
            }
        }
    }
    Map seen = {0};
    uint64_t hash = 0;
    array_each (token, &tokens)
        if (token->size && map_add(arena, &seen, *token))
            hash += str_hash(*token, 0);
    return hash;
}

static bool keeps_answers(Arena *arena, const char *pattern, Cases cases) {
    Map rests = {0};
    Map outputs = {0};
    Map answers = {0};
    array_each (item, &cases) {
        Strs captured = captures(arena, pattern, item->expected);
        if (captured.count == 0)
            return false;
        uint64_t rest = hash_of_rest(arena, item->expected, captured);
        uint64_t answer = 0;
        array_each (capture, &captured)
            answer = str_hash(*capture, answer);
        map_add(arena, &rests, KEY_OF(rest));
        map_add(arena, &answers, KEY_OF(answer));
        // Outputs may also differ in layout or punctuation alone, which no token shows.
        map_add(arena, &outputs, str_trim(item->expected));
    }
    return rests.count == 1 && answers.count == outputs.count;
}

// The words that only some of the outputs have, as in "yes|no". NULL for none, or for too many.
static const char *varying_words(Arena *arena, Cases cases) {
    Map holders = {0};
    Strs words = {0};
    array_each (item, &cases) {
        Map seen = {0};
        Strs tokens = captures(arena, TOKEN, item->expected);
        array_each (token, &tokens)
            if (!is_number(*token) && map_add(arena, &seen, *token) &&
                map_count(arena, &holders, *token) == 0)
                array_push(arena, &words, *token);
    }
    Buffer choice = {.arena = arena};
    size_t count = 0;
    array_each (word, &words)
        if (map_count(arena, &holders, *word) < cases.count)
            buffer_format(&choice, "%s%.*s", count++ ? "|" : "", STR_ARG(*word));
    return count && count <= MOST_ANSWER_WORDS ? buffer_str(&choice).data : NULL;
}

// A number by the word after or before it. Prompts come first, so the last numbers are tried.
static void add_anchored(Arena *arena, Str output, Strings *patterns) {
    enum { MOST_NUMBERS = 3 };
    Strs tokens = captures(arena, TOKEN, output);
    for (size_t i = tokens.count, tried = 0; i-- > 0 && tried < MOST_NUMBERS;) {
        if (!is_number(tokens.items[i]))
            continue;
        tried++;
        if (i + 1 < tokens.count && !is_number(tokens.items[i + 1]))
            array_push(arena, patterns,
                       format(arena, "(" NUMBER ") +%.*s", STR_ARG(tokens.items[i + 1])));
        if (i > 0 && !is_number(tokens.items[i - 1]))
            array_push(arena, patterns,
                       format(arena, "%.*s[ :=]+(" NUMBER ")", STR_ARG(tokens.items[i - 1])));
    }
}

Strings prompts_patterns(Arena *arena, Cases cases) {
    Strings tried = {0};
    Strings patterns = {0};
    array_each (item, &cases)
        if (item->expected.size > LONGEST_OUTPUT)
            return patterns;
    if (cases.count < 2)
        return patterns;
    const char *words = varying_words(arena, cases);
    array_push(arena, &tried, "(" NUMBER ")\\D*\\z");
    array_push(arena, &tried, NUMBER);
    add_anchored(arena, cases.items[0].expected, &tried);
    if (words) {
        array_push(arena, &tried, format(arena, "\\b(?:%s)\\b", words));
        array_push(arena, &tried, format(arena, NUMBER "|\\b(?:%s)\\b", words));
    }
    array_push(arena, &tried, "(\\w+)\\W*\\z");
    array_push(arena, &tried, "([^\\s>:?=][^\\n>:?=]*?)\\s*\\z");
    Arena *scratch = arena_new();
    array_each (pattern, &tried) {
        if (keeps_answers(scratch, *pattern, cases))
            array_push(arena, &patterns, *pattern);
        arena_reset(scratch);
    }
    arena_free(scratch);
    return patterns;
}

static size_t first_case(const Suite *suite) {
    return suite->probes.count - suite->oracles.count;
}

static size_t count_passed(Arena *arena, const Session *session, const char *pattern) {
    Suite suite = *session_suite(session);
    const Error *error =
        comparer_open(arena, session_config(session)->compare, pattern, &suite.comparer);
    assert(!error);
    size_t passed = 0;
    for (size_t i = 0; i < suite.cases.count; i++) {
        Oracle oracle = suite.oracles.items[i];
        oracle.normalised = suite_normalise(&suite, arena, oracle.item->expected);
        const Outcome *outcome = session_outcome(session, first_case(&suite) + i);
        passed += suite_judge_oracle(&suite, arena, &oracle, outcome).verdict == VERDICT_PASS;
    }
    return passed;
}

const char *prompts_suggest_extract(Arena *arena, const Session *session, size_t *passed) {
    const Config *config = session_config(session);
    Cases cases = session_suite(session)->cases;
    *passed = 0;
    if (config->extract || config->function_name)
        return NULL;
    for (size_t i = 0; i < cases.count; i++)
        if (!session_was_failing(session, first_case(session_suite(session)) + i))
            return NULL;
    const char *best = NULL;
    Strings patterns = prompts_patterns(arena, cases);
    array_each (pattern, &patterns) {
        size_t count = count_passed(arena, session, *pattern);
        if (count > *passed && 2 * count >= cases.count) {
            best = *pattern;
            *passed = count;
        }
    }
    return best;
}
