/* For a process that stands in for a child, and whose own parent should not notice. */
#pragma once

/* Dies of the same signal as the child did; or else returns its exit status, for main() to return. */
int stand_in_end_like(int wait_status);
