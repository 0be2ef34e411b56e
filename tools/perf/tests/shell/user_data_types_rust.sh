#!/bin/bash
# perf record shows the variables of Rust and Go as people read them
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_types.sh
. "$(dirname "$0")/lib/user_data_types.sh"
needs_kernel

for program in rust{,-optimized,-v0}; do
	values $program \
		shop::ID '0 | 42' crate::ID:x8 '0x0 | 0x2a' shop::LAZY '[null] | -6' \
		shop::STAGE 'Idle | Parse' shop::LOAD '0 | 0.3' shop::ROUTE '[null] | "/pay"' \
		shop::METHOD '"" | "GET"' shop::RETRY '[null] | 0' shop::NAME '[null] | "shop"' \
		shop::USER '[null] | "ann"' shop::stats::OPEN '0 | -14' BUSY '0 | 1' \
		shop::LOCKED '0 | 15' &&
		no_secret

	values $program \
		'shop::ARC->value' '[null] | 7' shop::ARC.data '[null] | -2' \
		shop::ARC.state '[null] | 3' 'shop::ARC->path' '[null] | "/cart"' \
		'shop::RC->value' '[null] | 8' '(*shop::BOXED).value' '[null] | 9' \
		shop::JOB 'Stop | Fetch' shop::JOB.Fetch.0 '[null] | "url"' \
		'shop::SIZES[1]' '[null] | 11' 'shop::SIZES[2]' '[null] | [null]' \
		shop::PAIR.0 '0 | 12' shop::PAIR.1 '0 | -13' \
		shop::HOST '[null] | "db"' shop::ZONE '[null] | "eu"' || continue

	if grep -q 'Cow has a tag' "$tmp/out"; then
		values $program shop::OWNED 'Borrowed | Owned' shop::OWNED.Owned.0 '[null] | "mine"'
	else
		values $program shop::LENT '"" | "GET"' shop::OWNED '"" | "mine"' && no_secret
	fi
done

values go \
	main.route '"/pay"' main.route:string '"/pay"' main.empty '""' main.owner '"p"' \
	main.body '"/pa"' main.config.port -80 'main.sizes[1]' 2 'main.sizes[2]' '[null]' \
	example.com/my-shop/store.v2.Current.Item '"pay"' 'my-shop/store.v2.Latest->Price' 2.5 \
	store.v2.Open -4 @example.com/my-shop/store%2ev2.Open:s32 -4 &&
	no_secret &&
	told "'store.v2.Open' is taken to mean example.com/my-shop/store.v2.Open"

values go main.current.port 2 main.current.id 3 main.current.name 5 main.current.link.id 1 \
	main.current.user.name 4 main.pending.port 6

finish
