#include "run/project/check_lines.h"

#include <ctype.h>
#include <string.h>

static bool is_comment(Str line) {
    return str_starts_with_any(line, "#|//|/*|*");
}

bool line_is_check(Strs lines, size_t index) {
    static const char failing[] = "exit|throw |raise |fail";
    Str line = str_trim(lines.items[index]);
    Str next = index + 1 < lines.count ? lines.items[index + 1] : STR("");
    if (is_comment(line) || str_contains_any(line, "import |require(") ||
        str_contains_any(line, "assert.fail|assert False|assert 0|(false|(False"))
        return false;
    return str_contains_any(line, "assert |assert(|assert.|.assert|expect(") ||
           (str_starts_with_any(line, "if |if(") && str_contains_any(line, "==|!=") &&
            (str_contains_any(line, failing) || str_contains_any(next, failing)));
}

bool lines_have_check(Strs lines) {
    for (size_t i = 0; i < lines.count; i++)
        if (line_is_check(lines, i))
            return true;
    return false;
}

static size_t indent_of(Str line) {
    return (size_t)(str_trim(line).data - line.data);
}

// As in `main(["-v"])` or `sys.exit(cli.main())`, but not `check(f(1), 2)` or `x = f(1)`.
static bool only_calls(Str line) {
    static const char *const wrappers[] = {"return ",   "await ", "raise SystemExit(",
                                           "sys.exit(", "exit(",  "process.exit("};
    line = str_trim(line);
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        str_skip(&line, wrappers[i]);
    int depth = 0;
    for (size_t at = 0; at < line.size && depth >= 0 && line.data[at] != '#'; at++) {
        char byte = line.data[at];
        depth += (byte == '(') - (byte == ')');
        bool is_name = isalnum((unsigned char)byte) || strchr("_$.)", byte);
        if (depth == 0 && strchr("; ", byte))
            return str_trim(str_from(line, at + 1)).size == 0 ||
                   is_comment(str_trim(str_from(line, at + 1)));
        if (depth > 1 || (depth == 0 && !is_name))
            return false;
    }
    return true;
}

static bool is_in_loop(Strs lines, size_t index) {
    size_t indent = indent_of(lines.items[index]);
    while (indent > 0 && index-- > 0) {
        Str line = lines.items[index];
        if (str_trim(line).size == 0 || indent_of(line) >= indent)
            continue;
        indent = indent_of(line);
        if (str_starts_with_any(str_trim(line), "for |for(|while |while(|async for |do ") ||
            str_contains(line, STR(".forEach(")))
            return true;
    }
    return false;
}

bool line_is_last_call(Strs lines, size_t index, bool in_file) {
    if (!only_calls(lines.items[index]) || is_in_loop(lines, index))
        return false;
    bool is_nested = indent_of(lines.items[index]) > 0;
    for (size_t at = index + 1; at < lines.count; at++) {
        Str line = str_trim(lines.items[at]);
        if (line.size == 0 || is_comment(line) || strspn(line.data, ")]};") >= line.size)
            continue;
        return !in_file && is_nested && indent_of(lines.items[at]) == 0;
    }
    return true;
}
