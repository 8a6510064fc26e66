package io.windlass.election;

import io.windlass.stability.Internal;
import java.time.Duration;
import java.time.Instant;

/**
 * What a lock says, with the fields of client-go's record.
 *
 * @param holder empty if the lock is free
 * @param leaseDuration how long others must wait after the record last changed. It is stored in whole seconds
 * @param transitions how often the lock has changed hands
 */
@Internal
public record LeaderRecord(
        String holder, Duration leaseDuration, Instant acquiredAt, Instant renewedAt, int transitions) {
    /** What a lock that nobody has written to says. */
    public static final LeaderRecord FREE = new LeaderRecord("", Duration.ZERO, Instant.EPOCH, Instant.EPOCH, 0);

    /** Rounds the lease up, so that others never wait less than the holder counts on. */
    public LeaderRecord {
        leaseDuration = Duration.ofSeconds(leaseDuration.plusNanos(999_999_999).toSeconds());
    }

    LeaderRecord renewed(Instant now) {
        return new LeaderRecord(holder, leaseDuration, acquiredAt, now, transitions);
    }

    /** Returns whether both describe one holder's one term. Some locks keep times only to the second. */
    boolean isSameTerm(LeaderRecord other) {
        return holder.equals(other.holder)
                && transitions == other.transitions
                && acquiredAt.getEpochSecond() == other.acquiredAt.getEpochSecond();
    }
}
