// The ranker. A source of candidates describes an edit by a rule and features, and never says what
// it costs; the functions here price it from the table in weights.def.
#pragma once

#include "lang/type.h"

// The name of a rule or a feature.
typedef enum {
    RANK_NO_WEIGHT,
#define WEIGHT(name, weight) name,
#define IDIOM(name, weight)
#include "repair/rank/weights.def"
#undef WEIGHT
#undef IDIOM
    RANK_FIRST_IDIOM, // the idioms follow; see rank_idiom
} RankWeight;

typedef struct {
    RankWeight name;
    double value;
} RankFeature;

enum { RANK_MAX_FEATURES = 6 };

// What a source says of one edit. Write it as FEATURES(RULE_X) or FEATURES(RULE_X, {FEATURE_Y, 2}).
typedef struct {
    RankFeature items[RANK_MAX_FEATURES];
} RankFeatures;

#define FEATURES(rule, ...) ((RankFeatures){{{(rule), 1}, __VA_ARGS__}})

// A cost, and the features whose weighted sum it is, each named once. A zeroed price is free.
// The features never change, and lie in the arena that was given to the function that made it.
typedef struct {
    double cost;
    const RankFeature *features;
    size_t count;
} RankPrice;

RankPrice rank_price(Arena *arena, RankFeatures features);
// The price of both together.
RankPrice rank_sum(Arena *arena, RankPrice first, RankPrice second);
// The price with one more feature.
RankPrice rank_with(Arena *arena, RankPrice price, RankWeight name, double value);
// The mean of `count` prices, given their sum.
RankPrice rank_mean(Arena *arena, RankPrice sum, size_t count);

// What one unit of a feature costs.
double rank_weight(RankWeight name);
// The rule that a language's table names by a string, which weights.def must list.
RankWeight rank_idiom(const char *name);
// The feature for a value whose type fits its place, but perhaps not exactly.
RankFeature rank_mismatch(TypeMismatch mismatch);
