// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a file that perf record could not finish, because it was killed or the disk was full.
 *
 * Such a file has its attrs and its records, but lacks the size of those and the features that
 * would follow them. So the reader walks the records to find where the last whole one ends, and
 * the writer can put spare copies of features among them.
 */
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <internal/lib.h>
#include <linux/bitmap.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/header.h"
#include "util/session.h"
#include "util/strbuf.h"
#include "util/unfinished.h"

/* These are in the misc of a spare record. With the second, the next record has more. */
#define MISC_SPARE	BIT(0)
#define MISC_MORE	BIT(1)

#define MAX_PIECE	(60 * 1024)
#define WINDOW		(256 * 1024)

/*
 * This has the type PERF_RECORD_HEADER_EVENT_TYPE, which each perf since Linux 3.11 skips without
 * a word. A finished file thus reads as if it had no spare records, even for an older perf.
 */
struct spare_record {
	struct perf_event_header	header;
	u64				feat, size;
	u8				data[];
};

int spare_feature__write(int feat, const void *data, size_t size, spare_write_fn write, void *to)
{
	const size_t least = sizeof(struct perf_record_header_event_type);
	int err = 0;

	for (size_t done = 0, piece; !err && done < size; done += piece) {
		struct spare_record *record;
		size_t whole;

		piece = min_t(size_t, (size - done), MAX_PIECE);
		whole = max_t(size_t, least, PERF_ALIGN(sizeof(*record) + piece, sizeof(u64)));
		record = calloc(1, whole);
		if (!record)
			return -ENOMEM;

		record->header.type = PERF_RECORD_HEADER_EVENT_TYPE;
		record->header.misc = MISC_SPARE | (done + piece < size ? MISC_MORE : 0);
		record->header.size = whole;
		record->feat = feat;
		record->size = piece;
		memcpy(record->data, data + done, piece);
		err = write(to, record, whole);
		free(record);
	}
	return err;
}

int perf_session__write_spare_features(struct perf_session *session, spare_write_fn write,
				       void *to)
{
	static const int feats[] = {
		HEADER_HOSTNAME, HEADER_OSRELEASE, HEADER_ARCH, HEADER_NRCPUS, HEADER_EVENT_DESC,
		HEADER_GROUP_DESC, HEADER_COMPRESSED, HEADER_CLOCK_DATA,
	};
	struct feat_fd ff = { .ph = &session->header, .buf = malloc(page_size), .size = page_size };
	int err = ff.buf ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < ARRAY_SIZE(feats); i++) {
		ff.offset = 0;
		if (perf_header__has_feat(ff.ph, feats[i]) &&
		    !feat_ops[feats[i]].write(&ff, session->evlist))
			err = spare_feature__write(feats[i], ff.buf, ff.offset, write, to);
	}

	free(ff.buf);
	return err;
}

static u64 native(const struct perf_session *session, u64 num)
{
	return session->header.needs_swap ? bswap_64(num) : num;
}

/* A file can also have been cut off afterwards, as by a copy to a full disk. */
bool perf_session__is_unfinished(struct perf_session *session)
{
	const struct perf_header *header = &session->header;
	int nr = bitmap_weight(header->adds_features, HEADER_FEAT_BITS);
	struct perf_file_section last = { .offset = native(session, header->feat_offset) };
	int fd = perf_data__fd(session->data);
	struct stat st;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode))
		return false;

	if (!header->data_size ||
	    (nr && pread(fd, &last, sizeof(last),
			 header->feat_offset + (nr - 1) * sizeof(last)) != sizeof(last)))
		return true;

	return native(session, last.offset) + native(session, last.size) > (u64)st.st_size;
}

/* Add @record to the pieces in @feature, and if it is the last, process them. */
static int take_spare(struct perf_session *session, const struct perf_event_header *header,
		      const struct spare_record *record, struct strbuf *feature)
{
	u64 feat = native(session, record->feat), size = native(session, record->size);
	struct feat_fd ff = { .ph = &session->header };
	int err;

	if (size > header->size - sizeof(*record) || feat >= HEADER_FEAT_BITS)
		return -EINVAL;

	err = strbuf_add(feature, record->data, size);
	if (err || (header->misc & MISC_MORE))
		return err;

	ff.buf = feature->buf;
	ff.size = feature->len;
	feature->len = 0;

	/* The others cannot be read from memory. */
	return feat_ops[feat].synthesize && feat_ops[feat].process ?
	       feat_ops[feat].process(&ff, NULL) : 0;
}

/* Returns how many bytes the record at @event takes, or 0 if it is not a record. */
static u64 span_of(const struct perf_session *session, const struct perf_event_header *header,
		   const union perf_event *event)
{
	if (!header->type || header->type >= PERF_RECORD_HEADER_MAX ||
	    header->size < sizeof(*header))
		return 0;

	if (header->type == PERF_RECORD_AUXTRACE)
		return header->size + min_t(u64, native(session, event->auxtrace.size), INT64_MAX);
	return header->size;
}

/* Move *@at past the whole records that @fd has before @end. */
static int walk(struct perf_session *session, int fd, u64 *at, u64 end)
{
	/* The size of a compressed record need not be a multiple of 8. */
	union perf_event *event = calloc(1, PERF_SAMPLE_MAX_SIZE);
	struct strbuf feature = STRBUF_INIT;
	u8 *window = malloc(WINDOW);
	u64 start = *at, got = 0, span;
	int err = event && window ? 0 : -ENOMEM;

	for (; !err && *at + sizeof(event->header) <= end; *at += span) {
		struct perf_event_header header;

		if (*at + PERF_SAMPLE_MAX_SIZE > start + got && start + got < end) {
			start = *at;
			got = min_t(u64, WINDOW, (end - start));
			if (preadn(fd, window, got, start) != (ssize_t)got)
				break;
		}

		memcpy(&header, window + (*at - start), sizeof(header));
		if (session->header.needs_swap)
			perf_event_header__bswap(&header);
		if (header.size > end - *at)
			break;

		if (header.type >= PERF_RECORD_USER_TYPE_START)
			memcpy(event, window + (*at - start), header.size);
		span = span_of(session, &header, event);
		if (!span || span > end - *at)
			break;

		if (header.type == PERF_RECORD_HEADER_EVENT_TYPE && (header.misc & MISC_SPARE) &&
		    header.size >= sizeof(struct spare_record))
			err = take_spare(session, &header, (const void *)event, &feature);
	}

	strbuf_release(&feature);
	free(window);
	free(event);
	return err;
}

int perf_session__recover(struct perf_session *session)
{
	struct perf_header *header = &session->header;
	struct perf_data *data = session->data;
	u64 at = header->data_offset, end;
	char path[PATH_MAX];
	struct stat st;
	int err;

	if (fstat(perf_data__fd(data), &st))
		return -errno;

	end = header->data_size ? min_t(u64, st.st_size, header->feat_offset) : (u64)st.st_size;
	err = walk(session, perf_data__fd(data), &at, end);

	header->data_size = at - header->data_offset;
	header->feat_offset = at;
	header->is_recovered = true;
	bitmap_zero(header->adds_features, HEADER_FEAT_BITS);

	snprintf(path, sizeof(path), "%s/data.0", data->path);
	if (data->is_dir && !access(path, F_OK))
		data->dir.version = PERF_DIR_VERSION;

	pr_warning("WARNING: %s is not finished. Was 'perf record' killed, or was the disk full?\n"
		   "Reading it up to its last whole record.\n", data->path);
	return err;
}

void perf_session__recover_dir(struct perf_session *session)
{
	for (int i = 0; session->header.is_recovered && i < session->data->dir.nr; i++) {
		struct perf_data_file *file = &session->data->dir.files[i];
		u64 at = 0;

		walk(session, file->fd, &at, file->size);
		file->size = at;
	}
}
