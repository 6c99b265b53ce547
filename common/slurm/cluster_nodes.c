#include "cluster_nodes.h"

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "guard.h"

/* A pointer type in some releases, a structure in others. */
typedef __typeof__(slurm_hostlist_create("")) node_list;

#define AUTO_NODE_LIST __attribute__((cleanup(free_node_list)))

/* A text that is no list of nodes gives an empty list. */
static node_list parse_nodes(const char *nodes)
{
	node_list list = slurm_hostlist_create(nodes);

	return list ? list : slurm_hostlist_create(NULL);
}

static void free_node_list(node_list *list)
{
	slurm_hostlist_destroy(*list);
}

void cluster_load_nodes(struct nodes *nodes, const char *only)
{
	GUARDED;
	AUTO_FREE char *name = memory_format("%s", text_or_empty(only));
	node_info_msg_t *answer = NULL;
	const int result = only ? slurm_load_node_single(&answer, name, SHOW_ALL) :
				  slurm_load_node(0, &answer, SHOW_ALL | SHOW_LOCAL);

	cluster_free_nodes(nodes);
	if (result == SLURM_SUCCESS)
		nodes->answer = answer;
}

void cluster_free_nodes(struct nodes *nodes)
{
	if (nodes->answer)
		slurm_free_node_info_msg(nodes->answer);
	nodes->answer = NULL;
}

const char *cluster_node_address(const struct nodes *nodes, const char *node)
{
	const node_info_msg_t *answer = nodes->answer;

	for (uint32_t i = 0; answer && i < answer->record_count; i++) {
		const node_info_t *info = &answer->node_array[i];

		if (strcmp(text_or_empty(info->name), node) == 0 &&
		    text_is_word(text_or_empty(info->node_addr), "._-:"))
			return info->node_addr;
	}
	return "";
}

bool cluster_lists_node(const char *nodes, const char *node)
{
	AUTO_NODE_LIST node_list list = parse_nodes(nodes);

	return slurm_hostlist_find(list, node) >= 0;
}

size_t cluster_count_nodes(const char *nodes)
{
	AUTO_NODE_LIST node_list list = parse_nodes(nodes);

	return (size_t)slurm_hostlist_count(list);
}

bool cluster_first_node(char *out, size_t size, const char *nodes)
{
	AUTO_NODE_LIST node_list list = parse_nodes(nodes);
	AUTO_FREE char *first = slurm_hostlist_shift(list);

	return first && text_copy(out, size, first);
}

void cluster_list_nodes(struct list *names, const char *nodes)
{
	AUTO_NODE_LIST node_list list = parse_nodes(nodes);

	for (char *name; (name = slurm_hostlist_shift(list)); free(name))
		list_add(names, "%s", name);
}

char *cluster_ranges(const uint32_t *numbers, size_t count)
{
	AUTO_NODE_LIST node_list list = parse_nodes(NULL);
	char number[sizeof("4294967295")];
	const size_t size = count * sizeof(number) + sizeof("[]");
	AUTO_FREE char *text = memory_resize(NULL, size, 1);

	for (size_t i = 0; i < count; i++) {
		snprintf(number, sizeof(number), "%u", numbers[i]);
		slurm_hostlist_push_host(list, number);
	}
	slurm_hostlist_uniq(list);
	slurm_hostlist_ranged_string(list, size, text);
	*strchrnul(text, ']') = '\0';
	return memory_format("%s", text + (*text == '['));
}

struct gres cluster_gres_on(const struct job *job, const char *node)
{
	const job_info_t *info = job->record;
	AUTO_NODE_LIST node_list list = parse_nodes(job->nodes);
	const int index = slurm_hostlist_find(list, node);

	if (index < 0 || (uint32_t)index >= info->gres_detail_cnt)
		return (struct gres){ 0 };

	AUTO_FREE char *asked = memory_format("%s,%s,%s,%s", text_or_empty(info->tres_per_job),
					      text_or_empty(info->tres_per_node),
					      text_or_empty(info->tres_per_socket),
					      text_or_empty(info->tres_per_task));

	return gres_parse(text_or_empty(info->gres_detail_str[index]), asked);
}
