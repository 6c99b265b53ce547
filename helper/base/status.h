/* The exit statuses of devssh-resolve. Scripts rely on the numbers. */
#pragma once

#define PROGRAM "devssh-resolve"

enum status {
	STATUS_OK = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_NO_JOB = 3,
	STATUS_NOT_READY = 4,
	STATUS_AMBIGUOUS = 5,
};
