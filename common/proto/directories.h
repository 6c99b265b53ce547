/* The directories in /tmp that devssh's programs name to each other. spank/session/ makes them. */
#pragma once

/* For a server's own files. */
struct runtime_directory {
	char path[32];
};

/* For what a job's sessions share. */
struct session_directory {
	char path[48];
};
