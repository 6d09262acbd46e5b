// Escapes do not stop GitHub from linking @names, #numbers and addresses, so every word that is not
// plainly harmless goes into a code span.
#include "report/ci.h"

#include "base/utf8.h"
#include "report/printable.h"

#include <ctype.h>
#include <string.h>

// A comment holds 65,536 characters, and one item may take some 20,000.
enum { ROOM = 40000, LONGEST_TEXT = 400, LONGEST_BLOCK = 6000, MOST_ROWS = 20, MOST_DETAILS = 16 };

const char *markdown_fence(Arena *arena, const char *text, size_t least) {
    size_t size = least;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        size = MAX(size, strspn(at, "`") + 1);
    return memset(NEW_ARRAY(arena, char, size + 1), '`', size);
}

// `text` is printable. In a table, a bar would end the cell even here.
static void add_span(Buffer *out, const char *text, bool in_table) {
    const char *fence = markdown_fence(out->arena, text, 1);
    const char *pad = strchr(text, '`') || *text == ' ' || !*text ? " " : "";
    if (in_table)
        text = str_replace(out->arena, str_of(text), STR("|"), STR("\\|")).data;
    buffer_format(out, "%s%s%s%s%s", fence, pad, text, pad, fence);
}

// Letters and digits, with an apostrophe or a hyphen between letters, a separator between digits,
// and the punctuation of prose around them. A comparison between spaces is no markup either.
static bool is_harmless(Str word) {
    if (str_is_one_of(word, "< > <= >= = == !="))
        return true;
    size_t start = str_starts_with(word, STR("("));
    while (word.size > start && strchr(",.:;)%", word.data[word.size - 1]))
        word.size--;
    for (size_t i = start; i < word.size; i++) {
        bool is_inner = i > start && i + 1 < word.size;
        int next = is_inner ? (uint8_t)word.data[i + 1] : 0;
        if (!isalnum((uint8_t)word.data[i]) && !(strchr("'-", word.data[i]) && isalpha(next)) &&
            !(strchr(",.", word.data[i]) && isdigit(next) && isdigit((uint8_t)word.data[i - 1])))
            return false;
    }
    return word.size > start;
}

static void add_prose(Buffer *out, Str text) {
    Str rest = str_of(printable_within(out->arena, text, LONGEST_TEXT));
    Buffer code = {.arena = out->arena};
    const char *gap = "";
    for (Str word; str_next(&rest, ' ', &word) || code.size; word = (Str){0}) {
        if (word.size && !is_harmless(word)) {
            buffer_format(&code, "%s%.*s", code.size ? " " : "", STR_ARG(word));
            continue;
        }
        if (code.size) {
            buffer_add_string(out, gap);
            add_span(out, buffer_str(&code).data, false);
            code.size = 0;
            gap = " ";
        }
        if (word.size) {
            buffer_format(out, "%s%.*s", gap, STR_ARG(word));
            gap = " ";
        }
    }
}

static void add_block(Buffer *out, const char *language, Str text) {
    const char *lines = printable_lines(out->arena, text_without_newline(text));
    size_t size = utf8_round_down(str_of(lines), LONGEST_BLOCK);
    const char *kept = str_terminated(out->arena, (Str){lines, size});
    const char *fence = markdown_fence(out->arena, kept, 3);
    buffer_format(out, "\n%s%s\n%s\n%s", fence, language, kept, fence);
    buffer_add_string(out, lines[size] ? "\n\nThis is cut short.\n" : "\n");
}

static void add_code(Buffer *out, Str text, bool in_table) {
    add_span(out, printable_within(out->arena, text, LONGEST_TEXT), in_table);
}

static void add_item(Buffer *out, const Digest *digest, const DigestItem *item) {
    buffer_add_string(out, "\n##### ");
    add_prose(out, str_of(item->title));
    buffer_add_string(out, item->path || item->badge ? "\n\n" : "");
    if (item->path)
        add_code(out, str_of(digest_path(digest, digest_place(digest, item))), false);
    if (item->badge)
        buffer_format(out, "%s**%s**", item->path ? " · " : "", item->badge);
    buffer_add_byte(out, '\n');
    if (item->patch)
        add_block(out, "diff", item->patch->diff);
    buffer_add_string(out, item->details.count ? "\n" : "");
    for (size_t i = 0; i < MIN(item->details.count, MOST_DETAILS); i++) {
        const DigestDetail *detail = &item->details.items[i];
        buffer_format(out, "- %s: ", detail->label);
        if (detail->is_code)
            add_code(out, detail->text, false);
        else
            add_prose(out, detail->text);
        buffer_add_byte(out, '\n');
    }
}

static void add_relations(Buffer *out, RelationScores relations) {
    buffer_add_string(out, "\n| Relation | Groups | Violated | Score |\n|---|--:|--:|--:|\n");
    relations.count = MIN(relations.count, MOST_ROWS);
    array_each (relation, &relations) {
        buffer_add_string(out, "| ");
        add_code(out, str_of(relation->name), true);
        buffer_format(out, " | %zu | %zu | %s |\n", relation->groups, relation->violated,
                      relation->groups ? format(out->arena, "%.3f", relation->score) : "");
    }
}

// The best patch is open, and its alternatives are folded away.
static void add_items(Buffer *out, const Digest *digest) {
    const char *section = "";
    for (size_t i = 0; i < digest->items.count; i++) {
        const DigestItem *item = &digest->items.items[i];
        if (out->size > ROOM) {
            buffer_format(out, "\nThere is no room for %zu more.\n", digest->items.count - i);
            return;
        }
        if (strcmp(section, item->section) != 0) {
            buffer_add_string(out, "\n#### ");
            add_prose(out, str_of(section = item->section));
            buffer_add_byte(out, '\n');
        }
        if (item->is_alternative)
            buffer_format(out, "\n<details><summary>Patch %zu</summary>\n", i + 1);
        add_item(out, digest, item);
        buffer_add_string(out, item->is_alternative ? "\n</details>\n" : "");
    }
}

Str markdown_write(const Digest *digest) {
    Buffer out = {.arena = digest->arena};
    buffer_format(&out, "### darn %s: ", digest->command);
    add_prose(&out, str_of(digest->headline));
    buffer_format(&out, "\n\n**%s**", digest->status);
    array_each (figure, &digest->figures)
        buffer_format(&out, " · %s %s", figure->value, figure->label);
    buffer_add_byte(&out, '\n');
    if (digest->error_text)
        add_block(&out, "text", str_of(digest->error_text));
    if (digest->relations && digest->relations->relations.count)
        add_relations(&out, digest->relations->relations);
    for (size_t i = 0; i < MIN(digest->notes.count, MOST_ROWS); i++) {
        buffer_add_string(&out, "\n> Note: ");
        add_prose(&out, str_of(digest->notes.items[i]));
        buffer_add_byte(&out, '\n');
    }
    add_items(&out, digest);
    return buffer_str(&out);
}
