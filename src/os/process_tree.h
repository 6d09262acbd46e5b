// The descendants of a process, as /proc shows them. Nothing here allocates.
#pragma once

#include "base/str.h"

#include <sys/types.h>

// Returns whether to go on.
typedef bool ProcessVisit(void *context, pid_t process);

// False on a kernel that does not list a process's children.
bool process_tree_is_known(void);
// Returns false as soon as a visit does.
bool process_visit_children(pid_t parent, ProcessVisit *visit, void *context);
// Visits `head` and its descendants. Returns false as soon as a visit does, or when they nest so
// deeply that a process must be forking without end.
bool process_tree_visit(pid_t head, ProcessVisit *visit, void *context);
