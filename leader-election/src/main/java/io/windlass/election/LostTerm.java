package io.windlass.election;

/** What an elector does when it could not renew in time, or finds its lock taken. Writes are fenced either way. */
public enum LostTerm {
    /** It stops, and so does its manager, with a {@link LeadershipLostException}. */
    STOP,
    /** It becomes a standby and may lead again. */
    CAMPAIGN_AGAIN
}
