#!/bin/bash
# perf record refuses a name or a type that it is not sure of (host)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_types.sh
. "$(dirname "$0")/lib/user_data_types.sh"

bad c \
	count "several static variables .*: types-c.c::count, types-c-other.c::count" \
	calls "write one of: work::calls, other::calls" fixed 'optimized into a constant' \
	missing.c::count "no symbol 'missing.c::count'" \
	lenght_first 'Did you mean length_first?' Phase 'Did you mean phase?' \
	'((conn_t *)opaque)->pth' 'Did you mean path?' \
	'((struct con *)opaque)->id' 'Did you mean conn?' \
	'((struct twin *)either)->a' 'write one of: types-c.c::twin, types-c-other.c::twin' \
	'opaque->id' 'void pointer; cast it' '*code' 'not a pointer' \
	'((conn_t *)code)->id' 'only a pointer, or an integer of its size' \
	'(double)code' 'can cast only' \
	code:string 'this number is not text' number:string 'this pointer is not text' \
	user:string 'this structure is not text' alone:slice 'no length that its type shows' \
	length_first:u64 'this is a text' cost:u32 'floating-point' code:f32 'neither a float'

bad optimized \
	state "'state' has been optimized away" \
	job.unread 'optimized into pieces' job 'optimized into pieces' \
	level:bytes 'optimized into pieces' @half 'is a piece of what has been optimized'
bad optimized-nodwarf \
	level 'may be all that it has been optimized into' half:u64 'is a piece of what'

bad libs \
	own 'write one of: libtypes-one.so::own, libtypes-two.so::own' \
	timezone 'write one of: libtypes-two.so::timezone, libc.so.6::timezone' \
	libtypes-one.so::timezone "no symbol 'timezone' in .*/libtypes-one.so$" \
	libtypes.so::own "has no library 'libtypes.so'" limt 'Did you mean list, limit?'

# Despite its name, this library is not the C library.
if have types-libs; then
	mkdir "$tmp/client"
	sed 's/libtypes-two.so/libc-clients.so/' "$progs/types-libs" >"$tmp/client/server"
	chmod +x "$tmp/client/server"
	cp "$progs/libtypes-one.so" "$tmp/client"
	cp "$progs/libtypes-two.so" "$tmp/client/libc-clients.so"
	bad "$tmp/client/server" own 'write one of: libtypes-one.so::own, libc-clients.so::own'
fi

bad cxx-gcc \
	'nowhere::context->id' "no definition of 'nowhere::Context'" \
	context 'write one of: .*db::context' \
	shop::visit::visits 'write one of: .*shop::visit(int)::visits' \
	shop::Slot::value 'write one of: .*shop::Slot<std::string>::value' \
	'shop::Slot<char>::value' 'Did you mean .*shop::Slot<unsigned long>::value' \
	store::brief 'Did you mean shop::brief?' \
	daylight 'write one of: libc.so.6::daylight, shop::daylight' \
	'shop::shared->id' "several bases of 'Order' have a member 'id'" \
	'shop::shared->users' 'virtual base class' 'shop::shared->_M_ptr' "'Order' has no member" \
	'shop::weak->value' "has no member 'value'" \
	'(shop::Order *)shop::owned' 'moves the pointer' \
	shop::wide 'wide characters' shop::brief:u64 'this is a text' shop::sizes:string 'not text'
for program in cxx-{gcc,units,clang}; do
	bad "$program" shop::gift.id 'this member is static; write shop::Gift::id' \
		'shop::seen[1]' 'the bits of a bitset'
done
bad cxx-nodwarf shop::brief:string 'is a class of the C++ library'
bad rust-nodwarf shop::ID:u64 'is kept by thread_local!'
bad go main.rout 'Did you mean main.route?' main.config.prot 'Did you mean port?' \
	main.pending.id "embeds several fields 'id'; write, for instance, user.id" \
	'main.ports[0]' 'only an array or a slice' \
	main.current.none "'main.session' has no member 'none'"

# The C library's own static variables are seen only with its debug symbols.
"${perf_record[@]}" -o /dev/null --user-data main_arena.top "$progs/types-c" 2>"$tmp/err" &&
	fail "took a static variable of the C library"
if grep -q 'Did you mean' "$tmp/err"; then
	told 'Did you mean libc.so.6::main_arena?'
else
	skip "the C library has no debug symbols"
fi

# A stripped program may lack its debug symbols, or may only start the program that was meant.
strip -o "$tmp/stripped" "$progs/types-c"
id=$(readelf -n "$tmp/stripped" | sed -n 's/.*Build ID: //p')
bad "$tmp/stripped" delta "It is stripped: install its debug symbols (build id $id)"
told 'with --debuginfod'
told 'with --user-data-exe'

# The build-id cache can have those debug symbols.
mkdir -p "$tmp/cache/.build-id/${id:0:2}/${id:2}"
objcopy --only-keep-debug "$progs/types-c" "$tmp/cache/.build-id/${id:0:2}/${id:2}/debug"
perf --buildid-dir "$tmp/cache" record -o /dev/null --user-data Phase "$tmp/stripped" 2>"$tmp/err"
told 'Did you mean phase?'

refused "no symbol 'first'" --user-data first --user-data second "$progs/types-c"
told "no symbol 'second'"

finish
