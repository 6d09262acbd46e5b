#include "difftest/comparison.h"

#include "base/utf8.h"

// A long text is shown from a little before `from`.
static const char *show_from(Arena *arena, const Behaviour *behaviour, size_t from) {
    enum { LEAD = 20, WIDTH = 60 };
    Str text = behaviour->shown;
    size_t start = text.size > WIDTH && from > 2 * (size_t)LEAD ? from - LEAD : 0;
    start = utf8_round_up(text, start);
    return format(arena, "%s%s", start ? "..." : "",
                  behaviour_show(arena, &(Behaviour){.shown = str_from(text, start)}));
}

const char *comparison_show(Arena *arena, const BehaviourReader *reader, Input input,
                            const Comparison *comparison) {
    const char *given = behaviour_show_input(reader, arena, input);
    const char *remark = comparison->remark ? format(arena, " (%s)", comparison->remark) : "";
    if (behaviour_equal(&comparison->old, &comparison->new))
        return format(arena, "%s: %s in both%s", given, show_from(arena, &comparison->new, 0),
                      remark);
    if (comparison->old.reply && !comparison->remark &&
        str_equal(comparison->old.shown, comparison->new.shown))
        remark = " (they differ in a part that is shared or not shown)";
    size_t from = str_common_prefix(comparison->old.shown, comparison->new.shown);
    return format(arena, "%s: %s → %s%s", given, show_from(arena, &comparison->old, from),
                  show_from(arena, &comparison->new, from), remark);
}
