#include "comment_tag.h"

#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "step.h"

#define BLANKS " \t\r\n"

/* The node goes into `nc $(...)`, so it must be a plain word. */
static bool copy_host(char *out, size_t size, const char *text)
{
	return text_is_word(text, "._-:") && text_copy(out, size, text);
}

/* `node` is as large as a tag's. */
static bool parse_endpoint(char *node, uint16_t *port, char *text)
{
	char *colon = strrchr(text, ':');
	uint32_t number;

	if (!colon || !text_to_number(colon + 1, &number) || number == 0 || number > UINT16_MAX)
		return false;
	*colon = '\0';
	*port = (uint16_t)number;
	return copy_host(node, COMMENT_TAG_NODE_SIZE, text);
}

static bool parse_earlier(struct earlier_server *earlier, char *text)
{
	const char *step = strsep(&text, "@");

	return text && step_parse(&earlier->step, step) &&
	       parse_endpoint(earlier->node, &earlier->port, text);
}

static bool parse_field(struct comment_tag *tag, char *field)
{
	const char *key = strsep(&field, "=");

	if (!field)
		return false;
	if (strcmp(key, "job") == 0)
		return text_to_number(field, &tag->job);
	if (strcmp(key, "restart") == 0)
		return text_to_number(field, &tag->restart);
	if (strcmp(key, "step") == 0)
		return step_parse(&tag->step, field);
	if (strcmp(key, "addr") == 0)
		return copy_host(tag->address, sizeof(tag->address), field);
	if (strcmp(key, "earlier") == 0)
		return parse_earlier(&tag->earlier, field);
	if (strcmp(key, "seen") == 0)
		tag->has_seen = text_to_number(field, &tag->seen);
	if (strcmp(key, "place") == 0)
		place_option_parse(&tag->place, field);
	if (strcmp(key, "container") == 0)
		tag->has_container = strcmp(field, "yes") == 0;
	if (strcmp(key, "state") == 0)
		tag->starting = strcmp(field, "starting") == 0;
	return true;
}

bool comment_tag_parse(struct comment_tag *tag, const char *word, size_t length)
{
	static const char prefix[] = "devssh=";
	struct comment_tag parsed = { 0 };
	char copy[COMMENT_MAX + 1];

	if (length > COMMENT_MAX)
		return false;
	memcpy(copy, word, length);
	copy[length] = '\0';
	if (!text_after(copy, prefix) || strcspn(copy, BLANKS) != length ||
	    !strstr(copy, ",job=") || !strstr(copy, ",restart=") || !strstr(copy, ",step="))
		return false;

	char *rest = copy + strlen(prefix);

	if (!parse_endpoint(parsed.node, &parsed.port, strsep(&rest, ",")))
		return false;
	while (rest)
		if (!parse_field(&parsed, strsep(&rest, ",")))
			return false;
	*tag = parsed;
	return true;
}

bool comment_tag_find(struct comment_tag *tag, const char *comment, uint32_t job, uint32_t restart)
{
	bool found = false;

	for (const char *word = comment; *word; word += strspn(word, BLANKS)) {
		const size_t length = strcspn(word, BLANKS);
		struct comment_tag candidate;

		if (comment_tag_parse(&candidate, word, length) && candidate.job == job &&
		    candidate.restart == restart) {
			*tag = candidate;
			found = true;
		}
		word += length;
	}
	return found;
}

bool comment_tag_fall_back(struct comment_tag *tag)
{
	const struct earlier_server earlier = tag->earlier;

	if (earlier.port == 0)
		return false;
	if (strcmp(earlier.node, tag->node) != 0)
		*tag->address = '\0';
	text_copy(tag->node, sizeof(tag->node), earlier.node);
	tag->port = earlier.port;
	tag->step = earlier.step;
	tag->starting = false;
	tag->earlier = (struct earlier_server){ 0 };
	return true;
}

bool comment_tag_keep_live(struct comment_tag *tag, const struct steps *steps, uint32_t except)
{
	struct comment_tag candidate = *tag;

	while (candidate.step == except || !step_runs(steps, candidate.job, candidate.step))
		if (!comment_tag_fall_back(&candidate))
			return false;
	*tag = candidate;
	return true;
}

/* A tag goes with the one space that came with it: the one before it, else the one after. */
static char *without_tags(const char *comment)
{
	char *kept = memory_resize(NULL, strlen(comment) + 1, 1);
	size_t used = 0;

	while (*comment) {
		const size_t word = strcspn(comment, BLANKS);
		const size_t length = word ? word : 1;
		struct comment_tag old;

		if (!comment_tag_parse(&old, comment, length)) {
			memcpy(kept + used, comment, length);
			used += length;
		} else if (used > 0 && kept[used - 1] == ' ') {
			used--;
		} else if (comment[length] == ' ') {
			comment++;
		}
		comment += length;
	}
	kept[used] = '\0';
	return kept;
}

char *comment_tag_replace(const char *comment, const struct comment_tag *tag)
{
	char *text = without_tags(comment);

	if (!tag)
		return text;
	memory_append(&text, "%sdevssh=%s:%u,job=%u,restart=%u,step=%s", *text ? " " : "",
		      tag->node, tag->port, tag->job, tag->restart, step_text(tag->step).text);
	if (*tag->address)
		memory_append(&text, ",addr=%s", tag->address);
	if (tag->starting)
		memory_append(&text, ",state=starting");
	if (tag->earlier.port)
		memory_append(&text, ",earlier=%s@%s:%u", step_text(tag->earlier.step).text,
			      tag->earlier.node, tag->earlier.port);
	if (tag->has_seen)
		memory_append(&text, ",seen=%u", tag->seen);
	if (tag->place != SAID_NOTHING)
		memory_append(&text, ",place=%s", place_option_text(tag->place));
	if (tag->has_container)
		memory_append(&text, ",container=yes");
	return text;
}
