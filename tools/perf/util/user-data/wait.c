// SPDX-License-Identifier: GPL-2.0
/* What perf says, both when it records and when it reports, about waits that it cannot see. */
#include <string.h>
#include <userdata.h>

#include "util/strbuf.h"
#include "user-data/wait.h"

void evsel__describe_parked(const struct evsel *evsel, struct strbuf *sb)
{
	const char *what, *program;
	u32 at = 0;

	while (evsel->user_data &&
	       (what = userdata_schema__next_parked(evsel->user_data, &at, &program))) {
		if (!sb->len || !strstr(sb->buf, what))
			strbuf_addf(sb, "The waits of parked %s are not counted, %s\n", what,
				    "because no thread waits for them.");
	}
}
