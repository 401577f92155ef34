/*
 * Keeps a process's own threads out of a measurement. While a device is held, other threads' calls that move
 * its memory wait, for a few milliseconds at most. One that goes ahead regardless spoils the measurement.
 * Every function keeps errno.
 */
#pragma once

#include "preload/preload.h"

/** Around a call that may take or give back memory of @device, which is NULL if that is not known. */
void traffic_enter(const struct device *device);
void traffic_leave(void);

/** Memory may have gone back, in a call that waits too long for anyone to wait for it. */
void traffic_stir(void);

/** Hold @device, once the calls under way are over. Without success, this is a traffic_enter(). */
bool traffic_hold(const struct device *device);

/** Whether this process may have moved the memory of @device since it was last held. Ask once in a hold. */
bool traffic_was_stirred(const struct device *device);

/** Whether nothing of this process has got in the way since traffic_hold(). */
bool traffic_is_clear(const struct device *device);

/** A number that changes when this process may have moved the memory of @device. 0 while it is doing so. */
uint64_t traffic_mark(const struct device *device);

void traffic_release(const struct device *device);

/** How long threads have waited here, in nanoseconds. */
uint64_t traffic_delay(void);
