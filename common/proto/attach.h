/*
 * An attach step, which the login node starts where no published port serves. Its task is
 * `devssh-node serve`.
 *
 * It prints one tag of common/slurm/comment_tag.h: that of the job's server on that node if there
 * is one, and then it ends; or else its own, and then it serves until nothing has used it for a
 * while. An empty line tells that it ran its course, and was not ended by Slurm.
 */
#pragma once

#define ATTACH_TAG "devssh="

/* The option of devsshd that makes it the server of such a step. */
#define ATTACH_OPTION "attach"
