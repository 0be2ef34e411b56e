#!/bin/bash
# perf record user data preset: python
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel

file=$(realpath "$(dirname "$0")/user_data/preset-python.py")
script=(-I -S "$file" "$progs/preset-mark.so")
expected="10 function=\"Job.held\" file=\"$file\" gil=1
30 function=\"released\" file=\"$file\" gil=0"

find_pythons

for python in "${pythons[@]}"; do
	record --user-data python "$python" "${script[@]}"
	same "$python, launched" "$expected" "$(marks | tally)"

	start_waiting a "$python" "${script[@]}" wait
	record --user-data python -p "$pid" -- "${resume[@]}" a "$pid"
	same "$python, attached" "$expected" "$(marks | tally)"
done

# From 3.13 on, one that is newer than perf describes itself. This makes a copy say that it is 3.99.
for python in $(newer python3); do
	"$python" -I -S - "$tmp/future" <<-'PYTHON' || continue
		import ctypes, os, sys
		at = ctypes.addressof(ctypes.c_long.in_dll(ctypes.pythonapi, 'Py_Version'))
		for line in open('/proc/self/maps'):
		    span, _, offset, *_, path = line.split()
		    start, end = (int(text, 16) for text in span.split('-'))
		    if start <= at < end and os.path.samefile(path, sys.executable):
		        code = bytearray(open(path, 'rb').read())
		        code[at - start + int(offset, 16) + 2] = 99
		        open(sys.argv[1], 'wb').write(code)
		        sys.exit(sys.version_info < (3, 13))
		sys.exit(1)
	PYTHON
	chmod +x "$tmp/future"
	PYTHONHOME=${python%/bin/*} LD_LIBRARY_PATH=${python%/bin/*}/lib \
		record --user-data python "$tmp/future" "${script[@]:1}"
	same "$python as a later version" "$expected" "$(marks | tally)"
done

if [ ${#pythons[@]} != 0 ]; then
	printf '#!/bin/sh\nenv true && exec %s "$@"\n' "${pythons[-1]}" >"$tmp/python3"
	chmod +x "$tmp/python3"
	record --user-data python "$tmp/python3" "${script[@]}"
	same "behind a shim" "$expected" "$(marks | tally)"
fi

finish
