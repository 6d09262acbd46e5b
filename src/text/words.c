#include "text/words.h"

#include <string.h>

bool words_split(Arena *arena, const char *text, Strings *words) {
    bool is_plain = true;
    while (text && *(text += strspn(text, " \t\n"))) {
        Buffer word = {.arena = arena};
        for (char quote = 0; *text && (quote || !strchr(" \t\n", *text)); text++) {
            bool escapes =
                *text == '\\' && text[1] && quote != '\'' && (!quote || strchr("\"\\", text[1]));
            is_plain &= quote == '\'' || !strchr(quote ? "$`" : "$`;&|<>()", *text);
            if (escapes)
                buffer_add_byte(&word, *++text);
            else if (*text == quote || (!quote && strchr("\"'", *text)))
                quote = (char)(quote ? 0 : *text);
            else
                buffer_add_byte(&word, *text);
        }
        array_push(arena, words, buffer_str(&word).data);
    }
    return is_plain;
}
