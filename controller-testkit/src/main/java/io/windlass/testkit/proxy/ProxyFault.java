package io.windlass.testkit.proxy;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** A fault that is in force until it is lifted. Safe for any thread. */
public final class ProxyFault implements AutoCloseable {
    private final Faults owner;
    private final Traffic traffic;
    private final Effect effect;
    private final AtomicInteger hits = new AtomicInteger();

    /** What a fault does. */
    sealed interface Effect {}

    record Lag(Duration length) implements Effect {}

    record DropReply() implements Effect {}

    record Refuse(int code) implements Effect {}

    record Silence() implements Effect {}

    ProxyFault(Faults owner, Traffic traffic, Effect effect) {
        this.owner = owner;
        this.traffic = traffic;
        this.effect = effect;
    }

    /** Returns how many requests, replies and watch events it has struck. Assert on it, or a test may prove nothing. */
    public int hits() {
        return hits.get();
    }

    /** Ends the fault. What it held back goes on its way. */
    public void lift() {
        owner.remove(this);
    }

    /** Lifts the fault. */
    @Override
    public void close() {
        lift();
    }

    Effect effect() {
        return effect;
    }

    boolean strikes(Target target) {
        boolean covered = traffic.covers(target, hits.get());
        if (covered) {
            hits.incrementAndGet();
        }
        return covered;
    }
}
