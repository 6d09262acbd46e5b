// Shared libraries loaded at run time. They stay loaded.
#pragma once

// NULL when it cannot be loaded.
void *library_open(const char *name);
// NULL when the library lacks the function.
void (*library_function(void *library, const char *name))(void);
