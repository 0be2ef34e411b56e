// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * command EXPRESSION COMMAND...
 *
 * This uses the parts of a session that trace a command, for example.sh. It says what has
 * become of the command, and names each signal whose action or blocking has changed.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/wait.h>
#include <userdata.h>

static void check_signals(const char *when)
{
	static struct sigaction before[NSIG];
	static sigset_t blocked_before;
	struct sigaction action;
	sigset_t blocked;

	sigprocmask(SIG_BLOCK, NULL, when ? &blocked : &blocked_before);
	for (int sig = 1; sig < NSIG; sig++) {
		if (sigaction(sig, NULL, when ? &action : &before[sig]) || !when)
			continue;

		if (action.sa_handler != before[sig].sa_handler ||
		    action.sa_flags != before[sig].sa_flags ||
		    sigismember(&blocked, sig) != sigismember(&blocked_before, sig))
			printf("signal %d has changed %s\n", sig, when);
	}
}

static void count_resume(pid_t tid, void *arg)
{
	++*(unsigned int *)arg;
}

int main(int argc, char **argv)
{
	unsigned int resumes = 0;
	const struct userdata_session_opts opts = {
		.sz		= sizeof(opts),
		.exprs		= (const char * const []) { argv[1], NULL },
		.command	= (const char * const *)argv + 2,
		.arg		= &resumes,
		.on_resume	= count_resume,
		.trial_run	= true,
		.hold		= true,
	};
	struct userdata_session *session;
	struct userdata_error error;
	int go[2], status;
	siginfo_t info;
	pid_t child;

	check_signals(NULL);
	if (argc < 3 || userdata_session__open(&session, &opts, &error) || pipe(go))
		return 1;
	check_signals("by the trial run");

	child = fork();
	if (!child) {
		close(go[1]);
		if (read(go[0], &status, 1) == 1)
			execvp(argv[2], argv + 2);
		_exit(1);
	}

	if (userdata_session__start(session, child, &error) || write(go[1], "", 1) != 1)
		return 1;
	check_signals("by the start");

	while (!waitid(P_PID, child, &info, WEXITED | WNOWAIT) && info.si_code == CLD_TRAPPED)
		usleep(10000);

	if (userdata_session__report(session, &error))
		return 1;
	userdata_session__close(session);
	check_signals("at the end");

	waitpid(child, &status, 0);
	printf("%s, status %d, %s\n", resumes ? "held" : "not held", WEXITSTATUS(status),
	       waitpid(-1, NULL, __WALL | WNOHANG) < 0 ? "no child left" : "a child is left");
	return 0;
}
