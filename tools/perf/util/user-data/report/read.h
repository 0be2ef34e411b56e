/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_READ_H
#define __PERF_USER_DATA_REPORT_READ_H

#include "user-data/format/decoder.h"
#include "user-data/format/desc.h"
#include "user-data/format/item.h"
#include "user-data/format/sample.h"

/* In all of these, @value is placed: it is the event's own, or from the sample's layout. */

/* Read @index, which is one of the fields or nodes that @value refers to. */
enum user_data_state user_data_value__read_field(const struct user_data_value *value,
						 struct perf_sample *sample, unsigned int index,
						 struct user_data_raw *raw);
/* Is there any reason not to believe what @value has led to? This uses up @raw. */
enum user_data_state user_data_value__check(const struct user_data_value *value,
					    struct perf_sample *sample, struct user_data_raw *raw);
/* Leaves the bytes in @raw. If they are good and no record, gives @item, if any, their meaning. */
enum user_data_state user_data_value__read(const struct user_data_value *value,
					   struct perf_sample *sample, struct user_data_raw *raw,
					   struct user_data_item *item);

/*
 * For %USER_DATA_FORM_DECODED: the decoder, with the @items of @sample made ready for
 * it, which then need __exit(). NULL if it is one of a later perf.
 */
const struct user_data_decoder *user_data_value__decoder(const struct user_data_value *value,
							 struct perf_sample *sample,
							 struct user_data_items *items);

#endif /* __PERF_USER_DATA_REPORT_READ_H */
