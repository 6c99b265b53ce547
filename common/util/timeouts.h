/* The times that several files share. A time that only one file needs stays in that file. */
#pragma once

/* How long to wait for an answer. */

/* For the controller, when a person or a job waits, and can go on without the answer. */
#define CONTROLLER_BRIEF_MS 3000

/* For munged. It is well within the hello's deadline, so that the client can still try a key. */
#define MUNGE_MS 3000

/* For a process of the owner's on this host to do what takes no time unless it hangs. */
#define LOCAL_PEER_MS 5000

/* For a job's server, or its runner, to answer a question. */
#define SERVER_ANSWER_MS 15000

/* For a step of ours to start and answer. A node's first step also runs its prolog. */
#define LAUNCHER_ANSWER_MS 20000

/* For a job, server or container that is starting: within the 15 s after which IDEs give up. */
#define STARTING_MS 10000

/* For a login to get its place, or to be refused. */
#define LANDING_MS 30000

/* For a process that is ending to write its last output. */
#define LAST_OUTPUT_MS 2000

/* How long to pause. */

/* Between two looks at what usually takes a few ms, while a person or a job waits. */
#define GLANCE_MS 5

/* Between two looks at a process that gives no notice of a change. */
#define LOOK_AGAIN_MS 50

/* The first pause of clock_back_off(). */
#define RETRY_FIRST_MS 100

/* The longest pauses in the wait for a running job: without --wait, and with it. */
#define BRIEF_PAUSE_MS 500
#define RUNNING_PAUSE_MS 2000

/* Before the controller is asked the same question again, where that may go on for long. */
#define CONTROLLER_PAUSE_MS 5000

/* The longest pause before a server tries again what Slurm has refused. */
#define RETRY_LONGEST_MS 30000

/* How long things last. */

/* An unused step of ours stays for an IDE's next connection, or the next scp of a loop. */
#define STEP_LINGERS_MS 15000

/* From the start of an srun until its task runs its program on the node. */
#define TASK_LAUNCH_MS 2000

/* To end a job, Slurm sends CONT and TERM within this time. TERM alone is only a signal. */
#define CANCEL_MS 1000
