// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * The sampled program chooses the bytes of its user data, and the kernel may
 * cut them in the middle of a character. Whatever they are, they must come out
 * as valid UTF-8 that a terminal only displays.
 */
#include <ctype.h>
#include <stdio.h>

#include "decode/escape.h"

static size_t utf8_length(u8 first)
{
	return first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
}

/* Returns the length of the well-formed UTF-8 character at @s, or 0. */
static size_t utf8_decode(const u8 *s, size_t len, u32 *code)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t n;

	*code = s[0];
	if (s[0] < 0x80)
		return 1;

	n = utf8_length(s[0]);
	if (s[0] < 0xc0 || s[0] > 0xf4 || n > len)
		return 0;

	*code &= 0x7f >> n;
	for (size_t i = 1; i < n; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (s[i] & 0x3f);
	}

	if (*code < least[n] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return n;
}

size_t whole_characters(const void *data, size_t len)
{
	const u8 *s = data;

	for (size_t have = 1; have < 4 && have <= len; have++) {
		u8 first = s[len - have];

		if ((first & 0xc0) != 0x80)
			return first >= 0xc0 && have < utf8_length(first) ? len - have : len;
	}
	return len;
}

/* Is @code a control, a line separator, or a character that reorders the text after it? */
static bool is_control(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) ||
	       code == 0x61c || code == 0x200e || code == 0x200f ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static const char special[] = "\\\"\n\t\r", special_letter[] = "\\\"ntr";

/* Write one character, or at most 4 bytes for one byte. Returns the bytes taken. */
static size_t escape_one(char **out, const u8 *s, size_t len, const char *also)
{
	const char *pos = *s ? strchr(special, *s) : NULL;
	u32 code;
	size_t n = utf8_decode(s, len, &code);

	if (pos) {
		*(*out)++ = '\\';
		*(*out)++ = special_letter[pos - special];
		return 1;
	}

	if (!n || is_control(code) || strchr(also, *s)) {
		*out += sprintf(*out, "\\x%02x", *s);
		return 1;
	}

	memcpy(*out, s, n);
	*out += n;
	return n;
}

/* Nearly all bytes are printable ASCII, which is much faster to copy without escape_one(). */
static bool is_printable(u8 byte)
{
	return byte >= ' ' && byte <= '~';
}

size_t userdata_escape(char *out, const void *data, size_t len, const char *also)
{
	const u8 *s = data;
	char *end = out;

	for (size_t i = 0; i < len; ) {
		if (is_printable(s[i]) && s[i] != '\\' && s[i] != '"' &&
		    (!*also || !strchr(also, s[i])))
			*end++ = s[i++];
		else
			i += escape_one(&end, s + i, len - i, also);
	}
	*end = '\0';
	return end - out;
}

size_t userdata_escape_name(char *out, const void *data, size_t len)
{
	const u8 *s = data;
	char *end = out;

	for (size_t i = 0; i < len; ) {
		if (is_printable(s[i]))
			*end++ = s[i++];
		else
			i += escape_one(&end, s + i, len - i, "");
	}
	*end = '\0';
	return end - out;
}

ssize_t userdata_unescape(char *str)
{
	char *out = str;

	for (const char *s = str; *s; s++) {
		const char *pos;

		if (*s != '\\') {
			*out++ = *s;
			continue;
		}

		pos = *++s ? strchr(special_letter, *s) : NULL;
		if (pos) {
			*out++ = special[pos - special_letter];
		} else if (*s == 'x' && isxdigit((u8)s[1]) && isxdigit((u8)s[2])) {
			char digits[] = { s[1], s[2], '\0' };

			*out++ = strtoul(digits, NULL, 16);
			s += 2;
		} else {
			return -1;
		}
	}
	*out = '\0';
	return out - str;
}

size_t userdata_escape_json(char *out, const void *data, size_t len)
{
	const u8 *s = data;
	char *end = stpcpy(out, "\"");

	for (size_t i = 0, n; i < len; i += n ?: 1) {
		u32 code;

		n = utf8_decode(s + i, len - i, &code);
		if (!n)
			end += sprintf(end, "\\\\x%02x", s[i]);
		else if (is_control(code) || code == '<')
			end += sprintf(end, "\\u%04x", code);
		else if (code == '"' || code == '\\')
			end += sprintf(end, "\\%c", code);
		else
			end = mempcpy(end, s + i, n);
	}
	return stpcpy(end, "\"") - out;
}
