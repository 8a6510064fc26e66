package io.windlass.testkit.proxy;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The faults in force. Whoever is held back waits on this monitor, so that lifting a fault wakes them. */
final class Faults {
    private final List<ProxyFault> active = new ArrayList<>();

    synchronized ProxyFault add(Traffic traffic, ProxyFault.Effect effect) {
        ProxyFault fault = new ProxyFault(this, traffic, effect);
        active.add(fault);
        return fault;
    }

    synchronized void remove(ProxyFault fault) {
        active.remove(fault);
        notifyAll();
    }

    synchronized void clear() {
        active.clear();
        notifyAll();
    }

    /** Returns the oldest fault of this sort that strikes the request, and counts the hit. */
    synchronized Optional<ProxyFault> strike(Target target, Class<? extends ProxyFault.Effect> sort) {
        for (ProxyFault fault : active) {
            if (sort.isInstance(fault.effect()) && fault.strikes(target)) {
                return Optional.of(fault);
            }
        }
        return Optional.empty();
    }

    synchronized void waitOutSilence(Target target) throws InterruptedException {
        Optional<ProxyFault> silence = strike(target, ProxyFault.Silence.class);
        while (silence.filter(active::contains).isPresent()) {
            wait();
        }
    }

    /** Counts from the event's arrival, so that a burst of events is late by the lag and not by a multiple of it. */
    synchronized void waitOutLag(Target target, long arrivalNanos) throws InterruptedException {
        ProxyFault fault = strike(target, ProxyFault.Lag.class).orElse(null);
        if (fault == null || !(fault.effect() instanceof ProxyFault.Lag lag)) {
            return;
        }
        long due = arrivalNanos + lag.length().toNanos();
        while (active.contains(fault) && due - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, due - System.nanoTime());
        }
    }
}
