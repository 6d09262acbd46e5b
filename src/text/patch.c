// Reads a diff line by line. A file's section starts at "diff --git", at "Binary files" or at a
// "---" line with "+++" after it; all other text, such as a mail around the diff, is passed over.
#include "text/patch.h"

#include "text/encoding.h"
#include "text/paste.h"
#include "text/quote.h"

#include <string.h>

enum { LONGEST_NAMES = 32 << 10, MOST_LOST_LINES = 10 };

static const char *const DIFF_HINT = "make the patch again with `git diff` or `diff -u`";
static const char *const BINARY_HINT = "make the patch again with `git diff --binary`";

typedef struct {
    Arena *arena;
    const char *name;
    Strs lines;         // without the margin
    bool *lacks_margin; // for each line
    size_t at;
    size_t commit;
    bool is_in_message;   // that of a commit or a mail, above its diff
    bool saved_with_crlf; // judged for each section by its first line
} Reader;

// What the lines above the hunks say. Names that are not known are empty.
typedef struct {
    size_t line;
    Str old_name, new_name;
    bool is_new, is_deleted, is_copy, changes_mode;
} Header;

static const char *place(const Reader *reader, size_t line) {
    return format(reader->arena, "%s:%zu", reader->name, line + 1);
}

static Error *refuse(const Reader *reader, size_t line, const char *hint, const char *cause) {
    return error_new(reader->arena, ERROR_INPUT, hint, "%s: %s", place(reader, line), cause);
}

// A line without its end; empty past the last one.
static Str peek(const Reader *reader, size_t ahead) {
    size_t at = reader->at + ahead;
    return at < reader->lines.count ? text_without_newline(reader->lines.items[at]) : STR("");
}

static bool at_names(const Reader *reader) {
    return str_starts_with(peek(reader, 0), STR("--- ")) &&
           str_starts_with(peek(reader, 1), STR("+++ "));
}

// Moves a name from `rest`, which keeps the timestamp, if there is one.
static Str take_name(Arena *arena, Str *rest) {
    Str name = STR("");
    if (quote_read(arena, rest, &name))
        return name;
    if (str_contains(*rest, STR("\t"))) {
        str_next(rest, '\t', &name);
        return name;
    }
    // A pasted diff has spaces in place of the tab.
    size_t end = MIN(rest->size, MIN(str_find(*rest, STR("  ")), str_find(*rest, STR(" 20"))));
    if (!str_contains(str_from(*rest, end), STR(":")))
        end = rest->size;
    name = str_trim(str_slice(*rest, 0, end));
    *rest = str_from(*rest, end);
    return name;
}

static Str without_top_folder(Str name) {
    size_t slash = str_find(name, STR("/"));
    return slash == STR_NOT_FOUND || slash == 0 ? STR("") : str_from(name, slash + 1);
}

// The one file that two names stand for, bare or below prefixes such as a/ and b/; else empty.
static Str shared_name(Str old_name, Str new_name) {
    if (str_equal(old_name, new_name))
        return old_name;
    Str rest = without_top_folder(old_name);
    return str_equal(rest, without_top_folder(new_name)) ? rest : STR("");
}

// The file of a "diff --git" line. Its names may hold spaces, so every space is tried between them.
static Str git_name(Arena *arena, Str names) {
    Str first;
    if (quote_read(arena, &names, &first))
        return str_skip(&names, " ") ? shared_name(first, take_name(arena, &names)) : STR("");
    for (size_t at = 0; at < names.size && names.size < LONGEST_NAMES; at++) {
        if (names.data[at] != ' ')
            continue;
        Str name = shared_name(str_slice(names, 0, at), str_from(names, at + 1));
        if (name.size)
            return name;
    }
    return STR("");
}

// The path without "." or empty parts; NULL unless it names a file inside the root.
static const char *inner_path(Arena *arena, Str name) {
    if (str_starts_with(name, STR("/")) || str_contains(name, STR("\0")))
        return NULL;
    Buffer path = {.arena = arena};
    for (Str part; str_next(&name, '/', &part);) {
        if (str_is(part, ".."))
            return NULL;
        if (part.size && !str_is(part, "."))
            buffer_format(&path, "%s%.*s", path.size ? "/" : "", STR_ARG(part));
    }
    return path.size ? buffer_str(&path).data : NULL;
}

// `diff -u` compares two copies of one file. Picks the name that is likelier the project's.
static Str choose_name(Arena *arena, Str old_name, Str new_name) {
    Str shared = shared_name(old_name, new_name);
    if (shared.size)
        return shared;
    if (str_starts_with(old_name, STR("a/")) && str_skip(&new_name, "b/"))
        str_skip(&old_name, "a/");
    bool old_is_copy = str_starts_with(old_name, new_name) || str_ends_with(old_name, new_name);
    return old_is_copy || !inner_path(arena, old_name) ? new_name : old_name;
}

// `diff -N` dates a missing file at the epoch, in local time. So do some archives, for real files.
static bool is_absent(Str date, Str hunk_header, Str empty_range) {
    return (str_contains(date, STR("1970-01-01")) || str_contains(date, STR("1969-12-31"))) &&
           str_contains(hunk_header, empty_range);
}

static void settle_names(Arena *arena, Str old_name, Str new_name, Header *header) {
    if (str_is(old_name, "/dev/null")) {
        header->is_new = true;
        str_skip(&new_name, "b/");
        old_name = new_name;
    } else if (str_is(new_name, "/dev/null")) {
        header->is_deleted = true;
        str_skip(&old_name, "a/");
        new_name = old_name;
    }
    if (!header->old_name.size || !header->new_name.size)
        header->old_name = header->new_name = choose_name(arena, old_name, new_name);
}

static void read_names(Reader *reader, Header *header) {
    Str old_date = str_from(peek(reader, 0), 4);
    Str new_date = str_from(peek(reader, 1), 4);
    Str old_name = take_name(reader->arena, &old_date);
    Str new_name = take_name(reader->arena, &new_date);
    reader->at += 2;
    header->is_new |= is_absent(old_date, peek(reader, 0), STR(" -0,0 "));
    header->is_deleted |= is_absent(new_date, peek(reader, 0), STR(" +0,0 "));
    settle_names(reader->arena, old_name, new_name, header);
}

static Error *read_git_header(Reader *reader, Str names, Header *header) {
    header->old_name = header->new_name = git_name(reader->arena, names);
    for (reader->at++;; reader->at++) {
        Str line = peek(reader, 0);
        header->is_copy |= str_starts_with(line, STR("copy from "));
        header->changes_mode |= str_starts_with(line, STR("new mode "));
        if (str_skip(&line, "rename from ") || str_skip(&line, "copy from "))
            header->old_name = take_name(reader->arena, &line);
        else if (str_skip(&line, "rename to ") || str_skip(&line, "copy to "))
            header->new_name = take_name(reader->arena, &line);
        else if (str_skip(&line, "new file mode"))
            header->is_new = true;
        else if (str_skip(&line, "deleted file mode"))
            header->is_deleted = true;
        else if (!str_skip(&line, "index") && !str_skip(&line, "old mode") &&
                 !str_skip(&line, "new mode") && !str_skip(&line, "similarity index") &&
                 !str_skip(&line, "dissimilarity index"))
            return NULL;
        if (str_ends_with(line, STR(" 120000")) || str_ends_with(line, STR(" 160000")))
            return refuse(reader, reader->at, "leave that path out of the patch",
                          "the patch changes a link or a submodule, which darn cannot apply");
    }
}

static bool take_number(Str *text, size_t *number) {
    size_t digits = 0;
    for (*number = 0; digits < MIN(text->size, 9); digits++) {
        if (text->data[digits] < '0' || text->data[digits] > '9')
            break;
        *number = *number * 10 + (size_t)(text->data[digits] - '0');
    }
    *text = str_from(*text, digits);
    return digits > 0;
}

static bool take_range(Str *text, size_t *start, size_t *count) {
    *count = 1;
    return take_number(text, start) && (!str_skip(text, ",") || take_number(text, count));
}

static HunkLine take_hunk_line(Reader *reader) {
    Str text = peek(reader, 0);
    // Editors and mailers strip the space from an empty line of context.
    HunkLine line = {.sign = ' ', .text = text, .has_newline = true};
    if (text.size) {
        line.sign = text.data[0];
        line.text = str_from(text, 1);
    }
    if (!reader->saved_with_crlf && str_ends_with(reader->lines.items[reader->at], STR("\r\n")))
        line.text.size++;
    reader->at++;
    if (str_starts_with(peek(reader, 0), STR("\\"))) {
        line.has_newline = false;
        reader->at++;
    }
    return line;
}

static bool has_changes(const Hunk *hunk) {
    array_each (line, &hunk->lines)
        if (line->sign != ' ')
            return true;
    return false;
}

// Whether a changed line follows, and not the next file or the signature of a mail.
static bool at_changed_line(const Reader *reader) {
    Str line = peek(reader, 0);
    if (line.size == 0 || reader->lacks_margin[reader->at])
        return false;
    return line.data[0] == '+' || (line.data[0] == '-' && !str_starts_with(line, STR("--")));
}

// Whether the diff, or its block in Markdown, goes on with nothing that a hunk could hold.
static bool at_end_of_hunks(const Reader *reader) {
    Str line = peek(reader, 0);
    return reader->at == reader->lines.count || str_skip(&line, "```") || str_skip(&line, "~~~") ||
           str_skip(&line, "diff -") || str_skip(&line, "@@ -");
}

// Copying a diff tends to lose its last lines if they are blank. The file shows whether they were.
static Error *end_short_hunk(const Reader *reader, size_t start, size_t old_left, size_t new_left,
                             Hunk *hunk) {
    if (old_left != new_left || old_left > MOST_LOST_LINES || !has_changes(hunk))
        return refuse(reader, start, DIFF_HINT,
                      reader->at == reader->lines.count
                          ? "the patch ends in the middle of this hunk"
                          : "the hunk has fewer lines than its header counts");
    Str blank = reader->saved_with_crlf || !str_ends_with(array_last(&hunk->lines).text, STR("\r"))
                    ? STR("")
                    : STR("\r");
    for (; hunk->presumed < old_left; hunk->presumed++)
        array_push(reader->arena, &hunk->lines, (HunkLine){' ', blank, true});
    return NULL;
}

static Error *check_hunk_line(const Reader *reader) {
    Str line = peek(reader, 0);
    const char *cause = "it starts with no space, + or -; a long line may have been wrapped";
    if (reader->lacks_margin[reader->at])
        cause = "it is not indented or quoted as the others are";
    else if (line.size == 0 || line.data[0] == ' ' || line.data[0] == '+' || line.data[0] == '-')
        return NULL;
    else if (str_is(line, "=20") ||
             str_ends_with(text_without_newline(reader->lines.items[reader->at - 1]), STR("=")))
        cause = "the text seems to be quoted-printable, without the headers of its mail";
    else if (str_starts_with(line, STR("\xC2\xA0")))
        cause = "it starts with a no-break space, as text from a web page does";
    return refuse(reader, reader->at, "use the patch as a file, or the whole mail that holds it",
                  format(reader->arena, "this line does not fit its hunk: %s", cause));
}

static Error *read_hunk(Reader *reader, Hunk *hunk) {
    size_t start = reader->at;
    Str ranges = peek(reader, 0);
    size_t new_start;
    size_t new_left;
    if (!str_skip(&ranges, "@@ -") || !take_range(&ranges, &hunk->old_start, &hunk->old_count) ||
        !str_skip(&ranges, " +") || !take_range(&ranges, &new_start, &new_left) ||
        !str_skip(&ranges, " @@"))
        return refuse(reader, start, DIFF_HINT, "expected a hunk header such as `@@ -7,3 +7,4 @@`");
    hunk->place = place(reader, start);
    if (hunk->old_count && hunk->old_start)
        hunk->old_start--;
    reader->at++;
    for (size_t old_left = hunk->old_count; old_left || new_left;) {
        if (at_end_of_hunks(reader))
            return end_short_hunk(reader, start, old_left, new_left, hunk);
        TRY(check_hunk_line(reader));
        size_t at = reader->at;
        HunkLine line = take_hunk_line(reader);
        bool in_old = line.sign == ' ' || line.sign == '-';
        bool in_new = line.sign == ' ' || line.sign == '+';
        if ((in_old && !old_left) || (in_new && !new_left))
            return refuse(reader, at, DIFF_HINT, "this line does not fit the counts of its hunk");
        old_left -= in_old;
        new_left -= in_new;
        array_push(reader->arena, &hunk->lines, line);
    }
    if (at_changed_line(reader))
        return refuse(reader, reader->at, DIFF_HINT,
                      "the hunk has more lines than its header counts");
    if (!has_changes(hunk))
        return refuse(reader, start, "make the patch again, without --word-diff or --color-words",
                      "this hunk has no line that starts with + or -");
    return NULL;
}

static bool at_binary_hunk(const Reader *reader) {
    return str_starts_with(peek(reader, 0), STR("literal ")) ||
           str_starts_with(peek(reader, 0), STR("delta "));
}

static Error *read_binary_hunk(Reader *reader, BinaryHunk *hunk) {
    Str size = peek(reader, 0);
    hunk->is_delta = str_skip(&size, "delta ");
    if (!(hunk->is_delta || str_skip(&size, "literal ")) || !take_number(&size, &hunk->size))
        return refuse(reader, reader->at, BINARY_HINT, "expected `literal` or `delta`, and a size");
    if (size.size)
        hunk->size = SIZE_MAX;
    Buffer packed = {.arena = reader->arena};
    for (reader->at++; peek(reader, 0).size; reader->at++)
        if (!binary_read_line(peek(reader, 0), &packed))
            return refuse(reader, reader->at, BINARY_HINT, "this line of a binary hunk is damaged");
    reader->at++;
    hunk->packed = buffer_str(&packed);
    return NULL;
}

static bool at_binary_notice(const Reader *reader) {
    return str_starts_with(peek(reader, 0), STR("Binary files ")) &&
           str_ends_with(peek(reader, 0), STR(" differ")) &&
           str_contains(peek(reader, 0), STR(" and "));
}

// "Binary files a/x and b/x differ". A name may hold " and " itself, and then both do.
static void read_binary_notice(Reader *reader, Header *header) {
    Str names = peek(reader, 0);
    reader->at++;
    str_skip(&names, "Binary files ");
    names.size -= MIN(names.size, strlen(" differ"));
    size_t at = str_find(names, STR(" and "));
    if (header->old_name.size || at == STR_NOT_FOUND)
        return;
    size_t middle = (names.size - strlen(" and ")) / 2;
    at = str_starts_with(str_from(names, middle), STR(" and ")) ? middle : at;
    settle_names(reader->arena, str_slice(names, 0, at), str_from(names, at + strlen(" and ")),
                 header);
}

static Error *read_content(Reader *reader, Header *header, FilePatch *patch) {
    if (at_binary_notice(reader)) {
        patch->lacks_content = true;
        read_binary_notice(reader, header);
    } else if (str_is(peek(reader, 0), "GIT binary patch")) {
        reader->at++;
        TRY(read_binary_hunk(reader, &patch->forward));
        if (at_binary_hunk(reader))
            TRY(read_binary_hunk(reader, &patch->backward));
    } else if (at_names(reader)) {
        read_names(reader, header);
        do {
            Hunk hunk = {0};
            TRY(read_hunk(reader, &hunk));
            array_push(reader->arena, &patch->hunks, hunk);
        } while (str_starts_with(peek(reader, 0), STR("@@")));
    }
    return NULL;
}

static Error *check_path(const Reader *reader, size_t line, Str name, const char **path) {
    *path = inner_path(reader->arena, name);
    if (*path)
        return NULL;
    if (name.size == 0)
        return refuse(reader, line, DIFF_HINT, "cannot tell which file this section changes");
    return refuse(reader, line, "make the patch in the project's root, with relative paths",
                  format(reader->arena, "%.*s is not a file inside the project", STR_ARG(name)));
}

static Error *read_section(Reader *reader, FilePatch *patch) {
    Header header = {.line = reader->at};
    reader->is_in_message = false;
    reader->saved_with_crlf = str_ends_with(reader->lines.items[reader->at], STR("\r\n"));
    Str line = peek(reader, 0);
    if (str_skip(&line, "diff --git "))
        TRY(read_git_header(reader, line, &header));
    *patch = (FilePatch){.place = place(reader, header.line),
                         .commit = reader->commit,
                         .is_copy = header.is_copy,
                         .changes_mode = header.changes_mode};
    TRY(read_content(reader, &header, patch));
    if (header.is_new && header.is_deleted)
        return refuse(reader, header.line, DIFF_HINT, "the file is both created and deleted");
    if (!header.is_new)
        TRY(check_path(reader, header.line, header.old_name, &patch->old_path));
    if (!header.is_deleted)
        TRY(check_path(reader, header.line, header.new_name, &patch->new_path));
    return NULL;
}

// Text between sections is passed over, unless that would drop a change. A diff that is quoted, or
// shown in a message, is no part of the change.
static Error *check_other_line(const Reader *reader) {
    Str line = peek(reader, 0);
    if (str_is(line, "GIT binary patch"))
        return refuse(reader, reader->at, BINARY_HINT,
                      "this binary hunk does not follow a `diff --git` line");
    if (str_starts_with(line, STR("@@ -")))
        return refuse(reader, reader->at, DIFF_HINT,
                      "this hunk follows neither another hunk nor a file's --- and +++ lines");
    Str margin = paste_margin_of_line(line);
    if (!reader->is_in_message && !str_contains(margin, STR(">")) &&
        str_starts_with(str_from(line, margin.size), STR("@@ -")))
        return refuse(reader, reader->at, "indent all of the patch alike, or remove this part",
                      "this hunk is indented further than others");
    return NULL;
}

static Error *undo_pasting(Reader *reader) {
    size_t doubtful = paste_remove_colours(reader->arena, reader->lines);
    if (doubtful < reader->lines.count)
        return refuse(reader, doubtful, "make the patch again with `git diff --no-color`",
                      "the diff is coloured, and this line seems to add colour codes of its own");
    paste_remove_padding(reader->arena, reader->lines);
    Str margin = paste_margin(reader->lines);
    for (size_t i = 0; i < reader->lines.count; i++)
        reader->lacks_margin[i] = !paste_remove_margin(&reader->lines.items[i], margin);
    return NULL;
}

Error *patch_parse(Arena *arena, const char *name, Str diff, FilePatches *patches) {
    Str text = encoding_without_mark(encoding_from_utf16(arena, diff));
    Reader reader = {.arena = arena, .name = name, .lines = text_lines(arena, text)};
    *patches = (FilePatches){0};
    reader.lacks_margin = NEW_ARRAY(arena, bool, reader.lines.count + 1);
    TRY(undo_pasting(&reader));
    while (reader.at < reader.lines.count) {
        if (at_names(&reader) || at_binary_notice(&reader) ||
            str_starts_with(peek(&reader, 0), STR("diff --git "))) {
            FilePatch patch = {0};
            TRY(read_section(&reader, &patch));
            array_push(arena, patches, patch);
        } else {
            TRY(check_other_line(&reader));
            Str line = peek(&reader, 0);
            reader.commit += str_starts_with(line, STR("From "));
            reader.is_in_message |= str_skip(&line, "From ") || str_skip(&line, "Subject: ") ||
                                    str_skip(&line, "commit ");
            reader.at++;
        }
    }
    if (patches->count == 0)
        return error_new(arena, ERROR_INPUT,
                         "make a patch with `git diff` or `diff -u`; to name the "
                         "program to run, use --program",
                         "%s holds no unified diff", name);
    return NULL;
}
