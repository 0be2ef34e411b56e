// SPDX-License-Identifier: GPL-2.0
/* --user-data otel: the OpenTelemetry thread context of OTEP 4947. */
#include <errno.h>
#include <string.h>

#include "user-data/runtimes/otel/context.h"
#include "user-data/runtimes/otel/keys.h"
#include "user-data/runtimes/otel/record.h"
#include "user-data/runtimes/runtime.h"

#ifdef HAVE_LIBELF_SUPPORT

#include "user-data/plan/plan.h"
#include "user-data/program/target.h"

/* A process that has not said yet which schema it uses is checked when it does. */
static int check_schema(struct user_data_target *target)
{
	struct otel_context context = { };
	int err = 0;

	if (target->pid && otel_context__refresh(&context, target->pid) && context.schema[0] &&
	    !otel_context__schema_is_known(&context))
		err = user_data_target__fail(target, -EINVAL,
					     "the thread context schema '%s' is not a known version%s",
					     context.schema,
					     strcmp(context.schema, "go_pprof_labels_v1") ? "" :
					     "; use --user-data go");

	otel_context__exit(&context);
	return err;
}

static int add(struct user_data_plan *plan, struct user_data_target *target,
	       const struct user_data_expr *expr)
{
	struct user_data_place record = {
		.type	= otel_codec.type,
		.codec	= &otel_codec,
		.size	= otel_codec.size,
	};
	struct user_data_symbol symbol;
	int err;

	err = check_schema(target) ?: user_data_target__find(target, "otel_thread_ctx_v1", &symbol);
	if (err)
		return err;

	if (symbol.type != STT_TLS)
		return user_data_target__fail(target, -EINVAL,
					      "otel_thread_ctx_v1 is not thread-local in %s",
					      symbol.module->path);

	err = user_data_chain__to_symbol(&record.chain, target, &symbol);
	if (err)
		return err;

	user_data_chain__load(&record.chain, 0);
	return user_data_plan__add_preset(plan, target, &record, "otel", expr);
}

#endif /* HAVE_LIBELF_SUPPORT */

const struct user_data_runtime user_data_runtime__otel = {
	.name		= "otel",
#ifdef HAVE_LIBELF_SUPPORT
	.add		= add,
#endif
	.codec		= &otel_codec,
	.watcher	= &otel_watcher,
};
