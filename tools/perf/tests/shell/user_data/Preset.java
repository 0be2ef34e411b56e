// SPDX-License-Identifier: GPL-2.0

import java.io.File;
import java.lang.management.ManagementFactory;

/** Marks in several threads, each of which prints its values; then two threads that work. */
public class Preset {
	static void mark() {
		Thread self = Thread.currentThread();

		new File("/dev/null/mark").mkdir();
		System.out.println("thread_name=\"" + self.getName() +
				   "\" thread_id=" + self.getId());
	}

	static void run(Thread thread, String name) throws Exception {
		thread.setName(name);
		thread.start();
		thread.join();
	}

	static double work(String name, long nanos) throws Exception {
		long[] used = new long[1];

		run(new Thread(() -> {
			while (used[0] < nanos)
				used[0] = ManagementFactory.getThreadMXBean()
					.getCurrentThreadCpuTime();
		}), name);
		return used[0] / 1e9;
	}

	public static void main(String[] args) throws Exception {
		double heavy = 0, light = 0;

		work("warm", 1);
		// perf does not stop a thread of the JVM, and looks ten times a second.
		Thread.sleep(1000);

		mark();
		run(new Thread(Preset::mark), "http-nio-8080-exec-12, too long for a comm");
		run(new Thread(Preset::mark), "na\u00efve");
		run(new Thread(Preset::mark), "\u043f\u043e\u0442\u043e\u043a \ud840\udc00");

		// The collector moves the objects.
		System.gc();
		Thread.currentThread().setName("renamed");
		mark();

		if (Runtime.version().feature() >= 21) {
			Object builder = Thread.class.getMethod("ofVirtual").invoke(null);

			run((Thread)Class.forName("java.lang.Thread$Builder")
			    .getMethod("unstarted", Runnable.class)
			    .invoke(builder, (Runnable)Preset::mark), "virtual");
		}

		for (int i = 0; i < 16; i++) {
			heavy += work("worker-with-a-long-name-1", 75_000_000);
			light += work("worker-with-a-long-name-2", 25_000_000);
		}
		System.out.println(heavy + " " + light);
	}
}
