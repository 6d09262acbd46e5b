// Text for a person to read, built up line by line.
#pragma once

#include "base/str.h"

// Start one as `Page page = {{.arena = arena}, colour}`.
typedef struct {
    Buffer text;
    bool colour;
} Page;

typedef enum { INK_PLAIN, INK_BOLD, INK_FAINT, INK_RED, INK_GREEN, INK_YELLOW } PageInk;

// Appends text. Every control character in it but a tab or a line end is escaped, so no escape
// sequence can reach a page except through `ink`, the style.
PRINTF_LIKE(3) void page_add(Page *page, PageInk ink, const char *pattern, ...);
// Appends a line with `label` in the margin. Further lines of the text are indented to match.
PRINTF_LIKE(4) void page_line(Page *page, PageInk ink, const char *label, const char *pattern, ...);

// Appends an empty line and a bold one.
void page_heading(Page *page, const char *heading);

// A name or path of the user's, kept to one line.
const char *page_name(const Page *page, const char *name);
// As in "1 case" and "3,120 candidates".
const char *page_count(const Page *page, uint64_t count, const char *noun);
// The first few names, as in "a, b, c and 4 more".
const char *page_names(const Page *page, Strings names);
