#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "fd.h"

const char *text_scan_number(const char *text, uint32_t *value)
{
	const char *end = text;
	uint64_t number = 0;

	for (; *end >= '0' && *end <= '9'; end++) {
		number = number * 10 + (uint64_t)(*end - '0');
		if (number > UINT32_MAX)
			return NULL;
	}
	if (end == text)
		return NULL;
	*value = (uint32_t)number;
	return end;
}

bool text_to_number(const char *text, uint32_t *value)
{
	uint32_t number;
	const char *end = text_scan_number(text, &number);

	if (!end || *end != '\0')
		return false;
	*value = number;
	return true;
}

const char *text_or_empty(const char *text)
{
	return text ? text : "";
}

const char *text_after(const char *text, const char *prefix)
{
	const size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_is_word(const char *text, const char *extra)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

	if (*text == '\0' || *text == '-')
		return false;
	for (; *text; text++)
		if (!strchr(plain, *text) && !strchr(extra, *text))
			return false;
	return true;
}

bool text_copy(char *out, size_t size, const char *text)
{
	const size_t length = strlen(text);

	if (length >= size)
		return false;
	memcpy(out, text, length + 1);
	return true;
}

uint32_t text_hash(const char *text)
{
	uint32_t hash = 2166136261U;

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 16777619U;
	return hash;
}

size_t text_decode(const char *text, uint32_t *character)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;

	*character = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;

	const size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	uint32_t value = bytes[0] & (0x7fU >> length);

	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3fU);
	}
	if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*character = value;
	return length;
}

bool text_is_control(uint32_t character)
{
	return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
	       (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

void text_escape(char *out, size_t size, const char *text)
{
	size_t used = 0;

	while (*text) {
		uint32_t character;
		const size_t length = text_decode(text, &character);
		const bool plain = length > 0 && !text_is_control(character);
		const size_t needed = plain ? length : strlen("\\xff");

		if (used + needed >= size)
			break;
		if (plain)
			memcpy(out + used, text, length);
		else
			snprintf(out + used, size - used, "\\x%02x", (unsigned char)*text);
		used += needed;
		text += plain ? length : 1;
	}
	out[used] = '\0';
}

void text_print(int fd, const char *format, ...)
{
	char raw[2048];
	char line[4096];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	text_escape(line, sizeof(line), raw);

	const size_t length = strlen(line);

	line[length] = '\n';
	fd_write_all(fd, line, length + 1);
}
