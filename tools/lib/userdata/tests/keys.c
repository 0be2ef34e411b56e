// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Properties of a reader that learns keys from records. The frames are those of a made-up Python
 * program, whose functions are known.
 */
#include <stdint.h>

#include "lib/property.h"
#include "runtimes/decoders.h"
#include "runtimes/php/php.h"
#include "runtimes/python/python.h"
#include "runtimes/ruby/ruby.h"

#define NR_FUNCTIONS	6
#define MAX_UNITS	12
#define MAX_CALLS	10
/* A table of lines has one byte for each unit. Each of these adds 0, 1 or 2 to the line. */
#define LINE_ENTRY(delta)	(0x80 | (10 + (delta)) << 3)

/* A variable and a guard come before the interpreter's nodes, which are in the order of slots. */
#define VARIABLE_NODE	1
#define GUARD_NODE	2
#define NODE(slot)	(3 + (slot))
#define LAST_NODE	NODE(MAX_SLOTS - 1)
#define TABLE_NODE	NODE(PYTHON_LINES + PYTHON_LINES_TABLE)

/* Its name is made of its key, and its instructions start at the address PYTHON_CODE_UNIT. */
struct function {
	u64	key;
	u32	first_line, nr_units, piece_size;
	u8	table[MAX_UNITS];
};

/* The first @known of the records of @function have been learnt, in the @order of their numbers. */
struct progress {
	struct function	function;
	u32		nr_records, known;
	u8		order[1 + MAX_UNITS];
};

struct call {
	struct progress	*progress;
	u32		position;
};

struct stack {
	u32		nr;
	struct call	calls[MAX_CALLS];
};

static struct progress program[NR_FUNCTIONS];

static u64 new_key(void)
{
	return (u64)random() << 33 ^ (u64)random() << 16 ^ random();
}

/* The values of layout 1 are a variable and a stack. Layout 2 is the same for another process. */
static struct userdata_schema *make_schema(void)
{
	struct userdata_schema *schema = schema__new();
	struct location *variable, *stack;
	struct layout *layout;

	schema__declare(schema, "variable", NULL, USERDATA_TYPE_UNSIGNED);
	schema__declare(schema, "stack", NULL, USERDATA_TYPE_STACK);
	layout = layout__new(schema, 1, "/python");
	variable = &layout->values[0];
	stack = &layout->values[1];

	variable->type = USERDATA_TYPE_UNSIGNED;
	variable->source = SOURCE_ITEM;
	variable->index = VARIABLE_NODE;
	variable->size = sizeof(u32);

	stack->type = USERDATA_TYPE_STACK;
	stack->source = SOURCE_ITEM;
	stack->form = FORM_KEYED;
	stack->form_node = NODE(0);
	stack->index = LAST_NODE;
	stack->reading.decoder = DECODER_PYTHON;
	stack->reading.part = FRAMES_STACK;
	for (int slot = 0; slot < MAX_SLOTS; slot++)
		stack->reading.slots[slot] = NODE(slot);

	stack->nr_guards = below(2);
	stack->guards[0] = (struct guard) {
		.node = GUARD_NODE, .value = 1, .state = USERDATA_NULL,
	};

	schema__add_layout(schema, layout__clone(layout, 2));
	schema__add_layout(schema, layout);
	return schema;
}

static void add_bytes(struct sample *to, u8 node, const void *data, size_t size)
{
	memcpy(sample__add(to, node, PERF_USER_DATA_OK, size), data, size);
}

static void add_u32(struct sample *to, u8 node, u32 num)
{
	add_bytes(to, node, &num, sizeof(num));
}

static void add_text(struct sample *to, u8 slot, const char *text)
{
	add_u32(to, NODE(slot + PYTHON_TEXT_HEAD), strlen(text));
	add_bytes(to, NODE(slot + PYTHON_TEXT_ASCII), text, strlen(text));
}

/* The record is made in memory of just its size, so that AddressSanitizer sees any overrun. */
static int learn(struct userdata_reader *reader, u64 key, u8 node, const struct sample *from)
{
	size_t size = sizeof(struct perf_user_data_record) + from->head.size;
	struct perf_user_data_record *record = malloc(size);
	int err;

	*record = (struct perf_user_data_record) {
		.key = key, .id = from->head.id, .size = from->head.size,
		.status = from->head.status, .node = node,
	};
	memcpy(record + 1, from->items, record->size);
	err = userdata_reader__learn(reader, record, size);
	free(record);
	return err;
}

/* With a @status, the kernel could not read the name. */
static void learn_block(struct userdata_reader *reader, const struct function *f, u8 status)
{
	struct sample block = { .head = { .id = 1, .status = status } };
	char name[32];

	snprintf(name, sizeof(name), "f%llx", (unsigned long long)f->key);
	add_u32(&block, NODE(PYTHON_CODE), PYTHON_CODE_UNIT << PYTHON_TAG_BITS);
	add_u32(&block, NODE(PYTHON_HEAD), f->nr_units);
	if (!status)
		add_text(&block, PYTHON_NAME, name);
	add_text(&block, PYTHON_FILE, "a.py");
	add_u32(&block, NODE(PYTHON_LINES + PYTHON_LINES_FIRST), f->first_line);
	add_u32(&block, NODE(PYTHON_LINES + PYTHON_LINES_SIZE), f->nr_units);
	sample__add(&block, TABLE_NODE, PERF_USER_DATA_OK, 0);
	learn(reader, f->key, NODE(PYTHON_KEY), &block);
}

/* Record 0 of a function is its block, and the others are the pieces of its table. */
static void learn_record(struct userdata_reader *reader, const struct function *f, u32 number)
{
	struct sample piece = { .head.id = 1 };
	u32 at = (number - 1) * f->piece_size;

	if (!number) {
		learn_block(reader, f, PERF_USER_DATA_OK);
		return;
	}

	add_bytes(&piece, TABLE_NODE, f->table + at, min(f->piece_size, f->nr_units - at));
	learn(reader, PERF_USER_DATA_PIECE_KEY(f->key, TABLE_NODE, number - 1), TABLE_NODE, &piece);
}

static void make_program(void)
{
	for (struct progress *p = program; p < program + NR_FUNCTIONS; p++) {
		struct function *f = &p->function;

		f->key = new_key();
		f->first_line = 1 + below(99);
		f->nr_units = 1 + below(MAX_UNITS);
		f->piece_size = 1 + below(8);
		for (u32 i = 0; i < f->nr_units; i++)
			f->table[i] = LINE_ENTRY(below(3));

		p->nr_records = 1 + DIV_ROUND_UP(f->nr_units, f->piece_size);
		p->known = 0;
		for (u32 i = 0; i < p->nr_records; i++) {
			u32 other = below(i + 1);

			p->order[i] = p->order[other];
			p->order[other] = i;
		}
	}
}

static void learn_next(struct userdata_reader *reader, struct progress *p)
{
	if (p->known < p->nr_records)
		learn_record(reader, &p->function, p->order[p->known++]);
}

static void learn_rest(struct userdata_reader *reader)
{
	for (struct progress *p = program; p < program + NR_FUNCTIONS; p++) {
		while (p->known < p->nr_records)
			learn_next(reader, p);
	}
}

static struct stack make_stack(void)
{
	struct stack stack = { .nr = 1 + below(MAX_CALLS) };

	for (struct call *call = stack.calls; call < stack.calls + stack.nr; call++) {
		call->progress = &program[below(NR_FUNCTIONS)];
		call->position = below(call->progress->function.nr_units + 1);
	}
	return stack;
}

static void make_sample(struct sample *sample, const struct stack *stack, u32 variable, u32 guard)
{
	u32 start = (PYTHON_CODE_UNIT << PYTHON_TAG_BITS) - PYTHON_CODE_UNIT;

	memset(sample, 0, sizeof(*sample));
	sample->head.id = 1;
	add_u32(sample, VARIABLE_NODE, variable);
	add_u32(sample, GUARD_NODE, guard);

	for (const struct call *call = stack->calls; call < stack->calls + stack->nr; call++) {
		add_u32(sample, NODE(PYTHON_POSITION), start + call->position * PYTHON_CODE_UNIT);
		add_bytes(sample, NODE(PYTHON_KEY), &call->progress->function.key, sizeof(u64));
	}
	sample__add(sample, NODE(PYTHON_LIST), PERF_USER_DATA_OK, 0);
}

static bool is_learnt(const struct progress *p, u32 number)
{
	return memchr(p->order, number, p->known);
}

/* Returns 0 while the table is cut at or just after the entry for the position. */
static u32 line_of(const struct call *call)
{
	const struct function *f = &call->progress->function;
	u32 line = f->first_line, whole = 0;

	while (whole < f->nr_units && is_learnt(call->progress, 1 + whole / f->piece_size))
		whole++;
	if (call->position && call->position >= whole && whole < f->nr_units)
		return 0;

	for (u32 i = 0; i < call->position; i++)
		line += (f->table[i] - LINE_ENTRY(0)) >> 3;
	return line;
}

/* Returns what show() should, with the records that have been learnt so far. */
static char *expect(const struct stack *stack, u32 variable)
{
	const struct call *call = stack->calls, *end = call + stack->nr;
	size_t len;
	char *text;
	FILE *out = open_memstream(&text, &len);

	fprintf(out, "variable=%u\n", variable);
	for (; call < end && is_learnt(call->progress, 0); call++)
		fprintf(out, "f%llx a.py:%u:%u\n", (unsigned long long)call->progress->function.key,
			call->progress->function.first_line, line_of(call));

	fprintf(out, "%s\n",
		userdata_state__name(call < end ? USERDATA_NOT_RECORDED : USERDATA_OK));
	fclose(out);
	return text;
}

static bool shows(struct userdata_reader *reader, const struct userdata_schema *schema,
		  const struct sample *sample, const struct stack *stack, u32 variable)
{
	return same(expect(stack, variable), show(reader, schema, sample, sample__size(sample)));
}

static bool order_does_not_matter(struct userdata_reader *reader, struct userdata_schema *schema)
{
	struct sample sample;
	struct stack stack;

	make_program();
	for (int step = 0; step <= 20; step++) {
		enum userdata_keys keys = USERDATA_KEYS_KNOWN;

		stack = make_stack();
		if (step < 20)
			learn_next(reader, &program[below(NR_FUNCTIONS)]);
		else
			learn_rest(reader);

		for (u32 i = 0; i < stack.nr; i++)
			keys = is_learnt(stack.calls[i].progress, 0) ? keys : USERDATA_KEYS_UNKNOWN;

		make_sample(&sample, &stack, 7, 1);
		if (!shows(reader, schema, &sample, &stack, 7) ||
		    userdata_reader__keys(reader) != keys)
			return false;
	}
	return true;
}

static bool whole_records_win(struct userdata_reader *reader, struct userdata_schema *schema)
{
	struct sample sample, empty = { .head.id = 1 };
	struct function other;
	struct stack stack;

	make_program();
	stack = make_stack();
	make_sample(&sample, &stack, 7, 1);
	other = stack.calls[0].progress->function;
	other.first_line++;

	if (below(2))
		learn_block(reader, &other, PERF_USER_DATA_FAULT);
	else
		learn(reader, other.key, NODE(PYTHON_KEY), &empty);
	free(show(reader, schema, &sample, sample__size(&sample)));

	learn_rest(reader);
	if (below(2) && !shows(reader, schema, &sample, &stack, 7))
		return false;

	learn_block(reader, &other, below(2) * PERF_USER_DATA_FAULT);
	learn(reader, other.key, below(2) * NODE(PYTHON_KEY), &empty);
	return shows(reader, schema, &sample, &stack, 7);
}

static bool bindings_share_no_keys(struct userdata_reader *reader, struct userdata_schema *schema)
{
	struct sample sample;
	struct stack stack;

	make_program();
	learn_rest(reader);
	stack = make_stack();
	make_sample(&sample, &stack, 7, 1);
	if (below(2) && !shows(reader, schema, &sample, &stack, 7))
		return false;

	sample.head.id = 2;
	stack.calls[0].progress->known = 0;
	return shows(reader, schema, &sample, &stack, 7);
}

static bool second_reading_counts(struct userdata_reader *reader, struct userdata_schema *schema)
{
	struct sample sample, reading, sifted;
	struct stack first, second;
	u64 key = new_key();

	make_program();
	learn_rest(reader);
	first = make_stack();
	second = make_stack();
	make_sample(&sample, &first, 7, 1);
	add_bytes(&sample, 0, &key, sizeof(key));
	make_sample(&reading, &second, 8, 1);

	if (!shows(reader, schema, &sample, &first, 7) ||
	    userdata_reader__keys(reader) != USERDATA_KEYS_AWAITED)
		return false;

	if (below(2))
		learn(reader, key, 0, &reading);
	free(show(reader, schema, &sample, sample__size(&sample)));
	userdata_reader__sift(reader, &sifted, sizeof(sifted));

	learn(reader, key, 0, &reading);
	return shows(reader, schema, &sample, &second, 7) &&
	       shows(reader, schema, &sifted, &second, 7) &&
	       userdata_reader__keys(reader) == USERDATA_KEYS_KNOWN;
}

/* perf record sifts without learning any keys. */
static bool sifting_obeys_guards(struct userdata_reader *reader, struct userdata_schema *schema)
{
	bool hidden = schema__layout(schema, 1)->values[1].nr_guards && below(2);
	struct sample sample, sifted;
	struct stack stack;
	size_t size;

	make_program();
	stack = make_stack();
	make_sample(&sample, &stack, 7, !hidden);
	free(show(reader, schema, &sample, sample__size(&sample)));
	size = userdata_reader__sift(reader, &sifted, sizeof(sifted));

	learn_rest(reader);
	if (!hidden)
		return shows(reader, schema, &sifted, &stack, 7);

	for (u32 i = 0; i < stack.nr; i++) {
		if (memmem(&sifted, size, &stack.calls[i].progress->function.key, sizeof(u64)))
			return false;
	}
	return size;
}

static bool bad_sizes_are_refused(struct userdata_reader *reader,
				  struct userdata_schema *schema __maybe_unused)
{
	struct perf_user_data_record head = { .key = new_key(), .size = below(32), .node = 1 };
	size_t size = below(sizeof(head) + 32);
	void *record = memcpy(calloc(1, size), &head, min(size, sizeof(head)));
	int err = userdata_reader__learn(reader, record, size);

	free(record);
	return err == (size < sizeof(head) + head.size ? USERDATA_ERR_INVALID : 0);
}

/* The items have nodes up to @nodes. Their numbers are mostly small, or one of a few @keys. */
static void make_nonsense(struct sample *to, u8 nodes, const u64 keys[4])
{
	static const u32 numbers[] = { 0, 1, 1, 2, 2, 8, 9, 60, 600, 0x11110001, UINT32_MAX };
	static const u16 sizes[] = { 0, 1, 4, 4, 4, 8, 8, 8, 12, 40, 1100 };

	memset(to, 0, sizeof(*to));
	to->head.id = 1 + !below(20);
	to->head.status = below(8) ? 0 : below(8);

	for (u8 node = 1; node <= nodes && to->head.size < ROOM / 2; node++) {
		size_t size = sizes[below(ARRAY_SIZE(sizes))];
		u32 num = numbers[below(ARRAY_SIZE(numbers))];
		u8 *data;

		if (!below(4))
			continue;

		data = sample__add(to, below(30) ? node : below(nodes), below(20) ? 0 : below(8),
				   size);
		for (size_t i = 0; size > sizeof(u64) && i < size; i++)
			data[i] = below(2) ? " in#"[below(4)] : below(256);
		if (size == sizeof(u64) && below(2))
			memcpy(data, &keys[below(4)], size);
		else if (size <= sizeof(u64))
			memcpy(data, &num, min(size, sizeof(num)));
	}

	if (!below(8))
		to->head.size = below(to->head.size + 1);
}

/* A frame of any interpreter gets as far as its key, with the slots in this order. */
static void add_any_frame(struct sample *to, const struct reading *r, u64 key)
{
	if (r->decoder == DECODER_RUBY) {
		add_bytes(to, NODE(RUBY_CONTEXT), (u64[]) { 8, 9, 72 }, 3 * sizeof(u64));
		add_u32(to, NODE(RUBY_FLAGS), below(4) ? RUBY_METHOD : RUBY_C_METHOD | RUBY_NATIVE);
		add_u32(to, NODE(RUBY_POSITION), below(64));
		add_bytes(to, NODE(RUBY_KEY), &key, sizeof(key));
	} else if (r->decoder == DECODER_PHP) {
		add_u32(to, NODE(PHP_STACK_END), 1);
		add_u32(to, NODE(PHP_PAGE_END), 1);
		add_bytes(to, NODE((below(2) ? PHP_CALLED : PHP_DELEGATING) + PHP_KEY), &key,
			  sizeof(key));
		sample__add(to, NODE(PHP_GENERATORS), PERF_USER_DATA_OK, 0);
	} else {
		add_u32(to, NODE(PYTHON_POSITION), below(64));
		add_bytes(to, NODE(PYTHON_KEY), &key, sizeof(key));
	}
}

/* AddressSanitizer finds what else can go wrong here. */
static bool nonsense_is_survived(struct userdata_reader *reader, struct userdata_schema *schema)
{
	static const u8 decoders[] = { DECODER_PYTHON, DECODER_PHP, DECODER_RUBY };
	struct location *l = &schema__layout(schema, 1)->values[1];
	u64 keys[4] = { new_key(), new_key(), new_key(), new_key() };
	struct sample sample, sifted;
	bool good = true;

	l->reading.decoder = decoders[below(ARRAY_SIZE(decoders))];
	l->reading.params[RUBY_FRAME_SIZE] = sizeof(u64);
	l->limit = below(2) * below(2000);
	l->nr_guards = 0;

	for (int step = 0; good && step < 40; step++) {
		u8 node = 1 + below(LAST_NODE);
		u64 key = keys[below(4)];
		size_t size;
		void *exact;
		char *text;

		make_nonsense(&sample, below(2) ? LAST_NODE : 1, keys);
		for (u8 table = below(8) ? 0 : LAST_NODE; table; table--)
			learn(reader, PERF_USER_DATA_PIECE_KEY(key, table, 0), table, &sample);
		if (learn(reader, key, below(8) ? node : 0, &sample))
			return false;

		make_nonsense(&sample, below(2) * LAST_NODE, keys);
		if (!sample.head.size)
			add_any_frame(&sample, &l->reading, keys[below(4)]);

		size = sample__size(&sample);
		exact = memcpy(malloc(size), &sample, size);
		text = show(reader, schema, exact, size);
		userdata_reader__keys(reader);
		size = userdata_reader__sift(reader, &sifted, sizeof(sifted));
		free(exact);

		good = size && !strpbrk(text, "\1\2\3\033");
		free(text);
	}
	return good;
}

int main(void)
{
	check_property("records in any order give the true frames, as far as they have come",
		       order_does_not_matter);
	check_property("a whole record replaces only one that is not whole", whole_records_win);
	check_property("a key of another binding is not known", bindings_share_no_keys);
	check_property("a second reading gives the frames, but no variable", second_reading_counts);
	check_property("a sifted sample has its keys unless a guard fails", sifting_obeys_guards);
	check_property("a record that is larger than its memory is refused", bad_sizes_are_refused);
	check_property("records and samples that make no sense are harmless", nonsense_is_survived);
	return tap__finish();
}
