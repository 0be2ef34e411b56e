/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_DECODER_H
#define __USERDATA_DECODE_DECODER_H

#include "decode/code.h"

/* Each decoder has a number below this. */
#define MAX_DECODERS	16

/* The parts of a decoder that has walk_frames(). These numbers are in stored schemas. */
enum frames_part {
	FRAMES_FUNCTION,
	FRAMES_FILE,
	FRAMES_LINE,
	FRAMES_STACK,
	/* The decoder's read() has the parts from this one on. */
	FRAMES_OWN,
};

/**
 * struct frame - a call in an interpreter; valid only while it is passed on
 * @code: its function, if the sample has a key for that
 * @function: without @code, its name
 * @file: without @code, its source file
 * @builtin: without @code: it is part of the interpreter or of an extension, and may have no file
 * @is_entry: as in &struct userdata_frame
 * @line_state: why @line is not known
 * @line: the line that is being run
 */
struct frame {
	struct code		*code;
	struct bytes		function, file;
	bool			builtin, is_entry;
	enum userdata_state	line_state;
	u64			line;
};

/**
 * struct decoded - a value that has been read
 * @num: the bits of a number
 * @bytes: a text, or other bytes
 * @frame: for the function of an interpreter, its frame. Only its code outlasts the decoder.
 * @buf: room for @bytes if the sample does not have them as they are. It can hold one byte
 *	more than the longest text.
 */
struct decoded {
	u64		num;
	struct bytes	bytes;
	struct frame	frame;
	u8		buf[PERF_USER_DATA_MAX_SIZE + 1];
};

/* Give @out a copy of @bytes, as far as they fit. Returns their state. */
static inline enum userdata_state decoded__set(struct decoded *out, struct bytes bytes)
{
	out->bytes = bytes;
	out->bytes.size = min(bytes.size, sizeof(out->buf));
	out->bytes.data = bytes.size ? memcpy(out->buf, bytes.data, out->bytes.size) : out->buf;
	return bytes.state;
}

/* Returns whether to go on. */
typedef bool (*frame_fn)(const struct frame *frame, void *arg);

/* The native functions whose names start with @prefix have this @role in an interpreter. */
struct entry {
	const char		*prefix;
	enum userdata_role	role;
};

/**
 * struct decoder - a runtime's code that makes values of many items
 * @read: reads the part that @location asks for. An interpreter may have only @walk_frames.
 * @walk_frames: calls @fn for each frame, from the innermost. Returns %USERDATA_OK, or why
 *	there are frames that it has not come to.
 * @entries: with @walk_frames, the native functions that run frames, and those that call
 *	them, and then an empty entry. The first that matches counts.
 * @walk_labels: optional; calls @fn for each value that the program has named
 * @finish: optional; may change a @value that is about to be shown, in the light of earlier
 *	samples. *@memory is its own, and is %NULL for a reader's first sample.
 * @forget: frees that memory
 * @name_futex: optional; returns the name of the runtime's own lock that has @futex, or %NULL
 * @parked: optional; returns what the program has that can wait without a thread, or %NULL
 *
 * A decoder drops what a sample has caught half built. All that it is given can come from a
 * damaged file.
 *
 * With %FORM_DECODED, sifting keeps only what @read or @walk_frames reads, so they have to read
 * all that the other functions do.
 */
struct decoder {
	enum userdata_state	(*read)(const struct location *location, struct items *items,
					struct decoded *out);
	enum userdata_state	(*walk_frames)(const struct location *location, struct items *items,
					       frame_fn fn, void *arg);
	const struct entry	*entries;
	void			(*walk_labels)(const struct location *location, struct items *items,
					       userdata_value_fn fn, void *arg);
	void			(*finish)(const struct location *location, struct items *items,
					  struct userdata_value *value, void **memory);
	void			(*forget)(void *memory);
	const char		*(*name_futex)(const struct reading *reading, struct items *items,
					       u64 futex);
	const char		*(*parked)(const struct reading *reading);
};

/* Returns which of @decoders reads @location, or NULL if none does. */
static inline const struct decoder *
decoder__find(const struct decoder * const decoders[MAX_DECODERS], const struct location *location)
{
	bool known = location__is_decoded(location) && location->reading.decoder < MAX_DECODERS;

	return known ? decoders[location->reading.decoder] : NULL;
}

#endif /* __USERDATA_DECODE_DECODER_H */
