#include "repair/rank/rank.h"

#include <assert.h>
#include <string.h>

typedef struct {
    const char *name;
    double weight;
} Row;

static const Row table[] = {
    {"", 0},
#define WEIGHT(name, weight) {#name, weight},
#define IDIOM(name, weight)
#include "repair/rank/weights.def"
#undef WEIGHT
#undef IDIOM
#define WEIGHT(name, weight)
#define IDIOM(name, weight) {name, weight},
#include "repair/rank/weights.def" // NOLINT(readability-duplicate-include): the idioms come last
};

double rank_weight(RankWeight name) {
    return table[name].weight;
}

static int by_name(const void *name, const void *row) {
    return strcmp(name, ((const Row *)row)->name);
}

RankWeight rank_idiom(const char *name) {
    const Row *row = bsearch(name, table + RANK_FIRST_IDIOM, COUNT_OF(table) - RANK_FIRST_IDIOM,
                             sizeof *table, by_name);
    assert(row);
    return (RankWeight)(row - table);
}

RankFeature rank_mismatch(TypeMismatch mismatch) {
    static const RankWeight names[] = {
        [MISMATCH_RESIZED] = FEATURE_TYPE_RESIZED,
        [MISMATCH_UNKNOWN] = FEATURE_TYPE_UNKNOWN,
        [MISMATCH_CONVERTED] = FEATURE_TYPE_CONVERTED,
        [MISMATCH_AS_TRUTH] = FEATURE_TYPE_AS_TRUTH,
    };
    assert(mismatch != MISMATCH_TOTAL);
    return (RankFeature){names[mismatch], mismatch != MISMATCH_NONE};
}

RankPrice rank_sum(Arena *arena, RankPrice first, RankPrice second) {
    RankFeature *features = NEW_ARRAY(arena, RankFeature, first.count + second.count);
    size_t count = 0;
    for (; count < first.count; count++)
        features[count] = first.features[count];
    for (const RankFeature *added = second.features; second.count > 0; second.count--, added++) {
        size_t at = 0;
        while (at < count && features[at].name != added->name)
            at++;
        if (at == count)
            features[count++] = *added;
        else
            features[at].value += added->value;
    }
    return (RankPrice){first.cost + second.cost, features, count};
}

RankPrice rank_with(Arena *arena, RankPrice price, RankWeight name, double value) {
    RankPrice added = {rank_weight(name) * value, &(RankFeature){name, value}, value != 0 ? 1 : 0};
    return rank_sum(arena, price, added);
}

RankPrice rank_price(Arena *arena, RankFeatures features) {
    RankPrice price = {.features = features.items};
    for (size_t i = 0; i < RANK_MAX_FEATURES; i++) {
        RankFeature feature = features.items[i];
        price.cost += rank_weight(feature.name) * feature.value;
        if (feature.value != 0)
            features.items[price.count++] = feature;
    }
    return rank_sum(arena, (RankPrice){0}, price);
}

RankPrice rank_mean(Arena *arena, RankPrice sum, size_t count) {
    RankFeature *features = NEW_ARRAY(arena, RankFeature, sum.count);
    for (size_t i = 0; i < sum.count; i++)
        features[i] = (RankFeature){sum.features[i].name, sum.features[i].value / (double)count};
    return (RankPrice){sum.cost / (double)count, features, sum.count};
}
