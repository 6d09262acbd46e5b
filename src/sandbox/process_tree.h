// The descendants of a process, as /proc shows them. Nothing here allocates.
#pragma once

#include "base/str.h"

#include <sys/types.h>

// Returns whether to go on.
typedef bool FamilyVisit(void *context, pid_t process);

// False on a kernel that does not list a process's children.
bool family_is_known(void);
// Both return false once a visit has.
bool family_visit_children(pid_t parent, FamilyVisit *visit, void *context);
// Visits `head` too. A line of descent that only a runaway has also gives false.
bool family_visit(pid_t head, FamilyVisit *visit, void *context);
