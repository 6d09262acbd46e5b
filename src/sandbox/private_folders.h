// The folders outside the project in which healthy tests write, and which a box makes its own.
#pragma once

#include "sandbox/hidden_paths.h"

enum { MOST_PRIVATE_FOLDERS = 13 };

// HOME and the XDG folders, those that exist, with no links in their paths.
Strings private_home_folders(Arena *arena);
// Those of them, of /tmp, of /var/tmp and of the target of a linked node_modules that an overlay
// can cover, /tmp first if it is one. None lies beneath another.
Strings private_folders(Arena *arena, const char *root, const Permits *permits,
                        const HiddenPaths *hidden);
// Settings that move those folders beneath `mirror`, as in "HOME=/mirror/home/ada". A folder that
// `allow.writes` names stays.
Strings private_settings(Arena *arena, const char *mirror, const Permits *permits);
