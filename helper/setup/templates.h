/* The text of the scripts in this folder, which make turns into C. */
#pragma once

extern const char template_install_sh[], template_install_ps1[], template_first_hop_sh[],
	template_host_names_awk[];
