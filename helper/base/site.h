/* Whether the site has the plugin, and what it lets a user's own steps do. */
#pragma once

#include "common/util/error.h"
#include "common/util/list.h"

/* A plugstack.conf that cannot be read may list it; and so may that of a cluster `elsewhere`. */
bool site_has_plugin(const char *elsewhere);

/* Adds the words of its settings, if it has any. */
void site_add_settings(struct list *words);

/* Returns -1 where there is no plugin, and devssh.deny forbids doing without. */
int site_check_denial(const char *elsewhere, struct error *err);
