/* The times that several files share. A time that only one file needs stays in that file. */
#pragma once

/* For the controller, when a person or a job waits, and can go on without the answer. */
#define CONTROLLER_BRIEF_MS 3000

/* For a process of the owner's on this host to send what it has ready. */
#define LOCAL_PEER_MS 5000

/* For a job's server to answer a question about the job. */
#define SERVER_ANSWER_MS 15000

/* For a step of ours to start and answer. A node's first step also runs its prolog. */
#define LAUNCHER_ANSWER_MS 20000

/* For a process that is ending to write its last output. */
#define LAST_OUTPUT_MS 2000

/* Between two looks at a process that gives no notice of a change. */
#define LOOK_AGAIN_MS 50

/* The first pause of clock_back_off(). */
#define RETRY_FIRST_MS 100
