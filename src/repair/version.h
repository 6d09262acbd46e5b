// A version is the project with some edits made as text. The search starts at the unedited one,
// and goes on from each that fixes part of the fault.
#pragma once

#include "repair/edit.h"

// One edit of a version, as splices on the unedited file, so that it can be taken out again.
typedef struct {
    const Source *original;
    Splices splices;
    const char *summary;
    double cost;
    const char *mistake; // see Edit
    bool is_scattered;   // each splice is a place of its own, and not a part of one edit
} VersionStep;

typedef Array(VersionStep) VersionSteps;

typedef struct {
    VersionSteps steps;
    Sources files; // those that differ from the unedited project
    double cost;
} Version;

// The version with one more edit, which was proposed for its own text of `original`, and which
// costs `cost` in its place. NULL when the edit's splices overlap each other.
const Version *version_extend(Arena *arena, const Version *version, const Source *original,
                              const Edit *edit, double cost);
// It keeps the steps. NULL when their splices overlap.
const Version *version_of_steps(Arena *arena, VersionSteps steps);
const Version *version_without(Arena *arena, const Version *version, size_t step);

// The version's text of a file.
Str version_text(const Version *version, const Source *original);
// What it would cost with one more edit, without that edit's own cost.
double version_next_cost(const Version *version);
// Equal for versions with the same text.
uint64_t version_hash(const Version *version);
const char *version_summary(Arena *arena, const Version *version);
