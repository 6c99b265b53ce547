/* Reading numbers out of text, and making other people's text safe to show. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "error.h"

/* Reads decimal digits, with no sign or blanks. Returns what follows them, or NULL. */
const char *text_scan_number(const char *text, uint32_t *value);

/* True if all of `text` is one such number. */
bool text_to_number(const char *text, uint32_t *value);

/* Returns "" for NULL. */
const char *text_or_empty(const char *text);

/* Returns what follows `prefix`, or NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* True if `text` is not empty, is made of letters, digits and `extra`, and is no option. */
bool text_is_word(const char *text, const char *extra);

/* Copies `text` if it fits. */
bool text_copy(char *out, size_t size, const char *text);

/* FNV-1a, for a short name that stands for a text. It is no defence against anyone. */
uint32_t text_hash(const char *text);

/* Decodes one UTF-8 character. Returns its length in bytes, or 0 if it is not valid. */
size_t text_decode(const char *text, uint32_t *character);

/* True for characters that a terminal acts on, or that reorder a line. */
bool text_is_control(uint32_t character);

/* Copies `text`, cut to fit, with control characters and invalid bytes written as \xNN. */
void text_escape(char *out, size_t size, const char *text);

/* Writes one escaped line in a single write. */
void text_print(int fd, const char *format, ...) PRINTF_LIKE(2, 3);
