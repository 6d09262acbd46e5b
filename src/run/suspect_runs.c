#include "run/suspect_runs.h"

#include "run/results/printed_diff.h"

#include <ctype.h>

enum {
    WINDOW = 8,          // the runs before a failure among which its own are sought
    MOST_NAMESAKES = 4,  // runs that a word may name
    CLOSING_LINES = 6,   // that a test prints when it stops at a failure
    SHORTEST_HANDED = 4, // bytes of output that can be recognised in another run's input
    LEAST_SIBLINGS = 8,  // runs of a program that show which status is usual,
    RARE_STATUS = 10,    // if no more than one in so many has another
    MOST_SUSPECTS = 64,  // after which the output is read no further
    MOST_WITH_FEEDERS = 128,
    LONGEST_WORD = 16,
};

typedef struct {
    Arena *arena;
    const ProgramRun *runs;
    size_t count;
    const Outcome *outcomes;
    RunSuspicion *suspicions;
    size_t suspects;
    Map *lines;     // that each run gave; made when they are first needed
    Map named;      // of Indexes, by word
    size_t begun;   // how many runs had begun when the present line was printed
    size_t judged;  // and when the last line that gives a verdict was
    bool has_count; // a line has counted tests, so the test did not stop at its first failure
} Inquiry;

static void suspect(Inquiry *inquiry, size_t run) {
    inquiry->suspects += !inquiry->suspicions[run].is_suspect;
    inquiry->suspicions[run].is_suspect = true;
}

static uint64_t sum_of_text(Str text) {
    uint64_t sum = 0;
    for (Str line; str_next(&text, '\n', &line);)
        sum += str_trim(line).size ? str_hash(str_trim(line), 0) : 0;
    return sum;
}

static uint64_t sum_of_lines(Strs lines) {
    uint64_t sum = 0;
    array_each (line, &lines)
        sum += str_hash(*line, 0);
    return sum;
}

// The diff may be of stdout, of stderr or of both, and one that it is not of may rightly change.
bool suspicion_allows(const RunSuspicion *suspicion, const Outcome *outcome) {
    if (suspicion->change_count == 0)
        return true;
    uint64_t output = sum_of_text(outcome->output) - suspicion->output;
    uint64_t errors = sum_of_text(outcome->errors) - suspicion->errors;
    for (size_t i = 0; i < suspicion->change_count; i++) {
        uint64_t change = suspicion->changes[i];
        if (output == change || (change && errors == change) || output + errors == change)
            return true;
    }
    return false;
}

static bool has_lines(const Inquiry *inquiry, size_t run, Strs wanted) {
    Map *lines = &inquiry->lines[run];
    Str texts[] = {inquiry->outcomes[run].output, inquiry->outcomes[run].errors};
    for (size_t i = 0, known = lines->count; known == 0 && i < COUNT_OF(texts); i++)
        for (Str line; str_next(&texts[i], '\n', &line);)
            map_add(inquiry->arena, lines, str_trim(line));
    array_each (line, &wanted)
        if (!map_get(lines, *line))
            return false;
    return true;
}

// A project may have its own `echo`, through which its tests write what they compare.
static bool repeats_argument(const Inquiry *inquiry, size_t run) {
    Str output = str_trim(inquiry->outcomes[run].output);
    array_each (argument, &inquiry->runs[run].arguments)
        if (output.size && str_equal(output, str_trim(*argument)))
            return true;
    return false;
}

// With `needs_evidence`, a diff that only adds lines and has no context is not taken to be of any.
static bool blame_for_diff(Inquiry *inquiry, size_t run, const PrintedDiff *diff,
                           bool needs_evidence) {
    if (repeats_argument(inquiry, run) || !has_lines(inquiry, run, diff->context))
        return false;
    RunSuspicion own = {true};
    for (size_t side = 0; side < 2; side++)
        if (has_lines(inquiry, run, diff->sides[side]) &&
            (!needs_evidence || diff->sides[side].count || diff->context.count))
            own.changes[own.change_count++] =
                sum_of_lines(diff->sides[!side]) - sum_of_lines(diff->sides[side]);
    if (own.change_count == 0)
        return false;
    own.output = sum_of_text(inquiry->outcomes[run].output);
    own.errors = sum_of_text(inquiry->outcomes[run].errors);
    // No one of several diffs says all that it should give.
    own.change_count *= !inquiry->suspicions[run].change_count;
    suspect(inquiry, run);
    inquiry->suspicions[run] = own;
    return true;
}

static size_t window_start(const Inquiry *inquiry) {
    return inquiry->begun - MIN(inquiry->begun, WINDOW);
}

// The latest run of each program just before the diff, or else the latest of all that fits it.
static bool take_diff(Inquiry *inquiry, const PrintedDiff *diff) {
    Map programs = {0};
    bool is_taken = false;
    for (size_t run = inquiry->begun; run-- > window_start(inquiry);)
        if (map_add(inquiry->arena, &programs, inquiry->runs[run].program))
            is_taken |= blame_for_diff(inquiry, run, diff, false);
    for (size_t run = inquiry->begun; !is_taken && run-- > 0;)
        is_taken = blame_for_diff(inquiry, run, diff, true);
    return is_taken;
}

static bool has_failed(const Inquiry *inquiry, size_t run) {
    return !outcome_succeeded(&inquiry->outcomes[run]);
}

// Whether the test has said how it did on a case shortly before, so that the runs since are a case.
static bool follows_verdict(const Inquiry *inquiry) {
    return inquiry->judged >= window_start(inquiry);
}

static void blame_latest(Inquiry *inquiry) {
    Map programs = {0};
    if (inquiry->begun == 0)
        return;
    suspect(inquiry, inquiry->begun - 1);
    if (!follows_verdict(inquiry) && has_failed(inquiry, inquiry->begun - 1))
        return;
    for (size_t run = inquiry->begun; run-- > MAX(inquiry->judged, window_start(inquiry));)
        if (map_add(inquiry->arena, &programs, inquiry->runs[run].program) ||
            follows_verdict(inquiry))
            suspect(inquiry, run);
}

static bool is_in_name(char letter) {
    return isalnum((uint8_t)letter) || letter == '_' || letter == '-' || letter == '+';
}

static bool is_in_word(char letter) {
    return isalnum((uint8_t)letter);
}

static bool next_of(Str *rest, bool (*belongs)(char), Str *word) {
    size_t start = 0;
    while (start < rest->size && !belongs(rest->data[start]))
        start++;
    size_t end = start;
    while (end < rest->size && belongs(rest->data[end]))
        end++;
    *word = str_slice(*rest, start, end);
    *rest = str_from(*rest, end);
    return word->size > 0;
}

// "test/loop.c" is named by "loop". Other text names nothing.
static void add_name(Inquiry *inquiry, size_t run, Str path) {
    size_t start = path.size;
    while (start > 0 && path.data[start - 1] != '/')
        start--;
    Str stem = str_before(str_from(path, start), ".");
    Str rest = stem;
    Str name;
    if (stem.size == path.size || !next_of(&rest, is_in_name, &name) || name.size != stem.size)
        return;
    Indexes *runs = map_get(&inquiry->named, name);
    if (!runs)
        map_put(inquiry->arena, &inquiry->named, name, runs = NEW(inquiry->arena, Indexes));
    if (runs->count == 0 || array_last(runs) != run)
        array_push(inquiry->arena, runs, run);
}

static void add_names(Inquiry *inquiry, size_t index) {
    const ProgramRun *run = &inquiry->runs[index];
    array_each (argument, &run->arguments)
        add_name(inquiry, index, *argument);
    add_name(inquiry, index, run->program);
    add_name(inquiry, index, run->source);
    add_name(inquiry, index, run->sink);
}

// Returns whether the text names the latest run.
static bool blame_named(Inquiry *inquiry, Str text) {
    bool names_latest = false;
    for (Str name; next_of(&text, is_in_name, &name);) {
        const Indexes *runs = map_get(&inquiry->named, name);
        if (!runs || runs->count > MOST_NAMESAKES || runs->count == inquiry->count)
            continue;
        array_each (run, runs) {
            if (*run < inquiry->begun)
                suspect(inquiry, *run);
            names_latest |= *run + 1 == inquiry->begun;
        }
    }
    return names_latest;
}

typedef enum { LINE_OTHER, LINE_PASSES, LINE_FAILS, LINE_COUNTS } LineKind;

static Str in_lower_case(Str word, char room[LONGEST_WORD]) {
    word = str_head(word, LONGEST_WORD);
    for (size_t i = 0; i < word.size; i++)
        room[i] = (char)tolower((uint8_t)word.data[i]);
    return (Str){room, word.size};
}

// The first word that gives a verdict decides, since a case's name may be any word. A recipe that
// the build tool echoes gives none.
static LineKind kind_of(Str line) {
    LineKind kind = str_contains(line, STR("not ok")) ? LINE_FAILS : LINE_OTHER;
    bool counts = false;
    bool follows_number = false;
    bool follows_noun = false;
    char room[LONGEST_WORD];
    for (Str word; next_of(&line, is_in_word, &word);) {
        word = in_lower_case(word, room);
        bool fails = str_is_one_of(word, "fail fails failed failure mismatch differ differs wrong");
        if (str_is(word, "echo"))
            return kind;
        if (kind == LINE_OTHER)
            counts |= str_is_one_of(word, "failures tests cases") ||
                      (follows_number && (fails || str_is_one_of(word, "passed test of")));
        if (kind == LINE_OTHER && (fails || str_is(word, "failures")))
            kind = LINE_FAILS;
        else if (kind == LINE_OTHER && str_is_one_of(word, "ok pass passed"))
            kind = LINE_PASSES;
        follows_number = isdigit((uint8_t)*word.data) && !follows_noun;
        follows_noun = str_is_one_of(word, "test case");
        // As in "tests/loop.c".
        counts &= !(str_is_one_of(word, "tests cases") && str_starts_with(line, STR("/")));
    }
    return kind == LINE_FAILS && counts ? LINE_COUNTS : kind;
}

static size_t count_lines(Str text) {
    size_t count = 0;
    for (Str line; str_next(&text, '\n', &line);)
        count += line.size > 0;
    return count;
}

// Where nothing else points to a run, what follows the last one may name some. Otherwise the test
// may have stopped at its failure, and a short one has nothing else to fail by.
static void take_end(Inquiry *inquiry, Str end, bool says_failure) {
    size_t last = inquiry->count - 1;
    const Outcome *outcome = &inquiry->outcomes[last];
    size_t own_lines = count_lines(outcome->output) + count_lines(outcome->errors);
    bool is_brief = !inquiry->has_count && count_lines(end) <= CLOSING_LINES + own_lines;
    inquiry->begun = inquiry->count;
    for (size_t run = 0; run < inquiry->count; run++)
        if (inquiry->outcomes[run].ending != ENDING_EXIT)
            suspect(inquiry, run);
    if (is_brief && (has_failed(inquiry, last) || says_failure || follows_verdict(inquiry)))
        blame_latest(inquiry);
    else
        blame_named(inquiry, end);
}

// Between runs, a failure is that of the case before it. After the last, it may be of any.
static void read_output(Inquiry *inquiry, Str output) {
    bool ends_with_failure = false;
    for (Str rest = output, line; rest.size && inquiry->suspects < MOST_SUSPECTS;) {
        size_t line_end = output.size - rest.size + str_before(rest, "\n").size;
        while (inquiry->begun < inquiry->count && inquiry->runs[inquiry->begun].offset <= line_end)
            inquiry->begun++;
        bool is_after_last = inquiry->begun == inquiry->count;
        PrintedDiff diff;
        LineKind kind = LINE_FAILS;
        bool is_explained = false;
        if (printed_diff_take(inquiry->arena, &rest, &diff)) {
            is_explained = take_diff(inquiry, &diff);
        } else if (str_next(&rest, '\n', &line) && (kind = kind_of(line)) >= LINE_FAILS) {
            is_explained = blame_named(inquiry, line) && !follows_verdict(inquiry);
        }
        inquiry->has_count |= kind == LINE_COUNTS;
        ends_with_failure |= kind == LINE_FAILS && is_after_last;
        if (kind == LINE_FAILS && !is_explained && !is_after_last)
            blame_latest(inquiry);
        if ((kind == LINE_PASSES || kind == LINE_FAILS) && !is_after_last)
            inquiry->judged = inquiry->begun;
    }
    if (inquiry->suspects == 0)
        take_end(inquiry,
                 str_from(output, MIN(inquiry->runs[inquiry->count - 1].offset, output.size)),
                 ends_with_failure);
}

static bool takes_file(const ProgramRun *run, Str path) {
    return str_starts_with_any(path, "/|pipe:") && !str_starts_with_any(path, "/dev/|/memfd:") &&
           (str_equal(run->source, path) || strs_contain(run->reads, path));
}

static bool feeds(const Inquiry *inquiry, size_t from, size_t to) {
    const ProgramRun *giver = &inquiry->runs[from];
    const ProgramRun *taker = &inquiry->runs[to];
    bool is_fed = takes_file(taker, giver->sink);
    array_each (path, &giver->writes)
        is_fed |= from < to && takes_file(taker, *path);
    Str output = str_trim(inquiry->outcomes[from].output);
    if (from > to || from + WINDOW < to || output.size < SHORTEST_HANDED ||
        !str_starts_with(giver->sink, STR("pipe:")))
        return is_fed;
    array_each (argument, &taker->arguments)
        is_fed |= str_contains(*argument, output);
    return is_fed || str_contains(taker->input, output);
}

// The programs of a pipeline begin in any order.
static void blame_feeders(Inquiry *inquiry, size_t run) {
    for (size_t from = MIN(run + WINDOW, inquiry->count); from-- > 0;) {
        if (from == run || inquiry->suspects >= MOST_WITH_FEEDERS || !feeds(inquiry, from, run))
            continue;
        bool is_new = !inquiry->suspicions[from].is_suspect;
        suspect(inquiry, from);
        inquiry->suspicions[from] = (RunSuspicion){true};
        if (is_new)
            blame_feeders(inquiry, from);
    }
}

// A test that does not see a run's stderr, or whose other runs succeed, hardly wants an error.
static void judge_status(const Inquiry *inquiry, size_t run) {
    size_t siblings = 0;
    size_t failed = 0;
    for (size_t other = 0; other < inquiry->count; other++) {
        if (!inquiry->suspicions[other].is_suspect &&
            str_equal(inquiry->runs[other].program, inquiry->runs[run].program)) {
            siblings++;
            failed += has_failed(inquiry, other);
        }
    }
    RunSuspicion *own = &inquiry->suspicions[run];
    own->must_succeed = has_failed(inquiry, run) && !own->change_count &&
                        (inquiry->runs[run].shows_errors ||
                         (siblings >= LEAST_SIBLINGS && failed * RARE_STATUS <= siblings));
    own->wants_zero = own->must_succeed && siblings >= LEAST_SIBLINGS && failed == 0;
}

RunSuspicion *suspect_runs(Arena *arena, const RunLog *log, const Outcome *outcomes) {
    size_t count = log->runs.count;
    Inquiry inquiry = {arena,
                       log->runs.items,
                       count,
                       outcomes,
                       NEW_ARRAY(arena, RunSuspicion, count),
                       .lines = NEW_ARRAY(arena, Map, count)};
    if (count == 0)
        return inquiry.suspicions;
    for (size_t run = 0; run < count; run++)
        add_names(&inquiry, run);
    read_output(&inquiry, log->output);
    for (size_t run = count; run-- > 0;)
        if (inquiry.suspicions[run].is_suspect)
            blame_feeders(&inquiry, run);
    for (size_t run = 0; run < count; run++)
        if (inquiry.suspicions[run].is_suspect)
            judge_status(&inquiry, run);
    return inquiry.suspicions;
}
