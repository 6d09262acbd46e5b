// The input is what a test or a program printed, and goes to each reader of that.
#include "fuzz/fuzz.h"
#include "oracle/compare.h"
#include "report/printable.h"
#include "run/exception.h"
#include "run/results/transcript.h"
#include "text/encoding.h"

static void check_transcript(Arena *arena, Str output) {
    Transcript transcript = transcript_read(arena, output);
    assert(transcript.named.count <= transcript.passes + transcript.failures);
    assert((transcript.failures > 0) == (transcript.first_failure.size > 0));
    array_each (result, &transcript.named) {
        const TestResult *found = transcript_find(&transcript, result->name);
        assert(found && (result->kind == RESULT_PASS || found->kind == RESULT_FAIL));
    }
}

static void check_exception(Arena *arena, Str errors) {
    Outcome outcome = {ENDING_EXIT, 1, .errors = errors};
    Exception exception = exception_of(arena, &outcome);
    assert(exception.complaint.size <= errors.size);
    assert(exception.type.size || !exception_stops_loading(arena, &(Config){0}, &outcome));
}

static void check_comparing(Arena *arena, Str output) {
    static const CompareMode modes[] = {COMPARE_LINES, COMPARE_TOKENS};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        Comparer *comparer;
        const Error *error = comparer_open(arena, modes[i], NULL, &comparer);
        assert(!error);
        Str normalised = comparer_normalise(comparer, arena, output);
        double distance = comparer_distance(arena, normalised, output);
        assert(distance <= 1 && (str_equal(normalised, output) ? distance == 0 : distance > 0));
    }
    Value value;
    if (!value_parse(arena, output, &value))
        return;
    Str canonical = value_canonical(arena, &value);
    assert(value_parse(arena, canonical, &value));
    assert(str_equal(canonical, value_canonical(arena, &value)));
}

static void check_printing(Arena *arena, Str output) {
    Str shown = str_of(printable_lines(arena, output));
    uint32_t code;
    for (size_t size; (size = utf8_decode(shown, &code)); shown = str_from(shown, size))
        assert(code == '\n' || code == '\t' || !utf8_is_control(code));
    assert(shown.size == 0);
}

void fuzz_one(Arena *arena, Str input) {
    check_transcript(arena, input);
    check_exception(arena, input);
    check_comparing(arena, input);
    check_printing(arena, input);
}
