#include "report/html/markup.h"

#include "report/printable.h"
#include "text/encoding.h"

#include <assert.h>
#include <string.h>

void html_text(Buffer *out, Str text) {
    Arena *scratch = arena_new();
    for (const char *at = printable_lines(scratch, encoding_to_utf8(scratch, text)); *at; at++)
        if (strchr("&<>\"'", *at))
            buffer_format(out, "&#%d;", *at);
        else
            buffer_add_byte(out, *at);
    arena_free(scratch);
}

void html_fill(Buffer *out, const char *markup, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *gap = strstr(markup, "{}");
        assert(gap);
        buffer_add_bytes(out, markup, (size_t)(gap - markup));
        html_text(out, str_of(texts[i] ? texts[i] : ""));
        markup = gap + 2;
    }
    assert(!strstr(markup, "{}"));
    buffer_add_string(out, markup);
}

const char *html_number(const Buffer *out, size_t number) {
    return format(out->arena, "%zu", number);
}

const char *html_tone(DigestTone tone) {
    static const char *const names[] = {[TONE_PLAIN] = "plain",
                                        [TONE_GOOD] = "good",
                                        [TONE_DOUBTFUL] = "doubtful",
                                        [TONE_BAD] = "bad"};
    return names[tone];
}
