#include "explain/outlook.h"

#include <math.h>

enum {
    FIELD_DEPTH = 3,
    MOST_COMPARED = 14, // numbers or texts that are compared in pairs
    MOST_COMBINED = 4,  // numbers that are added and multiplied
    MOST_MODULI = 12,
    MOST_SIGHTED = 8,
};

typedef struct {
    const Outlook *outlook;
    Arena *arena;
    Say result; // how the subject's result on a part is read, or 0 if it is not
    Phrases features;
    Phrases numbers, texts; // those features that are worth comparing with one another
} Listing;

static void add(Listing *listing, const Phrase *feature) {
    array_push(listing->arena, &listing->features, feature);
}

static const Phrase *add_of(Listing *listing, Say say, const Phrase *a, const Phrase *b) {
    const Phrase *feature = phrase_of(listing->arena, say, a, b);
    add(listing, feature);
    return feature;
}

static const Phrase *nth(Arena *arena, const Kind *kind, const Phrase *within, size_t index) {
    return phrase_make(arena, (Phrase){SAY_NTH, .kind = kind, .number = (double)index}, within,
                       NULL);
}

static void describe(Listing *listing, const Phrase *place, bool is_compared) {
    Arena *arena = listing->arena;
    const Kind *kind = place->kind;
    const Phrase *number = NULL;
    const Phrase *length = NULL;
    if (place->operands.count > 0)
        add_of(listing, SAY_PRESENT, place, NULL);
    if (kind->shape && (kind->shape->is_nullable || kind->shape->kind == SHAPE_UNKNOWN))
        add_of(listing, SAY_NULL, place, NULL);
    if (kind->is_number)
        number = add_of(listing, SAY_VALUE, place, NULL);
    if ((kind->is_text && !kind->is_character) || kind->item)
        length = add_of(listing, SAY_LENGTH, place, NULL);
    // The spelling of a number matters less often than its value, so only the whole one is seen.
    if (kind->is_text && (!kind->is_number || kind->shape || is_compared)) {
        const Phrase *text = add_of(listing, SAY_TEXT, place, NULL);
        if (is_compared && (!kind->is_number || kind->shape))
            array_push(arena, &listing->texts, text);
    }
    if (is_compared && number && !kind->is_boolean)
        array_push(arena, &listing->numbers, number);
    if (is_compared && length && kind->shape)
        array_push(arena, &listing->numbers, length);
    if (listing->result && kind->is_whole && !kind->is_number && !kind->is_character &&
        place->say != SAY_INPUT && (!kind->is_chain || place->say == SAY_NEXT)) {
        add_of(listing, listing->result, place, NULL);
    }
}

static void describe_many(Listing *listing, const Phrase *place, const Kind *kind,
                          bool is_compared) {
    Arena *arena = listing->arena;
    if (!kind->shape && !kind->is_chain) {
        const Phrase *count = phrase_of_kind(arena, SAY_COUNT, kind, place);
        add(listing, count);
        if (is_compared && !kind->is_character)
            array_push(arena, &listing->numbers, count);
    }
    if (kind->is_number && !kind->is_boolean && !kind_is_recursive(kind) && is_compared) {
        const Phrase *sum = phrase_of_kind(arena, SAY_SUM, kind, place);
        add(listing, sum);
        array_push(arena, &listing->numbers, sum);
    }
}

static void describe_fields(Listing *listing, const Phrase *place, size_t depth) {
    const Kind *kind = place->kind;
    if (kind->parent)
        describe(listing, place, true);
    if (depth == 0)
        return;
    array_each (member, &kind->members)
        describe_fields(listing, nth(listing->arena, *member, place, 0), depth - 1);
    if (!kind->item)
        return;
    describe_many(listing, place, kind->item, true);
    describe_fields(listing, nth(listing->arena, kind->item, place, 0), depth - 1);
    describe_fields(listing, phrase_of_kind(listing->arena, SAY_LAST, kind->item, place),
                    depth - 1);
    describe_fields(listing, nth(listing->arena, kind->item, place, 1), 0);
}

// Whether a number lies in another, as its digits do.
static bool is_within_number(const Schema *schema, const Kind *kind) {
    array_each (outer, &schema->kinds)
        if ((*outer)->is_number && *outer != kind && *outer != schema->root &&
            (*outer)->holds[kind->index] && (kind->is_chain || kind->is_character))
            return true;
    return false;
}

// The places of a grammar's kinds in `place`.
static Phrases places_within(Listing *listing, const Phrase *place, bool is_top) {
    const Outlook *outlook = listing->outlook;
    Arena *arena = listing->arena;
    Phrases places = {0};
    array_each (each, &outlook->schema->kinds) {
        const Kind *kind = *each;
        Holds holds = place->kind->holds[kind->index];
        bool is_minor = kind->is_chain || (kind->is_character && holds == HOLDS_MANY);
        if (!holds || !outlook->is_relevant[kind->index] || kind == place->kind)
            continue;
        if (holds == HOLDS_MANY && (is_top || !is_minor))
            describe_many(listing, place, kind, is_top && !is_within_number(outlook->schema, kind));
        // What is the only one in the whole input has been seen there.
        if (!is_top && (is_minor || outlook->schema->root->holds[kind->index] == HOLDS_ONE))
            continue;
        array_push(arena, &places, nth(arena, kind, place, 0));
        if (holds == HOLDS_MANY && !kind_is_recursive(kind))
            array_push(arena, &places, phrase_of_kind(arena, SAY_LAST, kind, place));
        if (holds == HOLDS_MANY && !is_minor && (is_top || place->say == SAY_IT))
            array_push(arena, &places, nth(arena, kind, place, 1));
        if (holds == HOLDS_MANY && !is_minor && is_top && kind->is_number)
            array_push(arena, &places, nth(arena, kind, place, 2));
    }
    return places;
}

static void describe_trees(Listing *listing, const Phrase *base) {
    const Schema *schema = listing->outlook->schema;
    bool is_top = base->say == SAY_INPUT;
    describe(listing, base, !is_top);
    Phrases places = places_within(listing, base, is_top);
    array_each (place, &places)
        describe(listing, *place, !is_within_number(schema, (*place)->kind));
    array_each (place, &places) {
        const Kind *kind = (*place)->kind;
        if (!is_top || kind->is_chain || kind->is_number || (*place)->number > 0)
            continue;
        Phrases inner = places_within(listing, *place, false);
        array_each (deeper, &inner)
            describe(listing, *deeper, false);
    }
}

static int compare_costs(const void *left, const void *right) {
    const Phrase *a = *(const Phrase *const *)left;
    const Phrase *b = *(const Phrase *const *)right;
    return a->cost != b->cost ? ORDER(a->cost, b->cost) : ORDER(a->hash, b->hash);
}

static Phrases plainest(Phrases phrases, size_t most) {
    array_sort(&phrases, compare_costs);
    phrases.capacity = phrases.count = MIN(phrases.count, most);
    return phrases;
}

static void compare_numbers(Listing *listing, const Phrase *a, const Phrase *b) {
    add_of(listing, SAY_MINUS, a, b);
}

static void compare_texts(Listing *listing, const Phrase *a, const Phrase *b) {
    const Kind *first = phrase_operand(a, 0)->kind;
    const Kind *second = phrase_operand(b, 0)->kind;
    if (!first->shape && (first->holds[second->index] || second->holds[first->index]) &&
        first != second)
        return;
    add_of(listing, SAY_SAME, a, b);
    for (Say say = SAY_CONTAINS; (first->shape || a->cost + b->cost < 3) && say <= SAY_ENDS;
         say++) {
        add_of(listing, say, a, b);
        add_of(listing, say, b, a);
    }
}

typedef void Compare(Listing *listing, const Phrase *a, const Phrase *b);

// Each of `own` with each later one, and with each of `others`.
static void compare_all(Listing *listing, Compare *compare, Phrases own, Phrases others) {
    for (size_t i = 0; i < own.count; i++) {
        for (size_t j = i + 1; j < own.count; j++)
            compare(listing, own.items[i], own.items[j]);
        array_each (other, &others)
            compare(listing, own.items[i], *other);
    }
}

static void add_remainders(Listing *listing, const Phrase *number) {
    static const double usual[] = {2, 3, 4, 5, 10, 256};
    Arena *arena = listing->arena;
    Map known = {0};
    Values constants = listing->outlook->constants;
    for (size_t i = 0; i < COUNT_OF(usual) + constants.count && known.count < MOST_MODULI; i++) {
        double modulus = i < COUNT_OF(usual) ? usual[i] : 0;
        if (i >= COUNT_OF(usual))
            value_number(&constants.items[i - COUNT_OF(usual)], &modulus);
        if (modulus >= 2 && modulus == floor(modulus) && map_add(arena, &known, KEY_OF(modulus)))
            add_of(listing, SAY_MODULO, number, phrase_constant(arena, modulus));
    }
    if (number->say == SAY_VALUE && phrase_operand(number, 0)->kind->is_real)
        add_of(listing, SAY_MODULO, number, phrase_constant(arena, 1));
}

static void combine(Listing *listing, Phrases numbers) {
    Arena *arena = listing->arena;
    const Phrase *two = phrase_constant(arena, 2);
    for (size_t i = 0; i < numbers.count; i++)
        for (size_t j = i + 1; j < numbers.count; j++) {
            const Phrase *a = numbers.items[i];
            const Phrase *b = numbers.items[j];
            const Phrase *sum = add_of(listing, SAY_PLUS, a, b);
            add_of(listing, SAY_TIMES, a, b);
            add_of(listing, SAY_MODULO, a, b);
            add_of(listing, SAY_MODULO, b, a);
            add_of(listing, SAY_MODULO, sum, two);
            add_of(listing, SAY_ABSOLUTE, phrase_of(arena, SAY_MINUS, a, b), NULL);
            add_of(listing, SAY_MINUS, phrase_of(arena, SAY_ABSOLUTE, a, NULL),
                   phrase_of(arena, SAY_ABSOLUTE, b, NULL));
            for (size_t k = 0; k < numbers.count; k++) {
                if (k != i && k != j)
                    add_of(listing, SAY_MINUS, sum, numbers.items[k]);
                if (k > j)
                    add_of(listing, SAY_PLUS, sum, numbers.items[k]);
            }
        }
}

static void count_bytes(Listing *listing, const Phrase *text) {
    Str bytes = listing->outlook->bytes;
    Phrases counts = {0};
    for (size_t i = 0; i < MIN(bytes.size, MOST_COMBINED); i++) {
        Phrase draft = {SAY_OCCURRENCES, .text = str_slice(bytes, i, i + 1)};
        array_push(listing->arena, &counts, phrase_make(listing->arena, draft, text, NULL));
        add(listing, array_last(&counts));
        add_of(listing, SAY_MODULO, array_last(&counts), phrase_constant(listing->arena, 2));
    }
    compare_all(listing, compare_numbers, counts, (Phrases){0});
}

static void add_sightings(Listing *listing) {
    Arena *arena = listing->arena;
    Map known = {0};
    Phrases numbers = {0};
    array_each (sample, &listing->outlook->samples)
        array_each (sighting, &(*sample)->comparison->sightings) {
            bool is_text = sighting->value.kind == VALUE_TEXT;
            Phrase draft = {is_text ? SAY_SIGHTED_TEXT : SAY_SIGHTED,
                            .text = str_of(sighting->name)};
            if (known.count >= MOST_SIGHTED || sighting->value.kind > VALUE_TEXT ||
                !map_add(arena, &known, draft.text))
                continue;
            add(listing, phrase_make(arena, draft, NULL, NULL));
            if (is_text)
                continue;
            array_push(arena, &numbers, array_last(&listing->features));
            for (Pick pick = PICK_LOWEST; pick <= PICK_SMALLEST; pick++) {
                draft.number = pick;
                add(listing, phrase_make(arena, draft, NULL, NULL));
            }
        }
    compare_all(listing, compare_numbers, numbers, (Phrases){0});
    array_each (number, &numbers)
        add_remainders(listing, *number);
}

static void describe_from(Listing *listing, const Phrase *base) {
    if (listing->outlook->schema->domain)
        describe_fields(listing, base, FIELD_DEPTH);
    else
        describe_trees(listing, base);
    listing->numbers = plainest(listing->numbers, MOST_COMPARED);
    listing->texts = plainest(listing->texts, MOST_COMPARED / 2);
}

// Where a part is, and what comes after it.
static void describe_setting(Listing *listing, const Phrase *it) {
    const Outlook *outlook = listing->outlook;
    Arena *arena = listing->arena;
    const Kind *kind = it->kind;
    if (kind->shape ? !kind->member : !kind_is_recursive(kind)) {
        array_push(arena, &listing->numbers, add_of(listing, SAY_POSITION, it, NULL));
        if (!kind->is_character)
            add_of(listing, SAY_REPEATS, it, NULL);
        describe(listing, phrase_of_kind(arena, SAY_NEXT, kind, it), true);
    }
    if (!kind->shape)
        add_of(listing, SAY_LEAD, it, NULL);
    array_each (follower, &kind->followers)
        if (*follower != kind && outlook->is_relevant[(*follower)->index] && !(*follower)->is_chain)
            describe(listing, phrase_of_kind(arena, SAY_NEXT, *follower, it), false);
    array_each (outer, &outlook->schema->kinds)
        if (!kind->shape && (*outer)->holds[kind->index] && outlook->is_relevant[(*outer)->index])
            add(listing, phrase_of_kind(arena, SAY_INSIDE, *outer, it));
}

// Results on parts cost runs, and are worth them only if they are numbers, or of few kinds.
static Say result_reading(const Outlook *outlook) {
    Map results = {0};
    size_t returned = 0;
    size_t numbers = 0;
    array_each (sample, &outlook->samples) {
        const Behaviour *side = &(*sample)->comparison->old;
        if (side->kind != BEHAVIOUR_RETURNS)
            continue;
        returned++;
        numbers += value_parse_number(str_trim(side->output), &(Value){0});
        map_add(outlook->arena, &results, side->output);
    }
    if (results.count < 2)
        return 0;
    return numbers > returned / 2 ? SAY_RESULT : results.count < returned / 8 ? SAY_OUTCOME : 0;
}

Phrases outlook_features(const Outlook *outlook, const Kind *kind) {
    Arena *arena = outlook->arena;
    Listing whole = {outlook, arena, outlook->uses_subject ? result_reading(outlook) : 0};
    const Phrase *input = phrase_of_kind(arena, SAY_INPUT, outlook->schema->root, NULL);
    describe_from(&whole, input);
    Listing listing = whole;
    if (kind) {
        const Phrase *it = phrase_of_kind(arena, SAY_IT, kind, NULL);
        listing = (Listing){outlook, arena, whole.result};
        describe_from(&listing, it);
        describe_setting(&listing, it);
    }
    // A part of a tree is compared only with what is near it.
    bool sees_whole = kind && (kind->shape || (kind->is_number && !kind->is_character));
    compare_all(&listing, compare_numbers, listing.numbers,
                sees_whole ? plainest(whole.numbers, MOST_COMBINED + 2) : (Phrases){0});
    compare_all(&listing, compare_texts, listing.texts,
                kind && kind->shape ? plainest(whole.texts, MOST_COMBINED) : (Phrases){0});
    Phrases combined = plainest(listing.numbers, kind ? 2 : MOST_COMBINED);
    array_each (number, &combined) {
        add_remainders(&listing, *number);
        if ((*number)->say == SAY_VALUE || (*number)->say == SAY_SUM)
            add_of(&listing, SAY_ABSOLUTE, *number, NULL);
    }
    if (!kind) {
        combine(&listing, combined);
        for (size_t i = 0; outlook->schema->domain && i < MIN(whole.texts.count, 2); i++)
            count_bytes(&listing, whole.texts.items[i]);
        if (!outlook->schema->domain)
            count_bytes(&listing, phrase_of(arena, SAY_TEXT, input, NULL));
    }
    if (!kind && outlook->uses_subject)
        add_sightings(&listing);
    return plainest(listing.features, MOST_COLUMNS);
}
