// What both of Linux's back ends do first.
#pragma once

#include "sandbox/box_private.h"

// Starts the box's init process with the strongest confinement that the kernel allows, and notes
// that in its Confinement. Does nothing when the process runs already. A box that is like another
// gets the same namespaces, and is left starting.
MUST_CHECK Error *linux_start(Box *box, Arena *arena, const BoxOptions *options);
// As BoxBackend.restart.
MUST_CHECK Error *linux_restart(Box *box, Arena *arena);
