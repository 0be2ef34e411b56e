// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)

import java.io.FileOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The threads have names in Latin-1 and in UTF-16. From Java 21 on, the third is virtual. */
public class Threads {
	static void mark(String fifo, String name) {
		Thread self = Thread.currentThread();

		self.setName(name);
		try (FileOutputStream out = new FileOutputStream(fifo)) {
			Path task = Files.readSymbolicLink(Path.of("/proc/thread-self"));
			String line = task.getFileName() + " thread_name=" + name +
				      " thread_id=" + self.getId() + "\n";

			out.write(Arrays.copyOf(line.getBytes("UTF-8"), 2 << 20));
		} catch (Exception e) {
			e.printStackTrace();
			System.exit(1);
		}
	}

	public static void main(String[] args) throws Exception {
		Runnable third = () -> mark("3", "a name that is too long for a comm");

		new Thread(() -> mark("2", "\u043f\u043e\u0442\u043e\u043a")).start();
		if (Runtime.version().feature() >= 21)
			Thread.class.getMethod("startVirtualThread", Runnable.class)
				.invoke(null, third);
		else
			new Thread(third).start();
		mark("1", "na\u00efve");
	}
}
