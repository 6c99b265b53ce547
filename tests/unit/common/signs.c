#include "common/slurm/signs.h"

#include "tests/unit/unit.h"

static const struct {
	const char *script, *sign;
	bool runs_srun;
} scripts[] = {
	{ "", "", false },
	{ "#!/bin/sh\npython train.py\n", "", false },
	{ "srun python train.py", "", true },
	{ "sleep 8; srun --container-image=a.sqsh python", "--container-image", true },
	{ "srun -n2 \\\n  --container-name pytorch \\\n  python\n", "--container-name", true },
	{ "srun -n2 \\\r\n  --container=/bundle \\\r\n  python\r\n", "--container", true },
	{ "srun -J 'run #1' --container-image a", "--container-image", true },
	{ "n=${#list} m=$#; srun --container-image a", "--container-image", true },
	{ "ARGS=--container-image=a\nsrun $ARGS", "--container-image", true },
	{ "args=(\n  --container-name=a\n)\n/usr/bin/srun \"${args[@]}\"", "--container-name",
	  true },
	{ "#!/bin/sh\n#SBATCH -N2\n#SBATCH --container=/bundle\npython", "--container", false },
	{ "export PYXIS_CONTAINER_IMAGE=\"$image\"", "PYXIS_CONTAINER_IMAGE", false },
	{ "SRUN_CONTAINER=/bundle srun true", "SRUN_CONTAINER", true },
	{ "apptainer --quiet exec a.sif python\r\n", "apptainer exec", false },
	{ "srun bash -c \"/opt/bin/singularity run a.sif\"", "singularity run", true },
	{ "\"${APPTAINER}\" instance start a.sif a", "apptainer instance", false },
	{ "podman --root /tmp/p run image", "podman run", false },
	{ "enroot start a", "enroot start", false },
	{ "ch-run /image -- python", "ch-run", false },
	{ "./tools.sif train", "tools.sif", false },
	{ "run(['srun', '--container-image', image])", "--container-image", true },
	/* What only looks like one. */
	{ "# srun --container-image=a\npython # apptainer exec a\n", "", false },
	{ "##SBATCH --container-image=a\npython", "", false },
	{ "python\n#SBATCH --container-image=a\n", "", false },
	{ "module load apptainer; exec python", "", false },
	{ "apptainer build a.sif a.def\nimage=/images/a.sif\n", "", false },
	{ "enroot import docker://debian", "", false },
	{ "az storage blob upload --container-name results", "", false },
	{ "srun --container-mounts=/a:/b --no-container-entrypoint true", "", true },
	{ "sbatch --wrap 'srun --container-image=a true'", "", false },
	{ "unset PYXIS_CONTAINER_IMAGE", "", false },
	{ "echo \\", "", false },
};

START_TEST(script_is_read)
{
	const struct script_signs signs = signs_in_script(scripts[_i].script);

	ck_assert_str_eq(signs.container.text, scripts[_i].sign);
	ck_assert_int_eq(signs.runs_srun, scripts[_i].runs_srun);
}
END_TEST

static const struct {
	char *variable;
	const char *sign;
} variables[] = {
	{ "PYXIS_CONTAINER_IMAGE=a", "PYXIS_CONTAINER_IMAGE" },
	{ "SLURM_CONTAINER=/bundle", "SLURM_CONTAINER" },
	{ "_SLURM_SPANK_OPTION_pyxis_container_name=a",
	  "_SLURM_SPANK_OPTION_pyxis_container_name" },
	{ "PYXIS_CONTAINER_IMAGE=", "" },
	{ "PYXIS_CONTAINER_MOUNTS=/a:/b", "" },
	{ "TEXT=PYXIS_CONTAINER_IMAGE=a", "" },
	{ "PYXIS_CONTAINER_IMAGE", "" },
};

START_TEST(environment_is_read)
{
	const struct sign sign =
		signs_in_environment((char *const[]){ "A=b", variables[_i].variable, NULL });

	ck_assert_str_eq(sign.text, variables[_i].sign);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, script_is_read, scripts);
	ADD_TABLE(tests, environment_is_read, variables);
}
