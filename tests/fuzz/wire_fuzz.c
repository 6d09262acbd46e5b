// The input is a worker's reply, which a wrong candidate may have written over.
#include "fuzz/fuzz.h"
#include "lang/formula.h"
#include "run/wire_message.h"

#include <string.h>

enum { SITES = 300 };

static void check_outcome(const WireReply *reply, const Outcome *outcome, Str body) {
    assert(outcome->ending <= ENDING_OVERFLOW);
    assert(outcome->exception.size ||
           str_equal(str_slice(body, 0, outcome->printed), outcome->output));
    assert(str_starts_with(str_from(body, outcome->printed), outcome->exception));
    assert(
        str_starts_with(str_from(body, outcome->printed + reply->exception_size), outcome->errors));
    for (size_t i = 0; i < outcome->covered_count; i++)
        assert(outcome->covered[i] < SITES);
    for (size_t i = 0; i < outcome->record.rows * outcome->record.width; i++) {
        WireValue value = outcome->record.values[i];
        double number;
        assert(value.kind <= WIRE_OBJECT);
        assert(!wire_number(value, &number) || wire_truth(value) == (number != 0));
    }
}

void fuzz_one(Arena *arena, Str input) {
    WireReply reply;
    if (input.size < sizeof reply)
        return;
    memcpy(&reply, input.data, sizeof reply);
    Str rest = str_from(input, sizeof reply);
    for (size_t atoms = 0; atoms < 3; atoms++) {
        Trial trial = {.site_count = SITES, .records = atoms > 0, .atoms.count = atoms};
        if (!message_is_sound(&reply, &trial) || reply.size > rest.size)
            continue;
        char *body = arena_copy(arena, rest.data, reply.size);
        Outcome outcome = message_outcome(arena, &reply, body, &trial);
        check_outcome(&reply, &outcome, (Str){body, reply.size});
    }
}
