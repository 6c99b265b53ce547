/*
 * Telling devsshd that its task has ended. Slurm then kills what is left of the step, and sleeps a
 * second if there was anything, so the server gets a moment to leave by itself.
 */
#pragma once

/* In slurmstepd, before it forks the tasks. */
void task_end_prepare(void);

/* In a task: devsshd's end of the socket, or -1. It closes on exec. */
int task_end_socket(void);

/* In slurmstepd. It reads nothing from the user's side, and waits a second at most. */
void task_end_report(int wait_status);
