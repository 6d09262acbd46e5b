// Myers' O(ND) difference algorithm in linear space. A search from each end finds a point on a
// shortest path, and the parts before and after it are solved in the same way. Lines are first
// numbered by content, and those that only one side has are left out, as they can never be shared.
#include "text/align.h"

#include "base/map.h"

// After this many edits from each end, the search settles for its furthest point.
enum { MOST_EDITS = 1024 };

typedef struct {
    const void *content; // equal for equal lines
    bool *kept;
} AlignedLine;

typedef struct {
    AlignedLine *items;
    ptrdiff_t count;
} Sequence;

typedef struct {
    ptrdiff_t x, y;
} Point;

typedef struct {
    bool backward;   // points then count from the ends of the sequences
    ptrdiff_t edits; // -1 before the first step
    Point furthest;
    ptrdiff_t *reach; // for each diagonal x - y, the greatest x that `edits` edits reach, or -1
} Frontier;

static ptrdiff_t reach_of(const Frontier *frontier, ptrdiff_t diagonal) {
    bool visited = labs(diagonal) <= frontier->edits && (diagonal + frontier->edits) % 2 == 0;
    return visited ? frontier->reach[diagonal] : -1;
}

static bool same_at(Sequence a, Sequence b, Point point, bool backward) {
    if (point.x >= a.count || point.y >= b.count)
        return false;
    if (backward)
        point = (Point){a.count - 1 - point.x, b.count - 1 - point.y};
    return a.items[point.x].content == b.items[point.y].content;
}

// Allows one more edit. True when the two searches meet, which they do at `frontier->furthest`.
static bool advance(Frontier *frontier, const Frontier *other, Sequence a, Sequence b) {
    ptrdiff_t edits = frontier->edits + 1;
    for (ptrdiff_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
        ptrdiff_t above = reach_of(frontier, diagonal + 1);
        ptrdiff_t left = reach_of(frontier, diagonal - 1);
        ptrdiff_t x = edits == 0 ? 0 : above - diagonal <= b.count ? above : -1;
        if (left >= 0 && left < a.count)
            x = MAX(x, left + 1);
        while (x >= 0 && same_at(a, b, (Point){x, x - diagonal}, frontier->backward))
            x++;
        frontier->reach[diagonal] = x;
        if (x < 0)
            continue;
        ptrdiff_t opposite = reach_of(other, a.count - b.count - diagonal);
        bool met = opposite >= 0 && x + opposite >= a.count;
        if (met || 2 * x - diagonal > frontier->furthest.x + frontier->furthest.y)
            frontier->furthest = (Point){x, x - diagonal};
        if (met)
            return true;
    }
    frontier->edits = edits;
    return false;
}

// `reach` has room for both searches.
static Point find_middle(ptrdiff_t *reach, Sequence a, Sequence b) {
    Frontier forward = {.edits = -1};
    Frontier backward = {.backward = true, .edits = -1};
    forward.reach = reach + MOST_EDITS;
    backward.reach = forward.reach + MOST_EDITS + 1 + MOST_EDITS;
    while (forward.edits < MOST_EDITS && !advance(&forward, &backward, a, b))
        if (advance(&backward, &forward, a, b))
            return (Point){a.count - backward.furthest.x, b.count - backward.furthest.y};
    return forward.furthest;
}

static Sequence sequence_from(Sequence sequence, ptrdiff_t start) {
    return (Sequence){sequence.items + start, sequence.count - start};
}

static void keep_shared(ptrdiff_t *reach, Sequence a, Sequence b) {
    while (true) {
        for (; same_at(a, b, (Point){0}, false); a = sequence_from(a, 1), b = sequence_from(b, 1))
            *a.items->kept = *b.items->kept = true;
        for (; same_at(a, b, (Point){0}, true); a.count--, b.count--)
            *a.items[a.count - 1].kept = *b.items[b.count - 1].kept = true;
        if (a.count == 0 || b.count == 0)
            return;
        Point middle = find_middle(reach, a, b);
        keep_shared(reach, (Sequence){a.items, middle.x}, (Sequence){b.items, middle.y});
        a = sequence_from(a, middle.x);
        b = sequence_from(b, middle.y);
    }
}

// The lines that `shared` holds.
static Sequence number_lines(Arena *arena, const Map *shared, Strs lines, bool *kept) {
    Sequence sequence = {NEW_ARRAY(arena, AlignedLine, lines.count), 0};
    for (size_t i = 0; i < lines.count; i++) {
        const void *content = map_get(shared, lines.items[i]);
        if (!content)
            continue;
        sequence.items[sequence.count].content = content;
        sequence.items[sequence.count++].kept = &kept[i];
    }
    return sequence;
}

static void mark_kept(Arena *arena, Strs before, bool *old_kept, Strs after, bool *new_kept) {
    Map old_lines = {0};
    Map shared = {0};
    array_each (line, &before)
        map_add(arena, &old_lines, *line);
    array_each (line, &after)
        if (map_get(&old_lines, *line))
            map_add(arena, &shared, *line);
    keep_shared(NEW_ARRAY(arena, ptrdiff_t, 4 * MOST_EDITS + 2),
                number_lines(arena, &shared, before, old_kept),
                number_lines(arena, &shared, after, new_kept));
}

// Drops the lines that start and end both, and returns how many started them.
static size_t trim_ends(Strs *before, Strs *after) {
    size_t trimmed = 0;
    for (; before->count && after->count && str_equal(*before->items, *after->items); trimmed++) {
        *before = (Strs){.items = before->items + 1, .count = before->count - 1};
        *after = (Strs){.items = after->items + 1, .count = after->count - 1};
    }
    while (before->count && after->count && str_equal(array_last(before), array_last(after))) {
        before->count--;
        after->count--;
    }
    return trimmed;
}

LineChanges align_lines(Arena *arena, Strs before, Strs after) {
    size_t skipped = trim_ends(&before, &after);
    Arena *scratch = arena_new();
    bool *old_kept = NEW_ARRAY(scratch, bool, before.count);
    bool *new_kept = NEW_ARRAY(scratch, bool, after.count);
    mark_kept(scratch, before, old_kept, after, new_kept);

    LineChanges changes = {0};
    for (size_t x = 0, y = 0; x < before.count || y < after.count; x++, y++) {
        LineChange change = {.old_start = skipped + x, .new_start = skipped + y};
        while (x < before.count && !old_kept[x])
            x++;
        while (y < after.count && !new_kept[y])
            y++;
        change.old_end = skipped + x;
        change.new_end = skipped + y;
        if (change.old_end > change.old_start || change.new_end > change.new_start)
            array_push(arena, &changes, change);
    }
    arena_free(scratch);
    return changes;
}
