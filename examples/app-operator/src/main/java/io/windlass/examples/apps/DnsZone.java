package io.windlass.examples.apps;

import io.windlass.resource.ObjectKey;
import java.io.IOException;
import java.util.List;

/**
 * A DNS zone outside the cluster, with at most one record for each App. Safe for any thread.
 *
 * <p>A call that throws may have taken effect, or may yet. So each says what should be, and can be repeated.
 */
interface DnsZone {
    /** Returns the name that the App's record has. */
    String hostname(ObjectKey app);

    /** Makes the App's name resolve to this IP address, and no other. */
    void put(ObjectKey app, String address) throws IOException;

    /** Removes the App's record, if it has one. */
    void remove(ObjectKey app) throws IOException;

    /** Returns the Apps that have a record. */
    List<ObjectKey> apps() throws IOException;
}
