// The most suspicious lines, as the user sees them.
#include "engine/result/notes.h"

#include <string.h>

// Of equal scores, that of a line which runs only while the program loads comes last.
static const double tie_break = 1 - 1e-9;

// How suspicious each mark is of causing some failures.
typedef struct {
    const double *suspicion;
    Indexes failing;
    const char *test; // see SuspiciousLine
} Ranking;

static int by_suspicion(const void *a, const void *b) {
    const SuspiciousLine *left = a;
    const SuspiciousLine *right = b;
    if (left->score != right->score)
        return ORDER(right->score, left->score);
    return left->path != right->path ? strcmp(left->path, right->path)
                                     : ORDER(left->line, right->line);
}

// Marks are in source order, so the statements of one line follow each other.
static void add_lines(Arena *arena, const Spectrum *spectrum, Ranking ranking, const Unit *unit,
                      size_t first_mark, SuspiciousLines *lines) {
    Str bytes = unit->source.bytes;
    uint32_t offset = 0;
    uint32_t line = 1;
    for (size_t i = 0; i < unit->marked.count; i++) {
        size_t mark = first_mark + i;
        for (; offset < unit->marked.items[i]->span.start; offset++)
            line += bytes.data[offset] == '\n';
        SuspiciousLine *last = lines->count ? &array_last(lines) : NULL;
        bool is_repeat = last && last->path == unit->source.path && last->line == line;
        bool only_loads = spectrum_count_reaching(spectrum, ranking.failing, mark) == 0;
        double score = ranking.suspicion[mark] * (only_loads ? tie_break : 1);
        if (score <= (is_repeat ? last->score : 0))
            continue;
        lines->count -= is_repeat;
        array_push(arena, lines,
                   (SuspiciousLine){
                       unit->source.path, line,
                       str_copy(arena, str_trim(span_text(bytes, text_line_at(bytes, offset)))),
                       score, spectrum_count(spectrum, ranking.failing, mark),
                       spectrum_count(spectrum, spectrum->passing, mark), ranking.test});
    }
}

static SuspiciousLines rank_lines(const EngineRun *run, const Spectrum *spectrum, Ranking ranking) {
    SuspiciousLines lines = {0};
    size_t first_mark = 0;
    array_each (unit, &run->program.units) {
        add_lines(run->arena, spectrum, ranking, *unit, first_mark, &lines);
        first_mark += (*unit)->marked.count;
    }
    array_sort(&lines, by_suspicion);
    return lines;
}

static bool mends(const Finding *finding, const Cluster *cluster) {
    array_each (test, &cluster->tests)
        if (finding && finding->judgements[*test].verdict == VERDICT_PASS)
            return true;
    return false;
}

static SuspiciousLines take_turns(const EngineRun *run, const Spectrum *spectrum,
                                  const Finding *mending) {
    Arena *arena = run->arena;
    Array(SuspiciousLines) lists = {0};
    size_t longest = 0;
    for (int is_mended = 1; is_mended >= 0; is_mended--) {
        array_each (cluster, &spectrum->clusters) {
            if (cluster->tests.count == 0 || mends(mending, cluster) != is_mended)
                continue;
            Ranking ranking = {cluster->suspicion, cluster->tests,
                               session_probe(run->session, cluster->tests.items[0])->name};
            array_push(arena, &lists, rank_lines(run, spectrum, ranking));
            longest = MAX(longest, array_last(&lists).count);
        }
    }
    SuspiciousLines lines = {0};
    Map listed = {0};
    for (size_t rank = 0; rank < longest; rank++) {
        array_each (list, &lists) {
            const SuspiciousLine *line = rank < list->count ? &list->items[rank] : NULL;
            if (line &&
                map_add(arena, &listed, str_of(format(arena, "%s:%u", line->path, line->line))))
                array_push(arena, &lines, *line);
        }
    }
    return lines;
}

SuspiciousLines suspects_list(const EngineRun *run, const Spectrum *spectrum,
                              const Finding *mending, size_t limit) {
    SuspiciousLines lines =
        spectrum->clusters.count > 1 && !spectrum->needs_rebuilds
            ? take_turns(run, spectrum, mending)
            : rank_lines(run, spectrum, (Ranking){spectrum->suspicion, spectrum->failing});
    lines.count = MIN(lines.count, limit);
    return lines;
}
