/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* A layout names its decoder by one of these numbers. */
#ifndef __USERDATA_RUNTIMES_DECODERS_H
#define __USERDATA_RUNTIMES_DECODERS_H

/* The numbers are in stored schemas, so only append to them. */
enum decoder_id {
	DECODER_PYTHON_INLINE = 1,
	DECODER_PHP_INLINE,
	DECODER_RUBY_INLINE,
	DECODER_GO,
	DECODER_JAVA,
	DECODER_NODE,
	DECODER_POSTGRES,
	DECODER_PYTHON,
	DECODER_PHP,
	DECODER_RUBY,
};

#endif /* __USERDATA_RUNTIMES_DECODERS_H */
