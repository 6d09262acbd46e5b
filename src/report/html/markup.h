// Writing HTML. Text reaches a page only through html_fill and html_text, which escape it.
#pragma once

#include "report/html.h"

// Appends literal markup, with each "{}" in it replaced by the next text.
#define HTML(out, markup, ...)                                                                     \
    html_fill(out, "" markup, (const char *[]){NULL, __VA_ARGS__} + 1,                             \
              COUNT_OF(((const char *[]){NULL, __VA_ARGS__})) - 1)
void html_fill(Buffer *out, const char *markup, const char *const *texts, size_t count);
// Line ends stay, and other control characters are shown as escapes.
void html_text(Buffer *out, Str text);
const char *html_number(const Buffer *out, size_t number);
// The class of a tone in page.css.
const char *html_tone(DigestTone tone);

// Everything up to the digest's items, and everything after the last section.
void html_begin(Buffer *out, const Digest *digest);
void html_end(Buffer *out);

// A unified diff, with its line numbers.
void html_diff(Buffer *out, Str diff);
// The digest's sources, shaded by suspicion.
void html_sources(Buffer *out, const Digest *digest);
// The anchor of a line that html_sources shows; otherwise NULL.
const char *html_anchor(const Digest *digest, const char *path, uint32_t line);
void html_plot(Buffer *out, const ExplainAccount *account);
