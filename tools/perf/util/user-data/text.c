// SPDX-License-Identifier: GPL-2.0
/* Printing bytes that a profiled program has chosen. */
#include <stdlib.h>
#include <string.h>

#include "user-data/text.h"

int user_data__fputs(const void *data, size_t len, const char *also, FILE *fp)
{
	char *text = malloc(USERDATA_ESCAPED_SIZE(len));
	int printed = text ? fwrite(text, 1, userdata_escape(text, data, len, also), fp) : 0;

	free(text);
	return printed;
}

void user_data__fputs_json(const void *data, size_t len, FILE *fp)
{
	char *text = malloc(USERDATA_JSON_SIZE(len));

	if (text)
		fwrite(text, 1, userdata_escape_json(text, data, len), fp);
	free(text);
}

void user_data__shorten(char *text, size_t len, size_t width)
{
	if (len <= width)
		return;

	for (len = width - strlen("..."); (text[len] & 0xc0) == 0x80; len--)
		;
	memcpy(text + len, "...", sizeof("..."));
}
