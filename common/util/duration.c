#include "duration.h"

#include <stdio.h>

#include "text.h"

#define LONGEST (365U * 86400)

static const struct {
	char letter;
	uint32_t seconds;
} units[] = { { 'd', 86400 }, { 'h', 3600 }, { 'm', 60 }, { 's', 1 } };

int duration_parse(uint32_t *seconds, const char *text, struct error *err)
{
	uint32_t count;
	const char *unit = text_scan_number(text, &count);

	for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
		if (unit[0] == units[i].letter && unit[1] == '\0' && count > 0 &&
		    count <= LONGEST / units[i].seconds) {
			*seconds = count * units[i].seconds;
			return 0;
		}
	}
	return error_set(
		err,
		"bad time \"%.64s\"; use a whole number and a unit, such as 90s, 30m or 2h, from 1s to 365d",
		text);
}

struct duration_text duration_text(uint32_t seconds)
{
	struct duration_text out;
	size_t i = 0;

	while (i < COUNT_OF(units) - 1 && (seconds == 0 || seconds % units[i].seconds != 0))
		i++;
	snprintf(out.text, sizeof(out.text), "%u%c", seconds / units[i].seconds, units[i].letter);
	return out;
}
