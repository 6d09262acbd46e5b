#include "report/page.h"

#include "report/printable.h"

#include <inttypes.h>

enum { MARGIN = 8, NAMES_SHOWN = 5 };

void page_add(Page *page, PageInk ink, const char *pattern, ...) {
    static const char *const codes[] = {[INK_BOLD] = "1",
                                        [INK_FAINT] = "2",
                                        [INK_RED] = "31",
                                        [INK_GREEN] = "32",
                                        [INK_YELLOW] = "33"};
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = format_list(page->text.arena, pattern, arguments);
    va_end(arguments);
    text = printable_lines(page->text.arena, str_of(text));
    if (page->colour && ink != INK_PLAIN && *text)
        buffer_format(&page->text, "\033[%sm%s\033[0m", codes[ink], text);
    else
        buffer_add_string(&page->text, text);
}

void page_line(Page *page, PageInk ink, const char *label, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    Str text = str_of(format_list(page->text.arena, pattern, arguments));
    va_end(arguments);
    page_add(page, ink, "%s", label);
    int gap = MAX(MARGIN - (int)printable_width(label), 1);
    Str line = STR("");
    str_next(&text, '\n', &line);
    do {
        page_add(page, INK_PLAIN, "%*s%.*s\n", line.size ? gap : 0, "", STR_ARG(line));
        gap = MARGIN;
    } while (str_next(&text, '\n', &line));
}

void page_heading(Page *page, const char *heading) {
    page_add(page, INK_PLAIN, "\n");
    page_add(page, INK_BOLD, "%s", heading);
    page_add(page, INK_PLAIN, "\n");
}

const char *page_name(const Page *page, const char *name) {
    return printable(page->text.arena, str_of(name));
}

static const char *with_commas(Arena *arena, uint64_t number) {
    if (number < 1000)
        return format(arena, "%" PRIu64, number);
    return format(arena, "%s,%03" PRIu64, with_commas(arena, number / 1000), number % 1000);
}

const char *page_count(const Page *page, uint64_t count, const char *noun) {
    Arena *arena = page->text.arena;
    return format(arena, "%s %s%s", with_commas(arena, count), noun, count == 1 ? "" : "s");
}

const char *page_names(const Page *page, Strings names) {
    Strings shown = {0};
    array_each (name, &names)
        array_push(page->text.arena, &shown,
                   shown.count < NAMES_SHOWN ? page_name(page, *name) : *name);
    return strings_summary(page->text.arena, shown, NAMES_SHOWN);
}
