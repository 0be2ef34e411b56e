// SPDX-License-Identifier: GPL-2.0
/* --user-data php: the frames of a PHP process. */
#include <linux/kernel.h>

#include "user-data/runtimes/php/php.h"

#define get user_data_items__get
#define integer user_data_items__integer

#define BUILTIN_FUNCTION	1
#define USER_FUNCTION		2
#define EVAL_CODE		4
#define TYPE_MASK		0xf
#define IS_STRING		6
#define NAME_SIZE		1024

/* As in PHP's own traces, but that a method always has "::". */
static struct user_data_bytes read_name(const struct user_data_items *items, const u8 *slots,
					char buf[NAME_SIZE])
{
	struct user_data_bytes name = get(items, slots[PHP_NAME]);
	struct user_data_bytes class = get(items, slots[PHP_CLASS]);

	if (name.state == USER_DATA_NULL)
		return (struct user_data_bytes) { USER_DATA_OK, (const u8 *)"{main}", 6 };
	if (name.state || class.state == USER_DATA_NULL)
		return name;

	name.state = class.state;
	name.size = scnprintf(buf, NAME_SIZE, "%.*s::%.*s", (int)class.size, class.data,
			      (int)name.size, name.data);
	name.data = (const u8 *)buf;
	return name;
}

static enum user_data_state walk_frames(const struct user_data_value *value,
					struct user_data_items *items, user_data_frame_cb cb,
					void *arg)
{
	const u8 *slots = value->reading.slots;
	enum user_data_state end = user_data_items__state(items, slots[PHP_LIST]);
	u64 stack_end = integer(items, slots[PHP_STACK_END]);
	char name[NAME_SIZE];

	if (end != USER_DATA_NULL &&
	    (!stack_end || stack_end != integer(items, slots[PHP_PAGE_END])))
		return USER_DATA_FAULT;

	user_data_items__for_each(items, slots[PHP_TYPE]) {
		u64 type = integer(items, slots[PHP_TYPE]);
		struct user_data_frame frame = {
			.builtin	= type == BUILTIN_FUNCTION,
			.line_state	= USER_DATA_NOT_RECORDED,
		};

		/* A generator that delegates, and the bottom of a fiber, have such frames. */
		if (get(items, slots[PHP_TYPE]).state == USER_DATA_NULL ||
		    (frame.builtin && get(items, slots[PHP_NAME]).state == USER_DATA_NULL))
			continue;

		if (!frame.builtin && type != USER_FUNCTION && type != EVAL_CODE)
			return USER_DATA_FAULT;

		frame.function = read_name(items, slots, name);
		if (!frame.builtin) {
			frame.file = get(items, slots[PHP_FILE]);
			if ((integer(items, slots[PHP_FILE_TYPE]) & TYPE_MASK) != IS_STRING)
				frame.file.state = frame.file.state ?: USER_DATA_FAULT;
		}

		if (!cb(&frame, arg))
			return USER_DATA_OK;
	}
	return end;
}

static const char * const entries[] = {
	"execute_ex", "zend_execute", "zend_call_function", "zend_generator_resume", NULL,
};

static const struct user_data_decoder decoder = {
	.id		= USER_DATA_DECODER_PHP,
	.read		= frames__read,
	.walk_frames	= walk_frames,
	.entries	= entries,
};

const struct user_data_runtime user_data_runtime__php = {
	.name		= "php",
	.value		= "function",
	.extras		= { "file" },
	.has_stack	= true,
	.yields		= true,
	.add		= IF_RECORDING(php__add),
	.decoder	= &decoder,
};
