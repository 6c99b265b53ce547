/*
 * Attach steps, which `devssh-resolve --connect` starts with srun where no published port serves.
 *
 * With --devssh-attach=port, the task must read its stdin to the end. The step prints one tag of
 * common/slurm/comment_tag.h: that of the job's server on that node if there is one, and then it
 * ends; or else its own, and then it serves until nothing has used it for a while.
 *
 * With --devssh-attach=stdio, the plugin only enforces attach=no. The task runs the resolver
 * itself, which dials the port from the node and relays its standard streams.
 *
 * Either task is a shell that ignores the job's signals, and exits with 0 whatever happens.
 */
#pragma once

#define ATTACH_OPTION "devssh-attach"
#define ATTACH_PORT "port"
#define ATTACH_STDIO "stdio"
