// What a bug in darn looks like to its user.
#pragma once

// From now on a failed assertion or a crash prints a short message and exits with status 70. Under
// a sanitizer it does nothing, as the sanitizer's own report says more.
void crash_catch(void);
