#include "engine/live/focus.h"

#include "text/diff.h"

static void touch(const Unit *unit, Splice splice, bool *touched) {
    Str text = str_trim(span_text(unit->source.bytes, splice.span));
    uint32_t start =
        text.size ? (uint32_t)(text.data - unit->source.bytes.data) : splice.span.start;
    Span span = {start, start + (uint32_t)text.size};
    size_t holder = SIZE_MAX;
    size_t next = 0;
    bool starts_with_statement = false;
    for (; next < unit->marked.count; next++) {
        Span own = unit->marked.items[next]->span;
        if (own.start >= span.end && own.start > span.start)
            break;
        starts_with_statement |= own.start == span.start;
        touched[next] |= own.start >= span.start;
        holder = own.start < span.start && span.start <= own.end ? next : holder;
    }
    if (holder != SIZE_MAX && !starts_with_statement)
        touched[holder] = true;
    if (text.size || !str_contains(splice.text, STR("\n")))
        return;
    if (next > 0)
        touched[next - 1] = true;
    if (next < unit->marked.count)
        touched[next] = true;
}

bool *focus_touched(Arena *arena, const Unit *unit, Str other) {
    bool *touched = NEW_ARRAY(arena, bool, unit->marked.count);
    Splices splices = diff_token_splices(arena, unit->source.bytes, other.data ? other : STR(""));
    array_each (splice, &splices)
        touch(unit, *splice, touched);
    return touched;
}

static DefinitionChanges suspects_of(Arena *arena, const LiveDocument *document) {
    return document->good == document->now
               ? (DefinitionChanges){0}
               : outline_changes(arena, &document->good->outline, &document->now->outline);
}

bool focus_is_on(Arena *arena, const LiveDocument *document) {
    return suspects_of(arena, document).count > 0;
}

static bool add_focus(Arena *arena, const Outline *good, const Outline *now, const Unit *unit,
                      FocusList *focus) {
    DefinitionChanges changes =
        good == now ? (DefinitionChanges){0} : outline_changes(arena, good, now);
    const bool *touched = changes.count ? focus_touched(arena, unit, good->source.bytes) : NULL;
    bool *is_changed = NEW_ARRAY(arena, bool, now->definitions.count);
    array_each (change, &changes)
        if (change->after)
            is_changed[change->after - now->definitions.items] = true;
    for (size_t i = 0; i < unit->marked.count; i++) {
        const Definition *own = touched ? outline_at(now, unit->marked.items[i]->span.start) : NULL;
        array_push(arena, focus,
                   !own || !is_changed[own - now->definitions.items] ? FOCUS_NONE
                   : touched[i]                                      ? FOCUS_STATEMENT
                                                                     : FOCUS_FUNCTION);
    }
    return changes.count > 0;
}

bool focus_add(Arena *arena, const LiveDocument *document, const Unit *unit, FocusList *focus) {
    return add_focus(arena, &document->good->outline, &document->now->outline, unit, focus);
}

bool focus_add_since(Arena *arena, Str before, const Unit *unit, FocusList *focus) {
    Outline now = {0};
    if (str_equal(before, unit->source.bytes))
        return add_focus(arena, &now, &now, unit, focus);
    Outline good = outline_of(arena, (Source){unit->source.path, before});
    now = outline_of(arena, unit->source);
    return add_focus(arena, &good, &now, unit, focus);
}
