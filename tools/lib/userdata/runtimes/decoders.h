/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* A layout names its decoder by one of these numbers. */
#ifndef __USERDATA_RUNTIMES_DECODERS_H
#define __USERDATA_RUNTIMES_DECODERS_H

/* The numbers are in stored schemas, so only append to them. */
enum decoder_id {
	DECODER_PYTHON = 1,
	DECODER_PHP,
	DECODER_RUBY,
	DECODER_GO,
	DECODER_JAVA,
	DECODER_NODE,
	DECODER_POSTGRES,
};

#endif /* __USERDATA_RUNTIMES_DECODERS_H */
