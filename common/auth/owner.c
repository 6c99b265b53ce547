#include "owner.h"

#include <pwd.h>
#include <unistd.h>

#include "common/util/text.h"

int owner_look_up(struct owner *owner, struct error *err)
{
	const struct passwd *entry = getpwuid(getuid());

	if (!entry || !text_copy(owner->name, sizeof(owner->name), entry->pw_name) ||
	    !text_copy(owner->home, sizeof(owner->home), entry->pw_dir) ||
	    !text_copy(owner->shell, sizeof(owner->shell), entry->pw_shell))
		return error_set(
			err,
			"this host does not know uid %u; ask the admin to check its user database, or to enable nss_slurm",
			getuid());
	return 0;
}
