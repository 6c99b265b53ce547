#include "work_meter.h"

/*
 * The most that waiting uses: `per_second` on average, and `burst` more at any one time. The rates
 * are several times what an editor's server was measured to use; the unit test has the figures.
 * TCP's rate only lets a keep-alive pass. The bursts are small, so that light work shows within a
 * short idle time. devssh's own warning must fit in a burst, since it may pass through an srun.
 */
static const struct {
	double per_second, burst;
} waiting[USAGE_COUNT] = {
	[USAGE_CPU_MS] = { 20, 50 },	 [USAGE_READ] = { 16384, 32768 },
	[USAGE_WRITTEN] = { 512, 2048 }, [USAGE_TCP] = { 64, 1024 },
	[USAGE_UNSEEN_NS] = { 0, 0 },	 [USAGE_ROOTS] = { 0, 0 },
};

/* A count falls when its owner has gone, and what that did last is then unknown. */
static uint64_t change(uint64_t before, uint64_t after)
{
	return after > before ? after - before : before - after;
}

bool work_meter_add(struct work_meter *meter, const struct usage *usage, int64_t now)
{
	const double seconds = (double)(now - meter->read_at) / 1000;
	bool worked = !meter->has_reading || usage->awaits_device;

	for (int i = 0; meter->has_reading && i < USAGE_COUNT; i++) {
		const double excess = meter->excess[i] +
				      (double)change(meter->last.counts[i], usage->counts[i]) -
				      waiting[i].per_second * seconds;

		worked = worked || excess > waiting[i].burst;
		/* The excess stays at its cap, so that steady work shows in every reading. */
		if (excess > waiting[i].burst)
			meter->excess[i] = waiting[i].burst;
		else
			meter->excess[i] = excess > 0 ? excess : 0;
	}
	meter->has_reading = true;
	meter->last = *usage;
	meter->read_at = now;
	return worked;
}
