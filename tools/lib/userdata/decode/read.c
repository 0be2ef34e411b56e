// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * From the fields and items of a sample to the bits or the bytes of one value. Sifting runs
 * this same code, to learn which bytes a value needs.
 */
#include <linux/bits.h>

#include "decode/otel.h"
#include "decode/read.h"

struct userdata_reader *reader__new(const struct decoder * const decoders[MAX_DECODERS])
{
	struct userdata_reader *reader = zalloc(sizeof(*reader));

	if (reader) {
		reader->decoders = decoders;
		reader->items.definitions = &reader->definitions;
	}
	return reader;
}

void userdata_reader__delete(struct userdata_reader *reader)
{
	if (!reader)
		return;

	for (int id = 0; id < MAX_DECODERS; id++) {
		if (reader->memory[id])
			reader->decoders[id]->forget(reader->memory[id]);
	}
	definitions__exit(&reader->definitions, code__delete);
	free(reader->sieve);
	free(reader);
}

/* Returns where the fields end, which is past the end of a sample that lacks some. */
static size_t find_fields(struct userdata_reader *reader)
{
	const struct userdata_sample *sample = &reader->sample;
	unsigned int nr = userdata_attr__nr_fields(sample->attr);
	size_t end = 0;

	for (unsigned int i = 0; i < PERF_USER_DATA_MAX_FIELDS; i++)
		reader->fields[i] = bytes__missing(USERDATA_NOT_RECORDED);

	for (unsigned int i = 0; i < nr; i++) {
		size_t start = end, size = sample->attr->sample_user_data[i].size;
		const struct perf_user_data_result *result;

		end = userdata_attr__fields_size(sample->attr, i + 1);
		if (size > PERF_USER_DATA_MAX_SIZE || end > sample->size)
			continue;

		result = sample->data + end - sizeof(*result);
		reader->fields[i] = result->copied > size ? bytes__missing(USERDATA_FAULT) :
				    (struct bytes) { state_of_status(result->status), false,
						     sample->data + start, result->copied };
	}
	return end;
}

int userdata_reader__learn(struct userdata_reader *reader,
			   const struct perf_user_data_record *record, size_t size)
{
	if (size < sizeof(*record) || size - sizeof(*record) < record->size)
		return USERDATA_ERR_INVALID;
	return definitions__add(&reader->definitions, record) ? USERDATA_ERR_NO_MEMORY : 0;
}

static void use_items(struct userdata_reader *reader, const void *data, size_t size)
{
	items__index(&reader->items, data, size);
	memcpy(reader->first, reader->items.at, reader->items.at_size);
}

static void find_second_reading(struct userdata_reader *reader)
{
	const struct items *items = &reader->items;
	const struct definition *again;

	again = definitions__find(&reader->definitions,
				  item__integer(items,
						(const void *)items->data + items->again - 1));
	reader->again = again && again->id == items->id ? again : NULL;
	reader->awaits = !again;
}

int userdata_reader__load(struct userdata_reader *reader, const struct userdata_sample *given)
{
	const struct userdata_sample *sample = &reader->sample;
	const struct perf_user_data_bound *bound = NULL;
	size_t at;

	if (!copy_sized(&reader->sample, sizeof(*sample), given, sizeof(*sample)))
		return USERDATA_ERR_INVALID;

	at = find_fields(reader);
	if (userdata_attr__has_bindings(sample->attr) && at + sizeof(*bound) <= sample->size)
		bound = sample->data + at;
	if (bound && at + sizeof(*bound) + bound->size > sample->size)
		bound = NULL;

	reader->bound = bound;
	reader->layout = bound ? schema__layout(sample->schema, bound->id) : NULL;
	reader->known = 0;
	reader->items.swapped = sample->swapped;
	reader->again = NULL;
	reader->awaits = false;
	if (!bound)
		return 0;

	reader->items.id = bound->id;
	use_items(reader, bound + 1, bound->size);
	if (reader->items.again)
		find_second_reading(reader);
	return 0;
}

/*
 * The frames of a thread cannot change before it runs again, but other threads can change a
 * variable. So only the values of an interpreter come from a second reading.
 */
void reader__choose(struct userdata_reader *reader, const struct location *location)
{
	if (reader->again && location->form == FORM_KEYED)
		use_items(reader, reader->again->items, reader->again->size);
	else if (reader->again)
		use_items(reader, reader->bound + 1, reader->bound->size);
}

const struct decoder *reader__decoder(const struct userdata_reader *reader,
				      const struct location *location)
{
	return decoder__find(reader->decoders, location);
}

void reader__rewind(struct userdata_reader *reader)
{
	memcpy(reader->items.at, reader->first, reader->items.at_size);
}

static struct bytes peek(const struct userdata_reader *reader, const struct location *location,
			 u8 index)
{
	if (location->source == SOURCE_ITEM)
		return items__peek(&reader->items, index);
	return index < PERF_USER_DATA_MAX_FIELDS ? reader->fields[index] :
						   bytes__missing(USERDATA_NOT_RECORDED);
}

struct bytes reader__text(const struct userdata_reader *reader, const struct location *location,
			  u8 index, size_t limit)
{
	return location->source == SOURCE_ITEM ? items__text(&reader->items, index, limit) :
						 bytes__limit(peek(reader, location, index), limit);
}

/* @bytes should be one unsigned integer. */
static enum userdata_state to_integer(const struct userdata_reader *reader, struct bytes bytes,
				      u64 *num)
{
	if (!bytes.state && (!bytes.size || bytes.size > sizeof(*num)))
		bytes.state = USERDATA_FAULT;

	*num = bytes.state ? 0 : items__load(&reader->items, bytes.data, bytes.size);
	return bytes.state;
}

static enum userdata_state read_integer(const struct userdata_reader *reader,
					const struct location *location, u8 index, u64 *num)
{
	return to_integer(reader, reader__text(reader, location, index, 0), num);
}

static enum userdata_state check_guard(const struct userdata_reader *reader,
				       const struct location *location, const struct guard *guard)
{
	enum userdata_state state;
	u64 num, minus = 0;

	/* A guard that finds its library gone has read arbitrary memory, which is not kept. */
	if (!guard->is_range && (to_integer(reader, peek(reader, location, guard->node), &num) ||
				 !guard__holds(guard, num, 0)))
		return guard->state;

	state = read_integer(reader, location, guard->node, &num);
	if (!state && guard->is_range && guard->minus_node)
		state = read_integer(reader, location, guard->minus_node, &minus);
	return state ?: guard__holds(guard, num, minus) ? USERDATA_OK : guard->state;
}

enum userdata_state reader__check(const struct userdata_reader *reader,
				  const struct location *location)
{
	enum userdata_state state = USERDATA_OK;

	for (unsigned int i = 0; !state && i < location->nr_guards; i++)
		state = check_guard(reader, location, &location->guards[i]);
	return state;
}

static enum userdata_state read_register(const struct userdata_sample *sample, u8 reg, u64 *num)
{
	u64 mask = sample->attr->sample_regs_user;

	if (!(sample->attr->sample_type & PERF_SAMPLE_REGS_USER) || !(mask & BIT_ULL(reg)))
		return USERDATA_NOT_RECORDED;
	if (!sample->regs)
		return USERDATA_NO_USER;

	*num = sample->regs[__builtin_popcountll(mask & (BIT_ULL(reg) - 1))];
	return USERDATA_OK;
}

static enum userdata_state read_number(const struct userdata_reader *reader,
				       const struct location *l, u64 *num)
{
	struct bytes bytes = peek(reader, l, l->index);
	u64 mask = l->bit_size ? GENMASK_ULL(l->bit_size - 1, 0) << l->bit_offset : ~0ULL;
	u8 *kept;

	if (bytes.state || l->offset + l->size > bytes.size)
		return bytes.state ?: USERDATA_FAULT;

	*num = items__load(&reader->items, bytes.data + l->offset, l->size);

	/* Keep only the bits of a bit field, to which another value may add its own. */
	kept = l->source == SOURCE_ITEM ? items__keep(&reader->items, l->index, bytes.size) : NULL;
	for (size_t i = 0; kept && i < l->size; i++, mask >>= 8) {
		size_t at = l->offset + (HOST_IS_BIG_ENDIAN ? l->size - 1 - i : i);

		kept[at] |= bytes.data[at] & mask;
	}
	return USERDATA_OK;
}

static struct bytes read_counted(const struct userdata_reader *reader, const struct location *l)
{
	u64 length;
	enum userdata_state state = read_integer(reader, l, l->form_node, &length);

	if (state || !length)
		return bytes__missing(state);
	return reader__text(reader, l, l->index, l->limit);
}

static struct bytes read_short(const struct items *items, const struct location *l)
{
	unsigned int first = items__field(items, l->form_node, 0, 1);
	struct bytes text = items__peek(items, l->form_node);

	/* The length of an empty string is a NUL, which ends the copy. */
	if (!first)
		return bytes__missing(text.state);

	if (first & 1) {
		text = items__text(items, l->index, l->limit);
		return text.state == USERDATA_NOT_RECORDED ? bytes__missing(USERDATA_FAULT) : text;
	}

	/* The string is being changed, or the copy has stopped at a NUL within it. */
	if (text.size != 1 + min_t(unsigned int, first / 2, l->size))
		return bytes__missing(USERDATA_FAULT);

	text = items__text(items, l->form_node, l->limit ? 1 + l->limit : 0);
	text.data++;
	text.size--;
	return text;
}

struct frame_search {
	enum frames_part	part;
	struct decoded		*out;
	bool			found;
	enum userdata_state	state;
};

/* An interpreter's function, file and line are those of the innermost frame that is not builtin. */
static bool take_frame(const struct frame *frame, void *arg)
{
	const struct code *code = frame->code;
	bool builtin = code ? code->builtin : frame->builtin;
	struct frame_search *search = arg;

	search->found |= search->part == FRAMES_STACK || !builtin;
	if (search->part == FRAMES_STACK || builtin)
		return true;

	search->out->num = frame->line;
	if (search->part == FRAMES_LINE) {
		search->state = frame->line_state;
	} else if (search->part == FRAMES_FILE) {
		search->state = decoded__set(search->out, code ? code->file : frame->file);
	} else {
		search->state = decoded__set(search->out, code ? code->function : frame->function);
		search->out->frame = *frame;
	}
	return false;
}

static enum userdata_state read_frames(const struct decoder *decoder, const struct location *l,
				       struct items *items, struct decoded *out)
{
	struct frame_search search = { .part = l->reading.part, .out = out };
	enum userdata_state end = decoder->walk_frames(l, items, take_frame, &search);

	if (!search.found)
		return end ?: USERDATA_NULL;
	return search.part == FRAMES_STACK ? end : search.state;
}

static enum userdata_state read_decoded(struct userdata_reader *reader, const struct location *l,
					struct decoded *out)
{
	const struct decoder *decoder = reader__decoder(reader, l);
	enum userdata_state state;

	if (decoder && decoder->walk_frames && l->reading.part < FRAMES_OWN)
		state = read_frames(decoder, l, &reader->items, out);
	else if (decoder && decoder->read)
		state = decoder->read(l, &reader->items, out);
	else
		return USERDATA_NOT_RECORDED;

	reader__rewind(reader);

	out->bytes.state = state;
	if (!state && type__is_text(l->type))
		out->bytes = bytes__limit(out->bytes, l->reading.limit);
	return state;
}

enum userdata_state reader__read(struct userdata_reader *reader, const struct location *l,
				 struct decoded *out)
{
	enum userdata_state state;

	out->num = 0;
	out->frame.code = NULL;
	out->bytes = bytes__missing(USERDATA_OK);

	if (l->source == SOURCE_REG)
		return read_register(&reader->sample, l->index, &out->num);

	if (location__is_decoded(l))
		return read_decoded(reader, l, out);

	if (l->form == FORM_CHOICE) {
		state = read_integer(reader, l, l->index, &out->num);
		out->num = l->choices[out->num & 1];
		return state;
	}

	if (userdata_type__is_number(l->type))
		return read_number(reader, l, &out->num);

	if (l->form == FORM_COUNTED)
		out->bytes = read_counted(reader, l);
	else if (l->form == FORM_SHORT)
		out->bytes = read_short(&reader->items, l);
	else if (l->type != USERDATA_TYPE_OTEL)
		out->bytes = reader__text(reader, l, l->index, l->limit);
	else if (l->source == SOURCE_ITEM)
		out->bytes = otel__get(&reader->items, l->index);
	else
		out->bytes = peek(reader, l, l->index);
	return out->bytes.state;
}
