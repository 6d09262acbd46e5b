// The values of SMT-LIB's terms.
#include "explain/isla/evaluate.h"
#include "explain/isla/value.h"

enum { WIDEST_PERIOD = 64 };

static IslaValue of_number(IslaInteger number) {
    return (IslaValue){.number = number};
}

static IslaValue of_text(Str text) {
    return (IslaValue){.text = text};
}

static IslaValue variable_value(const IslaEvaluator *eval, const IslaVariable *variable) {
    if (variable->rule)
        return of_text(eval->places.items[eval->slots[variable->slot]].tree->text);
    size_t depth = variable->binder->numeric_depth;
    IslaValue value = of_text(integer_write(eval->cache->atom, eval->numeric[depth]->present));
    value.slopes[depth] = 1;
    return value;
}

static IslaValue arithmetic(IslaEvaluator *eval, IslaOperation operation, IslaValue a,
                            IslaValue b) {
    IslaValue result = {0};
    result.is_undefined = !integer_apply(operation, a.number, b.number, &result.number);
    for (size_t i = 0; i < MOST_NUMERIC && !result.is_undefined; i++) {
        double da = a.slopes[i];
        double db = b.slopes[i];
        result.slopes[i] = operation == IS_ADD        ? da + db
                           : operation == IS_SUBTRACT ? da - db
                           : operation == IS_MULTIPLY
                               ? da * (double)b.number + db * (double)a.number
                           : operation == IS_DIV ? da / (double)b.number
                                                 : da;
        // A remainder repeats, so one whole period shows all that it can do.
        for (IslaInteger step = 1;
             operation == IS_MOD && da != 0 && step < MIN(b.number, WIDEST_PERIOD); step += 3)
            isla_suggest(eval, i, eval->numeric[i]->present + step);
    }
    return result;
}

static uint32_t loop_bound(IslaInteger number) {
    return (uint32_t)MAX(0, MIN(number, REGULAR_UNBOUNDED - 1));
}

static const Regular *regular_of(Regulars *regulars, IslaOperation operation,
                                 const IslaValue *values, size_t count) {
    const Regular *nothing = regular_range(regulars, 1, 0);
    const Regular *last = count ? values[count - 1].regular : NULL;
    switch (operation) {
    case IS_TO_RE: return regular_text(regulars, values[0].text);
    case IS_RE_NONE: return nothing;
    case IS_RE_ALL: return regular_complement(regulars, nothing);
    case IS_RE_ANY: return regular_range(regulars, 0, UINT32_MAX);
    case IS_RE_RANGE: {
        IslaInteger low = string_code(values[0].text);
        IslaInteger high = string_code(values[1].text);
        return MIN(low, high) < 0 ? nothing
                                  : regular_range(regulars, (uint32_t)low, (uint32_t)high);
    }
    case IS_RE_DIFF:
        return regular_inter(regulars, values[0].regular, regular_complement(regulars, last));
    case IS_RE_COMP: return regular_complement(regulars, last);
    case IS_RE_STAR: return regular_loop(regulars, last, 0, REGULAR_UNBOUNDED);
    case IS_RE_PLUS: return regular_loop(regulars, last, 1, REGULAR_UNBOUNDED);
    case IS_RE_OPT: return regular_loop(regulars, last, 0, 1);
    case IS_RE_LOOP:
        return regular_loop(regulars, values[0].regular, loop_bound(values[1].number),
                            loop_bound(values[2].number));
    default: break;
    }
    for (size_t i = count; i-- > 1;)
        last = (operation == IS_RE_CONCAT  ? regular_concat
                : operation == IS_RE_UNION ? regular_union
                                           : regular_inter)(regulars, values[i - 1].regular, last);
    return last;
}

static IslaValue concatenation(Arena *arena, const IslaValue *values, size_t count) {
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        buffer_add(&text, values[i].text);
    return of_text(buffer_str(&text));
}

static IslaValue apply(IslaEvaluator *eval, IslaOperation operation, const IslaValue *values,
                       size_t count) {
    Arena *arena = eval->cache->atom;
    IslaValue first = count ? values[0] : (IslaValue){0};
    switch (operation) {
    case IS_ADD ... IS_MOD: return arithmetic(eval, operation, first, values[1]);
    case IS_ABS:
        return first.number < 0 ? arithmetic(eval, IS_SUBTRACT, of_number(0), first) : first;
    case IS_LENGTH: return of_number((IslaInteger)string_length(first.text));
    case IS_TO_INT: first.is_undefined = !integer_read(first.text, &first.number); return first;
    case IS_TO_CODE: return of_number(string_code(first.text));
    case IS_INDEX_OF: return of_number(string_index(first.text, values[1].text, values[2].number));
    case IS_CONCAT: return concatenation(arena, values, count);
    case IS_AT: return of_text(string_part(first.text, values[1].number, 1));
    case IS_SUBSTRING: return of_text(string_part(first.text, values[1].number, values[2].number));
    case IS_REPLACE:
    case IS_REPLACE_ALL:
        return of_text(string_replace(arena, first.text, values[1].text, values[2].text,
                                      operation == IS_REPLACE_ALL));
    case IS_FROM_INT:
        first.text = first.number < 0 ? STR("") : integer_write(arena, first.number);
        return first;
    case IS_FROM_CODE: return of_text(string_of_code(arena, first.number));
    default:
        return (IslaValue){.regular = regular_of(&eval->cache->regulars, operation, values, count)};
    }
}

// An integer variable that is a position in a string may be any of them.
static void suggest_positions(IslaEvaluator *eval, const IslaValue *values, size_t count) {
    for (size_t i = 1; i < count; i++)
        for (size_t depth = 0; depth < MOST_NUMERIC; depth++)
            for (size_t at = 0; values[i].slopes[depth] != 0 && at <= values[0].text.size; at += 3)
                isla_suggest(eval, depth, (IslaInteger)at + 1);
}

static IslaValue call_value(IslaEvaluator *eval, const IslaClause *clause) {
    size_t count = clause->kids.count;
    IslaValue *values = NEW_ARRAY(eval->cache->atom, IslaValue, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = isla_value(eval, clause->kids.items[i]);
        if (values[i].is_undefined)
            return values[i];
    }
    if (clause->operation == IS_AT || clause->operation == IS_SUBSTRING)
        suggest_positions(eval, values, count);
    return apply(eval, clause->operation, values, count);
}

// Evaluating the test frees the values of the present atom, so it gets memory of its own.
static IslaValue choice_value(IslaEvaluator *eval, const IslaClause *clause) {
    Arena *outer = eval->cache->atom;
    bool wants_false = eval->wants_false;
    eval->cache->atom = arena_new();
    eval->wants_false = false;
    bool holds = isla_distance(eval, clause->kids.items[0], true) == 0;
    arena_free(eval->cache->atom);
    eval->cache->atom = outer;
    eval->wants_false = wants_false;
    return isla_value(eval, clause->kids.items[holds ? 1 : 2]);
}

IslaValue isla_value(IslaEvaluator *eval, const IslaClause *clause) {
    switch (clause->operation) {
    case IS_NUMBER: return of_number(clause->number);
    case IS_STRING: return of_text(clause->text);
    case IS_VARIABLE: return variable_value(eval, clause->variable);
    case IS_ITE: return choice_value(eval, clause);
    default: break;
    }
    if (clause->sort != SORT_REGEX || clause->has_variable)
        return call_value(eval, clause);
    IslaCache *cache = eval->cache;
    IslaValue value = {.regular = map_get(&cache->constants, KEY_OF(clause))};
    if (!value.regular) {
        value = call_value(eval, clause);
        map_put(cache->regulars.arena, &cache->constants, KEY_OF(clause), value.regular);
    }
    return value;
}
