// darn's side of the protocol in wire.h.
#pragma once

#include "run/lane.h"

Str message_request(Arena *arena, const Trial *trial, uint32_t flags);

// Whether the header's sizes add up. A wrong candidate can make a worker say anything.
bool message_is_sound(const WireReply *reply, const Trial *trial);
// The outcome points into `body`, which is aligned and holds `reply->size` bytes. Sites that the
// build lacks are dropped from it, and a value of no known kind becomes WIRE_UNKNOWN.
Outcome message_outcome(Arena *arena, const WireReply *reply, char *body, const Trial *trial);
