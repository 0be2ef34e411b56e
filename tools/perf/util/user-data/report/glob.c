// SPDX-License-Identifier: GPL-2.0
/* Matching the patterns of a filter against UTF-8. fnmatch() would depend on the locale. */
#include <stddef.h>
#include <linux/types.h>

#include "user-data/report/term.h"

/* Step over one character, and return its bytes as a number, which sorts as its code point does. */
static u32 take(const char **pos)
{
	const u8 *s = (const u8 *)*pos;
	u32 bytes = *s;
	int n = !!*s;

	while (*s >= 0xc0 && n < 4 && (s[n] & 0xc0) == 0x80)
		bytes = bytes << 8 | s[n++];
	*pos += n;
	return bytes;
}

/* Is @c in the class at *@pattern, just after its '['? A first ']' or '-' stands for itself. */
static bool in_class(const char **pattern, u32 c)
{
	const char *pos = *pattern + (**pattern == '!');
	bool complement = pos != *pattern, found;
	u32 last = take(&pos);

	for (found = last == c; *pos && *pos != ']'; ) {
		bool range = pos[0] == '-' && pos[1] != ']';
		u32 low = last;

		pos += range;
		last = take(&pos);
		if (range && low > last && !found)
			return false;
		found |= range ? low <= c && c <= last : c == last;
	}

	*pattern = pos + !!*pos;
	return *pos && found != complement;
}

static bool matches_one(const char **pattern, u32 c)
{
	u32 wanted = take(pattern);

	if (wanted == '[')
		return in_class(pattern, c);
	return wanted == '?' || c == (wanted == '\\' ? take(pattern) : wanted);
}

bool user_data__glob(const char *text, const char *pattern)
{
	/* Where to go on if the last '*' has to take one more character. */
	const char *after_star = NULL, *taken = NULL;

	while (*text || *pattern == '*') {
		if (*pattern == '*') {
			after_star = ++pattern;
			taken = text;
		} else if (!matches_one(&pattern, take(&text))) {
			if (!after_star)
				return false;
			take(&taken);
			text = taken;
			pattern = after_star;
		}
	}
	return !*pattern;
}
