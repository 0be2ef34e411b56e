#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# This script is PID 1 of the guest. It starts on the host's root or on a sysroot,
# which is read-only. guest.py has left the job in the host's directory $run.

set -e
export PATH=/usr/sbin:/usr/bin:/sbin:/bin
dir=${run:?}

# Make the host's files writable, for as long as the guest runs.
mount -t tmpfs tmpfs /sys
mkdir /sys/{upper,work,root,host}
lower=/
if [[ $0 == /init ]]; then
	mount -t 9p -o ro,trans=virtio,cache=loose,msize=512000 host /sys/host
	lower=/:/sys/host
fi
mount -t overlay -o lowerdir=$lower,upperdir=/sys/upper,workdir=/sys/work overlay /sys/root
cd /sys/root
pivot_root . sys
mount -t proc proc /proc
umount -l /sys

mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir /dev/{pts,shm}
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /dev/shm
mount -t cgroup2 cgroup2 /sys/fs/cgroup
# The kernel gives new cgroups the implicit perf_event controller only once the
# root has enabled some other, as systemd does. Until then, perf -G gets ENOENT.
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mount -t debugfs debugfs /sys/kernel/debug
mount -t tracefs tracefs /sys/kernel/tracing
# Without a cache, 9p cannot write data that comes straight from a perf ring.
mount -t 9p -o trans=virtio,cache=loose,msize=512000 share "$(<"$dir/share")"
# Only the tests of servers need the loopback interface, so iproute2 may be missing.
ip link set lo up 2>/dev/null || true

# Emulated PMU interrupts are slow, and perf would keep lowering their rate.
if [[ $(uname -m) == aarch64 ]]; then
	echo 10000 >/proc/sys/kernel/perf_event_max_sample_rate
	echo 100 >/proc/sys/kernel/perf_cpu_time_max_percent
elif [[ -d /sys/bus/event_source/devices/cpu ]]; then
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
fi

# The ports of guest.py appear one by one, some time after boot.
for name in stdout stderr status nmi; do
	until port=$(grep -lsx "$name" /sys/class/virtio-ports/*/name); do
		sleep 0.1
	done
	port=${port%/name}
	ln -s "${port##*/}" "/dev/guest-$name"
done

status=0
if [[ -e $dir/interactive ]]; then
	setsid -cw bash "$dir/job" <>/dev/hvc0 >&0 2>&0 || status=$?
else
	# A port can be opened only once. The job gets pipes, so that it can open /dev/stdout.
	mkfifo /dev/shm/{out,err}
	cat /dev/shm/out >/dev/guest-stdout &
	out=$!
	cat /dev/shm/err >/dev/guest-stderr &
	err=$!
	bash "$dir/job" </dev/null >/dev/shm/out 2>/dev/shm/err || status=$?

	# End the processes that the job has left running, which would keep the pipes open.
	for pid in /proc/[0-9]*; do
		pid=${pid#/proc/}
		((pid == 1 || pid == out || pid == err)) || kill -KILL "$pid" 2>/dev/null || true
	done
	wait "$out" "$err"
fi

sync
echo "$status" >/dev/guest-status

# The power goes off a little after this request, and 9p stops working before that.
# Init must not end, so it loops in code that is already in memory and runs no program.
while :; do
	((off++)) || echo o >/proc/sysrq-trigger
done
