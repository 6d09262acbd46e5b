// The parts of an output that vary between runs of one version, such as timestamps and addresses.
// An output is read as words, and a word such as 12:30:05.2 or /tmp/x_1 varies as a whole.
#pragma once

#include "base/map.h"
#include "oracle/behaviour.h"

typedef enum {
    NOISE_SAME, // they differ at most in words that vary anyway
    NOISE_DIFFERS,
    NOISE_UNSTEADY, // the old version ends in several ways, so the input is no evidence
} NoiseVerdict;

// Compares `old` with `new`, in the light of `again`, a second run of the old version.
NoiseVerdict noise_judge(Arena *arena, const Behaviour *old, const Behaviour *again,
                         const Behaviour *new);
// Whether the two could be one behaviour with another process's id or addresses in its output.
bool noise_may_be_process(const Behaviour *old, const Behaviour *new);
// Whether the first word in which they differ has as many digits as an address does.
bool noise_may_be_address(const Behaviour *old, const Behaviour *new);

// Words that stay the same within a process, and so have to be known by what comes before them. A
// zeroed one masks nothing.
typedef struct {
    Map places;
} NoiseMasks;

// Learns from the outputs of one version in two processes.
void noise_learn(Arena *arena, NoiseMasks *masks, Str first, Str second);
// The output with a star for each word that is masked.
Str noise_apply(const NoiseMasks *masks, Arena *arena, Str output);
