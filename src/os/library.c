#include "os/library.h"

#include <dlfcn.h>
#include <string.h>

void *library_open(const char *name) {
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

void (*library_function(void *library, const char *name))(void) {
    // ISO C has no cast from an object pointer to a function pointer.
    void *address = dlsym(library, name);
    void (*function)(void);
    memcpy((void *)&function, (const void *)&address, sizeof function);
    return function;
}
