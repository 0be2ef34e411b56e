// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The text of one value of one sample. */
#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#include "decode/util.h"

const char *userdata_state__name(enum userdata_state state)
{
	static const char * const names[USERDATA_STATE_MAX] = {
		[USERDATA_OK]			= "ok",
		[USERDATA_NO_USER]		= "[no user]",
		[USERDATA_DENIED]		= "[denied]",
		[USERDATA_NULL]			= "[null]",
		[USERDATA_FAULT]		= "[fault]",
		[USERDATA_OTHER_PROGRAM]	= "[other program]",
		[USERDATA_UNBOUND]		= "[not bound]",
		[USERDATA_NOT_RECORDED]		= "[not recorded]",
		[USERDATA_CUT]			= "[cut]",
		[USERDATA_SKIPPED]		= "[skipped]",
	};

	return names[state];
}

bool userdata_value__is_named(const struct userdata_value *value, const char *name)
{
	return strlen(name) == value->name_len && !memcmp(name, value->name, value->name_len);
}

/* Use no more digits than it takes to tell @real from its neighbours. */
static size_t print_real(char *text, double real, bool single)
{
	int digits = single ? FLT_DIG : DBL_DIG;
	size_t len;

	do {
		len = sprintf(text, "%.*g", digits, real);
	} while (digits++ < DBL_DECIMAL_DIG &&
		 (single ? strtof(text, NULL) : strtod(text, NULL)) != real);
	return len;
}

double userdata_widen(float real)
{
	char text[32];

	print_real(text, real, true);
	return strtod(text, NULL);
}

static bool is_unclear(const struct userdata_value *value)
{
	return !value->len || value->data[0] == '[' || value->data[0] == ' ' ||
	       value->data[value->len - 1] == ' ';
}

size_t userdata_value__text(const struct userdata_value *value, enum userdata_quotes quotes,
			    const char *also, char text[USERDATA_TEXT_SIZE])
{
	static const char hex_digits[] = "0123456789abcdef";
	size_t len;

	if (value->state)
		return sprintf(text, "%s", userdata_state__name(value->state));

	switch (value->type) {
	case USERDATA_TYPE_UNSIGNED:
		return sprintf(text, "%" PRIu64, (u64)value->num);
	case USERDATA_TYPE_SIGNED:
		return sprintf(text, "%" PRId64, (s64)value->num);
	case USERDATA_TYPE_HEX:
		return sprintf(text, "0x%" PRIx64, (u64)value->num);
	case USERDATA_TYPE_FLOAT:
		return print_real(text, value->real, false);
	case USERDATA_TYPE_BYTES:
		for (size_t i = 0; i < value->len; i++) {
			text[2 * i] = hex_digits[value->data[i] >> 4];
			text[2 * i + 1] = hex_digits[value->data[i] & 15];
		}
		text[2 * value->len] = '\0';
		return 2 * value->len;
	default:
		break;
	}

	/* The name of a number is one word, unless the file is damaged. */
	if (value->names && quotes == USERDATA_QUOTE_ALWAYS &&
	    !memchr(value->data, ' ', value->len))
		quotes = USERDATA_QUOTE_IF_UNCLEAR;

	if (quotes == USERDATA_QUOTE_NEVER ||
	    (quotes == USERDATA_QUOTE_IF_UNCLEAR && !is_unclear(value)))
		return userdata_escape(text, value->data, value->len, also);

	text[0] = '"';
	len = 1 + userdata_escape(text + 1, value->data, value->len, also);
	return len + sprintf(text + len, "\"");
}
